"""What the commands that read files share: options, a progress bar and the closing account."""

import functools
import sys
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, TypeVar

import click

from redshank.cli.common import notice
from redshank.readers.base import BaseReading
from redshank.readers.options import DATE_ORDERS, ReadOptions
from redshank.records import Source
from redshank.text import counted

Record = TypeVar("Record")

_SECONDS_BEFORE_BAR = 2


def _columns(_: click.Context, __: click.Parameter, pairs: Sequence[str]) -> dict[str, str]:
    columns = {}
    for pair in pairs:
        name, _equals, header = pair.partition("=")
        if not header.strip():
            raise click.BadParameter('write it as NAME=HEADER, such as text="Message body"')
        columns[name.strip().lower()] = header
    return columns


def reading_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add PATH... and the reading options. The command gets `paths` and `read_options`."""

    @click.argument("paths", metavar="PATH...", nargs=-1, required=True)
    @click.option(
        "--format",
        "format_",
        metavar="NAME",
        help="Read the files as this format, such as csv or telegram.  [default: by content]",
    )
    @click.option(
        "--date-order",
        type=click.Choice(DATE_ORDERS, case_sensitive=False),
        help="The order of day, month and year in a date such as 03/04/24.  [default: by content]",
    )
    @click.option(
        "--timezone",
        metavar="ZONE",
        help="The zone of an export's times that name none, such as Europe/Paris or UTC-4.",
    )
    @click.option(
        "--column",
        "columns",
        metavar="NAME=HEADER",
        multiple=True,
        callback=_columns,
        help='Which column of a table holds a field, such as text="Said". Can be repeated.',
    )
    @click.option(
        "--encoding",
        metavar="NAME",
        help="The files' text encoding, such as cp1251.  [default: by content]",
    )
    @click.option(
        "--multiline/--no-multiline",
        default=None,
        help="Whether a quoted cell of a table can span lines.  [default: by content]",
    )
    @functools.wraps(command)
    def with_options(
        *args: Any,
        format_: str | None,
        date_order: str | None,
        columns: dict[str, str],
        encoding: str | None,
        multiline: bool | None,
        timezone: str | None,
        **others: Any,
    ) -> Any:
        options = ReadOptions(format_, date_order, columns, encoding, multiline, timezone)
        return command(*args, read_options=options, **others)

    return with_options


def with_progress(reading: BaseReading[Record]) -> Iterator[tuple[Record, Source]]:
    """Iterate, with a bar on stderr if that is a terminal and the work turns out to be long."""
    if not sys.stderr.isatty():
        yield from reading
        return
    from tqdm import tqdm

    # Bytes measure progress only through streamed files, so the bar counts records.
    with tqdm(
        unit=f" {reading.noun}s",
        unit_scale=True,
        delay=_SECONDS_BEFORE_BAR,
        leave=False,
        miniters=0,
    ) as bar:
        size = _total_size(reading.paths)
        position = 0

        def show_gathered() -> None:  # An export gives no record until all of it is sorted.
            bar.set_postfix_str(f"{reading.account.gathered:,} read for sorting", refresh=False)
            bar.update(0)

        reading.on_gather = show_gathered
        for done, item in enumerate(reading, 1):
            if reading.account.gathered:
                bar.total = None
            elif size and reading.account.bytes_read != position:
                position = reading.account.bytes_read
                bar.total = done * size // position if done > 1 and position < size else None
            elif bar.total and done >= bar.total:
                bar.total = None
            bar.update()
            yield item


def _total_size(paths: Sequence[str]) -> int | None:
    """The bytes to read, or None unless all are files: a folder may be mostly unread photos."""
    files = [Path(path) for path in paths]
    try:
        return sum(file.stat().st_size for file in files) if all(map(Path.is_file, files)) else None
    except OSError:
        return None


def finish(reading: BaseReading[Any]) -> int:
    """Print the problems and the account. The exit status is 0 if all input was processed."""
    account = reading.account
    for text in account.notices:
        notice(f"note: {text}")
    for problem in account.problems:
        notice(f"error: {problem}")
    if account.unlisted_problems:
        notice(f"error: {counted(account.unlisted_problems, 'more problem')} in those files.")
    if account.files:
        notice(str(account))
    return 1 if account.problems else 0
