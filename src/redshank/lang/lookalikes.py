"""The one table of characters that people type for others that look like them."""

# A character, the letters that it is typed for, and what is typed for it: often, then rarely.
_TABLE = (
    ("0", "o", "OoΟοОоΘθ", "QD"),
    ("1", "il", "IlΙІ!|", "iL"),
    ("2", "z", "ZΖ", "z"),
    ("3", "e", "Зз", "E"),
    ("4", "a", "Ч", "A"),
    ("5", "s", "SЅ$", "s"),
    ("6", "", "б", "Gb"),
    ("7", "t", "", "T"),
    ("8", "b", "BВ", ""),
    ("9", "g", "", "gq"),
    ("@", "a", "", ""),
    ("$", "s", "", ""),
    ("!", "il", "", ""),
    ("l", "i", "", ""),
)
LETTERS = {char: letters for char, letters, _, _ in _TABLE if letters}
"""The letters that each character may stand for, the likeliest first."""
DIGITS = {look: digit for digit, _, often, rarely in _TABLE for look in often + rarely}
"""The digit that each letter or symbol may stand for."""
RARE = frozenset(look for *_, rarely in _TABLE for look in rarely)
"""The letters that few people would take for a digit."""


def as_letters(leave: str = "289l", reading: int = 0) -> dict[int, str]:
    """A table for `str.translate` that gives the likeliest letters (the least, if `reading` is -1).

    By default it leaves the digits that are more often sounds or numbers: "go2", "gr8", "i9".
    """
    return {ord(char): each[reading] for char, each in LETTERS.items() if char not in leave}
