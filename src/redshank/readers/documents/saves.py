"""The files that pages are saved in: HTML, MHTML and WARC."""

import email
import re
from collections.abc import Iterator
from itertools import takewhile

from w3lib.encoding import html_to_unicode

from redshank.errors import InputError, RecordError
from redshank.readers.decoding import ENCODING_REMEDY, without_surrogates
from redshank.readers.documents.format import MAX_PAGE_SIZE, DocumentFormat, Listing
from redshank.readers.documents.page import read_page
from redshank.readers.documents.warc import RECORD_START, Response, responses
from redshank.readers.files import InputFile
from redshank.text import counted

_HTML_START = re.compile(
    r"\s*(?:<\?xml[^>]*>\s*)?(?:<!--(?:(?!-->).)*+-->\s*)*+"
    r"<(?:!doctype html|html|head|body|meta|title|div|main|article|section|table|h1|p)[\s>]",
    re.IGNORECASE | re.DOTALL,
)
_HTML_TYPES = ("text/html", "application/xhtml+xml")
_TOO_LARGE = f"has more than {MAX_PAGE_SIZE // 10**6} MB of HTML"
_REMEDY = "Check the selectors, or save the page again"
_NOTED_CUTS = 10


class _Saved(DocumentFormat):
    def _page(
        self,
        content: bytes,
        content_type: str | None = None,
        url: str | None = None,
        is_cut: bool = False,
    ) -> list[Listing]:
        if len(content) > MAX_PAGE_SIZE:
            raise RecordError(_TOO_LARGE)
        url = url and without_surrogates(url)
        if self.options.encoding:
            html = without_surrogates(content.decode(self.options.encoding, "replace"))
        else:
            _, html = html_to_unicode(content_type, content, url=url)
        # UTF-32, UTF-16 with no mark, and the charsets that WHATWG maps to one U+FFFD.
        if "\0" in html[:4] or (html == "\ufffd" and not is_cut):
            raise RecordError(f"has a page in a charset that browsers refuse. {ENCODING_REMEDY}")
        html = html.removeprefix("\ufeff")
        return list(read_page(html, url, self.selectors, self.account, is_cut))


class Html(_Saved):
    name = "html"
    order = 220

    def recognises(self, file: InputFile, start: str) -> bool:
        is_named_html = file.suffix in (".html", ".htm", ".xhtml") and "<" in start
        return is_named_html or bool(_HTML_START.match(start))

    def read(self, file: InputFile) -> Iterator[Listing]:
        try:
            yield from self._page(file.read_all())
        except RecordError as error:
            raise file.error(str(error), _REMEDY) from None


class Mhtml(_Saved):
    name = "mhtml"
    order = 210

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
            url = "".join(str(url).split()) if url else None
            is_cut = bool(message.defects) and part is list(message.walk())[-1]
            if is_cut and "quoted" in str(part["Content-Transfer-Encoding"]).lower():
                content = re.sub(rb"=[0-9A-F]?\Z", b"", content.rstrip())
            yield from self._page(content, str(part["Content-Type"]), url, is_cut)
        except RecordError as error:
            raise file.error(str(error), _REMEDY) from None


class Warc(_Saved):
    name = "warc"
    order = 200

    def recognises(self, file: InputFile, start: str) -> bool:
        return bool(RECORD_START.match(file.head))

    def read(self, file: InputFile) -> Iterator[Listing]:
        cut: list[int] = []
        for response in responses(file):
            if isinstance(response, InputError):
                self.account.problem(response)
                continue
            try:
                yield from self._listings(response, cut)
            except RecordError as error:
                place = f"record {response.number}"
                self.account.bad_row(InputError(file.name, str(error), _REMEDY, place))
        if cut:
            numbers = ", ".join(map(str, cut[:_NOTED_CUTS])) + ", ..." * (len(cut) > _NOTED_CUTS)
            self.account.notices.append(
                f"{file.name}: holds {counted(len(cut), 'page')} cut short (record {numbers}). "
                "What came before a cut was read, and a contact that touches it has no value."
            )

    def _listings(self, response: Response, cut: list[int]) -> list[Listing]:
        if not response.is_ok:
            self.account.left_out["error or redirect page"] += 1
        elif not response.is_page:
            self.account.left_out["archived non-page"] += 1
        else:
            content, is_cut = response.page()
            if is_cut:
                cut.append(response.number)
            if listings := self._page(content, response.content_type, response.url, is_cut):
                return listings
            self.account.left_out["empty page"] += 1
        return []
