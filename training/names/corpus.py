"""WNUT-17 and the Broad Twitter Corpus as texts with spans, and exact-span scoring on them."""

import json
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from redshank.records import Entity

Span = tuple[int, int, str]
_TYPES = {"person": "name", "PER": "name", "location": "location", "LOC": "location"}


class Text(NamedTuple):
    text: str
    spans: Sequence[Span]


class Score(NamedTuple):
    precision: float
    recall: float
    f1: float

    def __str__(self) -> str:
        return f"P {self.precision:.3f} R {self.recall:.3f} F1 {self.f1:.3f}"


def at_mention(text: str, start: int) -> bool:
    """BTC tags a mention as two entities, the @ and, after a space, the handle."""
    return text.startswith("@", start) or text.endswith(("@", "@ "), 0, start)


def read_split(data: Path, corpus: str, split: str) -> list[Text]:
    """The texts, with their spans typed name, location or other, and none at a mention."""
    texts = []
    for line in (data / "entities" / corpus / f"{split}.jsonl").read_bytes().splitlines():
        record = json.loads(line)
        spans = [
            (start, end, _TYPES.get(label, "other"))
            for start, end, label in record["label"]
            if not at_mention(record["text"], start)
        ]
        texts.append(Text(record["text"], sorted(spans)))
    return texts


def read_listings(data: Path) -> list[Text]:
    """The development texts for contact details, with only their names and places."""
    lines = (data / "entities" / "contacts.jsonl").read_bytes().splitlines()
    return [
        Text(record["text"], [(e["start"], e["end"], e["type"]) for e in record["entities"]])
        for record in map(json.loads, lines)
    ]


def spans_of(entities: Iterable[Entity]) -> list[Span]:
    return [(entity.start, entity.end, entity.type) for entity in entities]


def score(texts: Sequence[Text], found: Iterable[Iterable[Span]]) -> Score:
    """Micro-averaged over people and places; a span is right if its ends and type are."""
    right = given = wanted = 0
    for (text, spans), guesses in zip(texts, found, strict=True):
        truth = {span for span in spans if span[2] in _TYPES.values()}
        answers = {span for span in guesses if not at_mention(text, span[0])}
        right += len(truth & answers)
        given += len(answers)
        wanted += len(truth)
    return Score(right / max(given, 1), right / max(wanted, 1), 2 * right / max(given + wanted, 1))
