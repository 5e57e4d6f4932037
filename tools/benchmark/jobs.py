"""What is timed, what the peer does for the same end, and the goals."""
import shutil
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from . import captures
from .captures import Capture
from .measure import Command
from .places import HOST, PLUGIN, ROOT, SPANFOLD

TEXT_RATIO = 20
OTHER_RATIO = 10
NNAPI_RATIO = 200
ANNOTATE_SLOWDOWN = 1.5
DIFF_SLOWDOWN = 2.2
TRACE_DAT_RATIO = 3
TINY_RATIO = 10
TINY_SECONDS = 0.004
VULKAN_BYTES_PER_SECOND = 500e6
PLOT_RATIO = 20
PLOT_SECONDS = 0.5
MEMORY_SHARE = 0.25
PHASES_SLOWDOWN = 1.5
SYSTEM_PYTHON = "/usr/bin/python3"
PLOT_SCRIPT = ROOT / "tools/benchmark/pandas_plot.py"
EMBEDDING_SLOWDOWN = 1.05
TWO_THREADS = 1.7
FIFTY_RULES = ROOT / "fixtures/phases/fifty-rules.ini"

COUNT_SQL = "SELECT count(*) FROM slice"
STATS_SQL = "SELECT name, count(*), sum(dur), min(dur), max(dur) FROM slice GROUP BY name"
SPANS_SQL = """INCLUDE PERFETTO MODULE slices.with_context;
    SELECT ts, dur, depth, pid, tid, process_name, thread_name, track_name, category, name
    FROM thread_or_process_slice"""


@dataclass(frozen=True)
class Goal:
    ratio: float  # the rival's time over ours, at least
    memory_share: float | None = None  # our peak over the rival's, at most
    seconds: float | None = None  # our time, at most


@dataclass(frozen=True)
class Job:
    ours: Command
    rival: Command | None
    goal: Goal
    size: int  # of the input, before any compression of ours
    note: str = ""


@dataclass(frozen=True)
class Setting:
    scratch: Path
    trace_processor: str | None
    parse_systrace: Path | None

    def query(self, path: Path, sql: str) -> Command | None:
        if not self.trace_processor:
            return None
        return Command((self.trace_processor, "query", "--no-ftrace-raw", str(path), sql))

    def peer_convert(self, path: Path, form: str) -> Command | None:
        if not self.trace_processor:
            return None
        output = self.scratch / "peer"
        return Command((self.trace_processor, "convert", form, str(path), str(output)))

    def convert(self, path: Path, suffix: str) -> Command:
        output = self.scratch / f"ours.{suffix}"
        return replace(spanfold("convert", path, "-o", output), output=output)


def spanfold(*words: str | Path) -> Command:
    return Command((str(SPANFOLD), *map(str, words)))


def race(capture: Capture, ours: Command, rival: Command | None) -> Job:
    ratio = TEXT_RATIO if capture.is_text else OTHER_RATIO
    return Job(ours, rival, Goal(ratio, MEMORY_SHARE), capture.path.stat().st_size)


def info(capture: Capture, setting: Setting) -> Job:
    return race(capture, spanfold("info", capture.path), setting.query(capture.path, COUNT_SQL))


def stats(capture: Capture, setting: Setting) -> Job:
    return race(capture, spanfold("stats", capture.path), setting.query(capture.path, STATS_SQL))


def stats_gzip(capture: Capture, setting: Setting) -> Job:
    packed = captures.gzipped(capture.path)
    return race(capture, spanfold("stats", packed), setting.query(packed, STATS_SQL))


def stats_pipe(capture: Capture, setting: Setting) -> Job:
    """The peer still gets the file."""
    piped = replace(spanfold("stats", "-"), piped_in=capture.path)
    return replace(stats(capture, setting), ours=piped)


def to_csv(capture: Capture, setting: Setting) -> Job:
    path = capture.path
    return race(capture, setting.convert(path, "csv"), setting.query(path, SPANS_SQL))


def to_json(capture: Capture, setting: Setting) -> Job:
    path = capture.path
    return race(capture, setting.convert(path, "json"), setting.peer_convert(path, "json"))


def to_text(capture: Capture, setting: Setting) -> Job:
    """The peer writes only kernel events, so the jobs match only when a protobuf holds those."""
    path = capture.path
    if "trace-dat" in capture.formats:
        trace_cmd = shutil.which("trace-cmd")
        report = Command((trace_cmd, "report", str(path))) if trace_cmd else None
        return Job(setting.convert(path, "txt"), report, Goal(TRACE_DAT_RATIO), path.stat().st_size,
                   "against trace-cmd report")
    rival = setting.peer_convert(path, "systrace") if capture.has_kernel_protobuf else None
    return race(capture, setting.convert(path, "txt"), rival)


def to_perfetto(capture: Capture, setting: Setting) -> Job:
    """The peer cannot write it."""
    path = capture.path
    job = race(capture, setting.convert(path, "pftrace"), setting.convert(path, "json"))
    return replace(job, goal=Goal(1), note="against our json")


