"""What a user can say about their files when the content does not settle it."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from redshank.errors import RedshankError
from redshank.readers.zones import zone_named

DATE_ORDERS = ("dmy", "mdy", "ymd", "ydm", "dym", "myd")


@dataclass(frozen=True, slots=True)
class ReadOptions:
    """How to read files. `columns` maps a field to its header. None means: go by the content.

    `multiline` says whether a quoted cell of a CSV or TSV file can span lines. `timezone`, such
    as `Europe/Paris`, is that of the times that are written with none.
    """

    format: str | None = None
    date_order: str | None = None
    columns: Mapping[str, str] = field(default_factory=dict)
    encoding: str | None = None
    multiline: bool | None = None
    timezone: str | None = None

    def __post_init__(self) -> None:
        if self.timezone is not None:
            zone_named(self.timezone)
        if self.date_order not in (None, *DATE_ORDERS):
            raise RedshankError(
                f"{self.date_order!r} is not a date order. Choose from {', '.join(DATE_ORDERS)}."
            )
        if self.encoding is not None:
            try:
                "a".encode(self.encoding)
            except (LookupError, ValueError):
                raise RedshankError(
                    f"{self.encoding!r} is not a text encoding. "
                    "Give one such as utf-8, utf-16 or cp1252."
                ) from None


DEFAULT_OPTIONS = ReadOptions()
