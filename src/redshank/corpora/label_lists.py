"""Labels kept apart from the chats, as PAN12's truth files are: lists of authors, and of lines."""

import csv
import os
import re
from collections import defaultdict
from collections.abc import Iterator
from unicodedata import normalize

from redshank.corpora.files import read_strictly
from redshank.errors import InputError
from redshank.readers.account import Account
from redshank.readers.chats import table
from redshank.readers.decoding import preview, whole_text
from redshank.readers.files import InputFile
from redshank.readers.options import DEFAULT_OPTIONS
from redshank.readers.tables import Schema, find_header, table_rows

LINE_LABEL = "suspicious"
"""For the lines of a list that names no labels."""

LineKey = tuple[str, str]
"""A conversation, and a line's `id`."""

_NO_LABEL = ("", "0", "none", "irrelevant", "no", "false", "-")
_PADDING = " \t,;\"'\ufeff\x1a"
_NUMBER = re.compile(r"([0-9]{1,12})(?:[.,]00?)?")
"""With three zeros, as in 1.000, it could be a thousand."""
_MAX_ROW_LENGTH = 10_000
_COLUMNS = {
    "conversation": table.SCHEMA.headers["conversation"],
    "line": ("line", "line number", "line num", "line no", "line id", "message id", "id"),
    "label": ("line labels", "line label", "labels", "label", "category"),
}
_SCHEMA = Schema(_COLUMNS, [["conversation"], ["line"]])


def read_author_list(path: str | os.PathLike[str]) -> set[str]:
    """Read a file of author ids, one on each line, with no header."""
    authors = set()
    for number, line in read_strictly(path, _lines):
        if "\t" in (author := line.strip(_PADDING)):
            remedy = "Give the file with one author id a line"
            raise InputError(os.fspath(path), "has several columns", remedy, f"line {number}")
        authors.add(author)
    return authors - {""}


def read_line_list(path: str | os.PathLike[str]) -> dict[LineKey, tuple[str, ...]]:
    """Read rows of conversation, line number and perhaps labels. Rows for one line add up."""
    listed: defaultdict[LineKey, set[str]] = defaultdict(set)
    first_rows: dict[bool, int] = {}
    for number, cells in read_strictly(path, _rows):
        if not (key := _key(cells)):
            remedy = "Write a conversation id, a tab and a line number, then any labels"
            problem = "has no line number in plain digits" if cells[0] else "has no conversation id"
            raise InputError(os.fspath(path), problem, remedy, f"line {number}")
        first_rows.setdefault(len(cells) > 2, number)
        listed[key].update(_labels(cells[2:]) if len(cells) > 2 else [LINE_LABEL])
    if len(first_rows) > 1:
        # Being listed could mean that the line is marked, or that it was read and is not.
        problem = f"names no label, though line {first_rows[True]} does"
        remedy = "Give every row a label, with 0 for none"
        raise InputError(os.fspath(path), problem, remedy, f"line {first_rows[False]}")
    return {key: tuple(sorted(names)) for key, names in listed.items()}


def starts_as_line_list(start: str) -> bool:
    """Whether a file starts as a list of lines, and not as chats, which have authors and text."""
    if start.lstrip().startswith(("{", "<")) or find_header(start, table.SCHEMA, DEFAULT_OPTIONS):
        return False
    if find_header(start, _SCHEMA, DEFAULT_OPTIONS):
        return True
    return bool(_key(next(filter(None, map(_cells, start.splitlines())), [])))


def _rows(file: InputFile, account: Account) -> Iterator[tuple[int, list[str]]]:
    if find_header(preview(file, None), _SCHEMA, DEFAULT_OPTIONS):
        for number, row in table_rows(file, _SCHEMA, DEFAULT_OPTIONS, account):
            yield number, [row[name].strip() for name in _COLUMNS if name in row]
    else:
        yield from (
            (number, cells) for number, line in _lines(file, account) if (cells := _cells(line))
        )


def _lines(file: InputFile, account: Account) -> Iterator[tuple[int, str]]:
    return enumerate(map(str.strip, whole_text(file, None, account).splitlines()), 1)


def _cells(line: str) -> list[str]:
    separator = next((mark for mark in "\t;," if mark in line), " ")
    row = next(csv.reader([line[:_MAX_ROW_LENGTH]], delimiter=separator, skipinitialspace=True))
    return list(filter(None, (cell.strip().strip(_PADDING) for cell in row)))


def _labels(cells: list[str]) -> Iterator[str]:
    for name in (part.strip() for cell in cells for part in re.split("[,;|]", cell)):
        # A column of numbers with gaps in it is often saved as 0.0 and 1.0.
        label = str(int(number[1])) if (number := _NUMBER.fullmatch(name)) else name
        if label.lower() not in _NO_LABEL:
            yield normalize("NFC", label)


def _key(cells: list[str]) -> LineKey | None:
    number = _NUMBER.fullmatch(normalize("NFKC", cells[1])) if len(cells) > 1 else None
    return (cells[0], str(int(number[1]))) if number and cells[0] else None
