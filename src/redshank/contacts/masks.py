"""Contacts that a site has partly hidden, as in "jo***th@example.com"."""

import re
from dataclasses import replace

from redshank.records import Entity

_HIDDEN_START = re.compile(r"\b(?P<word>\w+)(?P<mask>[*•]{2,}|\*|\.{3,})$")
_HIDDEN_END = re.compile(r"[*•]{2,}|\*\w")
_LEADS_IN = re.compile(r"e?mail|contact|write|me|us|at|to|is|or|here", re.IGNORECASE)
_SHORT_REST = 3
_REACH = 80


def without_masked_value(entity: Entity, text: str) -> Entity:
    """What is left of a masked email or handle may be a stranger's whole one."""
    before = text[max(0, entity.start - _REACH) : entity.start]
    if entity.type != "email":
        mask = _HIDDEN_END.match(text, entity.end)
        # Marks on both sides are emphasis.
        masked = mask is not None and mask[0][0] not in before
    elif (mask := _HIDDEN_START.search(before)) and not _LEADS_IN.fullmatch(mask["word"]):
        # Dots are mostly a pause, and hide something only before a stub.
        is_stub = len((entity.value or "").partition("@")[0]) <= _SHORT_REST
        masked = is_stub if "." in mask["mask"] else not text.startswith(("*", "•"), entity.end)
    else:
        masked = False
    return replace(entity, value=None) if masked else entity
