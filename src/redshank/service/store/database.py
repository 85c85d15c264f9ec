"""Connections, transactions and locks: all that differs between SQLite and PostgreSQL."""

import os
import threading
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from enum import IntEnum
from pathlib import Path
from typing import Any, TypeVar

from filelock import FileLock, Timeout
from sqlalchemy import URL, Connection, Engine, Table, create_engine, event, text
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.exc import DBAPIError, InterfaceError, OperationalError
from sqlalchemy.exc import TimeoutError as PoolTimeout

Item = TypeVar("Item")

UNAVAILABLE = (OperationalError, InterfaceError, PoolTimeout, Timeout)
"""The database is down, full or busy. The same work may succeed later."""

_WAIT_SECONDS = 30
_QUICK_REBUILD_BYTES = 500_000_000
_WRITER_PRAGMAS = (
    # A statement with many rows keeps the pages that it changes, by default in a temporary file.
    "temp_store=MEMORY",
    "cache_size=-16000",
    # A batch changes hundreds of index pages, and the next one changes many of them again.
    "wal_autocheckpoint=8000",
)
_LOCKS = 0x5265_6473 << 32
"""Sets our advisory locks apart from those of other programs in the same database."""
_LOCK_CONVERSATIONS = text(
    "SELECT id FROM conversations WHERE id = ANY(CAST(:ids AS bigint[])) ORDER BY id FOR UPDATE"
)


class Lock(IntEnum):
    """The named locks. They are below zero, since a conversation's claim takes its id."""

    SCHEMA = -1
    CASES = -2
    SIGN_IN = -3


class Database(ABC):
    name: str
    """Fit to print: it has no password."""
    engine: Engine

    @abstractmethod
    def reading(self) -> AbstractContextManager[Connection]:
        """A transaction that sees one moment."""

    @abstractmethod
    def writing(self) -> AbstractContextManager[Connection]:
        """A transaction that is on disk once it has ended."""

    @abstractmethod
    def claiming(self, ids: Sequence[int], most: int) -> AbstractContextManager[list[int]]:
        """Claim up to `most` of these conversations that no other thread or process is scoring."""

    @abstractmethod
    def purge(self, *, rebuild: bool) -> bool:
        """Clear deleted rows out of the files. False if another connection was in the way."""

    def is_quick_to_rebuild(self) -> bool:
        """Whether a rebuild is short enough to start unasked, since writers wait for it."""
        return True

    def close(self) -> None:
        self.engine.dispose()


class SQLite(Database):
    def __init__(self, path: Path) -> None:
        self.name = str(path)
        self.path = path = path.resolve()
        # SQLite gives its -wal and -shm files the permissions of this one.
        if not path.exists():
            os.close(os.open(path, os.O_CREAT | os.O_WRONLY, 0o600))
        elif path.is_file() and not path.stat().st_size:
            path.chmod(0o600)
        # Before 3.51.3, SQLite can corrupt a file that two connections write and checkpoint at
        # once, so writers take turns here.
        self._threads = threading.Lock()
        self._processes = FileLock(f"{path}-lock", mode=0o600, thread_local=False)
        self._scorer = FileLock(f"{path}-scoring", mode=0o600, thread_local=False, blocking=False)
        self._claims: set[int] = set()
        self._claims_lock = threading.Lock()
        self.engine = create_engine(
            URL.create("sqlite", database=str(path)),
            connect_args={"timeout": _WAIT_SECONDS, "isolation_level": None},
            hide_parameters=True,
            pool_size=8,
            max_overflow=-1,
        )
        event.listen(self.engine, "connect", self._prepare)
        self._writer: Connection | None = None

    @staticmethod
    def _prepare(connection: Any, _: Any) -> None:
        for pragma in ("synchronous=FULL", "secure_delete=ON", "foreign_keys=ON"):
            connection.execute(f"PRAGMA {pragma}")

    @contextmanager
    def _with_writer(self) -> Iterator[Connection]:
        """One connection does all the writing, since each write empties the others' caches."""
        is_new = self._writer is None
        writer = self._writer = self._writer or self.engine.connect()
        try:
            with writer.begin():
                for pragma in _WRITER_PRAGMAS if is_new else ():
                    writer.exec_driver_sql(f"PRAGMA {pragma}")
                yield writer
        except DBAPIError:
            # After a failed commit, SQLAlchemy sends no rollback, and SQLite may still be locked.
            self._close_writer()
            raise

    def _close_writer(self) -> None:
        if writer := self._writer:
            self._writer = None
            writer.invalidate()
            writer.close()

    @contextmanager
    def alone(self) -> Iterator[Connection]:
        """The only connection that may write, with no transaction begun."""
        if not self._threads.acquire(timeout=_WAIT_SECONDS):
            raise Timeout(self.name)
        try:
            turn = self._processes.acquire(timeout=_WAIT_SECONDS, poll_interval=0.002)
            with turn, self._with_writer() as connection:
                yield connection
        finally:
            self._threads.release()

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        with self.engine.connect() as connection:
            connection.exec_driver_sql("BEGIN")
            yield connection

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        with self.alone() as connection:
            connection.exec_driver_sql("BEGIN IMMEDIATE")
            yield connection

    @contextmanager
    def claiming(self, ids: Sequence[int], most: int) -> Iterator[list[int]]:
        # Processes take turns, or one's unfinished round would pass for a crash with the other.
        claimed: list[int] = []
        with self._claims_lock, suppress(Timeout):
            if free := [id_ for id_ in ids if id_ not in self._claims][:most]:
                self._scorer.acquire()
                self._claims.update(claimed := free)
        try:
            yield claimed
        finally:
            if claimed:
                with self._claims_lock:
                    self._claims.difference_update(claimed)
                    self._scorer.release()

    def purge(self, *, rebuild: bool) -> bool:
        with self.alone() as connection:
            if rebuild:
                # secure_delete misses the copies that a row left behind when its page was split.
                connection.exec_driver_sql("PRAGMA temp_store=FILE")  # It makes a whole copy.
                try:
                    connection.exec_driver_sql("VACUUM")
                finally:
                    connection.exec_driver_sql("PRAGMA temp_store=MEMORY")
            connection.exec_driver_sql(f"PRAGMA busy_timeout={10_000 if rebuild else 1_000}")
            busy = connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").one()[0]
            connection.exec_driver_sql(f"PRAGMA busy_timeout={_WAIT_SECONDS * 1000}")
        return not busy

    def is_quick_to_rebuild(self) -> bool:
        return self.path.stat().st_size <= _QUICK_REBUILD_BYTES

    def close(self) -> None:
        if self._threads.acquire(timeout=1):  # A thread that is still writing keeps its connection.
            self._close_writer()
            self._threads.release()
        super().close()


