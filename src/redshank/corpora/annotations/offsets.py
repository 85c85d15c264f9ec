"""The units that a span's offsets may count, and their conversion to and from code points."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate

from redshank.errors import RedshankError

UNITS = ("utf16", "codepoints", "graphemes")
"""What `--offsets` takes. A Ruler knows two more, so that a file that counts them can be told."""

BYTES, UTF16_SHORT_BREAKS = "bytes", "utf16, CRLF as one"


def check_unit(unit: str) -> str:
    if unit not in UNITS:
        raise RedshankError(f"{unit!r} is not a unit of offsets. Choose from {', '.join(UNITS)}.")
    return unit


def _utf16_widths(text: str) -> Iterator[int]:
    return (1 + (char > "\uffff") for char in text)


def _byte_widths(text: str) -> Iterator[int]:
    return (len(char.encode("utf-8", "replace")) for char in text)


def _short_break_widths(text: str) -> Iterator[int]:
    widths = enumerate(_utf16_widths(text))
    return (0 if text.startswith("\r\n", at) else width for at, width in widths)


def _grapheme_widths(text: str) -> Iterator[int]:
    import regex

    for cluster in regex.findall(r"\X", text):
        yield from [0] * (len(cluster) - 1)
        yield 1


_WIDTHS: dict[str, Callable[[str], Iterator[int]]] = {
    "utf16": _utf16_widths,
    "graphemes": _grapheme_widths,
    BYTES: _byte_widths,
    UTF16_SHORT_BREAKS: _short_break_widths,
}


class Ruler:
    """Converts one text's offsets between code points and another unit, such as UTF-16."""

    def __init__(self, text: str, unit: str) -> None:
        # The offset of each code point. Those of one cluster share the cluster's.
        self._offsets: Sequence[int] = range(len(text) + 1)
        if unit != "codepoints" and (not text.isascii() or "\r\n" in text):
            self._offsets = list(accumulate(_WIDTHS[unit](text), initial=0))
        self.length = self._offsets[-1]

    def position(self, offset: int) -> int | None:
        """The code point at `offset`, or None if that is inside a character or past the end."""
        at = bisect_left(self._offsets, offset)
        return at if offset <= self.length and self._offsets[at] == offset else None

    def span(self, start: int, end: int) -> tuple[int, int] | None:
        """Convert offsets in this unit to code points. None if either is no place in the text."""
        first, last = self.position(start), self.position(end)
        return None if first is None or last is None else (first, last)

    def offsets(self, start: int, end: int) -> tuple[int, int]:
        """Convert code points to this unit. A cluster that is partly inside is taken whole."""
        return self._offsets[start], self._offsets[
            bisect_right(self._offsets, self._offsets[end - 1])
        ]
