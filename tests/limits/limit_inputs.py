"""Inputs of a given size."""
import gzip
import io
import subprocess
import tarfile

MB = 1 << 20
MARKER = b"app-7 (7) [000] .... 1.000001: tracing_mark_write: I|7|"
EVENT = b'{"ph":"X","pid":1,"tid":1,"ts":%d,"dur":%d,"name":"%s"%s}'
MARKS = b"ts_ns,dur_ns,name,other\n"
TABLE = b"file,total_ns,name\n"
FRAMES = b"Frame Time (ns)\n5000\n6000\n"
REPORT = b"INFO - Profile for run:\nINFO - NPU ACTIVE cycles: 600\n"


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


def padded(frames: bytes, size: int = MB) -> bytes:
    """Leads with a frame that zstd skips, so that the limit on expansion is not met first."""
    return b"\x50\x2a\x4d\x18" + size.to_bytes(4, "little") + bytes(size) + frames


def expanding(times: int) -> bytes:
    """Somewhat over 1 GiB."""
    frames = zstd(MARKER + b"a\n") + repeated(b"#" * (MB - 1) + b"\n", 1100)
    return padded(frames, 1100 * MB // times - len(frames))


def zstd_window(bits: int) -> bytes:
    """A frame that states its size, so that the window is not allocated."""
    text = MARKER + b"a\n"
    return (b"\x28\xb5\x2f\xfd\x80" + bytes([bits - 10 << 3]) + len(text).to_bytes(4, "little")
            + (len(text) << 3 | 1).to_bytes(3, "little") + text)


def embedded(depth: int) -> bytes:
    """A block ends with its file, as a closing tag would end every block around it too."""
    return b'<script class="trace-data">\n' * depth + event()


def console(size: int) -> bytes:
    return b"".join([b"a line of noise\n"] * (size // 16))


def snapshot(others: int = 0) -> bytes:
    """Ties the monotonic clock to the boot clock, and lists it last."""
    ids = [6, *range(128, 128 + others), 3]
    return message(1, message(6, b"".join(message(1, number(1, i) + number(2, 1)) for i in ids)))


def monotonic_packet(more: bytes = b"") -> bytes:
    return message(1, number(8, 5) + number(58, 3) + number(10, 1)
                   + message(11, number(9, 3) + more))


def waiting(megabytes: int) -> bytes:
    packet = monotonic_packet(message(23, b"a" * (MB - 64)))
    return zstd(instant_packet() * 20) + repeated(packet, megabytes) + zstd(snapshot())


def machines(count: int) -> bytes:
    body = number(8, 5) + number(10, 1) + message(11, number(9, 3))
    return b"".join(message(1, body + number(98, i)) for i in range(count))


def nested_tracks(depth: int) -> bytes:
    return b"".join(message(1, message(60, number(1, i + 1) + number(5, i) + message(2, b"t")))
                    + instant_packet(number(11, i + 1)) for i in range(depth))


def interned_stack(kilobytes: int) -> bytes:
    """Each frame takes one, with the arrow after it, and the outermost is one more."""
    interned = (message(5, number(1, 1) + message(2, b"f" * 1022))
                + message(6, number(1, 1) + number(2, 1))
                + message(7, number(1, 1) + number(2, 1) * (kilobytes + 1)))
    return (message(1, number(10, 1) + number(13, 1) + message(12, interned))
            + instant_packet(number(56, 1)))


def paired(length: int) -> bytes:
    """Two events, whose track's name would be this long."""
    return b"a-7 [000] 1.0: %s: n=1\na-7 [000] 2.0: stop: n=1\n" % (b"a" * (length - 8))


def packet_of_fields(count: int) -> bytes:
    wide = message(1, number(8, 5) + message(11, number(9, 3)) + number(10, 1) * (count - 2))
    return instant_packet() * 20 + wide + instant_packet() * 20


def open_spans(count: int) -> bytes:
    """Then an end that names the outermost."""
    line = b'{"ph":"%s","cat":"c","id":1,"pid":1,"tid":1,"ts":%d,"name":"n%d"}\n'
    return b"".join(line % (b"b", i, i) for i in range(count)) + line % (b"e", count, 0)


def columns(count: int) -> bytes:
    headings = b"".join(b",c%d" % i for i in range(count - 1))
    return b"file" + headings + b"\na" + b",1" * (count - 1) + b"\n"


def instants(count: int) -> bytes:
    return b"".join(MARKER.replace(b"1.000001", b"%d.0" % i) + b"a\n" for i in range(count))
