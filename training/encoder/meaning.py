"""Teachers of what a line means and does, for the signs that teams teach.

Two pretrained sentence encoders each learn to draw together lines that do the same thing to their
reader, and to push away talk that only shares their topic. The English one knows more, and the
multilingual one carries its share across languages.
"""

import random
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional

from redshank.lang import ENGLISH
from redshank.train.signs.background import ABROAD, INTENTS, NEAR, written
from training.encoder.network import SharedNetwork
from training.encoder.reader import Reader
from training.loop import Arrays, Batch, Task, by_depth, fit, on_device, stacked
from training.recipe import Stage
from training.signs.lines import Line
from training.signs.sources import Sources

_CHOSEN, _OWN, _NEAR, _OTHERS = 24, 4, 2, 48
"""A batch's intents, each one's lines and near misses, and its lines of real talk."""
_LONGEST = 130
_TEMPERATURE = 0.07
_FOR_CENTRE = 1_500


def intent_lines() -> list[Line]:
    """Each has its intent as its kind, with NEAR after it if it is only a near miss."""
    return [
        Line(text, frozenset(), kind.replace(ABROAD, ""), "" if ABROAD in kind else ENGLISH)
        for text, kind, _ in written(INTENTS)
    ]


class Meaning(nn.Module):
    """Gives each text's direction from the centre of all talk."""

    centre: Tensor

    def __init__(self, network: Reader | SharedNetwork, tokens: Callable[[str], list[int]]) -> None:
        super().__init__()
        self.network, self.tokens = network, tokens
        self.register_buffer("centre", torch.zeros(network.encoder.config.hidden_size))

    def forward(self, ids: Tensor) -> Tensor:
        return functional.normalize(self.network.vectors(ids) - self.centre)

    def learn(
        self, intents: Sequence[Line], sources: Sources, stage: Stage, checkpoint: Path
    ) -> None:
        by_kind = defaultdict(list)
        for line in intents:
            by_kind[line.kind].append(line.text)
        names = [kind for kind in by_kind if not kind.endswith(NEAR)]

        def talk(rng: random.Random) -> Iterator[str]:
            drawn = sources.drawn({"real": 1}, rng)
            return (typed for _, typed in drawn if len(typed) < _LONGEST)

        def batches(rng: random.Random) -> Iterator[Arrays]:
            others = talk(rng)
            while True:
                chosen = rng.sample(names, _CHOSEN)
                texts = [text for name in chosen for text in rng.sample(by_kind[name], _OWN)]
                texts += (
                    text for name in chosen for text in rng.sample(by_kind[name + NEAR], _NEAR)
                )
                texts += islice(others, _OTHERS)
                yield stacked([{"ids": self.tokens(text)} for text in texts])

        def losses(batch: Batch) -> dict[str, Tensor]:
            return {"intents": _contrast(self(batch["ids"]))}

        self.network.encoder.embeddings.requires_grad_(False)
        rates = by_depth(self.network.encoder.encoder.layer, stage.rate)
        fit(self, rates, [Task(batches, losses)], stage, checkpoint)
        rng = random.Random(0)
        sample = [*islice(talk(rng), _FOR_CENTRE), *(e.text for e in rng.sample(intents, 500))]
        with torch.no_grad():
            ids = on_device(stacked([{"ids": self.tokens(text)} for text in sample]))["ids"]
            self.centre = self.network.vectors(ids).mean(dim=0)


def _contrast(units: Tensor) -> Tensor:
    """Each of the first rows should be nearer to the others of its intent than to any other row."""
    places = torch.arange(len(units), device=units.device)
    own = places[: _CHOSEN * _OWN, None]
    likeness = (units[: len(own)] @ units.T).float() / _TEMPERATURE
    chances = likeness.masked_fill(own == places, -1e4).log_softmax(dim=1)
    is_alike = (own // _OWN == places // _OWN) & (own != places)
    return -(chances * is_alike).sum() / (len(own) * (_OWN - 1))
