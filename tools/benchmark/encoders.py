"""Writes a shape's events in each format. None of this is spanfold's own output."""
import itertools
import json
from collections.abc import Callable, Iterator
from functools import lru_cache
from pathlib import Path

from .shapes import FEW, STEP_NS, Event, Shape

BUNDLE_EVENTS = 100


def as_spans(event: Event) -> list[Event]:
    """A flow's end is a span of one step, with the flow inside it."""
    return [event._replace(kind="X", number=1), event] if event.kind in "sf" else [event]


class Encoder:
    head = b""
    tail = b""

    def encode(self, event: Event) -> bytes:
        raise NotImplementedError

    def join(self, events: list[bytes]) -> Iterator[bytes]:
        return iter(events)


def marker(event: Event) -> str:
    if event.kind == "E":
        return f"E|{event.pid}"
    if event.kind == "B":
        return f"B|{event.pid}|{event.name}"
    return f"{dict(b='S', e='F', C='C')[event.kind]}|{event.pid}|{event.name}|{event.number}"


def cpu_of(event: Event) -> int:
    return (event.step if event.kind == "k" else event.tid) % FEW


def seconds(ns: int) -> str:
    return f"{ns // 10**9}.{ns // 1000 % 10**6:06}"


class Ftrace(Encoder):
    """Markers have no args, so a raw event carries them."""
    head = b"# tracer: nop\n#\n"

    def encode(self, event: Event) -> bytes:
        start = (f"{f'worker{event.tid}':>16}-{event.tid:<5} ({event.pid:5}) "
                 f"[{cpu_of(event):03}] ...1 {seconds(event.ns)}: ")
        if event.kind == "k":
            return (f"{start}sched_switch: prev_comm=worker{event.tid} prev_pid={event.tid} "
                    f"prev_prio=120 prev_state=S ==> next_comm=worker{event.number} "
                    f"next_pid={event.number} next_prio=120\n").encode()
        line = f"{start}tracing_mark_write: {marker(event)}\n"
        if event.args:
            line += f"{start}probe: {' '.join(f'{key}={value}' for key, value in event.args)}\n"
        return line.encode()


class Systrace(Ftrace):
    head = (b'<!DOCTYPE html>\n<html>\n<body>\n'
            b'<script class="trace-data" type="application/text">\n' + Ftrace.head)
    tail = b"</script>\n</body>\n</html>\n"


class FunctionGraph(Encoder):
    head = b"# tracer: function_graph\n#\n"

    def __init__(self) -> None:
        self.starts: list[int] = []

    def encode(self, event: Event) -> bytes:
        start = f"{seconds(event.ns):>12} |   {cpu_of(event)})  worker-{event.tid}  | "
        if event.kind == "B":
            self.starts.append(event.ns)
            indent = "  " * (len(self.starts) - 1)
            return f"{start}              |  {indent}{event.name.replace(':', '_')}() {{\n".encode()
        length = (event.ns - self.starts.pop()) / 1000
        return f"{start}  {length:.3f} us    |  {'  ' * len(self.starts)}}}\n".encode()


