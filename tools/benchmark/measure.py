"""Runs a command, for its time and its peak memory."""
import os
import shutil
import subprocess
import time
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import IO


class Failed(Exception):
    """A command did not exit with status 0."""


@dataclass(frozen=True)
class Command:
    words: tuple[str, ...]
    piped_in: Path | None = None
    output: Path | None = None  # the file that it writes, if not standard output


@dataclass(frozen=True)
class Cost:
    seconds: float
    peak_bytes: int


class Runner:
    """Every run's output goes to a new file in the scratch folder."""

    def __init__(self, scratch: Path, counts_cpu_time: bool = False) -> None:
        self.scratch = scratch
        self.counts_cpu_time = counts_cpu_time
        self.printed = scratch / "stdout"

    def run(self, command: Command, launcher: tuple[str, ...] = ()) -> float:
        """The time in seconds: wall time, or that of the processors."""
        for earlier in self.scratch.iterdir():
            if earlier.is_dir():
                shutil.rmtree(earlier)
            else:
                earlier.unlink()
        complaints = self.scratch / "stderr"
        with ExitStack() as stack:
            stdout = stack.enter_context(self.printed.open("wb"))
            stderr = stack.enter_context(complaints.open("wb"))
            start = time.perf_counter()
            stdin: IO[bytes] | int | None = subprocess.DEVNULL
            if command.piped_in:
                feeder = subprocess.Popen(["cat", command.piped_in], stdout=subprocess.PIPE)
                stdin = stack.enter_context(feeder).stdout
            words = launcher + command.words
            process = subprocess.Popen(words, stdin=stdin, stdout=stdout, stderr=stderr)
            _, wait_status, usage = os.wait4(process.pid, 0)
            status = process.returncode = os.waitstatus_to_exitcode(wait_status)
            seconds = time.perf_counter() - start
        if status != 0:
            last_lines = complaints.read_text(errors="replace").strip().splitlines()[-2:]
            raise Failed(f"exit status {status}: {' '.join(last_lines)[-300:]}")
        return float(usage.ru_utime + usage.ru_stime) if self.counts_cpu_time else seconds

    def measure(self, command: Command, runs: int, limit_seconds: int = 0) -> Cost:
        """The best time of `runs`, and the first one's memory. Past a limit, it fails."""
        # Linux counts a parent's memory in its child's peak, so the parent must be small.
        peak = self.scratch / "peak"
        limiter = ("timeout", "--verbose", str(limit_seconds)) if limit_seconds else ()
        times = [self.run(command, (*limiter, "time", "--format=%M", f"--output={peak}"))]
        peak_bytes = int(peak.read_text()) * 1024
        times += [self.run(command) for _ in range(runs - 1)]
        return Cost(min(times), peak_bytes)

    def measure_in_turns(self, commands: tuple[Command, ...], runs: int) -> list[Cost]:
        """The same for several, which take turns so that the machine's drift meets them alike."""
        costs = [self.measure(command, 1) for command in commands]
        for _ in range(runs - 1):
            costs = [Cost(min(cost.seconds, self.run(command)), cost.peak_bytes)
                     for command, cost in zip(commands, costs)]
        return costs
