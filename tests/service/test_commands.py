"""`keys`, `import`, and opening a database."""

import json
import os
import socket
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from redshank.output import json_line
from redshank.service.store import schema
from redshank.service.store.opening import VERSION_TABLE, connect
from tests.chat.talk import EXPOSURE, everyday, said
from tests.service.site import alerting, run, sqlite_only


def test_keys_are_shown_once_listed_and_revoked(site):
    result = run("keys", "create", "--db", site.db, "--role", "reviewer", "--name", "reviewer")
    [key] = result.stdout.splitlines()
    site.keys["new"] = {"Authorization": f"Bearer {key}"}
    assert site.get("/v1/alerts", "new") == {"alerts": [], "next": None}
    assert key.encode() not in site.on_disk()
    assert key not in run("keys", "list", "--db", site.db).output
    assert "Several" in run("keys", "revoke", "--db", site.db, "reviewer").stderr
    assert [run("keys", "revoke", "--db", site.db, 4).exit_code for _ in "ab"] == [0, 1]
    assert site.call("new", "GET", "/v1/alerts").status_code == 401
    listed = run("keys", "list", "--db", site.db, "--jsonl").stdout.splitlines()
    assert [bool(json.loads(line)["revoked"]) for line in listed] == [False, False, False, True]


def test_an_import_doubles_nothing_and_yields_to_live_traffic(open_site, tmp_path):
    site, file = open_site(max_backlog=1), tmp_path / "chats.jsonl"
    messages = [*said("b", ["ok", "ok"]), *alerting()]
    for some, summary in [
        (messages[:4], "Loaded 4"),
        (messages, "Loaded 3"),
        (messages, "Loaded 0"),
    ]:
        file.write_text("".join(json_line(message.to_dict()) for message in some))
        result = run("import", file, "--db", site.db)
        assert (result.exit_code, summary in result.stderr) == (0, True)
    site.feed(alerting("live"))
    [scanned] = map(json.loads, run("scan", file, "--jsonl").stdout.splitlines())
    case = site.get(site.case())
    assert (case["messages"], case["alert_line"]) == (7, scanned["alert_line"])
    assert case["sources"][-1] == scanned["source"]


@sqlite_only
@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such a name")
def test_a_file_whose_name_is_not_utf8_is_imported(site, tmp_path):
    (file := tmp_path / "caf\udce9.csv").write_text(f"author,text\nb,hello\na,{EXPOSURE}\n")
    assert run("import", file, "--db", site.db).exit_code == 0
    site.score()
    assert [alert["alert_line"] for alert in site.alerts()] == [2]


def test_migrations_build_the_schema_even_when_raced(db):
    with ThreadPoolExecutor(3) as pool:
        databases = list(pool.map(connect, [db] * 3))
    with databases[0].reading() as connection:
        context = MigrationContext.configure(connection, opts={"version_table": VERSION_TABLE})
        assert compare_metadata(context, schema.metadata) == []
    with databases[0].writing() as connection:
        connection.exec_driver_sql(f"UPDATE {VERSION_TABLE} SET version_num = '9999'")
    for database in databases:
        database.close()
    assert "newer Redshank" in run("keys", "list", "--db", db).stderr


@sqlite_only
@pytest.mark.skipif(os.name != "posix", reason="Windows has no owner-only mode")
def test_the_files_are_owner_only_and_synced(site, tmp_path):
    site.feed(everyday(2))
    modes = {file.name: file.stat().st_mode & 0o777 for file in tmp_path.iterdir()}
    endings = "", "-wal", "-shm", "-lock", "-scoring"
    assert modes == {f"redshank.db{end}": 0o600 for end in endings}
    with site.database.reading() as connection:
        assert connection.exec_driver_sql("PRAGMA synchronous").scalar() == 2


def test_postgresql_commits_are_synchronous_whatever_its_default(postgres):
    url = postgres.new_database() + "&options=-c%20synchronous_commit%3Doff"
    with closing(connect(url)) as database, database.writing() as connection:
        assert connection.exec_driver_sql("SHOW synchronous_commit").scalar() == "on"


def test_a_wrong_database_or_port_gets_one_line_and_is_left_alone(tmp_path):
    (chats := tmp_path / "chats.jsonl").write_text("precious\n" * 100)
    with closing(sqlite3.connect(foreign := tmp_path / "foreign.db")) as connection:
        connection.execute("CREATE TABLE messages (body)")
    before = chats.read_bytes(), foreign.read_bytes()
    for db, problem in [
        (chats, "not a database"),
        (foreign, "another program"),
        (tmp_path, "Cannot open"),
        (tmp_path / "typo.db", "no database"),
        (":memory:", "must be a file"),
        ("mysql://u:hunter2@h/d", "must be a file"),
        (f"postgresql://u:hunter2@/d?host={tmp_path}", "Cannot open"),
    ]:
        result = run("keys", "list", "--db", db)
        [line] = result.stderr.splitlines()
        assert (result.exit_code, problem in line, "hunter2" in line) == (1, True, False), line
    assert (chats.read_bytes(), foreign.read_bytes()) == before
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = run("serve", "--db", tmp_path / "typo.db", "--port", taken.getsockname()[1])
    assert "Choose another --port" in result.stderr
    assert sorted(tmp_path.iterdir()) == [chats, foreign]


def test_without_the_extra_a_command_says_what_to_install(tmp_path):
    program = "import sys; sys.modules['fastapi'] = None; import redshank.cli as c; c.main()"
    command = [sys.executable, "-c", program, "keys", "list"]
    result = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path)
    [line] = result.stderr.splitlines()
    assert "[serve]" in line
