"""A tagger's errors as one page, each in the text around it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple, TextIO

from redshank.corpora.annotations.labelled_text import LabelledText
from redshank.evaluate.entities import EntityScores, Match
from redshank.records import Entity
from redshank.report.html.page import TextSpan, cut, write_page
from redshank.report.terminal.entities import scores_table
from redshank.text import counted

MOST_ERRORS = 5_000
_CONTEXT = 60
_LONGEST_EXCERPT = 600
_WRONG_VALUE = "wrong value"


class _Error(NamedTuple):
    """One error. `rows` has the gold and the predicted reading of its excerpt, in pieces."""

    id: str
    kind: str
    entity: Entity
    rows: dict[str, list[tuple[str, Entity | None]]]


def write_errors(
    stream: TextIO,
    source: str,
    gold: Sequence[LabelledText],
    scores: EntityScores,
    notes: Sequence[str] = (),
) -> None:
    total = sum(_kind(match) is not None for matches in scores.matches for match in matches)
    errors = list(islice(_errors(gold, scores), MOST_ERRORS))
    if total > len(errors):
        notes = [*notes, f"The page shows the first {len(errors):,} of {total:,} errors."]
    write_page(
        stream,
        "entity-errors.html",
        styles=["evaluation.css", "entity-errors.css"],
        scripts=["entity-errors.js"],
        subtitle=f"{source}: {counted(len(gold), 'text')}",
        notes=notes,
        table=scores_table(scores),
        errors=errors,
        filters={
            "kind": Counter(error.kind for error in errors).most_common(),
            "label": Counter(error.entity.type for error in errors).most_common(),
        },
    )


def _kind(match: Match) -> str | None:
    outcome, gold, predicted = match
    if outcome != "correct":
        return outcome
    assert gold
    assert predicted
    return _WRONG_VALUE if gold.value and predicted.value not in (None, gold.value) else None


def _errors(gold: Sequence[LabelledText], scores: EntityScores) -> Iterator[_Error]:
    for text, matches in zip(gold, scores.matches, strict=True):
        sides = {"Gold": text.entities, "Predicted": [m.predicted for m in matches if m.predicted]}
        for match in matches:
            if kind := _kind(match):
                own = [entity for entity in match[1:] if isinstance(entity, Entity)]
                start, end = min(e.start for e in own), max(e.end for e in own)
                rows = {
                    # With no span of its own, a side shows whatever it has there instead.
                    name: _excerpt(text.text, start, end, [entity] if entity else sides[name])
                    for name, entity in (("Gold", match.gold), ("Predicted", match.predicted))
                }
                yield _Error(text.id, kind, match.entity, rows)


def _excerpt(
    text: str, start: int, end: int, entities: Sequence[Entity]
) -> list[tuple[str, Entity | None]]:
    first = max(0, start - _CONTEXT)
    last = min(len(text), end + _CONTEXT, first + _LONGEST_EXCERPT)
    spans = [
        TextSpan(max(entity.start - first, 0), entity.end - first, entity)
        for entity in entities
        if entity.start < end and entity.end > start
    ]
    pieces = cut(text[first:last], spans)
    return [("…" * (first > 0), None), *pieces, ("…" * (last < len(text)), None)]
