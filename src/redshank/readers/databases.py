"""SQLite files as evidence. SQLite writes beside what it reads, so it only ever sees a copy."""

import shutil
import struct
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from itertools import islice, takewhile
from pathlib import Path
from typing import BinaryIO, NamedTuple

from redshank.readers.account import Account
from redshank.readers.files import InputFile
from redshank.readers.limits import MAX_LINE_LENGTH
from redshank.scratch import Database, no_room

_AGAIN = "Copy it again from the extraction, with its -wal file"
_LOG_MAGIC = (b"\x37\x7f\x06\x82", b"\x37\x7f\x06\x83")
_LOG_HEADER, _FRAME_HEADER = 32, 24
_STEPS_BETWEEN_SIGNALS = 100_000
# A view or a virtual table would run the file's own code.
_TABLES = "SELECT lower(name), sql FROM sqlite_master WHERE type = 'table' AND rootpage > 0"


class Evidence(NamedTuple):
    """A database as it is `now`. With a write-ahead `log`, `before` is the main file alone.

    `states` then gives the database as each of the log's transactions left it.
    """

    now: Database
    before: "Database | None" = None
    log: InputFile | None = None
    states: Callable[[], Iterator[Database]] = lambda: iter(())


def is_database(file: InputFile) -> bool:
    return file.head.startswith(b"SQLite format 3\0")


def is_log(file: InputFile) -> bool:
    return file.head.startswith(_LOG_MAGIC)


@contextmanager
def opened(file: InputFile, account: Account) -> Iterator[Evidence]:
    """Open a private copy of `file` and of its `-wal` file. Damage raises InputError."""
    import sqlite3

    with tempfile.TemporaryDirectory(prefix="redshank-") as folder, ExitStack() as stack:
        copy = Path(folder, "copy")
        page = int.from_bytes(file.head[16:18])
        page = 65_536 if page == 1 else page
        size = _copied(file, copy)
        damaged = file.error("is a database that is damaged or cut short", _AGAIN)
        if not page or size % page:
            raise damaged
        try:
            main = stack.enter_context(closing(_connect(copy, "immutable=1")))
            log, frames = _copied_log(file, copy, page, account)
            if log:
                now = stack.enter_context(closing(_connect(copy, "mode=ro")))
                yield Evidence(now, main, log, partial(_replayed, copy, page, frames))
            else:
                yield Evidence(main)
        except sqlite3.DatabaseError as error:
            code = getattr(error, "sqlite_errorcode", None)
            if code == sqlite3.SQLITE_INTERRUPT:
                raise KeyboardInterrupt from None
            raise no_room(str(error)) if code == sqlite3.SQLITE_FULL else damaged from None
        except UnicodeDecodeError:  # SQLite's own complaint can quote a damaged schema.
            raise damaged from None


def _copied(file: InputFile, path: Path) -> int:
    with path.open("wb") as copy:
        shutil.copyfileobj(file.stream, copy)
        return copy.tell()


def _copied_log(
    file: InputFile, copy: Path, page: int, account: Account
) -> tuple[InputFile | None, int]:
    """The file's own log, if it has one, and how many of its frames are sound."""
    with file.beside(f"{file.path.name}-wal") as log:
        if log is None or not log.head:
            return None, 0
        log.hash_source()
        size = _copied(log, copy.with_name(f"{copy.name}-wal"))
    # SQLite passes over such a log, or its broken end, without a word.
    is_own = is_log(log) and int.from_bytes(log.head[8:12]) == page and not page % 8
    sound, is_whole = (
        _sound_frames(copy.with_name(f"{copy.name}-wal"), page) if is_own else (0, False)
    )
    if not is_whole or (size - _LOG_HEADER) % (page + _FRAME_HEADER):
        problem = "is damaged or cut short, so the newest messages may be missing"
        account.problem(log.error(problem, "Copy it again from the extraction"))
    return log if is_own else None, sound


def _frames(log: BinaryIO, page: int) -> Iterator[bytes]:
    size = _FRAME_HEADER + page
    return takewhile(lambda frame: len(frame) == size, iter(partial(log.read, size), b""))


