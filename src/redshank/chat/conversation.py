"""One conversation's bounded state, and the step that each message takes it through."""

from dataclasses import dataclass, field

from redshank.chat.evidence import Evidence, Pattern, Sighting
from redshank.chat.language import ENGLISH, LanguageTally, Respell, identify
from redshank.chat.people import People, states_minor_age
from redshank.chat.policy import Policy
from redshank.chat.scorer import LineScores
from redshank.chat.turns import Turns
from redshank.records import Assessment, Lead, Message


@dataclass(slots=True)
class Conversation:
    """`risk` is the highest so far; `minor` and `mutual` describe the pattern that reached it."""

    key: str
    messages: int = 0
    alert_line: int | None = None
    risk: float = 0.0
    strongest: tuple[str, str | None] | None = None
    evidence: Evidence = field(default_factory=Evidence)
    people: People = field(default_factory=People)
    turns: Turns = field(default_factory=Turns)
    language: LanguageTally = field(default_factory=LanguageTally)

    def step(self, message: Message, scores: LineScores, policy: Policy, respell: Respell) -> bool:
        """Take in the next message. True if it adds a lead or makes one urgent."""
        self.messages += 1
        self.language.add(message.text, respell)
        self._note_people(message, scores, policy)
        own_signs: list[str] = []
        escalated = False
        if scores.signs and self._speaks_for_author(message, scores, respell):
            pattern = self.evidence.pattern(message.author, self.people.addressee(message))
            returned = self.turns.shown_by_others(pattern.author, pattern.toward)
            own_signs = [sign for sign in scores.signs if sign not in returned]
            for sign, strength in scores.signs.items():
                pattern.add(sign, Sighting(strength if sign in own_signs else 0, self.messages))
            urgent = "threat" in own_signs and scores.exposure >= policy.urgent_threshold
            escalated = self._decide(pattern, urgent, policy)
        self.turns.advance(self.messages, message.author, own_signs, scores)
        return escalated

    def assessment(self, respell: Respell) -> Assessment:
        alerted = self.evidence.alerted()
        main = alerted[0] if alerted else self.strongest and self.evidence.find(*self.strongest)
        foreign = self.language.foreign(respell)
        return Assessment(
            conversation=self.key,
            messages=self.messages,
            alert=bool(alerted),
            alert_line=self.alert_line,
            risk=self.risk,
            author=alerted[0].author if alerted else None,
            assessed=foreign is None,
            reason=foreign and f"mostly not in English (it looks like language code {foreign})",
            urgent=bool(alerted) and alerted[0].urgent_line is not None,
            minor=self.people.has_minor(main.toward, main.author) if main else False,
            leads=tuple(map(self._lead, alerted)),
            mutual=self.evidence.mutual(main) if main else (),
        )

    def _note_people(self, message: Message, scores: LineScores, policy: Policy) -> None:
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
                self._rank(pattern, policy)

    def _speaks_for_author(self, message: Message, scores: LineScores, respell: Respell) -> bool:
        if self.turns.is_quotation(message.author, scores.plain_text):
            return False
        # The model's marks mean nothing in another language, but its English lines still count.
        return (
            self.language.foreign(respell) is None
            or identify(scores.plain_text[:1000], respell) == ENGLISH
        )

    def _decide(self, pattern: Pattern, urgent: bool, policy: Policy) -> bool:
        escalated = urgent and pattern.urgent_line is None
        if escalated:
            pattern.urgent_line = self.messages
            pattern.alert_line = pattern.alert_line or self.messages
        own = list(self.evidence.by(pattern.author))
        # A sign said to everyone adds to each of the author's patterns. One lead each is enough.
        affected = [pattern, *own] if pattern.toward is None else [pattern]
        for candidate in affected:
            signs = self.evidence.received(candidate.author, candidate.toward)
            if policy.alerts(signs) and not any(other.alert_line for other in own):
                candidate.alert_line = self.messages
                escalated = True
            self._rank(candidate, policy)
        if escalated and self.alert_line is None:
            self.alert_line = self.messages
        return escalated

    def _rank(self, pattern: Pattern, policy: Policy) -> None:
        signs = self.evidence.received(pattern.author, pattern.toward)
        risk = policy.risk(
            signs,
            alerted=pattern.alert_line is not None or policy.alerts(signs),
            urgent=pattern.urgent_line is not None,
            minor=self.people.has_minor(pattern.toward, pattern.author),
        )
        if risk > self.risk:
            self.risk, self.strongest = risk, (pattern.author, pattern.toward)

    def _lead(self, pattern: Pattern) -> Lead:
        assert pattern.alert_line is not None
        signs = self.evidence.received(pattern.author, pattern.toward)
        lines = {sign: sighting.line for sign, sighting in signs.items() if sighting.strength}
        if pattern.urgent_line is not None:
            lines["threat"] = pattern.urgent_line
        return Lead(
            author=pattern.author,
            toward=pattern.toward,
            line=pattern.alert_line,
            urgent=pattern.urgent_line is not None,
            evidence=dict(sorted(lines.items(), key=lambda item: item[1])),
            mutual=self.evidence.mutual(pattern),
        )
