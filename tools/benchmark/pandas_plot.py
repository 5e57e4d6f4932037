"""usage: pandas_plot.py EVENT_LOG PICTURE

The timeline of `spanfold plot` by pandas and matplotlib, with no loop over rows, to time it by.
"""
# mypy: disable-error-code="import"
import sys

import pandas
from matplotlib.figure import Figure

STATES = {0: ("Loading (state 0)", "#e69f00"), 1: ("Benchmark (state 1)", "#0072b2")}
PIPELINES = {
    "create_graphics_pipelines": ("Graphics pipeline (right axis)", "#009e73", "o"),
    "create_compute_pipelines": ("Compute pipeline (right axis)", "#1a1a1a", "D"),
}


def numbers(column: pandas.Series, key: str) -> pandas.Series:
    return column.str.slice(len(key) + 1).astype("int64")


def read_log(path: str) -> pandas.DataFrame:
    """The quotes round a list of hashes open in mid-field, so its comma may move the duration."""
    return pandas.read_csv(path, names=["event", "time", "first", "second", "third", "fourth"],
                           dtype={"event": "category", "third": "category", "fourth": "category"})


def main(log_path: str, picture_path: str) -> None:
    log = read_log(log_path)
    start = int(numbers(log["time"][:1], "timestamp").iloc[0])
    figure = Figure(figsize=(12.5, 4.85), dpi=192, constrained_layout=True)
    left = figure.subplots()
    right = left.twinx()

    frames = log[log["event"] == "frame_present"]
    times = pandas.to_timedelta(numbers(frames["time"], "timestamp").to_numpy() - start)
    rates = pandas.Series(1, index=times).rolling("1s").count()
    for state, (label, colour) in STATES.items():
        part = rates[(frames["second"] == f"started:{state}").to_numpy()]
        left.plot(part.index.to_numpy().astype("int64") / 60e9, part.to_numpy(), color=colour,
                  linewidth=1.1, label=label)

    for event, (label, colour, marker) in PIPELINES.items():
        rows = log[log["event"] == event]
        has_one_hash = rows["second"].str.startswith("duration:")
        durations = numbers(rows["second"].where(has_one_hash, rows["third"].astype(str)),
                            "duration")
        right.scatter((numbers(rows["time"], "timestamp") - start) / 60e9, durations / 1e6, s=6,
                      color=colour, marker=marker, label=label)

    left.set(xlabel="Time since start (min)", ylabel="Frames per second", ylim=(0, None),
             xlim=(0, times[-1].value / 60e9), title=f"Frame rate: {len(frames):,} frames")
    right.set(ylabel="Pipeline creation time (ms)", ylim=(0, None))
    left.grid()
    figure.legend(loc="upper left", ncol=2, frameon=False)
    figure.savefig(picture_path)


if __name__ == "__main__":
    main(*sys.argv[1:])
