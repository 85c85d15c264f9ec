"""Decoded digits judged against the world's numbering plans."""

from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

import phonenumbers
from phonenumbers import PhoneNumberFormat, PhoneNumberType, ValidationResult

from redshank.errors import RedshankError

MOST_DIGITS = 17
"""Fifteen, the most that E.164 allows, after the 00 that dials abroad."""

_NORTH_AMERICAN = ((3, 3, 4), (3, 7), (6, 4), (3, 3, 2, 2))
_BRITISH = ((5, 6), (5, 3, 3), (3, 4, 4), (4, 3, 4), (4, 4, 3), (3, 8), (5, 2, 2, 2), (4, 7))


class Fit(IntEnum):
    """How well digits fit a plan, as points of evidence."""

    POSSIBLE = -1
    WELL_FORMED = 1
    ASSIGNED = 2


class Number(NamedTuple):
    """`value` is None when the country is unknown. `layouts` are its usual group sizes."""

    value: str | None
    fit: Fit
    layouts: tuple[tuple[int, ...], ...] = ()
    international: bool = False


def check_region(region: str) -> str:
    """The region code in capitals, or an error if no numbering plan has it."""
    code = region.strip().upper()
    if code not in phonenumbers.SUPPORTED_REGIONS:
        raise RedshankError(
            f"Unknown region {region!r}. Give a two-letter country code, such as US, GB or DE."
        )
    return code


def is_toll_free(value: str) -> bool:
    return phonenumbers.number_type(phonenumbers.parse(value)) == PhoneNumberType.TOLL_FREE


@lru_cache(maxsize=4096)
def judge(digits: str, plus: bool, region: str) -> Number | None:
    """The number that `digits` dial from `region`, if they can be one."""
    north_american = phonenumbers.country_code_for_region(region) == 1
    if plus and (number := _international(digits)):
        return number
    for prefix in ("00", "011") if north_american else ("00",):
        if digits.startswith(prefix) and (number := _international(digits[len(prefix) :])):
            return number
    if not north_american and (number := _national(digits, region)):
        return number
    # These two shapes are told apart by their first digit, so either is read from anywhere.
    if (number := _north_american(digits)) and (north_american or number.fit is Fit.ASSIGNED):
        return number
    if (north_american or region == "GB") and (number := _british(digits)):
        return number
    unsigned = _international(digits) if len(digits) >= 11 else None
    if unsigned and (unsigned.fit is Fit.ASSIGNED or digits.startswith("447")):
        layouts = ((len(digits),), (2, 4, 6), (2, 2, 4, 4), *([(2, 10)] * digits.startswith("447")))
        return Number(unsigned.value, Fit.POSSIBLE, layouts)
    if digits[0] == "0" and digits[1] != "0" and 10 <= len(digits) <= 12:
        return Number(None, Fit.POSSIBLE)
    return None


def _parse(digits: str, region: str | None) -> phonenumbers.PhoneNumber | None:
    try:
        number = phonenumbers.parse(digits, region)
    except phonenumbers.NumberParseException:
        return None
    possible = phonenumbers.is_possible_number_with_reason(number) == ValidationResult.IS_POSSIBLE
    return number if possible else None


def _fit(number: phonenumbers.PhoneNumber) -> Fit | None:
    """An unassigned number must be as long as a mobile's, or half a number would pass."""
    if phonenumbers.is_valid_number(number):
        return Fit.ASSIGNED
    region = phonenumbers.region_code_for_country_code(number.country_code or 0)
    example = phonenumbers.example_number_for_type(region, PhoneNumberType.MOBILE)
    significant = phonenumbers.national_significant_number
    if example and len(significant(example)) == len(significant(number)):
        return Fit.WELL_FORMED
    return None


def _international(digits: str) -> Number | None:
    if len(digits) == 13 and digits.startswith("521"):
        digits = (
            f"52{digits[3:]}"  # Mexico dropped the 1 before mobiles, and people still write it.
        )
    number = _parse(f"+{digits}", None) if len(digits) >= 9 and digits[0] != "0" else None
    if not number or not (fit := _fit(number)):
        return None
    return Number(phonenumbers.format_number(number, PhoneNumberFormat.E164), fit, (), True)


def _national(digits: str, region: str) -> Number | None:
    number = _parse(digits, region)
    if not number or not (fit := _fit(number)):
        return None
    trunk_prefix = phonenumbers.ndd_prefix_for_region(region, True) or ""
    if fit is not Fit.ASSIGNED and not digits.startswith(trunk_prefix):
        return None
    written = phonenumbers.format_number(number, PhoneNumberFormat.NATIONAL)
    groups = "".join(char if char.isdigit() else " " for char in written).split()
    layouts = (tuple(map(len, groups)), *(_BRITISH if region == "GB" else ()))
    if "".join(groups) != digits and (fit is not Fit.ASSIGNED or len(digits) < 9):
        return None
    if "".join(groups) != digits and region != "IN" and not digits.startswith("0"):
        fit = Fit.POSSIBLE
        if (other := _north_american(digits)) and other.fit is Fit.ASSIGNED:
            return Number(None, other.fit, other.layouts)
    return Number(phonenumbers.format_number(number, PhoneNumberFormat.E164), fit, layouts)


def _north_american(digits: str) -> Number | None:
    prefixed = len(digits) == 11 and digits[0] == "1"
    national = digits[prefixed:]
    if len(national) != 10 or national[0] == "0":
        return None
    if national[0] == "1":
        fit = Fit.POSSIBLE
    elif phonenumbers.is_valid_number(phonenumbers.PhoneNumber(1, int(national))):
        fit = Fit.ASSIGNED
    elif national[3] in "01":
        fit = Fit.POSSIBLE
    else:
        fit = Fit.WELL_FORMED
    layouts = ((1, 3, 3, 4), (4, 3, 4), (1, 10), (1, 3, 7)) if prefixed else _NORTH_AMERICAN
    return Number(f"+1{national}", fit, layouts)


def _british(digits: str) -> Number | None:
    if len(digits) != 11 or digits[0] != "0" or digits[1] not in "123789":
        return None
    assigned = phonenumbers.is_valid_number(phonenumbers.PhoneNumber(44, int(digits)))
    fit = Fit.WELL_FORMED if digits[1] == "1" else Fit.POSSIBLE
    if assigned or digits[1] == "7":
        fit = Fit.ASSIGNED
    return Number(f"+44{digits[1:]}", fit, _BRITISH)
