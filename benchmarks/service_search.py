"""Times searches among many cases, against the first page of the queue in the same run."""

import argparse
import random
import re
import tempfile
import time
from collections.abc import Callable
from contextlib import closing
from functools import partial
from itertools import islice
from types import SimpleNamespace
from typing import Any

import msgspec
from fastapi.testclient import TestClient
from sqlalchemy import Connection, insert

from benchmarks.service_rig import Postgres, make_keys, postgres_programs
from redshank.chat.model import ChatModel
from redshank.records import Assessment, Lead
from redshank.service.running import Options, Service
from redshank.service.store import filing, schema
from redshank.service.store.audit import iso
from redshank.service.store.facets import facets_of
from redshank.service.store.opening import connect
from redshank.service.web.app import create_app

_DAY = 24 * 60 * 60
_TRIES = 7


def searches() -> list[str]:
    """Dismissed cases alone have `gift`, so some pairs of common values
    never meet. Those are the slowest searches, which read all of a facet and find nothing."""
    day = iso(time.time() - 100 * _DAY)[:10]
    return [
        *("author=u77", "author=nobody", "conversation=c77", "claimant=reviewer"),
        *("status=escalated", "kind=report", "sign=secrecy", "language=ar", f"since={day}"),
        f"sign=age&language=en&since={day}&until={day}",
        "author=u77&status=open&language=en",
        "sign=gift&status=open",
        f"sign=gift&status=open&language=en&kind=chat&until={day}",
    ]


def fill(connection: Connection, count: int) -> None:
    """A year of cases, written straight to the tables: scoring so many would take an hour."""
    rng, now = random.Random(0), time.time()
    places: dict[bytes, dict[str, Any]] = {}
    numbers = iter(range(1, count + 1))
    while some := list(islice(numbers, 5_000)):
        rows = [_case(number, now - 365 * _DAY * (1 - number / count), rng) for number in some]
        keys = {number: f"c{number}" for number in some}
        chats = [
            {"id": number, "digest": schema.digest(key), "key": key, "received": 40, "held": False}
            for number, key in keys.items()
        ]
        connection.execute(insert(schema.conversations), chats)
        connection.execute(insert(schema.cases), rows)
        facets = [
            {"facet": facet, "case_id": row["id"]}
            for row in rows
            for facet in facets_of(SimpleNamespace(**row))  # type: ignore[arg-type]
        ]
        connection.execute(insert(schema.facets), facets)
        for row in (row for row in rows if row["status"] == "open"):
            first = {"subject": row["subject"], "first_case": row["id"], "priority": row["risk"]}
            places.setdefault(row["subject"], first | {"people": 1, "open_cases": 0})
            places[row["subject"]]["open_cases"] += 1
    connection.execute(insert(schema.subjects), list(places.values()))
    if connection.dialect.name == "postgresql":
        connection.exec_driver_sql("ANALYZE")  # As autovacuum would have.


def _case(number: int, opened: float, rng: random.Random) -> dict[str, Any]:
    status = rng.choices(["open", "escalated", "dismissed"], [45, 5, 50])[0]
    signs = ["age", rng.choice(["secrecy", "isolation"]), *["gift"] * (status == "dismissed")]
    author, why = f"u{rng.randrange(50_000)}", "Shows several signs to one person. " * 4
    lead = Lead(author, "b", 20, False, dict.fromkeys(signs, 20), explanation=why)
    facts = f"c{number}", 40, True, 20, rng.uniform(0.5, 0.89), author, True, None, False, False
    language = rng.choices(["en", "es", "ar"], [90, 9, 1])[0]
    assessment = Assessment(*facts, (lead,), languages=(language,), explanation=why)
    is_claimed = status == "open" and rng.random() < 0.001
    return filing.columns(assessment) | {
        **{"id": number, "conversation_id": number, "status": status, "revision": 1},
        **{"opened_at": opened, "changed_at": opened, "model": "m", "lines_at_opening": 40},
        "kind": rng.choices(["chat", "report"], [9, 1])[0],
        "assessment": msgspec.to_builtins(assessment),
        "account_result": None,
        "claimed_by": 2 if is_claimed else None,
        "claimed_until": time.time() + _DAY if is_claimed else None,
    }


def measure(db: str, count: int, clock: Callable[[], float]) -> None:
    keys = make_keys(db)["reviewer"]
    with closing(connect(db)) as database:
        with database.writing() as connection:
            fill(connection, count)
        client = TestClient(create_app(Service(database, ChatModel.load(), Options())))
        csrf = re.findall(r'name="csrf" value="(\w+)"', client.get("/sign-in").text)[0]
        client.post("/sign-in", data={"key": keys["Authorization"].split()[1], "csrf": csrf})
        get = partial(client.get, headers=keys)

        def seconds(path: str) -> float:
            start = clock()
            get(path).raise_for_status()
            return clock() - start

        for query in searches():
            # In turns, so that all three meet the same load on the machine.
            paths = "/", f"/search?{query}", f"/v1/alerts?{query}"
            rounds = [list(map(seconds, paths)) for _ in range(_TRIES)]
            queue, page, api = map(min, zip(*rounds, strict=True))
            found = len(get(paths[2]).json()["alerts"])
            ratios = f"console {page / queue:.2f}x, API {api / queue:.2f}x"
            print(f"  {query}: {found} found; {ratios} the queue's {1000 * queue:.0f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", type=int, default=100_000)
    count = parser.parse_args().cases
    print(f"SQLite, {count:,} cases, least processor time of {_TRIES}:")
    with tempfile.TemporaryDirectory() as folder:
        measure(f"{folder}/search.db", count, time.process_time)
    if (programs := postgres_programs()) is None:
        raise SystemExit("The rest needs PostgreSQL's programs.")
    print(f"PostgreSQL, least elapsed time of {_TRIES}:")
    with Postgres.running(programs, fsync=False) as postgres:
        measure(postgres.new_database(), count, time.perf_counter)


if __name__ == "__main__":
    main()
