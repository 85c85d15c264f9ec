"""One JSON document of any size: a cursor steps into containers, and `json` parses their values."""

import json
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from redshank.errors import InputError
from redshank.readers.account import Account
from redshank.readers.decoding import unicode_chunks, without_surrogates
from redshank.readers.files import InputFile
from redshank.readers.jsonlines import TOO_DEEP, is_too_deep
from redshank.readers.limits import MAX_DEPTH, MAX_LINE_LENGTH
from redshank.readers.places import Places

_DECODER = json.JSONDecoder(strict=False)
_SPACE = re.compile(r"[ \t\r\n]*")
_AGAIN = "Copy or export it again"
_LOOKAHEAD = 32  # A number or a word this near the end of the buffer may go on in the next chunk.
_OUTLINE_DEPTH = 4


class JsonStream:
    """A cursor in a JSON document, with one value in memory. Damage raises InputError."""

    def __init__(self, file: InputFile, encoding: str | None, account: Account) -> None:
        self._file = file
        self._account = account
        self._chunks = unicode_chunks(file, encoding, account)
        self._text = ""
        self._at = 0
        self._dropped = 0
        self._counted = 0
        self._line = 1
        self._places = Places()
        self._depth = 0
        self._has_ended = False

    @property
    def line(self) -> int:
        self._line += self._text.count("\n", self._counted, self._at)
        self._counted = self._at
        return self._line

    def peek(self) -> str:
        """The first character of what comes next, or nothing at the end."""
        while True:
            self._at = _SPACE.match(self._text, self._at).end()  # type: ignore[union-attr]
            if self._at < len(self._text) or not self._read_on():
                return self._text[self._at : self._at + 1]

    def keys(self) -> Iterator[str]:
        """An object's keys. A value that the caller does not read is skipped."""
        for _ in self._members("{", "}"):
            if self.peek() != '"':
                raise self._invalid()
            key = self.value()
            self._take(":")
            yield from self._offer(without_surrogates(key))

    def items(self) -> Iterator[str]:
        """Stops before each item of an array. One that the caller does not read is skipped."""
        for _ in self._members("[", "]"):
            yield from self._offer("")

    def rows(self) -> Iterator[tuple[int, dict[str, Any]]]:
        """The line and the value of each object in an array."""
        for _ in self._members("[", "]"):
            self.peek()
            line, row = self._places.on(self.line), self.value()
            if isinstance(row, dict):
                yield line, row
            else:
                self._account.bad_row(self._file.error("is not a JSON object", _AGAIN, line))

    def value(self) -> Any:
        self.peek()
        while True:
            try:
                value, end = _DECODER.raw_decode(self._text, self._at)
            except json.JSONDecodeError as error:
                is_cut = error.msg.startswith("Unterm") or error.pos + _LOOKAHEAD > len(self._text)
                if not self._mend_escapes(error) and not (is_cut and self._read_on()):
                    self._at = max(self._at, error.pos)
                    raise self._invalid(error.msg.startswith("Unterm")) from None
            except ValueError:
                raise self._error("holds a number with too many digits") from None
            except RecursionError:
                raise self._error(TOO_DEEP) from None
            else:
                if end + _LOOKAHEAD > len(self._text) and self._read_on():
                    continue
                count, start = self._text.count, self._at
                brackets = count("[", start, end) + count("{", start, end)
                if brackets > MAX_DEPTH and is_too_deep([value]):
                    raise self._error(TOO_DEEP)
                self._at = end
                return value

    def skip(self) -> None:
        if (opening := self.peek()) in ("{", "["):
            for _ in self.keys() if opening == "{" else self.items():
                pass
        else:
            self.value()

    def _offer(self, key: str) -> Iterator[str]:
        self.peek()
        position = self._dropped + self._at
        yield key
        if self._dropped + self._at == position:
            self.skip()

    def _members(self, opening: str, closing: str) -> Iterator[None]:
        if self.peek() == "n" and self.value() is None:
            return
        if self.peek() not in (opening, ""):
            raise self._error(f"does not have the layout of its format ({opening} was expected)")
        self._take(opening)
        self._depth += 1
        if self._depth > MAX_DEPTH:
            raise self._error(TOO_DEEP)
        if self.peek() == closing:
            self._take(closing)
        else:
            yield
            while self._take("," + closing) == ",":
                yield
        self._depth -= 1
        if not self._depth and self.peek():
            raise self._file.error("goes on after its JSON ends", "Part joined files", self.line)

    def _take(self, expected: str) -> str:
        found = self.peek()
        if not found or found not in expected:
            raise self._invalid()
        self._at += 1
        return found

    def _read_on(self) -> bool:
        """At least double what is waiting, so that a long value is parsed only a few times."""
        waiting = len(self._text) - self._at
        if waiting > MAX_LINE_LENGTH:
            raise self._error(f"has a record of more than {MAX_LINE_LENGTH:,} characters")
        chunks, size = [], 0
        while size <= waiting and (chunk := next(self._chunks, "")):
            chunks.append(chunk)
            size += len(chunk)
        if not chunks:
            self._has_ended = True
            return False
        self._line = self.line
        self._dropped += self._at
        self._text = "".join([self._text[self._at :], *chunks])
        self._at = self._counted = 0
        return True

    def _mend_escapes(self, error: json.JSONDecodeError) -> bool:
        r"""Some versions of Telegram Desktop wrote control characters as `\x10`."""
        if not error.msg.startswith("Invalid \\escape"):
            return False
        rest = re.sub(
            r"\\\\|\\x([0-9a-fA-F]{2})",
            lambda match: f"\\u00{match[1]}" if match[1] else match[0],
            self._text[self._at :],
        )
        has_changed = self._at + len(rest) > len(self._text)
        self._text = self._text[: self._at] + rest
        return has_changed

    def _invalid(self, is_in_string: bool = False) -> InputError:
        rest = self._text[self._at : self._at + _LOOKAHEAD]
        is_cut = self._has_ended and (is_in_string or re.fullmatch(r"[\w\\.+-]{0,12}\s*", rest))
        return self._error("is cut short" if is_cut else "is not valid JSON")

    def _error(self, problem: str) -> InputError:
        return self._file.error(problem, _AGAIN, self.line)


@lru_cache(maxsize=1)
def outline(start: str) -> frozenset[tuple[str, ...]]:
    """The paths of the keys in the start of a JSON document, for recognising its format.

    Arrays add nothing to a path, but one that is the whole document starts it with `[`.
    """
    start = start.lstrip()
    if not start.startswith(("{", "[")):
        return frozenset()
    paths = set()
    stack: list[tuple[str, ...]] = []
    path: tuple[str, ...] = ("[",) if start[0] == "[" else ()
    for token in re.finditer(r'"((?:[^"\\]++|\\.?)*+)"?(\s*:)?|[{}\[\]]', start):
        if token[2]:
            path = (*stack[-1], token[1])[:_OUTLINE_DEPTH]
            paths.add(path)
        elif token[0] in "{[":
            stack.append(path)
        elif token[0] in "}]":
            path = stack.pop()
            if not stack:
                break
    return frozenset(paths)


def keys_under(start: str, *path: str) -> set[str]:
    """The keys at `path` in the JSON that opens with `start`, for recognising a format."""
    return {found[-1] for found in outline(start) if found[:-1] == path}


def string(value: Any) -> str:
    """A string, or a whole number spelled out. Anything else is empty."""
    if isinstance(value, str):
        return without_surrogates(value)
    return str(value) if type(value) is int else ""


def mapping(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def mappings(value: Any) -> list[dict[str, Any]]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []
