"""What a scan finds in one conversation on the way, beside the monitor's own bounded state."""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, fields, replace
from typing import Any, TypeVar

from redshank.chat.deciders.protocol import Step
from redshank.chat.monitor import Monitor
from redshank.output import json_line
from redshank.records import Assessment, Contact, MarkedLine, Message, Part, ScanResult, Source
from redshank.scratch import Shelf

Origin = TypeVar("Origin")
Records = list[dict[str, Any]] | list[tuple[int, float]]

_GROWING = ("lines", "contacts", "risk_steps")


def placed_steps(
    placed: Iterable[tuple[int, tuple[Message, Origin]]], monitor: Monitor
) -> Iterator[tuple[int, Step, Origin]]:
    """`monitor.steps`, with each message's place and source, although the monitor reads ahead."""
    ahead: deque[tuple[int, tuple[Message, Origin]]] = deque()

    def messages() -> Iterator[Message]:
        for item in placed:
            ahead.append(item)
            yield item[1][0]

    for step in monitor.steps(messages()):
        place, (_, source) = ahead.popleft()
        yield place, step, source


@dataclass(slots=True)
class Findings:
    """`first` is the place in the input of the conversation's first message.

    The lists grow with the messages, so `shelve` can move them to disk. `outline` then keeps the
    lines that first showed a sign, and `withdrawn` the shelved contacts that were later replaced.
    """

    first: int = 0
    sources: dict[str, Source] = field(default_factory=dict)
    names: dict[str, str] = field(default_factory=dict)
    risk: float = 0.0
    lines: list[MarkedLine] = field(default_factory=list)
    contacts: dict[tuple[Part, int | None], Contact] = field(default_factory=dict)
    risk_steps: list[tuple[int, float]] = field(default_factory=list)
    is_shelved: bool = False
    shelved_authors: set[str] = field(default_factory=set)
    outline: dict[str, MarkedLine] = field(default_factory=dict)
    withdrawn: set[Part] = field(default_factory=set)

    def add(self, step: Step, source: Source | None) -> int:
        """Gives the number of new findings."""
        message, added = step.message, len(step.contacts)
        if source is not None:
            self.sources[source.file] = source
        if message.author_name:
            self.names[message.author] = message.author_name
        if step.signs:
            self.lines.append(MarkedLine(step.line, message.author, step.signs, step.relayed_signs))
            added += 1
        if step.replaces and self.contacts.pop((step.replaces, None), None) is None:
            self.withdrawn.add(step.replaces)
        for contact in step.contacts:
            self.contacts[contact.place, contact.earlier] = contact
        if step.risk != self.risk:
            self.risk = step.risk
            self.risk_steps.append((step.line, step.risk))
            added += 1
        return added

    def result(self, assessment: Assessment) -> ScanResult:
        """Once anything is shelved, its lists are not whole: see `json_pieces`."""
        named = {line.author for line in self.lines} | {lead.toward for lead in assessment.leads}
        named |= self.shelved_authors | {relay.by for relay in assessment.relays}
        return ScanResult(
            **{item.name: getattr(assessment, item.name) for item in fields(assessment)},
            sources=tuple(self.sources.values()),
            lines=tuple(self.lines),
            contacts=tuple(self.contacts.values()),
            names={key: name for key, name in self.names.items() if key in named},
            risk_steps=tuple(self.risk_steps),
        )

    def shelve(self, shelf: Shelf[Records]) -> None:
        for line in self.lines:
            self.shelved_authors.add(line.author)
            for sign in line.signs:
                self.outline.setdefault(sign, line)
        lines = [line.to_dict() for line in self.lines]
        contacts = [contact.to_dict() for contact in self.contacts.values()]
        for name, records in zip(_GROWING, (lines, contacts, self.risk_steps), strict=True):
            if records:
                shelf.add((self.first, name), records)  # type: ignore[arg-type]
                self.is_shelved = True
        self.lines, self.contacts, self.risk_steps = [], {}, []

    def outlined(self, result: ScanResult) -> ScanResult:
        """`result` with enough of the shelved lines to name every sign."""
        return replace(result, lines=tuple(dict.fromkeys(self.outline.values())))

    def json_pieces(self, result: ScanResult, shelf: Shelf[Records]) -> Iterator[str]:
        """The whole result's line of JSON, in pieces. Call it with everything shelved."""
        for number, (name, value) in enumerate(result.to_dict().items()):
            yield f'{", " if number else "{"}"{name}": '
            if name in _GROWING:
                lists: Iterable[Any] = shelf.under((self.first, name))
                yield from _array(map(self._standing, lists) if name == "contacts" else lists)
            else:
                yield json_line(value)[:-1]
        yield "}\n"

    def _standing(self, contacts: list[dict[str, Any]]) -> list[dict[str, Any]]:
        return [
            contact
            for contact in contacts
            if "earlier" in contact
            or Part(contact["line"], contact["start"], contact["end"]) not in self.withdrawn
        ]


def _array(lists: Iterable[Records]) -> Iterator[str]:
    yield "["
    for number, records in enumerate(filter(None, lists)):
        yield ", " * bool(number) + json_line(records)[1:-2]
    yield "]"
