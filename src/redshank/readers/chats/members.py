"""The conversations of a thread that holds many. They are kept in the store, never in memory."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from redshank.readers.chats.drafts import EARLIEST, Thread
from redshank.scratch import Database

_MEMBERS = f"""
CREATE TABLE member (thread, key, rows, first, last, has_times, own, PRIMARY KEY (key, thread))
WITHOUT ROWID;
INSERT INTO member
SELECT thread, key, count(*), coalesce(min(nullif(at, {EARLIEST})), {-EARLIEST}), max(at),
    max(coalesce(instr(time, 'T'), 0)), NULL
FROM row WHERE key IS NOT NULL GROUP BY key, thread;
CREATE INDEX of_thread ON member (thread);
"""
_SHARED = """
SELECT thread, key, rows, first, last, has_times FROM member
WHERE key IN (SELECT key FROM member GROUP BY key HAVING count(*) > 1) ORDER BY thread
"""
_IN_SEVERAL = """
SELECT author FROM row CROSS JOIN scope USING (thread) WHERE author NOT NULL
GROUP BY author HAVING min(tag) < max(tag)
"""
_MOVE = """
UPDATE row SET thread = (
    SELECT coalesce(own, thread) FROM member WHERE member.key = row.key AND thread = row.thread
) WHERE key IS NOT NULL
"""


def split_shared(threads: list[Thread], database: Database) -> dict[Thread, Thread]:
    """Add a thread for each key that several tables have, since those may be copies of one chat.

    Gives the thread that each new one came from. That one keeps the digest of both.
    """
    database.executescript(_MEMBERS)
    origins: dict[Thread, Thread] = {}
    for number, key, rows, first, last, has_times in database.execute(_SHARED).fetchall():
        thread = replace(threads[number], title=key, id=key, keeps_id=True, holds_many=False)
        thread.number, thread.digest, thread.rows = len(threads), 0, rows
        thread.first, thread.last, thread.has_times = first, last, bool(has_times)
        threads[number].rows -= rows
        origins[thread] = threads[number]
        threads.append(thread)
        update = "UPDATE member SET own = ? WHERE key = ? AND thread = ?"
        database.execute(update, (thread.number, key, number))
    if origins:
        database.execute(_MOVE)
    return origins


def keys_in(thread: Thread, database: Database) -> Iterator[str]:
    query = "SELECT key FROM member WHERE thread = ? AND own IS NULL"
    return (key for (key,) in database.execute(query, (thread.number,)))


def namesakes(scopes: Mapping[int, str], database: Database) -> set[str]:
    """The authors that read as display names, and are in threads of more than one scope."""
    if len(set(scopes.values())) < 2:
        return set()
    database.execute("CREATE TABLE scope (thread INTEGER PRIMARY KEY, tag)")
    database.executemany("INSERT INTO scope VALUES (?, ?)", scopes.items())
    return {author for (author,) in database.execute(_IN_SEVERAL) if _is_a_name(author)}


def _is_a_name(author: str) -> bool:
    """`Sam`, `sam lee` or `さくら`, but not `sam`, `u17`, `Sam_Lee` or `sam@example.com`."""
    if re.search(r"[\d_@#:/]", author) and " " not in author:
        return False
    return any(map(str.isalpha, author)) and (" " in author or not author.islower())


def in_order_read(
    groups: Sequence[list[Thread]], origins: dict[Thread, Thread]
) -> list[list[Thread]]:
    """The groups that `split_shared` has not emptied, in the order in which they may claim keys."""
    kept = [group for group in groups if group[0].rows or not group[0].holds_many]
    return sorted(kept, key=lambda group: origins.get(group[0], group[0]).number)
