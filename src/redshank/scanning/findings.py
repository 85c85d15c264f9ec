"""What a scan finds in one conversation on the way, beside the monitor's own bounded state."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, fields
from itertools import tee
from typing import Any, TypeVar

import msgspec

from redshank.chat.deciders.protocol import Step
from redshank.chat.monitor import Monitor
from redshank.records import Assessment, Contact, MarkedLine, Message, Part, ScanResult, Source
from redshank.scratch import Shelf

Origin = TypeVar("Origin")
_Lists = tuple[list[MarkedLine], list[Contact], list[tuple[int, float]]]


def placed_steps(
    placed: Iterable[tuple[int, tuple[Message, Origin]]], monitor: Monitor
) -> Iterator[tuple[int, Step, Origin]]:
    """`monitor.steps`, with each message's place and source, although the monitor reads ahead."""
    ahead, behind = tee(placed)
    steps = monitor.steps(message for _, (message, _) in ahead)
    for step, (place, (_, source)) in zip(steps, behind, strict=True):
        yield place, step, source


@dataclass(slots=True)
class Findings:
    """Gathers a conversation's steps into its result.

    `first` is the place in the input of its first message. The lists grow with the messages, so
    `shelve` can move them to disk. `withdrawn` then has the shelved contacts that were replaced.
    """

    first: int = 0
    sources: dict[str, Source] = field(default_factory=dict)
    names: dict[str, str] = field(default_factory=dict)
    risk: float = 0.0
    lines: list[MarkedLine] = field(default_factory=list)
    contacts: dict[tuple[Part, int | None], Contact] = field(default_factory=dict)
    risk_steps: list[tuple[int, float]] = field(default_factory=list)
    is_shelved: bool = False
    withdrawn: set[Part] = field(default_factory=set)

    def add(self, step: Step, source: Source | None) -> int:
        """Keep what `step` found, and give the number of new findings."""
        message, added = step.message, len(step.contacts)
        if source is not None:
            self.sources[source.file] = source
        if message.author_name:
            self.names[message.author] = message.author_name
        if step.signs:
            marks = step.signs, step.relayed_signs, dict(step.rules)
            self.lines.append(MarkedLine(step.line, message.author, *marks))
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
        """The result with its final `assessment`. Anything shelved must be taken back first."""
        named = {line.author for line in self.lines} | {lead.toward for lead in assessment.leads}
        named |= {relay.by for relay in assessment.relays}
        return ScanResult(
            **{item.name: getattr(assessment, item.name) for item in fields(assessment)},
            sources=tuple(self.sources.values()),
            lines=tuple(self.lines),
            contacts=tuple(self.contacts.values()),
            names={key: name for key, name in self.names.items() if key in named},
            risk_steps=tuple(self.risk_steps),
        )

    def shelve(self, shelf: Shelf[Any]) -> None:
        """Move the lists to `shelf`."""
        if any(lists := (self.lines, list(self.contacts.values()), self.risk_steps)):
            shelf.add((self.first,), msgspec.to_builtins(lists))
            self.lines, self.contacts, self.risk_steps, self.is_shelved = [], {}, [], True

    def take_back(self, shelf: Shelf[Any]) -> None:
        """Make the lists whole again."""
        self.shelve(shelf)
        for values in shelf.under((self.first,)):
            lines, contacts, risk_steps = msgspec.convert(values, _Lists)
            self.lines += lines
            self.contacts |= {(contact.place, contact.earlier): contact for contact in contacts}
            self.risk_steps += risk_steps
        for place in self.withdrawn:
            self.contacts.pop((place, None), None)
