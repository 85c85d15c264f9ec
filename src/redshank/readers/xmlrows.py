"""XML that is a list of flat records: streamed, in bounded memory, with no entity expanded."""

import html
import re
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Generic, NoReturn, TypeVar
from xml.parsers import expat

from redshank.readers.decoding import ENCODING_REMEDY, text_stream
from redshank.readers.files import InputFile
from redshank.readers.limits import MAX_DEPTH, MAX_LINE_LENGTH
from redshank.readers.places import Places
from redshank.readers.streams import CHUNK

Record = TypeVar("Record")

_STILL_ESCAPED = re.compile(r"&(?:amp;)*+(?:(lt|gt|quot|apos|#\d{1,7}|#x[0-9a-fA-F]{1,6});)?")
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_CUT_SHORT = (
    expat.errors.XML_ERROR_NO_ELEMENTS,
    expat.errors.XML_ERROR_UNCLOSED_TOKEN,
    expat.errors.XML_ERROR_PARTIAL_CHAR,
    expat.errors.XML_ERROR_UNCLOSED_CDATA_SECTION,
)


@dataclass(eq=False, slots=True)
class XmlRow:
    """An element that starts on `line`. `fields` has the text of its children, by tag.

    `inner` has the tag and attributes of each element within it that has attributes.
    """

    line: int
    attributes: dict[str, str]
    parent: "XmlRow | None" = None
    fields: dict[str, str] = field(default_factory=dict)
    tag: str = ""
    inner: list[tuple[str, dict[str, str]]] = field(default_factory=list)


def xml_rows(file: InputFile, depth: int, encoding: str | None = None) -> Iterator[XmlRow]:
    """The elements `depth` levels below the root. Raises InputError after the last good one."""
    stream = text_stream(file, encoding) if encoding else file.stream
    return rows_in_chunks(file, depth, iter(lambda: stream.read(CHUNK) or None, None))


def rows_in_chunks(file: InputFile, depth: int, chunks: Iterator[str | bytes]) -> Iterator[XmlRow]:
    """The elements `depth` levels below the root, from chunks of XML. No chunk may be empty."""
    return gathered(_Rows(file, depth), chunks)


def gathered(gather: "Gather[Record]", chunks: Iterator[str | bytes]) -> Iterator[Record]:
    """The records that `gather` makes of XML. Raises InputError after the last good one."""
    file, pending = gather.file, 0
    while True:
        failure = None
        try:
            chunk = next(chunks, b"")
            gather.parser.Parse(chunk, not chunk)
        except expat.ExpatError as error:
            reason = expat.ErrorString(error.code)
            if reason in _CUT_SHORT:
                failure = file.error("is cut short", "Copy it again", error.lineno)
            else:
                remedy = "Correct the line or, if letters are the cause, use --encoding"
                failure = file.error(f"is not valid XML ({reason})", remedy, error.lineno)
        except (ValueError, LookupError):
            failure = file.error("is not in an encoding that can be read", ENCODING_REMEDY)
        rows, gather.rows = gather.rows, []
        yield from rows
        if failure:
            raise failure
        if not chunk:
            return
        pending = 0 if rows else pending + len(chunk)
        if pending > MAX_LINE_LENGTH:
            problem = f"has a record of more than {MAX_LINE_LENGTH // 10**6} MB"
            line = gather.parser.CurrentLineNumber
            raise file.error(problem, "Check that it is the right file", line)


class Gather(ABC, Generic[Record]):
    """A parser's handlers, which add to `rows`. They must add one every few megabytes."""

    def __init__(self, file: InputFile) -> None:
        self.file = file
        self.rows: list[Record] = []
        self.parser = parser = expat.ParserCreate()
        parser.buffer_text = True
        parser.StartElementHandler = self._start
        parser.EndElementHandler = self._end
        parser.EntityDeclHandler = parser.SkippedEntityHandler = self._refuse
        parser.AttlistDeclHandler = self._refuse  # A default value is copied into every element.

    @abstractmethod
    def _start(self, tag: str, attributes: dict[str, str]) -> None: ...

    @abstractmethod
    def _end(self, tag: str) -> None: ...

    def _too_deep(self) -> NoReturn:
        problem, line = f"is nested more than {MAX_DEPTH} deep", self.parser.CurrentLineNumber
        raise self.file.error(problem, "Check that it is the right file", line)

    def _refuse(self, *_: Any) -> NoReturn:
        raise self.file.error(
            "has XML entities or defaults of its own, which are never expanded",
            "Remove its DOCTYPE, and write the characters themselves",
            self.parser.CurrentLineNumber,
        )


class _Rows(Gather[XmlRow]):
    def __init__(self, file: InputFile, depth: int) -> None:
        super().__init__(file)
        self._depth = depth
        self._level = -1
        self._places = Places()
        self._open: list[XmlRow] = []
        self._text: list[str] = []
        self.parser.CharacterDataHandler = self._characters

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        self._level += 1
        if self._level <= self._depth:
            parent = self._open[-1] if self._open else None
            line = self.parser.CurrentLineNumber
            line = self._places.on(line) if self._level == self._depth else line
            self._open.append(XmlRow(line, attributes, parent, tag=tag))
        elif self._level > MAX_DEPTH:
            self._too_deep()
        elif attributes:
            self._open[-1].inner.append((tag, attributes))

    def _characters(self, text: str) -> None:
        if self._level > self._depth:
            self._text.append(text)

    def _end(self, tag: str) -> None:
        if self._level == self._depth + 1:
            self._open[-1].fields[tag] = "".join(self._text)
            self._text = []
        elif self._level <= self._depth:
            row = self._open.pop()
            if self._level == self._depth:
                self.rows.append(row)
        self._level -= 1


def unescaped(text: str) -> str:
    """Undo the escapes of text that was escaped twice. A URL's `&copy=1` stays as it is."""
    return _STILL_ESCAPED.sub(
        lambda match: html.unescape(f"&{match[1]};") if match[1] else "&", text
    )


def xml_safe(text: str) -> str:
    """`text` with U+FFFD for each character that XML cannot hold."""
    return _NOT_IN_XML.sub("\ufffd", text)


def escaped(text: str) -> str:
    """Escape `text` for an element or a double-quoted attribute."""
    text = html.escape(xml_safe(text), quote=False)
    return text.replace('"', "&quot;").replace("\r", "&#13;")
