"""Deciders with a trained judge, which either marks the lines or raises the alerts as well."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from redshank.chat.context.current import Context
from redshank.chat.context.lines import Line
from redshank.chat.context.passages import Passage, is_retold
from redshank.chat.deciders.protocol import Follower, Step, marks_of
from redshank.chat.deciders.signs import SignDecider
from redshank.chat.evidence.conversation import Conversation
from redshank.chat.evidence.policy import Scale, judged_risk
from redshank.chat.judge import Judge, Judgement, Memory

_SIGN_POWER = 4
"""The odds of a judge's score that stands for a score of the signs grow as this power of that."""


@dataclass(frozen=True)
class MarkingDecider:
    """The judge labels the lines, and the signs still raise the alerts.

    `judge_id` names its weights: another model's memory would mean nothing to it.
    """

    signs: SignDecider
    judge: Judge
    judge_id: str | None

    @property
    def languages(self) -> Sequence[str]:
        return self.signs.languages

    @property
    def scale(self) -> Scale:
        return self.signs.scale

    @property
    def remembers_text(self) -> bool:
        return self.judge.remembers_text

    def prepare(self, passages: Iterable[Passage]) -> None:
        listed = list(passages)
        encoded = self.judge.encode([p.message for p in listed], [p.scores for p in listed])
        for passage, each in zip(listed, encoded, strict=True):
            passage.encoded = each

    def follow(self, saved: Mapping[str, Any]) -> Follower:
        return _Marking(self, self.memory(saved, "memory") or self.judge.memory())

    def memory(self, saved: Mapping[str, Any], name: str) -> Memory | None:
        is_ours = name in saved and saved.get("model") == self.judge_id
        return self.judge.memory(saved[name]) if is_ours else None


@dataclass(frozen=True)
class JudgingDecider(MarkingDecider):
    """The judge raises the alerts, and the signs only the urgent ones.

    If the judge has a `signs_level`, the signs raise all of theirs. Their scores are then put on
    the judge's scale, so that one threshold moves both.
    """

    threshold: float
    judged_languages: tuple[str, ...]

    @cached_property
    def languages(self) -> Sequence[str]:
        also = self.signs.languages if self.sign_odds else ()
        return tuple(dict.fromkeys((*self.judged_languages, *also)))

    @cached_property
    def by_signs(self) -> SignDecider:
        """`signs`, at the threshold that answers to the judge's if they raise alerts."""
        if not self.sign_odds:
            return self.signs
        policy, ratio = self.signs.policy, _odds(self.threshold) / self.sign_odds
        threshold = policy.threshold * math.pow(ratio, 1 / _SIGN_POWER)
        return replace(self.signs, threshold=max(threshold, policy.least_threshold))

    def as_judged(self, sign_score: float) -> float:
        policy = self.signs.policy
        if not self.sign_odds or sign_score < policy.least_threshold:
            return 0.0
        odds = self.sign_odds * (sign_score / policy.threshold) ** _SIGN_POWER
        return odds / (1 + odds)

    @cached_property
    def sign_odds(self) -> float:
        """The odds of the judge's `signs_level`, or 0 if the signs raise only urgent alerts."""
        return _odds(self.judge.signs_level or 0.0)

    @property
    def scale(self) -> Scale:
        return Scale(most=1.0, steps=self.judge.steps)

    def follow(self, saved: Mapping[str, Any]) -> Follower:
        own = self.memory(saved, "memory") or self.judge.memory()
        return _Judging(self, own, self.memory(saved, "with_relayed"))


@dataclass(slots=True)
class _Marking:
    decider: MarkingDecider
    memory: Memory

    def decide(self, chat: Conversation, line: Line) -> Step:
        step = self.decider.signs.decide(chat, line)
        judgement = _step(self.memory, line.wholes, chat)
        if not self.decider.judge.labels:
            return replace(step, judgement=judgement)
        own, relayed = (judgement.labels, {}) if line.own_passages else ({}, judgement.labels)
        signs, relayed_signs = marks_of(own, relayed)
        return replace(step, signs=signs, relayed_signs=relayed_signs, judgement=judgement)

    def to_dict(self) -> dict[str, Any]:
        return {"model": self.decider.judge_id, "memory": self.memory.to_dict()}


