"""Links' targets: in a message's text, and in the workbook cells that openpyxl streams without."""

import re
from typing import Any

Links = dict[tuple[int, int], str]
"""Targets by row and column, both counted from 0."""

_FORMULA = re.compile(
    r'=HYPERLINK\(\s*"([^"]+)"\s*(?:[,;]\s*"((?:[^"]|"")*)"\s*\))?', re.IGNORECASE
)
_MAX_RANGE = 1_000


def with_target(label: str, url: str) -> str:
    """A link's label with its target written out, since the label can hide a contact."""
    bare = re.sub(r"^(?:https?://|mailto:|tel:)", "", url).rstrip("/")
    return f"{label} ({url})" if label and bare not in label else label or url


def links_in(sheet: Any) -> Links:
    """Of a read-only sheet."""
    from openpyxl.packaging.relationship import get_dependents, get_rels_path
    from openpyxl.utils import range_boundaries
    from openpyxl.xml.constants import REL_NS, SHEET_MAIN_NS
    from openpyxl.xml.functions import iterparse

    archive, path = sheet.parent._archive, sheet._worksheet_path
    relations = get_rels_path(path)  # type: ignore[no-untyped-call]
    if relations not in archive.namelist():
        return {}
    related = get_dependents(archive, relations)
    targets = {each.id: each.target for each in related if each.Type.endswith("/hyperlink")}
    links: Links = {}
    with archive.open(path) as xml:
        for _, element in iterparse(xml) if targets else ():
            target = targets.get(element.get(f"{{{REL_NS}}}id"))
            if target and element.tag == f"{{{SHEET_MAIN_NS}}}hyperlink":
                left, top, _, bottom = range_boundaries(element.get("ref"))
                if left and top and bottom:
                    rows = range(top - 1, min(bottom, top + _MAX_RANGE))
                    links.update(((row, left - 1), target) for row in rows)
            element.clear()
    return links


def link_formula(value: object) -> tuple[str, str | None] | None:
    """The target of `=HYPERLINK("target", "label")`, and the label if it is written out."""
    found = _FORMULA.match(value) if isinstance(value, str) else None
    return (found[1], found[2] and found[2].replace('""', '"')) if found else None
