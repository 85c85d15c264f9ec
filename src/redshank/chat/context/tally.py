"""Which languages a chat is in, and whether the model reads them."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate

from redshank.lang import ENGLISH, chat_words, language
from redshank.lang.identify import Respell, identify, likeliest, words_of
from redshank.lang.mixture import DIALECTS, UNTOLD, mixture, spoken_words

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
_CERTAIN = 0.9
"""How sure the identifier must be of a chat's first few words for a sign in them to be dropped."""
_LEAST_SHARE, _PLENTY = 0.08, 2_000
"""A language is listed from this share of a chat, or from this size and a quarter of the share."""
_SENTENCE = re.compile(r"[^.!?\n]{28,200}")
TEXT_FIELDS = ("pending", "previous")
"""The fields of a tally that hold chat text."""

Words = tuple[int, str]
"""A line's number, and its words."""


@dataclass(slots=True)
class LanguageTally:
    """Bytes seen in each language, and the stretches of lines that the model could not read.

    `stretches` has the first and last line of each long one, and of the latest, which goes on
    while `is_lost`. `pending` has the newest lines' words, still too few to judge, and `previous`
    the block before them. `read_in` has the languages of the model that last read the chat, and
    `missed` says what one with fewer had left unread.
    """

    sizes: dict[str, int] = field(default_factory=dict)
    stretches: list[tuple[int, int]] = field(default_factory=list)
    is_lost: bool = False
    pending: list[Words] = field(default_factory=list)
    previous: list[Words] = field(default_factory=list)
    read_in: tuple[str, ...] = ()
    missed: str | None = None

    def add(self, line: int, words: str, respell: Respell, known: Sequence[str]) -> None:
        """Count a line's `words`, as `words_reader` gives them."""
        self.read_in = tuple(known)
        if words:
            self.pending.append((line, words))
            if _size(self.pending) >= _BLOCK:
                self._judge_pending(respell, known)

    def hand_over(
        self, last_line: int, respell: Respell, known: Sequence[str], assumed: Sequence[str]
    ) -> None:
        """Go on under a model that reads `known`, which cannot vouch for lines that it never saw.

        A tally that was saved without its `read_in` is `assumed` to have had those.
        """
        earlier = self.read_in or assumed
        if not set(known) <= set(earlier):
            if not self.missed and (reason := self.unread(last_line, respell, earlier)):
                self.missed = f"{reason}, under an earlier model"
            self.read_in = tuple(known)

    def unread(self, last_line: int, respell: Respell, known: Sequence[str]) -> str | None:
        """Why the chat so far cannot be called assessed, or None if it can."""
        if self.missed:
            return self.missed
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
        ours = "English" if _is_english_only(known) else "a language that the model knows"
        if foreign := self.foreign(respell, known):
            where = f": lines {lines}" if lines else ""
            what = "" if foreign == UNTOLD else f" (it looks like language code {foreign})"
            return f"mostly not in {ours}{what}{where}"
        return f"lines {lines} are not in {ours}" if lines else None

    def languages(self, respell: Respell, known: Sequence[str]) -> tuple[str, ...]:
        """The ISO 639-1 codes of the languages met, commonest first, without stray guesses."""
        named = {*known, *chat_words.codes()}
        sizes: Counter[str] = Counter()
        for code, size in self.sizes.items():
            sizes[code if code in known else DIALECTS.get(code, code)] += size
        if (size := _size(self.pending)) > _LEAST_SHARE * sizes.total():
            found = mixture([words for _, words in self.pending], respell, named)
            if size > _ENOUGH or found.keys() <= named:
                sizes.update(found)
        share = _LEAST_SHARE * sizes.total()
        least = max(_ENOUGH, min(share, max(_PLENTY, share / 4)))
        # The identifier alone names the others, and may be wrong about a block or two.
        for_others = max(_ENOUGH, min(sizes.total() / 4, 4 * _BLOCK))
        return tuple(
            code
            for rank, (code, size) in enumerate(sizes.most_common())
            if len(code) == 2 and (not rank or size > (least if code in named else for_others))
        )

    def foreign(self, respell: Respell, known: Sequence[str]) -> str | None:
        """The main language, when most of the chat so far is in none of those `known`."""
        readable = sum(self.sizes.get(code, 0) for code in known)
        at_most = sum(self.sizes.values()) - readable + _size(self.pending)
        if at_most <= max(readable, _ENOUGH):
            return None
        sizes = dict(self.sizes)
        self._count_pending(sizes, respell, known)
        if not self.sizes:
            sizes.pop(UNTOLD, None)  # A few odd words are no language yet.
        readable = sum(sizes.pop(code, 0) for code in known)
        if sum(sizes.values()) <= max(readable, _ENOUGH):
            return None
        return max(sizes, key=sizes.__getitem__)

    def can_read(self, plain_text: str, respell: Respell, known: Sequence[str]) -> bool:
        """Scores mean nothing in another language, but a foreign chat's readable lines count."""
        foreign = self.foreign(respell, known)
        if _is_english_only(known):
            return foreign is None or identify(plain_text[:1000], respell) in known
        readable = {UNTOLD, *known}
        met = {foreign or UNTOLD, *(self.sizes if self.is_lost else ())} - readable
        # Words in no language that can be named may be a disguise, so they count.
        if not met or not (words := spoken_words(plain_text)):
            return True
        if not self.sizes and likeliest(" ".join(each for _, each in self.pending))[1] < _CERTAIN:
            return True
        if not readable.isdisjoint(mixture([words], respell, known, met)):
            return True
        # Foreign words before a sentence must not hide it.
        sentences = filter(None, map(spoken_words, _SENTENCE.findall(plain_text)))
        return any(
            code in known for each in sentences for code in mixture([each], respell, known, met)
        )

    def _count_pending(
        self, sizes: dict[str, int], respell: Respell, known: Sequence[str]
    ) -> str | None:
        """Add the pending lines to `sizes`, and give their main language."""
        lines = [words for _, words in self.pending]
        text = " ".join([*lines, ""])
        # The first few words nearly always show it.
        if not (_is_varied(text[:_ENOUGH].rpartition(" ")[0]) or _is_varied(text)):
            return None
        if _is_english_only(known):
            found = {code: len(text.encode())} if (code := identify(text, respell)) else {}
        else:
            found = mixture(lines, respell, known)
        for code, size in found.items():
            sizes[code] = sizes.get(code, 0) + size
        return max(found, key=found.__getitem__, default=None)

    def _judge_pending(self, respell: Respell, known: Sequence[str]) -> None:
        """Blocks show that the language has changed, and their lines then show where."""
        code = self._count_pending(self.sizes, respell, known)
        lines = [*self.previous, *self.pending]
        if code == UNTOLD and not self.is_lost and self.sizes[code] < 2 * _BLOCK:
            code = None  # One block of odd words starts no stretch.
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


def words_reader(known: Sequence[str]) -> Callable[[str], str]:
    """What gives a message's words for a tally, under a model that reads `known`."""
    return words_of if _is_english_only(known) else spoken_words


def _is_varied(text: str) -> bool:
    """A word or two, however often repeated, as in a lobby's "gg", is no language."""
    return len(" ".join(set(text.split())).encode()) > _ENOUGH // 2


def _is_english_only(known: Sequence[str]) -> bool:
    """Such a model needs to tell only English from the rest, and gives it the benefit of doubt."""
    return tuple(known) == (ENGLISH,)


def _size(lines: Sequence[Words]) -> int:
    size = len(lines)
    for _, words in lines:
        size += len(words.encode())
    return size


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
    if not _is_english_only(known):
        is_known = any(code in known for code in mixture([words], respell, known))
        return -(len(words.encode()) > _ENOUGH // 2) if is_known else 1
    if not language(ENGLISH).telltales.isdisjoint(words.split()):
        return -1
    if identify(words, respell) not in (None, *known):
        return 1
    return -(likeliest(words)[0] in known and len(words.encode()) > _ENOUGH // 2)
