"""The suite of stated goals: jobs beside their peers, with the same output on any threads."""
import argparse
import hashlib
import shutil
from dataclasses import dataclass, replace
from pathlib import Path

from . import captures, report
from .jobs import JOBS, VULKAN_JOBS, Job, Setting, as_tiny
from .measure import Command, Cost, Failed, Runner
from .places import HOST, SHARED, SPANFOLD
from .report import Result
from .suite import Suite, Tally

THREAD_COUNTS = (1, 2, 8)
TINY_RUNS = 30
OWN_RUNS_FACTOR = 3  # our jobs are short, and their goals against each other are narrow


@dataclass(frozen=True)
class Group:
    path: Path
    job_names: list[str]
    is_tiny: bool = False


class Bench:
    def __init__(self, setting: Setting, options: argparse.Namespace, runner: Runner) -> None:
        self.setting = setting
        self.options = options
        self.runner = runner
        self.costs: dict[Command, Cost] = {}

    def cost(self, command: Command, runs: int) -> Cost:
        """Jobs that share a rival time it once."""
        if command not in self.costs:
            self.costs[command] = self.runner.measure(command, runs)
        return self.costs[command]

    def digest(self, command: Command, threads: int) -> bytes:
        self.runner.run(replace(command, words=(*command.words, "--threads", str(threads))))
        digest = hashlib.sha256()
        with (command.output or self.runner.printed).open("rb") as output:
            while block := output.read(1 << 20):
                digest.update(block)
        return digest.digest()

    def run_job(self, name: str, job: Job, is_tiny: bool) -> Result:
        result = Result(name, job, notes=[job.note] if job.note else [])
        runs = TINY_RUNS if is_tiny else self.options.runs
        try:
            if job.rival and job.rival.words[0] in (str(SPANFOLD), str(HOST)):
                result.ours, result.rival = self.runner.measure_in_turns((job.ours, job.rival),
                                                                         runs * OWN_RUNS_FACTOR)
            else:
                result.ours = self.cost(job.ours, runs)
            compares = self.options.check_threads and "--threads" not in job.ours.words
            if compares and len({self.digest(job.ours, count) for count in THREAD_COUNTS}) > 1:
                result.faults.append("the output changes with the thread count")
        except Failed as failure:
            result.faults.append(str(failure))
        try:
            if job.rival and result.ours and not result.rival:
                result.rival = self.cost(job.rival, runs)
        except Failed as failure:
            result.notes.append(f"the peer failed with {failure}")
        return result

    def run_group(self, group: Group) -> list[Result]:
        capture = captures.examine(group.path)
        formats = ", ".join(sorted(capture.formats)) or "unreadable"
        print(f"\n{group.path.name}: {group.path.stat().st_size:,} bytes, {formats}")
        print(report.heading())
        results = []
        for name in group.job_names:
            job = JOBS[name](capture, self.setting)
            results.append(self.run_job(name, as_tiny(job) if group.is_tiny else job,
                                        group.is_tiny))
            print(report.row(results[-1]), flush=True)
        return results


def existing_file(word: str) -> Path:
    if not Path(word).is_file():
        raise argparse.ArgumentTypeError(f"{word} is not a file")
    return Path(word).absolute()


def add_options(parser: argparse._ArgumentGroup) -> None:
    parser.add_argument("captures", nargs="*", type=existing_file, metavar="CAPTURE",
                        help="in place of the standard ones; the jobs from nnapi on then run only "
                             "when asked for")
    parser.add_argument("--parse-systrace", type=existing_file, metavar="PATH",
                        help="AOSP's parse_systrace.py, the peer for nnapi")
    parser.add_argument("--no-peer", dest="use_peer", action="store_false",
                        help="leave trace_processor_shell out")
    parser.add_argument("--no-thread-check", dest="check_threads", action="store_false",
                        help="do not compare the output of 1, 2 and 8 threads")


def plan(named: list[Path], chosen: list[str] | None) -> list[Group]:
    general = [name for name in JOBS if name not in ("nnapi", "plugin", *VULKAN_JOBS)]
    names = chosen or (general if named else [*JOBS, "tiny"])
    if named:
        groups = [Group(path, [name for name in JOBS if name in names]) for path in named]
    else:
        wanted = [name for name in general if name in names]
        groups = [Group(path, wanted) for path in (captures.standard() if wanted else [])]
        if "txt" in names and SHARED.is_dir():
            groups.append(Group(captures.trace_dat(), ["txt"]))
        if "nnapi" in names:
            groups.append(Group(captures.all_nnapi(), ["nnapi"]))
        if "plugin" in names:
            groups.append(Group(captures.timing_log(), ["plugin"]))
        if wanted := [name for name in VULKAN_JOBS if name in names]:
            groups.append(Group(captures.vulkan(), wanted))
    if "tiny" in names:
        left_out = ("stats-pipe", "library", "plugin", "info-2", "stats-2", "json-2", *VULKAN_JOBS)
        wanted = [name for name in JOBS if name not in left_out]
        groups.append(Group(captures.tiny(), wanted, is_tiny=True))
    return [group for group in groups if group.job_names]


def run(options: argparse.Namespace, runner: Runner) -> Tally:
    chosen = options.jobs
    if options.parse_systrace and options.captures and not chosen:
        chosen = [name for name in JOBS if name not in VULKAN_JOBS]
    trace_processor = shutil.which("trace_processor_shell") if options.use_peer else None
    print(f"Peer: {trace_processor or 'none; put trace_processor_shell on the PATH for ratios'}")

    bench = Bench(Setting(runner.scratch, trace_processor, options.parse_systrace), options, runner)
    results = [result for group in plan(options.captures, chosen)
               for result in bench.run_group(group)]

    failed = sum(bool(result.faults) for result in results)
    missed = sum(bool(result.misses()) for result in results)
    compared = sum(result.rival is not None for result in results)
    print(f"\n{len(results)} jobs, {compared} compared: {failed} failed, {missed} missed a goal.")
    if options.check_threads and results and not failed:
        print("Every output is the same with 1, 2 and 8 threads.")
    return Tally(len(results), failed, missed)


SUITE = Suite("goals", "The stated goals, beside trace_processor_shell when that is on the PATH.",
              (*JOBS, "tiny"), run, add_options)
