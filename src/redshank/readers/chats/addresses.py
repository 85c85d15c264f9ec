"""The numbers and addresses under which a phone keeps its text messages."""

import re
from collections import defaultdict
from collections.abc import Collection
from contextlib import suppress


def digits(address: str) -> str:
    """A number without its punctuation. An email address or a company's name stays whole."""
    is_number = re.fullmatch(r"[\d\s()+./\u202a-\u202e-]+", address)
    return (re.sub(r"[^\d+]", "", address) if is_number else address.strip())[:200]


def one_spelling_each(spellings: Collection[str]) -> dict[str, str]:
    """A phone's export names no country, so a local number is the one full number that fits."""
    import phonenumbers

    full: defaultdict[str, set[str]] = defaultdict(set)
    for number in spellings:
        with suppress(phonenumbers.NumberParseException):
            if number.startswith("+"):
                national = phonenumbers.national_significant_number(phonenumbers.parse(number))
                for prefix in ("", "00", "011"):
                    full[prefix + number[1:]].add(number)
                for prefix in ("", "0", "8"):
                    full[prefix + national].add(number)
    for number in spellings:
        if len(number) == 11 and number.startswith(("1", "0")) and number not in full:
            full[number[1:]] = full[number[1:]] or {number}
    return {each: min(full[each]) if len(full[each]) == 1 else each for each in spellings}
