"""Checks an installed manual page against --help, and presses Tab in real shells.

usage: check_manual.py PREFIX
"""
import os
import pty
import re
import select
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

PREFIX = Path(sys.argv.pop(1)).resolve()

# What is typed, and the arguments that the command then gets.
COMPLETIONS = {
    "conv\t": "convert",
    "--vers\t": "--version",
    "help nna\t": "help|nnapi",
    "info cap\t": "info|capture one.txt",
    "info fol\tin\t": "info|folder/inner.txt",
    "info --json cap\t": "info|--json|capture one.txt",
    "stats --rev\t": "stats|--reverse",
    "info --rev\t": "info|--rev",
    "convert x --to sys\t": "convert|x|--to|systrace",
    "convert x --to=sys\t": "convert|x|--to=systrace",
    "convert x --to cap\t": "convert|x|--to|cap",
    "convert x -o cap\t": "convert|x|-o|capture one.txt",
    "convert x --table wak\t": "convert|x|--table|wakeups",
    "phases x --table unc\t": "phases|x|--table|unclaimed",
    "phases x --table wak\t": "phases|x|--table|wak",
    "phases x --rules pyt\t": "phases|x|--rules|pytorch",
    "phases x --rules min\t": "phases|x|--rules|mine.ini",
    "formats --pack cla\t": "formats|--pack|clang",
    "plot x --kind his\t": "plot|x|--kind|histogram",
    "formats cap\t": "formats|cap",
    "stats x --align sta\t": "stats|x|--align|start",
    "stats x --start cap\t": "stats|x|--start|cap",
}


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def only(pattern: str) -> Path:
    (path,) = PREFIX.glob(pattern)
    return path


def options_by_command() -> dict[str, list[str]]:
    spanfold = PREFIX / "bin/spanfold"
    listing = output_of(spanfold, "--help").split("Commands:\n")[1].split("\n\n")[0]
    return {
        name: re.findall(r"^  (?:-\w, )?(--[\w-]+)", output_of(spanfold, name, "--help"), re.M)
        for name in re.findall(r"^  (\S+)", listing, re.M)
    }


class Terminal:
    """An interactive shell in which `spanfold` only prints its arguments."""

    def __init__(self, shell: list[str], setup: str, folder: str) -> None:
        self.pid, self.port = pty.fork()
        if self.pid == 0:
            os.chdir(folder)
            environment = {"PATH": os.environ["PATH"], "HOME": folder, "TERM": "dumb"}
            os.execvpe(shell[0], shell, environment)
        stand_in = """spanfold() { local IFS='|'; printf '<%s %s>\\n' got "$*"; }"""
        self.enter(f"{stand_in}; {setup}; spanfold")

    def enter(self, keys: str) -> str:
        os.write(self.port, f"{keys}\n".encode())
        seen = b""
        while not (answer := re.search(rb"<got (.*)>\r", seen)):
            if not select.select([self.port], [], [], 120)[0]:
                raise TimeoutError(seen)
            seen += os.read(self.port, 4096)
        return answer[1].decode()

    def close(self) -> None:
        os.close(self.port)
        os.waitpid(self.pid, 0)


class ManualTest(unittest.TestCase):
    def test_page_has_no_warning_and_every_option(self) -> None:
        source = output_of("gzip", "-dcf", only("share/man/man1/spanfold.1*"))
        page = subprocess.run(["groff", "-man", "-ww", "-Tascii", "-P-cbou"], input=source,
                              check=True, capture_output=True, text=True)
        self.assertEqual(page.stderr, "")
        commands = options_by_command()
        self.assertIn("--table", commands["convert"])
        for command, options in commands.items():
            self.assertIn(f"\n   spanfold {command}", page.stdout)
            for option in options:
                self.assertRegex(page.stdout, rf"\n {{7}}(-\w, )?{option}\s")

    def check_shell(self, shell: list[str], setup: str) -> None:
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "folder").mkdir()
            for name in ("capture one.txt", "mine.ini", "folder/inner.txt"):
                Path(folder, name).touch()
            terminal = Terminal(shell, setup, folder)
            try:
                for keys, arguments in COMPLETIONS.items():
                    with self.subTest(keys):
                        self.assertEqual(terminal.enter(f"spanfold {keys}"), arguments)
                self.check_every_option(terminal)
            finally:
                terminal.close()

    def check_every_option(self, terminal: Terminal) -> None:
        for command, options in options_by_command().items():
            for option in options:
                if sum(other.startswith(option[:-1]) for other in options) == 1:
                    got = terminal.enter(f"spanfold {command} {option[:-1]}\t")
                    self.assertEqual(got.rstrip("="), f"{command}|{option}")

    def test_bash_completes(self) -> None:
        script = only("share/bash-completion/completions/spanfold")
        self.check_shell(["bash", "--norc", "-i"], f"source '{script}'")

    def test_zsh_completes(self) -> None:
        folder = only("share/zsh/*/_spanfold").parent
        setup = f"fpath+=('{folder}'); autoload compinit; compinit -u -D"
        self.check_shell(["zsh", "-f", "-i"], setup)


if __name__ == "__main__":
    unittest.main()
