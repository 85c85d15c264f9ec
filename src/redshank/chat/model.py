"""A chat model as the monitor uses it: the signs and their policy, and perhaps a trained judge."""

import hashlib
import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial
from importlib import import_module
from typing import Annotated, Self

from msgspec import Meta

from redshank.chat.deciders.protocol import Decider
from redshank.chat.deciders.signs import SignDecider
from redshank.chat.deciders.trained import JudgingDecider, MarkingDecider
from redshank.chat.evidence.policy import STEEPNESS, Everyday, Policy
from redshank.chat.judge import Judge
from redshank.chat.rules.file import Rules
from redshank.chat.rules.scorer import RuledScorer
from redshank.chat.signs.context_head import CONTEXT_HEAD
from redshank.chat.signs.definitions import RETELLING, Sign, signs_of_format_1
from redshank.chat.signs.reading import ENGLISH_WORDS
from redshank.chat.signs.scorer import SCREEN, SignScorer
from redshank.chat.signs.taught import FEATURES, MEANING, TAUGHT, Lessons, TaughtScorer
from redshank.errors import ModelError
from redshank.lang import ENGLISH
from redshank.models.folder import BUILT_IN, MANIFEST, ModelFolder, settings_of, working_hashes
from redshank.models.runtime import Encoder

KIND = "signs"
METHODS = {"stream": "stream", "window": "papers.window", "cnn": "papers.cnn"}
"""The other kinds of chat model, each with its module under `chat.methods` and `train.chat`."""

GivenRules = Rules | str | os.PathLike[str] | None


@dataclass(frozen=True)
class AlertRule:
    """An alert takes a score of `threshold`, from at least `min_signs` different signs."""

    threshold: float
    min_signs: int
    everyday: Everyday | None = None
    steepness: Annotated[float, Meta(gt=0)] = STEEPNESS


@dataclass(frozen=True)
class SignSettings:
    """The `settings` in the manifest of a sign model.

    `languages` are those that it was checked on.
    """

    mark_threshold: float
    policy: AlertRule
    signs: tuple[Sign, ...]
    languages: tuple[str, ...] = (ENGLISH,)

    @classmethod
    def of(cls, folder: ModelFolder) -> Self:
        """Those of the sign model that a chat model of any kind or format uses."""
        folder = sign_folder(folder)
        # What is too damaged to migrate is then refused for its missing list.
        with suppress(LookupError, TypeError, AttributeError):
            migrated = {"signs": signs_of_format_1(folder.settings["policy"])}
            folder = replace(folder, settings={**migrated, **folder.settings})
        settings = settings_of(folder, cls)
        signs, manifest = settings.signs, folder.path / MANIFEST
        if len({sign.name for sign in signs}) < len(signs):
            raise ModelError(f"{manifest} lists a sign twice. Give each its own name.")
        outputs = [part.output for sign in signs for part in (sign.source, sign.urgent) if part]
        if missing := {RETELLING, *filter(None, outputs)} - set(folder.labels):
            raise ModelError(f'{manifest} needs an output "{min(missing)}". Add it to `labels`.')
        return settings

    def weighed(self) -> Policy:
        weights = {sign.name: sign.weight for sign in self.signs}
        rule = self.policy
        return Policy(weights, rule.threshold, rule.min_signs, rule.everyday, rule.steepness)


@dataclass(frozen=True)
class TrainedSettings:
    """The `settings` that every trained model has. `languages` are those that it learned from.

    One that learned from line labels alone never `decides`: its `threshold` is the policy's.
    """

    threshold: float
    languages: tuple[str, ...]
    decides: bool = True


@dataclass(frozen=True)
class _AccountSettings:
    account_threshold: Annotated[float, Meta(gt=0)] | None = None


def open_folder(path: str | os.PathLike[str] | None) -> ModelFolder:
    """A chat model's folder, by default the built-in one."""
    return ModelFolder.open(BUILT_IN / KIND if path is None else path, KIND, *METHODS)


def sign_folder(folder: ModelFolder) -> ModelFolder:
    """The sign model that a chat model uses: itself, the one that it carries, or the built-in one.

    A model that learned from the signs carries them, since the built-in ones will change.
    """
    if folder.kind == KIND:
        return folder
    if f"{KIND}/{MANIFEST}" not in folder.hashes:
        return open_folder(None)
    folder.read(f"{KIND}/{MANIFEST}")
    return ModelFolder.open(folder.path / KIND, KIND)


def scorer_of(signs: ModelFolder, encoder: Encoder, for_teaching: bool = False) -> SignScorer:
    """A sign model's scorer, without anything that it was taught."""
    settings, optional = SignSettings.of(signs), (SCREEN, ENGLISH_WORDS, CONTEXT_HEAD)
    parts = [signs.read(file) if file in signs.hashes else None for file in optional]
    if for_teaching and parts[0]:
        parts[0] += signs.read(MEANING)
    return SignScorer(encoder, signs.labels, settings.signs, settings.mark_threshold, *parts)


