"""What a training method is given, and what it hands back."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

from redshank.corpora.labelled import LabelledChat
from redshank.train.chat.labels import Levels
from redshank.train.chat.options import ChatOptions
from redshank.train.checkpoint import FORMAT
from redshank.train.job import TrainingRun


@dataclass(frozen=True)
class Job(TrainingRun[LabelledChat, ChatOptions]):
    """A run whose chats have been checked, and have every label that follows from the others.

    Each level in `levels` has both classes in `train`, and is labelled in `dev`. `lessons` are
    made-up chats, which teach only when to alert.
    """

    levels: Levels
    lessons: Sequence[LabelledChat] = ()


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


def fingerprint(
    train: Sequence[LabelledChat], dev: Sequence[LabelledChat], options: ChatOptions, signs: str
) -> str:
    """Differs if anything does that decides the result. `signs` names the sign model."""
    digest = hashlib.sha256(json.dumps([FORMAT, asdict(options), signs, len(train)]).encode())
    for chat in (*train, *dev):
        messages = [message.to_dict() for message in chat.messages]
        digest.update(json.dumps([chat.label, chat.authors, messages]).encode())
    return digest.hexdigest()
