"""Phone numbers."""

import re
from collections.abc import Iterator

import phonenumbers

from redshank.errors import RedshankError
from redshank.records import Entity


def check_region(region: str) -> str:
    """The region code in capitals, or an error if no numbering plan has it."""
    code = region.strip().upper()
    if code not in phonenumbers.SUPPORTED_REGIONS:
        raise RedshankError(
            f"Unknown region {region!r}. Give a two-letter country code, such as US, GB or DE."
        )
    return code


def find_phones(text: str, region: str) -> Iterator[Entity]:
    for match in re.finditer(r"(?<!\d)\(?\d{3}\)?[ .-]?\d{3}[ .-]?\d{4}(?!\d)", text):
        number = phonenumbers.parse(match[0], region)
        if phonenumbers.is_valid_number(number):
            value = phonenumbers.format_number(number, phonenumbers.PhoneNumberFormat.E164)
            yield Entity(match.start(), match.end(), "phone", value, 0.9)
