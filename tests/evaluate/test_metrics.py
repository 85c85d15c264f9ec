import random

import pytest
from sklearn.metrics import f1_score, precision_recall_fscore_support

from redshank.evaluate.metrics import BETAS, Counts, f_beta


@pytest.mark.parametrize(
    ("precision", "recall", "beta", "published"),
    [(0.9804, 0.7874, 0.5, 0.9346), (0.0915, 0.8938, 3, 0.4762)],
)
def test_the_best_results_of_pan12(precision, recall, beta, published):
    assert f_beta(precision, recall, beta) == pytest.approx(published, abs=1e-4)


def test_preuss_authors_by_their_count_and_by_the_whole_truth():
    theirs = Counts(213, 70, 5).figures()
    assert [theirs[name] for name in ("precision", "recall", "f05", "f2")] == pytest.approx(
        [0.7527, 0.9771, 0.7889, 0.9221], abs=1e-4
    )
    assert Counts(213, 70, 254 - 213).recall == pytest.approx(0.839, abs=1e-3)


@pytest.mark.parametrize("seed", range(20))
def test_counts_agree_with_scikit_learn_even_with_an_empty_class(seed):
    rng = random.Random(seed)
    truth, given = (
        [int(rng.random() < rate) for _ in range(30)] for rate in rng.choices([0, 0.3, 1], k=2)
    )
    counts = Counts.of(zip(truth, given, strict=True))
    found = counts.figures()
    for name, beta in BETAS.items():
        expected = precision_recall_fscore_support(
            truth, given, beta=beta, average="binary", zero_division=0
        )
        assert (found["precision"], found["recall"], found[name]) == pytest.approx(expected[:3])
    assert counts.two_class_f1 == pytest.approx(
        f1_score(truth, given, labels=[0, 1], average="macro", zero_division=0)
    )
