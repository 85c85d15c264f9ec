"""The part of a `stream` model that raises alerts, packed small enough for a device."""

import io
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from redshank.chat.evidence import verdict
from redshank.chat.methods import stream_features, stream_network
from redshank.chat.methods.stream import WEIGHTS, StreamJudge, StreamSettings
from redshank.device.rules import portable
from redshank.errors import ModelError
from redshank.models.folder import ModelFolder, settings_of

_LARGEST_INT8 = 127


class PackedStream(NamedTuple):
    """A packed model. `judge` is the model as a client runs it: with rounded weights, and no line
    labels."""

    judge: StreamJudge
    rules: dict[str, Any]
    arrays: dict[str, NDArray[Any]]


def pack_stream(folder: ModelFolder) -> PackedStream:
    settings = settings_of(folder, StreamSettings)
    if not settings.decides:
        raise ModelError(
            f"{folder.path} learned from line labels alone, so it raises no alerts of its own, and "
            "a client shows nothing else. Export the built-in model, or train on conversation or "
            "author labels."
        )
    if settings.encoder:
        raise ModelError(
            f"{folder.path} has a fine-tuned encoder beside the sign model's, and a device export "
            "has room for one. Train it again with --without tuning."
        )
    judge = StreamJudge(folder, threads=1)
    assert judge.authors is not None
    stored = np.load(io.BytesIO(folder.read(WEIGHTS)), allow_pickle=False)
    tower, buckets = judge.authors, stored["vocabulary.buckets"]
    scales = np.abs(tower.grams).max(axis=1) / _LARGEST_INT8
    grams = np.rint(tower.grams / np.where(scales, scales, 1)[:, None]).astype(np.int8)
    judge.authors = replace(tower, grams=grams * scales[:, None])
    judge.lines, judge.labels = None, ()
    traits = len(judge.traits.centre)
    arrays = {
        "buckets": buckets,
        "rarity": stored["vocabulary.rarity"],
        "gram_scales": scales[: len(buckets)],
        "trait_centre": judge.traits.centre,
        "trait_scale": np.diagonal(judge.traits.matrix),
        "vector_centre": stored["signs.centre"],
        "note_traits": tower.note[:, :traits],
        # Multiplied out, which spares the whitening matrix's 590 KB.
        "note_vector": tower.note[:, traits:] @ stored["signs.matrix"].T,
        "note_bias": tower.note_bias,
        "hidden": tower.hidden,
        "hidden_bias": tower.hidden_bias,
        "output": tower.output[0],
        "output_bias": tower.output_bias,
        "grams": grams[: len(buckets)],
    }
    rules = {
        "buckets": stream_features.BUCKETS,
        "word_length": stream_features.LONGEST_WORD,
        "word_piece": stream_features.PIECE,
        "chat_fades": stream_network.CHAT_FADES,
        "author_fades": stream_network.AUTHOR_FADES,
        "clear_lead": verdict.CLEAR_LEAD,
        "patterns": {
            "token": portable(stream_features.TOKEN),
            "picture": portable(stream_features.PICTURE),
            "digit": portable(stream_features.DIGIT),
        },
    }
    return PackedStream(judge, rules, arrays)
