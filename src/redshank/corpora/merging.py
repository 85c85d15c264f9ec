"""Merging, renaming and dropping labels."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from redshank.records import Entity

Merge = Mapping[str, str]
"""The new name of each label. An empty name drops the label."""

PAPER: Merge = dict.fromkeys(
    ("Username (Other)", "Cashapp", "Pornhub", "Venmo", "Payment (Other)"), "Username (Other)"
)
"""What turns Table I of Rodriguez Perez et al. into their Table II."""


def loose(label: str) -> str:
    """Projects spell one label as "Cash App", "cashapp" or "CASH_APP"."""
    return "".join(filter(str.isalnum, label.casefold())) or label


def merged(entities: Iterable[Entity], merge: Merge | None) -> tuple[Entity, ...]:
    """In order. Each label is renamed once, and spans that this makes equal become one."""
    names = {loose(old): new for old, new in (merge or {}).items()} | dict(merge or {})
    sources: dict[tuple[int, int, str], str] = {}
    kept = []
    for entity in entities:
        label = names.get(entity.type, names.get(loose(entity.type), entity.type))
        if (
            label
            and sources.setdefault((entity.start, entity.end, label), entity.type) == entity.type
        ):
            kept.append(replace(entity, type=label))
    return tuple(sorted(kept, key=lambda entity: (entity.start, entity.end, entity.type)))
