"""Run the example firmware under QEMU, and check its figures and the recorder's size and speed."""

import csv
import io
import json
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
CPUS = ("cortex-m0", "cortex-m4", "cortex-m55")
CODE_LIMIT = 2048
# For a start and a stop with one counter: without a timeline, and with one.
INSTRUCTION_LIMITS = {"cortex-m0": (200, 210), "cortex-m4": (150, 160), "cortex-m55": (150, 160)}
CLOCK_HZ = 32_000_000
NS_PER_INSTRUCTION = 32
COST_ROUNDS = 1000
FRAMES = 9
# More than the recorder's calls and the overshoot of the waits can add to any region.
CPU_OVERHEAD = 5000

Row = dict[str, str]
# A region's name, depth, NPU active cycles, NPU idle cycles, and the cycles that it waits.
Sample = tuple[str, int, int, int, int]


def run(*command: object) -> str:
    words = [str(word) for word in command]
    return subprocess.run(words, check=True, stdout=subprocess.PIPE, text=True).stdout


def expect(is_true: bool, what: str) -> None:
    if not is_true:
        sys.exit(f"FAILED: {what}")


def make(cpu: str, optimize: str, name: str) -> Path:
    out = ROOT / "build" / "firmware" / (cpu + optimize)
    run("make", "-s", "-C", ROOT / "examples" / "firmware", f"CPU={cpu}", f"OPTIMIZE={optimize}",
        f"OUT=../../build/firmware/{out.name}", f"../../build/firmware/{out.name}/{name}")
    return out / name


def rows_of(text: str) -> list[Row]:
    return list(csv.DictReader(io.StringIO(text.lstrip())))


def spanfold(*arguments: object) -> str:
    return run(ROOT / "build" / "spanfold", *arguments, "--quiet")


def check_needs_no_library() -> None:
    for cpu in CPUS:
        for optimize in ("-O0", "-Os", "-O2", "-O3"):
            wanted = run("arm-none-eabi-nm", "-u", make(cpu, optimize, "spf_recorder.o"))
            expect(not wanted, f"for {cpu} at {optimize} the recorder calls {wanted.split()[1::2]}")
    print("The recorder calls no library, on any of the cores at -O0, -Os, -O2 or -O3.")


def count_instructions(cpu: str) -> tuple[int, int]:
    rows = rows_of(spanfold("profile", make(cpu, "-Os", "cost.log"), "--to", "csv"))
    cycles = {row["region"]: int(row["total"]) for row in rows}
    per_instruction = COST_ROUNDS * NS_PER_INSTRUCTION * CLOCK_HZ / 1e9
    counts = {name: round((total - cycles["nothing"]) / per_instruction)
              for name, total in cycles.items()}
    expect(counts["100 instructions"] == 100, f"100 instructions were measured wrongly: {counts}")
    return counts["plain"], counts["timeline"]


def ram_for_one_region(cpu: str) -> int:
    symbols = run("arm-none-eabi-nm", "-S", make(cpu, "-Os", "cost.elf")).splitlines()
    sizes = {words[3]: int(words[1], 16) for words in map(str.split, symbols) if len(words) == 4}
    return sum(sizes[name] for name in ("subject", "cycles", "region", "plain_memory"))


def check_cost() -> None:
    print("At -Os, with one counter and one region:")
    print("core        flash  RAM  start+stop  with timeline")
    for cpu in CPUS:
        sizes = run("arm-none-eabi-size", make(cpu, "-Os", "spf_recorder.o")).splitlines()[1]
        code, data, zeroed = map(int, sizes.split()[:3])
        plain, timeline = count_instructions(cpu)
        print(f"{cpu:10}  {code:5}  {ram_for_one_region(cpu):3}  {plain:10}  {timeline:13}")
        expect(code < CODE_LIMIT, f"the code is not under {CODE_LIMIT} bytes")
        expect(data + zeroed == 0, "the recorder has variables of its own")
        limits = INSTRUCTION_LIMITS[cpu]
        expect(plain < limits[0] and timeline < limits[1], f"instructions are not under {limits}")


