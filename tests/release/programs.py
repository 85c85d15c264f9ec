"""Runs Redshank's command, and the servers around it, on loopback.

The other tests have such helpers too, but theirs import modules that are free to move.
"""

import json
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.metadata import entry_points
from pathlib import Path

import httpx
from click.testing import CliRunner

STORED = Path(__file__).parent / "stored"
WEBHOOK_SECRET = "whsec_" + "A" * 43 + "="


def recorded(name):
    return json.loads((STORED / name).read_bytes())


def write_lines(path, rows):
    Path(path).write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")


def redshank(*arguments, fails=False):
    [script] = entry_points(group="console_scripts", name="redshank")
    run = CliRunner().invoke(script.load(), list(map(str, arguments)), catch_exceptions=False)
    assert bool(run.exit_code) == fails, run.stderr
    return run


def json_lines(text):
    return list(map(json.loads, text.splitlines()))


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not (outcome := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.05)
    return outcome


class Api:
    def __init__(self, client, keys):
        self.client, self.keys = client, keys

    def ask(self, method, path, body=None, key="admin"):
        headers = {"Authorization": f"Bearer {self.keys[key]}"}
        return self.client.request(method, path, json=body, headers=headers)

    def get(self, path):
        return self.ask("GET", path).raise_for_status().json()

    def post(self, path, body, key="admin"):
        return self.ask("POST", path, body, key).raise_for_status()

    def send(self, messages):
        self.post("/v1/messages", {"messages": messages}, "platform")
        return self.settled()

    def settled(self):
        """The status, once all is scored."""
        wait_for(lambda: not self.get("/v1/status")["pending"])
        return self.get("/v1/status")

    def alerts(self):
        return {alert["conversation"]: alert for alert in self.get("/v1/alerts")["alerts"]}


@contextmanager
def serving(db, keys, *options, launch=("-m", "redshank")):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    arguments = ["serve", "--db", db, "--port", port, "--model", STORED / "models/signs", *options]
    environment = os.environ | {"REDSHANK_WEBHOOK_SECRET": WEBHOOK_SECRET}
    with (
        subprocess.Popen([sys.executable, *launch, *map(str, arguments)], env=environment) as run,
        httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=60, trust_env=False) as client,
    ):

        def is_up():
            assert run.poll() is None, "the service has stopped"
            with suppress(httpx.TransportError):
                return client.get("/healthz").is_success

        try:
            wait_for(is_up)
            yield Api(client, keys)
        finally:
            run.terminate()


@contextmanager
def webhook(status):
    """Gives its URL, and the events that it is sent, by their `webhook-id`."""
    events = {}

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["content-length"]))
            events[self.headers["webhook-id"]] = json.loads(body)
            self.send_response(status)
            self.end_headers()

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", events
        finally:
            server.shutdown()


def postgres_programs():
    found = [*Path("/usr/lib/postgresql").glob("*/bin/initdb"), shutil.which("initdb")]
    return Path(found[0]).resolve().parent if found[0] and os.name == "posix" else None


@contextmanager
def postgres():
    """The URL of an empty database, on a Unix socket in a private folder."""
    user = "nobody" if os.geteuid() == 0 else None  # PostgreSQL refuses to run as root.
    with tempfile.TemporaryDirectory() as folder:

        def run(program, *arguments):
            command = [postgres_programs() / program, "-D", "data", *arguments]
            subprocess.run(command, cwd=folder, user=user, check=True, stdout=subprocess.DEVNULL)

        if user:
            shutil.chown(folder, user)
        run("initdb", "-U", "redshank", "-A", "trust", "-EUTF8", "--no-locale", "--no-sync")
        run("pg_ctl", "start", "--wait", "--log", "log", "-o", f"-F -h '' -k {folder}")
        try:
            yield f"postgresql://redshank@/postgres?host={folder}"
        finally:
            run("pg_ctl", "stop", "--wait", "--mode", "immediate")
