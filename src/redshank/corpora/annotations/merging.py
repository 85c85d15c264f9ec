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
    """A label's letters and digits in lower case: "Cash App" and "CASH_APP" are one label."""
    return "".join(filter(str.isalnum, label.casefold())) or label


def combined(*merges: Merge) -> Merge:
    """Join merges into one. Later rules overrule earlier ones, and A=B with B=C makes both C.

    Applying it twice then changes nothing, as scoring a tagger that was trained with it needs.
    """
    rules: dict[str, str] = {}
    for merge in merges:
        overruled = set(map(loose, merge))
        rules = {old: new for old, new in rules.items() if loose(old) not in overruled} | {**merge}
    names, ends = _names(rules), {}
    for old, new in rules.items():
        seen = set()
        while (further := _renamed(new, names)) != new:
            if new in seen:
                raise ValueError(f"{new} is renamed in a circle")
            seen.add(new)
            new = further
        ends[old] = new
    return ends


def renamed(label: str, merge: Merge | None) -> str:
    """A label's name after `merge`, or an empty string if it is dropped."""
    return _renamed(label, _names(merge or {}))


def _names(merge: Merge) -> Merge:
    return {loose(old): new for old, new in merge.items()} | dict(merge)


def _renamed(label: str, names: Merge) -> str:
    return names.get(label, names.get(loose(label), label))


def merged(entities: Iterable[Entity], merge: Merge | None) -> tuple[Entity, ...]:
    """Apply `merge` to each label once, and sort. Spans that this makes equal become one."""
    names = _names(merge or {})
    sources: dict[tuple[int, int, str], str] = {}
    kept = []
    for entity in entities:
        label = _renamed(entity.type, names)
        if (
            label
            and sources.setdefault((entity.start, entity.end, label), entity.type) == entity.type
        ):
            kept.append(replace(entity, type=label))
    return tuple(sorted(kept, key=lambda entity: (entity.start, entity.end, entity.type)))
