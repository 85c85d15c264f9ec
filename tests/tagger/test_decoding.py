import itertools

import numpy as np
import pytest

from redshank.tagger.decoding import Decoding, decode
from redshank.tagger.tokens import Unit, windows

OUT, B_NAME, I_NAME, B_PLACE, I_PLACE = range(5)


def run(logits, **decoding):
    units = [Unit(n, n + 1, n, n + 1) for n in range(len(logits))]
    return decode(units, np.float32(logits), ["name", "place"], Decoding(**decoding))


def spans(logits, **decoding):
    return [(one.start, one.end, one.type) for one in run(logits, **decoding).entities]


def sure(*tags):
    return np.eye(5)[list(tags)] * 9


def test_neighbours_of_one_type_stay_apart():
    logits = sure(B_NAME, I_NAME, B_NAME, OUT, B_PLACE)
    assert spans(logits) == [(0, 2, "name"), (2, 3, "name"), (4, 5, "place")]


def test_simple_aggregation_opens_an_entity_at_a_stray_tag_and_drops_the_unsure():
    logits = sure(OUT, I_NAME, I_PLACE, I_PLACE, B_NAME)
    logits[4, OUT] = 7  # A probability of 0.88.
    assert spans(logits, method="simple", confidence=0.9) == [(1, 2, "name"), (2, 4, "place")]


@pytest.mark.parametrize("seed", range(20))
def test_the_best_path_is_the_likeliest_proper_one(seed):
    logits = np.random.default_rng(seed).normal(size=(4, 5))
    proper = (
        tags
        for tags in itertools.product(range(5), repeat=4)
        if all(
            b not in (I_NAME, I_PLACE) or a in (b, b - 1) for a, b in itertools.pairwise((0, *tags))
        )
    )
    best = max(proper, key=lambda tags: logits[range(4), tags].sum())
    assert spans(logits) == spans(sure(*best), method="simple")


def test_a_doubtful_word_lowers_certainty_and_a_bias_finds_it():
    logits = sure(OUT, OUT)
    assert run(logits).certainty > 0.99
    logits[1, B_NAME] = 8.8
    assert (spans(logits), round(run(logits).certainty, 2)) == ([], 0.55)
    assert spans(logits, bias=0.5) == [(1, 2, "name")]


@pytest.mark.parametrize("room", [14, 15, 62])
def test_windows_keep_every_token_once_and_away_from_their_edges(room):
    for length in range(1, 4 * room):
        cut = windows(length, room)
        assert [token for window in cut for token in window.kept] == list(range(length))
        for first, stop, kept in cut:
            assert stop - first == min(room, length)
            assert first == 0 or kept.start - first >= room // 8
            assert stop == length or stop - kept.stop >= room // 8
