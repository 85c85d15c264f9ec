"""The torch twin of chat/methods/stream_network.py, which takes all of a chat's steps at once."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from redshank.chat.methods.stream_features import Floats
from redshank.chat.methods.stream_network import AUTHOR_FADES, CHAT_FADES, NOTE, Tower
from redshank.train.chat.stream_batches import Batch

_HIDDEN = 64
_STATE = (len(CHAT_FADES) + len(AUTHOR_FADES) + 1) * NOTE
_DROPOUT = 0.2
_TRAIT_SCALE, _VECTOR_SCALE, _STATE_SCALE, _HIDDEN_SCALE = 0.3, 0.05, 0.15, 0.15
_WORDING_SCALE = 2.0


class TowerNetwork(nn.Module):
    """Inputs are scaled by how far their weights should move, so one learning rate serves all.

    The head reads the first `own` features. Without `context` it sees no other message's note.
    """

    scale: Tensor
    seen_scale: Tensor

    def __init__(
        self,
        features: int,
        traits: int,
        own: int,
        grams: int,
        outputs: int,
        included: bool,
        context: bool,
    ) -> None:
        super().__init__()
        self.traits, self.own, self.included = traits, own, included
        self.note = nn.Linear(features, NOTE)
        self.grams = nn.Parameter(torch.zeros(max(grams, 1), NOTE + (0 if included else outputs)))
        self.hidden = nn.Linear(own + _STATE, _HIDDEN)
        self.output = nn.Linear(own + _STATE + _HIDDEN, outputs)
        nn.init.normal_(self.note.weight, std=0.15)
        nn.init.normal_(self.hidden.weight, std=0.2)
        nn.init.zeros_(self.output.weight)
        scale = torch.full((features,), _VECTOR_SCALE)
        scale[:traits] = _TRAIT_SCALE
        state = torch.full((_STATE,), _STATE_SCALE * context)
        state[:NOTE] = _STATE_SCALE * (context or included)
        self.register_buffer("scale", scale, persistent=False)
        self.register_buffer("seen_scale", torch.cat([scale[:own], state]), persistent=False)

    def forward(self, batch: Batch) -> Tensor:
        features = batch.features.float()
        # The traits are too few to stand in for each other, so they never drop out.
        traits, vectors = features[:, : self.traits], features[:, self.traits :]
        features = torch.cat([traits, self._drop(vectors)], dim=1)
        wording = _WORDING_SCALE * functional.embedding_bag(
            batch.gram_rows.long(),
            self.grams,
            batch.gram_counts.cumsum(0) - batch.gram_counts,
            mode="sum",
            per_sample_weights=self._drop(batch.gram_weights.float()),
        )
        notes = (self.note(features * self.scale) + wording[:, :NOTE]).relu()
        in_chat, by_author = _pointers(batch.in_chat), _pointers(batch.by_author)
        chat = _averages(notes, in_chat, CHAT_FADES)
        author = torch.cat([_averages(notes, by_author, AUTHOR_FADES), _peaks(notes, by_author)], 1)
        if not self.included:
            chat, author = chat[in_chat], author[by_author]
        state = self._drop(torch.cat([chat[:-1], author[:-1]], dim=1))
        seen = torch.cat([features[:, : self.own], state], 1) * self.seen_scale
        hidden = self._drop(self.hidden(seen).relu()) * _HIDDEN_SCALE
        logits: Tensor = self.output(torch.cat([seen, hidden], dim=1))
        return logits if self.included else logits + wording[:, NOTE:]

    def export(self) -> Tower:
        """The tower to run. With the scales folded into the weights."""
        output_scale = torch.cat([self.seen_scale, self.scale.new_full((_HIDDEN,), _HIDDEN_SCALE)])
        return Tower(
            _array(self.note.weight * self.scale),
            _array(self.note.bias),
            _array(self.grams * _WORDING_SCALE),
            _array(self.hidden.weight * self.seen_scale),
            _array(self.hidden.bias),
            _array(self.output.weight * output_scale),
            _array(self.output.bias),
        )

    def _drop(self, values: Tensor) -> Tensor:
        return functional.dropout(values, _DROPOUT, self.training)


def _array(tensor: Tensor) -> Floats:
    return tensor.detach().cpu().numpy()


def _pointers(back: Tensor) -> Tensor:
    """Each row's previous row. Those with none point to one more row, which stays empty."""
    rows = torch.arange(len(back), device=back.device)
    return functional.pad(torch.where(back > 0, rows - back, len(back)), (0, 1), value=len(back))


def _averages(notes: Tensor, previous: Tensor, fades: tuple[float, ...]) -> Tensor:
    """Each pass doubles how far back the sums reach, so a chat takes log2(length) passes."""
    kept = notes.new_tensor(fades)[:, None]
    sums = functional.pad(notes, (0, 0, 0, 1))[:, None] * (1 - kept)
    while previous.min() < len(notes) and kept.max() > 1e-7:
        sums = sums + kept * sums.index_select(0, previous)
        previous, kept = previous[previous], kept**2
    return sums.flatten(1)


def _peaks(notes: Tensor, previous: Tensor) -> Tensor:
    peaks = functional.pad(notes, (0, 0, 0, 1))
    while previous.min() < len(notes):
        peaks = torch.maximum(peaks, peaks.index_select(0, previous))
        previous = previous[previous]
    return peaks
