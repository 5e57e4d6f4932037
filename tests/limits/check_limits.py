"""Tries each limit of docs/limits.md just below it and just past it, in 1 GB and 10 s.

usage: check_limits.py COMMAND [PART-OF-A-NAME...]
"""
import gzip
import io
import os
import resource
import subprocess
import sys
import tarfile
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

MB = 1 << 20
MEMORY_CAP = 1 << 30
SECONDS_CAP = 10
MARKER = b"app-7 (7) [000] .... 1.000001: tracing_mark_write: I|7|"
EVENT = b'{"ph":"X","pid":1,"tid":1,"ts":%d,"dur":%d,"name":"%s"%s}'
MARKS = b"ts_ns,dur_ns,name,other\n"


@dataclass
class Limit:
    """`make` gives the file IN for a size. The size is also {} in the arguments."""
    name: str
    below: int
    past: int
    make: Callable[[int], bytes]
    refusal: str
    arguments: str = "info --strict IN"
    statuses: tuple[int, ...] = (1, 2)  # past the limit


def zstd(data: bytes, *options: str) -> bytes:
    return subprocess.run(["zstd", "-1", *options], input=data, capture_output=True,
                          check=True).stdout


def repeated(megabyte: bytes, count: int) -> bytes:
    """Small on disk, and quick to make. Frames in a row are one stream."""
    return zstd(megabyte) * count


def around(head: bytes, megabytes: int, tail: bytes) -> bytes:
    return zstd(head) + repeated(b"a" * MB, megabytes) + zstd(tail)


def event(name: bytes = b"a", more: bytes = b"", ts: int = 1, dur: int = 1) -> bytes:
    return EVENT % (ts, dur, name, more)


def varint(value: int) -> bytes:
    return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + varint(value >> 7)


def number(field: int, value: int) -> bytes:
    return varint(field << 3) + varint(value)


def heading(field: int, length: int) -> bytes:
    return varint(field << 3 | 2) + varint(length)


def message(field: int, body: bytes) -> bytes:
    return heading(field, len(body)) + body


def instant_packet(more: bytes = b"") -> bytes:
    return message(1, number(8, 5) + number(10, 1) + message(11, number(9, 3) + more))


def long_packet(megabytes: int) -> bytes:
    field = heading(900, megabytes * MB)
    return around(instant_packet() * 20 + heading(1, len(field) + megabytes * MB) + field,
                  megabytes, instant_packet())


def nested_annotation(depth: int) -> bytes:
    annotation = message(10, b"key") + number(4, 1)
    for _ in range(depth):
        annotation = message(10, b"key") + message(11, annotation)
    return instant_packet(message(4, annotation))


def wrapped(layers: int) -> bytes:
    return gzip.compress(wrapped(layers - 1)) if layers else MARKER + b"a\n"


