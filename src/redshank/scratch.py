"""Temporary databases, for what may not fit in memory. Only the owner can read one."""

import marshal
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import fields
from operator import attrgetter
from typing import TYPE_CHECKING, Any, Generic, Self, TypeAlias, TypeVar

from redshank.errors import RedshankError
from redshank.records import Message

if TYPE_CHECKING:
    from sqlite3 import Connection

Database: TypeAlias = "Connection"
Value = TypeVar("Value")
Key = tuple[float | str | bytes, ...]
Entry = tuple[Key, Any]
"""Plain values, with their place in an order."""

packed_message = attrgetter(*(item.name for item in fields(Message)))
"""Gives a message's plain values, from which `Message(*values)` makes it again."""

KEYS_IN_MEMORY = 20_000
_SETTINGS = """
PRAGMA journal_mode = OFF;
PRAGMA synchronous = OFF;
PRAGMA temp_store = FILE;
"""
_BATCH_SIZE = 1 << 19
_ROW_SIZE = 200
_STEPS_BETWEEN_SIGNALS = 100_000


def scratch_database(schema: str, cache_megabytes: int = 4) -> Database:
    """Open a private, temporary database with `schema`. Use it inside `disk_errors`."""
    import sqlite3

    # With no name, SQLite makes a private file once its cache is full, and deletes it however the
    # process ends.
    database = sqlite3.connect("", check_same_thread=False)
    database.executescript(f"{_SETTINGS} PRAGMA cache_size = {-1000 * cache_megabytes}; {schema}")
    # Python sees Ctrl-C only while it runs, and one sort can take many minutes.
    database.set_progress_handler(lambda: None, _STEPS_BETWEEN_SIGNALS)
    return database


@contextmanager
def disk_errors() -> Iterator[None]:
    """Turn a temporary database's failure, most often a full disk, into an error for people."""
    import sqlite3

    try:
        yield
    except sqlite3.OperationalError as error:
        if error.sqlite_errorcode == sqlite3.SQLITE_INTERRUPT:
            raise KeyboardInterrupt from None
        raise no_room(str(error)) from None


def no_room(cause: str | None) -> RedshankError:
    return RedshankError(
        f"Cannot keep working data in the temporary folder ({cause}). "
        "Make room there, or name another folder in TMPDIR (on Windows, TMP)."
    )


class Shelf(Generic[Value]):
    """Plain values under keys of `width` parts. Values with one key keep the order given."""

    def __init__(self, width: int = 1) -> None:
        self._columns = ", ".join(f"key{number}" for number in range(width))
        self._places = ", ".join("?" * width)
        self._database = scratch_database(f"CREATE TABLE item ({self._columns}, value)")
        self._batch: list[tuple[Any, ...]] = []
        self._batch_size = 0
        self._is_indexed = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self._database.close()

    def add(self, key: Key, value: Value) -> None:
        # Unlike JSON, marshal gives back half an emoji as it was, so spans hold.
        packed = marshal.dumps(value)  # type: ignore[arg-type]
        self._batch.append((*key, packed))
        self._batch_size += len(packed) + _ROW_SIZE
        if self._batch_size > _BATCH_SIZE:
            self._flush()

    def extend(self, entries: Iterable[tuple[Key, Value]]) -> None:
        for key, value in entries:
            self.add(key, value)

    def __iter__(self) -> Iterator[Value]:
        """Every value, in the order of the keys."""
        return self._values(f"ORDER BY {self._columns}, rowid", ())

    def under(self, key: Key) -> Iterator[Value]:
        if not self._is_indexed:
            # Built late, since one sort costs less than keeping an index in order.
            self._flush()
            with disk_errors():
                self._database.execute(f"CREATE INDEX by_key ON item ({self._columns})")
            self._is_indexed = True
        return self._values(f"WHERE ({self._columns}) = ({self._places}) ORDER BY rowid", key)

    def _values(self, condition: str, key: Key) -> Iterator[Value]:
        self._flush()
        with disk_errors():
            for (packed,) in self._database.execute(f"SELECT value FROM item {condition}", key):
                yield marshal.loads(packed)

    def _flush(self) -> None:
        if self._batch:
            insert = f"INSERT INTO item VALUES ({self._places}, ?)"
            with disk_errors():
                self._database.executemany(insert, self._batch)
            self._batch, self._batch_size = [], 0


def text_key(text: str) -> bytes:
    """`text` as bytes for a key, since SQLite refuses a string that holds half an emoji."""
    return text.encode("utf-8", "surrogatepass")


class DiskDict(Generic[Value]):
    """A dict of strings or numbers that moves to disk as it grows. Writing stays cheap."""

    def __init__(self) -> None:
        self._recent: dict[str, Value] = {}
        self._database: Connection | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.clear()

    def __setitem__(self, key: str, value: Value) -> None:
        self._recent[key] = value
        if len(self._recent) > KEYS_IN_MEMORY:
            self._flush()

    def get(self, key: str) -> Value | None:
        if key in self._recent or self._database is None:
            return self._recent.get(key)
        with disk_errors():
            rows = self._database.execute("SELECT value FROM item WHERE key = ?", (text_key(key),))
            return next((value for (value,) in rows), None)

    def count(self) -> int:
        if self._database is None:
            return len(self._recent)
        with disk_errors():
            return int(self._flush().execute("SELECT count(*) FROM item").fetchone()[0])

    def values(self) -> Iterator[Value]:
        if self._database is None:
            yield from self._recent.values()
            return
        with disk_errors():
            yield from (value for (value,) in self._flush().execute("SELECT value FROM item"))

    def clear(self) -> None:
        if self._database:
            self._database.close()
        self._recent, self._database = {}, None

    def _flush(self) -> Database:
        schema = "CREATE TABLE item (key PRIMARY KEY, value) WITHOUT ROWID"
        self._database = self._database or scratch_database(schema)
        # In order, each page of the table is visited once.
        rows = ((text_key(key), self._recent[key]) for key in sorted(self._recent))
        with disk_errors():
            self._database.executemany("INSERT OR REPLACE INTO item VALUES (?, ?)", rows)
        self._recent = {}
        return self._database
