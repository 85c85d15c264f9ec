"""Names of people and places: in English from a tagger of its own, which is the more accurate
there, and in other languages from the sign model's name head."""

import re
import string
from collections.abc import Iterable, Iterator, Sequence
from functools import cache

import numpy as np

from redshank.contacts.tagging.words import AnyLanguageWords, EnglishWords, Word, WordReader
from redshank.lang import ENGLISH
from redshank.lang.chat_words import cover, guess, split
from redshank.lang.mixture import spoken_words
from redshank.lang.scripts import HANGUL, UNSPACED
from redshank.models.folder import BUILT_IN, ModelFolder
from redshank.models.runtime import Encoder, Logits
from redshank.records import Entity
from redshank.text import Folded, fold

NAME_HEAD = "name_head.pb"
"""In the sign model's folder: the layers that branch from its network to label each word."""
TYPES = ("name", "location")
# Learning brands, teams and titles as "other" keeps them from passing for names.
LABELS = ("O", "B-name", "I-name", "B-location", "I-location", "B-other", "I-other")
WINDOW = 80
_MARGIN = 8
_CHARACTERS_AT_ONCE = 50_000
_HEAD_THRESHOLD = 0.5
_FOREIGN_LEAD = 5
_ROUTED_BY = 400
_RUN = re.compile(f"[{UNSPACED}{HANGUL}]+")
_INITIALS = re.compile(r"(?:[A-Za-z]\.)+[A-Za-z]")


class NameTagger:
    """Finds names and places with a network whose last output has each token's logits."""

    def __init__(self, encoder: Encoder, reader: WordReader, threshold: float) -> None:
        self._encoder, self._reader, self._threshold = encoder, reader, threshold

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
            inputs += [ids[read.start : read.stop] for read, _ in windows]
            plans.append((folded, words, firsts, len(ids), windows))
        outputs = (logits for *_, logits in self._encoder.outputs_many(inputs))
        for folded, words, firsts, tokens, windows in plans:
            logits = np.zeros((tokens, len(LABELS)), np.float32)
            logits[:, 0] = 100  # A token in a window that was skipped is outside any name.
            for read, kept in windows:
                first = 1 + kept.start - read.start
                logits[kept.start : kept.stop] = next(outputs)[first : first + len(kept)]
            yield decode(folded, words, logits[firsts], self._threshold)


def _windows(tokens: int) -> Iterator[tuple[range, range]]:
    """The tokens that each window reads, and those that it labels: all but its margins."""
    start = 0
    while start < tokens:
        first = max(0, start - _MARGIN)
        last = min(tokens, first + WINDOW)
        end = last if last == tokens else last - _MARGIN
        yield range(first, last), range(start, end)
        start = end


def decode(folded: Folded, words: Sequence[Word], logits: Logits, threshold: float) -> list[Entity]:
    """Entities from a row of logits for each word."""
    odds = np.exp(logits - logits.max(axis=1, keepdims=True))
    chances = odds / odds.sum(axis=1, keepdims=True)
    begins, continues = chances[:, 1:5:2], chances[:, 2:5:2]
    by_type = begins + continues
    spans: list[list[int]] = []
    for index in np.flatnonzero(by_type.sum(axis=1) >= threshold).tolist():
        word = words[index]
        follows = bool(spans) and spans[-1][-1] == index - 1
        if follows and continues[index].sum() > begins[index].sum():
            if word.proper or folded.text[word.start : word.end] in (".", "-", "'", "&"):
                spans[-1].append(index)
        elif word.proper:
            spans.append([index])
    found = []
    for span in spans:
        while not words[span[-1]].proper:
            span.pop()
        scores = by_type[span].mean(axis=0)
        kind, score = TYPES[scores.argmax()], float(scores.max())
        start, end = words[span[0]].start, words[span[-1]].end
        # "@ word" is a mention typed with a space, unless it says where something is.
        mentioned = kind == "name" and folded.text.endswith("@ ", 0, start)
        if score >= threshold and end - start > 1 and not mentioned:
            value = name_value([words[index] for index in span], kind)
            if _INITIALS.fullmatch(folded.text, start, end):
                value = value.replace(".", "").upper()
                end += folded.text.startswith(".", end)
            found.append(Entity(*folded.span(start, end), kind, value, round(score, 3)))
    return found


def name_value(words: Sequence[Word], kind: str) -> str:
    """Plain letters with a capital to each word, except in "NYC" or a writer's own "McKay"."""
    value = ""
    for before, word in zip([words[0], *words], words, strict=False):
        text = word.reading.lstrip("#")
        short = kind == "location" and len(words) == 1 and len(text) <= 3 and text.isupper()
        if value.endswith("'") and text.lower() == "s":
            text = "s"
        elif (text.islower() or text.isupper()) and not short:
            text = string.capwords(text)
        value += " " * (word.start > before.end) + text
    return value


@cache
def _built_in(is_english: bool, threads: int | None) -> NameTagger:
    if is_english:
        folder = ModelFolder.open(BUILT_IN / "names", "entities")
        encoder = Encoder(folder, threads)
        return NameTagger(encoder, EnglishWords(encoder.tokenizer), folder.settings["threshold"])
    encoder = Encoder(ModelFolder.open(BUILT_IN / "signs", "signs"), threads, NAME_HEAD)
    return NameTagger(encoder, AnyLanguageWords(encoder.tokenizer), _HEAD_THRESHOLD)


def _is_english(text: str) -> bool:
    """Text in English letters gets the benefit of the doubt, and other text does not."""
    # Where a script has no spaces, a link or a mention would take the whole sentence with it.
    spoken = spoken_words(_RUN.sub(r" \g<0> ", text[:_ROUTED_BY]))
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
