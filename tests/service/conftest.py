import os
from contextlib import ExitStack, closing

import pytest

from benchmarks.service_rig import Postgres, make_keys, postgres_programs
from redshank.service.running import Options, Service
from redshank.service.store.opening import connect
from tests.service.site import Site


@pytest.fixture(scope="session")
def postgres():
    if os.name != "posix" or (programs := postgres_programs()) is None:
        give_up = pytest.fail if os.environ.get("CI") else pytest.skip
        give_up("the PostgreSQL tests need its initdb, on PATH or in /usr/lib/postgresql")
    with Postgres.running(programs, fsync=False) as server:
        yield server


@pytest.fixture(params=["sqlite", "postgresql"])
def db(request, tmp_path):
    """Where a new, empty database is."""
    if request.param == "sqlite":
        return str(tmp_path / "redshank.db")
    return request.getfixturevalue("postgres").new_database()


@pytest.fixture
def open_site(db, chat_model):
    """Each call stands for one more process on the same database."""
    keys = make_keys(db)
    with ExitStack() as stack:

        def open_one(model=chat_model, **options):
            database = stack.enter_context(closing(connect(db)))
            return Site(Service(database, model, Options(**options)), keys, db)

        yield open_one


@pytest.fixture
def site(open_site):
    return open_site()
