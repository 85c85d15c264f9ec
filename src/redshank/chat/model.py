"""A chat model as the monitor uses it: a scorer, and the policy that was calibrated for it."""

import os
from dataclasses import dataclass
from typing import Self

import msgspec

from redshank.chat.policy import Policy
from redshank.chat.scorer import SignScorer
from redshank.errors import ModelError
from redshank.models.folder import BUILT_IN, MANIFEST, ModelFolder
from redshank.models.runtime import Encoder

KIND = "signs"


@dataclass(frozen=True)
class Settings:
    """The `settings` in the manifest of a sign model."""

    mark_threshold: float
    policy: Policy


@dataclass(frozen=True)
class ChatModel:
    """Holds no conversation's state, so any number of monitors and threads can share one."""

    name: str
    scorer: SignScorer
    policy: Policy

    @classmethod
    def load(cls, path: str | os.PathLike[str] | None = None, threads: int | None = None) -> Self:
        """The model in the folder `path`, or the built-in one."""
        folder = ModelFolder.open(BUILT_IN / KIND if path is None else path, KIND)
        try:
            settings = msgspec.convert(folder.settings, Settings)
        except msgspec.ValidationError as error:
            raise ModelError(
                f"{folder.path / MANIFEST} has bad settings: {error}. Copy the model again."
            ) from None
        scorer = SignScorer(Encoder(folder, threads), folder.labels, settings.mark_threshold)
        return cls(f"{folder.name} {folder.version}", scorer, settings.policy)
