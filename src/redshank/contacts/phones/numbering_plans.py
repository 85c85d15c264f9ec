"""Decoded digits judged against the world's numbering plans."""

import re
from enum import IntEnum
from functools import cache, lru_cache
from typing import NamedTuple

import phonenumbers
from phonenumbers import PhoneNumberFormat, PhoneNumberType, ValidationResult

from redshank.contacts.phones.countries import country
from redshank.errors import RedshankError

MOST_DIGITS = 17
"""Fifteen, the most that E.164 allows, after the 00 that dials abroad."""

_FEWEST_UNPREFIXED = 9
_MOBILE = (PhoneNumberType.MOBILE, PhoneNumberType.FIXED_LINE_OR_MOBILE)
_NORTH_AMERICAN = ((3, 3, 4), (3, 7), (6, 4), (3, 3, 2, 2))
_BRITISH = ((5, 6), (5, 3, 3), (3, 4, 4), (4, 3, 4), (4, 4, 3), (3, 8), (5, 2, 2, 2), (4, 7))


class Fit(IntEnum):
    """How well digits fit a plan, as points of evidence."""

    POSSIBLE = -1
    WELL_FORMED = 1
    ASSIGNED = 2


class Number(NamedTuple):
    """`value` is None when the country is unknown. `layouts` are its usual group sizes.

    One that is `at_home` is in the region's own plan, outside North America. It is
    `prefixed` if it starts with a trunk prefix or the country code, and `renumbered` if it is
    dialled in an old way.
    """

    value: str | None
    fit: Fit
    layouts: tuple[tuple[int, ...], ...] = ()
    international: bool = False
    at_home: bool = False
    mobile: bool = False
    prefixed: bool = False
    renumbered: bool = False


def check_region(region: str) -> str:
    """The region code in capitals, or an error if no numbering plan has it."""
    code = region.strip().upper()
    if code not in phonenumbers.SUPPORTED_REGIONS:
        raise RedshankError(
            f"Unknown region {region!r}. Give a two-letter country code, such as US, GB or DE."
        )
    return code


def is_north_american(region: str) -> bool:
    return phonenumbers.country_code_for_region(region) == 1


@cache
def has_short_numbers(region: str) -> bool:
    """Whether a region's whole numbers have under seven digits, as Andorra's and Greenland's do."""
    kinds = (PhoneNumberType.MOBILE, PhoneNumberType.FIXED_LINE)
    examples = (phonenumbers.example_number_for_type(region, kind) for kind in kinds)
    example = next(filter(None, examples), None)
    return example is not None and (example.national_number or 0) < 10**6


def short_number(digits: str, region: str) -> str | None:
    """The value of an assigned number, in a region that `has_short_numbers`."""
    number = _parse(digits, region)
    if number is None or not _is_valid(number):
        return None
    return phonenumbers.format_number(number, PhoneNumberFormat.E164)


def is_mobile(value: str) -> bool:
    return phonenumbers.number_type(phonenumbers.parse(value)) in _MOBILE


def is_toll_free(value: str) -> bool:
    return phonenumbers.number_type(phonenumbers.parse(value)) == PhoneNumberType.TOLL_FREE


@lru_cache(maxsize=4096)
def judge(digits: str, plus: bool, region: str) -> Number | None:
    """The number that `digits` dial from `region`, if they can be one."""
    north_american = is_north_american(region)
    if plus and (number := _international(digits)):
        return number
    is_own_code = digits.startswith(f"00{phonenumbers.country_code_for_region(region)}")
    if is_own_code and not north_american and (number := _national(digits, region)):
        return number
    for prefix in ("00", "011") if north_american else ("00",):
        if digits.startswith(prefix) and (number := _international(digits[len(prefix) :])):
            return number
    if not north_american and (number := _national(digits, region)):
        return number
    # These two shapes are told apart by their first digit, so either is read from anywhere.
    if (number := _north_american(digits)) and (north_american or number.fit is Fit.ASSIGNED):
        return number if north_american else number._replace(fit=Fit.POSSIBLE)
    if (north_american or region == "GB") and (number := _british(digits, not north_american)):
        return number
    unsigned = _international(digits) if len(digits) >= 11 else None
    if unsigned and (unsigned.fit is Fit.ASSIGNED or digits.startswith("447")):
        layouts = ((len(digits),), (2, 4, 6), (2, 2, 4, 4), *([(2, 10)] * digits.startswith("447")))
        return Number(unsigned.value, Fit.POSSIBLE, layouts)
    if digits[0] == "0" and digits[1] != "0" and 10 <= len(digits) <= 12:
        return Number(None, Fit.POSSIBLE)
    return (
        Number(None, Fit.POSSIBLE)
        if not north_american and _lacks_area_code(digits, region)
        else None
    )


def _is_valid(number: phonenumbers.PhoneNumber) -> bool:
    """Tries a code's main country first, which halves the work for a code that several share."""
    main = phonenumbers.region_code_for_country_code(number.country_code or 0)
    is_at_main = phonenumbers.is_valid_number_for_region(number, main)
    return is_at_main or phonenumbers.is_valid_number(number)


@cache
def _example_mobile(region: str) -> phonenumbers.PhoneNumber | None:
    return phonenumbers.example_number_for_type(region, PhoneNumberType.MOBILE)


def _parse(digits: str, region: str | None) -> phonenumbers.PhoneNumber | None:
    try:
        return phonenumbers.parse(digits, region)
    except phonenumbers.NumberParseException:
        return None


def _renumbered(digits: str, region: str) -> phonenumbers.PhoneNumber | None:
    national = country(region).renumber(digits)
    number = _parse(national, region) if national else None
    return number if number and _is_valid(number) else None


