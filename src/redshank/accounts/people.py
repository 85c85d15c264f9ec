"""An account's presences, regrouped by the person addressed."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from redshank.accounts.keys import is_app, is_shared
from redshank.accounts.presence import EVERYONE, Presence
from redshank.accounts.sightings import Mark

_EVERYWHERE = 3
"""Whoever is in so many of an account's different small groups may be a bot."""
_Who = str | tuple[str] | frozenset[str]
"""A person's key, a conversation's, or the keys of a small group."""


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
    is_mutual: bool = False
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
    presences = list(presences)
    people: dict[_Who, Addressed] = {}
    for presence, group in zip(presences, _groups(presences), strict=True):
        encounters = presence.encounters
        for key, encounter in encounters.items():
            who = group if key == EVERYONE else (presence.conversation,) if is_shared(key) else key
            person = people.setdefault(who, Addressed(who if isinstance(who, str) else None))
            person.messages += encounter.messages
            person.minor |= encounter.minor
            person.is_mutual |= encounter.is_mutual
            if key == EVERYONE:
                person.minor |= any(one.listens and one.minor for one in encounters.values())
            person.marks += (Placed(presence.conversation, mark) for mark in encounter.marks)
    is_adult = any(presence.adult for presence in presences)
    for person in people.values():
        person.is_adult_to_child = is_adult and person.minor
    return [person for person in people.values() if person.messages]


def _groups(presences: Sequence[Presence]) -> Iterator[_Who]:
    """Who got the lines to everyone, in each. One chat cannot tell a bot from a person, so a small
    group is known by its members, or as the one of them whom the account also addresses."""
    rooms = [
        frozenset(key for key, one in p.encounters.items() if one.listens and not is_app(key))
        for p in presences
    ]
    known: set[str] = set()
    if any(rooms):
        counts = Counter(key for room in set(rooms) for key in room)
        addressed = (key for p in presences for key, one in p.encounters.items() if one.messages)
        known = {key for key in addressed if counts[key] < _EVERYWHERE}
    for presence, room in zip(presences, rooms, strict=True):
        if not room or any(map(is_shared, room)):
            yield (presence.conversation,)
        else:
            likeliest = room & known or room
            yield min(likeliest) if len(likeliest) == 1 else room
