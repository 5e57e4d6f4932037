"""What a suite of measurements is. A module defines one, and main.py lists it in SUITES."""
import argparse
from collections.abc import Callable, Collection
from dataclasses import dataclass

from .measure import Runner


@dataclass(frozen=True)
class Tally:
    measured: int
    failed: int
    missed: int  # a goal


@dataclass(frozen=True)
class Suite:
    """`run` prints its own report. It keeps to `options.jobs`, unless that is None."""
    name: str
    summary: str
    job_names: Collection[str]
    run: Callable[[argparse.Namespace, Runner], Tally]
    add_options: Callable[[argparse._ArgumentGroup], None] = lambda _: None


def positive(word: str) -> int:
    if int(word) < 1:
        raise ValueError(word)
    return int(word)


def names_from(known: Collection[str]) -> Callable[[str], list[str]]:
    """The type of an option that takes some of these, parted by commas."""
    def parse(word: str) -> list[str]:
        for name in word.split(","):
            if name not in known:
                raise argparse.ArgumentTypeError(f"'{name}' is not one of {', '.join(known)}")
        return word.split(",")
    return parse
