"""Captures far larger than the memory budget: their speed, their memory, and a cut from each."""
import argparse
import csv
import json
import shutil
import subprocess
from collections import Counter
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from . import captures
from .jobs import spanfold
from .measure import Failed, Runner
from .places import SHARED, SHRINK, SPANFOLD
from .suite import Suite, Tally, names_from

PEER = "trace_processor_shell"
MEGABYTES = {"text.txt": 10_000, "kineto.json": 10_000, "android.pftrace": 2_000,
             "chrome.pftrace": 2_000}
OUTPUTS = {"stats": None, "pftrace": "out.pftrace", "json": "out.json"}
BUDGETS = {None: 10**9, "256M": 256 << 20}
LEAST_SPEED = 0.7
SECOND = 10**9
COPY_INTERVAL = 600 * SECOND  # at which a grown capture repeats, if not back to back
# A copy of the JSON lasts 76 ms. In one of the text, each CPU's first switch does not follow from
# the copy before, which the peer counts as an error; the last CPU starts within 8 s.
SECONDS_INTO_COPY = {"kineto.json": 0, "text.txt": 9}

Spans = Counter[tuple[int, int]]


@dataclass(frozen=True)
class Window:
    origin: int  # the capture's start
    start: int
    end: int

    def holds(self, ts: int, dur: int) -> bool:
        return ts < self.end and (dur < 0 or ts + dur > self.start or ts >= self.start)


def warm(path: Path) -> None:
    subprocess.run(["cat", path], stdout=subprocess.DEVNULL, check=True)


def time_job(runner: Runner, job: str, name: str, huge: Path, runs: int) -> int:
    """Prints a row for each budget, and returns how many missed a goal."""
    def words(path: Path) -> list[str | Path]:
        output = OUTPUTS[job]
        return ["convert", path, "-o", runner.scratch / output] if output else ["stats", path]

    standard = captures.standard_capture(name)
    warm(standard)
    usual = standard.stat().st_size / runner.measure(spanfold(*words(standard)), 3).seconds
    missed = 0
    for budget, limit in BUDGETS.items():
        warm(huge)
        cost = runner.measure(spanfold(*words(huge), *(["--memory", budget] if budget else [])),
                              runs)
        speed = huge.stat().st_size / cost.seconds
        misses = ["speed"] * (speed < LEAST_SPEED * usual) + ["memory"] * (cost.peak_bytes > limit)
        print(f"{name:16} {job:8} {budget or 'default':8} {cost.seconds:7.1f} {speed / 1e6:6.0f}"
              f" {speed / usual:9.0%} {cost.peak_bytes / 1e6:8.0f}",
              *(f" MISSED: {miss}" for miss in misses), flush=True)
        missed += bool(misses)
    return missed


def middle_window(name: str, huge: Path) -> Window:
    time = json.loads(subprocess.check_output([SPANFOLD, "info", "-q", "--json", huge]))["time"]
    start = time["start_ns"] + time["duration_ns"] // 2 // COPY_INTERVAL * COPY_INTERVAL
    start += SECONDS_INTO_COPY.get(name, 1) * SECOND
    return Window(time["start_ns"], start, start + 2 * SECOND)


def spans_of_whole(huge: Path, window: Window) -> Spans:
    """From the table of every span, so that no filter of ours has a part in the answer."""
    # awk's numbers are doubles, so it only thins the rows out.
    near = (f"/^[0-9]+,/ && $1 < {window.end + SECOND} && "
            f"($2 == \"\" || $1 + $2 > {window.start - SECOND}) {{ print $1, $2 }}")
    with subprocess.Popen([SPANFOLD, "convert", "-q", huge, "--to", "csv"],
                          stdout=subprocess.PIPE) as table:
        lines = subprocess.check_output(["awk", "-F,", near], stdin=table.stdout, text=True)
    rows = ((int(ts), int(dur or -1)) for ts, _, dur in
            (line.partition(" ") for line in lines.splitlines()))
    return Counter(row for row in rows if window.holds(*row))


def ask_peer(path: Path, query: str) -> list[list[str]]:
    answer = subprocess.run([PEER, "query", path, query], capture_output=True, text=True,
                            check=True)
    return list(csv.reader(answer.stdout.strip().splitlines()))[1:]


def check_cut(runner: Runner, name: str, huge: Path) -> int:
    window = middle_window(name, huge)
    cut = runner.scratch / "cut.pftrace"
    expected = spans_of_whole(huge, window)
    cost = runner.measure(spanfold("convert", huge, "-o", cut,
                                   "--start", f"{window.start - window.origin}ns",
                                   "--end", f"{window.end - window.origin}ns"), 1)
    errors = ask_peer(cut, "select name from stats where severity = 'error' and value > 0")
    found = Counter((int(ts), int(dur)) for ts, dur in ask_peer(
        cut, "select ts, dur from slice where category is not 'android.log'"))
    is_right = bool(expected) and found == expected and not errors
    print(f"{name:16} cut: {cost.seconds:.1f} s, {cost.peak_bytes / 1e6:.0f} MB, a file of "
          f"{cut.stat().st_size / 1e6:.1f} MB; the peer finds {(found & expected).total()} of "
          f"{expected.total()} spans, {(found - expected).total()} others, errors: "
          f"{', '.join(row[0] for row in errors) or 'none'}{'' if is_right else '  MISSED'}",
          flush=True)
    return not is_right


def run(options: argparse.Namespace, runner: Runner) -> Tally:
    if not SHARED.is_dir():
        print(f"The huge captures are grown from {SHARED}.")
        return Tally(0, 0, 0)
    jobs = [job for job in SUITE.job_names if options.jobs is None or job in options.jobs]
    if "cut" in jobs and not (options.use_peer and shutil.which(PEER)):
        print(f"The cuts are not checked without {PEER} on the PATH.")
        jobs.remove("cut")
    print(f"{'capture':16} {'job':8} {'--memory':8} {'s':>7} {'MB/s':>6} of usual  peak MB")
    failed = missed = 0
    for name in options.huge:
        huge = captures.cached(f"huge-{name}", partial(captures.grow, captures.GROWN[name][0],
                                                       MEGABYTES[name] / SHRINK))
        for job in jobs:
            try:
                missed += (check_cut(runner, name, huge) if job == "cut"
                           else time_job(runner, job, name, huge, options.runs))
            except (Failed, subprocess.CalledProcessError) as fault:
                print(f"{name:16} {job:8} FAILED: {fault}")
                failed += 1
    return Tally(len(jobs) * len(options.huge), failed, missed)


def add_options(group: argparse._ArgumentGroup) -> None:
    group.add_argument("--huge", type=names_from(MEGABYTES), default=list(MEGABYTES),
                       metavar="NAME,...", help=f"from {', '.join(MEGABYTES)}")


SUITE = Suite("huge", "Captures of 2 and 10 GB, in 1 GB and 256 MB. It needs 45 GB of disk.",
              (*OUTPUTS, "cut"), run, add_options)
