"""What every kind of training needs around its loop."""

import logging
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, TypeVar, cast

import torch

from redshank.errors import RedshankError
from redshank.train.checkpoint import Checkpoints

Say = Callable[[str], None]
Labelled = TypeVar("Labelled")
Options = TypeVar("Options")


@dataclass(frozen=True)
class TrainingRun(Generic[Labelled, Options]):
    """One run's data and settings. `say` takes a line of progress, never with users' text."""

    train: Sequence[Labelled]
    dev: Sequence[Labelled]
    options: Options
    device: torch.device
    checkpoints: Checkpoints
    say: Say

    @property
    def seed(self) -> int:
        return int(cast(Any, self.options).seed)


def choose_device(name: str | None) -> torch.device:
    if name not in (None, "cpu", "cuda"):
        raise RedshankError(f'There is no device "{name}". Use cpu or cuda.')
    if name == "cuda" and not torch.cuda.is_available():
        raise RedshankError("This torch finds no CUDA device. Use --device cpu.")
    return torch.device(name or ("cuda" if torch.cuda.is_available() else "cpu"))


def public_name(encoder: str) -> str:
    """An encoder's name for a manifest. A folder's whole path would name its user."""
    return Path(encoder).resolve().name if Path(encoder).exists() else encoder


@contextmanager
def quiet_libraries() -> Iterator[None]:
    """Silence the exporter and quantiser, whose advice a user can do nothing with."""
    before = logging.root.manager.disable
    logging.disable(max(before, logging.WARNING))
    try:
        with warnings.catch_warnings(action="ignore", category=FutureWarning):
            yield
    finally:
        logging.disable(before)
