"""Single lines with their labels, from JSON Lines, tables and workbooks."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from redshank.errors import InputError, RecordError
from redshank.readers.account import Account
from redshank.readers.base import BaseReading, Format
from redshank.readers.chats.fields import ages_and_labels
from redshank.readers.decoding import without_surrogates
from redshank.readers.files import InputFile
from redshank.readers.jsonlines import json_rows
from redshank.readers.options import ReadOptions
from redshank.readers.tables import COLUMN_WORDS, Schema, find_header, header_error, table_rows
from redshank.readers.workbooks import is_workbook, leave_out, sheet_options, sheets_in

UNLABELLED = "unlabelled line"
_SCHEMA = Schema(
    {
        "text": COLUMN_WORDS["chats"]["text"],
        "line_labels": ("line labels", "line label", "labels", "label", "signs", "sign"),
    },
    (("text",), ("line_labels",)),
)
_REMEDY = 'Write each row as {"text": "...", "line_labels": ["a_sign"]}, with [] for no sign'


@dataclass(frozen=True, slots=True)
class LabelledLine:
    """A line, the signs that it shows, and where it stands."""

    text: str
    labels: tuple[str, ...]
    file: str = "examples"
    place: str | None = None

    def __str__(self) -> str:
        return f"{self.file}, {self.place}" if self.place else self.file

    def error(self, problem: str, remedy: str) -> InputError:
        return InputError(self.file, problem, remedy, self.place)


class _Json(Format[LabelledLine]):
    name = "jsonl"

    def recognises(self, file: InputFile, start: str) -> bool:
        return start.lstrip().startswith(("{", "[")) or file.suffix in (".jsonl", ".json")

    def read(self, file: InputFile) -> Iterator[LabelledLine]:
        return _lines(file, json_rows(file, self.options.encoding, self.account), self.account)


class _Workbook(Format[LabelledLine]):
    name = "xlsx"

    def recognises(self, file: InputFile, start: str) -> bool:
        return is_workbook(file)

    def read(self, file: InputFile) -> Iterator[LabelledLine]:
        options, refusals = sheet_options(self.options), []
        with sheets_in(file) as sheets:
            for sheet in sheets:
                if find_header(sheet.text, _SCHEMA, options):
                    yield from _table(sheet.as_file(file), options, self.account)
                else:
                    refusals.append(header_error(sheet.as_file(file), sheet.text, _SCHEMA, options))
        leave_out(refusals, len(refusals) == len(sheets), self.account)


class _Table(Format[LabelledLine]):
    name = "csv"

    def recognises(self, file: InputFile, start: str) -> bool:
        return find_header(start, _SCHEMA, self.options) is not None

    def read(self, file: InputFile) -> Iterator[LabelledLine]:
        return _table(file, self.options, self.account)


class LineReading(BaseReading[LabelledLine]):
    """Reads rows of `text` and `line_labels`. A row whose labels are left blank is only counted."""

    noun = "labelled line"
    column_names = ("text", "line_labels")

    def formats(self) -> Sequence[Format[LabelledLine]]:
        return [each(self.options, self.account) for each in (_Workbook, _Json, _Table)]

    def refusal(self, file: InputFile, start: str) -> InputError | None:
        return header_error(file, start, _SCHEMA, self.options) if file.named else None


def _table(file: InputFile, options: ReadOptions, account: Account) -> Iterator[LabelledLine]:
    return _lines(file, table_rows(file, _SCHEMA, options, account), account)


def _lines(
    file: InputFile, rows: Iterator[tuple[int, Mapping[str, Any]]], account: Account
) -> Iterator[LabelledLine]:
    is_blank = True
    for number, row in rows:
        try:
            labels = ages_and_labels({"line_labels": row.get("line_labels")}).get("line_labels")
            if not isinstance(text := row.get("text"), str) or not text.strip():
                raise RecordError('has no "text"')
        except RecordError as error:
            account.bad_row(file.error(str(error), _REMEDY, number))
            continue
        if labels is None or row.get("line_labels_by") == "model":
            account.left_out[UNLABELLED] += 1
        else:
            is_blank = False
            yield LabelledLine(without_surrogates(text), labels, file.name, f"line {number}")
    if is_blank and not account.problems:
        raise file.error('has no row with "line_labels" filled in', _REMEDY)