def tar_member(data: bytes) -> bytes:
    out = io.BytesIO()
    with tarfile.open(fileobj=out, mode="w", format=tarfile.USTAR_FORMAT) as archive:
        entry = tarfile.TarInfo("member")
        entry.size = len(data)
        archive.addfile(entry, io.BytesIO(data))
    return out.getvalue()[:512 + (len(data) + 511) // 512 * 512]


def archive(capture: bytes, captures: int, others: int = 0) -> bytes:
    return zstd(tar_member(capture) * captures + tar_member(b"notes") * others + bytes(1024))


def sections(count: int) -> bytes:
    return b"".join(b"[App/Phase%d]\nname = a|x%d\n" % (i, i) for i in range(count))


def costly_names(letters: int) -> bytes:
    return b"\n".join(event(b"a" * letters + b"!%d" % i, ts=i) for i in range(100000))


def stack(depth: int) -> bytes:
    return b"\n".join(event(b"frame" * 8, ts=i, dur=2 * (depth - i)) for i in range(depth))


def marks(megabytes: int) -> bytes:
    return zstd(MARKS) + padded(repeated(b"1,1,a," + b"x" * (MB - 7) + b"\n", megabytes))


def padded(frames: bytes) -> bytes:
    """Leads with a frame that zstd skips, so that the limit on expansion is not met first."""
    return b"\x50\x2a\x4d\x18" + MB.to_bytes(4, "little") + bytes(MB) + frames


LIMITS = [
    Limit("line, MB", 63, 65, lambda n: around(MARKER + b"a\n" + MARKER, n, b"\n"),
          "a line is longer"),
    Limit("line to CSV, MB", 63, 65, lambda n: around(MARKER + b"a\n" + MARKER, n, b"\n"),
          "a line is longer", "convert IN --to csv"),
    Limit("JSON event, MB", 255, 257,
          lambda n: around(event() + b'{"ph":"i","pid":1,"ts":1,"args":{"a":"', n, b'"}}'),
          "json_past_limit"),
    Limit("JSON nesting", 254, 257,
          lambda n: event() + event(more=b',"args":{"a":' + b"[" * n + b"]" * n + b"}"),
          "json_past_limit", "convert --strict IN --to perfetto"),
    Limit("JSON keys", 1048000, 1048577,
          lambda n: event() + event(more=b',"args":{%s}' % b",".join(
              b'"%x":1' % i for i in range(n))),
          "json_past_limit", "convert --strict IN --to chrome"),
    Limit("systemTraceEvents keys", 1000, 1001,
          lambda n: b'{"systemTraceEvents":"%sa\\n"}\n' % MARKER * n, "more than 1000"),
    Limit("process dump, MB", 63, 65,
          lambda n: around(b'<script class="trace-data">\nPROCESS DUMP\n', n, b"\n</script>"),
          "process dump is longer"),
    Limit("Perfetto packet, MB", 255, 257, long_packet, "damage", "stats --strict IN"),
    Limit("Perfetto args nesting", 199, 202, nested_annotation, "args_too_deep",
          "convert IN --to chrome", (0,)),
    Limit("wrappings", 16, 17, wrapped, "more than 16 layers"),
    Limit("archive members", 100000, 100001, lambda n: archive(event(), 1, n - 1),
          "more than 100000 files"),
    Limit("captures", 65535, 65536, lambda n: archive(event(), n), "more than 65535 captures"),
    Limit("CPUs in all", 32767, 32768, lambda n: archive(MARKER + b"a\n", n), "32767 CPUs"),
    Limit("expansion, MB", 1000, 1100,
          lambda n: zstd(MARKER + b"a\n") + repeated(b"#" * (MB - 1) + b"\n", n),
          "expands to over"),
    Limit("zstd window, bits", 28, 29, lambda n: zstd(MARKER + b"a\n", f"--long={n}"),
          "zstd window", "info --memory 256M IN"),
    Limit("CPU number", 8191, 8192,
          lambda n: MARKER + b"a\na-7 [%d] 1.0: sched_switch: prev_comm=a prev_pid=7 prev_prio=1 "
          b"prev_state=S ==> next_comm=b next_pid=8 next_prio=1\n" % n,
          "damage", "convert --strict IN --to perfetto"),
    Limit("time, years", 146, 147, lambda n: event() + event(ts=n * 31557600 * 10**6), "damage"),
    Limit("pattern on many names, letters", 5, 18, costly_names, "too many steps",
          "stats IN --name ^(a+)+$"),
    Limit("pattern on a long name, letters", 2000, 1000000,
          lambda n: event(b"c" + b"ab" * (n // 2)), "too many steps", "stats IN --name a.*b[cd]"),
    Limit("pattern's memory, letters", 100000, 10000000, lambda n: event(b"a" * n),
          "too many steps", "stats IN --name ^(a|b)*$"),
    Limit("pattern in rules, letters", 5, 18, costly_names, "too many steps",
          "phases IN --rules costly.ini"),
    Limit("rules, bytes", MB, MB + 1, lambda n: sections(1).ljust(n, b"\n"), "up to 1 MB",
          "phases small.txt --rules IN"),
    Limit("rules, sections", 1000, 1001, sections, "more than 1000 sections",
          "phases small.txt --rules IN"),
    Limit("rules, layers", 32, 33,
          lambda n: b"".join(b"[L%d/P]\nname = a\n" % i for i in range(n)),
          "more than 32 layers", "phases small.txt --rules IN"),
    Limit("marks, MB", 1023, 1025, marks, "1 GiB of marks",
          "annotate small.txt --marks IN --to chrome"),
    Limit("row of marks, MB", 63, 65, lambda n: around(MARKS + b"1,1,", n, b"\n"),
          "a row is longer", "annotate small.txt --marks IN --to chrome"),
    Limit("cells in a row", 65536, 65537, lambda n: MARKS + b"1,1,a" + b"," * (n - 3),
          "more cells", "annotate small.txt --marks IN --to chrome"),
    Limit("folded stacks, depth", 7000, 7500, stack, "too deep to fold", "convert IN --to folded"),
    Limit("seconds of frames", 999999, 1000002,
          lambda n: b"Frame Time (ns)\n%d\n" % (n * 10**9), "seconds to list",
          "frames IN --table seconds --to csv"),
    Limit("picture's side, pixels", 32767, 32768, lambda n: b"Frame Time (ns)\n5000\n6000\n",
          "pixels", "plot IN --size {}x600 -o out.png"),
]


def cap() -> None:
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_CAP, MEMORY_CAP))
    resource.setrlimit(resource.RLIMIT_CPU, (SECONDS_CAP, SECONDS_CAP))


def attempt(command: str, limit: Limit, size: int) -> tuple[bool, str]:
    """Whether it went as it should, and its cost."""
    Path("IN").write_bytes(limit.make(size))
    # A child of this process would count this one's memory as its own.
    timer = ["time", "--quiet", "--output=cost", "--format=%U %S %M"]
    result = subprocess.run([*timer, command, *limit.arguments.format(size).split(), "--threads=2"],
                            stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True,
                            preexec_fn=cap, check=False)
    user, system, kilobytes = map(float, Path("cost").read_text().split())
    is_past = size == limit.past
    is_right = result.returncode in (limit.statuses if is_past else (0,))
    is_right &= (limit.refusal in result.stderr) == is_past
    is_right &= kilobytes * 1024 < MEMORY_CAP
    if not is_right:
        print(f"WRONG: {limit.name} at {size}: status {result.returncode}: {result.stderr[:400]}")
    return is_right, f"{size:9} {user + system:5.2f} s {kilobytes / 1024:4.0f} MB"


def main() -> int:
    command = os.path.abspath(sys.argv[1])
    failures = 0
    print(f"{'limit':32} {'below':>9} {'':15}  {'past':>9}")
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        Path("small.txt").write_bytes(MARKER + b"a\n")
        Path("costly.ini").write_text("[App/Work]\nname = ^(a+)+$\n")
        for limit in LIMITS:
            if sys.argv[2:] and not any(part in limit.name for part in sys.argv[2:]):
                continue
            results = [attempt(command, limit, size) for size in (limit.below, limit.past)]
            failures += sum(not is_right for is_right, _ in results)
            print(f"{limit.name:32} {results[0][1]}  {results[1][1]}", flush=True)
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
