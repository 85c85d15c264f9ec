"""What a training method is given, and what it hands back."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import torch

from redshank.corpora.labelled import LabelledChat
from redshank.train.chat.checkpoint import Checkpoints
from redshank.train.chat.labels import Levels
from redshank.train.chat.options import ChatOptions

Say = Callable[[str], None]


@dataclass(frozen=True)
class Job:
    """`train` and `dev` have been checked, and have every label that follows from the others.

    Each level in `levels` has both classes in `train`, and is labelled in `dev`. `say` takes
    one line of progress, which never holds chat text.
    """

    train: Sequence[LabelledChat]
    dev: Sequence[LabelledChat]
    levels: Levels
    options: ChatOptions
    device: torch.device
    checkpoints: Checkpoints
    say: Say


@dataclass(frozen=True)
class Trained:
    """A model's files and its own `settings`, to which "threshold" and "languages" are added.

    `about` is a paragraph for the model card. With no `threshold`, one is chosen by running the
    finished model on the dev chats.
    """

    files: Mapping[str, bytes]
    about: str
    labels: Sequence[str] = ()
    settings: Mapping[str, Any] = field(default_factory=dict)
    provenance: Mapping[str, Any] = field(default_factory=dict)
    threshold: float | None = None
