"""Two stand-in pages on loopback fetch the file in Chromium. Only the UI's may get it."""
import hashlib
import os
import queue
import signal
import subprocess
import sys
import tempfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SPANFOLD = ROOT / "build" / "spanfold"
CAPTURE = ROOT / "fixtures" / "nnapi-systrace.html"
PATIENCE_SECONDS = 120

# Like the Perfetto UI, it probes for a trace processor and then fetches what the fragment names.
# The requests between those two carry no Origin, and must not use up the one delivery.
PAGE = b"""<!doctype html><script type="module">
const url = new URLSearchParams(location.hash.slice('#!/'.length)).get('url');
await fetch(new URL('/status', url), {method: 'post'}).catch(() => {});
await fetch(url, {mode: 'no-cors', referrerPolicy: 'no-referrer'}).catch(() => {});
await new Promise(done => Object.assign(new Image(), {onload: done, onerror: done, src: url}));
const probe = await fetch(url, {method: 'HEAD', headers: {'X-Needs-Preflight': '1'}})
    .then(response => response.status, () => 'refused');
const digest = await fetch(url)
    .then(response => response.arrayBuffer())
    .then(bytes => crypto.subtle.digest('SHA-256', bytes))
    .then(sum => Array.from(new Uint8Array(sum), b => b.toString(16).padStart(2, '0')).join(''))
    .catch(() => 'refused');
await fetch('/', {method: 'post', body: `${probe} ${digest}`});
</script>"""

reports: "queue.Queue[str]" = queue.Queue()


class StandIn(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        self.send_response(200)
        self.send_header("Content-Type", "text/html")
        self.end_headers()
        self.wfile.write(PAGE)

    def do_POST(self) -> None:
        report = self.rfile.read(int(self.headers["Content-Length"])).decode()
        self.send_response(204)
        self.end_headers()
        reports.put(report)

    def log_message(self, format: str, *args: object) -> None:
        pass


def start_site() -> str:
    server = ThreadingHTTPServer(("127.0.0.1", 0), StandIn)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return f"http://127.0.0.1:{server.server_port}"


def report_from(address: str) -> str:
    """No name resolves, so the browser can reach only loopback."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        words = ["chromium", "--headless", "--disable-gpu", "--disable-quic", "--no-first-run",
                 "--disable-background-networking", "--disable-component-update", "--disable-sync",
                 "--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
                 f"--user-data-dir={profile}", *(["--no-sandbox"] if os.geteuid() == 0 else [])]
        with subprocess.Popen([*words, address], stdout=subprocess.DEVNULL,
                              stderr=subprocess.DEVNULL, start_new_session=True) as browser:
            try:
                return reports.get(timeout=PATIENCE_SECONDS)
            finally:
                os.killpg(browser.pid, signal.SIGKILL)


def check(subject: str, found: object, wanted: object) -> None:
    if found != wanted:
        sys.exit(f"{subject}: got {found!r}, wanted {wanted!r}")
    print(f"ok: {subject}")


def main() -> None:
    ui, stranger = start_site(), start_site()
    converted = subprocess.check_output([SPANFOLD, "convert", CAPTURE, "--to", "perfetto", "-q"])
    with subprocess.Popen([SPANFOLD, "open", CAPTURE, "--ui", ui, "--port", "0", "--no-browser",
                           "-q"], stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            address = server.stdout.readline().strip()
            check("another origin gets nothing", report_from(address.replace(ui, stranger, 1)),
                  "refused refused")
            check("the server is still waiting", server.poll(), None)
            check("the UI's origin gets the bytes", report_from(address),
                  f"200 {hashlib.sha256(converted).hexdigest()}")
            check("the server then ends", server.wait(PATIENCE_SECONDS), 0)
        finally:
            server.kill()


if __name__ == "__main__":
    main()
