"""Turns labelled chats into the arrays that a `stream` model learns from."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate

import numpy as np
from numpy.typing import NDArray
from tqdm import tqdm

from redshank.chat.context.passages import read_wordings
from redshank.chat.context.recent import Recent
from redshank.chat.context.rereading import reread
from redshank.chat.methods.stream import sign_vector
from redshank.chat.methods.stream_features import (
    Floats,
    Habits,
    Vocabulary,
    gram_counts,
    trait_groups,
)
from redshank.chat.methods.stream_network import Scaler
from redshank.chat.model import ChatModel
from redshank.chat.signs.scorer import LineScores, SignScorer
from redshank.corpora.labelled import LabelledChat
from redshank.records import Message

NOBODY = -1
_MOST_GRAMS = 30_000
_FEWEST_CHATS = 3
"""Wording that is in fewer chats teaches little, and is likelier to be somebody's name."""
_MOST_SAMPLES = 50_000
_LEAST_SPREAD = 0.25
"""Keeps a rare trait from being scaled up until one sighting outweighs everything else."""


@dataclass(slots=True)
class ChatSheet:
    """One chat, with a row for each message.

    `earlier` has the row of the same author's previous message, or NOBODY. `targets` has a
    column for any label and one for each, and counts only where the line is `labelled`.
    """

    chat: LabelledChat
    scores: list[LineScores]
    traits: Floats
    vectors: list[NDArray[np.float16]]
    earlier: NDArray[np.int64]
    labelled: NDArray[np.bool_]
    targets: NDArray[np.bool_]
    opinion: Floats | None = None

    def __len__(self) -> int:
        return len(self.scores)

    def grams(self) -> Iterable[Counter[int]]:
        for message, scores in zip(self.chat.messages, self.scores, strict=True):
            yield gram_counts(message.text, scores.plain_text)


def read_sheets(
    chats: Sequence[LabelledChat], labels: Sequence[str], signs: ChatModel
) -> list[ChatSheet]:
    """The chats that have a label of some kind, as the monitor will present them."""
    signs = replace(signs, scorer=signs.scorer.unscreened())
    size = len(signs.scorer.score(["a"])[0].vectors[0])
    useful = [
        chat
        for chat in chats
        if chat.label is not None or any(one.line_labels is not None for one in chat.messages)
    ]
    bar = tqdm(useful, "reading", unit=" chats", leave=False, disable=None)
    return [_sheet(chat, labels, signs, size) for chat in bar if chat.messages]


def _scores(messages: Sequence[Message], scorer: SignScorer) -> list[LineScores]:
    """Each message's scores as the monitor gives them to a judge: in its run, and as a reply."""
    wordings = [each[-1] for each in read_wordings(messages, scorer)]
    if scorer.context_head:
        reread(wordings, list(accumulate(messages[:-1], Recent.after, initial=Recent())), scorer)
    return [wording.whole.scores for wording in wordings]


def _sheet(chat: LabelledChat, labels: Sequence[str], signs: ChatModel, size: int) -> ChatSheet:
    scores = _scores(chat.messages, signs.scorer)
    habits = Habits()
    traits, earlier, targets = [], [], []
    for message, line in zip(chat.messages, scores, strict=True):
        known = habits.speakers.get(message.author)
        earlier.append(known.line - 1 if known else NOBODY)
        traits.append(habits.step(message, line, signs.policy)[0])
        given = [label in (message.line_labels or ()) for label in labels]
        targets.append([any(given), *given])
    return ChatSheet(
        chat,
        [replace(line, vectors=()) for line in scores],
        np.array(traits),
        [np.array([sign_vector(line, size) for line in scores], dtype=np.float16)],
        np.array(earlier, dtype=np.int64),
        np.array([message.line_labels is not None for message in chat.messages]),
        np.array(targets),
    )


def fit_vocabulary(sheets: Sequence[ChatSheet]) -> Vocabulary:
    chats: Counter[int] = Counter()
    lines: Counter[int] = Counter()
    for sheet in sheets:
        here = Counter(bucket for counts in sheet.grams() for bucket in counts)
        chats.update(here.keys())
        lines.update(here)
    kept = sorted(key for key, count in chats.most_common(_MOST_GRAMS) if count >= _FEWEST_CHATS)
    total = sum(map(len, sheets))
    rarity = [1 + math.log(total / lines[bucket]) for bucket in kept]
    return Vocabulary(np.array(kept, np.int32), np.array(rarity, np.float32))


def trait_scaler(sheets: Sequence[ChatSheet], without: Sequence[str]) -> Scaler:
    """Standardise the traits. A trait that never varied in training is left out: nothing says what
    it should weigh."""
    traits = np.concatenate([sheet.traits for sheet in sheets])
    spread = traits.std(axis=0, dtype=np.float64)
    used = np.ptp(traits, axis=0) > 0
    used[0] = True  # The sign score starts with a weight of its own.
    used &= np.array([group not in without for group in trait_groups(len(used))])
    scale = used / np.maximum(spread, _LEAST_SPREAD)
    centre = traits.mean(axis=0, dtype=np.float64)
    return Scaler(centre.astype(np.float32), np.diag(scale).astype(np.float32))


def vector_scaler(parts: Sequence[NDArray[np.float16]], used: bool = True) -> Scaler:
    """Partly whitens, since fine-tuning crowds an encoder's variance into a few directions."""
    step = 1 + sum(map(len, parts)) // _MOST_SAMPLES
    vectors = np.concatenate([part[::step] for part in parts]).astype(np.float64)
    vectors = vectors[vectors.any(axis=1)]
    size = vectors.shape[1]
    if not used or not len(vectors) or not np.ptp(vectors, axis=0).any():
        return Scaler(np.zeros(size, np.float32), np.zeros((size, size), np.float32))
    variances, axes = np.linalg.eigh(np.cov(vectors, rowvar=False, bias=True))
    scale = (variances + 0.3 * variances.mean()) ** -0.25
    scale /= np.sqrt(np.mean(variances * scale**2))
    centre, matrix = vectors.mean(axis=0), (axes * scale) @ axes.T
    return Scaler(centre.astype(np.float32), matrix.astype(np.float32))
