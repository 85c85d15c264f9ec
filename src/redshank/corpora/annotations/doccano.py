"""Pre-annotations in the layout that Doccano imports into a sequence labelling project."""

import json
from collections.abc import Iterable, Sequence
from typing import TextIO

from redshank.corpora.annotations.offsets import Ruler, check_unit
from redshank.corpora.files import Say, silent
from redshank.records import Document, Entity
from redshank.text import counted


def write_doccano(
    stream: TextIO,
    drafts: Iterable[tuple[Document, Sequence[Entity], float]],
    offsets: str = "utf16",
    say: Say = silent,
) -> None:
    """Write each document with its entities, in rising order of certainty."""
    check_unit(offsets)
    lines, empty = [], 0
    for document, entities, certainty in drafts:
        if not document.text.strip():
            empty += 1
            continue
        # Doccano's PostgreSQL cannot store NUL, and makes a table of the rows: all have each key.
        text = document.text.replace("\0", "\ufffd")
        label = _spans(Ruler(text, offsets), entities)
        row = {"id": document.id, "text": text, "label": label, "certainty": round(certainty, 4)}
        # Doccano guesses a file's encoding, and cannot misread ASCII.
        lines.append((certainty, json.dumps(row) + "\n"))
    stream.writelines(line for _, line in sorted(lines, key=lambda pair: pair[0]))
    if empty:
        say(f"left out {counted(empty, 'document')} with no text, which Doccano would refuse.")


def _spans(ruler: Ruler, entities: Sequence[Entity]) -> list[tuple[int, int, str]]:
    spans: list[tuple[int, int, str]] = []
    for entity in entities:
        start, end = ruler.offsets(entity.start, entity.end)
        # Neighbours can share a grapheme, and Doccano drops spans that overlap.
        start = max(start, spans[-1][1]) if spans else start
        if start < end:
            spans.append((start, end, entity.type))
    return spans
