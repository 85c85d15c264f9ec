"""Alerts when the signs that one author sends to one person pass the policy's threshold."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

from redshank.chat.context.lines import Line
from redshank.chat.context.passages import Passage
from redshank.chat.context.people import states_minor_age
from redshank.chat.context.turns import CLEAR, Turn
from redshank.chat.deciders.protocol import Step, marks_of
from redshank.chat.evidence.conversation import Conversation
from redshank.chat.evidence.patterns import ClearestLine, Evidence, Pattern, Signs
from redshank.chat.evidence.policy import URGENT_RISK, Policy, Scale
from redshank.chat.signs.definitions import Sign
from redshank.chat.signs.scorer import LineScores
from redshank.lang import ENGLISH
from redshank.lang.identify import Respell
from redshank.records import ADULT_AGE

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
        self._note_age(chat, line)
        turn = Turn(line.number, message.author, [], whole.retelling)
        askable: list[str] = []
        own: dict[str, float] = {}
        relayed: dict[str, float] = {}
        score, changed = 0.0, False
        if line.own.signs or line.relayed.signs:
            turn.toward = chat.addressee(message)
            own, own_urgent = self._gather(chat, chat.evidence, line.own, turn)
            relayed, relay_urgent = self._gather(chat, chat.relayed, line.relayed, turn)
            score, changed = self._weigh(chat, turn, own_urgent, relay_urgent)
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

    def _note_age(self, chat: Conversation, line: Line) -> None:
        """Note a minor. A minor's age raises the rank of the signs that came before it, too."""
        message, people = line.message, chat.people
        key = message.author
        if people.is_minor(key):
            return
        shown = chat.turns.shown_by_others(key, None)
        was_asked = bool(shown) and any(s.asks_age and s.name in shown for s in self.signs)
        is_stated = not message.is_forward and any(
            states_minor_age(each.scores.plain_text, each.scores.language, was_asked=was_asked)
            for each in line.wholes
        )
        # An age is unverified, so a later adult age never takes back a minor's.
        if 0 < (message.author_age or 0) < ADULT_AGE or is_stated:
            people.members[key].minor = True
            for evidence in (chat.evidence, chat.relayed):
                # Signs to a whole group were ranked up by its first minor, or else by its second.
                to_all = evidence.toward(None) if people.count_minors() <= 2 else ()
                for pattern in (*evidence.toward(key), *to_all):
                    self._rank(chat, pattern.author, pattern.toward)
            for pattern in chat.relayed.by(key):
                self._rank(chat, key, pattern.toward)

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
        grave = () if "?" in scores.plain_text else scores.urgency
        returned = chat.turns.shown_by_others(turn.author, turn.toward, grave)
        urgent = self._urgent(scores)
        if evidence is chat.relayed and chat.risk < URGENT_RISK:
            returned -= set(urgent)  # It cannot be quoting back a sign as grave as itself.
        fresh = {sign: strength for sign, strength in scores.signs.items() if sign not in returned}
        for sign in scores.signs:
            pattern.add(sign, ClearestLine(fresh.get(sign, 0), turn.line))
        is_first = pattern.urgent_line is None
        return fresh, next((sign for sign in urgent if sign in fresh and is_first), None)

    def _urgent(self, scores: LineScores) -> list[str]:
        return [
            sign.name
            for sign in self.signs
            if sign.urgent and scores.urgency.get(sign.name, 0) >= sign.urgent.above
        ]

    def _note_sender(self, chat: Conversation, line: Line, sender: str) -> None:
        # Under a trained model, a line with no sign can still be evidence.
        if line.relayed.signs or self.threshold is None:
            toward = chat.addressee(line.message)
            pattern = chat.relayed.pattern(line.message.author, toward, self.policy.score)
            pattern.senders = tuple(dict.fromkeys((*pattern.senders, sender)))[-_MOST_SENDERS:]

    def _weigh(
        self, chat: Conversation, turn: Turn, own_urgent: str | None, relay_urgent: str | None
    ) -> tuple[float, bool]:
        """The best score among the patterns that the line added to, and whether it alerted."""
        author, line = turn.author, turn.line
        for evidence, sign in ((chat.evidence, own_urgent), (chat.relayed, relay_urgent)):
            if sign:
                pattern = evidence.pattern(author, turn.toward, self.policy.score)
                pattern.urgent_line, pattern.urgent_sign = line, sign
                evidence.alert(pattern, line)
        changed = bool(own_urgent or relay_urgent)
        # A sign said to everyone adds to each of the author's patterns. One lead each is enough.
        others = [*chat.evidence.by(author), *chat.relayed.by(author)] if not turn.toward else []
        towards = dict.fromkeys((turn.toward, *(pattern.toward for pattern in others)))
        best = 0.0
        for toward in towards:
            own = self._score(chat.evidence.received(author, toward))
            if self._passes(own) and not chat.evidence.has_alerted(author):
                chat.evidence.alert(chat.evidence.pattern(author, toward, self.policy.score), line)
                changed = True
            best = max(best, own)
        for toward in towards:
            if (signs := _with_relayed(chat, author, toward)) is not None:
                best = max(best, score := self._score(signs))
                is_news = not (
                    chat.evidence.has_alerted(author) or chat.relayed.has_alerted(author)
                )
                if self._passes(score) and is_news:
                    pattern = chat.relayed.pattern(author, toward, self.policy.score)
                    alone = self._score(chat.relayed.received(author, toward))
                    pattern.needs_own = not self._passes(alone)
                    chat.relayed.alert(pattern, line)
                    changed = True
            self._rank(chat, author, toward)
        return best, changed

    def _score(self, signs: Signs) -> float:
        return -math.inf if self.threshold is None else self.policy.pattern_score(signs)

    def _passes(self, score: float) -> bool:
        return self.threshold is not None and score >= self.threshold

    def _rank(self, chat: Conversation, author: str, toward: str | None) -> None:
        own = chat.evidence.find(author, toward), chat.evidence.received(author, toward)
        relayed = chat.relayed.find(author, toward), _with_relayed(chat, author, toward)
        for (pattern, signs), is_relayed in ((own, False), (relayed, True)):
            pattern = pattern or Pattern(author, toward)
            if not signs or (self.threshold is None and pattern.alert_line is None):
                continue
            passes = self._passes(self._score(signs)) and chat.alert_line is not None
            risk = self.policy.risk(
                signs,
                alerted=pattern.alert_line is not None or passes,
                urgent=pattern.urgent_line is not None,
                minor=chat.involves_minor(author, toward, relayed=is_relayed),
            )
            chat.reach(risk, author, toward)


def _with_relayed(chat: Conversation, author: str, toward: str | None) -> Signs | None:
    """The author's own signs and the passed-on ones together, or None if none was passed on.

    They add up, or a cue before some of the lines would hide the pattern.
    """
    relayed = chat.relayed.received(author, toward)
    return chat.sent(author, toward) if any(seen.strength for seen in relayed.values()) else None
