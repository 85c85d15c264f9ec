"""A tagger's network in torch: what training fits, and what runs if it cannot be exported."""

import json
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import safetensors.torch
import torch
import transformers
from torch.nn import functional

from redshank.models.folder import ModelFolder
from redshank.tagger.families import as_roberta, band, canine_states, use_linear_layers
from redshank.tagger.tokens import Scores

TOKENS_AT_ONCE = 4_096
CONFIG, WEIGHTS = "config.json", "model.safetensors"
_FORMAT = 1


class TokenNetwork(torch.nn.Module):
    """An encoder that tags each token. With a `reach`, a token attends only that many places."""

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


def torch_files(network: TokenNetwork) -> dict[str, bytes]:
    """The files of a model folder that hold `network`, by name."""
    config = _inert(network.encoder.config.to_dict())
    described = {"format": _FORMAT, "encoder": config, "reach": network.reach}
    weights = {
        name: value.cpu().clone().contiguous() for name, value in network.state_dict().items()
    }
    return {CONFIG: json.dumps(described).encode(), WEIGHTS: safetensors.torch.save(weights)}


def torch_network(folder: ModelFolder, threads: int | None) -> Callable[[Sequence[int]], Scores]:
    """The network that `torch_files` saved."""
    described = json.loads(folder.read(CONFIG))
    config = transformers.AutoConfig.for_model(**_inert(described["encoder"]))
    encoder = transformers.AutoModel.from_config(config, trust_remote_code=False)  # type: ignore[no-untyped-call]
    network = TokenNetwork(encoder, len(folder.labels), described["reach"])
    network.load_state_dict(safetensors.torch.load(folder.read(WEIGHTS)))
    network.eval()
    if threads:
        torch.set_num_threads(threads)
    return lambda ids: network.run_many([ids])[0]


def _inert(config: dict[str, Any]) -> dict[str, Any]:
    """A config without the path that it came from, or a setting that can name code to download."""
    return {
        name: value
        for name, value in config.items()
        if not name.startswith("_") and not name.endswith(("_implementation", "auto_map"))
    }


def _of_like_length(order: list[int], rows: Sequence[Sequence[int]]) -> Iterator[list[int]]:
    at = 0
    while at < len(order):
        size = min(64, max(1, TOKENS_AT_ONCE // len(rows[order[at]])))
        yield order[at : at + size]
        at += size
