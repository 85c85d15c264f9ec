"""The shared encoder, with a head for the signs and one for names."""

import copy
from typing import Self

import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers.models.bert.modeling_bert import BertLayer

from redshank.contacts.tagging.decoding import LABELS
from redshank.contacts.tagging.words import CASES
from redshank.train.encoders import NamedEncoder
from training.loop import PAD, mean_of_tokens
from training.signs.lines import MODEL_LABELS

POSITIONS = 128
_CODES = 256


class Words(nn.Module):
    """Each token's vector. An id is a token plus a multiple of the vocabulary's size, which is 0
    for the signs, and for names gives the word's letter case."""

    rows: Tensor

    def __init__(self, table: Tensor, rows: list[int]) -> None:
        super().__init__()
        kept, places = torch.tensor(rows).unique(return_inverse=True)
        self.register_buffer("rows", places.int())
        self.table: nn.Module = nn.Embedding.from_pretrained(table[kept], False)
        self.cases = nn.Parameter(torch.zeros(1 + CASES, table.shape[1]))

    def forward(self, input_ids: Tensor) -> Tensor:
        tokens, cases = input_ids % len(self.rows), input_ids // len(self.rows)
        rows = functional.embedding(tokens, self.rows[:, None])[..., 0]
        vectors: Tensor = self.table(rows) + functional.embedding(cases, self.cases)
        return vectors

    @torch.no_grad()
    def vectors(self) -> Tensor:
        """The whole table, whether it is packed or not."""
        table: Tensor = self.table(torch.arange(int(self.rows.max()) + 1).to(self.rows))
        return table


class PackedTable(nn.Module):
    """A table factorised by product quantisation: a byte picks `group` numbers from a codebook.

    With three, the encoder's table keeps 96% of its variance. A low-rank table of the same size
    keeps about half.
    """

    codes: Tensor
    codebook: Tensor
    scales: Tensor
    mean: Tensor

    def __init__(self, table: Tensor, group: int = 3) -> None:
        super().__init__()
        mean = table.mean(dim=0)
        scales = (table - mean).std(dim=1, keepdim=True)
        groups = ((table - mean) / scales).reshape(-1, group)
        codebook = _centres(groups[:: max(len(groups) // 60_000, 1)])
        codes = torch.cat([_nearest(part, codebook) for part in groups.split(20_000)])
        self.register_buffer("codes", codes.reshape(len(table), -1).to(torch.uint8))
        self.register_buffer("codebook", codebook)
        self.register_buffer("scales", scales)
        self.register_buffer("mean", mean)

    def forward(self, rows: Tensor) -> Tensor:
        look_up = functional.embedding
        standard = look_up(look_up(rows, self.codes).long(), self.codebook).flatten(-2)
        return standard * look_up(rows, self.scales) + self.mean


def _nearest(points: Tensor, centres: Tensor) -> Tensor:
    return torch.addmm(centres.square().sum(1), points, centres.T, alpha=-2).argmin(1)


def _centres(points: Tensor) -> Tensor:
    """By Lloyd's algorithm."""
    centres = points[:: len(points) // _CODES][:_CODES].clone()
    for _ in range(30):
        nearest = _nearest(points, centres)
        sums = centres.index_add(0, nearest, points)
        centres = sums / (1 + torch.bincount(nearest, minlength=_CODES))[:, None]
    return centres


class SharedNetwork(nn.Module):
    """Gives the signs' logits, the message's vector, and each token's logits for names."""

    def __init__(self, pretrained: str, rows: list[int]) -> None:
        super().__init__()
        self.encoder = NamedEncoder.open(pretrained).load_encoder(
            add_pooling_layer=False, attention_probs_dropout_prob=0.0, attn_implementation="sdpa"
        )
        embeddings = self.encoder.embeddings
        embeddings.word_embeddings = Words(embeddings.word_embeddings.weight.detach(), rows)
        positions = embeddings.position_embeddings.weight.detach()[:POSITIONS].clone()
        embeddings.position_embeddings = nn.Embedding.from_pretrained(positions, freeze=False)
        width = self.encoder.config.hidden_size
        self.name_layers = nn.ModuleList()
        self.head, self.names = nn.Linear(width, len(MODEL_LABELS)), nn.Linear(width, len(LABELS))
        with torch.no_grad():
            self.head.bias.fill_(-3.0)
            self.names.bias[0] = 3.0

    @property
    def words(self) -> Words:
        words: Words = self.encoder.embeddings.word_embeddings
        return words

    def states(self, ids: Tensor, for_names: bool = False) -> Tensor:
        """For a padded batch."""
        mask = (ids != PAD)[:, None, None]
        return self._upper(self._lower(ids.clamp(min=0), mask), for_names, mask)

    def vectors(self, ids: Tensor) -> Tensor:
        return mean_of_tokens(self.states(ids), ids)

    def forward(self, input_ids: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """For export, which has no padding."""
        shared = self._lower(input_ids)
        vector = self._upper(shared, for_names=False).mean(dim=1)
        return self.head(vector), vector, self.names(self._upper(shared, for_names=True))

    @property
    def _shared(self) -> int:
        return len(self.encoder.encoder.layer) - len(self.name_layers)

    def _lower(self, input_ids: Tensor, mask: Tensor | None = None) -> Tensor:
        states: Tensor = self.encoder.embeddings(input_ids=input_ids)
        for layer in self.encoder.encoder.layer[: self._shared]:
            states = layer(states, mask)
        return states

    def _upper(self, states: Tensor, for_names: bool, mask: Tensor | None = None) -> Tensor:
        for layer in self.name_layers if for_names else self.encoder.encoder.layer[self._shared :]:
            states = layer(states, mask)
        return states

    @torch.no_grad()
    def smaller(self, kept: tuple[int, ...], width: int, name_layers: int, sample: Tensor) -> Self:
        """A copy with the `kept` layers, each with the `width` units that do most for the `sample`.

        The name head has its own copy of the top `name_layers`, which a scan never runs.
        """
        other, is_real = copy.deepcopy(self).eval(), sample != PAD
        stack, states = other.encoder.encoder, other.encoder.embeddings(sample.clamp(min=0))
        for layer in stack.layer:
            attended = layer.attention(states, is_real[:, None, None])[0]
            states = layer(states, is_real[:, None, None])
            _narrow(layer, layer.intermediate(attended)[is_real], width)
        stack.layer = nn.ModuleList(stack.layer[at] for at in kept)
        for module in other.modules():
            if isinstance(module, nn.Dropout):
                module.p = 0.0  # It never sees the same text twice.
        other.name_layers = copy.deepcopy(stack.layer[-name_layers:])
        return other

    def pack(self) -> None:
        self.words.table = PackedTable(self.words.vectors())


def _narrow(layer: BertLayer, activity: Tensor, width: int) -> None:
    """Keep the units whose output varies most. The others' mean output joins the bias."""
    widen, narrow = layer.intermediate.dense, layer.output.dense
    order = (activity.std(dim=0) * narrow.weight.norm(dim=0)).argsort(descending=True)
    kept, dropped = order[:width], order[width:]
    narrow.bias += narrow.weight[:, dropped] @ activity.mean(dim=0)[dropped]
    narrow.weight = nn.Parameter(narrow.weight[:, kept].contiguous())
    widen.weight, widen.bias = nn.Parameter(widen.weight[kept]), nn.Parameter(widen.bias[kept])
