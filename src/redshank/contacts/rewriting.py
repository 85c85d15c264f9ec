"""Text with its escapes read or its filler left out, and the way back to the original."""

import html
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple
from urllib.parse import unquote

from redshank.records import Entity

Edit = tuple[int, int, str]
"""A span, and the one character or none that takes its place."""

_ESCAPE = re.compile(
    r"&(?:amp;)?(?:#\d{2,5};?|#[xX][0-9a-fA-F]{2,4};?"
    r"|(?:commat|period|lowbar|hyphen|plus|num|lpar|rpar|lt|gt|quot|nbsp|colon|sol);)"
    r"|\\(?:(?:u00|x)[2-7][0-9a-fA-F]|[@_.\[\]])|E<(?:lt|gt|64)>"
    r"|%(?:25)?[2-7][0-9a-fA-F]"
)
_PERL_ESCAPES = {"lt": "<", "gt": ">", "64": "@"}
_MARKS = frozenset("@._-+/:?=&#~()[]")
_CONTACT_LINK = re.compile(r"(?i)(?:tel|sms|callto|mailto)(?::|%3a)[^\s?]*$")
_LONGEST_LINK = 200


class Rewritten(NamedTuple):
    """`starts` has the original position of each character of `text`, and `ends` the one after."""

    text: str
    starts: Sequence[int]
    ends: Sequence[int]

    def restore(self, entity: Entity) -> Entity:
        """An entity of `text`, with its span in the original."""
        return replace(entity, start=self.starts[entity.start], end=self.ends[entity.end - 1])


def rewrite(text: str, edits: Iterable[Edit]) -> Rewritten | None:
    """`text` after edits that are in order, or None if there are none."""
    pieces: list[str] = []
    starts: list[int] = []
    ends: list[int] = []
    position = 0
    for start, end, new in edits:
        pieces += [text[position:start], new]
        starts += range(position, start + len(new))
        ends += [*range(position + 1, start + 1), *[end] * len(new)]
        position = end
    if not pieces:
        return None
    starts += range(position, len(text))
    ends += range(position + 1, len(text) + 1)
    return Rewritten("".join(pieces) + text[position:], starts, ends)


def unescaped(text: str) -> Rewritten | None:
    """`text` with its HTML, percent, backslash and POD escapes read, or None if it has none.

    >>> unescaped("jo&#64;example%2Ecom, 50% off").text
    'jo@example.com, 50% off'
    """
    may_have_one = "%" in text or "&" in text or "\\" in text or "E<" in text
    return rewrite(text, _escapes(text)) if may_have_one else None


def _escapes(text: str) -> Iterator[Edit]:
    previous_end = -1
    for escape in _ESCAPE.finditer(text):
        start, end = escape.span()
        if escape[0][0] == "E":
            character = _PERL_ESCAPES[escape[0][2:4]]
        elif escape[0][0] == "&":
            character = html.unescape(escape[0].replace("&amp;", "&"))
        elif end - start == 2:
            character = escape[0][1]
        else:
            character = unquote("%" + escape[0][-2:])
        # Alone, "%20" holds a web address together, and "5%41" is no letter.
        is_meant = escape[0][0] != "%" or character in _MARKS
        if not is_meant and character.isalnum():
            is_meant = start == previous_end or _ESCAPE.match(text, end) is not None
        if is_meant or _CONTACT_LINK.search(text, max(0, start - _LONGEST_LINK), start):
            previous_end = end
            yield start, end, character[:1]