def example_samples() -> list[Sample]:
    """What example.c does, in order of start."""
    samples: list[Sample] = []
    for frame in range(FRAMES):
        active, idle = 1_200_000 + 10_000 * frame, 90_000 - 5_000 * frame
        all_active, all_idle = active + 300_000, idle + 60_000
        samples += [
            ("Frame", 0, all_active, all_idle, 800_000 + all_active + all_idle),
            ("Pre-processing", 1, 0, 0, 800_000),
            ("Inference", 1, all_active, all_idle, all_active + all_idle),
            ("Convolution", 2, active, idle, active + idle),
            ("Dense", 2, 300_000, 60_000, 360_000),
        ]
    return samples


def check_series(row: Row, values: list[int], slack: int) -> None:
    wanted = {"total": sum(values), "min": min(values), "max": max(values)}
    expect(int(row["samples"]) == FRAMES, f"samples in {row}")
    expect(abs(float(row["mean"]) - int(row["total"]) / FRAMES) < 1e-6, f"the mean in {row}")
    for column, least in wanted.items():
        most = least + slack * (FRAMES if column == "total" else 1)
        expect(least <= int(row[column]) <= most, f"{column} should be {least} to {most} in {row}")


def check_profile(log: Path) -> None:
    rows = {(row["region"], row["counter"]): row
            for row in rows_of(spanfold("profile", log, "--to", "csv"))}
    expect(len(rows) == 25, f"5 regions should have 5 counters each: {list(rows)}")
    for region in {sample[0] for sample in example_samples()}:
        own = [sample[2:] for sample in example_samples() if sample[0] == region]
        check_series(rows[region, "NPU ACTIVE"], [active for active, _, _ in own], 0)
        check_series(rows[region, "NPU IDLE"], [idle for _, idle, _ in own], 0)
        check_series(rows[region, "NPU TOTAL"], [active + idle for active, idle, _ in own], 0)
        check_series(rows[region, "CPU TOTAL"], [wait for _, _, wait in own], CPU_OVERHEAD)
        check_series(rows[region, "CPU ACTIVE"], [wait - active for active, _, wait in own],
                     CPU_OVERHEAD)
    expect(int(rows["Frame", "CPU TOTAL"]["total"]) > 1 << 24, "the 24-bit clock should wrap")
    utilisation = float(rows["Dense", "NPU ACTIVE"]["npu_utilisation_percent"])
    expect(abs(utilisation - 100 * 300 / 360) < 1e-9, f"Dense's utilisation is {utilisation}")


def check_spans(spans: list[Row], reader: str) -> None:
    samples = example_samples()
    del samples[24]  # the one that does not fit
    expect(len(spans) == len(samples), f"{reader} finds {len(spans)} spans")
    for span, (name, depth, active, _, wait) in zip(spans, samples):
        cycles = int(span["cycles"])
        expect((span["name"], int(span["depth"]), int(span["active"])) == (name, depth, active)
               and wait <= cycles <= wait + CPU_OVERHEAD
               and abs(int(span["dur_ns"]) - cycles * 1e9 / CLOCK_HZ) <= 1,
               f"{reader} has {span} for {name}")
    print(f"{reader} finds the right {len(spans)} spans in the Perfetto trace.")


def check_trace(log: Path) -> None:
    damage = {found["name"]: found["count"]
              for found in json.loads(spanfold("info", log, "--json"))["diagnostics"]}
    expect(damage == {"timeline_events_dropped": 1}, f"the diagnostics are {damage}")
    trace = log.with_suffix(".pftrace")
    spanfold("convert", log, "-o", trace)
    spans = rows_of(spanfold("convert", trace, "--to", "csv", "--args"))
    for span in spans:
        args = json.loads(span["args"])
        span.update(cycles=args["CPU TOTAL cycles"], active=args["NPU ACTIVE cycles"])
    check_spans(spans, "spanfold")
    if not shutil.which("trace_processor_shell"):
        print("trace_processor_shell is not on the PATH, so only spanfold read the trace.")
        return
    query = """select name, depth, dur as dur_ns,
        extract_arg(arg_set_id, 'debug.CPU TOTAL cycles') as cycles,
        extract_arg(arg_set_id, 'debug.NPU ACTIVE cycles') as active from slice order by ts"""
    check_spans(rows_of(run("trace_processor_shell", "query", trace, query)), "trace_processor")


def main() -> None:
    check_needs_no_library()
    check_cost()
    for cpu in CPUS:
        check_profile(make(cpu, "-Os", "example.log"))
    print("The example's profile has the right figures, built for each of the cores.")
    check_trace(make("cortex-m55", "-Os", "example.log"))


if __name__ == "__main__":
    main()