def phases(capture: Capture, setting: Setting) -> Job:
    """The peer has no such analysis."""
    path = capture.path
    job = race(capture, spanfold("phases", path, "--rules", FIFTY_RULES), spanfold("info", path))
    return replace(job, goal=Goal(1 / PHASES_SLOWDOWN), note="against our info")


def annotate(capture: Capture, setting: Setting) -> Job:
    path = capture.path
    output = setting.scratch / "ours.pftrace"
    ours = replace(spanfold("annotate", path, "-o", output), output=output)
    job = race(capture, ours, spanfold("info", path))
    return replace(job, goal=Goal(1 / ANNOTATE_SLOWDOWN), note="against our info")


def diff(capture: Capture, _: Setting) -> Job:
    path = capture.path
    job = race(capture, spanfold("diff", path, path), spanfold("stats", path))
    return replace(job, goal=Goal(1 / DIFF_SLOWDOWN), note="against our stats")


def as_fast(capture: Capture, ours: Command, rival: Command, note: str) -> Job:
    return Job(ours, rival, Goal(1 / EMBEDDING_SLOWDOWN), capture.path.stat().st_size, note)


def on_two_threads(job: Callable[[Capture, Setting], Job]) -> Callable[[Capture, Setting], Job]:
    def scaled(capture: Capture, setting: Setting) -> Job:
        plain = job(capture, setting).ours
        two, one = (replace(plain, words=(*plain.words, "--threads", count)) for count in "21")
        return Job(two, one, Goal(TWO_THREADS), capture.path.stat().st_size, "against one thread")
    return scaled


def library(capture: Capture, _: Setting) -> Job:
    hosted = Command((str(HOST), str(capture.path)))
    return as_fast(capture, hosted, spanfold("stats", capture.path), "against our stats")


def plugin(capture: Capture, _: Setting) -> Job:
    linked = (str(HOST), str(capture.path))
    return as_fast(capture, Command((*linked, "--plugin", str(PLUGIN))), Command(linked),
                   "against the same reader, linked in")


def nnapi(capture: Capture, setting: Setting) -> Job:
    script = setting.parse_systrace
    rival = Command((sys.executable, "-B", str(script), str(capture.path))) if script else None
    return replace(race(capture, spanfold("nnapi", capture.path), rival), goal=Goal(NNAPI_RATIO))


def at_vulkan_rate(capture: Capture, subcommand: str) -> Job:
    """The peer cannot read these logs."""
    size = capture.path.stat().st_size
    return Job(spanfold(subcommand, capture.path), None,
               Goal(1, seconds=size / VULKAN_BYTES_PER_SECOND), size,
               f"the goal is {VULKAN_BYTES_PER_SECOND / 1e6:g} MB/s")


def vulkan(capture: Capture, _: Setting) -> Job:
    return at_vulkan_rate(capture, "info")


def frames(capture: Capture, _: Setting) -> Job:
    return at_vulkan_rate(capture, "frames")


def plot(capture: Capture, setting: Setting) -> Job:
    """The peer is our own script, on the system's pandas and matplotlib."""
    path = capture.path
    output = setting.scratch / "ours.png"
    ours = replace(spanfold("plot", path, "-o", output), output=output)
    job = Job(ours, None, Goal(PLOT_RATIO, seconds=PLOT_SECONDS), path.stat().st_size)
    probe = (SYSTEM_PYTHON, "-c", "import matplotlib, pandas")
    if not shutil.which(SYSTEM_PYTHON) or subprocess.call(probe, stderr=subprocess.DEVNULL):
        return replace(job, note="for a ratio, run tools/install-packages plotting")
    script = (SYSTEM_PYTHON, "-B", str(PLOT_SCRIPT), str(path), str(setting.scratch / "peer.png"))
    return replace(job, rival=Command(script), note="against pandas and matplotlib")


def as_tiny(job: Job) -> Job:
    """On a tiny file, only starting up is measured."""
    has_peer = job.rival is not None and not job.note
    return Job(job.ours, job.rival if has_peer else None, Goal(TINY_RATIO, seconds=TINY_SECONDS),
               job.size)


JOBS: dict[str, Callable[[Capture, Setting], Job]] = {
    "info": info,
    "stats": stats,
    "stats-gzip": stats_gzip,
    "stats-pipe": stats_pipe,
    "csv": to_csv,
    "json": to_json,
    "txt": to_text,
    "pftrace": to_perfetto,
    "phases": phases,
    "annotate": annotate,
    "diff": diff,
    "library": library,
    "info-2": on_two_threads(info),
    "stats-2": on_two_threads(stats),
    "json-2": on_two_threads(to_json),
    "nnapi": nnapi,
    "plugin": plugin,
    "vulkan": vulkan,
    "frames": frames,
    "plot": plot,
}

# These run on a generated Vulkan log, or when asked for by name.
VULKAN_JOBS = ("vulkan", "frames", "plot")