def _sound_frames(path: Path, page: int) -> tuple[int, bool]:
    """How many frames pass their checksums, and whether no transaction ends after those.

    The format is at sqlite.org/fileformat2.html. Frames with other salts are an earlier log's.
    """
    with path.open("rb") as log:
        header = log.read(_LOG_HEADER).ljust(_LOG_HEADER, b"\0")
        order = ">2I" if header[3] & 1 else "<2I"
        sums, sound = _checksum(header[:24], order, (0, 0)), 0
        is_sound = struct.pack(">2I", *sums) == header[24:]
        for frame in _frames(log, page):
            is_own = frame[8:16] == header[16:24]
            if is_sound := is_sound and is_own:
                sums = _checksum(frame[:8] + frame[_FRAME_HEADER:], order, sums)
                is_sound = struct.pack(">2I", *sums) == frame[16:_FRAME_HEADER]
            if is_own and not is_sound and any(frame[4:8]):
                return sound, False
            sound += is_sound
    return sound, True


def _checksum(data: bytes, order: str, sums: tuple[int, int]) -> tuple[int, int]:
    first, second = sums
    for one, other in struct.iter_unpack(order, data):
        first = (first + one + second) & 0xFFFFFFFF
        second = (second + other + first) & 0xFFFFFFFF
    return first, second


def _replayed(copy: Path, page: int, frames: int) -> Iterator[Database]:
    """The state after each transaction in a log's first `frames`. SQLite shows only the last."""
    replay, log_path = copy.with_name("replay"), copy.with_name(f"{copy.name}-wal")
    shutil.copyfile(copy, replay)
    last_page = copy.stat().st_size // page + frames + 1
    with log_path.open("rb") as log, replay.open("r+b", buffering=0) as pages:
        log.seek(_LOG_HEADER)
        for frame in islice(_frames(log, page), frames):
            if 0 < (number := int.from_bytes(frame[:4])) <= last_page:
                pages.seek((number - 1) * page)
                pages.write(frame[_FRAME_HEADER:])
            if any(frame[4:8]):  # The last frame of a transaction.
                with closing(_connect(replay, "immutable=1")) as state:
                    yield state


def lacks_its_log(file: InputFile) -> bool:
    """True for a database that keeps a write-ahead log, if there is none beside it."""
    with file.beside(f"{file.path.name}-wal") as log:
        return log is None and file.head[18:19] == b"\2"


def _connect(path: Path, parameter: str) -> Database:
    import sqlite3

    database = sqlite3.connect(f"{path.as_uri()}?{parameter}", uri=True)
    database.text_factory = lambda data: data.decode(errors="replace")
    database.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, 4 * MAX_LINE_LENGTH)
    database.set_progress_handler(lambda: None, _STEPS_BETWEEN_SIGNALS)  # For Ctrl-C.
    database.execute("PRAGMA trusted_schema = OFF")
    return database


def tables_in(database: Database) -> dict[str, str]:
    """The statement that made each table, by the table's name in small letters."""
    return {name: str(sql) for name, sql in database.execute(_TABLES)}


def columns_of(database: Database, table: str) -> set[str]:
    """In small letters. Empty if there is no such table."""
    if table.lower() not in tables_in(database):
        return set()
    rows = database.execute("SELECT lower(name) FROM pragma_table_info(?)", (table,))
    return {"rowid", *(name for (name,) in rows)}


def with_stand_ins(
    database: Database, tables: Mapping[str, Sequence[str]], only: Mapping[str, str] | None = None
) -> str:
    """A WITH clause that gives `tables` their columns, as NULL where this version lacks them.

    `only` has a condition for each table that is not wanted whole.
    """
    clauses = []
    for table, wanted in tables.items():
        present = columns_of(database, table)
        columns = (f"{name if name.lower() in present else 'NULL'} AS {name}" for name in wanted)
        source = f"FROM main.{table}" if present else "WHERE 0"
        if present and only and table in only:
            source += f" WHERE {only[table]}"
        clauses.append(f"{table} AS NOT MATERIALIZED (SELECT {', '.join(columns)} {source})")
    return f"WITH {', '.join(clauses)} "
