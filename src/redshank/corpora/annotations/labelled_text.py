"""A text with the spans that people marked in it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from redshank.records import Entity


@dataclass(frozen=True, slots=True)
class LabelledText:
    """A text and its spans, in order and in code points. They may overlap; `type` is the label."""

    id: str
    text: str
    entities: tuple[Entity, ...]

    def to_dict(self) -> dict[str, Any]:
        entities = [
            {name: value for name, value in entity.to_dict().items() if _is_news(name, value)}
            for entity in self.entities
        ]
        return {"id": self.id, "text": self.text, "entities": entities}


def class_counts(texts: Sequence[LabelledText]) -> dict[str, Any]:
    """How many texts and entities there are, and how many of each label, the commonest first."""
    labels = Counter(entity.type for text in texts for entity in text.entities)
    return {
        "texts": len(texts),
        "texts_without_entities": sum(not text.entities for text in texts),
        "entities": labels.total(),
        "classes": dict(labels.most_common()),
    }


def _is_news(name: str, value: Any) -> bool:
    return value is not None and (name, value) != ("score", 1)
