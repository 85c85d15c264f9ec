"""Says in one sentence why an alert was raised, and what speaks against it.

The sentence holds no name, key or chat text, so it can go wherever the alert goes.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from redshank.chat.context.people import Person
from redshank.chat.evidence.bond import Bond
from redshank.chat.evidence.patterns import Pattern, Signs
from redshank.chat.signs.definitions import FORMAT_1_URGENT, Sign, why_urgent
from redshank.records import Lead, Relay

_DEEDS = {
    "age": "brings up age",
    "personal_info": "asks for personal details",
    "image_request": "asks for a picture",
    "off_platform": "proposes another app or a call",
    "secrecy": "asks for secrecy",
    "isolation": "probes or undermines the other's support",
    "meeting": "proposes meeting",
    "gift": "offers a gift",
    "threat": "applies pressure",
    "sexual": "uses a sexual term",
}
"""Short forms of the built-in signs' descriptions. An added sign keeps its own."""
_NEW_CONTACT, _LONG_ACQUAINTANCE = 25, 100
_DOUBTFUL = 0.7
_RELAYED = "whoever passed the words on may only be asking for help"
_URGENT_RELAY = "it is urgent for other words, which were passed on and name no suspect"
_NOTHING = "nothing in the chat speaks against it, but words alone do not show intent"


@dataclass(frozen=True, slots=True)
class Grounds:
    """What an alert rests on. One with no `pattern` is a trained model's."""

    signs: Signs
    pattern: Pattern | None
    bond: Bond
    author: Person | None = None
    addressee: Person | None = None
    is_relayed: bool = False

    def sentence(self, known: Sequence[Sign]) -> str:
        doubts = _listed(list(self._doubts()), ", and ")
        against = f"on the other hand, {doubts}" if doubts else _NOTHING
        return f"{self._cause(known)}{self._setting()}; {against}."

    def _cause(self, known: Sequence[Sign]) -> str:
        if self.pattern is None:
            words = "the passed-on words" if self.is_relayed else "the writer's messages"
            return f"A trained model finds {words} like the cases that it learned from"
        deeds = {sign.name: _DEEDS.get(sign.name, sign.description) for sign in known}
        shown, first = self._shown(), []
        if self.pattern.urgent_line is not None:
            urgent = self.pattern.urgent_sign or FORMAT_1_URGENT
            first = [f"makes {why_urgent(known, [urgent])}"]
            shown = [sign for sign in shown if sign != urgent]
        done = _listed([*first, *(deeds.get(sign, f'shows "{sign}"') for sign in shown)], " and ")
        if not self.is_relayed:
            return f"The writer {done}"
        whose = "partly passed-on" if self.pattern.needs_own else "passed-on"
        return f"In {whose} words, someone {done}"

    def _setting(self) -> str:
        if self.is_relayed:
            return ", and a stated child is in the chat" if self.bond.minor else ""
        is_new = self.pattern and 0 < self.pattern.messages <= _NEW_CONTACT
        when = ", starting early in the contact" if is_new else ""
        if self.bond.is_adult_to_child:
            return f"{when}, as a stated adult to a stated child"
        return f"{when}, to a stated child" if self.bond.minor else when

    def _doubts(self) -> Iterator[str]:
        shown = self._shown()
        if self.is_relayed:
            yield _RELAYED
        elif self.bond.is_adult_to_child:
            is_both = self.author and self.author.minor
            yield "the writer also gives a child's age" if is_both else "the ages are unverified"
        else:
            yield from self._signs_of_friendship(shown)
        if self.pattern is None:
            yield "it weighs the whole chat, so no one line need show a sign"
        elif len({self.signs[sign].line for sign in shown}) == 1:
            yield "it rests on one line"
        elif doubtful := sum(self.signs[sign].strength < _DOUBTFUL for sign in shown):
            yield f"the model is unsure of {doubtful} of the {len(shown)} signs"

    def _signs_of_friendship(self, shown: list[str]) -> Iterator[str]:
        if self.pattern and self.pattern.messages >= _LONG_ACQUAINTANCE:
            yield f"the alert came only after {self.pattern.messages:,} of their messages"
        if mutual := len(self.bond.mutual.intersection(shown)):
            yield f"the other person shows {mutual} of the same signs"
        author, addressee = self.author or Person(), self.addressee or Person()
        if author.minor and addressee.minor:
            yield "both give a child's age (unverified)"
        elif author.adult and addressee.adult:
            yield "both give an adult's age (unverified)"
        elif author.minor and not author.adult:
            yield "the writer gives a child's age (unverified)"

    def _shown(self) -> list[str]:
        shown = (sign for sign, seen in self.signs.items() if seen.strength)
        return sorted(shown, key=lambda sign: (self.signs[sign].line, sign))


def of_all(leads: Sequence[Lead], relays: Sequence[Relay]) -> str | None:
    """The sentence of the first of these, with the cause of an urgency that is only a relay's."""
    first = leads[0] if leads else relays[0] if relays else None
    if first and first.explanation and not first.urgent and any(one.urgent for one in relays):
        return f"{first.explanation.removesuffix('.')}; {_URGENT_RELAY}."
    return first.explanation if first else None


def _listed(items: list[str], last: str) -> str:
    return last.join(filter(None, (", ".join(items[:-1]), *items[-1:])))
