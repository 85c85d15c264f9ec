"""The tagger's network: a sentence encoder cut down in size, with a label for each token."""

import json
import re

import torch
from tokenizers import Tokenizer

from redshank.contacts.tagging.names import CASES, LABELS, WINDOW
from redshank.train.encoders import NamedEncoder

# WordReader gives the tokenizer only Latin words, single marks and two stand-ins for numbers.
_USED_TOKEN = re.compile(r"(##)?[a-z\xdf-\u024f]+|[^\w]|_|10|2nd|\[(PAD|UNK|CLS|SEP)\]")
_LEVELS = 16


class PackedEmbedding(torch.nn.Module):
    """Frozen word vectors at four bits a number, plus a learned vector for the word's case.

    Training sees the rounded vectors, so the layers above learn to live with the rounding.
    """

    def __init__(self, vectors: torch.Tensor) -> None:
        super().__init__()
        mean = vectors.mean(dim=0)
        scales = (vectors - mean).std(dim=1, keepdim=True)
        standard = (vectors - mean) / scales
        levels = _best_levels(standard.flatten()[::37].contiguous())
        codes = torch.bucketize(standard, (levels[1:] + levels[:-1]) / 2)
        self.register_buffer("packed", (codes[:, ::2] * _LEVELS + codes[:, 1::2]).to(torch.uint8))
        self.register_buffer("pairs", torch.cartesian_prod(levels, levels))
        self.register_buffer("scales", scales)
        self.cases = torch.nn.Parameter(mean.repeat(CASES, 1))

    def forward(self, input_ids: torch.Tensor) -> torch.Tensor:
        look_up = torch.nn.functional.embedding
        tokens, cases = input_ids % len(self.packed), input_ids // len(self.packed)
        standard = look_up(look_up(tokens, self.packed).long(), self.pairs).flatten(-2)
        return standard * look_up(tokens, self.scales) + look_up(cases, self.cases)


def _best_levels(values: torch.Tensor) -> torch.Tensor:
    """The levels that round `values` with the least squared error, by Lloyd's algorithm."""
    levels = torch.linspace(-2.7, 2.7, _LEVELS)
    for _ in range(40):
        codes = torch.bucketize(values, (levels[1:] + levels[:-1]) / 2)
        levels = torch.bincount(codes, values) / torch.bincount(codes)
    return levels


def pruned_tokenizer(encoder: str) -> tuple[Tokenizer, list[int]]:
    """The encoder's tokenizer without the tokens that never occur, and the old ids of the rest."""
    spec = json.loads(NamedEncoder.open(encoder).tokenizer.backend_tokenizer.to_str())
    old = spec["model"]["vocab"]
    kept = sorted(filter(_USED_TOKEN.fullmatch, old), key=old.get)
    new = spec["model"]["vocab"] = {token: index for index, token in enumerate(kept)}
    spec.update(added_tokens=[], padding=None, truncation=None)
    for token, special in spec["post_processor"]["special_tokens"].items():
        special["ids"] = [new[token]]
    return Tokenizer.from_str(json.dumps(spec)), [old[token] for token in kept]


class NameNetwork(torch.nn.Module):
    def __init__(self, encoder: str, layers: int, kept_tokens: list[int]) -> None:
        super().__init__()
        self.encoder = NamedEncoder.open(encoder).load_encoder(
            add_pooling_layer=False,
            attention_probs_dropout_prob=0.0,
            # On a CPU, in bfloat16, the fused backward pass alone takes 40% of a step.
            attn_implementation="eager",
        )
        del self.encoder.encoder.layer[layers:]
        embeddings = self.encoder.embeddings
        words = embeddings.word_embeddings.weight.detach()
        embeddings.word_embeddings = PackedEmbedding(words[kept_tokens])
        positions = embeddings.position_embeddings.weight.detach()[: WINDOW + 2].clone()
        embeddings.position_embeddings = torch.nn.Embedding.from_pretrained(positions, freeze=False)
        self.head = torch.nn.Linear(self.encoder.config.hidden_size, len(LABELS))
        with torch.no_grad():
            self.head.bias[0] = 3.0

    def forward(self, input_ids: torch.Tensor, mask: torch.Tensor | None = None) -> torch.Tensor:
        return self.head(self.encoder(input_ids=input_ids, attention_mask=mask).last_hidden_state)
