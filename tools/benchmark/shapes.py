"""Made-up captures, each extreme in one way, as endless events that any format can encode."""
import itertools
import random
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

START_NS = 10**12
STEP_NS = 7000
DEPTH = 10_000
THREADS = 100_000
FEW = 8
USUAL_NAMES = [f"Module{i % 13}::handleRequest{i}" for i in range(200)]
WORDS = "the quick brown fox said \"jump\" over C:\\lazy\\dogs 1024 times at naïve cafés".split()


class Event(NamedTuple):
    kind: str  # Chrome's letters: B, E, X, b, e, C, s, f; and k for a switch of threads
    step: int  # the time, in steps
    tid: int
    name: str
    number: int = 0  # a length in steps, an id, a value, or the next thread
    args: tuple[tuple[str, str | int], ...] = ()
    pid: int = 100

    @property
    def ns(self) -> int:
        return START_NS + self.step * STEP_NS


Events = Iterator[Event]


@dataclass(frozen=True)
class Shape:
    events: Callable[[], Events]
    formats: tuple[str, ...] = ("ftrace", "chrome", "perfetto", "perfetto-ftrace")
    arrange: Callable[[list[bytes]], None] = lambda _: None  # reorders the encoded events


def usual_name(i: int) -> str:
    return USUAL_NAMES[i * 7 % len(USUAL_NAMES)]


def distinct_name(i: int) -> str:
    return f"request {i * 2654435761 % 2**32:08x} of {i}"


def pairs(name: Callable[[int], str] = usual_name, threads: int = FEW,
          threads_in_process: int = THREADS) -> Events:
    for i in itertools.count():
        thread = i * 7919 % threads
        pid = 100 + thread - thread % threads_in_process
        yield Event("B", 3 * i, 100 + thread, name(i), pid=pid)
        yield Event("E", 3 * i + 1 + i % 2, 100 + thread, "", pid=pid)


def deep() -> Events:
    for step in itertools.count():
        is_rising = step // DEPTH % 2 == 0
        yield Event("B" if is_rising else "E", step, 100, f"f{step % 50}" if is_rising else "")


def unended() -> Events:
    return (Event("B", i, 100 + i % FEW, usual_name(i)) for i in itertools.count())


def crossing() -> Events:
    """Each span outlasts the one before it, so none nests and thousands need lanes."""
    return (Event("X", i, 100, usual_name(i), DEPTH) for i in itertools.count())


def prose(length: int) -> str:
    return " ".join(random.Random(1).choices(WORDS, k=length // 5))


def with_args(args: Callable[[int], tuple[tuple[str, str | int], ...]]) -> Events:
    return (event._replace(args=args(event.step)) if event.kind == "B" else event
            for event in pairs())


def huge_args() -> Events:
    text = prose(1 << 20)
    return with_args(lambda i: (("body", f"{i} {text}"),))


def many_args() -> Events:
    return with_args(lambda i: tuple((f"key{k}", i * k) for k in range(2000)))


def distinct_args() -> Events:
    return with_args(lambda i: ((f"key{i}", i), ("url", f"https://example.com/{distinct_name(i)}")))


def long_names() -> Events:
    text = prose(4000)
    return pairs(lambda i: f"{text} {i}")


def async_ids(open_at_once: int, name: Callable[[int], str] = usual_name) -> Events:
    for i in itertools.count():
        yield Event("b", 2 * i, 100, name(i), i + 1)
        if (ended := i + 1 - open_at_once) >= 0:
            yield Event("e", 2 * i + 1, 101, name(ended), ended + 1)


def flows() -> Events:
    for i in itertools.count():
        yield Event("s", 4 * i, 100 + i % FEW, usual_name(i), i + 1)
        yield Event("f", 4 * i + 2, 100 + (i + 1) % FEW, usual_name(i), i + 1)


def counters(count: int) -> Events:
    return (Event("C", i, 100, f"queue {i * 7919 % count} length", i * 31 % 1000)
            for i in itertools.count())


def switches(threads: int) -> Events:
    for i in itertools.count():
        yield Event("k", i, 100 + i * 7919 % threads, "", 100 + (i + FEW) * 7919 % threads)


def same_time() -> Events:
    return (event._replace(step=0) for event in pairs())


def stray_ends() -> Events:
    """Each names a span that is not among the many that are open."""
    return (Event("B" if i < DEPTH else "E", i, 100, usual_name(i) if i < DEPTH else "other")
            for i in itertools.count())


def nested(names: list[str], threads: int = 1) -> Events:
    for i, step in enumerate(itertools.cycle(range(2 * len(names)))):
        tid = 100 + i // (2 * len(names)) % threads
        yield Event("B", i, tid, names[step]) if step < len(names) else Event("E", i, tid, "")


NNAPI_MARKS = ["[NN_LR_PE]ANeuralNetworksExecution_compute", "[NN_LC_PCO]optimized_ops::Conv"]


def shuffle(events: list[bytes]) -> None:
    random.Random(1).shuffle(events)


WITH_ARGS = ("chrome", "perfetto")
WITH_KERNEL = ("ftrace", "perfetto-ftrace")

SHAPES = {
    "usual": Shape(pairs, ("ftrace", "chrome", "perfetto", "perfetto-ftrace", "systrace",
                           "function-graph", "chrome-one-line", "chrome-pretty")),
    "distinct": Shape(lambda: pairs(distinct_name)),
    "long-names": Shape(long_names),
    "deep": Shape(deep, ("ftrace", "chrome", "perfetto", "perfetto-ftrace", "function-graph")),
    "unended": Shape(unended),
    "crossing": Shape(crossing, ("chrome",)),
    "threads": Shape(lambda: pairs(threads=THREADS)),
    "processes": Shape(lambda: pairs(threads=THREADS, threads_in_process=1)),
    "huge-args": Shape(huge_args, ("ftrace", *WITH_ARGS)),
    "many-args": Shape(many_args, ("ftrace", *WITH_ARGS)),
    "distinct-args": Shape(distinct_args, ("ftrace", *WITH_ARGS)),
    "reversed": Shape(pairs, arrange=lambda events: events.reverse()),
    "shuffled": Shape(pairs, arrange=shuffle),
    "async-ids": Shape(lambda: async_ids(FEW)),
    "async-open": Shape(lambda: async_ids(DEPTH, lambda _: "request")),
    "async-names": Shape(lambda: async_ids(FEW, distinct_name)),
    "flows": Shape(flows, WITH_ARGS),
    "counters": Shape(lambda: counters(FEW)),
    "counter-names": Shape(lambda: counters(THREADS)),
    "sched-threads": Shape(lambda: switches(THREADS), WITH_KERNEL),
    "same-time": Shape(same_time),
    "stray-ends": Shape(stray_ends, ("chrome",)),
    "runs": Shape(lambda: nested(["ProfilerStep#1", "draw"], FEW), ("ftrace",)),
    "runs-threads": Shape(lambda: nested(["ProfilerStep#1", "draw"], THREADS), ("ftrace",)),
    "nnapi": Shape(lambda: nested(NNAPI_MARKS), ("ftrace",)),
    "nnapi-deep": Shape(lambda: nested(NNAPI_MARKS * (DEPTH // 2)), ("ftrace",)),
    "nnapi-threads": Shape(lambda: nested(NNAPI_MARKS, THREADS), ("ftrace",)),
}
