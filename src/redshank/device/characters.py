"""`text.fold` as two tables, since a client may have no Unicode names or confusables list."""

import sys
import unicodedata
from functools import cache
from typing import Any

from redshank import text

_NO_CHARACTER = ("Cn", "Co", "Cs")


@cache
def character_tables() -> dict[str, dict[int, Any]]:
    """Keyed by code point: some languages take canonically equivalent strings for one key."""
    characters = [
        char
        for char in map(chr, range(sys.maxunicode + 1))
        if unicodedata.category(char) not in _NO_CHARACTER or text.DECORATION.match(char)
    ]
    plain = {char: text.plain_character(char) for char in characters}
    left = sorted(set("".join(plain.values())))
    return {
        "plain": {ord(char): found for char, found in plain.items() if found != char},
        "look_alikes": {
            ord(char): [letter, unicodedata.name(char, "").partition(" ")[0]]
            for char in left
            if not char.isascii() and text.WORD.match(char) and (letter := text.look_alike(char))
        },
    }
