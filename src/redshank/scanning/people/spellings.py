"""The ways in which one account can be written."""

import re
import unicodedata
from contextlib import suppress

_NUMBER = re.compile(r"(?:tel:)?(\+?[\d\s()./‐-―-]{7,30})", re.IGNORECASE)
_LONG_ID = re.compile(r"[1-9]\d{15,}")
_WHATSAPP_ID = re.compile(r"(\d{7,15})(?::\d+)?@(?:s\.whatsapp\.net|c\.us)")


def plain(text: str) -> str:
    """`text` in its usual characters, with single spaces and nothing invisible."""
    if not text.isascii():
        letters = unicodedata.normalize("NFKC", text)
        text = "".join(char for char in letters if unicodedata.category(char) != "Cf")
    return " ".join(text.split())


def loose(name: str) -> str:
    """A name or handle as it is compared.

    >>> loose("@Rowan  Pike")
    'rowan pike'
    """
    return plain(name).casefold().lstrip("@~ ") or name


def numbers_in(text: str, region: str) -> set[str]:
    """The phone numbers that all of `text` can be. A spreadsheet drops the plus sign.

    >>> numbers_in("(207) 555-0116", "US") & numbers_in("12075550116", "US")
    {'+12075550116'}
    >>> numbers_in("900000000000000011", "US")
    set()
    """
    if (written := _NUMBER.fullmatch(plain(text))) is None or _LONG_ID.fullmatch(written[1]):
        return set()
    import phonenumbers

    found = set()
    for spelling in (written[1], f"+{written[1]}") if written[1].isdigit() else (written[1],):
        with suppress(phonenumbers.NumberParseException):
            number = phonenumbers.parse(spelling, region)
            reason = phonenumbers.is_possible_number_with_reason(number)
            if reason == phonenumbers.ValidationResult.IS_POSSIBLE:
                found.add(phonenumbers.format_number(number, phonenumbers.PhoneNumberFormat.E164))
    return found


def whatsapp_number(key: str) -> str | None:
    return f"+{found[1]}" if (found := _WHATSAPP_ID.fullmatch(key)) else None
