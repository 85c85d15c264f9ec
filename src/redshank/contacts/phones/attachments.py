"""Digits that follow a phone number and are no part of it: an extension, or a glued-on price."""

import re
from collections.abc import Iterator

from redshank.contacts.phones.numbering_plans import Fit, judge
from redshank.contacts.phones.surroundings import survey
from redshank.contacts.scripts import WORD_END
from redshank.lang import any_of, compiled, pooled_pattern
from redshank.records import Entity

_EXTENSION = (
    rf"(?<=\d)(?:[ ,;(]{{0,3}}{any_of('extension')}{WORD_END}[ .:=#]{{0,3}}\d{{1,6}}"
    r"|,{2,9}\d{1,12}(?:[#*,]+\d{1,12}){0,5}|,\d{1,12}#|(?:[;pw~]| ?#)\d{1,6})"
    r"(?![\da-z]|[.)-]\d| \d{3}[ -]?\d{3})"
)
_ANY_CARRIER = r"\b0 ?xx(?= ?\d\d)"
"""Brazilians write "0xx11", where the caller puts in a carrier's code."""
_WHOLE_NUMBER = re.compile(r"(?:\d[ ().-]{0,2}){6}\d$")
_GLUED = re.compile(
    r"(?<![a-z0-9])[a-z]{0,12}(?P<digits>0[1-9]\d{8,12})"
    r"(?P<rest>(?:\.\d{1,3})?[a-z+][a-z0-9]{0,15})(?![a-z0-9])"
)
_LOCAL_LINK = re.compile(r"tel:([\d.()-]{4,16})(?:;[\w=-]{1,20}){0,3};phone-context=\+([\d.()-]+)")
_MOST_ATTACHED = 3
_SHORTEST_GLUED = 10


def without_extensions(text: str) -> str:
    """Folded `text`, with spaces in place of each extension and what is dialled after a pause."""
    lower = text.lower()
    pieces, position = [], 0
    for extension in compiled(f"(?P<carrier>{_ANY_CARRIER})|{_EXTENSION}").finditer(lower):
        start, end = extension.span()
        if extension["carrier"] or _WHOLE_NUMBER.search(lower, max(0, start - 20), start):
            pieces += [text[position:start], " " * (end - start)]
            position = end
    return "".join(pieces) + text[position:]


def find_attached(lower: str, region: str) -> Iterator[Entity]:
    """Numbers that only their length or their link sets apart, as in "ph:09098790142150p"."""
    for link in _LOCAL_LINK.finditer(lower):
        if number := judge(re.sub(r"\D", "", link[2] + link[1]), True, region):
            yield Entity(*link.span(1), "phone", number.value, 0.9)
    for word in _GLUED.finditer(lower):
        start, digits = word.start("digits"), word["digits"]
        sizes = range(max(_SHORTEST_GLUED, len(digits) - _MOST_ATTACHED), len(digits) + 1)
        numbers = [(size, judge(digits[:size], False, region)) for size in sizes]
        whole = [(size, one.value) for size, one in numbers if one and one.fit is Fit.ASSIGNED]
        if len(whole) != 1 or not word[0].strip("0123456789abcdefx"):
            continue
        size, value = whole[0]
        around = survey(lower, start, start + size, region)
        is_prose = len(word["rest"]) > 3 and word["rest"].isalpha()
        has_price = size < len(digits) and pooled_pattern("number_unit").match(word["rest"])
        if (around.cued or is_prose or has_price) and not (around.labelled or around.against):
            yield Entity(start, start + size, "phone", value, 0.6)
