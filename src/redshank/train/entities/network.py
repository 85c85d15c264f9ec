"""An encoder of any family, with a head that scores each token's tags."""

from collections.abc import Iterator, Sequence
from typing import Any

import torch
from torch.nn import functional

from redshank.tagger.tokens import Scores
from redshank.train.entities.families import as_roberta, band, canine_states, use_linear_layers

TOKENS_AT_ONCE = 4_096


class TokenNetwork(torch.nn.Module):
    """With a `reach`, a token attends only to those within that many places of it."""

    def __init__(self, encoder: Any, labels: int, reach: int | None = None) -> None:
        super().__init__()
        use_linear_layers(encoder)
        self.encoder, self.reach = encoder, reach
        self.family: str = encoder.config.model_type
        self.dropout = torch.nn.Dropout(0.1)
        self.head = torch.nn.Linear(encoder.config.hidden_size, 2 * labels + 1)
        torch.nn.init.normal_(self.head.weight, std=0.02)
        torch.nn.init.zeros_(self.head.bias)

    @classmethod
    def around(cls, encoder: Any, labels: int) -> "TokenNetwork":
        config = encoder.config
        if config.model_type == "longformer" and len(set(config.attention_window)) == 1:
            return cls(as_roberta(encoder), labels, config.attention_window[0] // 2)
        if config.model_type == "big_bird":
            # As Transformers does for good, at the first text of 704 tokens or fewer.
            encoder.set_attention_type("original_full")
            config.attention_type = "original_full"
        config.use_cache = config.use_mems_eval = False
        return cls(encoder, labels)

    def forward(self, input_ids: torch.Tensor, mask: torch.Tensor | None = None) -> torch.Tensor:
        # Without a mask, GPT-2 runs a check that cannot be traced.
        mask = torch.ones_like(input_ids) if mask is None else mask
        if self.family == "canine":
            states = canine_states(self.encoder, input_ids, mask)
        else:
            mask = mask if self.reach is None else band(mask, self.reach)
            states = self.encoder(input_ids=input_ids, attention_mask=mask)[0]
        # GPT-2's states have a few huge dimensions, which would swamp the head.
        states = functional.layer_norm(states.float(), [self.head.in_features])
        with torch.autocast(states.device.type, enabled=False):
            logits: torch.Tensor = self.head(self.dropout(states))
        return logits

    def padded(self, rows: Sequence[Sequence[int]]) -> torch.Tensor:
        """The logits for a batch, padded on the right."""
        device = self.head.weight.device
        padding = getattr(self.encoder.config, "pad_token_id", None) or 0
        ids = torch.nn.utils.rnn.pad_sequence(list(map(torch.tensor, rows)), True, padding)
        mask = torch.arange(ids.shape[1]) < torch.tensor([len(row) for row in rows])[:, None]
        logits: torch.Tensor = self(ids.to(device), mask.long().to(device))
        return logits

    def run_many(self, rows: Sequence[Sequence[int]]) -> list[Scores]:
        order = sorted(range(len(rows)), key=lambda index: -len(rows[index]))
        found: dict[int, Scores] = {}
        with torch.no_grad():
            for batch in _of_like_length(order, rows):
                logits = self.padded([rows[index] for index in batch]).cpu().numpy()
                found |= {index: logits[at, : len(rows[index])] for at, index in enumerate(batch)}
        return [found[index] for index in range(len(rows))]


def _of_like_length(order: list[int], rows: Sequence[Sequence[int]]) -> Iterator[list[int]]:
    at = 0
    while at < len(order):
        size = min(64, max(1, TOKENS_AT_ONCE // len(rows[order[at]])))
        yield order[at : at + size]
        at += size
