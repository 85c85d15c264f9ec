"""Measures a way of training: over seeds, over folds, and with features switched off."""

import random
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from itertools import chain, cycle
from typing import Any, NamedTuple

from redshank.chat.model import ChatModel
from redshank.corpora.labelled import LabelledChat
from redshank.corpora.statistics import spread
from redshank.errors import LabelError
from redshank.evaluate.chat import Evaluation, evaluate_chat

Chats = Sequence[LabelledChat]
Fit = Callable[[Chats, int], ChatModel]
"""Trains on the chats, with the seed."""


class Split(NamedTuple):
    train: Chats
    test: Chats


def stratified_folds(chats: Chats, count: int, seed: int = 0) -> list[list[LabelledChat]]:
    """Deal whole chats into `count` folds, so that each has its share of every kind."""
    strata: defaultdict[tuple[int, bool], list[LabelledChat]] = defaultdict(list)
    for chat in sorted(chats, key=lambda chat: chat.key):
        label = max(chat.authors.values(), default=-1) if chat.label is None else chat.label
        strata[label, any(message.line_labels for message in chat.messages)].append(chat)
    sizes = {
        "positive": sum(len(found) for (label, _), found in strata.items() if label == 1),
        "negative": sum(len(found) for (label, _), found in strata.items() if label == 0),
    }
    if not any(sizes.values()):
        sizes = {"labelled": len(strata[-1, True])}
    for kind, size in sizes.items():
        if size < count:
            raise LabelError(
                f"{count} folds need {count} {kind} conversations, and there are {size}. "
                "Use fewer folds, or label more."
            )
    rng = random.Random(seed)
    shuffled = (rng.sample(strata[key], len(strata[key])) for key in sorted(strata))
    folds: list[list[LabelledChat]] = [[] for _ in range(count)]
    for fold, chat in zip(cycle(folds), chain.from_iterable(shuffled)):
        fold.append(chat)
    return folds


def cross_validation(folds: Sequence[Chats]) -> list[Split]:
    return [
        Split([chat for other in folds if other is not fold for chat in other], fold)
        for fold in folds
    ]


def run_protocol(
    splits: Sequence[Split], fit: Fit, seeds: Sequence[int], ignore_labels: Collection[str] = ()
) -> dict[str, Any]:
    """Train and test for each seed. Gives the figures' means, their `deviation`, and the `runs`.

    A run's figures are pooled over its splits, as if one model had met every test chat.
    """
    runs, pooled, per_fold = [], [], []
    for seed in seeds:
        parts = [
            evaluate_chat(split.test, fit(split.train, seed), ignore_labels=ignore_labels)
            for split in splits
        ]
        traces = [trace for part in parts for trace in part.traces]
        whole = Evaluation(parts[0].model, None, traces, ignore_labels=ignore_labels)
        folds = [part.figures() for part in parts] if len(parts) > 1 else []
        pooled.append(whole.figures())
        per_fold += folds
        runs.append({"seed": seed, **pooled[-1], "folds": folds, "notes": whole.notes()})
    return {
        **summarise(pooled, "mean"),
        "deviation": summarise(pooled, "deviation"),
        "fold_mean": summarise(per_fold, "mean"),
        "fold_deviation": summarise(per_fold, "deviation"),
        "runs": runs,
    }


def summarise(results: Sequence[Any], statistic: str) -> Any:
    """The "mean" or "deviation" of each number in nested figures, leaving out None."""
    known = [result for result in results if result is not None]
    if known and isinstance(known[0], Mapping):
        names = dict.fromkeys(chain.from_iterable(known))
        return {name: summarise([each.get(name) for each in known], statistic) for name in names}
    return spread(known)[statistic]
