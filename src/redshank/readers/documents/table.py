"""Documents as the rows of a CSV or TSV file."""

import csv
import io
from collections.abc import Iterator
from functools import partial
from itertools import islice

from redshank.errors import RecordError
from redshank.readers.decoding import preview
from redshank.readers.documents.format import HEADERS, DocumentFormat, Listing, may_hold_contacts
from redshank.readers.documents.numbers import contact_value, id_value
from redshank.readers.documents.regions import with_regions
from redshank.readers.files import InputFile
from redshank.readers.floats import ROUNDED, ROUNDED_REMEDY
from redshank.readers.tables import TABLE_SUFFIXES, Header, Schema, find_header, table_rows

SCHEMA = Schema(
    {**HEADERS, "phone": ("phone", "phone number", "telephone"), "email": ("email",)},
    required=[("text", "title", "phone", "email")],
)


class DocumentTable(DocumentFormat):
    """A row's text is its text cell, then its title, then `Header: cell` for each contact cell."""

    name = "csv"
    order = 800

    def recognises(self, file: InputFile, start: str) -> bool:
        header = find_header(start, SCHEMA, self.options)
        if header is None or file.suffix in TABLE_SUFFIXES:
            return header is not None
        # "Call, text, or email" in a plain text is no header: rows of the same width must follow.
        rest = islice(io.StringIO(start, newline=None), header.last_line, None)
        rows = list(islice(filter(None, csv.reader(rest, delimiter=header.separator)), 10))
        if len(header.cells) == 1:
            return "text" in self.options.columns
        matching = sum(len(row) == len(header.cells) for row in rows)
        return matching > len(rows) / 2 and (len(header.columns) > 1 or header.line == 1)

    def read(self, file: InputFile) -> Iterator[Listing]:
        header = find_header(preview(file, self.options.encoding), SCHEMA, self.options)
        labels = self._contact_columns(file, header) if header else {}
        extra = {name: (label,) for name, label in labels.items() if name not in SCHEMA.headers}
        schema = Schema({**SCHEMA.headers, **extra}, SCHEMA.required)
        rows = table_rows(file, schema, self.options, self.account)
        for line, row, region in with_regions(
            rows, lambda row: row.get("region"), file, self.account
        ):
            lines = [row.get("text"), row.get("title")]
            rounded = partial(self.account.problem, file.error(ROUNDED, ROUNDED_REMEDY, line))
            for name, label in labels.items():
                if value := contact_value(row.get(name, ""), rounded):
                    lines.append(f"{label.replace('_', ' ')}: {value}")
            try:
                yield Listing(
                    id=id_value(row.get("id", ""), rounded),
                    text="\n".join(filter(None, lines)),
                    title=row.get("title") or None,
                    date=row.get("date") or None,
                    location=row.get("location") or None,
                    url=row.get("url") or None,
                    region=region,
                )
            except RecordError as error:
                self.account.bad_row(file.error(str(error), "Shorten or split the row", line))

    def _contact_columns(self, file: InputFile, header: Header) -> dict[str, str]:
        """Each contact column's field and header, from left to right."""
        fields = {at: name for name, at in header.columns.items()}
        labels: dict[str, str] = {}
        unread = []
        for at, label in enumerate(map(str.strip, header.cells)):
            if fields.get(at) in HEADERS or not label:
                continue
            if (at in fields or may_hold_contacts(label)) and label not in labels.values():
                labels[fields.get(at, f"column {at}")] = label
            else:
                unread.append(label[:30])
        if unread:
            names = ", ".join(unread[:10]) + (" and others" if len(unread) > 10 else "")
            self.account.notices.append(f"{file.name}: these columns were not searched: {names}.")
        return labels
