"""Labels kept apart from the chats, as PAN12's truth files are: lists of authors, and of lines."""

import csv
import os
import re
from collections import defaultdict

from redshank.corpora.files import text_lines
from redshank.errors import InputError

LINE_LABEL = "suspicious"
"""For the lines of a list that names no labels."""

LineKey = tuple[str, str]
"""A conversation, and a line's `id`."""

_NO_LABEL = ("0", "none", "irrelevant")
_PADDING = " \t,;\"'\ufeff\x1a"
_NUMBER = re.compile(r"([0-9]{1,12})(?:[.,]0+)?")
_MAX_ROW_LENGTH = 10_000


def read_author_list(path: str | os.PathLike[str]) -> set[str]:
    """One id a line, with no header."""
    authors = set()
    for number, line in text_lines(path):
        if "\t" in (author := line.strip(_PADDING)):
            remedy = "Give the file with one author id a line"
            raise InputError(os.fspath(path), "has several columns", remedy, f"line {number}")
        authors.add(author)
    return authors - {""}


def read_line_list(path: str | os.PathLike[str]) -> dict[LineKey, tuple[str, ...]]:
    """Rows of conversation, line number and perhaps labels. Rows for one line add up."""
    listed: defaultdict[LineKey, set[str]] = defaultdict(set)
    for number, line in text_lines(path):
        cells = _cells(line)
        if key := _key(cells):
            names = (name.strip() for cell in cells[2:] for name in re.split("[,;|]", cell))
            listed[key].update(filter(None, names))
        elif cells and not _is_header(cells):
            remedy = "Write a conversation id, a tab and a line number, then any labels"
            raise InputError(os.fspath(path), "is not a labelled line", remedy, f"line {number}")
    # Only where other rows have labels is an empty cell a line that was given none.
    if not any(listed.values()):
        return dict.fromkeys(listed, (LINE_LABEL,))
    return {
        key: tuple(sorted(name for name in names if name.lower() not in _NO_LABEL))
        for key, names in listed.items()
    }


def starts_as_line_list(start: str) -> bool:
    cells = next(filter(None, map(_cells, start.splitlines())), [])
    return not start.lstrip().startswith(("{", "<")) and bool(_key(cells) or _is_header(cells))


def _cells(line: str) -> list[str]:
    separator = next((mark for mark in "\t;," if mark in line), " ")
    row = next(csv.reader([line[:_MAX_ROW_LENGTH]], delimiter=separator, skipinitialspace=True))
    return list(filter(None, (cell.strip().strip(_PADDING) for cell in row)))


def _key(cells: list[str]) -> LineKey | None:
    number = _NUMBER.fullmatch(cells[1]) if len(cells) > 1 else None
    return (cells[0], str(int(number[1]))) if number else None


def _is_header(cells: list[str]) -> bool:
    names = [cell.lower() for cell in cells]
    return 2 <= len(names) <= 3 and names[0].startswith(("conv", "chat")) and "line" in names[1]
