"""What the commands that open the service's database share."""

import shlex
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING

import click

from redshank.errors import RedshankError

if TYPE_CHECKING:
    from redshank.service.store.database import Database

db_option = click.option(
    "--db",
    default="redshank.db",
    show_default=True,
    envvar="REDSHANK_DB",
    show_envvar=True,
    metavar="FILE_OR_URL",
    help="An SQLite file, or a postgresql:// URL.",
)


def spelled(location: str) -> str:
    """The --db option as it can be printed. A URL is hidden, since it can hold a password."""
    return f"--db {'URL' if '://' in location else shlex.quote(location)}"


@contextmanager
def opened(location: str, *, create: bool = True) -> Iterator["Database"]:
    from redshank.service.logs import describe
    from redshank.service.store.database import UNAVAILABLE
    from redshank.service.store.opening import connect

    with closing(connect(location, create=create)) as database:
        try:
            yield database
        except UNAVAILABLE as error:
            raise RedshankError(
                f"{database.name} is down, full or busy ({describe(error)}). Run this again."
            ) from None
