"""Holds every command to a small --memory on shapes that swell each of its tables in turn."""
import argparse
import hashlib
from dataclasses import replace

from .measure import Command, Cost, Failed, Runner
from .places import SHRINK
from .suite import Suite, Tally, names_from, positive
from .sweep_inputs import Input, makers
from .sweep_jobs import JOBS

BUDGET = 48 << 20
NO_BOUND = 1 << 40
SHAPES = {
    "distinct": "chrome", "shuffled": "chrome", "flows": "chrome", "huge-args": "chrome",
    "distinct-args": "perfetto", "long-names": "perfetto", "async-names": "ftrace",
    "counter-names": "ftrace", "unended": "ftrace", "threads": "ftrace",
    "sched-threads": "perfetto-ftrace", "nnapi": "ftrace", "deep": "function-graph",
    "standard": "vulkan-log",
}
JOB_NAMES = ("info", "stats", "stats-pipe", "stats-cpu", "stats-counters", "csv", "json", "txt",
             "pftrace", "folded", "phases", "annotate", "diff", "nnapi", "frames", "plot")


def measure(runner: Runner, command: Command, budget: int) -> tuple[Cost, bytes]:
    cost = runner.measure(replace(command, words=(*command.words, "--memory", str(budget))), 1)
    with (command.output or runner.printed).open("rb") as output:
        return cost, hashlib.file_digest(output, "sha256").digest()


def try_job(runner: Runner, name: str, source: Input) -> bool:
    command = JOBS[name].command(source, source.path(), runner.scratch)
    free, wanted = measure(runner, command, NO_BOUND)
    bound, written = measure(runner, command, BUDGET)
    if written != wanted:
        raise Failed("the output differs")
    print(f"{source.form:16} {source.shape:14} {name:15} {free.peak_bytes >> 20:7} "
          f"{bound.peak_bytes >> 20:7} {bound.seconds / free.seconds:6.1f}x"
          f"{'  MISSED: memory' if bound.peak_bytes > BUDGET else ''}", flush=True)
    return bound.peak_bytes <= BUDGET


def run(options: argparse.Namespace, runner: Runner) -> Tally:
    print(f"{'format':16} {'shape':14} {'job':15} {'free MB':>7} {'bounded':>7}    time")
    measured = failed = missed = 0
    for shape in options.swollen:
        form = SHAPES[shape]
        source = Input(form, shape, options.swollen_size * 10**6 // SHRINK, makers()[form, shape])
        for name in JOB_NAMES:
            is_wanted = options.jobs is None or name in options.jobs
            if not is_wanted or not (JOBS[name].suits(source) or name == "stats-pipe"):
                continue
            measured += 1
            try:
                missed += not try_job(runner, name, source)
            except Failed as fault:
                print(f"{form:16} {shape:14} {name:15} FAILED: {fault}")
                failed += 1
    print(f"{measured} jobs: {missed} went over the budget, and {failed} failed.")
    return Tally(measured, failed, missed)


def add_options(group: argparse._ArgumentGroup) -> None:
    group.add_argument("--swollen", type=names_from(SHAPES), default=list(SHAPES),
                       metavar="SHAPE,...", help=f"from {', '.join(SHAPES)}")
    group.add_argument("--swollen-size", type=positive, default=50, metavar="MB",
                       help="of each input (default 50)")


SUITE = Suite("bounded", f"Each command in {BUDGET >> 20} MB, with the same output as without.",
              JOB_NAMES, run, add_options)
