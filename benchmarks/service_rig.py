"""Throw-away servers on loopback, for the service's benchmarks and tests."""

import multiprocessing
import os
import runpy
import shutil
import socket
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from pathlib import Path
from typing import Any

import httpx
import psycopg

from redshank.service.store import access
from redshank.service.store.opening import connect

ROLES = ("ingest", "reviewer", "admin")
Answer = tuple[int, dict[str, str], bytes]
"""A status, headers and a body."""


def wait_for(condition: Callable[[], Any], seconds: float = 120, pause: float = 0.05) -> Any:
    deadline = time.monotonic() + seconds
    while not (outcome := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"Gave up waiting after {seconds} s.")
        time.sleep(pause)
    return outcome


def postgres_programs() -> Path | None:
    found = [shutil.which("initdb"), *sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))]
    return next((Path(path).resolve().parent for path in reversed(found) if path), None)


class Postgres:
    """A PostgreSQL server that listens only on a Unix socket in its own private folder."""

    def __init__(self, programs: Path, folder: Path) -> None:
        self._programs, self._folder = programs, folder
        self._names = count()
        # PostgreSQL refuses to run as root.
        self._user = "nobody" if os.geteuid() == 0 else None
        if self._user:
            shutil.chown(folder, self._user)

    @classmethod
    @contextmanager
    def running(cls, programs: Path, *, fsync: bool = True) -> Iterator["Postgres"]:
        with tempfile.TemporaryDirectory() as folder:
            server = cls(programs, Path(folder))
            server._run("initdb", "-U", "redshank", "-A", "trust", "-EUTF8", "--no-locale", "-N")
            settings = f"listen_addresses = ''\nunix_socket_directories = '{folder}'\n"
            Path(folder, "data/postgresql.auto.conf").write_text(f"{settings}fsync = {fsync}\n")
            server.start()
            try:
                yield server
            finally:
                server.crash()

    def start(self) -> None:
        self._run("pg_ctl", "start", "--wait", "--log", "log")

    def crash(self) -> None:
        """Stop with no checkpoint, so that the next start has to recover."""
        self._run("pg_ctl", "stop", "--wait", "--mode", "immediate")

    def new_database(self) -> str:
        name = f"db{next(self._names)}"
        with psycopg.connect(self._url("postgres"), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return self._url(name)

    def _url(self, name: str) -> str:
        return f"postgresql://redshank@/{name}?host={self._folder}"

    def _run(self, program: str, *arguments: str) -> None:
        command = [self._programs / program, "-D", "data", *arguments]
        subprocess.run(
            command, cwd=self._folder, user=self._user, check=True, stdout=subprocess.DEVNULL
        )


def make_keys(db: str) -> dict[str, dict[str, str]]:
    """The headers for a new key of each role."""
    with closing(connect(db)) as database, database.writing() as connection:
        keys = {role: access.create_key(connection, role, role) for role in ROLES}
    return {role: {"Authorization": f"Bearer {key}"} for role, key in keys.items()}


class Server:
    """A `redshank serve` process, which keeps its port when it is started again."""

    def __init__(self, db: str, options: Sequence[str] = (), **environment: str) -> None:
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        self._command = [sys.executable, "-m", "redshank", "serve", "--db", db, *options]
        self._command += ["--port", str(port)]
        self._environment = os.environ | environment
        self._log = tempfile.TemporaryFile("a+", encoding="utf-8")  # noqa: SIM115
        self.client = httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=60, trust_env=False)
        self.start()

    def start(self) -> None:
        self.process = subprocess.Popen(self._command, env=self._environment, stderr=self._log)

    def has_stopped(self) -> bool:
        return self.process.poll() is not None

    def wait(self) -> None:
        def is_up() -> bool:
            if self.has_stopped():
                raise RuntimeError(f"The server has stopped:\n{self.log()}")
            try:
                return self.client.get("/healthz").is_success
            except httpx.TransportError:
                return False

        wait_for(is_up)

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()

    def close(self) -> None:
        self.kill()
        self.client.close()
        self._log.close()

    def log(self) -> str:
        self._log.seek(0)
        return self._log.read()

    def alerts(self, headers: dict[str, str], cursor: str | None = "") -> list[dict[str, Any]]:
        found = []
        while cursor is not None:
            page = self.client.get("/v1/alerts", params={"cursor": cursor}, headers=headers).json()
            found += page["alerts"]
            cursor = page["next"]
        return found

    def settled(self, headers: dict[str, str], seconds: float = 600) -> dict[str, Any]:
        """The status, once nothing is left to score."""

        def status() -> dict[str, Any] | None:
            answer = self.client.get("/v1/status", headers=headers)
            return answer.json() if answer.is_success and not answer.json()["pending"] else None

        return wait_for(status, seconds, pause=0.1)


class ForkedServer(Server):
    """Each start is forked from a process that has done the imports, which are most of its cost.
    It opens the database and the model for itself, and keeps no log."""

    def start(self) -> None:
        context = multiprocessing.get_context("forkserver")
        context.set_forkserver_preload(["benchmarks.service_warm", "benchmarks.alerts"])
        self._fork = context.Process(target=_run, args=(self._command[2:], self._environment))
        self._fork.start()

    def has_stopped(self) -> bool:
        return not self._fork.is_alive()

    def kill(self) -> None:
        self._fork.kill()
        self._fork.join()


def _run(command: list[str], environment: dict[str, str]) -> None:
    os.environ.update(environment)
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stderr.fileno())
    sys.argv = command
    runpy.run_module(command[0])


@contextmanager
def receiver(answer: Callable[[str, Any, bytes], int | Answer]) -> Iterator[str]:
    """A web server that gives each POST `answer(path, headers, body)`. Gives its URL."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            size = int(self.headers["content-length"])
            if len(body := self.rfile.read(size)) == size:
                given = answer(self.path, self.headers, body)
                status, headers, content = (given, {}, b"") if isinstance(given, int) else given
                self.send_response(status)
                for name, value in {"Location": "/moved", **headers}.items():
                    self.send_header(name, value)
                self.end_headers()
                with suppress(ConnectionError):
                    self.wfile.write(content)

        def log_message(self, *_: Any) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
