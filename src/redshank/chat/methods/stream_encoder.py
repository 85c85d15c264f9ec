"""Runs the fine-tuned encoder that a `stream` model may carry."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from tokenizers import Tokenizer

from redshank.chat.methods.stream_features import Floats
from redshank.chat.signs.scorer import LineScores
from redshank.lang.pieces import Pieces
from redshank.models.runtime import Encoder
from redshank.records import Message
from redshank.text import fold

Stretches = list[tuple[int, ...]]


@dataclass(frozen=True)
class EncoderSettings:
    """An encoder reads `width` tokens at once, and in the way of the one that it was tuned from.

    An English sign encoder reads `respelled` text, and a multilingual one `pieces`. Any other may
    know case or emoji, so it reads the text as written.
    """

    width: int
    respelled: bool
    pieces: bool = False


class Cutter:
    """Cuts a message into a tuned encoder's tokens, in training and in use."""

    def __init__(self, tokenizer: Tokenizer, settings: EncoderSettings) -> None:
        self._tokenizer, self._settings = tokenizer, settings
        self._pieces = Pieces(tokenizer) if settings.pieces else None

    def __call__(self, message: Message, scores: LineScores) -> Stretches:
        """All of its tokens, in even stretches of at most `width`. There is always one."""
        if self._pieces:
            ids = self._pieces.of_text(message.text)
        else:
            text = scores.plain_text if self._settings.respelled else fold(message.text).text
            ids = self._tokenizer.encode(text, add_special_tokens=False).ids
        count = max(-(-len(ids) // self._settings.width), 1)
        return [
            tuple(ids[len(ids) * at // count : len(ids) * (at + 1) // count]) for at in range(count)
        ]


class TunedEncoder:
    def __init__(self, encoder: Encoder, settings: EncoderSettings) -> None:
        self._encoder = encoder
        self.cut = Cutter(encoder.tokenizer, settings)

    def encode(
        self, messages: Sequence[Message], signs: Sequence[LineScores]
    ) -> list[tuple[Floats, Floats]]:
        """Each message's logits, the highest of any stretch, and its mean vector."""
        cut = [self.cut(*pair) for pair in zip(messages, signs, strict=True)]
        distinct = list(dict.fromkeys(stretch for stretches in cut for stretch in stretches))
        outputs = dict(zip(distinct, self._encoder.outputs_many(distinct), strict=True))
        return [
            (
                np.max([outputs[stretch][0] for stretch in stretches], axis=0),
                np.mean([outputs[stretch][1] for stretch in stretches], axis=0),
            )
            for stretches in cut
        ]
