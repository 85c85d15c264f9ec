"""Numbers with too few digits to stand out: a small country's, or one that shares an area code."""

import re
from collections.abc import Iterable, Iterator

from redshank.contacts.phones.numbering_plans import Fit, has_short_numbers, judge, short_number
from redshank.contacts.phones.surroundings import follows_currency, survey
from redshank.lang import pooled_pattern
from redshank.records import Entity

_SHORT = re.compile(r"(?<![\w+])(?<!\d[ .,:/-])\d(?:[ .-]?\d){3,5}(?!\w|[ .,:-]\d|/\d{1,4}\b)")
_YEAR = re.compile(r"(?:19|20)\d\d")
_NEXT_IN_LIST = re.compile(r"(?: ?[/,;|] ?| [^\W\d]{1,4} )(\d(?:[ .-]?\d){6,8})(?!\w|[ .,:-]\d)")
_CUE_REACH = 16
_SCORE = 0.6


def find_short(lower: str, region: str) -> Iterator[Entity]:
    """A small country's numbers. They look like prices, so each needs a word for phoning."""
    previous_end = None
    for match in _SHORT.finditer(lower) if has_short_numbers(region) else ():
        start, end = match.span()
        value = short_number(re.sub(r"\D", "", match[0]), region)
        if not value or _YEAR.fullmatch(match[0]) or _is_amount(lower, start, end):
            continue
        lead = lower[max(0, start - _CUE_REACH) : start]
        is_listed = previous_end is not None and start - previous_end <= len(" oder ")
        is_cued = survey(lead, len(lead), len(lead), region).cued and not re.search(
            r"\d", lead[-6:]
        )
        if (is_cued or is_listed) and not survey(lower, start, end, region).labelled:
            previous_end = end
            yield Entity(start, end, "phone", value, _SCORE)


def find_sharing_area_code(lower: str, phones: Iterable[Entity]) -> Iterator[Entity]:
    """The second number of "(21) 99555-0134 / 99555-0135", if it is grouped as the first ends."""
    for phone in phones:
        end = phone.end
        while phone.value and (listed := _NEXT_IN_LIST.match(lower, end)):
            layout = re.sub(r"\d", r"\\d", re.escape(listed[1]))
            digits = re.sub(r"\D", "", listed[1])
            number = judge(phone.value[1 : -len(digits)] + digits, True, "US")
            is_alike = re.search(rf"\d\D{{1,2}}{layout}$", lower[phone.start : phone.end])
            if not (is_alike and number and number.fit is Fit.ASSIGNED):
                break
            start, end = listed.span(1)
            if not _is_amount(lower, start, end):
                yield Entity(start, end, "phone", number.value, _SCORE)


def _is_amount(lower: str, start: int, end: int) -> bool:
    units = map(pooled_pattern, ("number_unit", "number_measure"))
    return follows_currency(lower, start) or any(unit.match(lower, end) for unit in units)
