"""Links' targets: in a message's text, and in a workbook's cells."""

import re

Links = dict[tuple[int, int], str]
"""Targets by row and column, both counted from 0."""

_FORMULA = re.compile(
    r'=HYPERLINK\(\s*"([^"]+)"\s*(?:[,;]\s*"((?:[^"]|"")*)"\s*\))?', re.IGNORECASE
)


def with_target(label: str, url: str) -> str:
    """A link's label with its target written out, since the label can hide a contact."""
    bare = re.sub(r"^(?:https?://|mailto:|tel:)", "", url).rstrip("/")
    return f"{label} ({url})" if label and bare not in label else label or url


def link_formula(value: object) -> tuple[str, str | None] | None:
    """The target of `=HYPERLINK("target", "label")`, and the label if it is written out."""
    found = _FORMULA.match(value) if isinstance(value, str) else None
    return (found[1], found[2] and found[2].replace('""', '"')) if found else None
