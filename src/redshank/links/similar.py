"""Near-duplicate text. MinHash proposes pairs, and an exact comparison confirms each."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from rensa import RMinHash

from redshank.lang.scripts import ARABIC_VOWELS, SOUTH_ASIAN, TOUCHING
from redshank.links.records import DOCUMENT, Record, RecordPassage
from redshank.links.union_find import UnionFind
from redshank.text import Folded, fold

MIN_SIMILARITY = 0.7
"""The share of their word pairs that two texts must have in common (Jaccard)."""

MIN_WORD_PAIRS = 9
"""Strangers write the same short text, such as "Bike for sale, good condition", by chance."""

_SLOTS = 128
_BANDS = 24
_MIN_AGREEING_SLOTS = 76  # Two and a half standard errors under MIN_SIMILARITY.
_BATCH = 4_096
# Where spaces are missing or optional, a syllable stands for a word, and counts as part of one.
_THAI_SYLLABLE = "[\u0e40-\u0e44]?[\u0e01-\u0e2e][\u0e2f-\u0e3a\u0e45-\u0e4e]*"
_WORD = re.compile(
    f"(?:[^\\W{TOUCHING}]+|[{ARABIC_VOWELS}{SOUTH_ASIAN}])+|{_THAI_SYLLABLE}|[{TOUCHING}]"
)
_SYLLABLE_FIRST = re.compile(f"[{TOUCHING}]")
_WORDS_IN_A_SYLLABLE = 0.4
# Writers of Arabic add or leave out vowel marks, stretching and the hamza as they please.
_OPTIONAL_SPELLING = str.maketrans("أإآىةё", "ااايهе", "ـ" + "".join(map(chr, range(0x64B, 0x660))))


class Likeness(NamedTuple):
    """Two records, by number, whose texts are near duplicates."""

    first: int
    second: int
    similarity: float


def find_similar(records: Sequence[Record]) -> list[Likeness]:
    """Find near duplicates: just enough pairs to connect each set, so the work stays linear."""
    numbers, signatures = _signatures(records)
    union_find = UnionFind(len(records))
    found = []
    for first_row, second_row in _candidates(signatures):
        first, second = numbers[first_row], numbers[second_row]
        if union_find.root(first) == union_find.root(second):
            continue
        ours, theirs = (_word_pairs(records[each].passages[0]) for each in (first, second))
        shared = len(ours & theirs)
        similarity = shared / (len(ours) + len(theirs) - shared)
        if similarity >= MIN_SIMILARITY:
            union_find.join((first, second))
            found.append(Likeness(first, second, round(similarity, 2)))
    return sorted(found)


def shared_spans(passage: RecordPassage, other: RecordPassage) -> list[tuple[int, int]]:
    """The stretches of `passage` whose wording `other` has too."""
    theirs = _word_pairs(other)
    folded = _without_contacts(passage)
    spans: list[tuple[int, int]] = []
    for left, right in pairwise(_WORD.finditer(folded.text)):
        if _plain(f"{left[0]} {right[0]}") in theirs:
            start, end = folded.span(left.start(), right.end())
            if spans and start < spans[-1][1]:
                start = spans.pop()[0]
            spans.append((start, end))
    return spans


def _without_contacts(passage: RecordPassage) -> Folded:
    """A passage's folded text with its contacts blanked, to find reposts with a new number."""
    pieces, position = [], 0
    for start, end, *_ in sorted(passage.marks, key=lambda mark: mark.start):
        pieces += [passage.text[position:start], " " * (end - max(start, position))]
        position = max(position, end)
    # A space for each line break keeps plain text on fold's fast path.
    return fold(("".join(pieces) + passage.text[position:]).replace("\n", " "))


def _plain(text: str) -> str:
    return text.lower() if text.isascii() else text.lower().translate(_OPTIONAL_SPELLING)


def _is_long_enough(pairs: set[str]) -> bool:
    if len(pairs) * _WORDS_IN_A_SYLLABLE >= MIN_WORD_PAIRS:
        return True
    words = sum(_WORDS_IN_A_SYLLABLE if _SYLLABLE_FIRST.match(pair) else 1 for pair in pairs)
    return words >= MIN_WORD_PAIRS


def _word_pairs(passage: RecordPassage) -> set[str]:
    words = _WORD.findall(_plain(_without_contacts(passage).text))
    return set(map(" ".join, pairwise(words)))


def _signatures(records: Sequence[Record]) -> tuple[list[int], NDArray[np.uint16]]:
    """The records with enough text, and 16 bits of each MinHash slot for each of them."""
    numbers = [
        number
        for number, record in enumerate(records)
        if record.kind == DOCUMENT and record.passages[0].text
    ]
    kept: list[int] = []
    signatures = np.empty((len(numbers), _SLOTS), np.uint16)
    for number in numbers:
        pairs = _word_pairs(records[number].passages[0])
        if _is_long_enough(pairs):
            sketch = RMinHash(_SLOTS, 0)
            sketch.update(list(pairs))
            signatures[len(kept)] = np.array(sketch.digest(), np.uint32)
            kept.append(number)
    return kept, signatures[: len(kept)]


def _candidates(signatures: NDArray[np.uint16]) -> Iterator[tuple[int, int]]:
    """Rows that agree on a band of four slots, and on enough slots overall, likeliest first.

    Rensa's own index returns whole buckets, which is quadratic for a much-copied text. Here a
    row meets only its neighbour in a bucket, ordered by the next band to put like beside like.
    """
    count = len(signatures)
    bands = signatures.view(np.uint64)
    pairs = np.empty(0, np.int64)
    for band in range(_BANDS):
        keys = bands[:, band].copy()
        order = np.lexsort((bands[:, band + 1], keys))
        together = keys[order[1:]] == keys[order[:-1]]
        left, right = order[:-1][together], order[1:][together]
        close = _agreement(signatures, left, right) >= _MIN_AGREEING_SLOTS
        codes = np.minimum(left, right) * count + np.maximum(left, right)
        pairs = np.concatenate((pairs, codes[close]))
    left, right = np.divmod(np.unique(pairs), max(count, 1))
    order = np.argsort(-_agreement(signatures, left, right), kind="stable")
    for start in range(0, len(order), _BATCH):
        chosen = order[start : start + _BATCH]
        yield from zip(left[chosen].tolist(), right[chosen].tolist(), strict=True)


def _agreement(
    signatures: NDArray[np.uint16], left: NDArray[np.int64], right: NDArray[np.int64]
) -> NDArray[np.int16]:
    agreeing = np.empty(len(left), np.int16)
    for start in range(0, len(left), _BATCH):
        rows = slice(start, start + _BATCH)
        agreeing[rows] = (signatures[left[rows]] == signatures[right[rows]]).sum(axis=1)
    return agreeing
