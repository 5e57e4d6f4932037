"""Puts hostile text in every field of a capture, runs every writer and command, and parses it back.

usage: check_text.py COMMAND
"""
import csv
import gzip
import html.parser
import http.client
import io
import json
import os
import pty
import re
import subprocess
import sys
import tempfile
import urllib.parse
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from xml.etree import ElementTree

# Each is framed by FIRST and LAST, so that a piece that broke out of its place can be found.
FIRST, LAST = "Zq", "qZ"
HAZARDS = [
    b'"\',;\\', b"a|b\\|c`d``", b"</script><script>x()</SCRIPT >", b"<!-- <svg onload=x> ]]>",
    b"\n  x-9 (9) [000] .... 1.5: tracing_mark_write: C|9|forged|1\n", b"\r\nX-Forged: 1\r",
    b"\x1b]0;title\x07\x1b[2J\x7f\x08", "\u009b2J\u0085\u2028\u2029".encode(),
    "\u202e\u2066\u200f\u061c\uffff".encode(), b"\xff\xc0\x80\xed\xa0\x80\x9b\xe2\x82",
    b"$(touch forged)`touch forged` %s%n", b"/../../forged",
]
NAMES = [FIRST.encode() + hazard + LAST.encode() for hazard in HAZARDS] + [
    starter + b"SUM(A1)" for starter in (b"=", b"+", b"-", b"@", b"\t=", b"\r=")]
FILES = [os.fsdecode(b"in/" + name.replace(b"/", b"_")) for name in NAMES]
CONTROL = re.compile("[\0-\x09\x0b-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069]")
COMMAND = os.path.abspath(sys.argv[1])


def quoted(name: bytes) -> bytes:
    return json.dumps(name.decode("latin-1"), ensure_ascii=False).encode("latin-1")


def chrome_capture() -> bytes:
    events = b""
    for number, name in enumerate(NAMES, 1):
        lines = b"""
            "ph":"M","name":"process_name","args":{"name":$}
            "ph":"M","name":"thread_name","args":{"name":$}
            "ph":"M","name":"process_labels","args":{"labels":$}
            "ph":"X","ts":1,"dur":9,"name":$,"cat":$,"args":{$:$,"v":$,"in":{$:[$,"\\ud800"]}}
            "ph":"X","ts":2,"dur":2,"name":"[NN_LR_PE]inner"
            "ph":"X","ts":5,"dur":2,"name":"[NN_LD_PE]#"
            "ph":"s","ts":2,"id":1,"name":$,"cat":$
            "ph":"f","ts":5,"id":1,"name":$,"cat":$,"bp":"e"
            "ph":"b","ts":1,"id":$,"name":$,"cat":$
            "ph":"e","ts":3,"id":$,"name":$,"cat":$
            "ph":"C","ts":1,"name":$,"args":{$:1}
            "ph":"O","ts":1,"id":$,"name":$,"args":{"snapshot":{$:$}},$:$
            "ph":$,"ts":1,"name":$"""
        for line in lines.strip().splitlines():
            line = line.replace(b"$", b"\0").replace(b"#", quoted(name)[1:-1])
            events += b'{"pid":%d,"tid":%d,%s},' % (
                number, number, line.replace(b"\0", quoted(name)))
    members = b",".join(quoted(name) + b":" + quoted(name) for name in NAMES)
    return b'{"traceEvents":[%s],"metadata":{%s},%s}' % (events[:-1], members, members)


def kernel_capture() -> bytes:
    text = b"# tracer: nop\n"
    for number, name in enumerate(re.sub(b"[\r\n]", b" ", name) for name in NAMES):
        if b"forged|" in name:
            continue
        for payload in (b"tracing_mark_write: B|7|[NN_LR_PE]$", b"tracing_mark_write: E|7",
                        b"tracing_mark_write: $", b"odd_event: key=$ $=1", b"$: text",
                        b"clock_set_rate: $ state=1 cpu_id=0",
                        b"sched_waking: comm=$ pid=8 prio=1 target_cpu=000",
                        b"sched_switch: prev_comm=$ prev_pid=7 prev_prio=1 prev_state=S ==> "
                        b"next_comm=$ next_pid=8 next_prio=1"):
            text += b"%s-7 (7) [000] .... 1.%06d: %s\n" % (
                name[:15], number, payload.replace(b"$", name))
    return text


