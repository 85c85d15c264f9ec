"""Opens the database that --db names, and brings its schema up to date."""

from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from filelock import Timeout
from sqlalchemy import URL, Connection, inspect, make_url
from sqlalchemy.exc import ArgumentError, DBAPIError

from redshank.errors import RedshankError
from redshank.service.store.database import Database, Lock, PostgreSQL, SQLite, lock

VERSION_TABLE = "redshank_version"


def connect(location: str, *, create: bool = True) -> Database:
    """Open the database and migrate it. Any number of processes may do this at once."""
    database = _database(location, create)
    try:
        _migrate(database)
    except BaseException as error:
        database.close()
        if isinstance(error, DBAPIError | Timeout):
            cause = str(getattr(error, "orig", "it is busy")).partition("\n")[0]
            raise RedshankError(f"Cannot open {database.name}: {cause}. Check --db.") from None
        raise
    return database


def _database(location: str, create: bool) -> Database:
    if "://" in location:
        try:
            url = make_url(location)
        except (ArgumentError, ValueError):
            url = URL.create("unknown")
        if url.get_backend_name() in ("postgres", "postgresql"):
            return PostgreSQL(url)
        location = url.database or "" if url.get_backend_name() == "sqlite" else ""
    if location in ("", ":memory:"):
        raise RedshankError("--db must be a file, or a URL such as postgresql://user@host/name.")
    path = Path(location).expanduser()
    if not (create or path.exists()):
        raise RedshankError(f"There is no database at {path}. Check --db.")
    return SQLite(path)


def _migrate(database: Database) -> None:
    config = Config()
    folder = Path(__file__).with_name("migrations")
    config.set_main_option("script_location", str(folder).replace("%", "%%"))
    steps = ScriptDirectory.from_config(config)
    if isinstance(database, SQLite):
        # Asked before the lock as well, so that a wrong file gets no lock file put beside it.
        with database.reading() as connection:
            _is_current(connection, steps, database.name)
    with database.writing() as connection:
        lock(connection, Lock.SCHEMA)
        if not _is_current(connection, steps, database.name):
            config.attributes.update(connection=connection, version_table=VERSION_TABLE)
            command.upgrade(config, "head")
    if isinstance(database, SQLite):
        with database.alone() as connection:
            connection.exec_driver_sql("PRAGMA journal_mode=WAL")


def _is_current(connection: Connection, steps: ScriptDirectory, name: str) -> bool:
    """Whether the schema is the latest. Raises if it cannot be brought up to date."""
    context = MigrationContext.configure(connection, opts={"version_table": VERSION_TABLE})
    if (current := context.get_current_revision()) is None:
        _check_new(connection, name)
    elif current not in {step.revision for step in steps.walk_revisions()}:
        raise RedshankError(f"{name} is from a newer Redshank. Upgrade Redshank.")
    return current == steps.get_current_head()


def _check_new(connection: Connection, name: str) -> None:
    if inspect(connection).get_table_names():
        raise RedshankError(f"{name} holds another program's tables. Give an empty database.")
    if connection.dialect.name == "postgresql":
        encoding = connection.exec_driver_sql("SHOW server_encoding").scalar()
        if encoding not in ("UTF8", "SQL_ASCII"):
            raise RedshankError(f"{name} has encoding {encoding}. Create it with ENCODING 'UTF8'.")
