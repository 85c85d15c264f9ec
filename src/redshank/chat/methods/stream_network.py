"""The causal network of a `stream` model, in NumPy. train/chat/stream_network.py fits it.

Each message becomes a short note. The chat and each author keep fading averages of the notes, and
each author their highest values too, which never fade. A small head reads those and the message.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from redshank.chat.methods.stream_features import Floats

CHAT_FADES = (0.0, 0.7, 0.95)
AUTHOR_FADES = (0.6, 0.95)
"""The share of an average that is kept at each message."""
NOTE = 24
CHAT_STATE = (len(CHAT_FADES), NOTE)
AUTHOR_STATE = (len(AUTHOR_FADES) + 1, NOTE)

_CHAT_KEPT = np.array(CHAT_FADES, dtype=np.float32)[:, None]
_AUTHOR_KEPT = np.array(AUTHOR_FADES, dtype=np.float32)[:, None]


@dataclass(frozen=True)
class Scaler:
    """Centres and evens out vectors. All zeros, which stands for a blank message, stays so."""

    centre: Floats
    matrix: Floats

    def __call__(self, vectors: Floats) -> Floats:
        present = vectors.any(axis=-1, keepdims=True)
        scaled: Floats = (vectors - self.centre * present) @ self.matrix
        return scaled


@dataclass(frozen=True)
class Tower:
    """Scores a message from its features and fading notes. `own` says how many of a message's
    features the head reads. Those are all that a line's head gets of it, whereas an author's head
    reads the state with the message `included`."""

    note: Floats
    note_bias: Floats
    grams: Floats
    hidden: Floats
    hidden_bias: Floats
    output: Floats
    output_bias: Floats

    def step(
        self,
        features: Floats,
        grams: tuple[NDArray[np.intp], Floats],
        chat: Floats,
        author: Floats,
        included: bool,
    ) -> Floats:
        """The message's logits. It updates `chat` and `author`, the two states, in place."""
        wording = grams[1] @ self.grams[grams[0]]
        note = np.maximum(self.note @ features + self.note_bias + wording[:NOTE], 0)
        own = self.hidden.shape[1] - chat.size - author.size
        if included:
            _remember(note, chat, author)
        seen = np.concatenate([features[:own], chat.ravel(), author.ravel()])
        if not included:
            _remember(note, chat, author)
        hidden = np.maximum(self.hidden @ seen + self.hidden_bias, 0)
        logits: Floats = self.output @ np.concatenate([seen, hidden]) + self.output_bias
        return logits if included else logits + wording[NOTE:]


def _remember(note: Floats, chat: Floats, author: Floats) -> None:
    chat[:] = _CHAT_KEPT * chat + (1 - _CHAT_KEPT) * note
    author[:-1] = _AUTHOR_KEPT * author[:-1] + (1 - _AUTHOR_KEPT) * note
    author[-1] = np.maximum(author[-1], note)


def sigmoid(logits: Floats) -> Floats:
    chances: Floats = np.exp(-np.logaddexp(0, -logits))
    return chances


def label_chances(logits: Floats, exclusive: bool) -> Floats:
    """The chance of any label, then of each. The later logits suppose that there is one."""
    marked, kinds = sigmoid(logits[..., :1]), logits[..., 1:]
    if exclusive:
        kinds = np.exp(kinds - np.logaddexp.reduce(kinds, axis=-1, keepdims=True))
    else:
        kinds = sigmoid(kinds)
    return np.concatenate([marked, marked * kinds], axis=-1)


@dataclass(frozen=True)
class Marker:
    """Turns a line's logits into labels. `trust` weighs the tower's logits and the encoder's."""

    trust: Floats
    bias: Floats
    thresholds: Floats

    def chances(self, opinions: Floats, exclusive: bool) -> Floats:
        return label_chances((self.trust * opinions).sum(axis=-2) + self.bias, exclusive)

    def marks(
        self, opinions: Floats, labels: Sequence[str], exclusive: bool
    ) -> Mapping[str, float]:
        """Label a line. A line that surely has some label gets its likeliest, even if none is sure
        by itself."""
        chances = self.chances(opinions, exclusive)
        margins = chances / self.thresholds
        if margins[0] < 1:
            return {}
        best = margins[1:].argmax()
        return {
            label: round(float(chances[1 + index]), 4)
            for index, label in enumerate(labels)
            if index == best or (not exclusive and margins[1 + index] >= 1)
        }
