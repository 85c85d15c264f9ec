"""A chat model as the monitor uses it: the signs and their policy, and perhaps a trained judge."""

import hashlib
import os
from dataclasses import dataclass, replace
from functools import cached_property
from importlib import import_module
from typing import Self

from redshank.chat.deciders.protocol import Decider
from redshank.chat.deciders.signs import SignDecider
from redshank.chat.deciders.trained import JudgingDecider, MarkingDecider
from redshank.chat.evidence.policy import Policy
from redshank.chat.judge import Judge
from redshank.chat.signs.definitions import SIGNS
from redshank.chat.signs.scorer import SCREEN, SignScorer
from redshank.lang import ENGLISH
from redshank.models.folder import BUILT_IN, MANIFEST, ModelFolder, settings_of, working_hashes
from redshank.models.runtime import Encoder

KIND = "signs"
METHODS = {"stream": "stream", "window": "papers.window", "cnn": "papers.cnn"}
"""The other kinds of chat model, each with its module under `chat.methods` and `train.chat`."""


@dataclass(frozen=True)
class Settings:
    """The `settings` in the manifest of a sign model."""

    mark_threshold: float
    policy: Policy


@dataclass(frozen=True)
class TrainedSettings:
    """The `settings` that every trained model has. `languages` are those that it learned from.

    One that learned from line labels alone never `decides`: its `threshold` is the policy's.
    """

    threshold: float
    languages: tuple[str, ...]
    decides: bool = True


def open_folder(path: str | os.PathLike[str] | None) -> ModelFolder:
    """A chat model's folder, by default the built-in one."""
    return ModelFolder.open(BUILT_IN / KIND if path is None else path, KIND, *METHODS)


@dataclass(frozen=True)
class ChatModel:
    """Holds no conversation's state, so any number of monitors and threads can share one.

    A `judge` takes over from the policy, except that a threat of exposure is still urgent.
    `threshold` is the score at which a conversation alerts, whichever of them decides.
    """

    name: str
    scorer: SignScorer
    policy: Policy
    threshold: float
    judge: Judge | None = None
    languages: tuple[str, ...] = (ENGLISH,)
    judge_id: str | None = None
    """Names the judge's weights, which a new threshold leaves as they are."""
    decides: bool = True
    """False if the judge only marks lines, and the policy still raises the alerts."""

    @property
    def judge_decides(self) -> bool:
        return self.judge is not None and self.decides

    @property
    def labels(self) -> list[str]:
        """The names that a line can be given: the signs, then any that the judge has learned."""
        return list(dict.fromkeys([*SIGNS, *(self.judge.labels if self.judge else ())]))

    @property
    def round_size(self) -> int:
        """Messages to score at once when there is a backlog, so that no alert waits long."""
        return 400 if self.judge else 2_000

    @property
    def burst_size(self) -> int:
        """Lines of one conversation that can be scored without holding up the others."""
        return 10 if self.judge else 100

    @cached_property
    def decider(self) -> Decider:
        threshold = None if self.judge_decides else self.threshold
        signs = SignDecider(self.policy, threshold, self.scorer.speller.as_english)
        if self.judge is None:
            return signs
        if self.decides:
            return JudgingDecider(signs, self.judge, self.judge_id, self.threshold, self.languages)
        return MarkingDecider(signs, self.judge, self.judge_id)

    @classmethod
    def load(cls, path: str | os.PathLike[str] | None = None, threads: int | None = None) -> Self:
        """The model in the folder `path`, or the built-in one."""
        folder = open_folder(path)
        name = f"{folder.name} {folder.version}"
        if folder.kind == KIND:
            settings = settings_of(folder, Settings)
            screen = folder.read(SCREEN) if SCREEN in folder.hashes else None
            encoder = Encoder(folder, threads)
            scorer = SignScorer(encoder, folder.labels, settings.mark_threshold, screen)
            return cls(name, scorer, settings.policy, settings.policy.threshold)
        # A model that learned from the signs carries them, since the built-in ones will change.
        carried = f"{KIND}/{MANIFEST}" in folder.hashes
        if carried:
            folder.read(f"{KIND}/{MANIFEST}")
        signs = cls.load(folder.path / KIND if carried else None, threads)
        trained = settings_of(folder, TrainedSettings)
        judge = import_module(f"redshank.chat.methods.{METHODS[folder.kind]}").load(folder, threads)
        judge_id = hashlib.sha256(repr(working_hashes(folder.hashes)).encode()).hexdigest()[:12]
        threshold, decides = trained.threshold, trained.decides
        policy = signs.policy if decides else replace(signs.policy, threshold=threshold)
        # A stream model reads every message's vector.
        scorer = signs.scorer.unscreened() if folder.kind == "stream" else signs.scorer
        return cls(name, scorer, policy, threshold, judge, trained.languages, judge_id, decides)