@dataclass(slots=True)
class _Judging:
    """Follows one chat with the judge. `memory` never holds a refusal or another's words, or it
    could come to name the person who passed them on. From the first such line, `with_relayed`
    follows the chat with those in it, and what only it finds is a relayed alert."""

    decider: JudgingDecider
    memory: Memory
    with_relayed: Memory | None

    def decide(self, chat: Conversation, line: Line) -> Step:
        by_signs = self.decider.by_signs.decide(chat, line)
        judge = self.decider.judge
        own = [passage for passage in line.own_passages if not is_retold(passage.scores)]
        retold = [passage for passage in line.own_passages if is_retold(passage.scores)]
        if (retold or line.relayed_passages) and self.with_relayed is None:
            self.with_relayed = judge.memory(self.memory.to_dict())
        judgement = _step(self.memory, own, chat)
        shared, aside, passed_on = (
            _step(self.with_relayed, passages, chat)
            for passages in (own, retold, line.relayed_passages)
        )
        own_marks, relayed_marks = dict(line.own.signs), dict(line.relayed.signs)
        if judge.labels:
            own_marks, relayed_marks = {**aside.labels, **judgement.labels}, dict(passed_on.labels)
            for marks, scores in ((own_marks, line.own), (relayed_marks, line.relayed)):
                if by_signs.changed:
                    shown_signs = scores.signs if self.decider.sign_odds else scores.urgency
                    marks.update({sign: scores.signs[sign] for sign in shown_signs})
        score, changed = self.decider.as_judged(by_signs.score), by_signs.changed
        if self._can_read(chat, own):
            score = max(score, judgement.conversation)
            changed |= self._name(chat, line, judgement, own_marks)
        is_relaying = self._can_read(chat, retold + line.relayed_passages)
        if is_relaying:
            toward = chat.addressee(line.message)
            chat.relayed_verdict.note(line.number, line.message.author, toward, relayed_marks)
        if chat.relayed_verdict.parties and (is_relaying or self._can_read(chat, own)):
            both = _as_one([shared, aside, passed_on])
            score = max(score, both.conversation)
            changed |= self._relay(chat, line, both)
        judgement = replace(judgement, labels=own_marks | relayed_marks if judge.labels else {})
        shown = marks_of(own_marks, relayed_marks)
        step = Step(line.message, line.number, *shown, score, changed, judgement)
        step.shown, step.passed_on = by_signs.shown, by_signs.passed_on
        return step

    def to_dict(self) -> dict[str, Any]:
        saved = {"model": self.decider.judge_id, "memory": self.memory.to_dict()}
        return saved | ({"with_relayed": self.with_relayed.to_dict()} if self.with_relayed else {})

    def _can_read(self, chat: Conversation, passages: Sequence[Passage]) -> bool:
        respell, known = self.decider.signs.respell, self.decider.judged_languages
        return any(chat.language.can_read(p.scores.plain_text, respell, known) for p in passages)

    def _name(
        self, chat: Conversation, line: Line, judgement: Judgement, marks: dict[str, float]
    ) -> bool:
        verdict = chat.verdict
        verdict.note(line.number, line.message.author, chat.addressee(line.message), marks)
        changed = verdict.decide(line.number, judgement, self.decider.threshold)
        self._rank(chat, judgement, relayed=False)
        return changed and not chat.evidence.has_alerted(verdict.author or "")

    def _relay(self, chat: Conversation, line: Line, judgement: Judgement) -> bool:
        """Raise a relayed alert if one is due. Once the authors' own words have alerted, the score
        says nothing of passed-on ones."""
        verdict = chat.relayed_verdict
        if chat.verdict.author:
            return False
        relayers = {k: score for k, score in judgement.authors.items() if k in verdict.parties}
        was_quiet = verdict.author is None
        verdict.decide(line.number, replace(judgement, authors=relayers), self.decider.threshold)
        self._rank(chat, judgement, relayed=True)
        return was_quiet and verdict.author is not None

    def _rank(self, chat: Conversation, judgement: Judgement, *, relayed: bool) -> None:
        verdict = chat.relayed_verdict if relayed else chat.verdict
        author = verdict.author or verdict.likeliest()
        toward = verdict.parties[author].toward
        bond = (chat.relayed_bond if relayed else chat.bond)(author, toward)
        priority = self.decider.signs.policy.priority(bond)
        risk = judged_risk(judgement.conversation, self.decider.threshold, priority)
        chat.reach(risk, author, toward)


def _odds(chance: float) -> float:
    return chance / (1 - chance) if chance < 1 else math.inf


def _step(memory: Memory | None, passages: Sequence[Passage], context: Context) -> Judgement:
    steps = [memory.step(p.message, p.encoded, context) for p in passages] if memory else []
    return _as_one(steps)


def _as_one(judgements: Sequence[Judgement]) -> Judgement:
    """One line's judgements as one: the highest score, every label, and the authors' last."""
    if len(judgements) == 1:
        return judgements[0]
    return Judgement(
        max((each.conversation for each in judgements), default=0.0),
        {author: score for each in judgements for author, score in each.authors.items()},
        {label: score for each in judgements for label, score in each.labels.items()},
    )
