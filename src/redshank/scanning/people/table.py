"""The people file: a table of `person,account`, as text or as a workbook."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from redshank.accounts.keys import is_anyones
from redshank.errors import InputError
from redshank.readers import Reading, ReadOptions
from redshank.readers.account import Account
from redshank.readers.base import Format
from redshank.readers.decoding import preview
from redshank.readers.files import InputFile, Walk
from redshank.readers.floats import as_typed
from redshank.readers.options import DEFAULT_OPTIONS
from redshank.readers.tables import Schema, find_header, table_rows
from redshank.readers.workbooks import is_workbook, sheet_options, sheets_in
from redshank.records import Message, Source
from redshank.scanning.people.spellings import loose, numbers_in, plain

People = str | os.PathLike[str] | Mapping[str, Iterable[str]]
"""A people file, or each person's accounts."""

_SCHEMA = Schema(
    {
        "person": ("person", "people"),
        "account": ("account", "accounts"),
        "confirmed": ("confirmed",),
    },
    required=[("person",), ("account",)],
)
_YES = ("yes", "y", "x", "true", "1", "ok", "✓", "✔")
_NO = ("", "no", "n", "false", "0", "?", "-")


class Listed(NamedTuple):
    """One row: `account` belongs to `person`, unless that is a suggestion not `confirmed`."""

    person: str
    account: str
    file: str
    line: int | None = None
    confirmed: bool = True

    def error(self, problem: str, remedy: str) -> InputError:
        return InputError(self.file, problem, remedy, f"line {self.line}" if self.line else None)


class ReadingBeside(Reading):
    """A reading that passes over the people file, which is often kept among the chats."""

    def __init__(
        self, paths: Iterable[str | os.PathLike[str]], options: ReadOptions, people: People | None
    ) -> None:
        super().__init__(paths, options)
        self._people = None if people is None or isinstance(people, Mapping) else Path(people)

    def read_file(
        self, file: InputFile, formats: Sequence[Format[Message]]
    ) -> Iterator[tuple[Message, Source]]:
        if (
            self._people
            and file.disk_path
            and self._people.resolve() == Path(file.disk_path).resolve()
        ):
            self._records += file.named  # As when a shell expands `*`, which is no fault.
            return iter(())
        return super().read_file(file, formats)


def read_people(people: People, region: str) -> tuple[list[Listed], list[str]]:
    """The rows, and any notices. Raises InputError for the first fault."""
    account = Account()
    rows: Iterable[Listed]
    if isinstance(people, Mapping):
        rows = (
            Listed(person, one, "people")
            for person, own in people.items()
            for one in ([own] if isinstance(own, str) else own)
        )
    else:
        rows = [
            row for file in Walk(account).files(os.fspath(people)) for row in _rows(file, account)
        ]
        if account.problems:
            raise account.problems[0]
        if not any(row.confirmed for row in rows):
            remedy = (
                'Add rows of person,account. In a file of suggestions, put yes under "confirmed"'
            )
            raise InputError(os.fspath(people), "has no confirmed account", remedy)
    return _checked(rows, region), account.notices


def _tables(file: InputFile) -> Iterator[tuple[InputFile, str, ReadOptions]]:
    """Each table in `file`, with its start and the options for reading it."""
    if is_workbook(file):
        with sheets_in(file) as sheets:
            for sheet in sheets:
                yield sheet.as_file(file), sheet.text, sheet_options(DEFAULT_OPTIONS)
    else:
        yield file, preview(file, None), DEFAULT_OPTIONS


def _rows(file: InputFile, account: Account) -> Iterator[Listed]:
    has_header, unconfirmed = False, 0
    for table, start, options in _tables(file):
        if not find_header(start, _SCHEMA, options):
            continue
        has_header = True
        for line, cells in table_rows(table, _SCHEMA, options, account):
            # An apostrophe is how a spreadsheet is told that a cell is text.
            person, written = (cells[name].removeprefix("'") for name in ("person", "account"))
            row = Listed(person, written, table.name, line)
            if (mark := cells.get("confirmed", "yes").casefold()) in _NO:
                unconfirmed += 1
                yield row._replace(confirmed=False)
            elif mark not in _YES:
                raise row.error(f'has "{mark}" under "confirmed"', "Put yes or no")
            elif typed := as_typed(written):
                yield row._replace(account=typed)
            elif typed is None:
                problem = f'has "{written}", a number whose last digits a spreadsheet has lost'
                raise row.error(problem, "Type it again with an apostrophe in front")
            else:
                yield row
    if not has_header:
        raise file.error("lacks the columns person and account", "Start it with person,account")
    if unconfirmed:
        account.notices.append(
            f"{file.name}: rows not confirmed, and so not used: {unconfirmed:,}."
        )


def _checked(rows: Iterable[Listed], region: str) -> list[Listed]:
    """Each row once, with one spelling of each person."""
    persons: dict[str, str] = {}
    owners: dict[str, Listed] = {}
    kept: dict[str, Listed] = {}
    declined = []
    for given in rows:
        if not given.confirmed:
            declined.append(given)
            continue
        if not plain(given.account):
            raise given.error(
                f'has no account for "{given.person}"', "Fill it in, or remove the row"
            )
        if not plain(given.person):
            raise given.error(
                f'has no person for "{given.account}"', "Fill it in, or remove the row"
            )
        if is_anyones(given.account):
            problem = f'has "{given.account}", which stands for many people'
            raise given.error(
                problem, "Give a key that is one person's, as scan --by account shows"
            )
        row = given._replace(person=persons.setdefault(loose(given.person), given.person.strip()))
        for spelling in (row.account, *numbers_in(row.account, region)):
            if (first := owners.setdefault(spelling, row)).person != row.person:
                where = f" (line {first.line})" if first.line else ""
                problem = f'gives "{row.account}" to both {first.person}{where} and {row.person}'
                raise row.error(problem, "Give each account to one person")
        kept.setdefault(row.account, row)
    return [*kept.values(), *declined]
