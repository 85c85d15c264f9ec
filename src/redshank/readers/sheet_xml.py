"""The cells of a workbook's sheets, streamed from their XML.

openpyxl reads the workbook's structure and styles. Its own reader of cells keeps every distinct
text in memory, and needs a pass each for formulas, their results and links.
"""

import re
import tempfile
from array import array
from collections.abc import Iterator
from datetime import datetime, time
from functools import lru_cache, partial
from itertools import filterfalse
from operator import is_
from types import SimpleNamespace
from typing import IO, Any, Self

from redshank.readers.files import InputFile
from redshank.readers.hyperlinks import Links, link_formula
from redshank.readers.streams import CHUNK
from redshank.readers.xmlrows import Gather, Record, gathered, rows_in_chunks

_REAL_FORMULA = re.compile(r"[A-Z]\$?\d|[A-Z]\(|^=[(+-]*\d[\d.+*/()-]*$")
_LONGEST_LINKED_RANGE = 1_000
_IN_MEMORY = 1 << 22

Row = tuple[int, list[object]]
"""A row's number from 1, and its values."""


class Book:
    """An open workbook. Any kind of error can come out of a damaged one.

    A cell at midnight is a date alone, unless `with_midnight` is set and the cell shows its hour.
    """

    def __init__(self, file: InputFile, content: IO[bytes], with_midnight: bool) -> None:
        from openpyxl.reader.excel import ExcelReader

        self.file, self._with_midnight = file, with_midnight
        self._reader: Any = ExcelReader(content, read_only=True, keep_links=False)
        self._texts = tempfile.SpooledTemporaryFile(_IN_MEMORY)  # noqa: SIM115 (closed by __exit__)
        self._ends = array("Q", [0])
        self.text = lru_cache(maxsize=1024)(self._text)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._texts.close()
        self._reader.archive.close()

    def sheets(self) -> Iterator[tuple[str, Iterator[Row], Links]]:
        """Each sheet's title, its rows, and the links that are found as those are read."""
        from openpyxl.packaging.relationship import get_rels_path
        from openpyxl.styles.stylesheet import apply_stylesheet
        from openpyxl.xml.constants import SHARED_STRINGS

        reader = self._reader
        reader.read_manifest()
        reader.read_workbook()
        apply_stylesheet(reader.archive, reader.wb)
        if part := reader.package.find(SHARED_STRINGS):
            for text in self._records(_Texts(self.file), part.PartName[1:]):
                self._ends.append(self._ends[-1] + self._texts.write(text.encode()))
        for sheet, relation in reader.parser.find_sheets():
            if relation.target in reader.valid_files and "chartsheet" not in relation.Type:
                targets = self._targets(get_rels_path(relation.target))  # type: ignore[no-untyped-call]
                cells = _Cells(self, targets)
                yield sheet.name, self._records(cells, relation.target), cells.links

    def _chunks(self, path: str) -> Iterator[bytes]:
        with self._reader.archive.open(path) as stream:
            yield from iter(partial(stream.read, CHUNK), b"")

    def _records(self, gather: Gather[Record | None], path: str) -> Iterator[Record]:
        return filterfalse(partial(is_, None), gathered(gather, self._chunks(path)))  # type: ignore[arg-type]

    def _targets(self, path: str) -> dict[str, str]:
        chunks = self._chunks(path)
        rows = rows_in_chunks(self.file, 1, chunks) if path in self._reader.valid_files else ()
        relations = (row.attributes for row in rows)
        return {r["Id"]: r["Target"] for r in relations if r["Type"].endswith("/hyperlink")}

    def _text(self, number: str) -> str:
        start, end = self._ends[int(number)], self._ends[int(number) + 1]
        self._texts.seek(start)
        return self._texts.read(end - start).decode()

    def value(self, written: str, kind: str, style: int) -> object:
        """What a cell of another kind than text holds."""
        from openpyxl.cell.read_only import ReadOnlyCell
        from openpyxl.utils.datetime import from_excel, from_ISO8601

        book = self._reader.wb
        if kind == "b":
            return bool(int(written))
        if kind == "d":
            value: Any = from_ISO8601(written)
        else:
            value = int(written) if written.lstrip("-").isdigit() else float(written)
            if style not in book._date_formats:
                return value
            try:
                value = from_excel(value, book.epoch, style in book._timedelta_formats)
            except (OverflowError, ValueError):
                return "#VALUE!"
        if isinstance(value, datetime) and value.time() == time():
            sheet: Any = SimpleNamespace(parent=book)
            shown = ReadOnlyCell(sheet, 1, 1, value, style_id=style).number_format or ""
            return value if self._with_midnight and "h" in shown.lower() else value.date()
        return value