class Chrome(Encoder):
    head = b'{"traceEvents":['
    tail = b"]}"

    def __init__(self, between: bytes = b",\n", indent: int | None = None) -> None:
        self.between = between
        self.dump = json.JSONEncoder(indent=indent, ensure_ascii=False).encode

    def fields(self, event: Event) -> dict[str, object]:
        fields: dict[str, object] = {"ph": event.kind, "cat": "app", "name": event.name,
                                     "pid": event.pid, "tid": event.tid, "ts": event.ns // 1000}
        if event.kind == "X":
            fields["dur"] = event.number * STEP_NS // 1000
        elif event.kind in "besf":
            fields["id"] = hex(event.number)
        if event.kind == "f":
            fields["bp"] = "e"
        fields["args"] = dict((("value", event.number),) if event.kind == "C" else event.args)
        return fields

    def encode(self, event: Event) -> bytes:
        return self.between.join(self.dump(self.fields(part)).encode() for part in as_spans(event))

    def join(self, events: list[bytes]) -> Iterator[bytes]:
        yield self.between.join(events)


@lru_cache(maxsize=1 << 16)
def varint(value: int) -> bytes:
    return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + varint(value >> 7)


def number(field: int, value: int) -> bytes:
    return varint(field << 3) + varint(value)


def message(field: int, *parts: bytes) -> bytes:
    body = b"".join(parts)
    return varint(field << 3 | 2) + varint(len(body)) + body


def string(field: int, text: str) -> bytes:
    return message(field, text.encode())


def packet(*parts: bytes) -> bytes:
    return message(1, number(10, 1), *parts)


class TrackEvents(Encoder):
    """The field numbers are those of proto/trace.proto. Names are not interned."""
    TYPES = {"B": 1, "b": 1, "E": 2, "e": 2, "s": 3, "f": 3, "C": 4}

    def __init__(self) -> None:
        self.uuids: dict[object, int] = {}

    def describe(self, event: Event) -> tuple[bytes, int]:
        """The track's descriptor, if it is new, and its uuid."""
        owner = -event.number if event.kind in "be" else event.tid
        key = event.name if event.kind == "C" else owner
        if key in self.uuids:
            return b"", self.uuids[key]
        uuid = self.uuids[key] = len(self.uuids) + 1
        if event.kind in "Cbe":
            what = string(2, event.name) + (message(8) if event.kind == "C" else b"")
        else:
            what = message(4, number(1, event.pid), number(2, event.tid),
                           string(5, f"worker{event.tid}"))
        return packet(message(60, number(1, uuid), what)), uuid

    def encode(self, event: Event) -> bytes:
        descriptor, uuid = self.describe(event)
        parts = [number(9, self.TYPES[event.kind]), number(11, uuid)]
        if event.kind == "C":
            parts.append(number(30, event.number))
        elif event.kind not in "Ee":
            parts += [string(22, "app"), string(23, event.name)]
        if event.kind in "sf":
            field = 47 if event.kind == "s" else 48
            parts.append(varint(field << 3 | 1) + event.number.to_bytes(8, "little"))
        parts += [message(4, string(10, key),
                          string(6, value) if isinstance(value, str) else number(4, value))
                  for key, value in event.args]
        return descriptor + packet(number(8, event.ns), message(11, *parts))


class KernelEvents(Encoder):
    """An encoded event starts with its CPU, by which it is put in a bundle."""

    def encode(self, event: Event) -> bytes:
        if event.kind == "k":
            what = message(4, string(1, f"worker{event.tid}"), number(2, event.tid), number(3, 120),
                           number(4, 1), string(5, f"worker{event.number}"),
                           number(6, event.number), number(7, 120))
        else:
            what = message(3, string(2, marker(event) + "\n"))
        return bytes([cpu_of(event)]) + message(2, number(1, event.ns), number(2, event.tid), what)

    def join(self, events: list[bytes]) -> Iterator[bytes]:
        for start in range(0, len(events), BUNDLE_EVENTS * FEW):
            by_cpu = sorted(events[start:start + BUNDLE_EVENTS * FEW], key=lambda event: event[0])
            for cpu, bundle in itertools.groupby(by_cpu, key=lambda event: event[0]):
                yield packet(message(1, number(1, cpu), *(event[1:] for event in bundle)))


ENCODERS: dict[str, Callable[[], Encoder]] = {
    "ftrace": Ftrace,
    "systrace": Systrace,
    "function-graph": FunctionGraph,
    "chrome": Chrome,
    "chrome-one-line": lambda: Chrome(between=b","),
    "chrome-pretty": lambda: Chrome(indent=4),
    "perfetto": TrackEvents,
    "perfetto-ftrace": KernelEvents,
}


def write_shape(shape: Shape, form: str, size: int, path: Path) -> None:
    encoder = ENCODERS[form]()
    encoded = []
    for event in shape.events():
        encoded.append(encoder.encode(event))
        size -= len(encoded[-1])
        if size <= 0:
            break
    shape.arrange(encoded)
    with path.open("wb") as out:
        out.writelines(itertools.chain([encoder.head], encoder.join(encoded), [encoder.tail]))
