"""Judges a job against its goal, and lays the result out as a row."""
from dataclasses import dataclass, field

from .jobs import Job
from .measure import Cost

COLUMNS = {"job": -11, "ms": 8, "MB/s": 6, "peak MB": 8, "peer ms": 9, "MB/s ": 6, "peak MB ": 9,
           "ratio": 7, "goal": 5, "memory": 7}


@dataclass
class Result:
    name: str
    job: Job
    ours: Cost | None = None
    rival: Cost | None = None
    faults: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def misses(self) -> list[str]:
        ours, rival, goal = self.ours, self.rival, self.job.goal
        missed = []
        if ours and goal.seconds and ours.seconds > goal.seconds:
            missed.append(f"over {goal.seconds * 1000:g} ms")
        if ours and rival and rival.seconds < goal.ratio * ours.seconds:
            missed.append("speed")
        if (ours and rival and goal.memory_share
                and ours.peak_bytes > goal.memory_share * rival.peak_bytes):
            missed.append(f"memory over {goal.memory_share:.0%}")
        return missed


def lay_out(cells: list[str], remark: str = "") -> str:
    padded = (cell.ljust(-width) if width < 0 else cell.rjust(width)
              for cell, width in zip(cells, COLUMNS.values()))
    return f"{' '.join(padded)}  {remark}".rstrip()


def heading() -> str:
    return lay_out([title.strip() for title in COLUMNS])


def cost_cells(cost: Cost | None, size: int) -> list[str]:
    if not cost:
        return ["-"] * 3
    return [f"{cost.seconds * 1000:.1f}", f"{size / 1e6 / cost.seconds:.0f}",
            f"{cost.peak_bytes / 1e6:.1f}"]


def row(result: Result) -> str:
    ours, rival, job = result.ours, result.rival, result.job
    comparison = ["-"] * 3
    if ours and rival:
        comparison = [f"{rival.seconds / ours.seconds:.1f}x", f"{job.goal.ratio:.3g}x",
                      f"{ours.peak_bytes / rival.peak_bytes:.0%}"]
    remarks = [f"FAILED: {fault}" for fault in result.faults]
    remarks += [f"MISSED: {miss}" for miss in result.misses()]
    cells = [result.name, *cost_cells(ours, job.size), *cost_cells(rival, job.size), *comparison]
    return lay_out(cells, "; ".join(remarks + result.notes))
