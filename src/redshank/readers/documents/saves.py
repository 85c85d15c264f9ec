"""The files that pages are saved in: HTML, MHTML and WARC."""

import email
import re
import zlib
from collections.abc import Iterator
from email.message import Message
from itertools import takewhile
from typing import Any

from selectolax.lexbor import LexborHTMLParser

from redshank.errors import InputError, RecordError
from redshank.readers.account import Account
from redshank.readers.base import Format
from redshank.readers.decoding import whole_text, without_surrogates
from redshank.readers.documents.format import MAX_PAGE_SIZE, Listing
from redshank.readers.documents.page import read_page
from redshank.readers.documents.selectors import SiteSelectors
from redshank.readers.files import InputFile
from redshank.readers.options import ReadOptions
from redshank.readers.streams import CHUNK

_HTML_START = re.compile(
    r"\s*(?:<\?xml[^>]*>\s*)?(?:<!--(?:(?!-->).)*+-->\s*)*+"
    r"<(?:!doctype html|html|head|body|meta|title|div|main|article|section|table|h1|p)[\s>]",
    re.IGNORECASE | re.DOTALL,
)
_DECLARED_CHARSET = re.compile(rb"<meta[^>]{0,200}charset", re.IGNORECASE)
_HTML_TYPES = ("text/html", "application/xhtml+xml")
_TOO_LARGE = f"has more than {MAX_PAGE_SIZE // 10**6} MB of HTML"
_REMEDY = "Check the selectors, or save the page again"


class _Saved(Format[Listing]):
    def __init__(self, options: ReadOptions, account: Account, selectors: SiteSelectors) -> None:
        super().__init__(options, account)
        self._selectors = selectors

    def _decoded(self, content: bytes, charset: str | None) -> str:
        if len(content) > MAX_PAGE_SIZE:
            raise RecordError(_TOO_LARGE)
        try:
            return content.decode(self.options.encoding or charset or "", "replace")
        except (LookupError, ValueError):  # No charset was sent, so the page's own applies.
            return LexborHTMLParser(content, encoding=True).raw_html.decode(errors="replace")

    def _page(self, html: str, url: str | None) -> list[Listing]:
        url = url and without_surrogates(url)
        return list(read_page(without_surrogates(html), url, self._selectors, self.account))


class Html(_Saved):
    name = "html"

    def recognises(self, file: InputFile, start: str) -> bool:
        is_named_html = file.suffix in (".html", ".htm", ".xhtml") and "<" in start
        return is_named_html or bool(_HTML_START.match(start))

    def read(self, file: InputFile) -> Iterator[Listing]:
        try:
            if _DECLARED_CHARSET.search(file.head):
                html = self._decoded(file.read_all(), None)
            else:
                html = whole_text(file, self.options.encoding, self.account)
            yield from self._page(html, None)
        except RecordError as error:
            raise file.error(str(error), _REMEDY) from None


class Mhtml(_Saved):
    name = "mhtml"

    def recognises(self, file: InputFile, start: str) -> bool:
        headers = "\n".join(takewhile(str.strip, start.lstrip().splitlines()))
        return bool(
            re.match(r"[\w-]+:", headers)
            and re.search(r"(?im)^content-type:\s*(multipart/related|text/html)", headers)
        )

    def read(self, file: InputFile) -> Iterator[Listing]:
        # MIME ignores spaces at the end of a line, which Python's parser does not.
        lines = file.read_all().lstrip(b"\xef\xbb\xbf \r\n").splitlines()
        try:
            message = email.message_from_bytes(b"\n".join(map(bytes.rstrip, lines)))
            # Later HTML parts are frames, which hold other people's adverts.
            part = next(each for each in message.walk() if each.get_content_type() in _HTML_TYPES)
        except (StopIteration, RecursionError):
            raise file.error("holds no page", "Save the page again") from None
        if message.defects:
            self.account.problem(file.error("is damaged or cut short", "Save the page again"))
        content = part.get_payload(decode=True)
        url = message["Snapshot-Content-Location"] or part["Content-Location"]
        try:
            assert isinstance(content, bytes)
            html = self._decoded(content, part.get_content_charset())
            yield from self._page(html, "".join(str(url).split()) if url else None)
        except RecordError as error:
            raise file.error(str(error), _REMEDY) from None


class Warc(_Saved):
    name = "warc"

    def recognises(self, file: InputFile, start: str) -> bool:
        return bool(re.match(rb"WARC/\d\.\d+\r?\n", file.head))

    def read(self, file: InputFile) -> Iterator[Listing]:
        from warcio.exceptions import ArchiveLoadFailed
        from warcio.recordloader import ArcWarcRecordLoader

        # warcio's iterator prints archive content to stderr, and takes a cut file for a whole one.
        loader = ArcWarcRecordLoader(verify_http=False, arc2warc=False)
        number = 0
        while line := file.stream.readline(CHUNK):
            if not line.strip():
                continue
            number += 1
            place = f"record {number}"
            damaged = InputError(file.name, "is damaged or cut short", "Copy it again", place)
            try:
                record = loader.parse_record_stream(file.stream, line, "warc")
            except (ArchiveLoadFailed, EOFError, AttributeError):
                raise damaged from None
            if record.length is None:
                raise damaged
            try:
                listings = self._record(record)
            except RecordError as error:
                listings = []
                self.account.bad_row(InputError(file.name, str(error), _REMEDY, place))
            while record.raw_stream.read(CHUNK):
                pass
            if record.raw_stream.limit:
                raise damaged  # Half a page may end in half a number.
            yield from listings

    def _record(self, record: Any) -> list[Listing]:
        if record.rec_type not in ("response", "resource"):
            return []
        http = record.http_headers
        kind = Message()
        kind["Content-Type"] = (http or record.rec_headers).get_header("Content-Type") or ""
        if http and http.get_statuscode() != "200":
            self.account.left_out["error or redirect page"] += 1
        elif kind.get_content_type() not in _HTML_TYPES:
            self.account.left_out["archived non-page"] += 1
        else:
            html = self._decoded(_payload(record), kind.get_content_charset())
            if listings := self._page(html, record.rec_headers.get_header("WARC-Target-URI")):
                return listings
            self.account.left_out["empty page"] += 1
        return []


def _payload(record: Any) -> bytes:
    """The page as the server sent it, unpacked no further than the limit."""
    from warcio.bufferedreaders import ChunkedDataReader

    stream, packing = record.raw_stream, ""
    if http := record.http_headers:
        packing = (http.get_header("Content-Encoding") or "").strip().lower()
        if (http.get_header("Transfer-Encoding") or "").lower() == "chunked":
            stream = ChunkedDataReader(stream)
    content: bytes = stream.read(MAX_PAGE_SIZE + 1)
    # Browser-based crawlers store the page unpacked, and some keep the header all the same.
    if packing in ("", "identity") or content.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"<"):
        return content
    for window in (zlib.MAX_WBITS | 32, -zlib.MAX_WBITS) if packing != "br" else ():
        try:
            return zlib.decompressobj(window).decompress(content, MAX_PAGE_SIZE + 1)
        except zlib.error:
            continue
    raise RecordError("holds a page that is damaged, or packed other than with gzip or deflate")
