"""Cutting a table's lines into rows, where a quote may be CSV's own or one that somebody typed.

A program that does not escape quotes lets two typed ones make a valid cell of every row between
them. So a cell that spans lines is checked: do its lines look like the rows around it?
"""

import csv
import re
from collections import defaultdict
from collections.abc import Generator, Iterator, Mapping, Sequence
from enum import Enum, auto
from itertools import chain
from typing import NamedTuple

from redshank.readers.account import Account
from redshank.readers.files import InputFile
from redshank.readers.limits import MAX_LINE_LENGTH

_PEOPLE = ("author_id", "author_key", "author", "author_name", "contact")
_TIMES = ("time", "date")
_KEYS = (*_PEOPLE, *_TIMES, "conversation", "id")
_REMEMBERED = 10_000
_WRAPPED = re.compile(r'\s*"(.*)"\s*')
_NUMERIC = re.compile(r"(?i)\d(?:[\d\s:./+TZ-]|[ap]m|utc)*")
_PHONE = re.compile(r"\d{7,15}")
_LOG_LINE = re.compile(r"\d:\d\d|: |^[<>]")
_ISO_TIME = re.compile(r"\d{4}-\d\d-\d\d.\d\d:|\d{10,13}$")


class Shape(NamedTuple):
    """What a header says of its rows. `columns` maps fields to cells."""

    separator: str
    width: int
    columns: Mapping[str, int]
    is_spaced: bool


class _Span(Enum):
    CELL = auto()
    ROWS = auto()
    LIKELY_ROWS = auto()
    EITHER = auto()


