"""The inputs: those that the user names, or the standard ones, which are made once and kept."""
import gzip
import itertools
import json
import re
import shutil
import struct
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from .places import CACHE, ROOT, SHARED, SHRINK, SPANFOLD
from .vulkan_log import write_log

GROWN = {
    "text.txt": ("atrace/battor-systrace.zip", 200),
    "kineto.json": ("chrome-json/kineto-cpu.json.gz", 200),
    "android.pftrace": ("perfetto/android13-startup-warm.pftrace", 100),
    "chrome.pftrace": ("perfetto/chrome-android-page-loads.pftrace", 100),
}
NNAPI_FIXTURE = ROOT / "fixtures/nnapi/android9-cpu.txt"
NNAPI_BYTES = 9_400_000 // SHRINK
VULKAN_FRAMES = 1_000_000 // SHRINK
TIMING_LINES = 4_000_000 // SHRINK
TINY_BYTES = 2048
TRACE_DAT = "trace-dat/trace-cmd-v6-arm64-sched.dat"
TRACE_DAT_REPEATS = max(2000 // SHRINK, 1)
PAGE_BYTES = 4096


@dataclass(frozen=True)
class Capture:
    path: Path
    formats: frozenset[str]  # the readers that spanfold picks for it
    has_scheduling: bool

    @property
    def is_text(self) -> bool:
        return bool(self.formats) and self.formats <= {"ftrace", "systrace"}

    @property
    def has_kernel_protobuf(self) -> bool:
        return "perfetto" in self.formats and self.has_scheduling


def examine(path: Path) -> Capture:
    """One that spanfold cannot read has no format; its jobs then fail and say why."""
    done = subprocess.run([SPANFOLD, "info", "--json", path], capture_output=True, check=False)
    if done.returncode != 0:
        return Capture(path, frozenset(), False)
    info = json.loads(done.stdout)
    return Capture(path, frozenset(source["format"] for source in info["sources"]),
                   info["counts"]["sched"] > 0)


def cached(name: str, make: Callable[[Path], object]) -> Path:
    path = CACHE / name
    if not path.exists():
        print(f"Making {path}", file=sys.stderr)
        unfinished = path.with_name(path.name + ".unfinished")
        make(unfinished)
        unfinished.rename(path)
    return path


def grow(source: str, megabytes: float, path: Path) -> None:
    script = SHARED / "bench/scale.py"
    subprocess.run([sys.executable, script, SHARED / "corpus" / source, str(megabytes), path],
                   check=True)


def standard_capture(name: str) -> Path:
    return cached(name, partial(grow, GROWN[name][0], GROWN[name][1] / SHRINK))


def standard() -> list[Path]:
    if not SHARED.is_dir():
        print(f"The large standard captures need {SHARED}; name your own instead.", file=sys.stderr)
        return []
    return [standard_capture(name) for name in GROWN]


def compress(source: Path, path: Path) -> None:
    with source.open("rb") as plain, gzip.open(path, "wb", compresslevel=6) as packed:
        shutil.copyfileobj(plain, packed)


def gzipped(source: Path) -> Path:
    facts = source.stat()
    name = f"{source.name}.{facts.st_size}-{facts.st_mtime_ns}.gz"
    return cached(name, partial(compress, source))


def repeat_nnapi(path: Path) -> None:
    text = NNAPI_FIXTURE.read_text()
    rows = [(head, int(seconds), tail)
            for head, seconds, tail in re.findall(r"(?m)^([^#].*? )(\d+)(\.\d+: .*\n)", text)]
    step = rows[-1][1] - rows[0][1] + 2
    with path.open("w") as out:
        out.writelines(re.findall(r"(?m)^#.*\n", text))
        for shift in itertools.takewhile(lambda _: out.tell() < NNAPI_BYTES,
                                         itertools.count(0, step)):
            out.writelines(f"{head}{seconds + shift}{tail}" for head, seconds, tail in rows)


def all_nnapi() -> Path:
    return cached("nnapi.txt", repeat_nnapi)


def vulkan() -> Path:
    return cached("vulkan.log", partial(write_log, frames=VULKAN_FRAMES))


def write_timings(path: Path) -> None:
    with path.open("w") as out:
        out.writelines(f"TIMING {line % 8} {line * 1000} {500 + line % 400} step {line % 200}\n"
                       for line in range(TIMING_LINES))


def timing_log() -> Path:
    """For the example plugin's reader."""
    return cached("timing.log", write_timings)


def repeat_pages(path: Path, repeats: int = TRACE_DAT_REPEATS) -> None:
    """Repeats each CPU's pages of a version 6 file, a second apart. A page starts with its time."""
    data = (SHARED / "corpus" / TRACE_DAT).read_bytes()
    cpus, = struct.unpack_from("<I", data, data.rindex(b"options  \0") - 4)
    table = data.rindex(b"flyrecord\0") + 10
    extents = list(struct.iter_unpack("<QQ", data[table:table + 16 * cpus]))
    with path.open("wb") as out:
        out.write(data[:extents[0][0]])
        grown = b""
        for start, size in extents:
            grown += struct.pack("<QQ", out.tell(), size * repeats)
            for second, page in itertools.product(range(repeats),
                                                  range(start, start + size, PAGE_BYTES)):
                time, = struct.unpack_from("<Q", data, page)
                out.write(struct.pack("<Q", time + second * 10**9))
                out.write(data[page + 8:page + PAGE_BYTES])
        out.seek(table)
        out.write(grown)


def trace_dat() -> Path:
    return cached("trace.dat", repeat_pages)


def tiny() -> Path:
    head = NNAPI_FIXTURE.read_bytes()[:TINY_BYTES]
    return cached("tiny.txt", lambda path: path.write_bytes(head[:head.rindex(b"\n") + 1]))
