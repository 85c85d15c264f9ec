"""Scans recorded chats: replays them through a monitor, and keeps what it finds on the way."""

import os
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, fields
from typing import Any

from redshank.chat.model import ChatModel
from redshank.chat.monitor import Monitor, Step
from redshank.readers import Reading, ReadOptions
from redshank.records import (
    Assessment,
    Contact,
    MarkedLine,
    Message,
    Part,
    ScanResult,
    Source,
    by_priority,
)


@dataclass(slots=True)
class _Findings:
    sources: dict[int, Source] = field(default_factory=dict)
    lines: list[MarkedLine] = field(default_factory=list)
    contacts: dict[Part, Contact] = field(default_factory=dict)
    names: dict[str, str] = field(default_factory=dict)
    risk_steps: list[tuple[int, float]] = field(default_factory=list)

    def add(self, step: Step, source: Source | None) -> None:
        message = step.message
        if source is not None:
            self.sources[id(source)] = source
        if message.author_name:
            self.names[message.author] = message.author_name
        if step.signs:
            self.lines.append(MarkedLine(step.line, message.author, step.signs))
        if step.replaces:
            self.contacts.pop(step.replaces, None)
        for contact in step.contacts:
            self.contacts[contact.place] = contact
        if step.risk != (self.risk_steps[-1][1] if self.risk_steps else 0):
            self.risk_steps.append((step.line, step.risk))

    def result(self, assessment: Assessment) -> ScanResult:
        named = {line.author for line in self.lines} | {lead.toward for lead in assessment.leads}
        return ScanResult(
            **{item.name: getattr(assessment, item.name) for item in fields(assessment)},
            sources=tuple(self.sources.values()),
            lines=tuple(self.lines),
            contacts=tuple(self.contacts.values()),
            names={key: name for key, name in self.names.items() if key in named},
            risk_steps=tuple(self.risk_steps),
        )


def scan_messages(
    sourced: Iterable[tuple[Message, Source | None]], monitor: Monitor
) -> list[ScanResult]:
    """One result for each conversation, the highest risk first."""
    waiting: deque[Source | None] = deque()

    def messages() -> Iterator[Message]:
        for message, source in sourced:
            waiting.append(source)
            yield message

    findings: defaultdict[str, _Findings] = defaultdict(_Findings)
    for step in monitor.steps(messages()):
        findings[step.message.conversation].add(step, waiting.popleft())
    results = [found.result(monitor.assessment(key)) for key, found in findings.items()]
    return sorted(results, key=by_priority)


def scan(
    *paths: str | os.PathLike[str],
    model: ChatModel | str | os.PathLike[str] | None = None,
    region: str = "US",
    **options: Any,
) -> list[ScanResult]:
    """Scan the chats in files and folders, and rank them by risk.

    Raises InputError if any input cannot be read. `options` are the fields of ReadOptions.
    """
    reading = Reading(paths, ReadOptions(**options))
    return scan_messages(reading.strictly_with_sources(), Monitor(model, region=region))
