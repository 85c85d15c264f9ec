"""Alerts when the signs that one author sends to one person pass the policy's threshold."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

from redshank.chat.context.lines import Line
from redshank.chat.context.passages import Passage
from redshank.chat.context.rereading import GAIN
from redshank.chat.context.turns import CLEAR, Turn
from redshank.chat.deciders.protocol import Step, marks_of
from redshank.chat.evidence.ages import note_age
from redshank.chat.evidence.bond import Bond
from redshank.chat.evidence.conversation import Conversation
from redshank.chat.evidence.patterns import ClearestLine, Evidence, Pattern, Signs
from redshank.chat.evidence.policy import URGENT_RISK, Policy, Scale
from redshank.chat.signs.definitions import Sign, urgent_signs
from redshank.chat.signs.scorer import LineScores
from redshank.lang import ENGLISH
from redshank.lang.identify import Respell

_MOST_SENDERS = 5


@dataclass(frozen=True)
class SignDecider:
    """Weighs the signs by the policy. It remembers only the evidence, so is its own follower.

    With no `threshold` it gathers the signs and raises only the urgent alerts.
    """

    signs: Sequence[Sign]
    policy: Policy
    threshold: float | None
    respell: Respell
    languages: tuple[str, ...] = (ENGLISH,)
    remembers_text: bool = False

    @property
    def scale(self) -> Scale:
        return Scale(self.policy.least_threshold)

    def prepare(self, passages: Iterable[Passage]) -> None:
        """The signs are all that it reads, and the passages come with them."""

    def follow(self, saved: Mapping[str, Any]) -> Self:
        return self

    def to_dict(self) -> dict[str, Any]:
        return {}

    def decide(self, chat: Conversation, line: Line) -> Step:
        message, whole = line.message, line.wholes[-1].scores
        score, changed = self._note_age(chat, line)
        turn = Turn(line.number, message.author, [], whole.retelling)
        askable: list[str] = []
        own: dict[str, float] = {}
        relayed: dict[str, float] = {}
        if line.own.signs or line.relayed.signs:
            turn.toward = chat.addressee(message)
            own, own_urgent = self._gather(chat, chat.evidence, line.own, turn)
            relayed, relay_urgent = self._gather(chat, chat.relayed, line.relayed, turn)
            if line.continues and line.relayed.top_urgency >= line.own.top_urgency + GAIN:
                own_urgent = None  # It is the second half of a pasted sentence, and graver as that.
            changed |= self._raise_urgent(chat, turn, own_urgent, relay_urgent)
            best, alerted = self._weigh(chat, turn.author, _reached(chat, turn))
            score, changed = max(score, best), changed or alerted
            # A doubtful mark on one person's line must not excuse a clear sign on the other's.
            turn.signs = [sign for sign in own if own[sign] >= CLEAR]
            askable = [
                s.name for s in self.signs if s.asked_back and relayed.get(s.name, 0) >= CLEAR
            ]
            askable += [sign for sign in self._urgent(line.relayed) if sign in relayed]
        if line.relayed_passages and (sender := message.forwarded_from or message.quoted_from):
            self._note_sender(chat, line, sender)
        chat.turns.advance(
            turn, askable, whole, is_group=chat.people.is_group, continues=line.continues
        )
        marks = marks_of(line.own.signs, line.relayed.signs)
        return Step(line.message, line.number, *marks, score, changed, shown=own, passed_on=relayed)

    def _note_age(self, chat: Conversation, line: Line) -> tuple[float, bool]:
        """Note an age, and weigh again the signs that came before it, as `_weigh` does."""
        key = line.message.author
        shown = chat.turns.shown_by_others(key, None)
        was_asked = bool(shown) and any(s.asks_age and s.name in shown for s in self.signs)
        best, changed = 0.0, False
        if not note_age(chat.people.members[key], line, was_asked=was_asked):
            return best, changed
        for author, toward in _involving(chat, key):
            if chat.bond(author, toward).is_adult_to_child:
                score, alerted = self._weigh(chat, author, [toward])
                best, changed = max(best, score), changed or alerted
            else:
                self._rank(chat, author, toward)
        return best, changed

    def _gather(
        self, chat: Conversation, evidence: Evidence, scores: LineScores, turn: Turn
    ) -> tuple[dict[str, float], str | None]:
        """Keep the signs. Gives those that are no response, and one that is newly urgent."""
        if not (
            scores.signs and chat.language.can_read(scores.plain_text, self.respell, self.languages)
        ):
            return {}, None
        pattern = evidence.pattern(turn.author, turn.toward, self.policy.score)
        # A grave sign that was passed on excuses only a question, as in repeating it in disbelief.
        asks = "?" in scores.plain_text
        grave = () if asks else scores.urgency
        returned = chat.turns.shown_by_others(turn.author, turn.toward, grave)
        urgent = self._urgent(scores)
        if chat.risk < URGENT_RISK and (evidence is chat.relayed or not asks):
            returned -= set(urgent)  # It cannot be returning a sign as grave as itself.
        fresh = {sign: strength for sign, strength in scores.signs.items() if sign not in returned}
        for sign in scores.signs:
            pattern.add(sign, ClearestLine(fresh.get(sign, 0), turn.line))
        is_first = pattern.urgent_line is None
        return fresh, next((sign for sign in urgent if sign in fresh and is_first), None)

    def _urgent(self, scores: LineScores) -> list[str]:
        return urgent_signs(self.signs, scores.urgency)

    def _note_sender(self, chat: Conversation, line: Line, sender: str) -> None:
        # Under a trained model, a line with no sign can still be evidence.
        if line.relayed.signs or self.threshold is None:
            toward = chat.addressee(line.message)
            pattern = chat.relayed.pattern(line.message.author, toward, self.policy.score)
            pattern.senders = tuple(dict.fromkeys((*pattern.senders, sender)))[-_MOST_SENDERS:]

    def _raise_urgent(
        self, chat: Conversation, turn: Turn, own: str | None, relayed: str | None
    ) -> bool:
        for evidence, sign in ((chat.evidence, own), (chat.relayed, relayed)):
            if sign:
                pattern = self._alert(chat, evidence, turn.author, turn.toward)
                pattern.urgent_line, pattern.urgent_sign = turn.line, sign
        return bool(own or relayed)

    def _weigh(
        self, chat: Conversation, author: str, towards: Sequence[str | None]
    ) -> tuple[float, bool]:
        """The best score among these patterns, and whether one alerted. One lead each is enough."""
        best, changed = 0.0, False
        for toward in towards:
            own = self._score(chat.evidence.received(author, toward), chat.bond(author, toward))
            if self._passes(own) and not chat.evidence.has_alerted(author):
                self._alert(chat, chat.evidence, author, toward)
                changed = True
            best = max(best, own)
        for toward in towards:
            if (signs := _with_relayed(chat, author, toward)) is not None:
                bond = chat.relayed_bond(author, toward)
                best = max(best, score := self._score(signs, bond))
                is_news = not (
                    chat.evidence.has_alerted(author) or chat.relayed.has_alerted(author)
                )
                if self._passes(score) and is_news:
                    alone = self._score(chat.relayed.received(author, toward), bond)
                    pattern = self._alert(chat, chat.relayed, author, toward)
                    pattern.needs_own, changed = not self._passes(alone), True
            self._rank(chat, author, toward)
        return best, changed

    def _alert(
        self, chat: Conversation, evidence: Evidence, author: str, toward: str | None
    ) -> Pattern:
        pattern = evidence.pattern(author, toward, self.policy.score)
        evidence.alert(pattern, chat.messages, chat.bond(author, toward).messages)
        return pattern

    def _score(self, signs: Signs, bond: Bond) -> float:
        return -math.inf if self.threshold is None else self.policy.pattern_score(signs, bond)

    def _passes(self, score: float) -> bool:
        return self.threshold is not None and score >= self.threshold

    def _rank(self, chat: Conversation, author: str, toward: str | None) -> None:
        for evidence, signs, bond_of in (
            (chat.evidence, chat.evidence.received(author, toward), chat.bond),
            (chat.relayed, _with_relayed(chat, author, toward), chat.relayed_bond),
        ):
            pattern = evidence.find(author, toward) or Pattern(author, toward)
            if not signs or (self.threshold is None and pattern.alert_line is None):
                continue
            bond = bond_of(author, toward)
            passes = self._passes(self._score(signs, bond)) and chat.alert_line is not None
            alerted, urgent = pattern.alert_line is not None, pattern.urgent_line is not None
            risk = self.policy.risk(signs, bond, alerted=alerted or passes, urgent=urgent)
            chat.reach(risk, author, toward)


def _reached(chat: Conversation, turn: Turn) -> list[str | None]:
    """Whose patterns a line adds to: a sign said to everyone adds to each of its author's."""
    if turn.toward:
        return [turn.toward]
    patterns = (*chat.evidence.by(turn.author), *chat.relayed.by(turn.author))
    return list(dict.fromkeys((None, *(pattern.toward for pattern in patterns))))


def _involving(chat: Conversation, key: str) -> list[tuple[str, str | None]]:
    """The authors and addressees on whom this person's age bears."""
    is_minor = chat.people.is_minor(key)
    # Signs to a whole group were ranked up by its first minor, or else by its second.
    towards = (key, None) if is_minor and chat.people.count_minors() <= 2 else (key,)
    patterns = [
        pattern
        for evidence in (chat.evidence, chat.relayed)
        for group in (*map(evidence.toward, towards if is_minor else ()), evidence.by(key))
        for pattern in group
    ]
    return list(dict.fromkeys((pattern.author, pattern.toward) for pattern in patterns))


def _with_relayed(chat: Conversation, author: str, toward: str | None) -> Signs | None:
    """The author's own signs and the passed-on ones together, or None if none was passed on.

    They add up, or a cue before some of the lines would hide the pattern.
    """
    relayed = chat.relayed.received(author, toward)
    return chat.sent(author, toward) if any(seen.strength for seen in relayed.values()) else None
