"""One author's latest messages, put back together in case a contact was split over them."""

import re
from typing import Annotated

from msgspec import Meta, Struct

from redshank.lang import any_of, compiled, pooled_words
from redshank.lang.dictionary import SMALL_WORDS, is_common
from redshank.platforms.names import NAMES, skeleton
from redshank.records import Part

MOST_FRAGMENTS = 16
MOST_CHARACTERS = 240
Position = Annotated[int, Meta(ge=0)]

_LAST_TOKEN = re.compile(r"(?<![\w.-])[\w.-]{1,30}$")
_CONTINUATION = (
    rf"(?i)(?P<lead>(?:(?:{any_of('continuing_words')}|\+) ){{0,2}})(?P<token>[\w.-]{{1,24}})"
    rf"(?: {any_of('fillers_after_handle')})?"
)
_SMALL_TALK = SMALL_WORDS.union(
    *map(pooled_words, ("account_states", "hesitations", "unfinished_marks"))
)


class Fragment(Struct, frozen=True):
    """A piece of one message: `text` at `start` of `line`. If `glued`, no space precedes it."""

    line: Position
    start: Position
    text: Annotated[str, Meta(min_length=1, max_length=MOST_CHARACTERS)]
    glued: bool = False


class RecentText(Struct):
    """An author's latest fragments. `told` and `value` are of the last contact reported."""

    fragments: Annotated[list[Fragment], Meta(min_length=1, max_length=MOST_FRAGMENTS)]
    digits: Position = 0
    told: tuple[int, int] | None = None
    value: str | None = None

    @property
    def text(self) -> str:
        return "".join(one.text if one.glued else " " + one.text for one in self.fragments)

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
        """`text` as the rest of a handle that the recent text ends with, if it reads as that."""
        previous = self.fragments[-1]
        rest = compiled(_CONTINUATION).fullmatch(
            text, len(text) - len(text.lstrip()), len(text.rstrip())
        )
        stem = _LAST_TOKEN.search(previous.text)
        if not rest or not stem:
            return None
        head, tail = stem[0].lower(), rest["token"].lower()
        if _is_small_talk(head.rstrip(".-")) or _is_small_talk(tail.rstrip(".")):
            return None
        marked = head[-1] == "_" or bool(re.match(r"_|[.-]\w", tail) or rest["lead"])
        is_word = tail.rstrip(".").isalpha() and is_common(tail.rstrip("."))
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
    return not word or word in _SMALL_TALK or skeleton(word) in NAMES
