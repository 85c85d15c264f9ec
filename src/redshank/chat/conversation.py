"""One conversation's bounded state, and the step that each message takes it through."""

import math
from dataclasses import dataclass, field
from typing import NamedTuple

from redshank.chat.evidence import Evidence, Pattern, Sighting
from redshank.chat.judge import Judgement
from redshank.chat.language import ENGLISH, LanguageTally
from redshank.chat.model import ChatModel
from redshank.chat.people import People, states_minor_age
from redshank.chat.policy import judged_risk
from redshank.chat.scorer import LineScores
from redshank.chat.turns import Turns
from redshank.chat.verdict import Verdict
from redshank.records import Assessment, Lead, Message


class Outcome(NamedTuple):
    """`changed` says that the message added a lead, or made one urgent."""

    marks: tuple[str, ...]
    score: float
    changed: bool


@dataclass(slots=True)
class Conversation:
    """`risk` is the highest so far, and `strongest` the author and addressee who reached it."""

    key: str
    messages: int = 0
    alert_line: int | None = None
    risk: float = 0.0
    strongest: tuple[str, str | None] | None = None
    evidence: Evidence = field(default_factory=Evidence)
    verdict: Verdict = field(default_factory=Verdict)
    people: People = field(default_factory=People)
    turns: Turns = field(default_factory=Turns)
    language: LanguageTally = field(default_factory=LanguageTally)

    def step(
        self, message: Message, scores: LineScores, judgement: Judgement | None, model: ChatModel
    ) -> Outcome:
        """Take in the next message. The signs are kept under any model, for the models to come."""
        self.messages += 1
        self.language.add(message.text, model.scorer.speller.plain)
        self._note_people(message, scores, model)
        outcome = self._add_signs(message, scores, model)
        if judgement is not None:
            outcome = self._add_judgement(message, scores, judgement, model, outcome)
        if outcome.changed and self.alert_line is None:
            self.alert_line = self.messages
        return outcome

    def is_anothers(self, message: Message, scores: LineScores) -> bool:
        """Whether the next message only refuses, retells or pastes what someone else has said."""
        retold = scores.retelling and not scores.signs
        return retold or self.turns.is_quotation(message.author, scores.plain_text)

    def assessment(self, model: ChatModel) -> Assessment:
        leads = self._leads()
        main = (leads[0].author, leads[0].toward) if leads else self.strongest
        foreign = self.language.foreign(model.scorer.speller.plain, model.languages)
        known = "English" if model.languages == (ENGLISH,) else "a language that the model knows"
        return Assessment(
            conversation=self.key,
            messages=self.messages,
            alert=bool(leads),
            alert_line=self.alert_line,
            risk=self.risk,
            author=leads[0].author if leads else None,
            assessed=foreign is None,
            reason=foreign and f"mostly not in {known} (it looks like language code {foreign})",
            urgent=bool(leads) and leads[0].urgent,
            minor=self.people.has_minor(main[1], main[0]) if main else False,
            leads=leads,
            mutual=self.evidence.mutual(Pattern(*main)) if main else (),
        )

    def _note_people(self, message: Message, scores: LineScores, model: ChatModel) -> None:
        was_alone = len(self.people.members) == 1
        known = self.people.members.get(message.author)
        was_minor = known is not None and known.minor
        author = self.people.note(message)
        if was_alone and len(self.people.members) == 2:
            # Whoever spoke first was speaking to the person who has now appeared.
            for pattern in self.evidence.patterns:
                pattern.toward = next(key for key in self.people.members if key != pattern.author)
                self.strongest = pattern.author, pattern.toward
        was_asked = "age" in self.turns.shown_by_others(message.author, None)
        author.minor = author.minor or states_minor_age(scores.plain_text, was_asked)
        if author.minor and not was_minor:
            for pattern in self.evidence.patterns:
                self._rank(pattern, self._pattern_score(pattern, model), model)

    def _add_signs(self, message: Message, scores: LineScores, model: ChatModel) -> Outcome:
        own_signs: list[str] = []
        score, changed, toward = 0.0, False, None
        if (
            scores.signs
            and not self.turns.is_quotation(message.author, scores.plain_text)
            and self.language.can_read(scores.plain_text, model.scorer.speller.plain, (ENGLISH,))
        ):
            toward = self.people.addressee(message)
            pattern = self.evidence.pattern(message.author, toward)
            returned = self.turns.shown_by_others(pattern.author, pattern.toward)
            own_signs = [sign for sign in scores.signs if sign not in returned]
            for sign, strength in scores.signs.items():
                pattern.add(sign, Sighting(strength if sign in own_signs else 0, self.messages))
            urgent = "threat" in own_signs and scores.exposure >= model.policy.urgent_threshold
            score, changed = self._decide(pattern, urgent, model)
        self.turns.advance(self.messages, message.author, toward, own_signs, scores)
        return Outcome(tuple(sorted(scores.signs)), score, changed)

    def _decide(self, pattern: Pattern, urgent: bool, model: ChatModel) -> tuple[float, bool]:
        changed = urgent and pattern.urgent_line is None
        if changed:
            pattern.urgent_line = self.messages
            pattern.alert_line = pattern.alert_line or self.messages
        own = list(self.evidence.by(pattern.author))
        # A sign said to everyone adds to each of the author's patterns. One lead each is enough.
        affected = [pattern, *own] if pattern.toward is None else [pattern]
        best = 0.0
        for candidate in affected:
            score = self._pattern_score(candidate, model)
            if score >= model.threshold and not any(other.alert_line for other in own):
                candidate.alert_line = self.messages
                changed = True
            self._rank(candidate, score, model)
            best = max(best, score)
        return best, changed

    def _pattern_score(self, pattern: Pattern, model: ChatModel) -> float:
        if model.judge_decides:
            return -math.inf  # The judge decides instead.
        return model.policy.pattern_score(self.evidence.received(pattern.author, pattern.toward))

    def _add_judgement(
        self,
        message: Message,
        scores: LineScores,
        judgement: Judgement,
        model: ChatModel,
        by_signs: Outcome,
    ) -> Outcome:
        marks = dict(judgement.labels) if model.judge and model.judge.labels else dict(scores.signs)
        if not model.judge_decides:
            return by_signs._replace(marks=tuple(sorted(marks)))
        if turned_urgent := by_signs.changed:
            marks["threat"] = scores.signs["threat"]
        respell = model.scorer.speller.plain
        if judgement.set_aside or not self.language.can_read(
            scores.plain_text, respell, model.languages
        ):
            return Outcome(tuple(sorted(marks)), 0.0, turned_urgent)
        self.verdict.note(self.messages, message.author, self.people.addressee(message), marks)
        changed = self.verdict.decide(self.messages, judgement, model.threshold)
        author = self.verdict.author or self.verdict.likeliest()
        toward = self.verdict.parties[author].toward
        minor = self.people.has_minor(toward, author)
        if (risk := judged_risk(judgement.conversation, model.threshold, minor=minor)) > self.risk:
            self.risk, self.strongest = risk, (author, toward)
        return Outcome(tuple(sorted(marks)), judgement.conversation, changed or turned_urgent)

    def _rank(self, pattern: Pattern, score: float, model: ChatModel) -> None:
        if model.judge_decides and pattern.alert_line is None:
            return
        passes = score >= model.threshold
        risk = model.policy.risk(
            self.evidence.received(pattern.author, pattern.toward),
            alerted=pattern.alert_line is not None or (passes and self.alert_line is not None),
            urgent=pattern.urgent_line is not None,
            minor=self.people.has_minor(pattern.toward, pattern.author),
        )
        if risk > self.risk:
            self.risk, self.strongest = risk, (pattern.author, pattern.toward)

    def _leads(self) -> tuple[Lead, ...]:
        """Urgent ones first, then the earliest."""
        leads = [self._lead(pattern) for pattern in self.evidence.alerted()]
        author, line = self.verdict.author, self.verdict.alert_line
        if author and line and all(lead.author != author for lead in leads):
            party = self.verdict.parties[author]
            evidence = _in_order({label: seen.line for label, seen in party.lines.items()})
            mutual = self.evidence.mutual(Pattern(author, party.toward))
            leads.append(Lead(author, party.toward, line, False, evidence, mutual))
        return tuple(leads)

    def _lead(self, pattern: Pattern) -> Lead:
        assert pattern.alert_line is not None
        signs = self.evidence.received(pattern.author, pattern.toward)
        if party := self.verdict.parties.get(pattern.author):
            signs |= party.lines
        lines = {sign: sighting.line for sign, sighting in signs.items() if sighting.strength}
        if pattern.urgent_line is not None:
            lines["threat"] = pattern.urgent_line
        return Lead(
            author=pattern.author,
            toward=pattern.toward,
            line=pattern.alert_line,
            urgent=pattern.urgent_line is not None,
            evidence=_in_order(lines),
            mutual=self.evidence.mutual(pattern),
        )


def _in_order(lines: dict[str, int]) -> dict[str, int]:
    return dict(sorted(lines.items(), key=lambda item: item[1]))
