"""The sign head as it ships: more cautious outside English, and no less sure of a clear sign."""

import math

import torch
from torch import Tensor, nn

from training.recipe import MARK_THRESHOLD, Recipe
from training.signs.lines import MODEL_LABELS

_LEVEL = math.log(MARK_THRESHOLD / (1 - MARK_THRESHOLD))


class ShiftedHead(nn.Module):
    """Applies the recipe's shifts to `head`. `abroad` gives 0 for English, and 1 for the rest.

    A shift alone would leave a clear sign abroad at about 0.8, which the policy counts for little.
    So what is left above the level of a mark is stretched.
    """

    english: Tensor
    gap: Tensor
    stretch: Tensor

    def __init__(self, head: nn.Linear, abroad: nn.Linear, recipe: Recipe) -> None:
        super().__init__()
        self.both = nn.Linear(head.in_features, head.out_features + 1)
        self.both.weight.data = torch.cat([head.weight.data, abroad.weight.data])
        self.both.bias.data = torch.cat([head.bias.data, abroad.bias.data])
        rows = {name: (own, other - own, recipe.gain - 1) for name, own, other in recipe.shifts}
        columns = torch.tensor([rows.get(name, (0, 0, 0)) for name in MODEL_LABELS]).to(head.bias).T
        for name, column in zip(("english", "gap", "stretch"), columns, strict=True):
            self.register_buffer(name, column.clone())

    def forward(self, vectors: Tensor) -> Tensor:
        outputs = self.both(vectors)
        abroad = outputs[:, -1:].clamp(0, 1)
        logits: Tensor = outputs[:, :-1] + self.english + abroad * self.gap
        return logits + abroad * self.stretch * (logits - _LEVEL).relu()
