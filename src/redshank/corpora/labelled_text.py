"""A text with the spans that people marked in it."""

from dataclasses import dataclass
from typing import Any

from redshank.records import Entity


@dataclass(frozen=True, slots=True)
class LabelledText:
    """`entities` are in order, count code points, and may overlap. Their `type` is the label."""

    id: str
    text: str
    entities: tuple[Entity, ...]

    def to_dict(self) -> dict[str, Any]:
        entities = [
            {name: value for name, value in entity.to_dict().items() if _is_news(name, value)}
            for entity in self.entities
        ]
        return {"id": self.id, "text": self.text, "entities": entities}


def _is_news(name: str, value: Any) -> bool:
    return value is not None and (name, value) != ("score", 1)
