"""Fine-tunes the encoder of a `stream` model on single lines."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from tokenizers import Tokenizer
from torch import Tensor, nn

from redshank.chat.methods.stream_encoder import Cutter, EncoderSettings
from redshank.chat.signs.reading import ENGLISH_WORDS
from redshank.errors import ModelError
from redshank.models.folder import NETWORK, TOKENIZER, ModelFolder
from redshank.models.runtime import plain_tokenizer
from redshank.train.chat.job import Job
from redshank.train.chat.pretrained import load_bert
from redshank.train.chat.stream_data import ChatSheet
from redshank.train.chat.stream_marks import balanced_loss, base_logits, label_weights, line_loss
from redshank.train.export import export_int8, split_skip_norms
from redshank.train.fit import Stage, fit, half_precision, like_lengths
from redshank.train.restore import restore_bert

_WIDTH = 126
_MOST_STRETCHES = 8
"""Of one line in training, so that a pasted book cannot exhaust the memory."""
_MOST_OF_A_CLASS = 10_000
_UNMARKED_PER_MARKED = 2
_TEMPERATURES = (1.0, 1.4, 2.0, 2.8)
_EPOCHS, _BATCH = 4, 32
_RATE, _HEAD_RATE = 2e-4, 3e-3


class TuningLine(NamedTuple):
    stretches: list[list[int]]
    target: NDArray[np.bool_]

    @property
    def size(self) -> int:
        return sum(map(len, self.stretches))


class LineNetwork(nn.Module):
    def __init__(self, encoder: nn.Module, width: int, outputs: int) -> None:
        super().__init__()
        self.encoder = encoder
        self.head = nn.Linear(width, outputs)

    def forward(self, input_ids: Tensor, mask: Tensor | None = None) -> tuple[Tensor, Tensor]:
        states = self.encoder(input_ids=input_ids, attention_mask=mask).last_hidden_state
        if mask is None:
            vector = states.mean(dim=1)
        else:
            vector = (states * mask[..., None]).sum(dim=1) / mask.sum(dim=1, keepdim=True)
        return self.head(vector), vector


@dataclass(frozen=True)
class StartingPoint:
    network: nn.Module
    size: int
    tokenizer: Tokenizer
    settings: EncoderSettings


def starting_point(name: str | None, signs: ModelFolder) -> StartingPoint:
    """The named encoder, or else the sign model's, which needs no download."""
    if name is None:
        network = restore_bert(signs.read(NETWORK))
        tokenizer = plain_tokenizer(signs.read(TOKENIZER).decode())
        room = network.config.max_position_embeddings - 2
    else:
        network, tokenizer, room, before, after = load_bert(name)
        if not len(before) == len(after) == 1:
            raise ModelError(
                f"{name} does not put one token around a text as BERT does. Give another."
            )
    # A few thousand lines would move the words that they hold away from their synonyms.
    network.get_input_embeddings().requires_grad_(False)  # type: ignore[no-untyped-call]
    pieces = name is None and ENGLISH_WORDS in signs.hashes
    settings = EncoderSettings(min(_WIDTH, room), name is None and not pieces, pieces)
    return StartingPoint(network, network.config.hidden_size, tokenizer, settings)


def tuned_files(
    job: Job, start: StartingPoint, train: Sequence[ChatSheet], dev: Sequence[ChatSheet]
) -> dict[str, bytes]:
    network = fine_tune(job, start, train, dev)
    job.say("Exporting the encoder.")
    return {
        NETWORK: split_skip_norms(export_int8(network, start.settings.width + 2)),
        TOKENIZER: start.tokenizer.to_str().encode(),
    }


