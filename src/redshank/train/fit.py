"""The one training loop: seeded, with progress, early stopping and checkpoints."""

import math
import random
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from typing import Any, TypeVar

import torch
from tqdm import tqdm

from redshank.errors import RedshankError
from redshank.train.checkpoint import Tensors
from redshank.train.job import TrainingRun

Batch = TypeVar("Batch")
Item = TypeVar("Item")

_SECONDS_BETWEEN_SAVES = 300


@dataclass(frozen=True)
class Stage:
    """One stage of a run, under a `name` that is a plain word and unique. It stops after `patience`
    epochs with no better dev score. With `decay`, the rates warm up, then fall to 0."""

    name: str
    epochs: int
    patience: int = 3
    decay: bool = True


@dataclass
class Progress:
    """How far a stage has come. `epoch` and `batch` count what has been done."""

    epoch: int = 0
    batch: int = 0
    best_epoch: int = 0
    best_score: float | None = None


def fit(
    job: TrainingRun[Any, Any],
    stage: Stage,
    network: torch.nn.Module,
    optimiser: torch.optim.Optimizer,
    *,
    batches: Callable[[random.Random], Sequence[Batch]],
    loss: Callable[[Batch], torch.Tensor],
    dev_score: Callable[[], float],
) -> Progress:
    """Train `network`, which is on `job.device`, and leave it at its best epoch in eval mode.

    `batches` gives one epoch's batches, using no randomness but its argument's. A higher
    `dev_score` is better. A resumed run ends with the same weights as an uninterrupted one.
    """
    rates = [group["lr"] for group in optimiser.param_groups]
    progress, best = _resume(job, stage, network, optimiser)
    while progress.epoch < stage.epochs and progress.epoch - progress.best_epoch < stage.patience:
        key = f"{job.seed} {stage.name} {progress.epoch}"
        epoch = batches(random.Random(key))
        title = f"{stage.name}, epoch {progress.epoch + 1} of {stage.epochs}"
        started = saved = time.monotonic()
        network.train()
        for index in tqdm(range(progress.batch, len(epoch)), title, leave=False, disable=None):
            # Seeding every step saves storing the generators' states.
            torch.manual_seed(random.Random(f"{key} {index}").getrandbits(63))
            done = (progress.epoch + (index + 0.5) / len(epoch)) / stage.epochs
            for group, rate in zip(optimiser.param_groups, rates, strict=True):
                group["lr"] = rate * (min(done / 0.1, (1 - done) / 0.9) if stage.decay else 1)
            _descend(loss(epoch[index]), network, optimiser)
            progress.batch = index + 1
            if time.monotonic() - saved > _SECONDS_BETWEEN_SAVES:
                _save(job, stage, network, optimiser, best, progress)
                saved = time.monotonic()
        network.eval()
        with torch.no_grad():
            score = float(dev_score())
        progress.epoch, progress.batch = progress.epoch + 1, 0
        if progress.best_score is None or score > progress.best_score:
            progress.best_epoch, progress.best_score, best = progress.epoch, score, _copy(network)
        _save(job, stage, network, optimiser, best, progress)
        job.say(f"{title}: dev score {score:.4f} ({time.monotonic() - started:.0f} s)")
    network.load_state_dict(best, strict=False)
    network.eval()
    job.say(f"{stage.name}: kept epoch {progress.best_epoch}")
    return progress


def positive_weight(positives: float, negatives: float, power: float = 0.5) -> float:
    """How much more a positive example counts in a loss. A `power` of 1 evens the classes."""
    return math.pow(max(negatives, 1) / max(positives, 1), power)


def like_lengths(
    items: Sequence[Item], length: Callable[[Item], int], size: int, rng: random.Random
) -> list[list[Item]]:
    """Shuffled batches of items of like length, which waste little on padding."""
    ordered = sorted(rng.sample(list(items), len(items)), key=length)
    cut = [ordered[start : start + size] for start in range(0, len(ordered), size)]
    rng.shuffle(cut)
    return cut


def half_precision(device: torch.device) -> torch.autocast:
    """Compute in bfloat16 where the hardware has it. Emulated, it is slower than float32."""
    if device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = device.type == "cpu" and torch.cpu._is_avx512_bf16_supported()
    return torch.autocast(device.type, torch.bfloat16, enabled=native)


def drop_attention_dropout(network: torch.nn.Module) -> None:
    """Turn attention's dropout off: on a CPU it rules out the fused, far quicker, attention."""
    for module in network.modules():
        dropout = getattr(module, "dropout", None)
        if type(module).__name__.endswith("SelfAttention") and isinstance(
            dropout, torch.nn.Dropout
        ):
            dropout.p = 0.0


def _descend(
    loss: torch.Tensor, network: torch.nn.Module, optimiser: torch.optim.Optimizer
) -> None:
    if not loss.isfinite():
        raise RedshankError("Training diverged. Give a lower --learning-rate.")
    optimiser.zero_grad()
    torch.autograd.backward(loss)
    torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
    optimiser.step()


def _copy(network: torch.nn.Module) -> Tensors:
    """Copy to the CPU all of the network that training can change."""
    frozen = {name for name, value in network.named_parameters() if not value.requires_grad}
    return {
        name: value.to("cpu", copy=True).contiguous()
        for name, value in network.state_dict().items()
        if name not in frozen
    }


def _save(
    job: TrainingRun[Any, Any],
    stage: Stage,
    network: torch.nn.Module,
    optimiser: torch.optim.Optimizer,
    best: Tensors,
    progress: Progress,
) -> None:
    parts = {"now": _copy(network), "best": best, **optimiser.state_dict()["state"]}
    tensors = {
        f"{part}/{name}": value.cpu().contiguous()
        for part, values in parts.items()
        for name, value in values.items()
    }
    job.checkpoints.save(stage.name, tensors, asdict(progress))


def _resume(
    job: TrainingRun[Any, Any],
    stage: Stage,
    network: torch.nn.Module,
    optimiser: torch.optim.Optimizer,
) -> tuple[Progress, Tensors]:
    if (saved := job.checkpoints.load(stage.name)) is None:
        return Progress(), {}
    parts: dict[str, Any] = defaultdict(dict)
    for key, value in saved[0].items():
        part, _, name = key.partition("/")
        parts[part][name] = value
    now, best = parts.pop("now"), parts.pop("best", {})
    if _shapes(now) != _shapes(_copy(network)):  # The encoder's name now means another network.
        return Progress(), {}
    network.load_state_dict(now, strict=False)
    state = {int(index): values for index, values in parts.items()}
    optimiser.load_state_dict(optimiser.state_dict() | {"state": state})
    progress = Progress(**saved[1])
    job.say(f"{stage.name}: resuming from a checkpoint, with {progress.epoch} epochs done")
    return progress, best


def _shapes(tensors: Tensors) -> dict[str, torch.Size]:
    return {name: value.shape for name, value in tensors.items()}
