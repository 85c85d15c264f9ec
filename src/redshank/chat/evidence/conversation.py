"""One conversation's bounded evidence, which holds under any model, and its assessment."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from redshank.chat.context.current import Context
from redshank.chat.context.people import Pairs
from redshank.chat.context.traces import fingerprint, stand_in
from redshank.chat.context.turns import CLEAR, Turn, Turns
from redshank.chat.evidence.bond import Bond
from redshank.chat.evidence.explanation import Grounds, of_all
from redshank.chat.evidence.patterns import Evidence, Pattern, Signs, joined
from redshank.chat.evidence.policy import ALERT_RISK, URGENT_RISK, Policy
from redshank.chat.evidence.verdict import Party, Verdict
from redshank.chat.signs.definitions import FORMAT_1_URGENT, Sign
from redshank.lang.identify import Respell
from redshank.records import Assessment, Lead, Message, Relay


@dataclass(slots=True)
class Conversation(Context):
    """A context with the evidence that has gathered in it.

    `risk` is the highest so far, and `strongest` the author and addressee who reached it.

    `evidence` and `verdict` rest on authors' own words. `relayed` and `relayed_verdict` have what
    they passed on, under the key of whoever did so.
    """

    alert_line: int | None = None
    risk: float = 0.0
    strongest: tuple[str, str | None] | None = None
    evidence: Evidence = field(default_factory=Evidence)
    verdict: Verdict = field(default_factory=Verdict)
    relayed: Evidence = field(default_factory=Evidence)
    relayed_verdict: Verdict = field(default_factory=Verdict)

    def admit(self, message: Message) -> Pairs:
        """Count the next message, and note its people. Gives what `People.note` does."""
        self.messages += 1
        was_alone = len(self.people.members) == 1
        mistaken = self.people.note(message)
        for author, bystander in mistaken:
            self._widen(author, bystander)
        self.people.members[message.author].messages += 1
        if was_alone and len(self.people.members) == 2:
            # Whoever spoke first was speaking to the person who has now appeared.
            for evidence in (self.relayed, self.evidence):
                for pattern in evidence.patterns:
                    pattern.toward = next(k for k in self.people.members if k != pattern.author)
                    self.strongest = pattern.author, pattern.toward
                evidence.reindex()
        if self.people.traces:
            for evidence in (self.relayed, self.evidence):
                for pattern in list(evidence.toward(stand_in(fingerprint(message.author)))):
                    evidence.recognise(pattern.author, message.author)
        return mistaken

    def addressee(self, message: Message) -> str | None:
        toward = self.people.addressee(message)
        if toward and self.people.traces:
            for evidence in (self.evidence, self.relayed):
                toward = evidence.recognise(message.author, toward)
        return toward

    def sent(self, author: str, toward: str | None) -> Signs:
        """All that `toward` got from `author`, whether in their own words or passed on."""
        return joined(self.evidence.received(author, toward), self.relayed.received(author, toward))

    def bond(self, author: str, toward: str | None) -> Bond:
        people = self.people
        writer = people.members.get(author)
        messages = writer.messages if writer else 0
        if toward and people.is_group:
            other = people.members.get(toward)
            messages = min(messages, other.messages if other else 0)
        returned = self.evidence.received(toward, author) if toward else {}
        minor = people.has_minor(toward, author)
        return Bond(
            messages,
            mutual=frozenset(sign for sign, seen in returned.items() if seen.strength >= CLEAR),
            minor=minor,
            is_adult_to_child=minor and writer is not None and writer.adult,
        )

    def relayed_bond(self, author: str, toward: str | None) -> Bond:
        """The bond for `sent`, where the child may be the one who passed the words on."""
        bond, relayed = self.bond(author, toward), self.relayed.received(author, toward)
        passed_on = frozenset(sign for sign, seen in relayed.items() if seen.strength)
        return replace(bond, passed_on=passed_on, minor=bond.minor or self.people.is_minor(author))

    def reach(self, risk: float, author: str, toward: str | None) -> None:
        if risk > self.risk:
            self.risk, self.strongest = risk, (author, toward)

    def risk_of(self, finding: Lead | Relay, policy: Policy) -> float:
        """One finding's own risk. `risk` is the highest of all, which may be another person's."""
        risks = [URGENT_RISK if finding.urgent else ALERT_RISK]
        author = finding.author if isinstance(finding, Lead) else finding.by
        is_strongest = self.strongest and self.strongest[0] == author
        if is_strongest and (finding.urgent or self.risk < URGENT_RISK):
            risks.append(self.risk)
        if isinstance(finding, Lead):
            pair = author, finding.toward
            signs, bond = self.evidence.received(*pair), self.bond(*pair)
            own = policy.risk(signs, bond, alerted=True, urgent=finding.urgent)
            risks.append(min(own, self.risk))
        return max(risks)

    def assessment(
        self, respell: Respell, languages: Sequence[str], signs: Sequence[Sign]
    ) -> Assessment:
        """Sum up the evidence. `languages` are those that the deciding parts of the model read."""
        leads, relays = self._leads(signs), self._relays(signs)
        is_relayed = bool(relays) and not leads
        main = (leads[0].author, leads[0].toward) if leads else self.strongest
        bond_of = self.relayed_bond if is_relayed else self.bond
        reason = self.language.unread(self.messages, respell, languages)
        return Assessment(
            conversation=self.key,
            messages=self.messages,
            alert=bool(leads or relays),
            alert_line=self.alert_line,
            risk=self.risk,
            author=leads[0].author if leads else None,
            assessed=reason is None,
            reason=reason,
            urgent=any(lead.urgent for lead in leads) or any(relay.urgent for relay in relays),
            minor=bond_of(*main).minor if main else False,
            leads=leads,
            mutual=self.evidence.mutual(*main) if main and not is_relayed else (),
            relayed=is_relayed,
            relays=relays,
            languages=self.language.languages(respell, languages),
            explanation=of_all(leads, relays),
        )

    def forget(self, author: str, new_key: str) -> None:
        """Remove an author's evidence, and call them `new_key` wherever they were addressed."""
        lines: list[int | None] = []
        is_urgent = False
        for evidence in (self.evidence, self.relayed):
            evidence.forget(author, new_key)
            lines += (pattern.alert_line for pattern in evidence.alerted())
            is_urgent = is_urgent or any(pattern.urgent_line for pattern in evidence.alerted())
        for verdict in (self.verdict, self.relayed_verdict):
            verdict.forget(author, new_key)
            lines.append(verdict.alert_line)
        self.people.rename(author, new_key)
        # It is only the context of the last few lines, and any part of it may name them.
        self.turns = Turns()
        self.alert_line = min(filter(None, lines), default=None)
        if self.strongest and self.strongest[0] != author:
            key, toward = self.strongest
            self.strongest = key, new_key if toward == author else toward
        else:
            self.strongest = None
            self.risk = URGENT_RISK if is_urgent else ALERT_RISK if self.alert_line else 0.0

    def _widen(self, author: str, bystander: str) -> None:
        """Take what `author` seemed to write to `bystander` as written to everyone."""
        aimed: list[Pattern | Turn | Party | None] = [
            *(evidence.find(author, bystander) for evidence in (self.evidence, self.relayed)),
            *(verdict.parties.get(author) for verdict in (self.verdict, self.relayed_verdict)),
            *(t for t in (*self.turns.recent, self.turns.just_relayed) if t and t.author == author),
        ]
        for each in filter(None, aimed):
            each.toward = None
        self.evidence.reindex()
        self.relayed.reindex()
        if self.strongest == (author, bystander):
            self.strongest = author, None

    def _leads(self, known: Sequence[Sign]) -> tuple[Lead, ...]:
        """Urgent ones first, then the earliest."""
        leads = [self._lead(pattern, known) for pattern in self.evidence.alerted()]
        author, line = self.verdict.author, self.verdict.alert_line
        if author and line and all(lead.author != author for lead in leads):
            party = self.verdict.parties[author]
            mutual = self.evidence.mutual(author, party.toward)
            why = self._grounds(author, party.toward, party.lines).sentence(known)
            leads.append(Lead(author, party.toward, line, False, _lines(party.lines), mutual, why))
        return tuple(leads)

    def _lead(self, pattern: Pattern, known: Sequence[Sign]) -> Lead:
        assert pattern.alert_line is not None
        signs = self.evidence.received(pattern.author, pattern.toward)
        why = self._grounds(pattern.author, pattern.toward, signs, pattern).sentence(known)
        if party := self.verdict.parties.get(pattern.author):
            signs |= party.lines
        return Lead(
            author=pattern.author,
            toward=pattern.toward,
            line=pattern.alert_line,
            urgent=pattern.urgent_line is not None,
            evidence=_lines(signs, pattern),
            mutual=self.evidence.mutual(pattern.author, pattern.toward),
            explanation=why,
        )

    def _grounds(
        self, author: str, toward: str | None, signs: Signs, pattern: Pattern | None = None
    ) -> Grounds:
        members = self.people.members
        addressee = members.get(toward) if toward else None
        return Grounds(signs, pattern, self.bond(author, toward), members.get(author), addressee)

    def _relays(self, known: Sequence[Sign]) -> tuple[Relay, ...]:
        """Urgent ones first, then the earliest."""
        relays = [self._relay(pattern, known) for pattern in self.relayed.alerted()]
        by, line = self.relayed_verdict.author, self.relayed_verdict.alert_line
        if by and line and all(relay.by != by for relay in relays):
            party = self.relayed_verdict.parties[by]
            bond = self.relayed_bond(by, party.toward)
            why = Grounds(party.lines, None, bond, is_relayed=True).sentence(known)
            relays.append(Relay(by, line, False, _lines(party.lines), self._senders(by), why))
        return tuple(relays)

    def _relay(self, pattern: Pattern, known: Sequence[Sign]) -> Relay:
        gather = self.sent if pattern.needs_own else self.relayed.received
        signs = gather(pattern.author, pattern.toward)
        bond = self.relayed_bond(pattern.author, pattern.toward)
        return Relay(
            by=pattern.author,
            line=pattern.alert_line or 0,
            urgent=pattern.urgent_line is not None,
            evidence=_lines(signs, pattern),
            claimed_senders=self._senders(pattern.author),
            explanation=Grounds(signs, pattern, bond, is_relayed=True).sentence(known),
        )

    def _senders(self, relayer: str) -> tuple[str, ...]:
        return tuple(dict.fromkeys(name for p in self.relayed.by(relayer) for name in p.senders))


def _lines(signs: Signs, pattern: Pattern | None = None) -> dict[str, int]:
    """The clearest line of each sign, in order."""
    lines = {sign: sighting.line for sign, sighting in signs.items() if sighting.strength}
    if pattern and pattern.urgent_line is not None:
        lines[pattern.urgent_sign or FORMAT_1_URGENT] = pattern.urgent_line
    return dict(sorted(lines.items(), key=lambda item: item[1]))
