"""The recipe's training loop. It uses a GPU if there is one, and resumes where it was stopped."""

import random
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.utils.data import DataLoader, IterableDataset, get_worker_info

from redshank.models.runtime import usable_cores
from redshank.train.fit import half_precision
from training.recipe import Stage

DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")
PAD = -100
"""Fills a batch's shorter rows. As a label, torch's losses skip it."""
_WARM_UP = 0.04
_SAVE_SECONDS, _REPORTS = 180, 10
_LAYER_DECAY = 0.9
_SORTED_TOGETHER = 0.7
"""Examples for each token of a batch. It makes about a dozen batches of like lengths."""
_ROW_COST = 4
"""In tokens. Without it, one batch would hold thousands of lines such as "ok"."""

Example = Mapping[str, Sequence[float]]
"""Named rows of numbers, one of which is `ids`."""
Arrays = dict[str, NDArray[Any]]
Batch = dict[str, Tensor]

# cuDNN's attention makes a new plan for each shape, and few batches have the same.
torch.backends.cuda.enable_cudnn_sdp(False)


class Task(NamedTuple):
    """Batches without end, the named parts of a batch's loss, and its share of the steps."""

    batches: Callable[[random.Random], Iterator[Arrays]]
    losses: Callable[[Batch], dict[str, Tensor]]
    share: float = 1.0


def stacked(examples: Sequence[Example]) -> Arrays:
    arrays = {}
    for name in examples[0]:
        rows = [example[name] for example in examples]
        width = max(map(len, rows))
        array = np.array([[*row, *[PAD] * (width - len(row))] for row in rows])
        arrays[name] = array.astype(np.int32 if array.dtype.kind == "i" else np.float32)
    return arrays


def batched(examples: Iterable[Example], tokens: int, rng: random.Random) -> Iterator[Arrays]:
    """Batches of about `tokens` tokens, with little padding."""
    examples = iter(examples)
    while some := list(islice(examples, round(tokens * _SORTED_TOGETHER))):
        some.sort(key=lambda example: len(example["ids"]))
        cut: list[list[Example]] = [[]]
        for example in some:
            if len(cut[-1]) * (len(example["ids"]) + _ROW_COST) >= tokens:
                cut.append([])
            cut[-1].append(example)
        rng.shuffle(cut)
        yield from map(stacked, cut)


def on_device(arrays: Arrays) -> Batch:
    tensors = {name: torch.from_numpy(array) for name, array in arrays.items()}
    if DEVICE.type == "cuda":
        tensors = {n: t.pin_memory().to(DEVICE, non_blocking=True) for n, t in tensors.items()}
    return {name: t if t.is_floating_point() else t.long() for name, t in tensors.items()}


def mean_of_tokens(states: Tensor, ids: Tensor) -> Tensor:
    real = (ids != PAD)[..., None]
    return (states * real).sum(dim=1, dtype=torch.float32) / real.sum(dim=1)


def by_depth(layers: Sequence[nn.Module], rate: float) -> list[tuple[nn.Module, float]]:
    """Each with its rate. Lower layers learn more slowly, and so keep more of what they knew."""
    return [(layer, rate * _LAYER_DECAY**depth) for depth, layer in enumerate(reversed(layers))]


class _Feed(IterableDataset[Arrays]):
    """A task's batches, made by other processes: one could not keep a GPU busy."""

    def __init__(self, task: Task, seed: str) -> None:
        self._task, self._seed = task, seed

    def __iter__(self) -> Iterator[Arrays]:
        worker = get_worker_info()
        return self._task.batches(random.Random(f"{self._seed} {worker and worker.id}"))

    def loaded(self) -> Iterator[Arrays]:
        workers = max(round(self._task.share * (usable_cores() - 2)), 1)
        options: dict[str, Any] = {"multiprocessing_context": "fork", "prefetch_factor": 14}
        return iter(DataLoader(self, None, num_workers=workers, collate_fn=dict, **options))


def fit(
    network: nn.Module,
    rates: Iterable[tuple[nn.Module, float]],
    tasks: Sequence[Task],
    stage: Stage,
    checkpoint: Path,
) -> None:
    """Train the parts in `rates`, at rates that rise and then fall to 0. It leaves `network` on
    the device, in eval mode."""
    network.to(DEVICE)
    groups = [{"params": part.parameters(), "lr": rate, "top": rate} for part, rate in rates]
    optimiser = torch.optim.AdamW(groups, betas=(0.9, 0.99), eps=1e-7, fused=True)
    done = 0
    if checkpoint.exists():
        done, weights, *moments = torch.load(checkpoint, DEVICE)
        network.load_state_dict(weights)
        for state in moments:
            optimiser.load_state_dict(state)
    if done < stage.steps:
        saved = time.monotonic()
        for step in _steps(network, optimiser, tasks, range(done, stage.steps), checkpoint.stem):
            if time.monotonic() - saved > _SAVE_SECONDS:
                _save([step + 1, network.state_dict(), optimiser.state_dict()], checkpoint)
                saved = time.monotonic()
        _save([stage.steps, network.state_dict()], checkpoint)
    network.eval()


def _steps(
    network: nn.Module,
    optimiser: torch.optim.Optimizer,
    tasks: Sequence[Task],
    steps: range,
    name: str,
) -> Iterator[int]:
    seed = f"{name} {steps.start}"
    rng, feeds = random.Random(seed), [_Feed(task, seed).loaded() for task in tasks]
    torch.manual_seed(rng.getrandbits(32))
    learning = [each for group in optimiser.param_groups for each in group["params"]]
    began, seen = time.monotonic(), defaultdict(list)
    network.train()
    for step in steps:
        share = (step + 0.5) / steps.stop
        for group in optimiser.param_groups:
            group["lr"] = group["top"] * min(share / _WARM_UP, (1 - share) / (1 - _WARM_UP))
        [at] = rng.choices(range(len(tasks)), [task.share for task in tasks])
        with half_precision(DEVICE):
            losses = tasks[at].losses(on_device(next(feeds[at])))
        torch.autograd.backward(list(losses.values()))
        nn.utils.clip_grad_norm_(learning, 1.0)
        optimiser.step()
        optimiser.zero_grad()
        for part, loss in losses.items():
            seen[part].append(loss.detach())
        if (step + 1) % max(steps.stop // _REPORTS, 1) == 0:
            means = (f"{part} {torch.stack(seen.pop(part)).mean():.4f}" for part in sorted(seen))
            print(f"{name}, {share:.0%} at {time.monotonic() - began:.0f} s:", *means, flush=True)
        yield step


def _save(state: list[Any], checkpoint: Path) -> None:
    torch.save(state, checkpoint.with_suffix(".new"))
    checkpoint.with_suffix(".new").replace(checkpoint)
