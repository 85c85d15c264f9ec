"""An account's presences, regrouped by the person addressed."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from redshank.accounts.keys import is_shared
from redshank.accounts.presence import Presence
from redshank.accounts.sightings import Mark


class Placed(NamedTuple):
    conversation: str
    mark: Mark


@dataclass(slots=True)
class Addressed:
    """One person, in every conversation. With no `key` it is a group, or someone unknown."""

    key: str | None
    messages: int = 0
    minor: bool = False
    is_adult_to_child: bool = False
    marks: list[Placed] = field(default_factory=list)

    def clearest(self, *, relayed: bool) -> dict[str, Placed]:
        """Each sign at its clearest line. With `relayed`, the lines passed on count too."""
        found: dict[str, Placed] = {}
        for placed in sorted(self.marks, key=lambda one: (-one.mark.strength, one.mark.relayed)):
            if relayed or not placed.mark.relayed:
                found.setdefault(placed.mark.sign, placed)
        return found


def addressed_in(presences: Iterable[Presence]) -> list[Addressed]:
    """A whole group counts as one person, and so does a shared key within one conversation."""
    people: dict[str | tuple[str], Addressed] = {}
    is_adult = False
    for presence in presences:
        is_adult |= presence.adult
        for key, encounter in presence.encounters.items():
            known = None if is_shared(key) else key
            person = people.setdefault(known or (presence.conversation,), Addressed(known))
            person.messages += encounter.messages
            person.minor |= encounter.minor
            person.marks += (Placed(presence.conversation, mark) for mark in encounter.marks)
    for person in people.values():
        person.is_adult_to_child = is_adult and person.minor
    return [person for person in people.values() if person.messages]
