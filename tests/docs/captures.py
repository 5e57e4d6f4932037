"""Fills a folder with small files of our own, under the names that the examples use."""
import json
import lzma
import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path

from benchmark.vulkan_log import write_log

# A page shows the output for the real captures of these names.
STAND_INS = {"android13-startup-warm.pftrace", "atrace-z-compressed.ctrace",
             "kineto-rocm-mi250.json.gz", "clang-19-time-trace.json", "chrome-116-devtools.json.gz"}

START_US = 100_000_000
SECONDS = 5
LAUNCH = [("system_server", 500, "launching: com.android.launcher", 0, 90_000),
          ("launcher", 600, "bindApplication", 10_000, 20_000),
          ("launcher", 600, "binder transaction", 12_000, 1_000)]
TRACEPOINTS = ["block_rq_issue: 8,0 W 4096 () 2048 + 8 [launcher]",
               "block_rq_complete: 8,0 W () 2048 + 8 [0]",
               "amdgpu_cs_ioctl: sched_job_id=1, context=2, seqno=3",
               "amdgpu_sched_run_job: sched_job_id=1, context=2, seqno=3",
               "dma_fence_signaled: driver=amd_sched timeline=gfx context=2 seqno=3",
               "cpu_frequency: state=1800000 cpu_id=0"]

Event = tuple[int, str, int, str]  # microseconds, thread, tid, text
Span = tuple[str, str, int, int]  # name, category, start, length


def marked(thread: str, tid: int, name: str, start: int, length: int) -> Iterator[Event]:
    yield start, thread, tid, f"tracing_mark_write: B|{tid}|{name}"
    yield start + length, thread, tid, f"tracing_mark_write: E|{tid}"


def switch(time: int, old: tuple[str, int], new: tuple[str, int]) -> Event:
    return (time, *old, f"sched_switch: prev_comm={old[0]} prev_pid={old[1]} prev_prio=120 "
            f"prev_state=S ==> next_comm={new[0]} next_pid={new[1]} next_prio=120")


def drawing(*apps: tuple[str, int]) -> Iterator[Event]:
    idle = ("swapper", 0)
    for frame in range(SECONDS * 20):
        app = apps[frame % len(apps)]
        start = 100_000 + frame * 50_000
        yield switch(start, idle, app)
        yield from marked(*app, "Choreographer#doFrame", start + 10, 9_000 + frame % 7 * 3_000)
        yield from marked(*app, "DrawFrame", start + 1_000, 4_000)
        yield switch(start + 40_000, app, idle)


def launching() -> Iterator[Event]:
    for span in LAUNCH:
        yield from marked(*span)
    for place, text in enumerate(TRACEPOINTS):
        yield 50_000 + place * 100, "launcher", 600, text


def kernel_text(*events: Event) -> str:
    return "# tracer: nop\n" + "".join(
        f"{thread}-{tid} ({tid}) [000] .... {(START_US + time) / 1e6:.6f}: {text}\n"
        for time, thread, tid, text in sorted(events))


def chrome_json(*spans: Span) -> str:
    return json.dumps([{"ph": "X", "pid": 9, "tid": 9, "name": name, "cat": category,
                        "ts": START_US + start, "dur": length, "args": {"step": start // 100_000}}
                       for name, category, start, length in spans])


def training(extra_us: int = 0) -> str:
    return chrome_json(*(span for step in range(3) for span in (
        (f"ProfilerStep#{step}", "user_annotation", step * 100_000, 90_000),
        ("aten::linear", "cpu_op", step * 100_000 + 10, 30_000 + extra_us),
        ("Memcpy HtoD", "gpu_memcpy", step * 100_000 + 60_000, 2_000))))


def written_files(fixtures: Path) -> dict[str, str]:
    """Each key is the names of files with the same text."""
    files = {
        "android.txt": kernel_text(*launching(), *drawing(("launcher", 600), ("systemui", 700))),
        "atrace-z-compressed.ctrace": kernel_text(*drawing(("launcher", 600))),
        "pytorch.json train.json steps.json old.json b.json rank0.json rank1.json "
        "server.json kineto-rocm-mi250.json.gz": training(),
        "new.json": training(5_000),
        "clang-19-time-trace.json": chrome_json(("ExecuteCompiler", "", 0, 900),
                                                ("Frontend", "", 10, 500)),
        "chrome-116-devtools.json.gz": chrome_json(("RunTask", "toplevel", 0, 900),
                                                   ("FunctionCall", "devtools.timeline", 10, 500)),
        "uart.log run1.log run2.log before.log after.log":
            (fixtures / "arm/recorder-version-1.log").read_text(),
        "build/.ninja_log": (fixtures / "ninja/two-builds.ninja_log").read_text(),
        "marks.csv": f"ts_ns,dur_ns,name\n{START_US + 1_000}000,0,tap\n",
    }
    for run in range(6):
        folders = ("runs", "before", "after", "main", "branch")
        files[" ".join(f"{folder}/{run}.json" for folder in folders)] = training(run * 10)
        files[f"base/{run}.csv new/{run}.csv"] = (
            "Frame Time (ns),Benchmark State\n" + f"{30_000_000 + run},1\n" * 300)
    return files


DERIVED = """
spanfold convert android.txt pytorch.json fixtures/nnapi/android10-sync.txt \
    --align start --one-machine -o trace.pftrace
for name in trace.html trace.txt trace.json trace.json.gz big.json big.json.gz my.json; do
    spanfold convert trace.pftrace -o $name
done
for name in a before after my phone launch android13-startup-warm; do
    spanfold convert android.txt -o $name.pftrace
done
gzip -k pytorch.json
mkdir PATH
echo "import sys; open(sys.argv[1]).read()" >PATH/parse_systrace.py # stands in for AOSP's
cp fixtures/tracedat/version-7.dat trace.dat
spanfold formats --pack pytorch -o mine.ini
spanfold stats --each runs/ -o tables/ --to csv
spanfold stats --each main/ -o lab1.csv
spanfold stats --each branch/ -o lab2.csv
spanfold phases --each runs/ --rules mine.ini -o all.csv
cp examples/plugins/*.c examples/embedding/longest.c .
cp longest.c program.c
mkdir plugins
for name in gaps html_table ninja_log; do
    cc -shared -fPIC $(pkg-config --cflags spanfold) $name.c -o $name.so
done
mv gaps.so html_table.so plugins/
ln -s "$PWD/plugins/gaps.so" .
"""


def fill(folder: Path, root: Path) -> None:
    folder.mkdir()
    for name in ("examples", "fixtures", "tools"):
        (folder / name).symlink_to(root / name)
    for names, text in written_files(root / "fixtures").items():
        for name in names.split():
            (folder / name).parent.mkdir(exist_ok=True)
            (folder / name).write_text(text)
    write_log(folder / "events.log", frames=6000)
    for name in ("old.log", "new.log"):
        shutil.copy(root / "fixtures/vulkan/events.log", folder / name)
    made = subprocess.run(["bash", "-ec", DERIVED], cwd=folder, capture_output=True, text=True)
    if made.returncode:
        raise RuntimeError(made.stderr)
    (folder / "trace.txt.xz").write_bytes(lzma.compress((folder / "trace.txt").read_bytes()))
