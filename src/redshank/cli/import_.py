"""`redshank import`: load chat files into the service's database."""

from itertools import chain

import click

from redshank.cli.common import notice
from redshank.cli.database import db_option, opened, spelled
from redshank.cli.reading import finish, reading_options, with_progress
from redshank.readers import ReadOptions
from redshank.text import counted


@click.command("import")
@db_option
@reading_options
@click.pass_context
def import_(ctx: click.Context, paths: tuple[str, ...], read_options: ReadOptions, db: str) -> None:
    """Load chat files for review in the console. It reads what `scan` reads.

    `serve` scores them, after any live messages. Loading a file again, or another export of the
    same chat, doubles nothing.

    Example: redshank import exports/ --db redshank.db
    """
    from redshank.service.importing import ImportReading, load

    reading = ImportReading(paths, read_options)
    messages = ((*found, reading.is_streaming) for found in with_progress(reading))
    if (first := next(messages, None)) is None:
        ctx.exit(finish(reading))
    with opened(db) as database:
        new, repeats = load(database, chain([first], messages), reading.keys)
    status = finish(reading)
    notice(f"Loaded {counted(new, 'message')}, and left out {counted(repeats, 'repeat')}.")
    notice(f"They are scored while this runs: redshank serve {spelled(db)}")
    ctx.exit(status)
