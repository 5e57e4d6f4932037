"""usage: check_cluster.py SPANFOLD UNPACKED_OPENSSH_SERVER

The servers have their own keys, user database and home folders, so nobody's own are touched.
"""
import csv
import io
import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path

SCRIPT = Path(__file__).resolve().parents[2] / "tools/spanfold-cluster"
USER = os.getuid() or 65534  # root's sshd would need a folder in /run
GROUP = os.getgid() if os.getuid() else 65534
ODD_NAMES = ["a b", "$(touch INJECTED)", "`touch INJECTED`", "x;touch INJECTED", "it's", 'q"q',
             "two\nlines", "-n", "{}", "{= system('touch INJECTED') =}", "*", "=1+1", "é,ü",
             "back\\slash", "host:path", os.fsdecode(b"\xff")]
CAPTURES = 24
BATCH = 2
JOBS = CAPTURES // BATCH
RULES = "my $(touch INJECTED) rules.ini"
COMMAND = ["phases", "--rules", RULES, "--name", "^(load|draw)|'; touch INJECTED; '{}"]

# Stands in for spanfold on a server. Once `pass` jobs have begun, the rest wait to be stopped.
GATE = """#!/bin/sh
echo >>"$HOME/begun"
if [ -e "$HOME/pass" ] && [ "$(wc -l <"$HOME/begun")" -gt "$(cat "$HOME/pass")" ]; then
    touch "$HOME/waiting"
    sleep 120
fi
exec "$HOME/../spanfold" "$@"
"""


def expect(holds: bool, claim: str, detail: object = "") -> None:
    if not holds:
        sys.exit(f"FAILED: {claim}\n{detail}")
    print(f"ok: {claim}", flush=True)


def wait_for(condition: Callable[[], bool], what: str) -> None:
    deadline = time.monotonic() + 100
    while not condition():
        if time.monotonic() > deadline:
            sys.exit(f"FAILED: waited in vain for {what}")
        time.sleep(0.02)


def make_key(path: Path) -> str:
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", path], check=True)
    return path.with_suffix(".pub").read_text()


def freeze_tree(pid: int) -> list[int]:
    """Each is stopped before its children are listed, so that none starts unseen."""
    found = [pid]
    with suppress(ProcessLookupError):
        os.kill(pid, signal.SIGSTOP)
    for entry in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError):
            if int(entry.read_text().rpartition(")")[2].split()[1]) == pid:
                found += freeze_tree(int(entry.parent.name))
    return found


