"""A message cut into words, each with what its languages know of it."""

from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice

import regex

from redshank.lang import ENGLISH
from redshank.lang.chat_words import CLEAR, guess, split
from redshank.report.html.page import TextSpan
from redshank.report.redact.cues import Codes, cues, key
from redshank.report.redact.vocabulary import Familiarity, familiarity
from redshank.text import fold

UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}ー"
"""Korean has spaces, but joins particles to a name, so it is read as the others are."""
WORD = regex.compile(rf"[[\p{{L}}\p{{M}}\d]--[{UNSPACED}]]+", regex.V1)
_SCRIPTS = {
    regex.compile(r"\p{Cyrillic}"): ("ru", "uk"),
    regex.compile(r"\p{Arabic}"): ("ar",),
    regex.compile(r"\p{Devanagari}"): ("hi",),
}
_READABLE = regex.compile(r"[\p{Latin}\p{Cyrillic}\p{Arabic}\p{Devanagari}\d]")
_NEW_SENTENCE = regex.compile(r"[^ ,'&/(-]")
_SAMPLED_LINES, _SAMPLED_CHARACTERS = 300, 400
_LONGEST_PHRASE = 4
_JOINS = frozenset({" ", "-", "'", ". ", ".", "' ", "  ", "/", "/ "})


@dataclass(frozen=True, slots=True)
class Word:
    """A run of letters and digits. `gap` is what stands between it and the word before."""

    start: int
    end: int
    written: str
    key: str
    gap: str
    familiarity: Familiarity
    is_capital: bool
    """It has a capital that neither the start of a sentence nor the writer's style explains."""

    @property
    def is_number(self) -> bool:
        return self.key[0].isdigit() and sum(map(str.isalpha, self.key)) <= 2

    @property
    def is_rare(self) -> bool:
        return self.familiarity <= Familiarity.IN_DICTIONARY

    @property
    def is_joined(self) -> bool:
        return self.gap in _JOINS


class Line:
    """One wording of a message. Positions in `text` and `words` are those of the folded text."""

    def __init__(self, original: str, spoken: Codes = ()) -> None:
        self.folded = fold(original, keep_accents=True)
        self.text = self.folded.text
        sample = self.text[:_SAMPLED_CHARACTERS]
        own = guess(split(sample.lower()))
        codes = {ENGLISH, *spoken, *[own.code] * (own.lead >= CLEAR or not spoken)}
        if own.code == ENGLISH and own.lead >= 2 * CLEAR:
            codes = {ENGLISH}  # Another language's word is no reason to keep "sage" here.
        if not self.text.isascii():
            for letters, written_in in _SCRIPTS.items():
                if letters.search(self.text) and codes.isdisjoint(written_in):
                    codes.update(written_in)
        self.codes: Codes = tuple(sorted(codes))
        self.words = self._words()
        self._starts = [self.folded.origins[word.start] for word in self.words]

    def has(self, index: int, role: str) -> bool:
        """Whether there is a word at `index`, and it is one of the languages' for `role`."""
        return 0 <= index < len(self.words) and self.words[index].key in cues(self.codes, role)

    def follows(self, index: int, role: str) -> bool:
        """Whether the words before `index` are one of the languages' phrases for `role`."""
        return not cues(self.codes, role).isdisjoint(self.phrases(index, -1))

    def phrases(self, index: int, step: int) -> list[str]:
        """The nearest word in this direction, the nearest two and so on, as the cues have them."""
        start = max(0, index - _LONGEST_PHRASE) if step < 0 else index + 1
        end = index if step < 0 else start + _LONGEST_PHRASE
        keys = [word.key for word in self.words[start:end]]
        return ["_".join(keys[-n:] if step < 0 else keys[:n]) for n in range(1, len(keys) + 1)]

    def is_edge(self, index: int, step: int) -> bool:
        """Whether a clause starts or ends with this word, on this side."""
        other = index + step
        if not 0 <= other < len(self.words):
            return True
        return bool(self.words[max(index, other)].gap.strip(" '-"))

    def beside(self, index: int, step: int) -> Word | None:
        """The next word in this direction, if only a space or a hyphen's worth stands between."""
        other = index + step
        is_next = 0 <= other < len(self.words) and self.words[max(index, other)].is_joined
        return self.words[other] if is_next else None

    def span(self, first: int, last: int, kind: str) -> TextSpan[str]:
        """Where words `first` to `last` stand in the original text."""
        return TextSpan(*self.folded.span(self.words[first].start, self.words[last].end), kind)

    def within(self, start: int, end: int) -> range:
        """The words that start in this stretch of the original text."""
        return range(bisect_right(self._starts, start - 1), bisect_right(self._starts, end - 1))

    def _words(self) -> list[Word]:
        matches = [match for match in WORD.finditer(self.text) if key(match[0])]
        titles = sum(match[0].istitle() for match in matches)
        is_styled = len(matches) > 5 and titles > 0.8 * len(matches)
        words, position = [], 0
        for match in matches:
            written, gap = match[0], self.text[position : match.start()]
            opens = not position or bool(_NEW_SENTENCE.search(gap))
            is_capital = written.istitle() and len(written) > 1 and not (opens or is_styled)
            word = key(written)
            # Nothing is known of other scripts' words, so that none is known says nothing.
            is_read = _READABLE.match(word) and not word.isdigit()
            known = familiarity(word, self.codes) if is_read else Familiarity.IN_DICTIONARY
            words.append(Word(*match.span(), written, word, gap, known, is_capital))
            position = match.end()
        return words


def spoken_in(texts: Iterable[str]) -> Codes:
    """The languages of at least a tenth of a conversation's first lines, and of them as a whole."""
    lines = [split(text[:_SAMPLED_CHARACTERS].lower()) for text in islice(texts, _SAMPLED_LINES)]
    clear = [each.code for each in map(guess, lines) if each.lead >= CLEAR]
    codes = {code for code in set(clear) if clear.count(code) * 10 >= len(clear)}
    return tuple(sorted({*codes, guess([word for line in lines for word in line]).code}))
