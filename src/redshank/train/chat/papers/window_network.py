"""Tier 1 of Vogt et al. (2021): a transformer with a linear classifier, and its fine-tuning."""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import torch
from tokenizers import Tokenizer
from torch.nn import functional

from redshank.chat.methods.papers.window import WindowSettings
from redshank.train.chat.job import Job
from redshank.train.chat.papers.cnn_classifier import class_loss
from redshank.train.chat.pretrained import load_bert
from redshank.train.fit import Stage, drop_attention_dropout, fit, half_precision, like_lengths

_EPOCHS, _BATCH, _PATIENCE = 3, 16, 3
_RATE = 3e-5
"""The paper prints 5e-3 for BERT-base and MobileBERT, about 100 times the usual rate."""
_PROBE_RATE, _PROBE_DECAY = 1e-3, 1e-3
_TOKENS_AT_ONCE = 8_192


class WindowPart(NamedTuple):
    """One message's tokens in a window, and what is known of its author and its line."""

    ids: Sequence[int]
    author: int | None = None
    line: Sequence[float] | None = None


class Window(NamedTuple):
    parts: Sequence[WindowPart]
    label: int | None = None

    @property
    def ids(self) -> list[int]:
        return [token for part in self.parts for token in part.ids]


@dataclass(frozen=True)
class Pretrained:
    encoder: Any
    tokenizer: Tokenizer
    settings: WindowSettings


def load_pretrained(name: str, window: int) -> Pretrained:
    """Load an encoder of BERT's kind, set up to read the last `window` messages."""
    encoder, tokenizer, room, before, after = load_bert(name)
    return Pretrained(encoder, tokenizer, WindowSettings(window, room, before, after))