def make_inputs() -> None:
    Path("chrome.json").write_bytes(chrome_capture())
    Path("kernel.txt").write_bytes(kernel_capture())
    Path("all.ini").write_text("run = Zq|SUM\n[App/Work]\nname = .\n")
    Path("uart.log").write_bytes(b"".join(
        b"INFO - Profile for %s:\nINFO - NPU ACTIVE: 5 cycles\n" % re.sub(b"[\r\n]", b"", name)
        for name in NAMES if b"forged|" not in name))
    Path("marks.csv").write_bytes(b"ts_ns,dur_ns,name,track\n" + b"".join(
        b'2000,1000,"%s","%s"\n' % ((name.replace(b'"', b'""'),) * 2) for name in NAMES))
    os.mkdir("in")
    for path in FILES:
        Path(path).write_text("Frame Time (ns)\n5000\n90000000\n")
    with zipfile.ZipFile("bundle.zip", "w") as bundle:
        for name in NAMES:
            bundle.writestr(name.decode(errors="replace"), Path(FILES[0]).read_text())
            bundle.writestr(name.decode(errors="replace") + ".txt", "no capture")
    subprocess.run([COMMAND, "convert", "-q", "chrome.json", "-o", "own.pftrace"], check=True)


def lines_of(output: bytes) -> list[str]:
    text = output.decode()
    assert not CONTROL.search(text), f"a control character: {CONTROL.search(text)}"
    lines = text.splitlines()
    assert not any(line.startswith(("X-Forged", "  x-9 (9)")) for line in lines), "a forged line"
    return lines


def as_text(output: bytes) -> None:
    assert lines_of(output)


def as_csv(output: bytes) -> None:
    rows = list(csv.reader(io.StringIO(output.decode(), newline=""), strict=True))
    for row in rows:
        assert len(row) == len(rows[0]), row
        assert not any(re.match("[-=+@\t\r](?![0-9.]+$)", cell) for cell in row), row


def refuse_constant(name: str) -> None:
    raise ValueError(name)


def as_json(output: bytes) -> None:
    json.loads(output.decode(), parse_constant=refuse_constant)


def as_json_lines(output: bytes) -> None:
    for line in output.split(b"\n")[:-1]:
        as_json(line)


def as_markdown(output: bytes) -> None:
    rows = [re.split(r"(?<!\\)\|", line) for line in lines_of(output) if line.startswith("|")]
    for row in rows:
        assert len(row) == len(rows[0]), row
        for cell in map(str.strip, row):
            outside_code = re.sub(r"^(`+)(?!`).*?(?<!`)\1(?!`)", "", cell)
            assert not re.search(f"[<`@]|{FIRST}|{LAST}", outside_code), cell


def as_folded(output: bytes) -> None:
    for line in lines_of(output):
        assert re.fullmatch(r".+ \d+", line), line
        assert all((FIRST in frame) == (LAST in frame) for frame in line.split(";")[2:]), line


def as_ftrace(output: bytes) -> None:
    lines_of(output)
    counters = run(["convert", "--strict", "-", "--table", "counters", "--to", "jsonl"], output)
    assert all(json.loads(line)["name"] != "forged" for line in counters.split(b"\n")[:-1])


class Tags(html.parser.HTMLParser):
    seen = ""

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.seen += tag + " "


def as_page(output: bytes) -> None:
    as_ftrace(output)
    page = Tags()
    page.feed(output.decode())
    assert page.seen == "html head meta title body p a script script ", page.seen
    assert output.count(b"<!--") == 2 and output.lower().count(b"</script") == 2


def as_svg(output: bytes) -> None:
    for element in ElementTree.fromstring(output).iter():
        assert not element.tag.endswith("script") and "onload" not in element.attrib


def take_varint(data: io.BytesIO) -> int:
    byte = data.read(1)[0]
    return byte if byte < 128 else byte & 127 | take_varint(data) << 7


def fields_of(message: bytes) -> Iterator[tuple[int, bytes]]:
    data = io.BytesIO(message)
    while data.tell() < len(message):
        number, kind = divmod(take_varint(data), 8)
        value = take_varint(data) if kind in (0, 2) else 0
        length = {0: 0, 1: 8, 2: value, 5: 4}[kind]
        body = data.read(length)
        assert len(body) == length, "a field is cut short"
        yield number, body


def as_protobuf(output: bytes) -> None:
    compressed_packets = 50
    for _, packet in fields_of(output):
        for number, body in fields_of(packet):
            if number == compressed_packets:
                as_protobuf(zlib.decompress(body))
            else:
                assert b"\xff\xc0\x80" not in body, "text that is not UTF-8"


Check = Callable[[bytes], None]
TABLE_FORMATS: dict[str, Check] = {"csv": as_csv, "json": as_json, "jsonl": as_json_lines,
                                   "markdown": as_markdown, "text": as_text}
TRACE_FORMATS: dict[str, Check] = {"chrome": as_json, "ftrace": as_ftrace, "systrace": as_page,
                                   "folded": as_folded, "perfetto": as_protobuf}
