"""The text behind an edge, and no more of a record than that."""

import re
from collections.abc import Container, Sequence

from redshank.links.records import ContactMark, Key, RecordPassage
from redshank.links.similar import shared_spans
from redshank.report.html.page import TextSpan, cut

CONTEXT = 50
"""Characters shown on each side of a contact, enough to judge whether it was read rightly."""

MAX_SHARED_WORDING = 600

PLAIN, MARKED, WITHHELD = 0, 1, 2
Pieces = list[tuple[str, int]]

_GAP = ("…", WITHHELD)


def around(passage: RecordPassage, mark: ContactMark, linking: Container[Key | None]) -> Pieces:
    """The mention in its context, without any contact that is not in `linking`."""
    text = passage.text
    start, end = max(0, mark.start - CONTEXT), min(len(text), mark.end + CONTEXT)
    if start and (space := re.search(r"\s+", text[start : mark.start])):
        start += space.end()
    if end < len(text) and (space := re.search(r"\s+\S*\Z", text[mark.end : end])):
        end = mark.end + space.start()
    spans = [
        TextSpan(
            max(each.start, start) - start,
            min(each.end, end) - start,
            MARKED if each == mark else WITHHELD,
        )
        for each in passage.marks
        if each.end > start and each.start < end and (each == mark or each.key not in linking)
    ]
    pieces = [
        ("[other contact]" if kind == WITHHELD else piece, kind or PLAIN)
        for piece, kind in cut(text[start:end], spans)
    ]
    return [_GAP] * bool(start) + pieces + [_GAP] * (end < len(text)) if text else []


def shared_wording(passage: RecordPassage, other: RecordPassage) -> Pieces:
    """What two near duplicates have in common. All else, contacts included, is a gap."""
    pieces: Pieces = []
    position, room = 0, MAX_SHARED_WORDING
    for start, end in _without(shared_spans(passage, other), passage.marks):
        if room <= 0:
            break
        end = min(end, start + room)
        pieces += [_GAP] * bool(start) + [(passage.text[start:end], MARKED)]
        position, room = end, room - (end - start)
    return pieces + [_GAP] * bool(re.search(r"\w", passage.text[position:]))


def _without(
    spans: Sequence[tuple[int, int]], marks: Sequence[ContactMark]
) -> list[tuple[int, int]]:
    kept = []
    for start, end in spans:
        for mark in sorted(marks, key=lambda mark: mark.start):
            if mark.end > start and mark.start < end:
                kept.append((start, mark.start))
                start = mark.end
        kept.append((start, end))
    return [(start, end) for start, end in kept if start < end]
