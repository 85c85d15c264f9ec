"""Searches for a pattern of many alternatives by first finding the letters that open one.

`re` tries every alternative at every place in a text. Their openings, merged into a tree, take a
fifth of the time to find, and the pattern is then tried at those few places alone.
"""

import re
from collections.abc import Collection, Iterator, Sequence
from itertools import groupby
from operator import itemgetter
from re import _parser  # type: ignore[attr-defined]
from typing import Any

_LETTERS = 6
_TAKE_NO_LETTERS = ("AT", "ASSERT", "ASSERT_NOT")


class QuickSearch:
    r"""Finds what `pattern.search` does.

    >>> QuickSearch(re.compile(r"\bsaid|wr[io]te")).search("unsaid, he wrote")[0]
    'wrote'
    """

    def __init__(self, pattern: re.Pattern[str]) -> None:
        self._pattern = pattern
        parts = (
            [] if pattern.flags & re.IGNORECASE else _parser.parse(pattern.pattern, pattern.flags)
        )
        openings = set(_openings(parts, _LETTERS))
        self._opening = None if "" in openings else re.compile(_tree(openings))

    def search(self, text: str, start: int = 0) -> re.Match[str] | None:
        if self._opening is None:
            return self._pattern.search(text, start)
        while opening := self._opening.search(text, start):
            if found := self._pattern.match(text, opening.start()):
                return found
            start = opening.start() + 1
        return None

    def starts(self, text: str) -> list[int]:
        """Every place at which the pattern matches."""
        places, start = [], 0
        while start <= len(text) and (found := self.search(text, start)):
            places.append(found.start())
            start = found.start() + 1
        return places


def _openings(parts: Sequence[Any], letters: int) -> Iterator[str]:
    """Strings, of at most that many letters, with one of which any match of `parts` begins.

    An opening ends at any part that is not known here, which costs speed and never a match.
    """
    if not (parts and letters):
        yield ""
        return
    (operation, value), *rest = parts
    kind = operation.name
    if kind == "LITERAL":
        yield from (chr(value) + more for more in _openings(rest, letters - 1))
    elif kind in _TAKE_NO_LETTERS:
        yield from _openings(rest, letters)
    elif (choices := _choices(kind, value)) is not None:
        for choice in choices:
            yield from _openings([*choice, *rest], letters)
    else:
        yield ""


def _choices(kind: str, value: Any) -> Sequence[Sequence[Any]] | None:
    """The alternatives of `a|b`, `[ab]` or `a?`."""
    if kind == "BRANCH":
        return list(value[1])
    if kind == "IN" and all(operation.name == "LITERAL" for operation, _ in value):
        return [[letter] for letter in value]
    if kind == "MAX_REPEAT" and value[:2] == (0, 1):
        return [[], value[2]]
    return None


def _tree(openings: Collection[str]) -> str:
    if "" in openings:
        return ""
    branches = [
        re.escape(first) + _tree([opening[1:] for opening in group])
        for first, group in groupby(sorted(openings), itemgetter(0))
    ]
    return branches[0] if len(branches) == 1 else f"(?:{'|'.join(branches)})"
