"""What each author has done in one conversation. It holds no chat text."""

from collections.abc import Callable, Iterable, Mapping

from msgspec import Struct, field

from redshank.accounts.sightings import FEW, Mark, Sighting
from redshank.chat.evidence.conversation import Conversation
from redshank.chat.evidence.policy import Policy
from redshank.records import Assessment, Lead, Relay

FORMAT = 1
"""Of a stored `Presence`."""
EVERYONE = ""
"""Stands for a whole group, or a partner who has not written yet. No person has this key."""
MOST_PEOPLE = 500
_MOST_CONTACTS = 5


class Encounter(Struct, omit_defaults=True):
    """An author's messages to one person, with each sign at its clearest line.

    One who `listens` is in the author's small group, and so also gets the lines to everyone.
    It `is_mutual` if, in a chat of two, each has shown the other one same sign unprompted.
    """

    messages: int = 0
    marks: list[Mark] = field(default_factory=list)
    minor: bool = False
    listens: bool = False
    is_mutual: bool = False

    def add(self, messages: int, marks: Iterable[Mark], minor: bool) -> None:
        self.messages += messages
        self.minor |= minor
        for mark in marks:
            self._keep(mark)

    def compare(self, returned: "Encounter") -> bool:
        """Note in both whether they share a sign. Gives whether that is news."""
        own, theirs = ({m.sign for m in one.marks if not m.relayed} for one in (self, returned))
        if is_news := not (self.is_mutual or own.isdisjoint(theirs)):
            self.is_mutual = returned.is_mutual = True
        return is_news

    def _keep(self, mark: Mark) -> None:
        for at, kept in enumerate(self.marks):
            if (kept.sign, kept.relayed, kept.contact) == (mark.sign, mark.relayed, mark.contact):
                self.marks[at] = max(kept, mark, key=_clearness)
                return
        if not mark.contact or sum(bool(kept.contact) for kept in self.marks) < _MOST_CONTACTS:
            self.marks.append(mark)


def _clearness(mark: Mark) -> tuple[bool, float, int]:
    return not mark.follows_question, mark.strength, -mark.line


class ChatAlert(Struct, frozen=True):
    """The alert that the conversation raised by itself, on this author or on what they relayed."""

    risk: float
    urgent: bool
    relayed: bool
    evidence: dict[str, int]


class Presence(Struct, omit_defaults=True):
    """One author in one conversation, by the person addressed. Parts of one can be kept apart."""

    account: str
    conversation: str
    name: str | None = None
    encounters: dict[str, Encounter] = field(default_factory=dict)
    alert: ChatAlert | None = None
    assessed: bool = True
    adult: bool = False
    minor: bool = False

    def toward(self, person: str) -> Encounter:
        if (encounter := self.encounters.get(person)) is None:
            encounter = self.encounters[person] = Encounter()
        return encounter

    @property
    def has_marks(self) -> bool:
        return any(encounter.marks for encounter in self.encounters.values())

    def rename(self, person: str, new_key: str) -> bool:
        """Whether that moved any sign."""
        if old := self.encounters.pop(person, None):
            (new := self.toward(new_key)).add(old.messages, old.marks, old.minor)
            new.listens |= old.listens
            new.is_mutual |= old.is_mutual
        return bool(old and old.marks)

    def note(self, person: str, *, minor: bool, listens: bool | None = None) -> bool:
        """Whether that is news of `person`."""
        encounter = self.toward(person)
        before = encounter.minor, encounter.listens
        encounter.minor |= minor
        encounter.listens = encounter.listens if listens is None else listens
        return (encounter.minor, encounter.listens) != before

    def trim(self) -> None:
        """Keep to `MOST_PEOPLE`. Those with no sign go first, so a flood flushes out nothing."""
        if (excess := len(self.encounters) - MOST_PEOPLE) > 0:
            for key in sorted(self.encounters, key=lambda k: len(self.encounters[k].marks))[
                :excess
            ]:
                del self.encounters[key]


class Ledger:
    """The presences of one conversation, or of those of its people who are at hand."""

    __slots__ = ("conversation", "presences")

    def __init__(self, conversation: str, presences: Iterable[Presence] = ()) -> None:
        self.conversation = conversation
        self.presences = {presence.account: presence for presence in presences}

    def add(self, sighting: Sighting) -> list[str]:
        """Gives the accounts to weigh again. It needs the presences of those `concerned`."""
        author, toward = sighting.author, sighting.toward
        own = self._of(author)
        # An age from the app came with the account's earlier signs too.
        is_new_age = sighting.from_adult > own.adult or sighting.from_minor > own.minor
        changed = [author] if sighting.marks or (is_new_age and sighting.states_age) else []
        own.name = sighting.name or own.name
        own.adult |= sighting.from_adult
        own.minor |= sighting.from_minor
        for writer, bystander in sighting.mistaken:
            if self._of(writer).rename(bystander, EVERYONE):
                changed.append(writer)
        if toward and sighting.is_pair:
            # Whoever spoke first was speaking to the person who has now appeared.
            if own.rename(EVERYONE, toward):
                changed.append(author)
            if (other := self.presences.get(toward)) and other.rename(EVERYONE, author):
                changed.append(toward)
        own.toward(toward or EVERYONE).add(1, sighting.marks, sighting.to_minor)
        if toward and sighting.is_pair and sighting.marks and toward in self.presences:
            returned = self.presences[toward].toward(author)
            changed += [toward] * own.toward(toward).compare(returned)
        if toward and sighting.from_minor:
            # An age is most often given in answer, after the sign.
            other = self._of(toward)
            if other.note(author, minor=True) and other.has_marks:
                changed.append(toward)
        return changed + self._note_room(sighting.room)

    def conclude(
        self, assessment: Assessment, read: Callable[[], Conversation], policy: Policy
    ) -> None:
        """Note what the conversation's own result says so far. `read` gives its evidence."""
        findings: list[Lead | Relay] = [*assessment.leads, *assessment.relays]
        for one in reversed(findings):
            risk = read().risk_of(one, policy) if len(findings) > 1 else assessment.risk
            author = one.author if isinstance(one, Lead) else one.by
            self._of(author).alert = ChatAlert(
                risk, one.urgent, isinstance(one, Relay), one.evidence
            )
        for presence in self.presences.values():
            presence.assessed = assessment.assessed

    def _note_room(self, room: Mapping[str, bool]) -> list[str]:
        changed, is_few = [], len(room) <= FEW
        for presence in filter(None, map(self.presences.get, room)):
            others = (key for key in room if key != presence.account)
            news = [presence.note(k, minor=is_few and room[k], listens=is_few) for k in others]
            if any(news) and presence.has_marks:
                changed.append(presence.account)
        return changed

    def _of(self, account: str) -> Presence:
        if (presence := self.presences.get(account)) is None:
            presence = self.presences[account] = Presence(account, self.conversation)
        return presence
