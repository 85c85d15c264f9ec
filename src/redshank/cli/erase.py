"""`redshank erase`: remove an author or a conversation from the service's database."""

import sys
from pathlib import Path

import click

from redshank.cli.common import model_option, notice
from redshank.cli.database import db_option, opened
from redshank.errors import RedshankError
from redshank.text import counted


@click.command()
@db_option
@click.option(
    "--author",
    "authors",
    multiple=True,
    metavar="KEY",
    help="Their messages, name, signs, account and cases, in every conversation. Can be repeated.",
)
@click.option(
    "--conversation",
    "conversations",
    multiple=True,
    metavar="KEY",
    help="All of it, with its case. Can be repeated.",
)
@click.option(
    "--overrule-cases",
    "overrule",
    is_flag=True,
    help="Erase even from open or escalated cases, and from alerts that have no case yet. "
    "The audit record notes it.",
)
@model_option
def erase(
    db: str,
    authors: tuple[str, ...],
    conversations: tuple[str, ...],
    overrule: bool,
    model: Path | None,
) -> None:
    """Erase an author or a conversation for good.

    Nothing is erased if any part is on hold, has an open or escalated case, or has an alert that
    is not a case yet. Messages that wait to be scored are tried with --model, so give the one that
    `serve` uses.

    It is safe while `serve` runs. An SQLite file is rewritten, and other writers wait for that.

    Example: redshank erase --db redshank.db --author u7
    """
    from redshank.service.store import erasure
    from redshank.service.store.protection import InReviewError
    from redshank.service.unopened import Preview

    if not (authors or conversations):
        raise click.UsageError("Give --author KEY or --conversation KEY.")
    with opened(db, create=False) as database:
        preview = Preview(model)
        with database.reading() as connection:
            erasure.look_ahead(connection, conversations, authors, preview)
        try:
            with database.writing() as connection:
                erased = erasure.erase(
                    connection, conversations, authors, preview, overrule=overrule
                )
        except InReviewError as error:
            for reason in error.reasons:
                notice(reason)
            raise RedshankError(
                f"{error} Have it reviewed and dismissed first, or give --overrule-cases."
            ) from None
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
