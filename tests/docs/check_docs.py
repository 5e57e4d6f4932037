"""Runs every example of the docs, --help and the manual page. CONTRIBUTING.md has the rules."""
import os
import re
import shutil
import subprocess
import sys
import tempfile
import urllib.request
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import captures
from pages import Block, Command, blocks_of, commands_of, help_blocks, link_faults, manual_blocks

ROOT = Path(__file__).resolve().parents[2]
CORPUS = ROOT.parent / "shared/corpus"

# Commands that are too slow or need too much to run here, by the script that does the same.
RUN_ELSEWHERE = {
    ".ci/run": [r"tools/test"],
    ".ci/install": [r"tools/install-packages build( packaging)?", r"cmake -B build",
                    r'cmake --build build --parallel "\$\(nproc\)"',
                    r"cmake --install build --prefix \S+", r"\(cd build && cpack -G DEB\)",
                    r"sudo apt install \./build/spanfold_\*\.deb",
                    r"source PREFIX/share/bash-completion/completions/spanfold",
                    r"fpath\+=\(PREFIX/share/zsh/site-functions\)"],
    ".ci/portable": [r"tools/install-packages build portable",
                     r"(cmake|tools/sysroot|tools/emulate) .*build-aarch64.*"],
    ".ci/firmware": [r"tools/install-packages firmware", r"make -C examples/firmware",
                     r"spanfold profile build/firmware/cortex-m55-Os/example\.log"],
    ".ci/cluster": [r".*\| spanfold-cluster .*"],
}

# The benchmarks run on inputs too small to meet or miss a goal, so only a failed job is a fault.
BENCH_TRIAL = "SPANFOLD_BENCH_SHRINK=2000 %s --no-build --no-peer --runs 1 || test $? = 3"

# Any other warning means that an example does not do what it says, as when a filter leaves nothing.
LOSSES_OF_A_FORMAT = ("ftrace_", "chrome_", "folded_")
DAMAGE_IN_FIXTURES = ("kernel_events_lost", "timeline_events_dropped")

IN_A_FUNCTION = "spf_status example(spf_trace *trace, spf_error error) {\n%s\nreturn SPF_OK;\n}\n"
C_PRELUDE = """#include <inttypes.h>
#include <stdio.h>
#include <spanfold/spanfold.h>
uint64_t read_cpu_cycles(void), read_npu_cycles(void), read_npu_active(void);
void uart_put_char(char), run_model(void);
"""
CMAKE_PRELUDE = """cmake_minimum_required(VERSION 3.19)
project(example C)
add_executable(program program.c)
"""


def as_file(block: Block) -> tuple[str, str, str] | None:
    """For a block that is no command: a file's name and text, and a command that takes it."""
    is_statements = not re.search(r"^\{", block.text, re.M)
    return {
        "c": ("shown.c", C_PRELUDE + (IN_A_FUNCTION % block.text if is_statements else block.text),
              "cc -fsyntax-only -Werror shown.c $(pkg-config --cflags spanfold) "
              "-I$(pkg-config --variable recorderdir spanfold)"),
        "cmake": ("CMakeLists.txt", CMAKE_PRELUDE + block.text, "cmake -B out; cmake --build out"),
        "csv": ("shown.csv", block.text, "spanfold annotate b.json --marks shown.csv -o out.json"),
        "ini": ("shown.ini", block.text, "spanfold phases train.json --rules shown.ini"),
        "json": ("shown.json", block.text, "spanfold info --strict shown.json"),
        "log": ("shown.log", block.text, "spanfold info --strict shown.log"),
    }.get(block.language)


def without_comment(command: Command) -> str:
    return re.sub(r" +# .*", "", command.line)


def other_runner(command: Command) -> str | None:
    bare = without_comment(command)
    return next((script for script, patterns in RUN_ELSEWHERE.items()
                 if any(re.fullmatch(pattern, bare) for pattern in patterns)), None)


def execute(line: str, folder: Path) -> tuple[int, str]:
    """Gives the status and both outputs. It stands in for the browser that `open` waits for."""
    with subprocess.Popen(["timeout", "120", "bash", "-eo", "pipefail", "-c", line], cwd=folder,
                          stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                          stderr=subprocess.STDOUT, text=True, errors="replace") as process:
        assert process.stdout
        output = ""
        for printed in process.stdout:
            output += printed
            if served := re.search(r"\?url=(http://127\.0\.0\.1:\S+)", printed):
                direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
                with direct.open(served[1]) as answer:
                    answer.read()
    return process.returncode, output


