"""What one of the monitor's steps says of its author. It holds no chat text."""

import hashlib
from collections.abc import Iterator

from msgspec import Struct

from redshank.chat.deciders.protocol import Step
from redshank.chat.monitor import Monitor
from redshank.records import Entity


class Mark(Struct, frozen=True, array_like=True, gc=False):
    """A sign at a line. `contact` is the hash of a contact that the line offered unasked."""

    sign: str
    strength: float
    line: int
    relayed: bool = False
    contact: str | None = None


class Sighting(Struct, frozen=True):
    """One message. `toward` is None where it is for everyone, or for someone not yet seen."""

    author: str
    name: str | None
    toward: str | None
    is_pair: bool
    from_adult: bool
    from_minor: bool
    to_minor: bool
    marks: tuple[Mark, ...]


def sighting_of(step: Step, monitor: Monitor) -> Sighting:
    """Call it as `monitor.steps` yields `step`, before the conversation has moved on."""
    message = step.message
    people = monitor.people(message.conversation)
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
    )


def _marks(step: Step, monitor: Monitor) -> Iterator[Mark]:
    # A contact given in answer to a question never has such a sign.
    offers = {sign.name for sign in monitor.model.signs if sign.source.offered_contact}
    for signs, relayed in ((step.shown, False), (step.passed_on, True)):
        for sign, strength in signs.items():
            yield Mark(sign, strength, step.line, relayed)
            for contact in step.contacts if sign in offers else ():
                if contact.entity.value and (relayed or not contact.relayed):
                    yield Mark(sign, strength, step.line, relayed, _hashed(contact.entity))


def _hashed(entity: Entity) -> str:
    """The platform is left out, since one handle is often offered for several apps."""
    return hashlib.sha256(ascii((entity.value or "").casefold()).encode()).hexdigest()[:16]
