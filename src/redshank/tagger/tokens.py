"""How a text becomes tokens, the units that get a tag, and windows. Training shares it."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import regex
from numpy.typing import NDArray
from tokenizers import Tokenizer

from redshank.text import fold

Scores = NDArray[np.float32]

LETTER = r"[\p{L}\p{M}&&[^\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]]"
"""A letter of a script that puts spaces between its words."""

_INSIDE_WORD = regex.compile(rf"(?<={LETTER}){LETTER}|(?<=\p{{N}})\p{{N}}", regex.VERSION1)
_SURROGATE = regex.compile("[\ud800-\udfff]")


@dataclass(frozen=True)
class Layout:
    """How texts are framed. `room` is a window's length without the tokens `before` and `after`. A
    `reserved` id reads as `unknown`. With `whole_words`, a run of letters or digits has one tag."""

    room: int
    before: tuple[int, ...]
    after: tuple[int, ...]
    reserved: tuple[int, ...]
    unknown: int
    fold: bool
    whole_words: bool


class Unit(NamedTuple):
    """What gets one tag: tokens `first` to `stop`, or characters `start` to `end` of the text."""

    first: int
    stop: int
    start: int
    end: int


class TokenWindow(NamedTuple):
    """Tokens `first` to `stop`, which the network reads at once. Only the `kept` tags are used."""

    first: int
    stop: int
    kept: range


@dataclass(frozen=True)
class Tokens:
    """A text's token ids, windows and units. Units are in order and apart, and skip white space."""

    ids: list[int]
    units: list[Unit]
    windows: list[TokenWindow]

    def pool(self, outputs: list[Scores]) -> Scores:
        """Each unit's mean logits, from each window's logits for its own tokens."""
        rows = np.concatenate(
            [
                output[window.kept.start - window.first : window.kept.stop - window.first]
                for window, output in zip(self.windows, outputs, strict=True)
            ]
        )
        sums = np.pad(rows.cumsum(axis=0, dtype=np.float64), ((1, 0), (0, 0)))
        first, stop = np.array([unit[:2] for unit in self.units]).T
        means: Scores = ((sums[stop] - sums[first]) / (stop - first)[:, None]).astype(np.float32)
        return means


class Splitter:
    """Splits texts into tokens. With no `definition`, each character is one, as CANINE needs."""

    def __init__(self, definition: str | None, layout: Layout) -> None:
        self.definition, self.layout = definition, layout
        self._reserved = frozenset(layout.reserved)
        self._tokenizer = Tokenizer.from_str(definition) if definition else None
        if self._tokenizer:
            self._tokenizer.no_truncation()
            self._tokenizer.no_padding()
            # Otherwise a typed "[SEP]" would act as the real one.
            self._tokenizer.encode_special_tokens = True

    def split(self, text: str) -> Tokens:
        folded = fold(text) if self.layout.fold else None
        plain = folded.text if folded else _SURROGATE.sub("\ufffd", text)
        ids, offsets = self._encode(plain)
        units: list[Unit] = []
        reached = -1
        for index, (left, right) in enumerate(offsets):
            # Byte-level and SentencePiece spans take in the space before a word.
            piece = plain[left:right].lstrip()
            left = right - len(piece)
            if not piece:
                continue
            right = left + len(piece.rstrip())
            start, end = folded.span(left, right) if folded else (left, right)
            same_word = (
                self.layout.whole_words and left == reached and _INSIDE_WORD.match(plain, left)
            )
            # One character can become several tokens, as an emoji's bytes do.
            if units and (same_word or start < units[-1].end):
                units[-1] = units[-1]._replace(stop=index + 1, end=max(end, units[-1].end))
            else:
                units.append(Unit(index, index + 1, start, end))
            reached = right
        return Tokens(ids, units, windows(len(ids), self.layout.room) if units else [])

    def framed(self, tokens: Tokens, window: TokenWindow) -> list[int]:
        """What the network is given for a window."""
        return [*self.layout.before, *tokens.ids[window.first : window.stop], *self.layout.after]

    def unframed(self, output: Scores, window: TokenWindow) -> Scores:
        return output[len(self.layout.before) :][: window.stop - window.first]

    def _encode(self, text: str) -> tuple[list[int], list[tuple[int, int]]]:
        if self._tokenizer:
            encoding = self._tokenizer.encode(text, add_special_tokens=False)
            ids, offsets = encoding.ids, encoding.offsets
        else:
            ids, offsets = list(map(ord, text)), [(at, at + 1) for at in range(len(text))]
        return [self.layout.unknown if id_ in self._reserved else id_ for id_ in ids], offsets


def windows(length: int, room: int) -> list[TokenWindow]:
    """Windows that share a quarter or more. Each token is kept where it has the most context."""
    if length <= room:
        return [TokenWindow(0, length, range(length))]
    starts = [*range(0, length - room, room - room // 4), length - room]
    cuts = [0, *((starts[n] + room + starts[n + 1]) // 2 for n in range(len(starts) - 1)), length]
    return [TokenWindow(at, at + room, range(cuts[n], cuts[n + 1])) for n, at in enumerate(starts)]
