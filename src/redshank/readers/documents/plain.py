"""Plain text: a document a file, or on request a document a line."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import islice

from redshank.errors import RecordError
from redshank.readers.account import BLANK
from redshank.readers.decoding import whole_text
from redshank.readers.documents.format import DocumentFormat, Listing
from redshank.readers.files import InputFile
from redshank.readers.tables import TABLE_SUFFIXES

_TEXT_SUFFIXES = (".txt", ".text", ".md")
_STRUCTURED_SUFFIXES = (*TABLE_SUFFIXES, ".json", ".jsonl", ".ndjson", ".xml", ".xlsx", ".zip")
_STRUCTURED_START = re.compile(r'\s*(?:\{\s*"|\[\s*[{\["]|<\?xml|%PDF|\{\\rtf)')
_CONTROL = re.compile("[\x00-\x08\x0e-\x1a]")


class PlainText(DocumentFormat):
    name = "text"
    order = 910

    def recognises(self, file: InputFile, start: str) -> bool:
        """Many documents taken for one would seem to share their contacts, so this is choosy."""
        return (
            (file.suffix in _TEXT_SUFFIXES or file.named)
            and file.suffix not in _STRUCTURED_SUFFIXES
            and bool(start.strip())
            and len(_CONTROL.findall(start)) <= 1 + len(start) // 100
            and not _STRUCTURED_START.match(start)
            and not is_table(start)
        )

    def read(self, file: InputFile) -> Iterator[Listing]:
        try:
            yield Listing("", whole_text(file, self.options.encoding, self.account))
        except RecordError as error:
            raise file.error(str(error), "Split it, or read it with --format lines") from None


class PlainLines(DocumentFormat):
    name = "lines"
    order = 900

    def recognises(self, file: InputFile, start: str) -> bool:
        return self.options.format == self.name and file.suffix in _TEXT_SUFFIXES

    def read(self, file: InputFile) -> Iterator[Listing]:
        text = whole_text(file, self.options.encoding, self.account)
        for number, line in enumerate(io.StringIO(text, newline=None), 1):
            if not line.strip():
                self.account.left_out[BLANK] += 1
                continue
            try:
                yield Listing("", line.removesuffix("\n"))
            except RecordError as error:
                self.account.bad_row(file.error(str(error), "Split the line", number))


def is_table(start: str) -> bool:
    """Whether the text opens with a row of labels, and rows of the same width under it."""
    for separator in "\t,;|":
        reader = csv.reader(io.StringIO(start, newline=None), delimiter=separator)
        rows = list(islice(filter(None, reader), 6))
        if (
            len(rows) > 2
            and len(rows[0]) > 1
            and all(len(row) == len(rows[0]) for row in rows)
            and all(re.fullmatch(r"[^\W\d][\w ]{0,29}", cell) for cell in rows[0])
        ):
            return True
    return False
