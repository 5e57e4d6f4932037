"""Finds the examples in Markdown pages, --help and the manual page, and the pages' dead links."""
import re
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

FENCED = re.compile(r"^ *```(.*)\n((?:.*\n)*?) *```$", re.M)


@dataclass
class Block:
    place: str
    language: str
    text: str


@dataclass
class Command:
    line: str
    output: list[str] = field(default_factory=list)


def blocks_of(page: Path) -> Iterator[Block]:
    text = page.read_text()
    for match in FENCED.finditer(text):
        line = text.count("\n", 0, match.start()) + 1
        yield Block(f"{page}:{line}", match[1], match[2])


def commands_of(block: Block) -> list[Command]:
    commands: list[Command] = []
    for line in re.sub(r" *\\\n *", " ", block.text).splitlines():
        if block.language == "console" and not line.startswith("$ "):
            commands[-1].output.append(line)
        elif line:
            commands.append(Command(line.removeprefix("$ ")))
    return commands


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def help_blocks() -> Iterator[Block]:
    listing = output_of("spanfold", "--help").split("Commands:\n")[1].split("\n\n")[0]
    for name in ["", *re.findall(r"^  (\S+)", listing, re.M)]:
        words = ["spanfold", *name.split(), "--help"]
        examples = output_of(*words).split("Examples:\n")[1].split("\n\n")[0]
        yield Block(" ".join(words), "sh", "\n".join(re.findall(r"^  (\S.*)", examples, re.M)))


def manual_blocks(source: Path) -> Iterator[Block]:
    """As typeset, so that a dash or quote which a shell would not take shows up."""
    page = output_of("groff", "-man", "-Tutf8", "-P-cbou", "-rLL=500n", source)
    sections = re.split(r"^   spanfold (\w+).*\n", page, flags=re.M)[1:]
    if not sections:
        raise ValueError(f"{source} has no commands")
    for name, section in zip(sections[::2], sections[1::2]):
        examples = re.findall(r"^ {7}(spanfold .*)", section.split("Examples:\n")[1], re.M)
        yield Block(f"man spanfold, {name}", "sh", "\n".join(examples))


def prose_of(page: Path) -> str:
    return FENCED.sub("", page.read_text())


def anchors_of(page: Path) -> set[str]:
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-")
            for heading in re.findall(r"^#+ (.*)", prose_of(page), re.M)}


def links_of(page: Path) -> Iterator[tuple[Path, str]]:
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose_of(page)):
        yield page.parent / path if path else page, anchor


def link_faults(pages: list[Path], index: Path) -> Iterator[str]:
    for page in pages:
        for target, anchor in links_of(page):
            if not target.exists():
                yield f"{page}: there is no {target}"
            elif anchor and anchor not in anchors_of(target):
                yield f"{page}: {target} has no heading #{anchor}"
    listed = {index, *(target for target, _ in links_of(index))}
    yield from (f"{index} does not list {page}" for page in pages if page not in listed)
