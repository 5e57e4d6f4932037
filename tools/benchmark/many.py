"""The suite of many captures: `phases --each` beside trace_processor_shell run once a file."""
import argparse
import os
import shutil
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from . import captures, report
from .jobs import STATS_SQL, Goal, Job, spanfold
from .measure import Command, Failed, Runner
from .places import CACHE, ROOT, SHARED, SHRINK
from .report import Result
from .suite import Suite, Tally, positive

RATIO = 20
MEGABYTES = 2
RULES = ROOT / "fixtures/phases/fifty-rules.ini"
SOURCES = {
    "each-text": "atrace/battor-systrace.zip",
    "each-json": "chrome-json/kineto-cpu.json.gz",
    "each-android": "perfetto/android13-startup-warm.pftrace",
    "each-chrome": "perfetto/chrome-android-page-loads.pftrace",
}


def make_capture(source: str, path: Path) -> None:
    captures.grow(source, MEGABYTES, path)
    if source == SOURCES["each-text"]:  # one copy of it is already too large
        head = path.read_bytes()[:MEGABYTES * 10**6]
        path.write_bytes(head[:head.rindex(b"\n") + 1])


def fill(folder: Path, capture: Path, count: int) -> list[Path]:
    """Copies, since links would all be read from the processor's cache."""
    folder.mkdir()
    return [shutil.copyfile(capture, folder / f"run{i}") for i in range(count)]


def once_a_file(peer: str, files: list[Path], listing: Path) -> Command:
    """The peer has no phases, so it does less: a sum by name. As many run as there are cores."""
    listing.write_bytes(b"".join(bytes(path) + b"\0" for path in files))
    cores = str(len(os.sched_getaffinity(0)))
    return Command(("xargs", "-0", "-a", str(listing), "-P", cores, "-I", "{}",
                    peer, "query", "--no-ftrace-raw", "{}", STATS_SQL))


def run_job(name: str, options: argparse.Namespace, runner: Runner) -> Result:
    capture = captures.cached(name, partial(make_capture, SOURCES[name]))
    peer = shutil.which("trace_processor_shell") if options.use_peer else None
    with TemporaryDirectory(dir=CACHE) as scratch:
        folder = Path(scratch, "runs")
        files = fill(folder, capture, options.files)
        job = Job(spanfold("phases", "--each", folder, "--rules", RULES, "--to", "csv"),
                  once_a_file(peer, files, Path(scratch, "list")) if peer else None,
                  Goal(RATIO), capture.stat().st_size * len(files))
        result = Result(name, job)
        try:
            result.ours = runner.measure(job.ours, options.runs)
            # It takes minutes, and is already the sum of many runs.
            result.rival = runner.measure(job.rival, 1) if job.rival else None
        except Failed as failure:
            result.faults.append(str(failure))
    print(report.row(result), flush=True)
    return result


def run(options: argparse.Namespace, runner: Runner) -> Tally:
    names = [name for name in SOURCES if not options.jobs or name in options.jobs]
    if not names or not SHARED.is_dir():
        print(f"The suite of many captures needs {SHARED}, and one of its jobs.")
        return Tally(0, 0, 0)
    print(f"\n{options.files:,} captures of 2 to 3 MB\n{report.heading()}")
    results = [run_job(name, options, runner) for name in names]
    return Tally(len(results), sum(bool(result.faults) for result in results),
                 sum(bool(result.misses()) for result in results))


def add_options(parser: argparse._ArgumentGroup) -> None:
    parser.add_argument("--files", type=positive, default=max(1000 // SHRINK, 2), metavar="N",
                        help="how many captures; the default is 1000")


SUITE = Suite("many", "phases --each, beside trace_processor_shell run once a file.", SOURCES, run,
              add_options)
