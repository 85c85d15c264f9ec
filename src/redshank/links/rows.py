"""Links as JSON objects and as CSV. Both hold the linking evidence, and no other text."""

import csv
import re
from collections.abc import Iterator, Sequence
from typing import Any, TextIO

from redshank.links.groups import Group, Links, TextSet
from redshank.links.records import CAUTION, Key, Record
from redshank.output import printable

_COLUMNS = (
    *("link", "group", "record", "kind", "type", "platform", "value", "written", "start", "end"),
    *("field", "conversation", "line", "similar_to", "similarity", "date", "source", "url", "note"),
    "earlier",
)
# Where the list separator is a semicolon, a spreadsheet starts a new cell after each one.
_FORMULA_START = re.compile(r"(^|;)(?=[\s\"]*[-=+@＝＋－＠])")
_READ_AS_NUMBER = re.compile(r"0\d+|\d{12,}|\d+[eE]\d+")


def group_rows(links: Links) -> Iterator[dict[str, Any]]:
    return (_group_row(links, group) for group in links.groups)


def text_set_rows(links: Links) -> Iterator[dict[str, Any]]:
    for text_set in links.text_sets:
        ids = links.ids(text_set.pairs)
        evidence = {"type": "similar_text", "records": ids, "pairs": list(_pairs(links, text_set))}
        yield {"group": text_set.name, "records": ids, "evidence": [evidence], "note": CAUTION}


def hub_rows(links: Links) -> Iterator[dict[str, Any]]:
    for hub in links.hubs:
        carriers = links.ids(hub.records)
        yield {"hub": _key(hub.key), "reason": hub.reason, "found_on": carriers, "note": CAUTION}


def write_csv(stream: TextIO, links: Links) -> None:
    """Write a row for each mention of a linking value or hub, and for each near duplicate."""
    stream.write("\ufeff")  # Without it Excel reads UTF-8 as a legacy code page.
    writer = csv.writer(stream)
    writer.writerow(_COLUMNS)
    for row in _csv_rows(links):
        row["note"] = CAUTION
        writer.writerow([spreadsheet_cell(row.get(column)) for column in _COLUMNS])


def _group_row(links: Links, group: Group) -> dict[str, Any]:
    row: dict[str, Any] = {
        "group": group.number,
        "records": links.ids(group.records),
        "evidence": [
            {
                **_key(key),
                "records": links.ids(numbers),
                "mentions": [each for n in numbers for each in _mentions(links.records[n], key)],
            }
            for key, numbers in group.evidence.items()
        ],
        "similar_text": [
            {
                "set": name,
                "records": links.ids(numbers),
                "elsewhere": len(links.text_set_of[numbers[0]].pairs) - len(numbers),
            }
            for name, numbers in links.text_sets_in(group).items()
        ],
    }
    if links.seeds:
        row["steps"] = {links.records[number].id: links.steps[number] for number in group.records}
    return {**row, "note": CAUTION}


def _key(key: Key) -> dict[str, str]:
    return {name: value for name, value in key._asdict().items() if value}


def _mentions(record: Record, key: Key) -> Iterator[dict[str, Any]]:
    for passage, mark in record.mentions(key):
        mention = {
            "record": record.id,
            "start": mark.start,
            "end": mark.end,
            "written": passage.text[mark.start : mark.end] or None,
            "field": passage.field,
            "conversation": passage.conversation,
            "line": passage.line,
            "earlier": passage.earlier,
            "date": passage.date,
            "source": passage.source or record.source or None,
            "url": record.url,
        }
        yield {name: value for name, value in mention.items() if value is not None}


def _pairs(links: Links, text_set: TextSet) -> Iterator[dict[str, Any]]:
    for number, (other, similarity) in text_set.pairs.items():
        record, similar_to = links.ids((number, other))
        yield {"record": record, "similar_to": similar_to, "similarity": similarity}


def _csv_rows(links: Links) -> Iterator[dict[str, Any]]:
    def mentions(key: Key, numbers: Sequence[int], **shared: Any) -> Iterator[dict[str, Any]]:
        for number in numbers:
            record = links.records[number]
            for mention in _mentions(record, key):
                yield {**shared, "kind": record.kind, **_key(key), **mention}

    for group in links.groups:
        for key, numbers in group.evidence.items():
            yield from mentions(key, numbers, link="contact", group=group.number)
    for text_set in links.text_sets:
        for number, pair in zip(text_set.pairs, _pairs(links, text_set), strict=True):
            record = links.records[number]
            yield {
                **pair,
                "link": "similar text (weaker)",
                "group": text_set.name,
                "kind": record.kind,
                "date": record.passages[0].date,
                "source": record.source,
                "url": record.url,
            }
    for hub in links.hubs:
        yield from mentions(hub.key, hub.records, link="hub (not a link)")


def spreadsheet_cell(value: object) -> object:
    """Escape a cell with an apostrophe, so that it cannot run as a formula or lose digits."""
    if not isinstance(value, str):
        return value
    if _READ_AS_NUMBER.fullmatch(value):
        return f"'{value}"
    return _FORMULA_START.sub(r"\1'", printable(value))
