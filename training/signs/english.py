"""Fine-tunes a larger encoder that reads only English, and keeps its view of many lines."""

import random
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import torch
from torch import Tensor, nn

from redshank.lang import ENGLISH
from redshank.train.fit import half_precision
from training.encoder.reader import Reader
from training.encoder.teacher import sign_loss
from training.loop import DEVICE, Arrays, Batch, Task, batched, by_depth, fit, on_device
from training.recipe import Recipe
from training.signs.lines import MODEL_LABELS
from training.signs.sources import Sources

_LEARNED = {"written": 55, "real_sign": 4, "real_near": 12, "ordinary": 15, "retold": 3, "begun": 2}
_VIEWED = {"written": 25, "real_sign": 2, "real_near": 8, "real": 20, "mixed": 45}
_FROZEN_LAYERS = 4
_HEAD_RATE = 2e-3


def english_views(sources: Sources, recipe: Recipe, work: Path) -> dict[str, list[float]]:
    """Each output's chance, for labelled, real and mixed lines."""
    reader, stage = Reader(recipe.english_encoder), recipe.english
    head = nn.Linear(reader.encoder.config.hidden_size, len(MODEL_LABELS))
    head.bias.data.fill_(-4.0)
    layers = reader.encoder.encoder.layer[_FROZEN_LAYERS:]
    reader.requires_grad_(False)
    layers.requires_grad_(True)

    def batches(rng: random.Random) -> Iterator[Arrays]:
        examples = (
            {"ids": reader.tokens(typed), "chances": case.chances}
            for case, typed in sources.drawn(_LEARNED, rng)
            if case.line.language == ENGLISH
        )
        return batched(examples, stage.tokens, rng)

    def losses(batch: Batch) -> dict[str, Tensor]:
        logits = head(reader.vectors(batch["ids"]))
        return {"signs": sign_loss(logits, batch["chances"], stage)}

    rates = [*by_depth(layers, stage.rate), (head, _HEAD_RATE)]
    fit(nn.ModuleList([reader, head]), rates, [Task(batches, losses)], stage, work / "english.pt")
    rng, views = random.Random(0), {}
    lines = (case.line for case, _ in islice(sources.drawn(_VIEWED, rng), recipe.english_views))
    texts = list(dict.fromkeys(line.text for line in lines if line.language == ENGLISH))
    numbered = ({"ids": reader.tokens(text), "at": [at]} for at, text in enumerate(texts))
    with torch.no_grad(), half_precision(DEVICE):
        for batch in map(on_device, batched(numbered, stage.tokens, rng)):
            chances = head(reader.vectors(batch["ids"])).float().sigmoid().tolist()
            views |= {texts[at]: c for [at], c in zip(batch["at"].tolist(), chances, strict=True)}
    return views
