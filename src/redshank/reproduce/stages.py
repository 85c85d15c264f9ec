"""The stages of Preuß et al. as they run them: on finished chats, deciding at 0.5."""

import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from statistics import fmean

from redshank.chat.methods.papers.marks import LIKELY
from redshank.evaluate.metrics import Counts
from redshank.train.chat.job import Job
from redshank.train.chat.papers.cnn_classifier import Classifier, Example, fit_classifier
from redshank.train.chat.papers.cnn_examples import Coded

_DEV_PARTS = 8

Examples = Callable[[Coded], Sequence[Example]]


def of_conversation(features: Sequence[str]) -> Examples:
    return lambda coded: coded.conversation(features)


def of_authors(features: Sequence[str]) -> Examples:
    return lambda coded: [whole for [whole] in coded.authors(features).values()]


def of_lines(with_position: bool) -> Examples:
    return lambda coded: coded.single_lines((), len(coded.lines) if with_position else None)


def verdicts(network: Classifier, examples: Sequence[Example]) -> list[bool]:
    return [chance >= LIKELY for chance in network.chances(examples)]


def fitted(job: Job, name: str, chats: Sequence[Coded], examples: Examples) -> Classifier:
    """Train a classifier on `chats`, holding a part of them out to choose the epoch."""
    job.say(f"Training {name} on {len(chats):,} conversations.")
    train, dev = next(_folds(chats, _DEV_PARTS, job.options.seed))
    return fit_classifier(
        replace(job, say=lambda line: None),
        name,
        max(chats[0].vocabulary.values(), default=0),
        [[example] for coded in train or dev for example in examples(coded)],
        [example for coded in dev for example in examples(coded)],
    )


def cross_validated(
    job: Job, name: str, chats: Sequence[Coded], examples: Examples, folds: int
) -> list[float]:
    """The means of precision, recall and F0.5 over stratified folds of whole chats."""
    figures = []
    for number, (train, test) in enumerate(_folds(chats, folds, job.options.seed), 1):
        network = fitted(job, f"{name}-fold-{number}-of-{folds}", train, examples)
        held = [example for coded in test for example in examples(coded)]
        truth = (example.targets[0] for example in held)
        counts = Counts.of(zip(truth, verdicts(network, held), strict=True))
        figures.append((counts.precision, counts.recall, counts.f(0.5)))
    return [fmean(values) for values in zip(*figures, strict=True)]


def _folds(
    chats: Sequence[Coded], parts: int, seed: int
) -> Iterator[tuple[list[Coded], list[Coded]]]:
    dealt = random.Random(seed).sample(list(chats), len(chats))
    dealt.sort(key=lambda coded: coded.chat.label or 0)
    for part in range(parts):
        yield [coded for i, coded in enumerate(dealt) if i % parts != part], dealt[part::parts]
