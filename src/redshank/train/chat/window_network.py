"""Tier 1 of Vogt et al. (2021): a transformer with a linear classifier, and its fine-tuning."""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import torch
import transformers
from tokenizers import Tokenizer
from torch.nn import functional

from redshank.chat.methods.window import WindowSettings, plain_tokenizer
from redshank.errors import ModelError
from redshank.train.chat.cnn_classifier import class_loss
from redshank.train.chat.fit import Stage, fit, half_precision, like_lengths, positive_weight
from redshank.train.chat.job import Job

ENCODER = "google-bert/bert-base-uncased"
_MAX_TOKENS = 512
_EPOCHS, _BATCH = 3, 16
_RATE = 3e-5
"""The paper prints 5e-3 for BERT-base and MobileBERT, about 100 times the usual rate."""
_PROBE_RATE = 5e-3
_TOKENS_AT_ONCE = 8_192


class Part(NamedTuple):
    """One message's tokens in a window, and what is known of its author and its line."""

    ids: Sequence[int]
    author: int | None = None
    line: Sequence[float] | None = None


class Window(NamedTuple):
    parts: Sequence[Part]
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
    transformers.logging.set_verbosity_error()  # type: ignore[no-untyped-call]
    transformers.logging.disable_progress_bar()  # type: ignore[no-untyped-call]
    try:
        encoder = transformers.AutoModel.from_pretrained(name, dtype=torch.float32)
        loaded: Any = transformers.AutoTokenizer.from_pretrained(name)
        tokenizer = plain_tokenizer(loaded.backend_tokenizer.to_str())
    except (OSError, ValueError, AttributeError) as error:
        cause = str(error).strip().partition("\n")[0][:200]
        raise ModelError(
            f"Cannot load the encoder {name}: {cause} "
            "Give the name or folder of a Hugging Face encoder with a fast tokenizer."
        ) from None
    config = encoder.config
    if config.is_encoder_decoder or config.model_type not in _masked_models():
        raise ModelError(f"{name} is not an encoder. Give one such as {ENCODER}.")
    if tokenizer.get_vocab_size() <= len(loaded.all_special_ids):
        raise ModelError(f"{name} has no tokenizer. Save one there with `save_pretrained`.")
    probe = tokenizer.encode("a")
    ordinary = [index for index, special in enumerate(probe.special_tokens_mask) if not special]
    before, after = probe.ids[: ordinary[0]], probe.ids[ordinary[-1] + 1 :]
    # RoBERTa and its kin count positions from after their padding id.
    skipped = getattr(getattr(encoder, "embeddings", None), "padding_idx", -1) + 1
    positions = getattr(config, "max_position_embeddings", _MAX_TOKENS) - skipped
    room = min(_MAX_TOKENS, positions) - len(before) - len(after)
    return Pretrained(encoder, tokenizer, WindowSettings(window, room, tuple(before), tuple(after)))


def _masked_models() -> Any:
    from transformers.models.auto.modeling_auto import MODEL_FOR_MASKED_LM_MAPPING_NAMES

    return MODEL_FOR_MASKED_LM_MAPPING_NAMES