def missing_line(shown: list[str], output: str) -> str | None:
    """A page may leave lines out."""
    printed = iter(output.splitlines())
    return next((line for line in shown if line and line not in printed), None)


def use_real_captures(command: Command, folder: Path) -> bool:
    """False if the page's output is from a real capture, and only a stand-in is at hand."""
    for name in set(command.line.split()) & captures.STAND_INS:
        if not CORPUS.is_dir():
            return False
        (real,) = CORPUS.glob(f"*/{name}")
        shutil.copyfile(real, folder / name)
    return True


def command_faults(command: Command, folder: Path) -> Iterator[str]:
    can_compare = use_real_captures(command, folder)
    is_bench = command.line.startswith("tools/bench")
    line = BENCH_TRIAL % without_comment(command) if is_bench else command.line
    status, output = execute(line, folder)
    announced = re.search(r"# .*status (\d+)", command.line)
    if status != (int(announced[1]) if announced else 0):
        yield f"exit status {status}\n{output}"
    for warning in re.finditer(r"^spanfold: .*?(?:warning|damage): (\w+).*", output, re.M):
        is_usual = warning[1].startswith(LOSSES_OF_A_FORMAT + DAMAGE_IN_FIXTURES)
        if not is_usual and f"warns: {warning[1]}" not in command.line:
            yield warning[0]
    if can_compare and (missing := missing_line(command.output, output)):
        yield f"it does not print\n{missing}\nbut\n{output}"


def block_faults(block: Block, files: Path, counts: Counter[str]) -> Iterator[str]:
    if block.language == "diagram":
        return
    with tempfile.TemporaryDirectory(dir=files.parent) as scratch:
        folder = Path(shutil.copytree(files, Path(scratch, "files"), symlinks=True))
        commands = []
        if block.language in ("sh", "console"):
            commands = commands_of(block)
        elif shown := as_file(block):
            (folder / shown[0]).write_text(shown[1])
            commands = [Command(shown[2])]
        if not commands:
            yield f"{block.place}: nothing runs this block of '{block.language}'"
        for command in commands:
            runner = other_runner(command)
            counts[runner or "here"] += 1
            if not runner:
                for fault in command_faults(command, folder):
                    yield f"{block.place}: {command.line}\n{fault}"


def runner_faults(counts: Counter[str]) -> Iterator[str]:
    in_ci = {".ci/run", *Path(".ci/run").read_text().splitlines()}
    for script in RUN_ELSEWHERE:
        if script not in in_ci:
            yield f".ci/run does not run {script}"
        if script not in counts:
            yield f"no example is left to {script}"


def install(prefix: Path, plugins: Path) -> None:
    subprocess.run(["cmake", "--install", "build", "--prefix", prefix], check=True,
                   stdout=subprocess.DEVNULL)
    (module,) = prefix.glob("**/spanfold.pc")
    os.environ.update(PATH=f"{prefix}/bin:{os.environ['PATH']}", CMAKE_PREFIX_PATH=str(prefix),
                      PKG_CONFIG_PATH=str(module.parent), SPANFOLD_PLUGIN_PATH=str(plugins),
                      BROWSER="true")


def main() -> int:
    os.chdir(ROOT)
    pages = sorted([*Path().glob("*.md"), *Path("docs").glob("*.md")])
    faults = list(link_faults(pages, index=Path("README.md")))
    counts: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as scratch:
        prefix, files = Path(scratch, "prefix"), Path(scratch, "files")
        install(prefix, files / "plugins")
        captures.fill(files, ROOT)
        blocks = [*(block for page in pages for block in blocks_of(page)), *help_blocks(),
                  *manual_blocks(prefix / "share/man/man1/spanfold.1")]
        # The manual page has the examples of --help, unless typesetting has changed them.
        for block in {(block.language, block.text): block for block in reversed(blocks)}.values():
            faults += block_faults(block, files, counts)
    faults += runner_faults(counts)
    for fault in faults:
        print(fault, end="\n\n")
    print("Commands:", ", ".join(f"{runner} {count}" for runner, count in counts.most_common()))
    print(f"{len(faults)} faults")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
