"""Scanning in bounded memory, however many messages and conversations there are."""

from collections.abc import Iterable, Iterator
from typing import Any

from redshank.chat.deciders.protocol import Step
from redshank.chat.monitor import Monitor
from redshank.records import Message, Source
from redshank.scanning.findings import Findings, placed_steps
from redshank.scanning.ranking import entry_of
from redshank.scratch import Entry, Shelf, packed_message, text_key

Placed = tuple[int, tuple[Message, Source]]
"""A message and its source, with a number that rises through the input."""

OPEN_CONVERSATIONS = 5_000
FINDINGS_IN_MEMORY = 20_000


def scan_entries(placed: Iterable[Placed], monitor: Monitor) -> Iterator[Entry]:
    """Entries for a Ranking, with the results that `scan_messages` gives.

    The first conversations are scanned as they come. Any others wait on disk, where sorting brings
    each one's messages together. That costs far less than swapping their state in and out.
    """
    with Shelf[Any]() as waiting, Shelf[Any]() as shelf:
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

        scan = _Scan(monitor, shelf)
        for place, step, source in placed_steps(early(), monitor):
            scan.add(place, step, source)
        late = ((at, (Message(*row), sources[file])) for at, row, file in waiting)
        for place, step, source in placed_steps(late, monitor):
            if step.message.conversation not in scan.open:
                yield from scan.finish()
            scan.add(place, step, source)
        yield from scan.finish()


class _Scan:
    """The open conversations. Their findings move to `shelf` whenever there are too many."""

    def __init__(self, monitor: Monitor, shelf: Shelf[Any]) -> None:
        self.open: dict[str, Findings] = {}
        self._monitor = monitor
        self._shelf = shelf
        self._held = 0

    def add(self, place: int, step: Step, source: Source) -> None:
        if (findings := self.open.get(step.message.conversation)) is None:
            findings = self.open[step.message.conversation] = Findings(place)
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
            assessment = self._monitor.assessment(key)
            self._monitor.forget(key)
            yield entry_of(findings.result(assessment), findings.first)
        self._held = 0
