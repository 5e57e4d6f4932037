"""The suite that looks for slow paths. docs/performance.md states its measure."""
import argparse
import json
import sys
from dataclasses import dataclass
from pathlib import Path

from . import sweep_inputs
from .measure import Cost, Failed, Runner
from .places import SHRINK
from .suite import Suite, Tally, names_from, positive
from .sweep_inputs import SMALL, Input
from .sweep_jobs import JOBS, SweepJob

GOAL = 3
LIMIT_SECONDS = 30
SMALL_RUNS = 5
PATHS_OF_A_TRIAL = 150
ROW = "{:>6} {:<16}{:<14}{:<16}{:>8} {:>6} {:>9} {:>8} {:>7} {:>9}  {}"


@dataclass(frozen=True)
class Sample:
    cost: Cost
    size: int  # of the input, before any compression
    rows: int  # that the input holds, in all tables
    written: int


@dataclass(frozen=True)
class Finding:
    source: Input
    job_name: str
    ours: Sample
    headline: Sample

    def slowdown(self, ours_amount: int, headline_amount: int) -> float:
        ratio = self.ours.cost.seconds / self.headline.cost.seconds
        return ratio if self.source.shape == SMALL else ratio * headline_amount / ours_amount

    @property
    def by_byte(self) -> float:
        return self.slowdown(self.ours.size, self.headline.size)

    def row(self) -> str:
        ours, headline = self.ours, self.headline
        return ROW.format(
            f"{self.by_byte:.1f}x", self.source.form, self.source.shape, self.job_name,
            f"{ours.cost.seconds * 1000:.1f}", f"{ours.size / 1e6 / ours.cost.seconds:.0f}",
            f"{headline.size / 1e6 / headline.cost.seconds:.0f}",
            f"{ours.cost.peak_bytes / 1e6:.0f}", f"{ours.written / 1e6:.0f}",
            f"{self.slowdown(max(ours.rows, 1), max(headline.rows, 1)):.1f}x",
            "MISSED" if self.by_byte > GOAL else "").rstrip()


class Sweep:
    def __init__(self, runner: Runner, runs: int) -> None:
        self.runner = runner
        self.runs = runs
        self.rows: dict[Path, int] = {}
        self.headlines: dict[tuple[Path, str], Sample] = {}

    def count_rows(self, source: Input, path: Path) -> int:
        if path not in self.rows:
            self.runner.measure(SweepJob("info IN --json", "info").command(
                source, path, self.runner.scratch), 1, LIMIT_SECONDS)
            counts = json.loads(self.runner.printed.read_bytes())["counts"]
            self.rows[path] = sum(counts.values())
        return self.rows[path]

    def sample(self, source: Input, path: Path, job: SweepJob, runs: int) -> Sample:
        rows = self.count_rows(source, path)
        command = job.command(source, path, self.runner.scratch)
        cost = self.runner.measure(command, runs, LIMIT_SECONDS)
        written = (command.output or self.runner.printed).stat().st_size
        return Sample(cost, path.stat().st_size, rows, written)

    def find(self, source: Input, job_name: str) -> Finding:
        """One run settles it if it meets the goal, or misses by more than noise explains."""
        job = JOBS[job_name]
        is_small = source.shape == SMALL
        key = (sweep_inputs.headline(source), job.headline)
        if key not in self.headlines:
            self.headlines[key] = self.sample(source, key[0], JOBS[job.headline],
                                              SMALL_RUNS if is_small else self.runs)

        def best_of(runs: int) -> Finding:
            return Finding(source, job_name, self.sample(source, source.path(), job, runs),
                           self.headlines[key])

        first = best_of(SMALL_RUNS if is_small else 1)
        if not GOAL < first.by_byte < 1.5 * GOAL or self.runs == 1:
            return first
        return min(first, best_of(self.runs - 1), key=lambda finding: finding.by_byte)


def run(options: argparse.Namespace, runner: Runner) -> Tally:
    sweep = Sweep(runner, options.runs)
    paths = [(source, name) for source in sweep_inputs.inputs(options.size * 10**6 // SHRINK)
             if source.form in (options.formats or [source.form])
             and source.shape in (options.shapes or [source.shape])
             for name, job in JOBS.items() if name in (options.jobs or JOBS) and job.suits(source)]
    if SHRINK > 1:
        paths = paths[::len(paths) // PATHS_OF_A_TRIAL + 1]
    print(f"Sweeping {len(paths)} paths", file=sys.stderr)
    findings = []
    for source, name in paths:
        try:
            findings.append(sweep.find(source, name))
        except Failed as failure:
            print(f"FAILED: {source.form}, {source.shape}, {name}: {failure}", flush=True)
    findings.sort(key=lambda finding: -finding.by_byte)
    print(ROW.format("slower", "format", "shape", "job", "CPU ms" if options.cpu_time else "ms",
                     "MB/s", "headline", "peak MB", "out MB", "by row", "").rstrip())
    for finding in findings:
        print(finding.row())
    tally = Tally(len(paths), len(paths) - len(findings),
                  sum(finding.by_byte > GOAL for finding in findings))
    print(f"\n{tally.measured} paths: {tally.failed} failed, {tally.missed} are more than {GOAL} "
          "times slower by the byte than their headline.")
    return tally


def add_options(parser: argparse._ArgumentGroup) -> None:
    every = sweep_inputs.inputs(0)
    parser.add_argument("--size", type=positive, default=20, metavar="MB",
                        help="of each large input (default 20)")
    for option, known in (("formats", dict.fromkeys(source.form for source in every)),
                          ("shapes", dict.fromkeys(source.shape for source in every))):
        parser.add_argument(f"--{option}", type=names_from(known), metavar="NAME,...",
                            help=f"only these, from {', '.join(known)}")


SUITE = Suite("sweep", "Every path on every shape, by the byte against its format's headline.",
              JOBS, run, add_options)
