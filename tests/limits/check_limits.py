"""Tries each limit of docs/limits.md just below it and just past it, in 1 GB and 10 s.

usage: check_limits.py COMMAND [PART-OF-A-NAME...]
"""
import os
import re
import resource
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from limit_cases import LIMITS, Limit
from limit_inputs import MARKER

PAGE = Path(__file__).resolve().parents[2] / "docs/limits.md"
MEMORY_CAP = 1 << 30
SECONDS_CAP = 10
SMALL_DISK = """
#include <sys/statvfs.h>
int fstatvfs(int file, struct statvfs *disk)
{
    *disk = (struct statvfs){.f_frsize = 1 << 20, .f_blocks = 1 << 20, .f_bavail = %d};
    return 0;
}
"""


def differences_from_page() -> list[str]:
    """Every figure in a row's value needs a case, and every case such a figure."""
    rows = re.findall(r"^\| (?!Limit )(.*?) \| (.*?) \|", PAGE.read_text(), re.MULTILINE)
    unstated = {limit.stated for limit in LIMITS}
    faults = []
    for label, value in rows:
        rest = value
        for stated in {limit.stated for limit in LIMITS}:
            start, part = stated.split(": ")
            figure = rf"(?<![\d,]){re.escape(part)}(?!,?\d)"
            if label.startswith(start) and re.search(figure, value):
                rest = re.sub(figure, "", rest)
                unstated.discard(stated)
        if rest == value or re.search(r"\d", rest):
            faults.append(f"no case tries all of: {label}: {value}")
    return faults + [f"{PAGE.name} does not state: {stated}" for stated in sorted(unstated)]


def cap() -> None:
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_CAP, MEMORY_CAP))
    resource.setrlimit(resource.RLIMIT_CPU, (SECONDS_CAP, SECONDS_CAP))


def folder_in_memory() -> str | None:
    """On a disk, the kernel alone may take minutes to make so many files."""
    has_room = os.path.isdir("/dev/shm") and shutil.disk_usage("/dev/shm").free > MEMORY_CAP
    return "/dev/shm" if has_room else None


def small_disk(megabytes: int) -> list[str]:
    """The words to put before a command. Mounting a real one would need privileges."""
    if not megabytes:
        return []
    subprocess.run(["cc", "-shared", "-fPIC", "-D_FILE_OFFSET_BITS=64", "-xc", "-",
                    "-o", "small_disk.so"], input=SMALL_DISK % megabytes, text=True, check=True)
    return ["env", "LD_PRELOAD=./small_disk.so"]


def attempt(command: str, limit: Limit, size: int) -> tuple[bool, str]:
    """Whether it went as it should, and its cost."""
    Path("IN").write_bytes(limit.make(size))
    Path("report").write_text("")
    arguments = limit.arguments(size) if callable(limit.arguments) else limit.arguments.format(size)
    threads = [] if arguments.startswith("summary") else ["--threads=2"]
    # A child of this process would count this one's memory as its own.
    timer = ["time", "--quiet", "--output=cost", "--format=%U %S %M"]
    parent = folder_in_memory() if limit.makes_many_files else None
    with tempfile.TemporaryDirectory(dir=parent) as many:
        Path("many").symlink_to(many)
        result = subprocess.run([*timer, *small_disk(limit.free_megabytes), command,
                                 *arguments.split(), *threads],
                                stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True,
                                preexec_fn=cap, check=False)
        Path("many").unlink()
    user, system, kilobytes = map(float, Path("cost").read_text().split())
    said = result.stderr + Path("report").read_text()
    is_past = size == limit.past
    is_right = result.returncode in (limit.statuses if is_past or limit.next_fault else (0,))
    is_right &= is_past or limit.next_fault in said
    is_right &= (limit.loss not in said if limit.loss else limit.refusal in said) == is_past
    is_right &= kilobytes * 1024 < MEMORY_CAP
    if not is_right:
        print(f"WRONG: {limit.name} at {size}: status {result.returncode}: {said[:400]}")
    return is_right, f"{size:9} {user + system:5.2f} s {kilobytes / 1024:4.0f} MB"


def main() -> int:
    command = os.path.abspath(sys.argv[1])
    faults = differences_from_page()
    for fault in faults:
        print(f"WRONG: {fault}")
    failures = len(faults)
    print(f"{'limit':32} {'below':>9} {'':15}  {'past':>9}")
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        Path("small.txt").write_bytes(MARKER + b"a\n")
        Path("costly.ini").write_text("[App/Work]\nname = ^(a+)+$\n")
        for limit in LIMITS:
            if sys.argv[2:] and not any(part in limit.name for part in sys.argv[2:]):
                continue
            if limit.makes_many_files and not folder_in_memory():
                print(f"{limit.name:32} not tried: /dev/shm has no room")
                continue
            results = [attempt(command, limit, size) for size in (limit.below, limit.past)]
            failures += sum(not is_right for is_right, _ in results)
            print(f"{limit.name:32} {results[0][1]}  {results[1][1]}", flush=True)
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
