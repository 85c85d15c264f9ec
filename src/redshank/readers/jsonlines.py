"""JSON Lines as a stream of objects, in constant memory."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Self, TextIO

from redshank.errors import InputError, RecordError
from redshank.readers.account import BLANK, Account
from redshank.readers.decoding import ENCODING_REMEDY, SURROGATE, text_stream
from redshank.readers.files import InputFile
from redshank.readers.limits import MAX_DEPTH, MAX_LINE_LENGTH

_REMEDY = "Write one JSON object on each line"
TOO_DEEP = f"is nested more than {MAX_DEPTH} deep"
_DECODER = json.JSONDecoder(strict=False)  # People type raw tabs inside strings.


def first_objects(preview: str) -> Iterator[dict[str, Any]]:
    """The objects on a file's first lines, for recognising its format."""
    for line in preview.lstrip().replace("\r", "\n").split("\n", 200)[:200]:
        try:
            yield _parse(line)
        except RecordError:
            continue


@dataclass(frozen=True, slots=True)
class Lines:
    """A file's lines with their numbers, not yet parsed. One that is too long has been cut."""

    file: str
    encoding: str
    numbered: Iterator[tuple[int, str]]

    @classmethod
    def of(cls, file: InputFile, encoding: str | None) -> Self:
        stream = text_stream(file, encoding)
        return cls(file.name, stream.encoding, _numbered(file, stream))

    def error(self, problem: str, remedy: str, number: int) -> InputError:
        return InputError(self.file, problem, remedy, f"line {number}")

    def row(self, number: int, line: str, account: Account) -> dict[str, Any] | None:
        """The line's object. A blank or bad line goes into the account."""
        if len(line) > MAX_LINE_LENGTH + line.endswith("\n"):
            problem = f"is longer than {MAX_LINE_LENGTH:,} characters"
            account.bad_row(self.error(problem, _REMEDY, number))
        elif not (line := line.lstrip("\ufeff").strip()):  # Joined files keep their BOMs.
            account.left_out[BLANK] += 1
        elif not line.isascii() and SURROGATE.search(line):
            problem = f"is not valid {self.encoding.removesuffix('-sig')}"
            account.bad_row(self.error(problem, ENCODING_REMEDY, number))
        else:
            try:
                return _parse(line)
            except RecordError as error:
                account.bad_row(self.error(str(error), _REMEDY, number))
        return None


def _numbered(file: InputFile, stream: TextIO) -> Iterator[tuple[int, str]]:
    number = 0
    try:
        while line := stream.readline(MAX_LINE_LENGTH + 1):
            number += 1
            if len(line) > MAX_LINE_LENGTH and not line.endswith("\n"):
                yield number, line + "\n"
                while line and not line.endswith("\n"):
                    line = stream.readline(MAX_LINE_LENGTH)
            else:
                yield number, line
    except UnicodeError:
        problem = f"is cut short, or is not {stream.encoding}"
        raise file.error(problem, ENCODING_REMEDY, number + 1) from None


def json_rows(
    file: InputFile, encoding: str | None, account: Account
) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each line's number and object. Blank and bad lines go into the account."""
    lines = Lines.of(file, encoding)
    for number, line in lines.numbered:
        if (row := lines.row(number, line, account)) is not None:
            yield number, row


def _parse(line: str) -> dict[str, Any]:
    try:
        row = _DECODER.decode(line)
    except json.JSONDecodeError as error:
        cause = re.sub(r"( starting)? at$", "", error.msg)
        raise RecordError(f"is not valid JSON ({cause} at column {error.colno})") from None
    except ValueError:
        raise RecordError("holds a number with too many digits") from None
    except RecursionError:
        raise RecordError(TOO_DEEP) from None
    if not isinstance(row, dict):
        raise RecordError("is not a JSON object")
    if line.count("[") + line.count("{") > MAX_DEPTH and is_too_deep(row):
        raise RecordError(TOO_DEEP)
    return row


def is_too_deep(row: dict[str, Any] | list[Any]) -> bool:
    level: list[Any] = [row]
    for _ in range(MAX_DEPTH):
        groups = (value.values() if isinstance(value, dict) else value for value in level)
        level = [item for group in groups for item in group if isinstance(item, dict | list)]
    return bool(level)


def as_key(name: str, value: Any) -> str | None:
    """A JSON value as an id. Numbers become strings; pandas writes 7 as 7.0 beside a gap."""
    if value is None or value != value:
        return None
    if isinstance(value, str):
        # Spelling out half an emoji keeps two such ids apart, and lets them be stored.
        return value if value.isascii() else value.encode("utf-8", "backslashreplace").decode()
    if type(value) is float and value.is_integer():
        return str(int(value))
    if type(value) in (int, float):
        return str(value)
    raise RecordError(f'"{name}" must be a string or a number, not {type(value).__name__}')
