"""Fine-tuning one encoder, and choosing on dev how its logits are decoded."""

import math
import random
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import torch
from torch.nn import functional

from redshank.corpora.entities import LabelledText
from redshank.errors import LabelError
from redshank.evaluate.entities import score_entities
from redshank.records import Entity
from redshank.tagger.decoding import Decoding, decode
from redshank.tagger.model import Networks, read_all
from redshank.tagger.tokens import Scores, Splitter, Tokens
from redshank.tagger.torch_network import TOKENS_AT_ONCE, TokenNetwork
from redshank.train.entities.examples import TaggedWindow, misfits, plain_epoch, varied_epoch
from redshank.train.entities.options import EntityOptions
from redshank.train.entities.pretrained import TaggingEncoder
from redshank.train.fit import Stage, drop_attention_dropout, fit, half_precision, like_lengths
from redshank.train.job import TrainingRun

Readings = list[tuple[Tokens, Scores]]

_PAPER_EPOCHS, _PAPER_BATCH = 15, 1
_PAPER_RATE = 2e-5
"""The paper gives none. This is the one in the Transformers guide to token classification."""
_PAPER_DECODING = Decoding("simple", confidence=0.9)

_BATCH, _LEAST_STEPS, _FEWEST_EPOCHS, _MOST_EPOCHS = 16, 800, 4, 30
_HEAD_RATE = 1e-3
_LEAST_ROOM = 64
_BIASES = (0.0, 0.5, -0.5, 1.0, -1.0, 1.5, -1.5, 2.0, -2.0)
_BIAS_COST = 0.005
"""The F1 that each step of bias must earn on dev, lest a small dev set pick one by chance."""
_INSIDE_WORDS = 0.01
"""The share of entities that may start or end inside a word before words are tagged in parts."""


