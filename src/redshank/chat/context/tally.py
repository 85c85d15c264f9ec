"""Whether a chat is in a language that the model reads. For the signs, that is English."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate

from redshank.lang import ENGLISH, language
from redshank.lang.identify import Respell, identify, likeliest, words_of

# Sizes are UTF-8 bytes, which compare alphabets and ideographs more fairly than characters do.
_BLOCK = 160
"""Text is judged in blocks of at least this size: one chat line is too short to tell."""
_ENOUGH = 28
"""Less foreign text than this is a greeting, not a language."""
LONG_STRETCH = 40
"""Lines in a row that the model cannot read, from which a chat is not assessed."""
_INTERJECTION = 6
"""Fewer readable lines than this do not end a stretch."""
_MOST_STRETCHES = 10
TEXT_FIELDS = ("pending", "previous")
"""The fields of a tally that hold chat text."""

Words = tuple[int, str]
"""A line's number, and its `words_of`."""


@dataclass(slots=True)
class LanguageTally:
    """Bytes seen in each language, and the stretches of lines that the model could not read.

    `stretches` has the first and last line of each long one, and of the latest, which goes on
    while `is_lost`. `pending` has the newest lines' words, still too few to judge, and `previous`
    the block before them.
    """

    sizes: dict[str, int] = field(default_factory=dict)
    stretches: list[tuple[int, int]] = field(default_factory=list)
    is_lost: bool = False
    pending: list[Words] = field(default_factory=list)
    previous: list[Words] = field(default_factory=list)

    def add(self, line: int, text: str, respell: Respell, known: Sequence[str]) -> None:
        if words := words_of(text):
            self.pending.append((line, words))
            if _size(self.pending) >= _BLOCK:
                self._judge_pending(respell, known)

    def unread(self, last_line: int, respell: Respell, known: Sequence[str]) -> str | None:
        """Why the chat so far cannot be called assessed, or None if it can."""
        tally = self
        block = [*self.previous, *self.pending]
        if _size(self.pending) > _ENOUGH and (self.stretches or last_line >= LONG_STRETCH):
            tally = replace(self, sizes=dict(self.sizes), stretches=list(self.stretches))
            if self.stretches or last_line - block[0][0] >= LONG_STRETCH // 2:
                tally._judge_pending(respell, known)
        stretches = list(tally.stretches)
        if tally.is_lost:
            stretches[-1] = stretches[-1][0], last_line
        lines = ", ".join(f"{first} to {last}" for first, last in filter(_is_long, stretches))
        ours = "English" if tuple(known) == (ENGLISH,) else "a language that the model knows"
        if foreign := self.foreign(respell, known):
            where = f": lines {lines}" if lines else ""
            return f"mostly not in {ours} (it looks like language code {foreign}){where}"
        return f"lines {lines} are not in {ours}" if lines else None

    def foreign(self, respell: Respell, known: Sequence[str]) -> str | None:
        """The main language, when most of the chat so far is in none of those `known`."""
        readable = sum(self.sizes.get(code, 0) for code in known)
        at_most = sum(self.sizes.values()) - readable + _size(self.pending)
        if at_most <= max(readable, _ENOUGH):
            return None
        sizes = dict(self.sizes)
        self._count_pending(sizes, respell)
        readable = sum(sizes.pop(code, 0) for code in known)
        if sum(sizes.values()) <= max(readable, _ENOUGH):
            return None
        return max(sizes, key=sizes.__getitem__)

    def can_read(self, plain_text: str, respell: Respell, known: Sequence[str]) -> bool:
        """Scores mean nothing in another language, but a foreign chat's readable lines count."""
        return self.foreign(respell, known) is None or identify(plain_text[:1000], respell) in known

    def _count_pending(self, sizes: dict[str, int], respell: Respell) -> str | None:
        text = "".join(f"{words} " for _, words in self.pending)
        # A word or two, however often repeated, as in a lobby's "gg", is no language.
        has_variety = len(" ".join(set(text.split())).encode()) > _ENOUGH // 2
        if has_variety and (code := identify(text, respell)):
            sizes[code] = sizes.get(code, 0) + len(text.encode())
            return code
        return None

    def _judge_pending(self, respell: Respell, known: Sequence[str]) -> None:
        """Blocks show that the language has changed, and their lines then show where."""
        code = self._count_pending(self.sizes, respell)
        lines = [*self.previous, *self.pending]
        if code and code not in known and not self.is_lost:
            readable = _next_readable(lines[::-1], len(self.pending), respell, known)
            self._begin(lines[0][0] if readable is None else readable + 1)
        elif self.is_lost and code in (None, *known):
            readable = _next_readable(lines, len(self.previous), respell, known)
            last = lines[-1][0] if readable is None else readable - 1
            self.stretches[-1], self.is_lost = (self.stretches[-1][0], last), False
        self.previous, self.pending = self.pending, []

    def _begin(self, first: int) -> None:
        if self.stretches:
            latest = self.stretches[-1]
            if first - latest[1] <= _INTERJECTION or len(self.stretches) > _MOST_STRETCHES:
                first = self.stretches.pop()[0]
            elif not _is_long(latest):
                self.stretches.pop()
        self.stretches.append((first, first))
        self.is_lost = True


def _size(lines: Sequence[Words]) -> int:
    return len("".join([words for _, words in lines]).encode()) + len(lines)


def _is_long(stretch: tuple[int, int]) -> bool:
    return stretch[1] - stretch[0] + 1 >= LONG_STRETCH


def _next_readable(
    lines: Sequence[Words], foreign_block: int, respell: Respell, known: Sequence[str]
) -> int | None:
    """Going out from a foreign block, which opens `lines`, the line at which the known language is
    back. Lines too short to tell, such as "ok", stay with the foreign ones."""
    votes = [_vote(words, respell, known) for _, words in lines]
    # The edge leaves as many foreign lines as it can on one side, and readable ones on the other.
    sums = list(accumulate(votes))
    edge = max(range(len(lines)), key=lambda at: (sums[at], at))
    if sums[edge] <= 0:
        edge = max(edge, foreign_block - 1) if max(votes) > 0 else edge
    return lines[edge + 1][0] if edge + 1 < len(lines) else None


def _vote(words: str, respell: Respell, known: Sequence[str]) -> int:
    """1 for a line that is foreign, -1 for one that is clearly readable, and otherwise 0."""
    if ENGLISH in known and not language(ENGLISH).telltales.isdisjoint(words.split()):
        return -1
    if identify(words, respell) not in (None, *known):
        return 1
    return -(likeliest(words)[0] in known and len(words.encode()) > _ENOUGH // 2)
