from itertools import pairwise, product

import numpy as np
import pytest

from redshank.contacts.tagging.decoding import LABELS, TYPES, Decoding
from redshank.contacts.tagging.words import Word
from redshank.text import fold


def decoded(logits, threshold=0.5):
    words = [Word(3 * at, 3 * at + 2, "ab", True) for at in range(len(logits))]
    found = Decoding(threshold).entities(fold("ab " * len(words)), words, np.float32(logits))
    return {(each.start // 3, each.end // 3, each.type): each.score for each in found}


def by_every_row(logits):
    """Each span's chance, summed over all well-formed rows of labels."""
    chances, total = {}, 0
    for row in product(range(len(LABELS)), repeat=len(logits)):
        labels = ["O", *(LABELS[each] for each in row), "O"]
        if any(b[0] == "I" and a[2:] != b[2:] for a, b in pairwise(labels)):
            continue
        total += (weight := np.exp(logits[range(len(row)), row].sum()))
        for first, label in enumerate(labels[1:]):
            if label[0] == "B" and label[2:] in TYPES:
                last = next(at for at in range(first, len(row)) if labels[at + 2][0] != "I")
                chances[first, last, label[2:]] = chances.get((first, last, label[2:]), 0) + weight
    return {span: weight / total for span, weight in chances.items()}


@pytest.mark.parametrize("seed", range(12))
def test_a_score_is_the_chance_of_exactly_that_span(seed):
    logits = np.random.default_rng(seed).normal(0, 3, (4, len(LABELS)))
    logits[:, 0] = 0
    logits[1, 1] += 8
    expected = {span: chance for span, chance in by_every_row(logits).items() if chance >= 0.5}
    assert decoded(logits) == pytest.approx(expected, abs=0.002)


def test_the_rest_of_a_brand_is_no_place():
    logits = np.zeros((2, len(LABELS)))
    logits[0, LABELS.index("B-other")] = 9
    logits[1, [LABELS.index("I-location"), LABELS.index("I-other")]] = 9, 8
    assert decoded(logits) == {}


def test_a_very_long_span_keeps_its_score():
    logits = np.zeros((500, len(LABELS)))
    logits[0, 1] = logits[1:, 2] = 20
    assert decoded(logits) == {(0, 499, "name"): 1}