def fine_tune(
    job: Job, start: StartingPoint, train: Sequence[ChatSheet], dev: Sequence[ChatSheet]
) -> LineNetwork:
    """On the line labels, or with none, on whether a line's author or chat is positive."""
    exclusive = job.levels.exclusive
    pools = _by_class(_lines(job, start, train))
    dev_pools = _by_class(_lines(job, start, dev))
    size = job.options.batch_size or _BATCH
    sample = np.array([line.target for line in _balanced(pools, random.Random(job.options.seed))])
    dev_lines = _balanced(dev_pools, random.Random(job.options.seed))
    dev_batches = like_lengths(dev_lines, lambda line: line.size, 2 * size, random.Random(0))
    torch.manual_seed(job.options.seed)
    network = LineNetwork(start.network, start.size, 1 + len(job.levels.lines))
    network.head.bias.data = base_logits(sample, exclusive)
    weights = label_weights(sample).to(job.device)
    network.to(job.device)

    def run(lines: Sequence[TuningLine]) -> tuple[Tensor, Tensor]:
        targets = torch.tensor(np.array([line.target for line in lines]), device=job.device)
        return _logits(network, lines, job.device), targets

    def dev_score() -> float:
        """Score on dev. Growing overconfidence is no reason to stop, since calibration will undo
        it."""
        logits, targets = map(torch.cat, zip(*map(run, dev_batches), strict=True))
        losses = (line_loss(logits / heat, targets, exclusive).mean() for heat in _TEMPERATURES)
        return -min(map(float, losses))

    body = [value for value in network.encoder.parameters() if value.requires_grad]
    # Wider networks need smaller steps: this gives 5e-5 for BERT-base.
    rate = job.options.learning_rate or _RATE * min(384 / start.size, 1) ** 2
    groups: list[dict[str, Any]] = [
        {"params": body},
        {"params": network.head.parameters(), "lr": _HEAD_RATE},
    ]
    fit(
        job,
        Stage("encoder", job.options.epochs or _EPOCHS, patience=2),
        network,
        torch.optim.AdamW(groups, lr=rate, fused=True),
        batches=lambda rng: like_lengths(_balanced(pools, rng), lambda line: line.size, size, rng),
        loss=lambda lines: balanced_loss(*run(lines), exclusive, weights).mean(),
        dev_score=dev_score,
    )
    return network


def _lines(job: Job, start: StartingPoint, sheets: Sequence[ChatSheet]) -> list[TuningLine]:
    first, last = start.tokenizer.encode("").ids
    cutter, lines = Cutter(start.tokenizer, start.settings), []
    for sheet in sheets:
        for row, message in enumerate(sheet.chat.messages):
            if job.levels.lines:
                target = sheet.targets[row] if sheet.labelled[row] else None
            else:
                label = sheet.chat.authors.get(message.author, sheet.chat.label)
                target = None if label is None else np.array([label == 1])
            if target is not None:
                cut = cutter(message, sheet.scores[row])[:_MOST_STRETCHES]
                lines.append(TuningLine([[first, *ids, last] for ids in cut], target))
    return lines


def _by_class(lines: Sequence[TuningLine]) -> tuple[list[TuningLine], list[TuningLine]]:
    return [one for one in lines if one.target[0]], [one for one in lines if not one.target[0]]


def _balanced(
    pools: tuple[list[TuningLine], list[TuningLine]], rng: random.Random
) -> list[TuningLine]:
    """Sample an epoch. Unmarked lines may be a hundred times as many, so each epoch has a new
    sample of them."""
    marked = rng.sample(pools[0], min(len(pools[0]), _MOST_OF_A_CLASS))
    return marked + rng.sample(pools[1], min(len(pools[1]), _UNMARKED_PER_MARKED * len(marked)))


def _logits(network: LineNetwork, lines: Sequence[TuningLine], device: torch.device) -> Tensor:
    pieces = [torch.tensor(ids) for line in lines for ids in line.stretches]
    ids = nn.utils.rnn.pad_sequence(pieces, batch_first=True, padding_value=-1).to(device)
    with half_precision(device):
        logits, _ = network(ids.clamp(min=0), (ids >= 0).long())
    by_line = logits.float().split([len(line.stretches) for line in lines])
    return torch.stack([part.amax(dim=0) for part in by_line])
