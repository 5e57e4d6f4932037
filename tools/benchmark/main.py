"""Measures spanfold against its goals. Inputs are made once, and kept under build/bench.

Exit status: 1 if a job failed, else 3 if a goal was missed. With SPANFOLD_BENCH_SHRINK=N in the
environment, inputs are N times smaller and the sweep tries a sample, so the figures mean nothing.
"""
import argparse
import subprocess
import tempfile
from pathlib import Path

from . import bounded, goals, huge, many, sweep
from .measure import Runner
from .places import CACHE, ROOT
from .suite import names_from, positive

SUITES = {suite.name: suite for suite in (
    goals.SUITE,
    many.SUITE,
    sweep.SUITE,
    huge.SUITE,
    bounded.SUITE,
)}


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="tools/bench", description=__doc__)
    parser.add_argument("--suites", type=names_from(SUITES), default=[goals.SUITE.name],
                        metavar="SUITE,...",
                        help=f"from {', '.join(SUITES)}; the default is {goals.SUITE.name}")
    job_names = dict.fromkeys(name for suite in SUITES.values() for name in suite.job_names)
    parser.add_argument("--jobs", type=names_from(job_names), metavar="JOB,...",
                        help="only these of the suites' jobs")
    parser.add_argument("--runs", type=positive, default=3, metavar="N",
                        help="keep the best of N (default 3)")
    parser.add_argument("--cpu-time", action="store_true",
                        help="measure user and system time, which a busy machine disturbs less")
    parser.add_argument("--no-build", dest="build", action="store_false",
                        help="measure build/ as it stands")
    for suite in SUITES.values():
        suite.add_options(parser.add_argument_group(
            f"the suite {suite.name}", f"{suite.summary} Jobs: {', '.join(suite.job_names)}."))
    return parser.parse_intermixed_args()


def build() -> bool:
    steps: list[list[str | Path]] = [[ROOT / "tools/install-packages", "bench"],
                                     [ROOT / "tools/run", "formats"],
                                     [ROOT / "tools/build", "build", "bench_host"]]
    return all(subprocess.call(step, stdout=subprocess.DEVNULL) == 0 for step in steps)


def main() -> int:
    options = parse_options()
    if options.build and not build():
        return 1
    CACHE.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(dir=CACHE) as scratch:
        runner = Runner(Path(scratch), options.cpu_time)
        tallies = [SUITES[name].run(options, runner) for name in options.suites]
    if any(tally.failed for tally in tallies) or not any(tally.measured for tally in tallies):
        return 1
    return 3 if any(tally.missed for tally in tallies) else 0
