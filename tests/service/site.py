"""A service that scores only when it is told to, with a client for each kind of caller."""

import json
import re
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path

import pytest
from click.testing import CliRunner
from fastapi.testclient import TestClient
from sqlalchemy import select

from benchmarks.service_rig import wait_for
from redshank.cli import main
from redshank.service.store import access, retention, schema
from redshank.service.web import server
from redshank.service.web.app import create_app
from tests.chat.talk import FIVE, said

_CAT = "import sys; sys.stdout.buffer.writelines(open(n, 'rb').read() for n in sys.argv[1:])"
_APPS = []
sqlite_only = pytest.mark.parametrize("db", ["sqlite"], indirect=True)


def run(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def erase(site, *arguments):
    return run("erase", "--db", site.db, *arguments)


def expire(site, days):
    retention.sweep(site.database, time.time() + days * 24 * 60 * 60)
    site.service.sweep()


def alerting(conversation="c", author="a", to="b", texts=FIVE):
    return said(author, texts, conversation, to=to)


def csrf_in(page):
    return re.search(r'name="csrf" value="(\w+)"', page.text)[1]


class Site:
    def __init__(self, service, keys, db):
        self.service, self.keys, self.db = service, keys, db
        self.database = service.database

    async def app(self, scope, receive, send):
        """One app stands in for every site's, since building it takes longer than most tests."""
        if not _APPS:
            _APPS.append(create_app(self.service))
        _APPS[0].state.service = self.service
        await _APPS[0](scope, receive, send)

    @cached_property
    def client(self):
        return TestClient(self.app, follow_redirects=False)

    def call(self, role, method, path, body=None):
        # Encoded here, since the client cannot encode a lone surrogate.
        content = None if body is None else json.dumps(body)
        headers = {**self.keys.get(role, {}), "Content-Type": "application/json"}
        return self.client.request(method, path, content=content, headers=headers)

    def get(self, path, role="admin"):
        return self.call(role, "GET", path).raise_for_status().json()

    def post(self, path, role="reviewer", **body):
        return self.call(role, "POST", path, body)

    def send(self, messages):
        return self.post("/v1/messages", "ingest", messages=[one.to_dict() for one in messages])

    def score(self):
        while self.service.score_round():
            pass

    def feed(self, messages):
        assert self.send(messages).status_code == 202
        self.score()

    def status(self):
        return self.get("/v1/status")

    def alerts(self):
        return self.get("/v1/alerts?limit=1000")["alerts"]

    def case(self, conversation="c", about=None):
        """The path of a conversation's case, or of its case `about` one author."""
        its = (one for one in self.alerts() if one["conversation"] == conversation)
        [number] = [one["id"] for one in its if about in (None, one["author"])]
        return f"/v1/cases/{number}"

    def report(self, reporter="b", reported="a", conversation="c", text="quokka", **more):
        fields = {"conversation": conversation, "reporter": reporter, "reported": reported}
        return self.post("/v1/reports", "ingest", **fields, text=text, **more)

    def decide(self, conversation, decision, about=None, **more):
        answer = self.post(f"{self.case(conversation, about)}/decisions", decision=decision, **more)
        assert answer.status_code == 204

    def add_key(self, name, role):
        with self.database.writing() as connection:
            self.keys[name] = {
                "Authorization": f"Bearer {access.create_key(connection, name, role)}"
            }

    def key(self, name):
        return self.keys[name]["Authorization"].removeprefix("Bearer ")

    def signed_in(self, name):
        client = TestClient(self.app, follow_redirects=False)
        form = {"key": self.key(name), "csrf": csrf_in(client.get("/sign-in"))}
        assert client.post("/sign-in", data=form).status_code == 303
        return client

    def rows(self, table):
        with self.database.reading() as connection:
            return connection.execute(select(table).order_by(*table.primary_key)).all()

    def stored(self):
        """Every value in every table."""
        return repr([self.rows(table) for table in schema.metadata.sorted_tables]).encode()

    def on_disk(self):
        """The bytes of SQLite's files. PostgreSQL makes no promise about its own."""
        if "://" in self.db:
            return self.stored()
        # Copied by another process: closing a file here would drop SQLite's locks on it.
        files = sorted(Path(self.db).parent.glob(Path(self.db).name + "*"))
        return subprocess.run(
            [sys.executable, "-Sc", _CAT, *files], capture_output=True, check=True
        ).stdout

    @contextmanager
    def serving(self):
        """A real server on loopback, with its background work running. Gives its address."""
        with server.bind("127.0.0.1", 0) as listener:
            running = server.server_for(self.service)
            thread = threading.Thread(target=running.run, args=([listener],))
            thread.start()
            try:
                wait_for(lambda: running.started, pause=0.01)
                yield server.address_of(listener)
            finally:
                running.should_exit = True
                thread.join()