class TierOne(torch.nn.Module):
    """Gives each token a row of logits: the window's, its author's, and its line's.

    Only the first token's window logit counts. The others are linear probes that we add, and
    that are fitted afterwards, so the encoder learns as in the paper.
    """

    def __init__(self, pretrained: Pretrained, line_outputs: int = 0) -> None:
        super().__init__()
        self.encoder, self.settings = pretrained.encoder, pretrained.settings
        self.size: int = self.encoder.config.hidden_size
        self.classifier = torch.nn.Linear(self.size, 1)
        self.probes = torch.nn.Linear(2 * self.size, 1 + line_outputs)
        for parameter in (*self.probes.parameters(), self.classifier.bias):
            torch.nn.init.zeros_(parameter)

    def forward(self, input_ids: torch.Tensor) -> torch.Tensor:
        states = self._states(input_ids, None)
        return torch.cat([self.classifier(states[..., : self.size]), self.probes(states)], dim=-1)

    def read(self, windows: Sequence[Window]) -> tuple[torch.Tensor, torch.Tensor]:
        """Each window's logit, and the probes' input for each part of each window in turn."""
        before, after, device = self.settings.before, self.settings.after, self.probes.bias.device
        rows = [torch.tensor([*before, *window.ids, *after]) for window in windows]
        padding = self.encoder.config.pad_token_id or 0
        ids = torch.nn.utils.rnn.pad_sequence(rows, batch_first=True, padding_value=padding)
        mask = torch.arange(ids.shape[1]) < torch.tensor([len(row) for row in rows])[:, None]
        with half_precision(device):
            states = self._states(ids.to(device), mask.long().to(device)).float()
        parts = [
            tokens.mean(dim=0)
            for window, row in zip(windows, states[:, len(before) :], strict=True)
            for tokens in torch.split(row[: len(window.ids)], [len(p.ids) for p in window.parts])
        ]
        return self.classifier(states[:, 0, : self.size])[:, 0], torch.stack(parts)

    def read_all(self, windows: Sequence[Window], parts: bool) -> tuple[torch.Tensor, torch.Tensor]:
        """`read` for any number of windows. The second tensor is empty without `parts`."""
        order = sorted(range(len(windows)), key=lambda index: len(windows[index].ids))
        size = max(1, _TOKENS_AT_ONCE // self.settings.max_tokens)
        logits, found = torch.zeros(len(windows)), [torch.empty(0)] * len(windows)
        with torch.no_grad():
            for start in range(0, len(order), size):
                batch = order[start : start + size]
                own, rows = self.read([windows[index] for index in batch])
                logits[batch] = own.cpu()
                split = torch.split(rows.cpu(), [len(windows[index].parts) for index in batch])
                for index, row in zip(batch, split, strict=True) if parts else ():
                    found[index] = row
        return logits, torch.cat(found)

    def verdicts(self, windows: Sequence[Window]) -> list[bool]:
        return (self.read_all(windows, parts=False)[0] >= 0).tolist() if windows else []

    def _states(self, ids: torch.Tensor, mask: torch.Tensor | None) -> torch.Tensor:
        """Each token in its context, and then alone."""
        found = self.encoder(input_ids=ids, attention_mask=mask, output_hidden_states=True)
        layers = found.last_hidden_state, found.hidden_states[0]
        # MobileBERT's states run into the millions.
        return torch.cat([functional.layer_norm(layer, [self.size]) for layer in layers], dim=-1)


def fine_tune(
    job: Job,
    name: str,
    network: TierOne,
    sample: Callable[[random.Random], Sequence[Window]],
    dev: Sequence[Window],
    weight: float = 1.0,
) -> None:
    """Fine-tune tier 1. With the paper's settings, unless the job has others. `sample` gives an
    epoch's windows, and `weight` is that of the positive ones. Where no chat is labelled, the lines
    teach it."""
    options, by_lines = job.options, not job.levels.conversations
    network.to(job.device)
    if job.device.type == "cpu":
        drop_attention_dropout(network)

    def loss(windows: Sequence[Window], own: torch.Tensor, rows: torch.Tensor) -> torch.Tensor:
        if by_lines:
            lines = [part.line for window in windows for part in window.parts]
            return _known_loss(network.probes(rows.to(job.device))[:, 1:], lines, weight)
        return _known_loss(own[:, None], [_row(window.label) for window in windows], weight)

    def batches(rng: random.Random) -> list[list[Window]]:
        # Batches of like length tend to one class, so lengths are matched only roughly.
        def length(window: Window) -> int:
            return int(len(window.ids) * rng.uniform(1, 1.5))

        return like_lengths(sample(rng), length, options.batch_size or _BATCH, rng)

    tuned = [*network.encoder.parameters(), *network.classifier.parameters()]
    groups: list[dict[str, Any]] = [
        {"params": tuned, "lr": options.learning_rate or _RATE},
        {"params": list(network.probes.parameters()), "lr": _PROBE_RATE},
    ]
    fit(
        job,
        Stage(name, options.epochs or _EPOCHS, _PATIENCE),
        network,
        torch.optim.Adam(groups),
        batches=batches,
        loss=lambda batch: loss(batch, *network.read(batch)),
        dev_score=lambda: -float(loss(dev, *network.read_all(dev, by_lines))),
    )


def fit_probes(network: TierOne, windows: Sequence[Window], in_context: bool) -> None:
    """Logistic regressions on the finished encoder.

    Without author labels, the author probe learns which words belong to positive chats. It must
    then not see them `in_context`, or every word in such a chat would look alike.
    """
    states = network.read_all(windows, parts=True)[1]
    parts = [part for window in windows for part in window.parts]
    authors, lines = [_row(part.author) for part in parts], [part.line for part in parts]
    centre = states.mean(dim=0)
    states = states - centre
    allowed = torch.ones(network.probes.weight.shape)
    allowed[0, : network.size] = in_context
    weight = torch.zeros_like(allowed, requires_grad=True)
    bias = torch.zeros(len(allowed), requires_grad=True)
    optimiser = torch.optim.LBFGS([weight, bias], max_iter=100, line_search_fn="strong_wolfe")

    def descend() -> float:
        weight.grad = bias.grad = None
        logits = functional.linear(states, weight * allowed, bias)
        loss = _known_loss(logits[:, :1], authors, 1) + _known_loss(logits[:, 1:], lines, 1)
        loss = loss + _PROBE_DECAY * weight.square().sum()
        torch.autograd.backward(loss)
        return loss.item()

    optimiser.step(descend)  # type: ignore[no-untyped-call]
    network.probes.load_state_dict({"weight": weight, "bias": bias - weight @ centre})


def _row(label: int | None) -> list[float] | None:
    return None if label is None else [label]


def _known_loss(
    logits: torch.Tensor, targets: Sequence[Sequence[float] | None], weight: float
) -> torch.Tensor:
    known = [index for index, target in enumerate(targets) if target]
    if not known:
        return logits.sum() * 0
    return class_loss(logits[known], torch.tensor([targets[i] for i in known]).to(logits), weight)