class Server:
    def __init__(self, root: Path, name: str, client_key: str) -> None:
        self.name = name
        self.root = root
        self.home = home = root / name
        self.process: subprocess.Popen[bytes] | None = None
        (home / "bin").mkdir(parents=True)
        (home / "bin/spanfold").write_text(GATE)
        (home / "bin/spanfold").chmod(0o755)
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            self.port: int = probe.getsockname()[1]
        self.host_key = make_key(home / "key")
        (home / "authorized").write_text(client_key)
        (home / "passwd").write_text(f"worker:*:{USER}:{GROUP}::{home}:/bin/sh\n")
        (home / "group").write_text(f"worker:*:{GROUP}:\n")
        # Later releases run these helpers, which they would look for where they are installed.
        helpers = "".join(f"{option} {path}\n" for option, program in [
            ("SshdSessionPath", "sshd-session"), ("SshdAuthPath", "sshd-auth")
        ] for path in root.glob(f"sshd/usr/lib*/openssh/{program}"))
        (home / "config").write_text(
            f"ListenAddress 127.0.0.1:{self.port}\nHostKey {home}/key\nPidFile none\n"
            f"AuthorizedKeysFile {home}/authorized\nAuthenticationMethods publickey\n"
            f"StrictModes no\nUsePAM no\nPermitUserRC no\nDisableForwarding yes\n"
            f"SetEnv PATH={home}/bin:/usr/bin:/bin\n{helpers}")
        for path in [home, *home.rglob("*")]:
            os.chown(path, USER, GROUP)

    def start(self, passes: int | None = None) -> None:
        self.stop()
        for name in ("begun", "waiting", "pass", "log"):
            (self.home / name).unlink(missing_ok=True)
        if passes is not None:
            (self.home / "pass").write_text(str(passes))
        log = self.home / "log"
        as_root = os.getuid() == 0
        self.process = subprocess.Popen(
            [self.root / "sshd/usr/sbin/sshd", "-D", "-f", self.home / "config", "-E", log],
            env={"LD_PRELOAD": "libnss_wrapper.so", "NSS_WRAPPER_PASSWD": f"{self.home}/passwd",
                 "NSS_WRAPPER_GROUP": f"{self.home}/group"},
            user=USER if as_root else None, group=GROUP if as_root else None,
            extra_groups=[] if as_root else None, stdin=subprocess.DEVNULL)
        wait_for(lambda: self.is_listening(log), f"{self.name} to listen")

    def is_listening(self, log: Path) -> bool:
        said = log.read_text() if log.exists() else ""
        if self.process and self.process.poll() is not None:
            sys.exit(f"FAILED: {self.name} did not start\n{said}")
        return "Server listening" in said

    def stop(self) -> None:
        """As a power cut does: its connections and jobs end too."""
        if self.process:
            for pid in freeze_tree(self.process.pid):
                with suppress(ProcessLookupError):
                    os.kill(pid, signal.SIGKILL)
            self.process.wait()
            self.process = None

    def is_waiting(self) -> bool:
        return (self.home / "waiting").exists()

    def jobs_begun(self) -> int:
        begun = self.home / "begun"
        return len(begun.read_text()) if begun.exists() else 0


class Cluster:
    def __init__(self, root: Path) -> None:
        self.root = root
        key = make_key(root / "key")
        self.servers = [Server(root, name, key) for name in ("one", "two")]
        (root / "known").write_text(
            "".join(f"[127.0.0.1]:{each.port} {each.host_key}" for each in self.servers))
        (root / "ssh").write_text(
            "".join(f"Host {each.name}\nPort {each.port}\n" for each in self.servers) +
            f"Host *\nHostName 127.0.0.1\nUser worker\nIdentityFile {root}/key\nBatchMode yes\n"
            f"IdentitiesOnly yes\nIdentityAgent none\nUserKnownHostsFile {root}/known\n"
            "GlobalKnownHostsFile none\nKexAlgorithms curve25519-sha256\n")
        (root / "servers").write_text("".join(f"{each.name}\n" for each in self.servers))
        self.environment = {
            "PATH": os.environ["PATH"], "HOME": str(root), "PARALLEL_HOME": str(root),
            "PARALLEL_SSH": f"ssh -F {root}/ssh", "BATCH": str(BATCH)}
        self.make_captures()

    def make_captures(self) -> None:
        names = ODD_NAMES + [f"run{i}.json" for i in range(CAPTURES - len(ODD_NAMES))]
        for i, name in enumerate(names):
            spans = [("load", 0, 9000 if name == "a b" else 1000 + i), ("draw", 10000, 500 + i)]
            (self.root / name).write_text(json.dumps([
                {"ph": "X", "pid": 1, "tid": 1, "name": span, "ts": ts, "dur": dur}
                for span, ts, dur in spans]))
        (self.root / RULES).write_text("[App/Load]\nname = load\n[App/Draw]\nname = draw\n")
        self.set_list(names)

    def set_list(self, names: list[str]) -> None:
        (self.root / "list").write_bytes(b"".join(os.fsencode(name) + b"\0" for name in names))

    def spanfold(self, *words: str) -> bytes:
        return subprocess.run([self.root / "spanfold", *words, "--to", "csv"], cwd=self.root,
                              capture_output=True, check=False).stdout

    def alone(self, *words: str) -> bytes:
        return self.spanfold(*COMMAND, "--each", "--files-from", "list", *words)

    def run(self, work: str, meanwhile: Callable[[], None] = lambda: None) -> int:
        with (open(self.root / "list") as names, open(self.root / "table.csv", "w") as table,
              open(self.root / "said", "w") as said):
            process = subprocess.Popen([SCRIPT, work, "servers", *COMMAND], cwd=self.root,
                                       stdin=names, stdout=table, stderr=said,
                                       env=self.environment, start_new_session=True)
        try:
            meanwhile()
            return process.wait(200)
        finally:
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)

    def said(self) -> str:
        return (self.root / "said").read_text(errors="replace")

    def jobs_done(self, work: str, server: str = "") -> int:
        log = self.root / work / "log"
        rows = csv.DictReader(io.StringIO(log.read_text() if log.exists() else ""), delimiter="\t")
        return sum(row["Exitval"] == "0" and server in row["Host"] for row in rows)

    def equals_one_machine(self) -> bool:
        summary = self.spanfold("summary", "table.csv")
        return ((self.root / "table.csv").read_bytes() == self.alone() and
                summary == self.alone("--summary") and b",1,a b\r\n" in summary)

    def stop_when_waiting(self, work: str, servers: list[Server]) -> None:
        for server in servers:
            wait_for(server.is_waiting, f"{server.name} to be in the middle of a job")
            wait_for(lambda: self.jobs_done(work, server.name) > 0, f"a result of {server.name}")
        expect(self.jobs_done(work) < JOBS, "the stop falls after some jobs and within others")
        for server in servers:
            server.stop()


