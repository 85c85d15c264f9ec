"""Names of people and places, from the built-in encoder's name head, which labels each word."""

import os
import re
import string
from collections.abc import Iterable, Iterator, Sequence
from functools import cache

import numpy as np

from redshank.contacts.tagging.words import Word, WordReader
from redshank.models.folder import BUILT_IN, ModelFolder
from redshank.models.runtime import Encoder, Logits
from redshank.records import Entity
from redshank.text import Folded, fold

TYPES = ("name", "location")
# Learning brands, teams and titles as "other" keeps them from passing for names.
LABELS = ("O", "B-name", "I-name", "B-location", "I-location", "B-other", "I-other")
WINDOW = 80
_MARGIN = 8
_CHARACTERS_AT_ONCE = 50_000

_INITIALS = re.compile(r"(?:[A-Za-z]\.)+[A-Za-z]")


class NameTagger:
    """Finds names and places with the model in a folder."""

    def __init__(self, path: str | os.PathLike[str], threads: int | None = None) -> None:
        folder = ModelFolder.open(path, "signs")
        self._encoder = Encoder(folder, threads)
        self._reader = WordReader(self._encoder.tokenizer)
        self._threshold: float = folder.settings["name_threshold"]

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
        outputs = (names for *_, names in self._encoder.outputs_many(inputs))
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
def _built_in(threads: int | None) -> NameTagger:
    return NameTagger(BUILT_IN / "signs", threads)


def find_names_many(texts: Iterable[str], threads: int | None = None) -> list[list[Entity]]:
    """The names of people and places in each text, in order. By default it uses every core."""
    return _built_in(threads).find_many(texts)
