"""A scan's results, ranked on disk, so that there can be any number of them."""

import json
from collections.abc import Iterable, Iterator

import msgspec

from redshank.output import json_line, whole_lines
from redshank.records import ScanResult, by_priority
from redshank.scratch import Key, Shelf

Entry = tuple[Key, tuple[int, str]]
"""A place in the ranking, and some JSON with its role."""

_WHOLE, _OUTLINE, _PIECE = range(3)
_PIECE_SIZE = 1 << 16


def entries_of(
    result: ScanResult, first: int, pieces: Iterable[str] | None = None
) -> Iterator[Entry]:
    """`first` breaks ties. With `pieces` of its JSON, `result` itself is only an outline."""
    key = (*by_priority(result), first)
    if pieces is None:
        yield key, (_WHOLE, json_line(result.to_dict()))
        return
    yield key, (_OUTLINE, json_line(result.to_dict()))
    text = ""
    for piece in pieces:
        if len(text) > _PIECE_SIZE:
            yield key, (_PIECE, text)
            text = ""
        text += piece
    yield key, (_PIECE, text)


class Ranking:
    """The results, highest risk first, as often as needed. Only one is in memory at a time."""

    def __init__(self) -> None:
        self._shelf: Shelf[tuple[int, str]] = Shelf(width=3)

    def close(self) -> None:
        self._shelf.close()

    def extend(self, entries: Iterable[Entry]) -> None:
        for key, value in entries:
            self._shelf.add(key, value)

    def __iter__(self) -> Iterator[ScanResult]:
        return map(_result, whole_lines(self.json()))

    def json(self) -> Iterator[str]:
        """The results as JSON Lines. A very long line comes in pieces."""
        return (text for role, text in self._shelf if role != _OUTLINE)

    def outlines(self) -> Iterator[ScanResult]:
        """The results, of which a long one keeps only the lines that first show a sign."""
        return (_result(text) for role, text in self._shelf if role != _PIECE)


def _result(line: str) -> ScanResult:
    record = json.loads(line)
    record["contacts"] = [{**contact, "entity": contact} for contact in record["contacts"]]
    return msgspec.convert(record, ScanResult)
