"""The records of a WARC file, and whether the page in each is whole."""

import io
import re
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from redshank.errors import InputError, RecordError
from redshank.readers.documents.format import MAX_PAGE_SIZE
from redshank.readers.files import InputFile
from redshank.readers.streams import CHUNK, tapped

RECORD_START = re.compile(rb"WARC/\d\.\d+\r?\n")

_NEXT_RECORD = re.compile(rb"(?:\r?\n){0,2}WARC/\d\.\d+\r?\nWARC-")
_CHUNK_SIZE = re.compile(rb"(?:\r?\n)?([0-9a-fA-F]{1,8})[ \t]*(?:;[^\r\n]*)?\r?\n")
_PAGE_TYPES = ("text/html", "application/xhtml+xml")


@dataclass(frozen=True, slots=True)
class Response:
    """What a server sent. `body` is as it was stored, and is empty unless it is a page.

    A response `is_damaged` when the file ends in it, or its record's length is wrong.
    """

    number: int
    url: str | None
    is_ok: bool
    content_type: str
    headers: dict[str, str]
    is_marked_cut: bool
    body: bytes = b""
    is_damaged: bool = False

    @property
    def is_page(self) -> bool:
        return self.content_type.partition(";")[0].strip().lower() in _PAGE_TYPES

    def page(self) -> tuple[bytes, bool]:
        """The HTML, unpacked no further than the limit, and whether its end is missing."""
        content, is_cut = self.body, self.is_marked_cut or self.is_damaged
        if len(content) > MAX_PAGE_SIZE:
            return content, is_cut
        if self.is_damaged:  # A length that is too great takes in the next record.
            content = _NEXT_RECORD.split(content, maxsplit=1)[0]
        length = self.headers.get("content-length", "")
        if "chunked" in self.headers.get("transfer-encoding", "") and _CHUNK_SIZE.match(content):
            content, is_whole = _unchunked(content)
            is_cut |= not is_whole
        elif re.fullmatch(r"[0-9]{1,18}", length):
            is_cut |= len(content) < int(length)
        packing = self.headers.get("content-encoding", "")
        # Browser-based crawlers store the page unpacked, and some keep the header all the same.
        if packing in ("", "identity") or content.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"<"):
            return content, is_cut
        for window in (zlib.MAX_WBITS | 32, -zlib.MAX_WBITS) if packing != "br" else ():
            unpacker = zlib.decompressobj(window)
            try:
                return unpacker.decompress(content, MAX_PAGE_SIZE + 1), is_cut or not unpacker.eof
            except zlib.error:
                continue
        raise RecordError("holds a page that is damaged, or packed other than with gzip or deflate")


def responses(file: InputFile) -> Iterator[Response | InputError]:
    """Each response, and an error for each damaged record. Reading goes on at the next record."""
    from warcio.exceptions import ArchiveLoadFailed
    from warcio.recordloader import ArcWarcRecordLoader

    # warcio's iterator prints archive content to stderr, and takes a cut file for a whole one.
    loader = ArcWarcRecordLoader(verify_http=False, arc2warc=False)
    source = _UpToCut(file.stream)
    stream = tapped(source)
    line, number = _next_line(stream), 0
    while line:
        number += 1
        try:
            record = loader.parse_record_stream(stream, line, "warc")
        except (ArchiveLoadFailed, EOFError, AttributeError):
            record = None
        response, is_damaged = None, True
        if record is not None and record.length is not None:
            response = _response(record, number)
            while record.raw_stream.read(CHUNK):
                pass
            is_damaged = bool(record.raw_stream.limit)
        line = _next_line(stream)
        while line and not RECORD_START.match(line):
            # A file that ends in the next record's first line leaves this one whole.
            is_next = b"WARC/1."[: len(line)] == line[:7] and not stream.peek(1)
            if is_next:
                break
            line, is_damaged = stream.readline(CHUNK), True
        if response:
            yield replace(response, is_damaged=is_damaged)
        if is_damaged or (source.is_cut and not line):
            yield InputError(
                file.name, "is damaged or cut short", "Copy it again", f"record {number}"
            )


class _UpToCut:
    """Ends where a packed file breaks off, so that what came before is not lost."""

    def __init__(self, stream: io.BufferedReader) -> None:
        self._stream = stream
        self.is_cut = False

    def read(self, size: int, /) -> bytes:
        try:
            return b"" if self.is_cut else self._stream.read1(size)
        except EOFError:
            self.is_cut = True
            return b""


def _next_line(stream: io.BufferedReader) -> bytes:
    while (line := stream.readline(CHUNK)) and not line.strip():
        pass
    return line


def _response(record: Any, number: int) -> Response | None:
    if record.rec_type not in ("response", "resource"):
        return None
    http, own = record.http_headers, record.rec_headers
    response = Response(
        number,
        own.get_header("WARC-Target-URI"),
        not http or http.get_statuscode() == "200",
        (http or own).get_header("Content-Type") or "",
        {name.lower(): value.strip().lower() for name, value in (http.headers if http else ())},
        any(own.get_header(name) is not None for name in ("WARC-Truncated", "WARC-Segment-Number")),
    )
    if not (response.is_ok and response.is_page):
        return response
    body = bytearray()
    while len(body) <= MAX_PAGE_SIZE and (chunk := record.raw_stream.read(CHUNK)):
        body += chunk
    return replace(response, body=bytes(body))


def _unchunked(content: bytes) -> tuple[bytes, bool]:
    """The chunks' data, and whether the closing chunk came. warcio's reader does not say."""
    data, position = bytearray(), 0
    while header := _CHUNK_SIZE.match(content, position):
        if not (size := int(header[1], 16)):
            return bytes(data), True
        position = header.end() + size
        data += content[header.end() : position]
    return bytes(data), False
