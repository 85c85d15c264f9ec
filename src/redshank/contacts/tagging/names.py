"""Names of people and places: in English from a tagger of its own, which is the more accurate
there, and in other languages from the sign model's name head."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache

import msgspec
import numpy as np

from redshank.contacts.tagging.decoding import LABELS, Decoding
from redshank.contacts.tagging.words import AnyLanguageWords, EnglishWords, WordReader
from redshank.lang import ENGLISH
from redshank.lang.chat_words import cover, guess, split
from redshank.lang.mixture import spoken_words
from redshank.lang.scripts import HANGUL, UNSPACED
from redshank.models.folder import BUILT_IN, ModelFolder
from redshank.models.runtime import Encoder
from redshank.records import Entity
from redshank.text import fold

NAME_HEAD = "name_head.pb"
"""In the sign model's folder: the layers that branch from its network to label each word."""
HEAD_SETTINGS = "names"
"""The key of the head's `Decoding` among that folder's settings."""
WINDOW = 80
_MARGIN = 8
_CHARACTERS_AT_ONCE = 50_000
_FOREIGN_LEAD = 5
_ROUTED_BY = 400
_RUN = re.compile(f"[{UNSPACED}{HANGUL}]+")


class NameTagger:
    """Finds names and places with a network whose last output has each token's logits."""

    def __init__(self, encoder: Encoder, reader: WordReader, decoding: Decoding) -> None:
        self._encoder, self._reader, self._decoding = encoder, reader, decoding

    def find_many(self, texts: Iterable[str]) -> list[list[Entity]]:
        found: list[list[Entity]] = []
        batch: list[str] = []
        size = 0
        for text in texts:
            batch.append(text)
            size += len(text) + 1
            if size >= _CHARACTERS_AT_ONCE:
                found += self._find_batch(batch)
                batch, size = [], 0
        return [*found, *self._find_batch(batch)]

    def _find_batch(self, texts: Sequence[str]) -> Iterator[list[Entity]]:
        plans = []
        inputs = []
        for folded in map(fold, texts):
            words = self._reader.words(folded.text)
            ids, firsts = self._reader.encode(words)
            proper = {first for first, word in zip(firsts, words, strict=True) if word.proper}
            windows = [pair for pair in _windows(len(ids)) if not proper.isdisjoint(pair[1])]
            inputs += [tuple(ids[read.start : read.stop]) for read, _ in windows]
            plans.append((folded, words, firsts, len(ids), windows))
        # A repost with a new number or link has the same tokens.
        distinct = list(dict.fromkeys(inputs))
        answers = dict(zip(distinct, self._encoder.outputs_many(distinct), strict=True))
        outputs = (answers[ids][-1] for ids in inputs)
        for folded, words, firsts, tokens, windows in plans:
            logits = np.zeros((tokens, len(LABELS)), np.float32)
            logits[:, 0] = 100  # A token in a window that was skipped is outside any name.
            for read, kept in windows:
                first = 1 + kept.start - read.start
                logits[kept.start : kept.stop] = next(outputs)[first : first + len(kept)]
            yield self._decoding.entities(folded, words, logits.take(firsts, axis=0))


def _windows(tokens: int) -> Iterator[tuple[range, range]]:
    """The tokens that each window reads, and those that it labels: all but its margins."""
    start = 0
    while start < tokens:
        first = max(0, start - _MARGIN)
        last = min(tokens, first + WINDOW)
        end = last if last == tokens else last - _MARGIN
        yield range(first, last), range(start, end)
        start = end


@cache
def _built_in(is_english: bool, threads: int | None) -> NameTagger:
    if is_english:
        folder = ModelFolder.open(BUILT_IN / "names", "entities")
        encoder = Encoder(folder, threads)
        decoding = msgspec.convert(folder.settings, Decoding)
        return NameTagger(encoder, EnglishWords(encoder.tokenizer), decoding)
    folder = ModelFolder.open(BUILT_IN / "signs", "signs")
    encoder = Encoder(folder, threads, NAME_HEAD)
    decoding = msgspec.convert(folder.settings[HEAD_SETTINGS], Decoding)
    return NameTagger(encoder, AnyLanguageWords(encoder.tokenizer), decoding)


def _is_english(text: str) -> bool:
    """Text in English letters gets the benefit of the doubt, and other text does not."""
    # Where a script has no spaces, a link or a mention would take the whole sentence with it.
    spoken = spoken_words(text if text.isascii() else _RUN.sub(r" \g<0> ", text[:_ROUTED_BY]))
    words = split(spoken)
    lead = guess(words).over_english
    return lead < _FOREIGN_LEAD if spoken.isascii() else not lead and cover(words, ENGLISH) > 0.5


def find_names_many(texts: Iterable[str], threads: int | None = None) -> list[list[Entity]]:
    """The names of people and places in each text, in order. By default it uses every core."""
    routed = [(text, _is_english(text)) for text in texts]
    found = {
        route: iter(_built_in(route, threads).find_many(t for t, own in routed if own == route))
        for route in {own for _, own in routed}
    }
    return [next(found[route]) for _, route in routed]
