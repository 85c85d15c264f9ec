"""The patterns that show only across conversations."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from redshank.accounts.people import Addressed, Placed
from redshank.accounts.rule import Rule

SPREAD, MOVED, CONTACT = "spread", "moved", "contact"
_LEAST_PEOPLE = 3
_LEAST_SIGNS = 3
_LEAST_OFFERS = 5


class Approach(NamedTuple):
    """The lines toward one person that a pattern rests on."""

    person: Addressed
    lines: Sequence[Placed]
    weight: float


@dataclass(frozen=True, slots=True)
class Found:
    """A pattern, with the weightiest of its `approaches` first."""

    name: str
    score: float
    approaches: Sequence[Approach]


def patterns_in(people: Sequence[Addressed], rule: Rule, *, relayed: bool) -> list[Found]:
    """The strongest instance of each pattern, the highest score first."""
    approaches = approaches_to(people, rule, relayed=relayed)
    weighed = (
        *_spread(approaches, len(people), rule),
        *_moved(approaches, relayed),
        *_contact(people, rule, relayed),
    )
    best: dict[str, Found] = {}
    for name, weight, behind in sorted(weighed, key=lambda one: -one[1] / rule.bars[one[0]]):
        best.setdefault(name, Found(name, weight / rule.bars[name], behind))
    return list(best.values())


def approaches_to(people: Iterable[Addressed], rule: Rule, *, relayed: bool) -> list[Approach]:
    """Everyone who was shown a sign, the weightiest first."""
    found = []
    for person in people:
        if person.marks and (signs := person.clearest(relayed=relayed)):
            strengths = {sign: placed.mark.strength for sign, placed in signs.items()}
            weight = rule.weight(strengths, person.messages, person.is_adult_to_child)
            found.append(Approach(person, list(signs.values()), weight))
    return sorted(found, key=lambda approach: -approach.weight)


_Weighed = Iterator[tuple[str, float, Sequence[Approach]]]


def _spread(approaches: Sequence[Approach], people: int, rule: Rule) -> _Weighed:
    if len(approaches) >= _LEAST_PEOPLE:
        yield SPREAD, rule.breadth([one.weight for one in approaches], people), approaches


def _moved(approaches: Sequence[Approach], relayed: bool) -> _Weighed:
    for approach in approaches:
        signs_in: defaultdict[str, set[str]] = defaultdict(set)
        signs = {placed.mark.sign for placed in approach.lines}
        for conversation, mark in approach.person.marks:
            if relayed or not mark.relayed:
                signs_in[conversation].add(mark.sign)
        # Signs that are all in one chat are that chat's to judge.
        if len(signs) >= _LEAST_SIGNS and not any(signs <= some for some in signs_in.values()):
            yield MOVED, approach.weight, [approach]
            return


def _contact(people: Sequence[Addressed], rule: Rule, relayed: bool) -> _Weighed:
    weight = rule.everyday + rule.contact
    offers: defaultdict[str, list[Approach]] = defaultdict(list)
    for person in people:
        counted = (one for one in reversed(person.marks) if relayed or not one.mark.relayed)
        for contact, placed in {one.mark.contact: one for one in counted}.items():
            if contact:
                offers[contact].append(Approach(person, [placed], weight))
    most = max(map(_volunteered, offers.values()), key=len, default=[])
    if len(most) >= _LEAST_OFFERS:
        yield CONTACT, rule.breadth([weight] * len(most), len(people)), most


def _volunteered(offers: list[Approach]) -> list[Approach]:
    """One contact's offers, less those after a question if they are the greater part. People ask
    for a contact in more ways than can be listed, but a few questions fall there by chance."""
    unasked = [one for one in offers if not one.lines[0].mark.follows_question]
    return offers if 2 * len(unasked) >= len(offers) else unasked
