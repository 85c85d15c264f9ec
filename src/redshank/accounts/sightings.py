"""What one of the monitor's steps says of its author. It holds no chat text."""

import hashlib
from collections.abc import Iterator

from msgspec import Struct

from redshank.chat.context.people import Pairs, People
from redshank.chat.deciders.protocol import Step
from redshank.chat.monitor import Monitor
from redshank.records import Entity, Message

FEW = 4
"""A chat of so many may be two people and their bots."""


class Mark(Struct, frozen=True, array_like=True, gc=False):
    """A sign at a line. `contact` is the hash of a contact that the line offered, where no request
    for one was seen. It may still answer a question, if it `follows_question`."""

    sign: str
    strength: float
    line: int
    relayed: bool = False
    contact: str | None = None
    follows_question: bool = False


class Sighting(Struct, frozen=True):
    """One message. `toward` is None where it is for everyone, or for someone not yet seen.

    `room` has each member, and whether they are a stated minor, where the message may have changed
    that for a group that had `FEW` or fewer. `mistaken` is as `People.note` gives it.
    `states_age` says that any age is from the chat, and not from the app.
    """

    author: str
    name: str | None
    toward: str | None
    is_pair: bool
    from_adult: bool
    from_minor: bool
    to_minor: bool
    marks: tuple[Mark, ...]
    room: dict[str, bool]
    mistaken: Pairs
    states_age: bool

    @property
    def concerned(self) -> tuple[str, ...]:
        """Those whose presence it can change."""
        return self.author, *filter(None, (self.toward, *self.room))


def sighting_of(step: Step, monitor: Monitor) -> Sighting:
    """Call it as `monitor.steps` yields `step`, before the conversation has moved on."""
    message = step.message
    people = monitor.evidence(message.conversation).people
    toward = people.addressee(message)
    return Sighting(
        message.author,
        message.author_name,
        toward,
        is_pair=len(people.members) == 2,
        from_adult=people.is_adult(message.author),
        from_minor=people.is_minor(message.author),
        to_minor=toward is not None and people.is_minor(toward),
        marks=tuple(_marks(step, monitor)) if step.shown or step.passed_on else (),
        room=_room(people, message),
        mistaken=step.mistaken,
        states_age=not message.author_age,
    )


def _room(people: People, message: Message) -> dict[str, bool]:
    members = people.members
    # One message can bring two more: its author and its recipient.
    if not 2 < len(members) <= FEW + 2:
        return {}
    author = members[message.author]
    is_new = author.messages == 1 or (message.to and not members[message.to].messages)
    return {key: one.minor for key, one in members.items()} if is_new or author.minor else {}


def _marks(step: Step, monitor: Monitor) -> Iterator[Mark]:
    # A contact given in answer to a question never has such a sign.
    offers = {sign.name for sign in monitor.model.signs if sign.source.offered_contact}
    for signs, relayed in ((step.shown, False), (step.passed_on, True)):
        for sign, strength in signs.items():
            yield Mark(sign, strength, step.line, relayed)
            for contact in step.contacts if sign in offers else ():
                if contact.entity.value and (relayed or not contact.relayed):
                    hashed = _hashed(contact.entity)
                    yield Mark(sign, strength, step.line, relayed, hashed, step.follows_question)


def _hashed(entity: Entity) -> str:
    """The platform is left out, since one handle is often offered for several apps."""
    return hashlib.sha256(ascii((entity.value or "").casefold()).encode()).hexdigest()[:16]
