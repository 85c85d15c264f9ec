"""The words around names, addresses and schools, from `data/cues.toml`."""

import tomllib
from functools import cache
from importlib.resources import files
from typing import Any

from redshank.text import fold

Codes = tuple[str, ...]
"""The languages that a line is read in."""

DATA = files("redshank.report.redact") / "data"
# Letters that writers use for one another, and Arabic's optional marks.
_ALIKE = str.maketrans("ёأإآىة", "еااايه", "".join(map(chr, (0x307, 0x640, *range(0x64B, 0x653)))))


def plain(text: str) -> str:
    """`text` without styling, and with its accents."""
    return fold(text, keep_accents=True).text


def key(word: str) -> str:
    """A plain word as the lists have it.

    >>> key("Straße"), key("Алёна")
    ('strasse', 'алена')
    """
    return word.casefold().translate(_ALIKE)


def bare(word: str) -> str:
    """A word without its accents."""
    return fold(word).text


@cache
def rules() -> dict[str, dict[str, Any]]:
    """Each language's entries, by its code."""
    return tomllib.loads((DATA / "cues.toml").read_text("utf-8"))


@cache
def cues(codes: Codes, role: str) -> frozenset[str]:
    """These languages' words for a role, with and without their accents."""
    words = key(plain(" ".join(rules()[code].get(role, "") for code in codes))).split()
    return frozenset((*words, *map(bare, words)))


@cache
def having(codes: Codes, flag: str) -> Codes:
    """Those of the languages that set `flag`."""
    return tuple(code for code in codes if rules()[code].get(flag))
