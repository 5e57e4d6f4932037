"""Compares `spanfold frames` with numpy and pandas, on a made-up hour of play and shorter runs.

It needs tools/ on PYTHONPATH. Times may differ by the rounding to a whole nanosecond.
"""
import importlib
import io
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

# By name, as the linters run without the first two.
numpy = importlib.import_module("numpy")
pandas = importlib.import_module("pandas")
places = importlib.import_module("benchmark.places")
vulkan_log = importlib.import_module("benchmark.vulkan_log")

SECOND = 10**9
HOUR_OF_FRAMES = 220_000
SHORT_RUNS = (3000, 3001, 3100, 4567, 5000, 2999, 3333)
ROUNDING = 0.5001
FRAME = re.compile(r"frame_present,timestamp:(\d+),frame_time:(\d+),started:(\d)")


def ours(*words: str | Path) -> Any:
    command = [places.SPANFOLD, "frames", "--strict", "--to", "csv", *words]
    printed = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout
    return pandas.read_csv(io.StringIO(printed))


def read_frames(log: Path) -> Any:
    rows = [tuple(map(int, found)) for found in FRAME.findall(log.read_text())]
    return pandas.DataFrame(rows, columns=["end", "time", "state"])


def same(what: str, actual: Any, expected: Any, tolerance: float = 0) -> bool:
    is_same = numpy.shape(actual) == numpy.shape(expected) and bool(
        numpy.allclose(actual, expected, rtol=1e-14, atol=tolerance))
    print(f"{'ok' if is_same else 'DIFFERENT':9} {what}")
    if not is_same:
        print(f"ours: {actual}\nexpected: {expected}")
    return is_same


def figures(times: Any, target_fps: float = 45) -> dict[str, float]:
    slowest = numpy.sort(times)[-((len(times) + 99) // 100):]
    return {
        "frames": len(times),
        "duration_ns": times.sum(),
        "mean_ns": times.mean(),
        **{f"p{percent}_ns": numpy.percentile(times, percent) for percent in (50, 90, 95, 99)},
        "missed_percent": 100 * (times > SECOND / target_fps).mean(),
        "low_1_percent_fps": SECOND / slowest.mean(),
    }


def check_run(title: str, row: Any, expected: dict[str, float]) -> list[bool]:
    return [same(f"{title}: {name}", row[name], value, ROUNDING if name.endswith("_ns") else 1e-9)
            for name, value in expected.items()]


def check_hour(log: Path) -> list[bool]:
    frames = read_frames(log)
    assert frames.time.sum() > 3600 * SECOND
    results = check_run("an hour", ours(log).iloc[0], figures(frames.time.to_numpy()))

    times = frames.time[frames.state == 1].to_numpy()
    times = times[times.cumsum() >= 90 * SECOND]
    times = times[times.cumsum() - times <= 1800 * SECOND]
    picked = ours(log, "--gameplay_state=1", "--drop_front=90", "--duration=1800",
                  "--target-fps=60")
    results += check_run("half an hour", picked.iloc[0], figures(times, 60))

    elapsed = frames.end - vulkan_log.START
    rolling = pandas.Series(1, index=pandas.to_timedelta(elapsed)).rolling("1s").count()
    series = ours(log, "--table=fps")
    seconds = ours(log, "--table=seconds")
    return results + [
        same(f"the ends of {len(frames)} frames", series.end_ns, elapsed),
        same("frames per second at each", series.fps, rolling.to_numpy()),
        same("frames in each second", seconds.median_fps,
             numpy.bincount(frames.time.cumsum() // SECOND)),
    ]


def check_spread(logs: list[Path]) -> list[bool]:
    runs = pandas.DataFrame([figures(read_frames(log).time.to_numpy()) for log in logs])
    spread = ours("--table=spread", "--dataset", "runs", *logs).set_index("metric")
    metrics = {name: runs[f"{name}_ns"] / 1e6 for name in ("mean", "p50", "p90", "p95", "p99")}
    metrics |= {"missed": runs.missed_percent, "low_1_percent": runs.low_1_percent_fps}
    results = []
    for name, values in metrics.items():
        low, median, high = numpy.percentile(values, (5, 50, 95))
        row = spread.loc[name, ["p5", "median", "p95", "std_dev", "noise_percent"]]
        expected = [low, median, high, numpy.std(values), 100 * (high - low) / low]
        results.append(same(f"the spread of {name}", row.to_numpy(float), expected, 1e-5))
    return results


def main() -> int:
    with tempfile.TemporaryDirectory() as folder:
        logs = []
        for seed, frames in enumerate((HOUR_OF_FRAMES, *SHORT_RUNS)):
            logs.append(Path(folder, f"{seed}.log"))
            vulkan_log.write_log(logs[-1], frames, seed)
        results = check_hour(logs[0]) + check_spread(logs[1:])
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
