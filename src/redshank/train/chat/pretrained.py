"""Loads an encoder of BERT's kind for a chat method to fine-tune."""

from typing import Any, NamedTuple

from tokenizers import Tokenizer
from transformers.models.auto.modeling_auto import MODEL_FOR_MASKED_LM_MAPPING_NAMES

from redshank.errors import ModelError
from redshank.models.runtime import plain_tokenizer
from redshank.train.encoders import NamedEncoder

ENCODER = "google-bert/bert-base-uncased"
_MAX_TOKENS = 512


class Bert(NamedTuple):
    """An encoder with `room` for so many tokens of text, between its own `before` and `after`."""

    encoder: Any
    tokenizer: Tokenizer
    room: int
    before: tuple[int, ...]
    after: tuple[int, ...]


def load_bert(name: str) -> Bert:
    named = NamedEncoder.open(name)
    encoder = named.load_encoder()
    if encoder.config.model_type not in MODEL_FOR_MASKED_LM_MAPPING_NAMES:
        raise ModelError(f"{name} is not an encoder. Give one such as {ENCODER}.")
    tokenizer = plain_tokenizer(named.tokenizer.backend_tokenizer.to_str())
    probe = tokenizer.encode("a")
    ordinary = [index for index, special in enumerate(probe.special_tokens_mask) if not special]
    before, after = probe.ids[: ordinary[0]], probe.ids[ordinary[-1] + 1 :]
    room = min(_MAX_TOKENS, named.context or _MAX_TOKENS) - len(before) - len(after)
    return Bert(encoder, tokenizer, room, tuple(before), tuple(after))
