"""Which forensic tool wrote a table, by its header. tool_tables.toml has the layouts."""

import re
import tomllib
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import tzinfo
from functools import cache, cached_property
from importlib.resources import files

from redshank.readers.chats.table import starts_first
from redshank.readers.options import DATE_ORDERS, ReadOptions
from redshank.readers.streams import CHUNK
from redshank.readers.tables import Header, Sample, Schema, find_header
from redshank.readers.zones import zone_named

_SENDING = re.compile(r"(?i)sent|creat|^(?:message|timestamp)?\W*date")


@dataclass(frozen=True)
class Layout:
    tool: str
    hints: list[str]
    required: list[str]
    columns: dict[str, list[str]]
    app: str | None = None
    time_header: str | None = None
    keeps_ids: bool = False
    joins_names: bool = False
    is_utc: bool = False
    stored_file: str | None = None

    @cached_property
    def schema(self) -> Schema:
        return Schema(self.columns, [name.split("|") for name in self.required], self._find_times)

    def _find_times(
        self, columns: dict[str, int], cells: Sequence[str], _: Sample, __: Collection[str]
    ) -> None:
        """The time of sending is preferred, but an incoming row may have only that of arrival."""
        if self.time_header:
            found = [at for at, cell in enumerate(cells) if re.search(self.time_header, cell, re.I)]
            found.sort(key=lambda at: (not _SENDING.search(cells[at]), "Receiv" not in cells[at]))
            columns.update(zip(("time", "other_time"), found, strict=False))


@cache
def _layouts() -> list[Layout]:
    text = files(__package__).joinpath("tool_tables.toml").read_text("utf-8")
    return [Layout(**entry) for entry in tomllib.loads(text)["layout"]]


def find_layout(start: str, options: ReadOptions) -> tuple[Layout, Header] | None:
    """The layout of the table that opens with `start`. None if the user has named columns."""
    letters = "" if options.columns else re.sub(r"[\W_]+", "", start[: CHUNK // 4].lower())
    for layout in _layouts():
        if any(hint in letters for hint in layout.hints):
            header = find_header(start, layout.schema, options)
            if header and starts_first(start[:CHUNK], header):
                return layout, header
    return None


def zone_and_order(header: Header) -> tuple[tzinfo | None, str | None]:
    """From a header such as `Date/Time - UTC-05:00 (M/d/yyyy)`.

    With `[DST]` after it the offset changes in summer, on days that only the zone's name gives.
    """
    title = header.cells[header.columns["time"]] if "time" in header.columns else ""
    offset = re.search(r"(?i)utc(?: ?[+-][01]?\d(?::?[0-5]\d)?)?", title)
    pattern = re.search(r"\(([dmy]+\W+[dmy]+\W+[dmy]+)", title.lower())
    order = "".join(dict.fromkeys(filter(str.isalpha, pattern[1]))) if pattern else None
    zone = zone_named(offset[0]) if offset and "dst" not in title.lower() else None
    return zone, order if order in DATE_ORDERS else None
