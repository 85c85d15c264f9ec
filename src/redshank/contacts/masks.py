"""Contacts that are partly hidden, as in "jo***th@example.com", or that a save cut short."""

import re
from dataclasses import replace

from redshank.contacts.handles.spelling import SPELLED_MARK
from redshank.lang import compiled, pooled_words
from redshank.records import CUT, Entity

_HIDDEN_START = re.compile(r"\b(?P<word>\w+)(?P<mask>[*•]{2,}|\*|\.{3,})$")
_HIDDEN_END = re.compile(r"[*•]{2,}|\*\w")
_RUNS_ON = rf"[\w.+@#-]*|(?:{SPELLED_MARK})[\w.-]*"
_MORE_WORDS = re.compile(r"[ \[(]{1,3}[\w.-]*[\]) ]{0,2}")
_MORE_DIGITS = re.compile(r"[ ./-]{0,3}\d*")
_LEADS_IN = pooled_words("leads_to_mail")
_SHORT_REST = 3
_REACH = 80


def without_masked_value(entity: Entity, text: str) -> Entity:
    """Drop the value of a masked email or handle: what is left may be a stranger's whole one."""
    before = text[max(0, entity.start - _REACH) : entity.start]
    if entity.type != "email":
        mask = _HIDDEN_END.match(text, entity.end)
        # Marks on both sides are emphasis.
        masked = mask is not None and mask[0][0] not in before
    elif (mask := _HIDDEN_START.search(before)) and mask["word"].lower() not in _LEADS_IN:
        # Dots are mostly a pause, and hide something only before a stub.
        is_stub = len((entity.value or "").partition("@")[0]) <= _SHORT_REST
        masked = is_stub if "." in mask["mask"] else not text.startswith(("*", "•"), entity.end)
    else:
        masked = False
    return replace(entity, value=None) if masked else entity


def without_cut_value(entity: Entity, text: str) -> Entity:
    """Drop the value of what may have gone on past a cut: "wren.mends" was "wren.mends.it"."""
    cut = text.find(CUT, entity.start, entity.end + _REACH)
    if cut < 0:
        return entity
    gap = text[entity.end : cut].lower()
    if entity.type == "phone":
        # Only North American numbers are known to be whole by their length.
        is_whole = (entity.value or "").startswith("+1")
        touches = not gap or (not is_whole and _MORE_DIGITS.fullmatch(gap))
    else:
        written, word = text[entity.start : entity.end], gap.strip(" [(])")
        begins_mark = any(mark.startswith(word) for mark in pooled_words("unfinished_marks"))
        may_be_spelled = " " in written or (begins_mark and (word or written.isalpha()))
        touches = compiled(_RUNS_ON).fullmatch(gap) or (
            may_be_spelled and _MORE_WORDS.fullmatch(gap)
        )
    return replace(entity, value=None) if touches else entity
