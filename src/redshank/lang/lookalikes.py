"""Characters that people type for others that look like them. `lookalikes.tsv` is the table."""

from importlib.resources import files

_ROWS = (files("redshank.lang") / "lookalikes.tsv").read_text("utf-8").splitlines()[1:]
_TABLE = [row.replace("-", "").split("\t") for row in _ROWS]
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
