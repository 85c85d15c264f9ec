"""Rows that are written and read many at a time come back as they were given."""

import pytest
from sqlalchemy import event, select

from redshank.service.store import bulk, schema
from redshank.service.store.lookup import Lookup
from tests.service.site import alerting

AWKWARD = ["", "\0", "\uffff0", "'); --", "%s ? :a", '"\\u0000"', "[1]", "7", "null", "🦆\n"]


@pytest.mark.parametrize("count", [0, 1, 3, 513, 5_001])
def test_what_is_written_in_bulk_is_read_back_unchanged(site, count):
    chats = schema.conversations
    rows = [
        {
            "id": 2**40 + n,
            "digest": b"\0" + n.to_bytes(2),
            "key": (text := AWKWARD[n % len(AWKWARD)]),
            "received": n,
            "held": n % 2 == 0,
            "sources": [{text: 1 / 3}] if n % 3 else None,
        }
        for n in range(count)
    ]
    times = [{"id": row["id"], "heard_at": 1e9 + n / 7} for n, row in enumerate(rows)]
    query = select(*chats.c["id", "digest", "key", "received", "held", "sources"])
    lookup = Lookup.by(chats.c.digest, query.order_by(chats.c.id))
    with site.database.writing() as connection:
        bulk.insert(connection, chats, rows[::2])
        bulk.put(connection, chats, rows)
        bulk.update(connection, chats, times)
        found = lookup(connection, [row["digest"] for row in rows])
    assert [row._asdict() for row in found] == rows
    expected = [row | at | {"tag": None} for row, at in zip(rows, times, strict=True)]
    assert [row._asdict() for row in site.rows(chats)] == expected


def test_more_conversations_in_a_batch_and_a_round_take_no_more_statements(site):
    statements, counts = [], []
    event.listen(site.database.engine, "before_cursor_execute", lambda *a: statements.append(a[2]))
    for number in (2, 20):
        lines = [alerting(f"{number} {n}", f"a{number} {n}") for n in range(number)]
        site.feed([line for chat in lines for line in chat[:-1]])
        statements.clear()
        site.feed([chat[-1] for chat in lines])
        counts.append(len(statements))
    assert len(site.alerts()) == 22
    assert counts[0] == counts[1]