def check(cluster: Cluster) -> None:
    one, two = cluster.servers
    one.start()
    two.start()
    expect(cluster.run("whole") == 0, "two servers finish", cluster.said())
    expect(one.jobs_begun() > 0 and two.jobs_begun() > 0, "both take part")
    expect(cluster.equals_one_machine(), "their table and summary are those of one machine")
    expect(not [*cluster.root.glob("*/.spanfold-cluster*")], "they keep nothing")

    one.start()
    two.start(passes=2)
    status = cluster.run("half", lambda: cluster.stop_when_waiting("half", [two]))
    expect(status == 0, "one server finishes when the other stops", cluster.said())
    expect(one.jobs_begun() + two.jobs_begun() > JOBS, "the jobs that were cut off are run again")
    expect(cluster.equals_one_machine(), "the result is the same")

    one.start(passes=2)
    two.start(passes=2)
    status = cluster.run("twice", lambda: cluster.stop_when_waiting("twice", [one, two]))
    expect(status == 4, "the run fails when both stop", cluster.said())
    expect(not cluster.equals_one_machine(), "and this check sees that its result is lacking")
    left = JOBS - cluster.jobs_done("twice")
    one.start()
    two.start()
    expect(cluster.run("twice") == 0, "it resumes", cluster.said())
    expect(one.jobs_begun() + two.jobs_begun() == left, f"with only the {left} jobs that are left")
    expect(cluster.equals_one_machine(), "the result is the same")

    cluster.set_list(["missing", RULES, "run0.json", "key.pub"])
    expect(cluster.run("twice") == 2, "another run cannot use that log", cluster.said())
    expect(cluster.run("bad") == 1 and "missing" in cluster.said(), "bad captures are reported",
           cluster.said())
    expect((cluster.root / "table.csv").read_bytes() == cluster.alone() != b"", "the rest go on")
    expect(not [*cluster.root.rglob("INJECTED")], "no name became a command")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        root = Path(folder)
        root.chmod(0o711)
        os.umask(0o022)
        shutil.copy(sys.argv[1], root / "spanfold")
        shutil.copytree(Path(sys.argv[2], "usr"), root / "sshd/usr", symlinks=True)
        cluster = Cluster(root)
        for server in cluster.servers:
            stack.callback(server.stop)
        check(cluster)


if __name__ == "__main__":
    main()
