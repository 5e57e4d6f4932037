"""Made-up logs of the formats that hold no general events, as endless lines."""
import itertools
from collections.abc import Callable, Iterator
from pathlib import Path

from .shapes import DEPTH, THREADS, distinct_name, usual_name
from .vulkan_log import START

Lines = Iterator[str]
FRAME_NS = 16_000_000
COUNTERS = ("NPU ACTIVE", "NPU IDLE", "NPU TOTAL", "CPU ACTIVE")


def frame_time(i: int) -> int:
    return FRAME_NS + i * 7919 % 900_000 + (i % 500 == 0) * 3 * FRAME_NS


def vulkan_compilations(frames_spanned: int) -> Lines:
    """Every frame is a hitch, and a compilation of its own pipeline ends in each."""
    yield f"frame_time_layer_init,timestamp:{START},trace_attr:\n"
    for i in itertools.count(frames_spanned):
        now = START + i * 2 * FRAME_NS
        yield (f'create_graphics_pipelines,timestamp:{now - 1000},hashes:"[{i * 7919:#x},{i:#x}]",'
               f"duration:{frames_spanned * 2 * FRAME_NS - 2000},trace_attr:\n"
               f"frame_present,timestamp:{now},frame_time:{2 * FRAME_NS},started:1,trace_attr:\n")


def vulkan_reversed() -> Lines:
    return (f"frame_present,timestamp:{START - i * FRAME_NS},frame_time:{FRAME_NS - i % 1000},"
            "started:1,trace_attr:\n" for i in itertools.count())


def vulkan_trace() -> Lines:
    yield "[\n"
    for i in itertools.count():
        yield (f'{{ "name" : "frame_present", "ph" : "X", "cat" : "frame_time", "pid" : 7, '
               f'"tid" : 7, "ts" : {START // 10**6 + i * 17}.25, "dur" : 16.{i % 1000:03}, '
               f'"args" : {{ "frame_time" : 16.{i % 1000:03}, "started" : true }} }},\n')


def frame_csv(row: Callable[[int], str] = lambda i: f"{frame_time(i)},1\n",
              header: str = "Frame Time (ns),Benchmark State\n") -> Lines:
    return itertools.chain([header], map(row, itertools.count()))


def spreadsheet_csv() -> Lines:
    return frame_csv(lambda i: f'"{frame_time(i):,}";1\r\n', "Frame Time (ns);Benchmark State\r\n")


def compile_csv() -> Lines:
    return frame_csv(lambda i: f'"[{i * 2654435761:#x},{i:#x}]",{frame_time(i)}\n',
                     "Pipeline,Compile Time (ns)\n")


def arm_reports(name: Callable[[int], str] = usual_name, chatter: int = 2,
                is_short: bool = False) -> Lines:
    for i in itertools.count():
        yield f"INFO - Profile for {name(i)}:\n"
        if not is_short:
            yield "INFO - Number of samples: 4\nINFO - Total / Avg./ Min / Max\n"
        for place, counter in enumerate(COUNTERS):
            mean = 1_250_000 * (place + 1) + i % 1000
            yield (f"INFO - {counter}: {mean} cycles\n" if is_short else
                   f"INFO - {counter} cycles: {4 * mean} / {mean} / {mean - 70} / {mean + 70}\n")
        yield f"INFO - Running inference on audio clip {i} => yes_no_go_stop.wav\n" * chatter


def arm_timeline(name: Callable[[int], str] = usual_name, depth: int = 4) -> Lines:
    for first in itertools.count(0, depth):
        if first % DEPTH == 0:
            yield f"@spanfold1 timeline events={DEPTH} dropped=0;\n"
            yield from (f'@spanfold1 counter {place} "{counter} cycles"\n'
                        for place, counter in enumerate(reversed(COUNTERS)))
        for level in range(depth):
            yield (f"@spanfold1 span 32000000 {level} {first * 1000 + level * 100} "
                   f"{depth * 900 - level * 200} 1650000 1500000 {first % 1000} "
                   f'"{name(first + level)}"\n')


def timings(name: Callable[[int], str] = usual_name, threads: int = 8) -> Lines:
    return (f"TIMING {i % threads} {i * 1000} {500 + i % 400} {name(i)}\n"
            for i in itertools.count())


LOGS: dict[str, dict[str, Callable[[], Lines]]] = {
    "vulkan-log": {"distinct": lambda: vulkan_compilations(1),
                   "crossing": lambda: vulkan_compilations(2000), "reversed": vulkan_reversed},
    "vulkan-trace": {"usual": vulkan_trace},
    "vulkan-csv": {"usual": frame_csv, "spreadsheet": spreadsheet_csv, "distinct": compile_csv},
    "arm-profiler": {"usual": arm_reports, "short": lambda: arm_reports(is_short=True),
                     "chatter": lambda: arm_reports(chatter=200),
                     "distinct": lambda: arm_reports(distinct_name)},
    "arm-recorder": {"usual": arm_timeline, "distinct": lambda: arm_timeline(distinct_name),
                     "deep": lambda: arm_timeline(depth=DEPTH)},
    "plugin": {"usual": timings, "distinct": lambda: timings(distinct_name),
               "threads": lambda: timings(threads=THREADS)},
}


def write_lines(lines: Callable[[], Lines], size: int, path: Path) -> None:
    with path.open("w", newline="") as out:
        for line in lines():
            size -= out.write(line)
            if size <= 0:
                break
