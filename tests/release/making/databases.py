"""A service's database on each store, and all that the release shows of it."""

import shutil
import sqlite3
import subprocess
from contextlib import closing

from redshank import Message
from redshank.service.store import inbox
from redshank.service.store.opening import connect
from tests.release import talk, visits
from tests.release.programs import (
    STORED,
    postgres,
    postgres_programs,
    redshank,
    serving,
    wait_for,
    webhook,
    write_lines,
)

YEAR = 365 * 24 * 60 * 60
ROLES = {"admin": "admin", "rita": "reviewer", "platform": "ingest", "gone": "reviewer"}


def make(out, scratch):
    import_files(STORED / "imports")
    db = scratch / "redshank.db"
    found = {"sqlite": fill(db)}
    (out / "redshank.db").unlink(missing_ok=True)
    with closing(sqlite3.connect(db)) as connection:
        connection.execute("VACUUM INTO ?", [str(out / "redshank.db")])
    shutil.copy(out / "redshank.db", db := scratch / "copy.db")
    record_tour(db, found["sqlite"])
    with postgres() as db:
        found["postgresql"] = fill(db)
        dump = [postgres_programs() / "pg_dump", "--inserts", "--no-owner", db]
        rows = subprocess.check_output(dump, encoding="utf-8").splitlines(keepends=True)
        kept = (row for row in rows if not row.startswith(("--", "\\", "\n")))
        (out / "redshank.sql").write_text("".join(kept), encoding="utf-8")
        record_tour(db, found["postgresql"])
    return found


def record_tour(db, record):
    record["seen"], _ = visits.tour(db, record["keys"], record["last_entry"])


def import_files(folder):
    folder.mkdir(exist_ok=True)
    for name in visits.IMPORTS:
        key = name.replace(".", "-")
        # The same words come twice, and must stay two lines.
        chat = talk.signs(f"{key}-a", f"{key}-b", *talk.PATTERN)
        rows = [
            {"conversation": key, **said, "time": f"2025-03-14T16:{at:02}:00"}
            | ({"id": str(at + 1)} if name.startswith("ids") else {})
            for at, said in enumerate(chat)
        ]
        if name.endswith(".jsonl"):
            write_lines(folder / name, rows)
        elif name.endswith(".csv"):
            table = [rows[0], *(row.values() for row in rows)]
            (folder / name).write_text("".join(",".join(cells) + "\n" for cells in table))
        else:
            chat = enumerate(talk.signs("Ned", "Bo", *talk.PATTERN))
            lines = (f"14/03/2025, 16:{at:02} - {x['author']}: {x['text']}\n" for at, x in chat)
            (folder / name).write_text("".join(lines))


def years_ago(years):
    """So that nothing stored lies in the future, and text is old enough for the default sweep."""
    clock = f"import time; now = time.time; time.time = lambda: now() - {years * YEAR}"
    return {"launch": ("-c", f"{clock}; from redshank.cli import main; main()")}


def fill(db):
    create = ("keys", "create", "--db", db)
    keys = {k: redshank(*create, "--name", k, "--role", v).stdout.strip() for k, v in ROLES.items()}
    redshank("keys", "revoke", "gone", "--db", db)
    chats = {key: talk.halves({key: halves})[0] for key, halves in talk.SERVED.items()}
    with serving(db, keys, **years_ago(3)) as api:
        api.send(chats.pop("expired"))
    with serving(db, keys, "--shadow", **years_ago(2)) as api:
        wait_for(lambda: "expire" in api.ask("GET", "/v1/audit").text)
        api.send(chats.pop("shadowed"))
    unscored = [Message(**message) for message in chats.pop("unscored")]
    keep = ("--keep-unmarked-days", 36_000, "--keep-marked-days", 36_500)
    with (
        webhook(500) as (url, events),
        serving(db, keys, "--webhook", url, *keep, **years_ago(1)) as api,
    ):
        for messages in chats.values():
            api.send(messages)
        visits.import_files(db, visits.IMPORTS[1:])
        api.settled()
        review(api)
        wait_for(lambda: len(events) == api.get("/v1/status")["undelivered"])
    redshank("erase", "--author", "bystander", "--db", db)
    visits.import_files(db, visits.IMPORTS[:1])
    # As a service leaves it that is stopped between accepting a batch and scoring it.
    with closing(connect(str(db))) as database, database.writing() as connection:
        inbox.receive(connection, [(message, inbox.identity(message)) for message in unscored])
        last_entry = connection.exec_driver_sql("SELECT max(id) FROM audit").scalar()
    return {"keys": keys, "last_entry": last_entry, "undelivered": events}


def review(api):
    cases = {key: f"/v1/cases/{alert['id']}" for key, alert in api.alerts().items()}
    for key, decision in (("open", "note"), ("escalated", "escalate"), ("dismissed", "dismiss")):
        body = {"decision": decision, "note": f"Rita's note on the {key} case"}
        api.post(f"{cases[key]}/reveal", {"lines": [1, 2]}, "rita")
        api.post(f"{cases[key]}/decisions", body, "rita")
    api.post(f"{cases['open']}/labels", {"line": 1, "labels": ["gift"]}, "rita")
    api.post(f"{cases['dismissed']}/labels", {"line": 3, "labels": []}, "rita")
    for key in ("escalated", "held"):
        api.post("/v1/holds", {"conversation": key, "held": True})