def read_signs(path: str | os.PathLike[str] | None = None) -> Sequence[Sign]:
    """A chat model's signs, by default the built-in ones, without loading its networks."""
    return SignSettings.of(open_folder(path)).signs


def read_rules(
    rules: str | os.PathLike[str] | None, model: str | os.PathLike[str] | None
) -> Rules | None:
    """Check a rules file against a model. The result can be sent to another process."""
    return None if rules is None else Rules.read(rules, read_signs(model))


def read_account_threshold(folder: ModelFolder) -> float | None:
    return settings_of(folder, _AccountSettings).account_threshold


@dataclass(frozen=True)
class ChatModel:
    """A loaded model. It holds no conversation's state, so monitors and threads can share one.

    A `judge` takes over from the policy, except that an urgent sign still alerts.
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
    sign_languages: tuple[str, ...] = (ENGLISH,)
    """The languages of the signs, where `languages` are the judge's if there is one."""
    account_threshold: float | None = None
    """The score at which an account alerts, if `redshank calibrate` has set one."""
    rules_version: str | None = None
    """Names the team's rules, if it has been given any."""

    @property
    def signs(self) -> Sequence[Sign]:
        return self.scorer.signs

    @property
    def labels(self) -> list[str]:
        """The names that a line can be given: the signs, then any that the judge has learned."""
        learned = self.judge.labels if self.judge else ()
        return list(dict.fromkeys([*(sign.name for sign in self.signs), *learned]))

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
        threshold = None if self.judge and self.decides else self.threshold
        respell = self.scorer.speller.as_english
        signs = SignDecider(self.signs, self.policy, threshold, respell, self.sign_languages)
        if self.judge is None:
            return signs
        if self.decides:
            return JudgingDecider(signs, self.judge, self.judge_id, self.threshold, self.languages)
        return MarkingDecider(signs, self.judge, self.judge_id)

    def with_rules(self, rules: GivenRules) -> Self:
        """This model under the rules in a TOML file. Raises InputError if the file is wrong."""
        if rules is None:
            return self
        if self.rules_version:
            raise ModelError("This model has rules already. Put them all in one file.")
        rules = rules if isinstance(rules, Rules) else Rules.read(rules, self.signs)
        if rules.weights and self.judge and self.decides and not self.judge.signs_level:
            raise ModelError(
                f"The alerts of {self.name} do not depend on the signs' weights. "
                "Take [weights] out of the rules, or use a sign model."
            )
        policy = replace(self.policy, weights=self.policy.weights | dict(rules.weights))
        scorer = RuledScorer(self.scorer, rules)
        return replace(self, scorer=scorer, policy=policy, rules_version=rules.version)

    @classmethod
    def load(
        cls,
        path: str | os.PathLike[str] | None = None,
        threads: int | None = None,
        *,
        rules: GivenRules = None,
    ) -> Self:
        """Load a model of any kind.

        Args:
            path: Its folder. The default is the built-in model.
            threads: How many threads score messages. The default suits the machine.
            rules: A file of the team's own rules.

        >>> ChatModel.load().labels[:2]
        ['age', 'personal_info']
        """
        if rules is not None:
            return cls.load(path, threads).with_rules(rules)
        folder = open_folder(path)
        name, signs = f"{folder.name} {folder.version}", sign_folder(folder)
        settings = SignSettings.of(signs)
        policy, known = settings.weighed(), settings.languages
        is_taught = TAUGHT in signs.hashes
        scorer = scorer_of(
            signs, Encoder(signs, threads, FEATURES if is_taught else None), is_taught
        )
        if is_taught:
            scorer = TaughtScorer(scorer, Lessons.read(signs.read(TAUGHT)))
        make = partial(cls, account_threshold=read_account_threshold(folder))
        if folder is signs:
            return make(name, scorer, policy, policy.threshold, None, known, sign_languages=known)
        trained = settings_of(folder, TrainedSettings)
        judge = import_module(f"redshank.chat.methods.{METHODS[folder.kind]}").load(folder, threads)
        judge_id = hashlib.sha256(repr(working_hashes(folder.hashes)).encode()).hexdigest()[:12]
        threshold, decides = trained.threshold, trained.decides
        policy = policy if decides else replace(policy, threshold=threshold)
        # A stream model reads every message's vector.
        scorer = scorer.unscreened() if folder.kind == "stream" else scorer
        return make(
            name, scorer, policy, threshold, judge, trained.languages, judge_id, decides, known
        )
