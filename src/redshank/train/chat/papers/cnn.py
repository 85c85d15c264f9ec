"""Trains the `cnn` method of Preuß et al. (2021), for chats that are still going on."""

import json
import random
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from statistics import median_high
from typing import Any, cast

from redshank.chat.methods.papers.cnn import (
    AUTHOR,
    CONVERSATION,
    LINE,
    VOCABULARY,
    CnnSettings,
    LineMethod,
)
from redshank.chat.methods.papers.cnn_features import AUTHOR_FEATURES, CONVERSATION_FEATURES
from redshank.chat.methods.papers.cnn_text import passes_filter
from redshank.chat.methods.papers.marks import LIKELY
from redshank.chat.model import ChatModel
from redshank.errors import LabelError, RedshankError
from redshank.lang import ENGLISH
from redshank.lang.identify import Respell
from redshank.train.chat.card import languages_seen
from redshank.train.chat.job import Job, Trained
from redshank.train.chat.onset import onset
from redshank.train.chat.options import ChatOptions
from redshank.train.chat.papers.cnn_classifier import Example, fit_classifier
from redshank.train.chat.papers.cnn_examples import Coded, code, learn_words, without_pictures
from redshank.train.chat.thresholds import best_threshold

BEST_CONVERSATION_FEATURES = ("sentiment",)
BEST_AUTHOR_FEATURES = ("emoticons", "response-time", "initiation", "messages")
GROUPS = tuple(dict.fromkeys([*CONVERSATION_FEATURES, *AUTHOR_FEATURES]))
_PREFIXES = 5
_MARKED = "marked"

_ABOUT = (
    "The two-stage CNN of Preuß et al. (2021). It judges a chat by its words and behaviour so far, "
    "and then each author. Its vocabulary lists only common dictionary words, with no numbers."
)


def train(job: Job) -> Trained:
    options = job.options
    of_chats, of_authors = chosen_features(options)
    line_method = _line_method(job)
    signs = ChatModel.load()
    if ENGLISH not in languages_seen(job.train, signs):
        raise RedshankError("The cnn method reads only English. Use --method stream.")
    train, dev = _coded(job, signs.scorer.speller.plain)
    vocabulary = train[0].vocabulary
    words = max(vocabulary.values(), default=0)
    files = {VOCABULARY: json.dumps(vocabulary).encode()}

    def stage(file: str, fitted: Sequence[Sequence[Example]], held: Sequence[Example]) -> Any:
        network = fit_classifier(job, file.removesuffix(".npz"), words, fitted, held)
        files[file] = network.to_bytes()
        return network

    if job.levels.conversations:
        kept = _judgeable(job, train)
        held = [one for group in _conversations(dev, of_chats, options.seed) for one in group]
        stage(CONVERSATION, _conversations(kept, of_chats, options.seed), held)
        pairs = _authors(kept, of_authors, options.seed)
        if {variants[0].targets[0] for variants in pairs} == {0, 1}:
            held = [one for group in _authors(dev, of_authors, options.seed) for one in group]
            stage(AUTHOR, pairs, held)
    if line_method == "author" and AUTHOR not in files:
        raise LabelError(
            "--line-method author needs both classes of author_label in the positive chats. "
            "Add them, or choose another line method."
        )
    labels: Sequence[str] = [_MARKED] if line_method == "author" else []
    threshold, typical = LIKELY, median_high(len(chat.messages) for chat in job.train)
    if line_method in ("cnn", "cnn-position"):
        labels, length = job.levels.lines, typical if line_method == "cnn-position" else None
        lines = [[line] for coded in train for line in coded.labelled_lines(labels, length)]
        held = [line for coded in dev for line in coded.labelled_lines(labels, length)]
        chances = stage(LINE, lines, held).chances(held)
        threshold, f3 = best_threshold(chances, [line.targets[0] for line in held], beta=3)
        job.say(f"Lines are marked from {threshold:.3g}, which gave the best F3 on dev: {f3:.3f}.")
    settings = asdict(CnnSettings(of_chats, of_authors, line_method, threshold, typical))
    # Whatever other languages the chats were in, it has learned none of their words.
    return Trained(files, _ABOUT, labels, settings | {"languages": [ENGLISH]}, {"lemmas": words})


def chosen_features(options: ChatOptions) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Those of the conversation stage, and those of the author stage."""

    def check(option: str, names: Sequence[str], known: Sequence[str]) -> None:
        if slips := [name for name in names if name not in known]:
            raise RedshankError(f'{option} has no "{slips[0]}" for cnn. Use {", ".join(known)}.')

    def chosen(option: str, names: Sequence[str], known: Mapping[str, Any]) -> tuple[str, ...]:
        check(option, names, [*known, "all", "none"])
        wanted = known if "all" in names else names
        return tuple(name for name in known if name in wanted and name not in options.without)

    check("--without", options.without, GROUPS)
    of_chats = options.conversation_features or BEST_CONVERSATION_FEATURES
    of_authors = options.author_features or BEST_AUTHOR_FEATURES
    return (
        chosen("--conversation-feature", of_chats, CONVERSATION_FEATURES),
        chosen("--author-feature", of_authors, AUTHOR_FEATURES),
    )


def _line_method(job: Job) -> LineMethod | None:
    method = job.options.line_method or ("cnn-position" if job.levels.lines else None)
    if method == "author" and not job.levels.authors:
        raise LabelError("--line-method author needs author_label. Add it, or choose another.")
    if method in ("cnn", "cnn-position") and not job.levels.lines:
        raise LabelError(f"--line-method {method} needs line_labels. Add them, or choose author.")
    return cast(LineMethod | None, method)


def _coded(job: Job, respell: Respell) -> tuple[list[Coded], list[Coded]]:
    """Dev is never filtered, since a scan is not."""
    chats = job.train if job.options.no_filter else list(map(without_pictures, job.train))
    train = learn_words([chat for chat in chats if chat.messages], respell)
    if not train or not train[0].vocabulary:
        raise LabelError("No word is common to three training conversations. Add more chats.")
    return train, code(job.dev, respell, train[0].vocabulary)


def _judgeable(job: Job, train: Sequence[Coded]) -> list[Coded]:
    if job.options.no_filter:
        return list(train)
    kept = [coded for coded in train if passes_filter(coded.chat.messages)]
    if not {coded.chat.label for coded in kept} >= {0, 1}:
        raise LabelError(
            "The cnn method's filter leaves no positive or no negative conversation: it keeps "
            "those of two to four people, one of whom sent five messages. Give --no-filter."
        )
    job.say(f"The filter kept {len(kept):,} of {len(job.train):,} training conversations.")
    return kept


def _ends(coded: Coded, seed: int) -> list[int]:
    """Where to cut a chat. A live model is asked about every prefix, so it learns from some."""
    ends = range(onset(coded.chat), len(coded.lines))
    return random.Random(f"{seed} {coded.chat.key}").sample(ends, min(_PREFIXES, len(ends)))


def _conversations(
    chats: Sequence[Coded], features: Sequence[str], seed: int
) -> list[list[Example]]:
    labelled = [coded for coded in chats if coded.chat.label is not None]
    return [coded.conversation(features, _ends(coded, seed)) for coded in labelled]


def _authors(chats: Sequence[Coded], features: Sequence[str], seed: int) -> list[list[Example]]:
    return [
        variants
        for coded in chats
        if coded.chat.label
        for author, variants in coded.authors(features, _ends(coded, seed)).items()
        if author in coded.chat.authors
    ]