class PostgreSQL(Database):
    def __init__(self, url: URL) -> None:
        self.name = url.set(query={}).render_as_string(hide_password=True)
        # Without these, a server that vanishes would hang a connection for hours.
        patience = {"connect_timeout": "10", "keepalives_idle": "30", "tcp_user_timeout": "60000"}
        self.engine = create_engine(
            url.set(drivername="postgresql+psycopg", query={**patience, **url.query}),
            connect_args={"client_encoding": "utf8", "prepare_threshold": None},
            isolation_level="READ COMMITTED",
            hide_parameters=True,
            pool_pre_ping=True,
            pool_size=8,
            max_overflow=16,
        )
        event.listen(self.engine, "connect", self._prepare)

    @staticmethod
    def _prepare(connection: Any, _: Any) -> None:
        connection.execute(
            "SELECT set_config('synchronous_commit', 'on', false) "
            "WHERE current_setting('synchronous_commit') = 'off'"
        )
        # A frozen process must not keep its locks and claims for ever.
        connection.execute("SET idle_in_transaction_session_timeout = '5min'")
        # The rows in use are in memory. The default would read a young table whole for a few keys.
        connection.execute("SET random_page_cost = 1.1")
        connection.commit()

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        with self.engine.connect() as connection:
            yield connection.execution_options(isolation_level="REPEATABLE READ")

    def writing(self) -> AbstractContextManager[Connection]:
        return self.engine.begin()

    @contextmanager
    def claiming(self, ids: Sequence[int], most: int) -> Iterator[list[int]]:
        # A claim ends with its connection, so a killed process delays nothing.
        claim = text(
            "SELECT id FROM unnest(CAST(:ids AS bigint[])) AS id "
            "WHERE pg_try_advisory_xact_lock(:base + id) LIMIT :most"
        )
        with self.engine.begin() as connection:
            yield list(connection.scalars(claim, {"ids": list(ids), "base": _LOCKS, "most": most}))

    def purge(self, *, rebuild: bool) -> bool:
        """Do nothing: autovacuum frees deleted rows for reuse, and nothing overwrites them."""
        return True


def lock(connection: Connection, name: Lock) -> None:
    """Take a lock until the transaction ends. On SQLite, a writer is alone already."""
    if connection.dialect.name == "postgresql":
        connection.execute(text("SELECT pg_advisory_xact_lock(:key)"), {"key": _LOCKS + name})


def lock_conversations(connection: Connection, ids: Iterable[int]) -> None:
    if connection.dialect.name == "postgresql":
        connection.execute(_LOCK_CONVERSATIONS, {"ids": list(ids)})


def upsert(connection: Connection, table: Table) -> sqlite.Insert | postgresql.Insert:
    """An INSERT that can say what to do on a conflict."""
    return sqlite.insert(table) if connection.dialect.name == "sqlite" else postgresql.insert(table)


def chunks(items: Sequence[Item], size: int = 5_000) -> Iterator[Sequence[Item]]:
    """Cut `items` into runs, by default short enough for one statement's parameters."""
    return (items[start : start + size] for start in range(0, len(items), size))
