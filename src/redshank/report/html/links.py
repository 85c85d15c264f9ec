"""The HTML report of `redshank link`: each group's graph, timeline and evidence."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, TextIO

from redshank.links import CAUTION, Group, Hub, Key, Links, TextSet
from redshank.links.days import Days
from redshank.links.records import Record, RecordPassage
from redshank.readers.account import Account
from redshank.report.html.links_excerpts import around, shared_wording
from redshank.report.html.page import write_page
from redshank.report.terminal.links import notes

MAX_VIEWS = 5_000
"""Groups in one page, and as many sets of similar text. The largest are kept."""

MAX_HUB_EXAMPLES = 200
"""A hub's records that come with their text. The rest are listed by id."""


def write_report(
    stream: TextIO, links: Links, account: Account | None = None, date_order: str | None = None
) -> None:
    account = account or Account()
    text_sets = links.loose_text_sets()
    subjects: list[Group | TextSet | Hub] = [
        *links.groups[:MAX_VIEWS],
        *text_sets[:MAX_VIEWS],
        *links.hubs[:MAX_VIEWS],
    ]
    days = Days(links.records, date_order)
    write_page(
        stream,
        "links.html",
        styles=["links.css"],
        scripts=["links-graph.js", "links-timeline.js", "links-detail.js", "links-list.js"],
        caution=CAUTION,
        totals={
            "Records": len(links.records),
            "Linked": len(links.group_of),
            "Groups": len(links.groups),
            "Similar texts": len(text_sets),
            "Hubs": len(links.hubs),
        },
        seeds=[str(key) for key in links.seeds],
        notes=[text[0].upper() + text[1:] for text in notes(links)],
        omitted=len(links.groups) + len(text_sets) + len(links.hubs) - len(subjects),
        problems=[str(problem) for problem in account.problems],
        overviews=(_overview(links, subject) for subject in subjects),
        views=(_View(links, days).of(subject) for subject in subjects),
    )


def _overview(links: Links, subject: Group | TextSet | Hub) -> dict[str, Any]:
    if isinstance(subject, Group):
        kind, name, keys = "group", f"Group {subject.number}", list(subject.evidence)
        numbers = subject.records
    elif isinstance(subject, TextSet):
        kind, name, keys, numbers = "text", f"Similar text {subject.name}", [], list(subject.pairs)
    else:
        kind, name, keys, numbers = "hub", "Hub", [subject.key], subject.records
    return {
        "kind": kind,
        "name": name,
        "size": len(numbers),
        "values": [str(key) for key in keys],
        "ids": links.ids(numbers),
        "reason": subject.reason if isinstance(subject, Hub) else None,
    }


@dataclass(slots=True)
class _View:
    """A graph of records and values. Each edge joins one of each, and carries its excerpts."""

    links: Links
    days: Days
    positions: dict[int, int] = field(default_factory=dict)
    values: list[dict[str, Any]] = field(default_factory=list)
    edges: list[dict[str, Any]] = field(default_factory=list)

    def of(self, subject: Group | TextSet | Hub) -> dict[str, Any]:
        ambiguous_before = self.days.ambiguous
        if isinstance(subject, Group):
            for key, numbers in subject.evidence.items():
                self._add_contact(key, numbers, subject.evidence)
            for numbers in self.links.text_sets_in(subject).values():
                self._add_text(self.links.text_set_of[numbers[0]], numbers)
        elif isinstance(subject, TextSet):
            self._add_text(subject, list(subject.pairs))
        else:
            self._add_contact(subject.key, subject.records[:MAX_HUB_EXAMPLES], {subject.key: []})
        return {
            "records": [self._record(number) for number in self.positions],
            "values": self.values,
            "edges": self.edges,
            "ambiguous": self.days.ambiguous > ambiguous_before,
        }

    def _add_contact(self, key: Key, numbers: Sequence[int], linking: dict[Key, list[int]]) -> None:
        self.values.append({"kind": key.kind, "label": key.value, "seed": key in self.links.seeds})
        for number in numbers:
            record = self.links.records[number]
            excerpts = [
                {**self._place(record, passage), "pieces": around(passage, mark, linking)}
                for passage, mark in record.mentions(key)
            ]
            self._add_edge(number, excerpts)

    def _add_text(self, text_set: TextSet, numbers: Sequence[int]) -> None:
        elsewhere = len(text_set.pairs) - len(numbers)
        self.values.append(
            {"kind": "similar text", "label": text_set.name, "weak": True, "elsewhere": elsewhere}
        )
        for number in numbers:
            record = self.links.records[number]
            match, similarity = text_set.pairs[number]
            other = self.links.records[match]
            excerpt = {
                **self._place(record, record.passages[0]),
                "where": f"{similarity:.0%} like {other.id}",
                "pieces": shared_wording(record.passages[0], other.passages[0]),
            }
            self._add_edge(number, [excerpt])

    def _add_edge(self, number: int, excerpts: list[dict[str, Any]]) -> None:
        position = self.positions.setdefault(number, len(self.positions))
        self.edges.append({"record": position, "value": len(self.values) - 1, "excerpts": excerpts})

    def _place(self, record: Record, passage: RecordPassage) -> dict[str, Any]:
        line = passage.line and f"{passage.conversation}, line {passage.line}"
        if passage.earlier is not None:
            line = f"{line}, before an edit"
        day = self.days.of(record, passage)
        return _given(day=day, date=None if day else passage.date, where=line or passage.field)

    def _record(self, number: int) -> dict[str, Any]:
        record, group = self.links.records[number], self.links.group_of.get(number)
        return _given(
            id=record.id,
            kind=record.kind,
            source=record.url or record.source,
            group=group and group.number,
            steps=self.links.steps.get(number),
        )


def _given(**values: Any) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value is not None}
