"""What later schemas add works on what 0.1.0 stored."""

import shutil
from contextlib import closing
from dataclasses import replace
from urllib.parse import urlencode

import psycopg
import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from benchmarks.service_rig import make_keys
from redshank import Message
from redshank.service.running import Options, Service
from redshank.service.store import retention, schema
from redshank.service.store.opening import VERSION_TABLE, connect
from tests.accounts.talk import to_many
from tests.release import talk
from tests.release.programs import STORED
from tests.service.site import Site, expire


@pytest.fixture
def upgraded(db, chat_model):
    if "://" in db:
        with psycopg.connect(db) as connection:
            connection.execute((STORED / "databases/redshank.sql").read_bytes())
    else:
        shutil.copy(STORED / "databases/redshank.db", db)
    with closing(connect(db)) as database:
        yield Site(Service(database, chat_model, Options()), make_keys(db), db)


def test_old_lines_tell_a_resend_from_an_edit_with_or_without_their_text(upgraded):
    chats = {key: talk.SERVED[key] for key in ("open", "dismissed", "expired")}
    sent = [Message(**fields) for fields in talk.halves(chats)[0]]
    with upgraded.database.writing() as connection:
        retention.configure(connection, unmarked_days=0, marked_days=0)
    expire(upgraded, 1)
    before = upgraded.status()["received"]
    firsts = {message.conversation: message for message in reversed(sent)}.values()
    edits = [replace(message, text=f"{message.text} then") for message in firsts]
    upgraded.send([*sent, *edits, *sent, *edits])
    assert upgraded.status()["received"] == before + 3
    assert [row.edits for row in upgraded.rows(schema.messages) if row.edits] == [1] * 3


def test_an_old_shadow_alert_opens_at_the_first_start(upgraded):
    case = upgraded.get(upgraded.case("shadowed"))
    assert (case["status"], case["author"], case["relayed"]) == ("open", "hal", False)


def test_an_old_escalation_needs_an_admin_to_undo(upgraded):
    answer = upgraded.post(f"{upgraded.case('escalated')}/decisions", decision="dismiss", note="x")
    assert answer.status_code == 403


def test_old_cases_can_be_found_reported_and_joined_by_another_suspects(upgraded):
    for alert in upgraded.alerts():
        filters = {name: alert[name] for name in ("author", "conversation", "status", "kind")}
        query = urlencode(filters | {"sign": alert["signs"][0], "date": alert["opened"][:10]})
        assert upgraded.get(f"/v1/alerts?{query}")["alerts"] == [alert]
    old = upgraded.get(upgraded.case("open"))
    upgraded.report("x", old["author"], "open")
    upgraded.report("x", "another", "open")
    case = upgraded.get(f"/v1/cases/{old['id']}")
    assert (case["reporters"], case["same_conversation"][0]["author"]) == (1, "another")
    assert upgraded.status()["health"]["arrivals"]["last"]
    with upgraded.database.reading() as connection:
        context = MigrationContext.configure(connection, opts={"version_table": VERSION_TABLE})
        assert compare_metadata(context, schema.metadata) == []


def test_old_cases_are_chats_and_an_accounts_case_takes_a_new_id(upgraded):
    assert {alert["kind"] for alert in upgraded.alerts()} == {"chat"}
    used = {row.case_id for row in upgraded.rows(schema.audit)} - {None}
    upgraded.feed(to_many())
    [case] = [alert for alert in upgraded.alerts() if alert["kind"] == "account"]
    assert case["id"] > max(used)
    assert all(upgraded.rows(table) for table in (schema.notes, schema.leads, schema.outbox))