class _Words(Gather[Record | None]):
    """Keeps the text of elements, apart from the guides to a Japanese word's sound."""

    def __init__(self, file: InputFile) -> None:
        super().__init__(file)
        self._pieces: list[str] = []
        self._is_guide = False

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        if tag == "rPh":
            self._is_guide = True
        elif tag == "t" and not self._is_guide:
            self.parser.CharacterDataHandler = self._pieces.append

    def _taken(self) -> str:
        text, self._is_guide = "".join(self._pieces), False
        self._pieces.clear()
        return text


class _Texts(_Words[str]):
    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        super()._start(tag.rpartition(":")[2], attributes)

    def _end(self, tag: str) -> None:
        self.parser.CharacterDataHandler = None
        if tag.rpartition(":")[2] == "si":
            self.rows.append(self._taken().replace("x005F_", ""))


class _Cells(_Words[Row]):
    def __init__(self, book: Book, targets: dict[str, str]) -> None:
        from openpyxl.utils import column_index_from_string

        super().__init__(book.file)
        self.links: Links = {}
        self._book, self._targets, self._column_of = book, targets, column_index_from_string
        self._number = 0
        self._row: list[object] = []
        self._cell: dict[str, str] = {}
        self._formula: list[str] = []
        self._is_past_rows = False

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        if ":" in tag:
            tag = tag.rpartition(":")[2]
        if self._is_past_rows:
            self.rows.append(None)
            if tag == "hyperlink":
                self._link(attributes)
        elif tag == "c":
            self._cell = attributes
        elif tag == "v":
            self.parser.CharacterDataHandler = self._pieces.append
        elif tag == "row":
            self._number, self._row = int(float(attributes.get("r", self._number + 1))), []
        elif tag == "f":
            if attributes.get("t") not in ("array", "dataTable"):
                self.parser.CharacterDataHandler = self._formula.append
        else:
            super()._start(tag, attributes)

    def _end(self, tag: str) -> None:
        self.parser.CharacterDataHandler = None
        if ":" in tag:
            tag = tag.rpartition(":")[2]
        if tag == "c" and not self._is_past_rows:
            self._end_cell()
        elif tag == "row" and not self._is_past_rows:
            self.rows.append((self._number, self._row))
        elif tag == "sheetData":
            self._is_past_rows = True

    def _end_cell(self) -> None:
        cell, row, written = self._cell, self._row, self._taken()
        kind = cell.get("t", "n")
        at = self._column_of(cell["r"].rstrip("0123456789")) - 1 if "r" in cell else len(row)
        value: object = written
        if written and kind == "s":
            value = self._book.text(written)
        elif written and kind in ("n", "b", "d"):
            value = self._book.value(written, kind, int(cell.get("s") or 0))
        if self._formula:
            value = self._result(f"={''.join(self._formula)}", value, kind, at)
            self._formula.clear()
        if at == len(row):
            row.append(value)
        else:
            row += [""] * (at + 1 - len(row))
            row[at] = value

    def _result(self, formula: str, value: object, kind: str, at: int) -> object:
        """Text such as `=) see you` is stored as a formula, with no result or with `#NAME?`."""
        if link := link_formula(formula):
            self.links[self._number - 1, at] = link[0]
        # Some libraries save 0 as the result of every formula.
        is_unworked = value == 0 and not _REAL_FORMULA.search(formula)
        if value == "#NAME?" or (value == "" and kind == "n") or is_unworked:
            return (link[1] or link[0]) if link else formula
        return value

    def _link(self, attributes: dict[str, str]) -> None:
        from openpyxl.utils import range_boundaries

        id_ = next((value for name, value in attributes.items() if name.endswith(":id")), "")
        if target := self._targets.get(id_):
            left, top, _, bottom = range_boundaries(attributes["ref"])
            if left and top and bottom:
                for row in range(top - 1, min(bottom, top + _LONGEST_LINKED_RANGE)):
                    self.links.setdefault((row, left - 1), target)
