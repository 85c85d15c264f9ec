"""Names of people and places, from a small tagger that labels each word."""

import os
import re
import string
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import islice
from typing import NamedTuple

import numpy as np
from tokenizers import Tokenizer

from redshank.lang import pooled_pattern
from redshank.lang.lookalikes import as_letters
from redshank.models.folder import BUILT_IN, ModelFolder
from redshank.models.runtime import Encoder, Logits
from redshank.records import Entity
from redshank.text import Folded, fold

TYPES = ("name", "location")
# Learning brands, teams and titles as "other" keeps them from passing for names.
LABELS = ("O", "B-name", "I-name", "B-location", "I-location", "B-other", "I-other")
CASES = 4
WINDOW = 80
_MARGIN = 8
_LONGEST_WORD = 24
_MARKS_PER_GAP = 3
_CHARACTERS_AT_ONCE = 50_000

# Repeats are possessive or bounded, and matches start only where a word does: time is linear.
_WORD = re.compile(
    r"""(?P<link> \b (?i: https?:// | www\. ) \S*+
          | \b [\w-]{1,63}+ \. (?i: com | org | net | me(?=/) | co\.uk ) \b (?: /\S*+ )? )
      | (?P<blob> (?<![\w+/]) (?= [\w+/-]{0,60}? [a-z][A-Z]{2} ) [\w+/-]{40,}+ =*+ )
      | (?P<handle> @ \w++ (?: \.\w++ )*+ | \b \w++ (?: [.+-]\w++ ){0,4}+ @ \w++ (?: [.-]\w++ )*+ )
      | (?P<spaced> (?<![\w'.]) [A-Za-z] (?P<gap> [ .*_-] ) (?: [A-Za-z] (?P=gap) ){1,20}
          [A-Za-z] (?![\w']) )
      | (?P<word> \#? \b [\d_]*+ [^\W\d_] \w*+ )""",
    re.VERBOSE,
)
_MARK = re.compile(r"(?P<number>\d++(?:[ .,:/()-]{1,3}\d++)*+)|(?P<mark>[\S\n])(?P=mark)*+")
_LATIN_WORD = re.compile(r"#?[A-Za-z\xc0-\u024f]+")
_LEET_READINGS = as_letters(), as_letters(reading=-1)
_LEET = re.escape("".join(map(chr, as_letters())))
_LEET_WORD = re.compile(
    rf"\b[A-Za-z]{{1,12}}+(?:[{_LEET}]{{1,2}}+[A-Za-z]{{1,12}}+){{1,4}}+[0134]?\b"
)
_INITIALS = re.compile(r"(?:[A-Za-z]\.)+[A-Za-z]")


class Word(NamedTuple):
    """A stretch of text and what the tagger reads there. Only `proper` ones can bound a span."""

    start: int
    end: int
    reading: str
    proper: bool = False


class WordReader:
    """Cuts folded text into words and token ids, in the same way for training and for use."""

    def __init__(self, tokenizer: Tokenizer) -> None:
        self._tokenizer = tokenizer
        self._vocabulary = tokenizer.get_vocab()

    def words(self, text: str) -> list[Word]:
        """Cuts `text` into words. A link, handle or number reads as one stand-in."""
        text = _LEET_WORD.sub(self._without_leet, text)
        words: list[Word] = []
        position = 0
        for match in _WORD.finditer(text):
            if text[position : match.start()] != " ":
                words += _marks(text, position, match.start())
            words += self._read(match)
            position = match.end()
        return [*words, *_marks(text, position, len(text))]

    def encode(self, words: Sequence[Word]) -> tuple[list[int], list[int]]:
        """Token ids, and where each word starts among them.

        The vocabulary is in lower case, so a word's case travels as a multiple of its size.
        """
        ids: list[int] = []
        firsts = []
        for word in words:
            lower = word.reading.lower()
            shift = _case(word.reading.lstrip("#")) * len(self._vocabulary)
            firsts.append(len(ids))
            if lower in self._vocabulary:
                ids.append(self._vocabulary[lower] + shift)
            else:
                pieces = self._tokenizer.encode(lower, add_special_tokens=False).ids
                ids += [piece + shift for piece in pieces or [self._vocabulary["[UNK]"]]]
        return ids, firsts

    def _without_leet(self, match: re.Match[str]) -> str:
        for table in _LEET_READINGS:
            plain = match[0].translate(table)
            if len(plain) > 3 and plain.lower() in self._vocabulary:
                return plain.upper() if match[0].isupper() else plain
        return match[0]

    def _read(self, match: re.Match[str]) -> Iterator[Word]:
        (start, end), text = match.span(), match[0]
        if match.lastgroup == "spaced":
            joined = text[::2]
            if len(joined) > 4 or joined.lower() in self._vocabulary:
                yield Word(start, end, joined, _may_be_name(joined))
            else:
                yield from (Word(start + 2 * i, start + 2 * i + 1, c) for i, c in enumerate(joined))
        elif match.lastgroup == "link":
            yield Word(start, end, "http")
        elif match.lastgroup == "handle":
            yield Word(start, end, "^")
        elif len(text) <= _LONGEST_WORD and _LATIN_WORD.fullmatch(text):
            yield Word(start, end, text, _may_be_name(text))
        else:
            yield Word(start, end, "#" if text[0] == "#" else "2nd" if text[0].isdigit() else "_")


def _may_be_name(word: str) -> bool:
    return not pooled_pattern("never_a_name").fullmatch(word.lower())


def _marks(text: str, start: int, end: int) -> Iterator[Word]:
    for match in islice(_MARK.finditer(text, start, end), _MARKS_PER_GAP):
        reading = "10" if match["number"] else match["mark"].replace("\n", ",")
        yield Word(*match.span(), reading)


def _case(word: str) -> int:
    if word == word.lower():
        return 0
    return 1 if word.istitle() else 2 if word.isupper() else 3


class NameTagger:
    """Finds names and places with the model in a folder."""

    def __init__(self, path: str | os.PathLike[str], threads: int | None = None) -> None:
        folder = ModelFolder.open(path, "entities")
        self._encoder = Encoder(folder, threads)
        self._reader = WordReader(self._encoder.tokenizer)
        self._threshold: float = folder.settings["threshold"]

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
        outputs = iter(self._encoder.run_many(inputs))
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
    return NameTagger(BUILT_IN / "names", threads)


def find_names_many(texts: Iterable[str], threads: int | None = None) -> list[list[Entity]]:
    """The names of people and places in each text, in order. By default it uses every core."""
    return _built_in(threads).find_many(texts)
