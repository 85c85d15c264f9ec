"""The loss on line labels, and the choice on dev of how logits become labels."""

from dataclasses import replace

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from redshank.chat.methods.stream_features import Floats
from redshank.chat.methods.stream_network import Marker

_HEAVIEST = 5
_TRUST_SPREAD = 0.2
_BIAS_SPREAD = 0.3
_SHARED_BIAS_SPREAD = 1.5


def line_loss(logits: Tensor, targets: Tensor, exclusive: bool) -> Tensor:
    """For each line: has it a label, and if so, which?"""
    targets = targets.float()
    losses = functional.binary_cross_entropy_with_logits(logits, targets, reduction="none")
    if exclusive:
        kinds = -(logits[:, 1:].log_softmax(dim=1) * targets[:, 1:]).sum(dim=1)
    else:
        kinds = losses[:, 1:].sum(dim=1) * targets[:, 0]
    return losses[:, 0] + kinds


def balanced_loss(logits: Tensor, targets: Tensor, exclusive: bool, weights: Tensor) -> Tensor:
    """`line_loss` with a weight for each label. Shifting the logits by the weights' logarithms
    undoes the bias, so they still give true chances."""
    shifted, targets = logits + weights.log(), targets.float()
    losses = line_loss(shifted, targets, exclusive)
    if exclusive:
        chances = shifted[:, 1:].log_softmax(dim=1)
    else:
        chances = functional.logsigmoid(shifted[:, 1:])
    return losses - ((weights[1:] - 1) * targets[:, 1:] * chances).sum(dim=1)


def label_weights(targets: NDArray[np.bool_]) -> Tensor:
    """More for the rarer labels, and 1 for the typical line and for "any label"."""
    counts = targets[:, 1:].sum(axis=0) + 1.0
    weights = counts**-0.5
    if len(counts):
        weights /= np.average(weights, weights=counts)
    return torch.tensor([1, *np.minimum(weights, _HEAVIEST)], dtype=torch.float32)


def base_logits(targets: NDArray[np.bool_], exclusive: bool) -> Tensor:
    """What to expect of a line before reading it. Starting there, rare labels learn at once."""
    counts = targets.sum(axis=0) + 0.5
    logits = np.log(counts if exclusive else counts / (counts[0] + 1 - counts))
    logits[0] = np.log(counts[0] / (len(targets) + 1 - counts[0]))
    return torch.tensor(logits, dtype=torch.float32)


def fit_marker(
    opinions: Floats, targets: NDArray[np.bool_], everything: Floats, exclusive: bool
) -> Marker:
    """Calibrate the line labels. `opinions` has each labelled dev line's logits from each network,
    and `everything` has those of all the dev lines.

    A few dozen lines cannot choose a threshold for each label. So they only calibrate the chances,
    starting from equal trust, and each threshold is the one with the best expected F1.
    """
    logits, truth = torch.tensor(opinions), torch.tensor(targets)
    _, networks, outputs = logits.shape
    kind = (torch.arange(outputs) > 0).long()
    free = [torch.zeros(shape, requires_grad=True) for shape in ((networks, 2), (2,), (outputs,))]

    def weights() -> tuple[Tensor, Tensor]:
        trust = 1 / networks + _TRUST_SPREAD * free[0][:, kind]
        return trust, _SHARED_BIAS_SPREAD * free[1][kind] + _BIAS_SPREAD * free[2]

    optimiser = torch.optim.LBFGS(free, max_iter=100, line_search_fn="strong_wolfe")

    def objective() -> Tensor:
        optimiser.zero_grad()
        trust, bias = weights()
        loss = line_loss((trust * logits).sum(dim=1) + bias, truth, exclusive).sum()
        loss = loss + sum(values.square().sum() for values in free) / 2
        torch.autograd.backward(loss)
        return loss.detach()

    optimiser.step(objective)  # type: ignore[no-untyped-call]
    trust, bias = (values.detach().numpy() for values in weights())
    marker = Marker(trust, bias, np.ones_like(bias))
    chances = marker.chances(everything, exclusive)
    thresholds = np.apply_along_axis(_expected_best, 0, chances)
    if exclusive:
        # Only their ratios count. Rare labels get a lift, or common ones would take their lines.
        thresholds[1:] = np.cbrt(chances[:, 1:].mean(axis=0) + 1e-4)
    return replace(marker, thresholds=thresholds)


def _expected_best(chances: Floats) -> np.float32:
    """For calibrated chances, the best threshold is half of the best F1 that they promise."""
    hits = np.sort(chances)[::-1].cumsum(dtype=np.float64)
    return np.float32(max((hits / (hits[-1] + np.arange(1, len(hits) + 1))).max(), 1e-4))
