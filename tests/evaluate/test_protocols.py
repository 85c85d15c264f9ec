from statistics import fmean, stdev

import pytest

from redshank.errors import LabelError
from redshank.evaluate.chat import evaluate_chat
from redshank.evaluate.protocols import cross_validation, run_protocol, stratified_folds
from tests.corpora.sample import chats
from tests.evaluate.scripted import random_chats, scripted


def test_folds_are_even_seeded_and_hold_each_chat_once():
    given = chats("c", 7, 16)
    folds = stratified_folds(given, 5)
    assert sorted(chat.key for fold in folds for chat in fold) == sorted(c.key for c in given)
    assert {len(fold) for fold in folds} == {4, 5}
    assert {sum(chat.label for chat in fold) for fold in folds} == {1, 2}
    assert folds == stratified_folds(given[::-1], 5) != stratified_folds(given, 5, seed=1)
    for train, test in cross_validation(folds):
        assert len({chat.key for chat in (*train, *test)}) == len(train) + len(test) == 23
    with pytest.raises(LabelError, match="8 positive conversations, and there are 7"):
        stratified_folds(given, 8)


def test_folds_are_pooled_and_seeds_averaged(chat_model):
    given = random_chats(0, 15)
    models = [scripted(chat_model, threshold) for threshold in (0.3, 0.5, 0.7)]
    splits = cross_validation(stratified_folds(given, 3))
    result = run_protocol(splits, lambda train, seed: models[seed], range(3))
    whole = [evaluate_chat(given, model).figures() for model in models]
    for level in ("conversations", "authors"):
        assert [run[level] for run in result["runs"]] == [each[level] for each in whole]
        scores = [each[level]["f1"] for each in whole]
        assert result[level]["f1"] == pytest.approx(fmean(scores))
        assert result["deviation"][level]["f1"] == pytest.approx(stdev(scores))
    by_fold = [fold["lines"]["f1"] for run in result["runs"] for fold in run["folds"]]
    assert len(by_fold) == 9
    assert result["fold_deviation"]["lines"]["f1"] == pytest.approx(stdev(by_fold))
