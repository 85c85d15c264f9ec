"""`redshank erase`: remove an author or a conversation from the service's database."""

import sys

import click

from redshank.cli.common import notice
from redshank.cli.database import db_option, opened
from redshank.errors import RedshankError
from redshank.readers.account import counted


@click.command()
@db_option
@click.option(
    "--author",
    "authors",
    multiple=True,
    metavar="KEY",
    help="Their messages, name, signs and cases, in every conversation. Can be repeated.",
)
@click.option(
    "--conversation",
    "conversations",
    multiple=True,
    metavar="KEY",
    help="All of it, with its case. Can be repeated.",
)
def erase(db: str, authors: tuple[str, ...], conversations: tuple[str, ...]) -> None:
    """Erase an author or a conversation for good, unless any part of it is on hold.

    It is safe while `serve` runs. An SQLite file is rewritten, and other writers wait for that.

    Example: redshank erase --db redshank.db --author u7
    """
    from redshank.service.store import erasure

    if not (authors or conversations):
        raise click.UsageError("Give --author KEY or --conversation KEY.")
    with opened(db, create=False) as database:
        with database.writing() as connection:
            erased = erasure.erase(connection, conversations, authors)
        # Even if nothing was found, so that running it again finishes an interrupted erasure.
        purged = database.purge(rebuild=True)
    if erased.conversations:
        notice(
            f"Erased {counted(erased.messages, 'message')} and {counted(erased.cases, 'case')} "
            f"from {counted(erased.conversations, 'conversation')}."
        )
    for unknown in erased.unknown:
        notice(f"error: The database has no {unknown}. Check the key, unless it was erased before.")
    if not purged:
        raise RedshankError(
            "Another program is reading the database, so its files still hold the erased text. "
            "Run this again when that has finished."
        )
    sys.exit(1 if erased.unknown else 0)
