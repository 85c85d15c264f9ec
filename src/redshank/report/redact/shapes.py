"""Text with the shape of something that identifies a person.

`contacts.extract` keeps out whatever it doubts, since a wrong contact links strangers. Redaction
has the opposite duty, so it also takes every link, mention, long number and street address.
"""

import re
from collections.abc import Iterator

from redshank.lang import pooled_pattern
from redshank.records import Entity
from redshank.text import fold

_STREETS = pooled_pattern("street").pattern
# The look-behinds let a match start only where a run does, which keeps the search linear.
_SHAPES = {
    "link": r"(?:\bhttps?://|\bwww\.|(?<![\w.-])[\w-]+(?:\.[\w-]+)*\.[a-z]{2,}/)\S*[^\s.,;:!?)>]",
    "email": r"(?<![\w.+-])[\w.+-]+@[a-z](?:[\w.-]*\w)?",
    "username": r"(?<=(?<!\w)@)\w[\w.-]*\w",
    "number": r"\d(?:[ .()/_-]{0,3}\d){6,}",
    "location": rf"\b\d{{1,5}}[a-z]? (?:[a-z0-9'.]{{1,20}} ){{1,3}}(?:{_STREETS})\b",
    "postcode": r"\b(?:(?-i:[A-Z]{2}),? \d{5}(?:-\d{4})?|[a-z]{1,2}\d[a-z\d]? \d[a-z]{2})\b",
}
_PATTERNS = {kind: re.compile(shape, re.IGNORECASE) for kind, shape in _SHAPES.items()}


def find_shapes(text: str) -> Iterator[Entity]:
    """Finds the stretches with such a shape. They have no values, and may overlap."""
    folded = fold(text)
    for kind, pattern in _PATTERNS.items():
        for match in pattern.finditer(folded.text):
            yield Entity(
                *folded.span(*match.span()), "location" if kind == "postcode" else kind, None, 0.0
            )
