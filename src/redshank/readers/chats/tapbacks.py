"""Reactions that reach another phone as a text, which repeats the words that they answer."""

import re

from redshank.readers.chats.drafts import with_quotations

_SHAPE = re.compile(r'([^“„«"\n]{0,60})[“„«"](.+)[”“»"]([^”“»"\n]{0,40})', re.DOTALL)
_KNOWN = re.compile(
    r"(?:Liked|Loved|Disliked|Laughed at|Emphasi[sz]ed|Questioned|(?:Reacted )?[^\w\s]{1,16} to"
    r"|Reacted with a sticker to|Removed (?:an? [a-z ]{4,20}|[^\w\s]{1,16}) from)"
)
_OPENING = 30
"""Characters by which a quoted text is known, since a long one is cut short."""


def opening(text: str) -> str:
    return _tidied(text).removesuffix("…")[:_OPENING]


def quoted_opening(text: str) -> str | None:
    """Of the words in quotation marks, if `text` could be a reaction in any language."""
    shape = _SHAPE.fullmatch(text)
    return opening(shape[2]) if shape else None


def with_quotation(text: str, *, repeats_another: bool) -> str:
    """Marks the repeated words. They stay, since anyone can type a reaction's wording."""
    shape = _SHAPE.fullmatch(text)
    if shape is None:
        return text
    before, after = _tidied(shape[1]), _tidied(shape[3])
    if repeats_another or (_KNOWN.fullmatch(before) and not after):
        return with_quotations([(before, False), (_tidied(shape[2]), True), (after, False)])
    return text


def _tidied(text: str) -> str:
    """Google Messages marks the parts with spaces of no width."""
    return re.sub("[\u200b\u200c]", "", text).strip()
