"""The sweep's inputs: every format in every shape that it can hold, made when first needed."""
import subprocess
import zipfile
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from . import captures
from .encoders import ENCODERS, write_shape
from .logs import LOGS, write_lines
from .places import ROOT, SHARED
from .shapes import SHAPES
from .vulkan_log import write_log

SMALL = "small"
STANDARD = "standard"
VULKAN_FRAME_BYTES = 183
TRACE_DAT_REPEAT_BYTES = 66_000
SMALL_TRACE_DAT = ROOT / "fixtures/tracedat/version-7.dat"
GROWN = {"ftrace": "text.txt", "chrome": "kineto.json", "perfetto": "chrome.pftrace",
         "perfetto-ftrace": "android.pftrace"}

# A dialect, or a wrapping of another format, answers to that format's headline.
FAMILY = {"systrace": "ftrace", "function-graph": "ftrace", "chrome-one-line": "chrome",
          "chrome-pretty": "chrome", "vulkan-trace": "chrome", "arm-recorder": "arm-profiler"}


@dataclass(frozen=True)
class Input:
    form: str
    shape: str
    size: int
    write: Callable[[int, Path], object]

    @property
    def family(self) -> str:
        return FAMILY.get(self.form, self.form)

    def path(self) -> Path:
        return captures.cached(f"sweep-{self.form}-{self.shape}-{self.size}",
                               partial(self.write, self.size))


def grow(name: str, size: int, path: Path) -> None:
    captures.grow(captures.GROWN[name][0], size / 1e6, path)


def makers() -> dict[tuple[str, str], Callable[[int, Path], object]]:
    found: dict[tuple[str, str], Callable[[int, Path], object]] = {}
    if SHARED.is_dir():
        found |= {(form, STANDARD): partial(grow, name) for form, name in GROWN.items()}
        found["trace-dat", STANDARD] = lambda size, path: captures.repeat_pages(
            path, size // TRACE_DAT_REPEAT_BYTES + 1)
    found["vulkan-log", STANDARD] = lambda size, path: write_log(path, size // VULKAN_FRAME_BYTES)
    found |= {(form, name): partial(write_shape, shape, form)
              for form in ENCODERS for name, shape in SHAPES.items() if form in shape.formats}
    return found | {(form, name): partial(write_lines, lines)
                    for form, logs in LOGS.items() for name, lines in logs.items()}


def inputs(size: int) -> list[Input]:
    large = [Input(form, shape, size, write) for (form, shape), write in makers().items()]
    small = [Input(each.form, SMALL, captures.TINY_BYTES, each.write) for each in large
             if each.shape == "usual" or (each.form, each.shape) == ("vulkan-log", STANDARD)]
    return [*large, *small, Input("trace-dat", SMALL, 0,
                                  lambda _, path: path.write_bytes(SMALL_TRACE_DAT.read_bytes()))]


def headline(of: Input) -> Path:
    """The standard capture, at its full size. A format that has none has its usual shape."""
    if of.shape == SMALL:
        return captures.tiny()
    if of.family == "vulkan-log":
        return captures.vulkan()
    if of.family == "trace-dat":
        return captures.trace_dat()
    if of.family in GROWN and SHARED.is_dir():
        return captures.standard_capture(GROWN[of.family])
    return Input(of.family, "usual", of.size, makers()[of.family, "usual"]).path()


def write_zip(source: Path, path: Path) -> None:
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.write(source, "capture")


def write_zstd(source: Path, path: Path) -> None:
    subprocess.run(["zstd", "--quiet", "--force", source, "-o", path], check=True)


def write_tar_gz(source: Path, path: Path) -> None:
    subprocess.run(["tar", "-czhf", path, "-C", source.parent, source.name], check=True)


def wrapped(source: Path, suffix: str) -> Path:
    write = {"gz": captures.compress, "zst": write_zstd, "zip": write_zip, "tgz": write_tar_gz}
    return captures.cached(f"{source.name}.{suffix}", partial(write[suffix], source))