class Learner:
    """A tagger in torch. It starts from the pretrained encoder, and `learn` fine-tunes it."""

    def __init__(
        self, job: TrainingRun[LabelledText, EntityOptions], pretrained: TaggingEncoder
    ) -> None:
        self.job = job
        self.labels = sorted({entity.type for text in job.train for entity in text.entities})
        for name, texts in (("training", job.train), ("dev", job.dev)):
            if not any(text.entities for text in texts):
                raise LabelError(f"The {name} texts have no entities. Give more labelled texts.")
        self.splitter = self._fit_window(self._choose_units(pretrained))
        self.decoding = _PAPER_DECODING if job.options.paper else Decoding()
        self.chosen: dict[str, Any] = {}
        torch.manual_seed(job.seed)
        self.network = TokenNetwork.around(pretrained.load_encoder(), len(self.labels))

    def learn(self) -> None:
        job, options = self.job, self.job.options
        size = options.batch_size or (_PAPER_BATCH if options.paper else _BATCH)
        rate = options.learning_rate or (_PAPER_RATE if options.paper else self._usual_rate())
        if options.paper:
            epochs = patience = options.epochs or _PAPER_EPOCHS
        else:
            needed = math.ceil(_LEAST_STEPS / len(self._batches(size, random.Random(0))))
            epochs = options.epochs or min(max(needed, _FEWEST_EPOCHS), _MOST_EPOCHS)
            patience = max(3, epochs // 3)
        self.network.to(job.device)
        progress = fit(
            job,
            Stage("tagger", epochs, patience),
            self.network,
            self._optimiser(rate),
            batches=lambda rng: self._batches(size, rng),
            loss=self._loss,
            dev_score=self._dev_score,
        )
        self.chosen = {"epochs": epochs, "kept_epoch": progress.best_epoch}
        self.chosen |= {"learning_rate": rate, "batch_size": size}

    def read(self, texts: Sequence[LabelledText], networks: Networks | None = None) -> Readings:
        """Get each text's logits, from torch in float32 unless `networks` is another form of it."""
        contents = (text.text for text in texts)
        return list(read_all(self.splitter, networks or self.network.run_many, contents, 1_024))

    def find(self, readings: Readings, decoding: Decoding | None = None) -> list[list[Entity]]:
        decoding = decoding or self.decoding
        return [decode(t.units, logits, self.labels, decoding).entities for t, logits in readings]

    def tune(self, dev: Readings) -> float:
        """Choose the decoding, and give its F1 on dev: strict, or the paper's in its preset."""
        if self.job.options.paper:
            return float(score_entities(self.job.dev, self.find(dev)).to_dict()["f1"])
        f1 = {
            bias: strict_f1(self.job.dev, self.find(dev, Decoding(bias=bias))) for bias in _BIASES
        }
        self.decoding = Decoding(bias=max(f1, key=lambda bias: f1[bias] - _BIAS_COST * abs(bias)))
        return f1[self.decoding.bias]

    def _dev_score(self) -> float:
        with half_precision(self.job.device):
            readings = self.read(self.job.dev)
        # At equal F1, as while nothing is found yet, the surer network counts as the better.
        margins = [np.ptp(logits, axis=1).mean() for _, logits in readings if len(logits)]
        return self.tune(readings) + 1e-6 * float(np.mean(margins or [0]))

    def _choose_units(self, pretrained: TaggingEncoder) -> Splitter:
        job = self.job
        total = sum(len(text.entities) for text in job.train)
        splitter = pretrained.splitter(job.options, whole_words=False)
        widened, lost = misfits(job.train, splitter)
        if not job.options.paper:
            words = pretrained.splitter(job.options, whole_words=True)
            if sum(counts := misfits(job.train, words)) - widened - lost <= _INSIDE_WORDS * total:
                splitter, (widened, lost) = words, counts
        if lost == total:
            raise LabelError("No training entity covers any visible text. Check the offsets.")
        if widened:
            job.say(f"note: entities widened to whole words or tokens: {widened:,} of {total:,}.")
        if lost:
            job.say(
                f"note: entities left out, as blank or under a longer one: {lost:,} of {total:,}."
            )
        return splitter

    def _fit_window(self, splitter: Splitter) -> Splitter:
        """Shorten the window to the training texts, so it never runs at lengths it has not met."""
        if self.job.options.paper or self.job.options.window:
            return splitter
        longest = max(len(splitter.split(text.text).ids) for text in self.job.train)
        room = min(splitter.layout.room, max(longest, _LEAST_ROOM))
        return Splitter(splitter.definition, replace(splitter.layout, room=room))

    def _usual_rate(self) -> float:
        width = self.network.head.in_features
        if width > 768 or self.network.family == "albert":
            return 2e-5
        return 5e-5 if width == 768 else 1.5e-4 * 384 / width

    def _optimiser(self, rate: float) -> torch.optim.Optimizer:
        network, paper = self.network, self.job.options.paper
        if self.job.device.type == "cpu" and not paper:
            drop_attention_dropout(network)
        if not paper and network.family != "canine" and network.head.in_features >= 256:
            # Words absent from training then stay comparable with those in it. A narrow encoder
            # has too few other weights to learn with.
            network.encoder.get_input_embeddings().requires_grad_(False)
        groups = [
            {"params": [p for p in network.encoder.parameters() if p.requires_grad], "lr": rate},
            {
                "params": list(network.head.parameters()),
                "lr": rate if paper else max(rate, _HEAD_RATE),
            },
        ]
        return torch.optim.AdamW(groups, fused=True)

    def _batches(self, size: int, rng: random.Random) -> list[list[TaggedWindow]]:
        if self.job.options.paper:
            epoch = plain_epoch(self.job.train, self.splitter, self.labels)
        else:
            epoch = varied_epoch(self.job.train, self.splitter, self.labels, rng)
        batches = []
        for batch in like_lengths(epoch, lambda example: len(example.ids), size, rng):
            fits = self.job.options.batch_size or max(1, TOKENS_AT_ONCE // len(batch[-1].ids))
            batches += [batch[at : at + fits] for at in range(0, len(batch), fits)]
        return rng.sample(batches, len(batches))

    def _loss(self, batch: Sequence[TaggedWindow]) -> torch.Tensor:
        with half_precision(self.job.device):
            logits = self.network.padded([example.ids for example in batch])
        targets = [(row, *target) for row, one in enumerate(batch) for target in one.targets]
        row, first, stop, tag = torch.tensor(targets, device=logits.device).T
        sums = functional.pad(logits.cumsum(dim=1), (0, 0, 1, 0))
        means = (sums[row, stop] - sums[row, first]) / (stop - first)[:, None]
        return functional.cross_entropy(means, tag)


def strict_f1(gold: Sequence[LabelledText], found: Sequence[Sequence[Entity]]) -> float:
    return float(score_entities(gold, found).to_dict()["strict_f1"])
