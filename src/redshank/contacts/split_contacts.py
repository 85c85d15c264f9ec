"""One author's latest messages, put back together in case a contact was split over them."""

import re
from typing import Annotated

from msgspec import Meta, Struct

from redshank.contacts.handles.decoder import STATES
from redshank.lang import dictionary as words
from redshank.platforms.names import NAMES, skeleton
from redshank.records import Part

MOST_FRAGMENTS = 16
MOST_CHARACTERS = 240
Position = Annotated[int, Meta(ge=0)]

_LAST_TOKEN = re.compile(r"(?<![\w.-])[\w.-]{1,30}$")
_CONTINUATION = re.compile(
    r"(?P<lead>(?:(?:and|then|plus|\+) ){0,2})(?P<token>[\w.-]{1,24})(?: (?:lol|haha|ok|btw))?",
    re.IGNORECASE,
)
_HESITATIONS = frozenset(
    "sorry hold hang think forgot forget remember broken dead full gone secret weird long stupid "
    "dumb cringe embarrassing easy simple right nice great good promise actually typing".split()
)


class Fragment(Struct, frozen=True):
    """`text` stands at `start` of message `line`. If `glued`, no space comes before it."""

    line: Position
    start: Position
    text: Annotated[str, Meta(min_length=1, max_length=MOST_CHARACTERS)]
    glued: bool = False


class Draft(Struct):
    """`told` is where the last contact reported from it starts and ends, and `value` its value."""

    fragments: Annotated[list[Fragment], Meta(min_length=1, max_length=MOST_FRAGMENTS)]
    digits: Position = 0
    told: tuple[int, int] | None = None
    value: str | None = None

    @property
    def text(self) -> str:
        pieces = (one.text if one.glued else " " + one.text for one in self.fragments)
        return "".join(pieces)

    def add(self, fragment: Fragment) -> None:
        self.fragments.append(fragment)
        while len(self.fragments) > MOST_FRAGMENTS or (
            len(self.fragments) > 2 and sum(len(f.text) for f in self.fragments) > MOST_CHARACTERS
        ):
            self.drop_first()

    def drop_first(self) -> None:
        first = self.fragments.pop(0)
        if self.told:
            size = len(first.text) + (not first.glued)
            self.told = (self.told[0] - size, self.told[1] - size)

    def parts(self, start: int, end: int) -> tuple[Part, ...]:
        """Where `text[start:end]` stands in the messages."""
        found = []
        position = 0
        for fragment in self.fragments:
            position += not fragment.glued
            first, last = max(start, position), min(end, position + len(fragment.text))
            if first < last:
                shift = fragment.start - position
                found.append(Part(fragment.line, first + shift, last + shift))
            position += len(fragment.text)
        return tuple(found)

    def continuation(self, line: int, text: str) -> Fragment | None:
        """`text` as the rest of a handle that the draft ends with, if it reads as that."""
        previous = self.fragments[-1]
        rest = _CONTINUATION.fullmatch(text, len(text) - len(text.lstrip()), len(text.rstrip()))
        stem = _LAST_TOKEN.search(previous.text)
        if not rest or not stem:
            return None
        head, tail = stem[0].lower(), rest["token"].lower()
        if _is_small_talk(head.rstrip(".-")) or _is_small_talk(tail.rstrip(".")):
            return None
        marked = head[-1] == "_" or bool(re.match(r"_|[.-]\w", tail) or rest["lead"])
        is_word = tail.rstrip(".").isalpha() and words.is_common(tail.rstrip("."))
        told = self.told is not None and self.told[1] >= len(self.text) - 1
        if told and not marked:
            # A whole handle came first, so "14" or "cool" after it is likelier a new remark.
            follows = line == previous.line + 1 and not head.rstrip(".")[-1].isdigit()
            if not follows or is_word or not (head.isalpha() or tail.isdigit() or head[-1] in ".-"):
                return None
            if tail.isalpha() and head[-1] not in ".-":
                return None
        elif not marked and (is_word or head.isdigit()):
            return None
        return Fragment(line, rest.start("token"), rest["token"], glued=True)


def _is_small_talk(word: str) -> bool:
    return (
        not word
        or word in words.SMALL_WORDS
        or word in STATES
        or word in _HESITATIONS
        or word in ("dot", "underscore")
        or skeleton(word) in NAMES
    )
