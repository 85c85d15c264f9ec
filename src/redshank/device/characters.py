"""How characters are read, as tables, since a client may have no Unicode names or confusables."""

import sys
import unicodedata
from functools import cache
from itertools import groupby
from typing import Any

from redshank import text
from redshank.lang.pieces import read_character

_NO_CHARACTER = ("Cn", "Co", "Cs")


@cache
def character_tables() -> dict[str, Any]:
    """Keyed by code point: some languages take canonically equivalent strings for one key."""
    characters = [
        char
        for char in map(chr, range(sys.maxunicode + 1))
        if unicodedata.category(char) not in _NO_CHARACTER or text.DECORATION.match(char)
    ]
    plain = {char: found for char in characters if (found := text.plain_character(char)) != char}
    accented = [char for char in plain if text.fold(char, keep_accents=True).text == char]
    left = sorted(set("".join(plain.get(char, char) for char in characters)))
    # What CLIENT.md's rule for tokens gives, so that only the exceptions need listing.
    usual = {char: " " for char in characters if unicodedata.category(char) in ("So", "Sk")}
    usual |= {char: found.lower() for char, found in plain.items()} | {c: c for c in accented}
    # Letters with no case and no plain form, which are most characters, stay as they are.
    others = [char for char in characters if char in plain or unicodedata.category(char) != "Lo"]
    return {
        "plain": {ord(char): found for char, found in plain.items()},
        "accented": list(map(ord, accented)),
        "look_alikes": {
            ord(char): letter
            for char in left
            if not char.isascii() and text.WORD.match(char) and (letter := text.look_alike(char))
        },
        "scripts": {
            ord(next(run)): script
            for script, run in groupby(filter(text.WORD.match, left), _script)
        },
        "for_tokens": {
            ord(char): found
            for char in others
            if char == char.lower() and (found := read_character(char)) != usual.get(char, char)
        },
    }


def _script(char: str) -> str:
    return unicodedata.name(char, "").partition(" ")[0]
