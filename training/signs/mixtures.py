"""Makes new lines from old ones, so that a telling word stands in new company.

They have no label: a teacher says what each one shows. None is kept that has a sexual term, which
chance could otherwise put beside an age.
"""

import random
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import chain, pairwise

from tokenizers import Tokenizer

from redshank.chat.signs.spelling import AnyLanguageSpeller
from redshank.chat.signs.terms import SignTerms
from redshank.lang import ENGLISH, language
from redshank.lang.pieces import WORD_START, Pieces, tidied
from training.signs.examples import SignLessons
from training.signs.lines import SIGNS, Line

Words = list[str]

_MOST_WORDS = 18
_SWAP_CHANCE = 0.3
_TRIES = 12
_EDGE = ""
_UNSPACED = ("zh", "ja", "th")
_TEXTING = "nus_sms_en", "lines_sms_en", "personachat_en"


class Mixer:
    """Crosses and rewords lines. Each change keeps to pairs of words that stand in `talk`, so most
    results read as sentences."""

    def __init__(self, talk: Iterable[Words]) -> None:
        pairs = (pair for words in talk for pair in pairwise((_EDGE, *words, _EDGE)))
        self._pairs = dict.fromkeys(pairs)
        self._after: defaultdict[str, Words] = defaultdict(list)
        for first, second in self._pairs:
            self._after[first].append(second)

    def mixed(self, pools: Sequence[Sequence[Words]], rng: random.Random) -> Words:
        """A new line from pools that are each drawn on as often."""

        def drawn() -> Words:
            words = rng.choice(rng.choice(pools))
            start = rng.randint(0, max(len(words) - _MOST_WORDS, 0))
            return words[start : start + _MOST_WORDS]

        one, roll = drawn(), rng.random()
        if roll < 0.4:
            crossings = (_crossed(one, drawn(), rng) for _ in range(_TRIES))
            if crossed := next(filter(None, crossings), None):
                return crossed
        return self._reworded(one, rng) + (drawn()[:10] if roll > 0.85 else [])

    def _reworded(self, words: Words, rng: random.Random) -> Words:
        new = [_EDGE, *words, _EDGE]
        for at in range(1, len(new) - 1):
            if rng.random() < _SWAP_CHANCE and (after := self._after[new[at - 1]]):
                tried = rng.choices(after, k=5 * _TRIES)
                new[at] = next((w for w in tried if (w, new[at + 1]) in self._pairs), new[at])
        return list(filter(None, new))


def _crossed(one: Words, other: Words, rng: random.Random) -> Words:
    """The start of one and the end of the other, joined at a word that they share."""
    joints = [(at, other.index(word)) for at, word in enumerate(one) if at and word in other[:-1]]
    if not joints:
        return []
    here, there = rng.choice(joints)
    return one[:here] + other[there:]


class Mixtures:
    """`tokenizer` is the encoder's, and `english` the speller's dictionary."""

    def __init__(
        self,
        lessons: SignLessons,
        intents: Sequence[Line],
        tokenizer: Tokenizer,
        english: Tokenizer,
    ) -> None:
        self.intents = [line for line in intents if line.language == ENGLISH]
        self._pieces = Pieces(tokenizer)
        self._speller = AnyLanguageSpeller(english)
        self._terms = SignTerms(SIGNS, self._speller)
        self._written: defaultdict[str, list[Words]] = defaultdict(list)
        for line in lessons.written:
            self._written[line.language] += self._split([line])
        written = self._written.pop(ENGLISH)
        self._mixers = {code: Mixer(lines) for code, lines in self._written.items()}
        self._running = {code: list(chain(*lines)) for code, lines in self._written.items()}
        real = [line for line in lessons.labelled if line.language == ENGLISH]
        talk = self._split([*real, *(e for name in _TEXTING for e in lessons.ordinary[name])])
        telling = self._split(line for line in real if line.signs)
        self._pools = talk, talk, telling, written, written, written
        self._asks = self._split(self.intents)
        chat = self._split(lessons.ordinary["chitchat"])
        self._mixer = Mixer([*talk, *written, *self._asks, *chat])
        self._dictionary = sorted(w for w in english.get_vocab() if w.isascii() and w.isalpha())
        self._strange = defaultdict(list)
        for token in sorted(tokenizer.get_vocab()):
            if (word := token.removeprefix(WORD_START)) != token and word.isalpha():
                self._strange[_script(word)].append(word)

    def english(self, rng: random.Random) -> Line:
        return self._line(ENGLISH, lambda: self._mixer.mixed(self._pools, rng))

    def abroad(self, rng: random.Random) -> Line:
        code = rng.choice(list(self._mixers))
        return self._line(code, lambda: self._mixers[code].mixed([self._written[code]], rng))

    def intent(self, rng: random.Random) -> Line:
        """With a few of the dictionary's words, which chats alone would never teach."""

        def made() -> Words:
            words = self._mixer.mixed([self._asks], rng)
            return [rng.choice(self._dictionary) if rng.random() < 0.1 else w for w in words]

        return self._line(ENGLISH, made)

    def jumble(self, rng: random.Random) -> Line:
        """A language's words at random, with strange ones among them. Where there is no real text
        to learn from, they teach that what the model cannot make out is no sign."""
        code = rng.choice([code for code in self._mixers if code not in _UNSPACED])
        own = self._running[code]
        pools = own, own, self._strange[_script(max(own[:50], key=len))] or own
        size = rng.randint(4, 13)
        return self._line(code, lambda: [rng.choice(rng.choice(pools)) for _ in range(size)])

    def _split(self, lines: Iterable[Line]) -> list[Words]:
        found = (
            [token for _, token in self._pieces.as_written(tidied(line.text).replace(" ", ""))]
            if line.language in _UNSPACED
            else line.text.lower().split()
            for line in lines
        )
        return list(filter(None, found))

    def _line(self, code: str, make: Callable[[], Words]) -> Line:
        while True:
            text = ("" if code in _UNSPACED else " ").join(make())
            plain = self._speller.as_english(text) if code == ENGLISH else self._speller.plain(text)
            if not self._terms.signs_in(plain, language(code.partition("-")[0])):
                return Line(text, frozenset(), "mixed", code)


def _script(word: str) -> str:
    return unicodedata.name(word[0], "").partition(" ")[0]
