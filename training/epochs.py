"""The recipes' training loop. It resumes where it was stopped."""

import random
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TypeVar

import torch

from redshank.models.runtime import usable_cores

Item = TypeVar("Item")
Batch = TypeVar("Batch")

_WARM_UP = 0.04
_SAVE_SECONDS = 180
_LAYER_DECAY = 0.9
AT_ONCE = 4
"""Batches to a step. Each has a thread to itself, since one this small gains little from more."""


def equal_lengths(
    items: Iterable[Item], length: Callable[[Item], int], tokens: int, rng: random.Random
) -> list[list[Item]]:
    """Batches of about `tokens` tokens, which need no padding."""
    by_length = defaultdict(list)
    for item in items:
        by_length[length(item)].append(item)
    batches = []
    for size, group in by_length.items():
        rng.shuffle(group)
        count = min(max(round(len(group) * size / tokens), 1), len(group))
        batches += [group[start::count] for start in range(count)]
    rng.shuffle(batches)
    return batches


def quick_products() -> torch.autocast:
    """Multiplies in bfloat16 where the processor can, which is four times as fast."""
    return torch.autocast("cpu", enabled=bool(torch.cpu.get_capabilities().get("avx512_bf16")))


def layered_optimiser(
    layers: Iterable[torch.nn.Module],
    rate: float,
    heads: Iterable[torch.nn.Module],
    head_rate: float,
) -> torch.optim.Optimizer:
    """Lower layers learn more slowly, and so keep more of what they knew."""
    groups = [
        {"params": layer.parameters(), "lr": rate * _LAYER_DECAY**depth}
        for depth, layer in enumerate(reversed(list(layers)))
    ]
    groups += ({"params": head.parameters(), "lr": head_rate} for head in heads)
    return torch.optim.AdamW(groups, betas=(0.9, 0.99), fused=True)


def fit_every_epoch(
    network: torch.nn.Module,
    optimisers: Sequence[torch.optim.Optimizer],
    epochs: int,
    batches: Callable[[random.Random], Sequence[Batch]],
    loss: Callable[[Batch], torch.Tensor],
    checkpoint: Path,
) -> None:
    """Train with a rate that rises and then falls to 0, and leave `network` in eval mode."""
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    groups = [(group, group["lr"]) for each in optimisers for group in each.param_groups]
    parts = (network, *optimisers)
    done = (0, 0)
    if checkpoint.exists():
        done, *states = torch.load(checkpoint)
        for part, state in zip(parts, states, strict=True):
            part.load_state_dict(state)
        rates = (rate for _, rate in groups)
        groups = [(group, next(rates)) for each in optimisers for group in each.param_groups]

    def save(reached: tuple[int, int]) -> None:
        torch.save(
            [reached, *(part.state_dict() for part in parts)], checkpoint.with_suffix(".new")
        )
        checkpoint.with_suffix(".new").replace(checkpoint)

    def learn(batch: Batch) -> float:
        torch.set_flush_denormal(True)  # It holds for one thread. Tiny gradients are slow.
        value = loss(batch)
        torch.autograd.backward(value)
        return value.item()

    network.train()
    saved, losses = time.monotonic(), []
    with ThreadPoolExecutor(min(AT_ONCE, usable_cores())) as pool:
        for epoch in range(done[0], epochs):
            cut = batches(random.Random(f"{checkpoint.stem} {epoch}"))
            for at in range(done[1] if epoch == done[0] else 0, len(cut), AT_ONCE):
                share = (epoch + (at + 1) / len(cut)) / epochs
                for group, rate in groups:
                    group["lr"] = rate * min(share / _WARM_UP, (1 - share) / (1 - _WARM_UP))
                losses += pool.map(learn, cut[at : at + AT_ONCE])
                dense = [
                    p for p in network.parameters() if p.grad is not None and not p.grad.is_sparse
                ]
                torch.nn.utils.clip_grad_norm_(dense, 1.0)
                for optimiser in optimisers:
                    optimiser.step()
                    optimiser.zero_grad()
                if time.monotonic() - saved > _SAVE_SECONDS:
                    save((epoch, at + AT_ONCE))
                    print(f"{checkpoint.stem}: {share:.0%}, loss {sum(losses) / len(losses):.4f}")
                    saved, losses = time.monotonic(), []
    save((epochs, 0))
    network.eval()