def _fit(number: phonenumbers.PhoneNumber) -> Fit | None:
    """An unassigned number must be as long as a mobile's, or half a number would pass."""
    if _is_valid(number):
        return Fit.ASSIGNED
    if phonenumbers.is_possible_number_with_reason(number) != ValidationResult.IS_POSSIBLE:
        return None
    region = phonenumbers.region_code_for_country_code(number.country_code or 0)
    example = _example_mobile(region)
    significant = phonenumbers.national_significant_number
    if example and len(significant(example)) == len(significant(number)):
        return Fit.WELL_FORMED
    return None


def _international(digits: str) -> Number | None:
    number = _parse(f"+{digits}", None) if len(digits) >= 7 and digits[0] != "0" else None
    if number is None:
        return None
    region = phonenumbers.region_code_for_country_code(number.country_code or 0)
    if len(digits) < _FEWEST_UNPREFIXED and not has_short_numbers(region):
        return None
    fit = _fit(number)
    if fit is not Fit.ASSIGNED and (renumbered := _renumbered(digits, region)):
        number, fit = renumbered, Fit.ASSIGNED
    if not fit:
        return None
    return Number(phonenumbers.format_number(number, PhoneNumberFormat.E164), fit, (), True)


def _national(digits: str, region: str) -> Number | None:
    dialled = _parse(digits, region)
    is_old = not (dialled and _is_valid(dialled))
    number = (is_old and _renumbered(digits, region)) or dialled
    if not number or not (fit := _fit(number)):
        return None
    value = phonenumbers.format_number(number, PhoneNumberFormat.E164)
    if number.country_code != phonenumbers.country_code_for_region(region):
        return Number(value, fit, (), True) if fit is Fit.ASSIGNED else None
    groups = _groups(number, PhoneNumberFormat.NATIONAL)
    bare = _groups(number, PhoneNumberFormat.INTERNATIONAL)[1:]
    layouts = (*(tuple(map(len, each)) for each in (groups, bare)), *_BRITISH * (region == "GB"))
    is_usual = "".join(groups) == digits
    if fit is not Fit.ASSIGNED:
        return _unassigned(digits, Number(value, fit, layouts), region)
    mobile = phonenumbers.number_type(number) in _MOBILE
    prefixed = digits[0] == "0" or len(digits) > len("".join(bare))
    if not (is_usual or prefixed):
        if len(digits) < _FEWEST_UNPREFIXED and number is dialled:
            return None
        if country(region).keeps_trunk:
            other = _north_american(digits)
            if other and other.fit is not Fit.POSSIBLE:
                return other._replace(value=None)
            return Number(value, Fit.POSSIBLE, layouts)
        fit = Fit.ASSIGNED if mobile and number is dialled else Fit.WELL_FORMED
    elif digits == value[1:] and not mobile:
        return Number(value, Fit.POSSIBLE, layouts)
    return Number(
        value, fit, layouts, False, True, mobile, prefixed, renumbered=number is not dialled
    )


def _unassigned(digits: str, number: Number, region: str) -> Number | None:
    """Accept a number that the plan lacks, as it does new ones, if it is dialled as a mobile is."""
    example = _example_mobile(region)
    model = _groups(example, PhoneNumberFormat.NATIONAL) if example and region != "GB" else []
    usual = "".join(model)
    trunk = phonenumbers.ndd_prefix_for_region(region, True) or ""
    prefixed = bool(trunk) and usual.startswith(trunk)
    if len(digits) != len(usual) or (prefixed and not digits.startswith(trunk)):
        return None
    number = number._replace(layouts=(*number.layouts, tuple(map(len, model))))
    if prefixed and digits.startswith(usual[: len(trunk) + 1]):
        return number._replace(fit=Fit.ASSIGNED, at_home=True, mobile=True, prefixed=True)
    return number._replace(at_home=prefixed, prefixed=prefixed)


def _groups(number: phonenumbers.PhoneNumber, style: int) -> list[str]:
    return re.findall("[0-9]+", phonenumbers.format_number(number, style))


def _lacks_area_code(digits: str, region: str) -> bool:
    number = _parse(digits, region)
    reason = number and phonenumbers.is_possible_number_with_reason(number)
    return reason == ValidationResult.IS_POSSIBLE_LOCAL_ONLY


def _north_american(digits: str) -> Number | None:
    prefixed = len(digits) == 11 and digits[0] == "1"
    national = digits[prefixed:]
    if len(national) != 10 or national[0] == "0":
        return None
    if national[0] == "1":
        fit = Fit.POSSIBLE
    elif _is_valid(phonenumbers.PhoneNumber(1, int(national))):
        fit = Fit.ASSIGNED
    elif national[3] in "01":
        fit = Fit.POSSIBLE
    else:
        fit = Fit.WELL_FORMED
    layouts = ((1, 3, 3, 4), (4, 3, 4), (1, 10), (1, 3, 7)) if prefixed else _NORTH_AMERICAN
    return Number(f"+1{national}", fit, layouts)


def _british(digits: str, at_home: bool) -> Number | None:
    if len(digits) != 11 or digits[0] != "0" or digits[1] not in "123789":
        return None
    assigned = _is_valid(phonenumbers.PhoneNumber(44, int(digits)))
    fit = Fit.WELL_FORMED if digits[1] == "1" else Fit.POSSIBLE
    if assigned or digits[1] == "7":
        fit = Fit.ASSIGNED
    mobile = at_home and digits[1] == "7"
    return Number(f"+44{digits[1:]}", fit, _BRITISH, False, at_home, mobile, prefixed=at_home)