class TierOne(torch.nn.Module):
    """Gives each token a row of logits: the window's, its author's, and its line's.

    Only the first token's window logit counts. The others are probes that we add. Where windows
    are labelled, they send no gradient to the encoder, which so learns as in the paper.
    """

    def __init__(self, pretrained: Pretrained, line_outputs: int = 0, authors: bool = True) -> None:
        super().__init__()
        self.encoder, self.settings = pretrained.encoder, pretrained.settings
        # With no author labels, the author probe learns which words belong to positive chats.
        # It must then see each word alone, or every word in such a chat would look alike.
        self._authors = authors
        self.probe_only = True
        size = self.encoder.config.hidden_size
        self.classifier = torch.nn.Linear(size, 1)
        self.probes = torch.nn.Linear(size, 1 + line_outputs)
        for parameter in (*self.probes.parameters(), self.classifier.bias):
            torch.nn.init.zeros_(parameter)

    def forward(self, input_ids: torch.Tensor, mask: torch.Tensor | None = None) -> torch.Tensor:
        states = self.encoder(
            input_ids=input_ids, attention_mask=mask, output_hidden_states=not self._authors
        )
        # MobileBERT's states run into the millions.
        last = _normalised(states.last_hidden_state)
        probes = self.probes(last.detach() if self.probe_only else last)
        if not self._authors:
            alone = self.probes(_normalised(states.hidden_states[0]).detach())
            probes = torch.cat([alone[..., :1], probes[..., 1:]], dim=-1)
        return torch.cat([self.classifier(last), probes], dim=-1)

    def read(self, windows: Sequence[Window]) -> tuple[torch.Tensor, torch.Tensor]:
        """Each window's logit, and the mean probe logits of each part of each window in turn."""
        before, after, device = self.settings.before, self.settings.after, self.probes.bias.device
        rows = [torch.tensor([*before, *window.ids, *after]) for window in windows]
        padding = self.encoder.config.pad_token_id or 0
        ids = torch.nn.utils.rnn.pad_sequence(rows, batch_first=True, padding_value=padding)
        mask = torch.arange(ids.shape[1]) < torch.tensor([len(row) for row in rows])[:, None]
        with half_precision(device):
            logits = self(ids.to(device), mask.long().to(device)).float()
        parts = [
            tokens.mean(dim=0)
            for window, row in zip(windows, logits[:, len(before) :, 1:], strict=True)
            for tokens in row[: len(window.ids)].split([len(part.ids) for part in window.parts])
        ]
        return logits[:, 0, 0], torch.stack(parts)

    def logits(self, windows: Sequence[Window]) -> tuple[list[float], list[torch.Tensor]]:
        """`read` for any number of windows, with a tensor of parts for each."""
        order = sorted(range(len(windows)), key=lambda index: len(windows[index].ids))
        size = max(1, _TOKENS_AT_ONCE // self.settings.max_tokens)
        logits, parts = [0.0] * len(windows), [torch.empty(0)] * len(windows)
        with torch.no_grad():
            for start in range(0, len(order), size):
                batch = order[start : start + size]
                own, rows = self.read([windows[index] for index in batch])
                split = rows.cpu().split([len(windows[index].parts) for index in batch])
                for index, logit, row in zip(batch, own.tolist(), split, strict=True):
                    logits[index], parts[index] = logit, row
        return logits, parts


def _normalised(states: torch.Tensor) -> torch.Tensor:
    return functional.layer_norm(states, states.shape[-1:])


def fine_tune(
    job: Job,
    name: str,
    network: TierOne,
    sample: Callable[[random.Random], Sequence[Window]],
    dev: Sequence[Window],
) -> None:
    """With the paper's settings, unless the job has others. `sample` gives an epoch's windows."""
    options = job.options
    first = sample(random.Random(options.seed))
    labels = [window.label for window in first]
    weight = positive_weight(labels.count(1), labels.count(0))
    lines = [part.line[0] for window in first for part in window.parts if part.line]
    line_weight = positive_weight(sum(lines), len(lines) - sum(lines))
    network.probe_only = 1 in labels
    network.to(job.device)

    def losses(windows: Sequence[Window], own: torch.Tensor, rows: torch.Tensor) -> torch.Tensor:
        parts = [part for window in windows for part in window.parts]
        return torch.stack(
            [
                _known_loss(own[:, None], [_row(window.label) for window in windows], weight),
                _known_loss(rows[:, :1], [_row(part.author) for part in parts], 1),
                _known_loss(rows[:, 1:], [part.line for part in parts], line_weight),
            ]
        )

    def dev_score() -> float:
        own, rows = network.logits(dev)
        found = losses(dev, torch.tensor(own), torch.cat(rows))
        return -float(found[0] if network.probe_only else found[2])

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
        Stage(name, options.epochs or _EPOCHS, patience=2),
        network,
        torch.optim.Adam(groups),
        batches=batches,
        loss=lambda batch: losses(batch, *network.read(batch)).sum(),
        dev_score=dev_score,
    )


def _row(label: int | None) -> list[float] | None:
    return None if label is None else [label]


def _known_loss(
    logits: torch.Tensor, targets: Sequence[Sequence[float] | None], weight: float
) -> torch.Tensor:
    known = [index for index, target in enumerate(targets) if target]
    if not known:
        return logits.sum() * 0
    return class_loss(logits[known], torch.tensor([targets[i] for i in known]).to(logits), weight)
