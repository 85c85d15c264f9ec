"""Scanning in bounded memory, however many messages and conversations there are."""

from collections.abc import Iterable, Iterator
from typing import Any

import msgspec

from redshank.accounts.presence import Ledger, Presence
from redshank.accounts.sightings import FEW, sighting_of
from redshank.chat.deciders.protocol import Step
from redshank.chat.evidence.conversation import Conversation
from redshank.chat.monitor import Monitor
from redshank.records import Assessment, Message, Source
from redshank.scanning.accounts import presence_entry
from redshank.scanning.findings import Findings, placed_steps
from redshank.scanning.ranking import entry_of
from redshank.scratch import Entry, Shelf, packed_message, text_key

Placed = tuple[int, tuple[Message, Source]]
"""A message and its source, with a number that rises through the input."""

OPEN_CONVERSATIONS = 5_000
FINDINGS_IN_MEMORY = 20_000
ENCOUNTERS_IN_MEMORY = 100_000


def scan_entries(
    placed: Iterable[Placed], monitor: Monitor, *, by_account: bool = False
) -> Iterator[Entry]:
    """Entries for a Ranking, with the results that `scan_messages` gives. `by_account` adds
    the entries that an AccountRanking gathers.

    The first conversations are scanned as they come. Any others wait on disk, where sorting brings
    each one's messages together. That costs far less than swapping their state in and out.
    """
    with Shelf[Any]() as waiting, Shelf[Any]() as shelf, Shelf[Any]() as parts:
        sources: dict[str, Source] = {}
        admitted: set[str] = set()

        def early() -> Iterator[Placed]:
            for item in placed:
                place, (message, source) = item
                if message.conversation in admitted or len(admitted) < OPEN_CONVERSATIONS:
                    admitted.add(message.conversation)
                    yield item
                else:
                    sources[source.file] = source
                    row = place, packed_message(message), source.file
                    waiting.add((text_key(message.conversation),), row)

        scan = _Scan(monitor, shelf, _Ledgers(monitor, parts) if by_account else None)
        for place, step, source in placed_steps(early(), monitor):
            scan.add(place, step, source)
        late = ((at, (Message(*row), sources[file])) for at, row, file in waiting)
        for place, step, source in placed_steps(late, monitor):
            if step.message.conversation not in scan.open:
                yield from scan.finish()
            scan.add(place, step, source)
        yield from scan.finish()


class _Ledgers:
    """The open conversations' presences. A group's move to `shelf` when there may be too many."""

    def __init__(self, monitor: Monitor, shelf: Shelf[Any]) -> None:
        self._monitor = monitor
        self._shelf = shelf
        self._open: dict[int, Ledger] = {}
        self._shelved: set[int] = set()
        self._held = 0

    def add(self, first: int, step: Step) -> None:
        if (ledger := self._open.get(first)) is None:
            ledger = self._open[first] = Ledger(step.message.conversation)
        sighting = sighting_of(step, self._monitor)
        ledger.add(sighting)
        self._held += not sighting.is_pair
        if self._held > ENCOUNTERS_IN_MEMORY:
            self._shelve()

    def finish(self, first: int, assessment: Assessment, chat: Conversation) -> Iterator[Entry]:
        ledger = self._open.pop(first)
        for values in self._shelf.under((first,)) if first in self._shelved else ():
            presence = msgspec.convert(values, Presence)
            presence.assessed = assessment.assessed
            yield presence_entry(presence, first)
        ledger.conclude(assessment, lambda: chat, self._monitor.model.policy)
        for presence in ledger.presences.values():
            yield presence_entry(presence, first)

    def _shelve(self) -> None:
        for first, ledger in self._open.items():
            # A chat of few stays, since whom its lines were for may yet change.
            if len(self._monitor.evidence(ledger.conversation).people.members) > FEW:
                self._shelved.add(first)
                for presence in ledger.presences.values():
                    self._shelf.add((first,), msgspec.to_builtins(presence))
                ledger.presences.clear()
        self._held = 0


class _Scan:
    """The open conversations. Their findings move to `shelf` whenever there are too many."""

    def __init__(self, monitor: Monitor, shelf: Shelf[Any], ledgers: _Ledgers | None) -> None:
        self.open: dict[str, Findings] = {}
        self._ledgers = ledgers
        self._monitor = monitor
        self._shelf = shelf
        self._held = 0

    def add(self, place: int, step: Step, source: Source) -> None:
        if (findings := self.open.get(step.message.conversation)) is None:
            findings = self.open[step.message.conversation] = Findings(place)
        if self._ledgers:
            self._ledgers.add(findings.first, step)
        self._held += findings.add(step, source)
        if self._held > FINDINGS_IN_MEMORY:
            for findings in self.open.values():
                findings.shelve(self._shelf)
            self._held = 0

    def finish(self) -> Iterator[Entry]:
        """End every open conversation."""
        for key in list(self.open):
            findings = self.open.pop(key)
            if findings.is_shelved:
                findings.take_back(self._shelf)
            assessment, chat = self._monitor.assessment(key), self._monitor.evidence(key)
            self._monitor.forget(key)
            yield entry_of(findings.result(assessment), findings.first)
            if self._ledgers:
                yield from self._ledgers.finish(findings.first, assessment, chat)
        self._held = 0
