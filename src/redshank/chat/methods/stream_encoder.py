"""Runs the fine-tuned encoder that a `stream` model may carry."""

from collections.abc import Sequence

import numpy as np
from tokenizers import Tokenizer

from redshank.chat.methods.stream_features import Floats
from redshank.chat.signs.scorer import LineScores
from redshank.models.runtime import Encoder
from redshank.records import Message
from redshank.text import fold


def encoder_text(message: Message, scores: LineScores, respelled: bool) -> str:
    """The sign encoder knows respelled English. Another may know case, emoji or languages."""
    return scores.plain_text if respelled else fold(message.text).text


def stretches(tokenizer: Tokenizer, text: str, width: int) -> list[tuple[int, ...]]:
    """All of a text's tokens, in even stretches of at most `width`. There is always one."""
    ids = tokenizer.encode(text, add_special_tokens=False).ids
    count = max(-(-len(ids) // width), 1)
    return [
        tuple(ids[len(ids) * at // count : len(ids) * (at + 1) // count]) for at in range(count)
    ]


def encode_texts(encoder: Encoder, texts: Sequence[str], width: int) -> list[tuple[Floats, Floats]]:
    """Each text's logits, the highest of any stretch, and its mean vector."""
    cut = [stretches(encoder.tokenizer, text, width) for text in texts]
    distinct = list(dict.fromkeys(stretch for pieces in cut for stretch in pieces))
    outputs = dict(zip(distinct, encoder.outputs_many(distinct), strict=True))
    return [
        (
            np.max([outputs[stretch][0] for stretch in pieces], axis=0),
            np.mean([outputs[stretch][1] for stretch in pieces], axis=0),
        )
        for pieces in cut
    ]
