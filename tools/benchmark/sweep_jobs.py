"""The sweep's jobs: every writer and analysis, and every way in and out."""
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from .jobs import FIFTY_RULES, spanfold
from .measure import Command
from .places import ANALYZER_PLUGIN, HOST, PLUGIN, WRITER_PLUGIN
from .sweep_inputs import SMALL, STANDARD, Input, wrapped

IN = "IN"
OUT = "OUT"
KERNEL = ("ftrace", "perfetto-ftrace", "trace-dat")
VULKAN = ("vulkan-log", "vulkan-trace", "vulkan-csv")
ARM = ("arm-profiler", "arm-recorder")


def is_ordinary(source: Input) -> bool:
    """For a job on which a capture's shape has no bearing beyond what other jobs show."""
    has_standard = source.form in (*KERNEL, "chrome", "perfetto", "vulkan-log")
    return source.shape == (STANDARD if has_standard else "usual")


def has_args(source: Input) -> bool:
    return is_ordinary(source) or source.shape.endswith("args")


def has_frames(source: Input) -> bool:
    return source.form in VULKAN and (source.form, source.shape) != ("vulkan-csv", "distinct")


def has_scheduling(source: Input) -> bool:
    return source.form in KERNEL and source.shape in (STANDARD, "sched-threads")


def has_counters(source: Input) -> bool:
    return source.shape.startswith("counter")


def has_threads(source: Input) -> bool:
    return is_ordinary(source) or source.shape in ("threads", "processes")


def has_own_stacks(source: Input) -> bool:
    """Folded text grows as the square of the depth, whoever writes it."""
    return source.shape not in ("deep", "nnapi-deep", "unended", "stray-ends")


@dataclass(frozen=True)
class SweepJob:
    words: str  # IN and OUT.suffix stand for the files
    headline: str  # the job that it is held to
    suits: Callable[[Input], bool] = lambda _: True
    way_in: str = "file"  # or pipe, library, or the suffix of a wrapping

    def command(self, source: Input, path: Path, scratch: Path) -> Command:
        if self.way_in not in ("file", "pipe", "library"):
            path = wrapped(path, self.way_in)
        output = next((scratch / word for word in self.words.split() if word.startswith(OUT)), None)
        files = {IN: "-" if self.way_in == "pipe" else path, "RULES": FIFTY_RULES,
                 "ANALYZER": ANALYZER_PLUGIN, "WRITER": WRITER_PLUGIN,
                 output.name if output else OUT: output}
        words = [str(files.get(word, word)) for word in self.words.split()]
        if source.form == "plugin":
            words += ["--plugin", str(PLUGIN)]
        if self.way_in == "library":
            return Command((str(HOST), *words[1:]))
        if source.form in ARM:
            words += ["--clock-hz", "32MHz"]
        return replace(spanfold(*words), output=output,
                       piped_in=path if self.way_in == "pipe" else None)


def table(name: str, suits: Callable[[Input], bool]) -> SweepJob:
    return SweepJob(f"convert IN --table {name} -o OUT.csv", "json", suits)


def stats_from(way_in: str) -> SweepJob:
    return SweepJob("stats IN", "stats", lambda source: (
        (is_ordinary(source) or source.shape == SMALL or source.form == "chrome-one-line")
        and not (way_in == "library" and source.form in ARM)), way_in)


JOBS = {
    "info": SweepJob("info IN", "info"),
    "stats": SweepJob("stats IN", "stats"),
    "csv": SweepJob("convert IN -o OUT.csv", "csv"),
    "json": SweepJob("convert IN -o OUT.json", "json"),
    "txt": SweepJob("convert IN -o OUT.txt", "txt"),
    "pftrace": SweepJob("convert IN -o OUT.pftrace", "pftrace"),
    "phases": SweepJob("phases IN --rules RULES", "phases"),
    "annotate": SweepJob("annotate IN --rules RULES -o OUT.pftrace", "annotate"),
    "diff": SweepJob("diff IN IN", "diff"),
    "folded": SweepJob("convert IN -o OUT.folded", "csv", has_own_stacks),
    **{f"stats-{name}": stats_from(way_in) for name, way_in in (
        ("pipe", "pipe"), ("gzip", "gz"), ("zstd", "zst"), ("zip", "zip"), ("tgz", "tgz"))},
    "library": stats_from("library"),
    "json-gzip": SweepJob("convert IN -o OUT.json.gz", "json", is_ordinary),
    "json-zstd": SweepJob("convert IN -o OUT.json.zst", "json", is_ordinary),
    "json-stdout": SweepJob("convert IN --to chrome", "json", is_ordinary),
    "html": SweepJob("convert IN -o OUT.html", "txt", is_ordinary),
    "jsonl": SweepJob("convert IN -o OUT.jsonl", "csv", is_ordinary),
    "markdown": SweepJob("convert IN -o OUT.md", "csv", is_ordinary),
    "text-table": SweepJob("convert IN --table spans --to text", "csv", is_ordinary),
    "csv-args": SweepJob("convert IN --args -o OUT.csv", "json", has_args),
    "events": table("events", lambda source: source.form in KERNEL and has_args(source)),
    "sched": table("sched", has_scheduling),
    "states": table("states", has_scheduling),
    "counters": table("counters", has_counters),
    "flows": table("flows", lambda source: source.shape == "flows"),
    "tracks": table("tracks", has_threads),
    "stats-threads": SweepJob("stats IN --by tid,name", "stats", has_threads),
    "stats-arg": SweepJob("stats IN --by arg:url", "json", has_args),
    "stats-cpu": SweepJob("stats IN --cpu-time", "info", has_scheduling),
    "stats-sched": SweepJob("stats IN --table sched", "info", has_scheduling),
    "stats-counters": SweepJob("stats IN --table counters", "stats", has_counters),
    "filter": SweepJob("stats IN --name (?i)e.*[0-9] --thread .", "stats",
                       lambda source: has_threads(source) or source.shape == "distinct"),
    "merge": SweepJob("info IN IN", "diff", has_threads),
    "nnapi": SweepJob("nnapi IN", "phases", lambda source: source.shape.startswith("nnapi")),
    "profile": SweepJob("profile IN", "stats", lambda source: source.form == "arm-profiler"),
    "frames": SweepJob("frames IN", "stats", has_frames),
    "hitches": SweepJob("frames IN --hitches 200000", "csv", has_frames),
    "plot": SweepJob("plot IN -o OUT.png", "json",
                     lambda source: has_frames(source) and source.shape != SMALL),
    **{f"plot-{suffix}": SweepJob(f"plot IN --kind {kind} -o OUT.{suffix}", "json",
                                  lambda source: has_frames(source) and is_ordinary(source))
       for suffix, kind in (("svg", "timeline"), ("pdf", "histogram"))},
    "plugin-analyzer": SweepJob("analyze gaps IN --plugin ANALYZER", "csv", is_ordinary),
    "plugin-writer": SweepJob("stats IN --plugin WRITER --to html-table", "stats", is_ordinary),
}
