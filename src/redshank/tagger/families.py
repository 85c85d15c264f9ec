"""Where families differ. Some are rewritten, to compute the same in a form that exports."""

from typing import Any

import torch
from torch.nn import functional
from transformers import RobertaConfig, RobertaModel
from transformers.pytorch_utils import Conv1D


def as_roberta(longformer: Any) -> Any:
    """Rebuild a Longformer as RoBERTa, which under a `band` is the same without global tokens.

    In that form it also does not pad every text to 512 tokens.
    """
    settings = longformer.config.to_dict()
    shared = RobertaConfig().to_dict().keys() & settings.keys() - {"model_type", "architectures"}
    config = RobertaConfig(**{name: settings[name] for name in shared})
    config.use_cache = False
    roberta = RobertaModel(config)
    weights = longformer.state_dict()
    roberta.load_state_dict({name: weights[name] for name in roberta.state_dict()})
    return roberta


def band(mask: torch.Tensor, reach: int) -> torch.Tensor:
    """An attention bias that lets a token see only those within `reach` places of it."""
    places = torch.arange(mask.shape[1], device=mask.device)
    near = (places[:, None] - places[None, :]).abs() <= reach
    return torch.where(near[None, None] & mask.bool()[:, None, None], 0.0, -1e9)


def use_linear_layers(encoder: torch.nn.Module) -> None:
    """Replace GPT-2's transposed linear layers, which the quantiser would pass over."""
    for name, module in list(encoder.named_modules()):
        if isinstance(module, Conv1D):
            linear = torch.nn.Linear(module.nx, module.nf, device="meta")
            linear.weight = torch.nn.Parameter(module.weight.T.contiguous())
            linear.bias = module.bias
            encoder.set_submodule(name, linear)


def positions_of(encoder: Any) -> int | None:
    """How many tokens an encoder has positions for. None if they are relative, as XLNet's are."""
    config = encoder.config
    positions: int = getattr(config, "max_position_embeddings", -1)
    if config.model_type == "canine":
        return min(positions, int(config.num_hash_buckets))
    # RoBERTa and its kin count positions from after their padding id.
    skipped: int = getattr(getattr(encoder, "embeddings", None), "padding_idx", -1) + 1
    return positions - skipped if positions > 0 else None


def canine_states(canine: Any, ids: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
    """What `CanineModel` gives for a padded text, with no Python loop over its length."""
    rate, block = canine.config.downsampling_rate, canine.config.local_transformer_stride
    batch, length = ids.shape
    # It pools in fours and drops the last four. Past this much padding, more changes nothing.
    size = length + 3 * rate
    extra = (size + block - 1) // block * block - length
    ids, mask = (functional.pad(part, (0, extra)) for part in (ids, mask))
    # Its first layer attends within blocks, which can run as a batch.
    width = canine.config.hidden_size
    places = torch.arange(ids.shape[1], device=ids.device)[None] % (positions_of(canine) or 1)
    blocks = canine.char_embeddings(input_ids=ids, position_ids=places).reshape(-1, block, width)
    letters = canine.initial_char_encoder(blocks, mask.reshape(-1, 1, block))[0]
    letters, mask = letters.reshape(batch, -1, width)[:, :size], mask[:, :size]
    molecules = canine.chars_to_molecules(letters)
    molecules = canine.encoder(molecules, mask[:, None, ::rate][:, :, : size // rate])[0]
    # The last molecule stands in for those that were dropped.
    molecules = torch.cat([molecules[:, 1:], molecules[:, -1:], molecules[:, -1:]], dim=1)
    own = molecules[:, torch.arange(size, device=ids.device) // rate]
    joined = canine.projection(torch.cat([letters, own], dim=-1))
    states: torch.Tensor = canine.final_char_encoder(joined, mask[:, None])[0][:, :length]
    return states