TABLES = [
    "convert chrome.json kernel.txt --args",
    *(f"convert chrome.json kernel.txt --table {table}"
      for table in "counters sched states wakeups events flows threads tracks".split()),
    "stats chrome.json --by name,category,thread,process,track,arg:v",
    "phases chrome.json --rules all.ini", "diff chrome.json kernel.txt", "profile uart.log",
    "frames FILES", "stats --each FILES",
]
TRACES = ["convert chrome.json", "convert kernel.txt", "convert own.pftrace", "convert uart.log",
          "convert bundle.zip FILES", "annotate chrome.json --rules all.ini --marks marks.csv"]
JOBS: list[tuple[str, Check]] = [
    *((f"{job} --to {name}", check) for job in TABLES for name, check in TABLE_FORMATS.items()),
    *((f"{job} --to {name}", check) for job in TRACES for name, check in TRACE_FORMATS.items()),
    *((job + option, check)
      for job in ("info chrome.json kernel.txt bundle.zip FILES", "frames FILES",
                  "nnapi kernel.txt --print-detail", "phases chrome.json --rules all.ini")
      for option, check in (("", as_text), (" --json", as_json))
      if "detail" not in job or not option),
    ("nnapi kernel.txt --json", as_json),
    ("plot FILES --to svg -o -", as_svg),
    ("plot chrome.json --kind phases --rules all.ini --to svg -o -", as_svg),
]


def run(arguments: list[str], given: bytes = b"", status: int = 0) -> bytes:
    result = subprocess.run([COMMAND, *arguments], input=given, capture_output=True, check=False)
    assert result.returncode == status, result.stderr[-300:]
    assert all(line.startswith("spanfold: ") for line in lines_of(result.stderr)), result.stderr
    return result.stdout


def check_names_survive() -> None:
    wanted = {name.decode() for name in NAMES if b"\xff" not in name}
    table = run(["convert", "chrome.json", "--to", "csv"]).decode()
    rows = list(csv.DictReader(io.StringIO(table, newline="")))
    objects = json.loads(run(["convert", "own.pftrace", "--table", "spans", "--to", "json"]))
    for column in ("name", "category", "thread", "process"):
        assert wanted <= {row[column].removeprefix("'") for row in rows}, column
        assert wanted <= {row[column] for row in objects}, column


def check_errors() -> None:
    for path in FILES:
        run(["info", path + ".missing"], status=1)
        run(["info", "chrome.json", "--by" + path], status=2)
    for name in NAMES:
        run(["annotate", "kernel.txt", "--marks", "-", "--to", "chrome"],
            gzip.compress(b'ts_ns,dur_ns,name\n"%s",1,a' % name.replace(b'"', b"")), status=1)


def check_terminal() -> None:
    for form in ("csv", "jsonl", "chrome"):
        ours, theirs = pty.openpty()
        shown = b""
        with subprocess.Popen([COMMAND, "convert", "-q", "chrome.json", "--to", form],
                              stdout=theirs), suppress(OSError):
            os.close(theirs)
            while more := os.read(ours, 65536):
                shown += more
        os.close(ours)
        assert FIRST.encode() in shown
        found = CONTROL.search(re.sub("\r+\n|\t", " ", shown.decode()))
        assert not found, found


def check_headers() -> None:
    for path in FILES:
        with subprocess.Popen([COMMAND, "open", "-q", "--no-browser", "--port", "0", path],
                              stdout=subprocess.PIPE, text=True) as server:
            assert server.stdout
            address = urllib.parse.urlsplit(server.stdout.readline().split("url=")[1].strip())
            connection = http.client.HTTPConnection(address.netloc, timeout=30)
            connection.request("GET", address.path)
            response = connection.getresponse()
            as_protobuf(response.read())
        assert response.status == 200 and re.fullmatch(r"/[\w.-]+", address.path, re.ASCII)
        assert not response.getheader("X-Forged") and FIRST not in str(response.getheaders())


def passes(name: str, check: Callable[[], None]) -> bool:
    try:
        check()
        return True
    except (AssertionError, ValueError, csv.Error, ElementTree.ParseError) as fault:
        print(f"WRONG: {name}: {ascii(fault)[:400]}")
        return False


def job_passes(job: str, check: Check) -> bool:
    arguments = [part for word in job.split() for part in (FILES if word == "FILES" else [word])]
    return passes(job, lambda: check(run(arguments)))


def main() -> int:
    with tempfile.TemporaryDirectory() as folder:
        os.makedirs(f"{folder}/two/deep")
        os.chdir(f"{folder}/two/deep")
        make_inputs()
        files = set(Path(folder).rglob("*"))
        results = [job_passes(job, check) for job, check in JOBS]
        results += [passes(check.__name__, check)
                    for check in (check_names_survive, check_errors, check_terminal, check_headers)]
        assert set(Path(folder).rglob("*")) == files, "a name became a path or a command"
    print(f"{sum(results)} of {len(results)} outputs keep text as text")
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