class Rows:
    """Splits a table's lines into cells. `multiline` says if quoted cells span lines."""

    def __init__(
        self, file: InputFile, shape: Shape, account: Account, multiline: bool | None
    ) -> None:
        csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_LENGTH))
        self._file, self._shape, self._account, self._multiline = file, shape, account, multiline
        columns, mark = shape.columns, re.escape(shape.separator)
        self._cell = re.compile(rf'(?:^|{mark})( *"(?:[^"]|"")*+"(?={mark}|$)|[^{mark}]*)')
        self._dialect = csv.reader(
            (), delimiter=shape.separator, strict=True, skipinitialspace=shape.is_spaced
        ).dialect
        self._keys = {columns[name]: name for name in _KEYS if name in columns}
        self._person = next((columns[name] for name in _PEOPLE if name in columns), None)
        self._time = next((columns[name] for name in _TIMES if name in columns), None)
        # What the rows of one line have shown.
        self._people: set[str] = set()
        self._kinds: defaultdict[int, set[str]] = defaultdict(set)
        self._narrowest = shape.width
        self._escapes = self._has_bare_quotes = False
        self._ascends = False

    def read(
        self, top: Sequence[str], rest: Iterator[str], done: int
    ) -> Iterator[tuple[int, list[str]]]:
        """Each row's line and cells. `top` and `rest` are the lines after line `done`."""
        if self._multiline is None:
            self._survey(top)
        lines, separator = chain(top, rest), self._shape.separator
        person, is_spaced = self._person, self._shape.is_spaced
        for line in lines:
            if is_spaced or '"' in line:
                done = yield from self._quoted(line, lines, done)
                continue
            done += 1
            cells = line.removesuffix("\n").split(separator)
            if person is not None and person < len(cells) and cells[person] not in self._people:
                self._meet(cells)
            yield done, cells

    def _quoted(
        self, line: str, rest: Iterator[str], done: int
    ) -> Generator[tuple[int, list[str]], None, int]:
        """The rows of the record that `line` opens. Returns the number of its last line."""
        for taken, cells in self._record(line, rest):
            first, done = done + 1, done + len(taken)
            if cells is None:
                self._has_bare_quotes = True
                yield from self._one_by_one(first, taken)
            elif len(taken) == 1 and '"' not in taken[0]:
                self._meet(cells)
                yield first, cells
            elif len(taken) == 1:
                yield from self._whole(first, taken[0], cells)
            elif (span := self._judge(taken, cells)) is _Span.CELL:
                yield first, cells
            else:
                self._report(span, first, done)
                if span is not _Span.EITHER:
                    yield from self._one_by_one(first, taken, is_reported=True)
        return done

    def _record(
        self, line: str, rest: Iterator[str]
    ) -> Iterator[tuple[list[str], list[str] | None]]:
        """The lines of the record that `line` opens, and its cells unless it breaks CSV's rules."""
        while True:
            taken = [line]
            try:
                cells = next(csv.reader(chain([line], _noted(rest, taken)), self._dialect))
            except csv.Error:
                if len(taken) > 1:  # The quote that broke it may rightly open a cell of the next.
                    line = taken.pop()
                    yield taken, None
                    continue
                cells = None
            yield taken, cells
            return

    def _survey(self, top: Sequence[str]) -> None:
        """Learn the look of a row before the first is judged."""
        times = []
        lines = iter(top)
        for taken, cells in (each for line in lines for each in self._record(line, lines)):
            is_whole = cells and (len(cells) >= self._shape.width or '"' not in taken[0])
            if cells and is_whole and len(taken) == 1 and any(cells):
                self._learn(taken[0], cells)
                self._narrowest = min(self._narrowest, max(2, len(cells)))
                for at, name in self._keys.items():
                    self._kinds[at].update(_kind(name, cell) for cell in cells[at : at + 1])
                if self._time is not None:
                    times += cells[self._time : self._time + 1]
        self._ascends = len(set(times)) > 1 and times == sorted(times)

    def _meet(self, cells: Sequence[str]) -> None:
        if self._person is not None and self._person < len(cells):
            if len(self._people) == _REMEMBERED:
                self._people.clear()
            self._people.add(cells[self._person].strip())

    def _learn(self, line: str, cells: Sequence[str]) -> None:
        self._meet(cells)
        for cell in self._as_written(line) if '"' in line and not self._escapes else ():
            if wrapped := _WRAPPED.fullmatch(cell):
                self._escapes |= self._shape.separator in cell or '""' in wrapped[1]
            else:
                self._has_bare_quotes |= '"' in cell

    def _whole(self, number: int, line: str, cells: list[str]) -> Iterator[tuple[int, list[str]]]:
        shape = self._shape
        if len(cells) < shape.width:
            # Two quotes may have made one cell of several, or one may end a broken cell.
            parts = line.removesuffix("\n").split(shape.separator)
            lacks_text = len(cells) <= shape.columns.get("text", 0)
            lacks_key = any(at >= len(cells) or shape.separator in cells[at] for at in self._keys)
            if lacks_text and len(parts) < self._narrowest and line.strip('"\n '):
                self._fragment(number)
                return
            if lacks_text or (lacks_key and len(parts) == shape.width and self._fits(parts, ())):
                cells = parts
        self._learn(line, cells)
        yield number, cells

    def _as_written(self, line: str) -> list[str]:
        """The cells of one line with their quotes. A quote with no partner is text."""
        line = line.removesuffix("\n")
        # With a space before it, an empty first cell is not taken for the start of the second.
        is_open = line.startswith(self._shape.separator)
        cells = self._cell.findall(" " * is_open + line)
        return ["", *cells[1:]] if is_open else cells

    def _one_by_one(
        self, first: int, lines: Sequence[str], is_reported: bool = False
    ) -> Iterator[tuple[int, list[str]]]:
        # Tab-separated text is often written without quoting, so a lone quote is usual there.
        is_usual = self._shape.separator == "\t" or self._multiline is False
        if lines[0].count('"') % 2 and not (is_usual or is_reported):
            problem = "has a quote that is not closed, so a cell may be cut short"
            remedy = "Close it, or give --no-multiline if every line is a row"
            self._account.problem(self._file.error(problem, remedy, first))
        for number, line in enumerate(lines, first):
            cells = self._as_written(line)
            is_short = len(cells) <= max(1, self._shape.columns.get("text", 0))
            if is_short and len(cells) < self._narrowest and line.strip():
                self._fragment(number)
            else:
                yield number, [self._unquoted(cell) for cell in cells]

    def _unquoted(self, cell: str) -> str:
        wrapped = _WRAPPED.fullmatch(cell)
        is_typed = wrapped and self._shape.separator == "\t" and '"' in wrapped[1].replace('""', "")
        return wrapped[1].replace('""', '"') if wrapped and not is_typed else cell

    def _fragment(self, number: int) -> None:
        problem = "is not a whole row, and follows or holds a stray quote"
        remedy = "Put quotes around the cell, and double those inside it"
        self._account.bad_row(self._file.error(problem, remedy, number))

    def _judge(self, lines: Sequence[str], cells: Sequence[str]) -> _Span:
        if self._multiline is not None:
            return _Span.CELL if self._multiline else _Span.ROWS
        opener, *others = (self._as_written(line) for line in lines if line.strip())
        keys = [cell for at, cell in enumerate(opener) if at in self._keys]
        # Nobody who only types text can put quotes around an author or a time.
        is_quoted = any(
            _WRAPPED.fullmatch(key) and self._shape.separator not in key for key in keys
        )
        if self._shape.width == 1 or is_quoted or not self._fits(opener, cells):
            return _Span.CELL
        rows = [row for row in others if self._fits(row, cells)]
        if not rows or self._is_backdated(opener, rows):
            return _Span.CELL
        is_tabbed = self._shape.separator == "\t"
        is_familiar = self._is_familiar([opener, *rows], cells)
        is_introduced = lines[0].rstrip().endswith((":", f'{self._shape.separator}"'))
        is_partial = len(rows) < len(others)
        if not is_familiar and (is_introduced or len(rows) < len(others) / 2):
            return _Span.CELL
        if self._has_bare_quotes:
            return _Span.ROWS if is_tabbed else _Span.LIKELY_ROWS
        if self._escapes or any('""' in line for line in lines):
            return _Span.CELL if is_partial and not is_familiar else _Span.EITHER
        if is_partial or not (is_familiar or self._person is None):
            return _Span.EITHER
        return _Span.ROWS if is_tabbed else _Span.LIKELY_ROWS

    def _fits(self, row: list[str], record: Sequence[str]) -> bool:
        """Whether a line's cells could be a row. Surplus ones are joined to its text, in place."""
        shape = self._shape
        text = shape.columns.get("text", shape.width - 1)
        if (surplus := len(row) - shape.width) > 0:
            row[text : text + surplus + 1] = [shape.separator.join(row[text : text + surplus + 1])]
        if len(row) < self._narrowest:
            return False
        # In prose, a space follows a comma.
        if shape.separator != "\t" and not shape.is_spaced and row[1].startswith(" "):
            return False
        return all(
            (kind := _kind(name, row[at])) in self._kinds[at]
            or not kind
            or any(kind == _kind(name, part) for part in self._ends(record[at : at + 1]))
            for at, name in self._keys.items()
            if at < len(row)
        ) or (len(record) != shape.width and not any(self._kinds.values()))

    def _ends(self, cells: Sequence[str]) -> list[str]:
        """A stray quote before a key makes it the start of a long cell."""
        return [cell.partition(self._shape.separator)[0] for cell in cells]

    def _is_familiar(self, rows: Sequence[Sequence[str]], record: Sequence[str]) -> bool:
        """Whether a second line has one of the table's people, or has its own time or id."""
        if any(name in (*_TIMES, "id") for name in self._keys.values()):
            marks = [at for at, name in self._keys.items() if name in (*_TIMES, "id")]
            stamped = [row for row in rows if any(map(str.isdigit, "".join(_at(row, marks))))]
            if len(stamped) > 1:
                return True
        if self._person is None:
            return False
        own = self._ends(_at(record, [self._person]))
        names = [name.strip(' "') for row in rows for name in _at(row, [self._person])]
        return sum(name in self._people or name in own for name in names) > 1

    def _is_backdated(self, opener: Sequence[str], rows: Sequence[Sequence[str]]) -> bool:
        """In a table that runs oldest first, a pasted log is older than the message it is in."""
        if not self._ascends or self._time is None:
            return False
        at = [self._time]
        sent, *times = ("".join(_at(row, at)).strip(' "') for row in (opener, *rows))
        chats = [at for at, name in self._keys.items() if name == "conversation"]
        return all(_ISO_TIME.match(time) and time < sent for time in times) and all(
            _at(row, chats) == _at(opener, chats) for row in rows
        )

    def _report(self, span: _Span, first: int, last: int) -> None:
        if self._multiline is False:
            return
        problem = f"has a quote that runs to line {last}, over lines that look like rows"
        if span is _Span.EITHER:
            remedy = "Give --multiline if they are one cell, or --no-multiline if they are rows"
            self._account.bad_row(
                self._file.error(f"{problem}, so they were left out", remedy, first)
            )
            return
        remedy = "Give --no-multiline if that is right, or --multiline if they are one cell"
        error = self._file.error(f"{problem}, so they were read as rows", remedy, first)
        if span is _Span.ROWS:
            self._account.notices.append(str(error))
        else:
            self._account.problem(error)


def _noted(lines: Iterator[str], taken: list[str]) -> Iterator[str]:
    for line in lines:
        taken.append(line)
        yield line


def _at(row: Sequence[str], places: Sequence[int]) -> list[str]:
    return [row[at] for at in places if at < len(row)]


def _kind(field: str, cell: str) -> str:
    """Coarse enough that one column's cells share a kind, but a date and a name do not."""
    cell = cell.strip(' "\n')
    if field not in _TIMES and _PHONE.fullmatch(cell):
        return "name"
    if _NUMERIC.fullmatch(cell):
        return re.sub(r"\d+", "9", re.sub(r"(?i)[\sa-z]", "", cell))
    return cell and ("prose" if len(cell) > 80 or _LOG_LINE.search(cell) else "name")
