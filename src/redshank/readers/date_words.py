"""The words in a written date, in about 60 languages. training/date_words.py lists them."""

import json
import re
import unicodedata
from functools import cache, lru_cache
from importlib.resources import files
from typing import NamedTuple

_WORD = re.compile(r"[年月日년월일]|[^\s\d.,:;/|@·()\[\]{}<>،、'’\-–—年月日년월일]+")
_LONGEST_PHRASE = 4


class Phrase(NamedTuple):
    """Words of a date. A part of the day lies in the twelve hours from `first_hour`: 12 for `pm`.

    A `filler` can say nothing of the date: a weekday, the common era, or a word such as `at`.
    """

    text: str
    month: int | None = None
    first_hour: int | None = None
    filler: bool = False

    @property
    def is_known(self) -> bool:
        return self.filler or self.month is not None or self.first_hour is not None


def words(text: str) -> list[str]:
    """The words of `text`, in lower case and without punctuation or Latin accents."""
    text = re.sub("[\u0300-\u036f\u200c\u200d]", "", unicodedata.normalize("NFKD", text.lower()))
    return _WORD.findall(unicodedata.normalize("NFC", text))


@cache
def _vocabulary() -> dict[str, Phrase]:
    listed = json.loads(files(__package__).joinpath("date_words.json").read_bytes())
    months, hours = (
        {name: int(number) for number, names in listed[kind].items() for name in names.split()}
        for kind in ("months", "day_parts")
    )
    fillers = set(listed["fillers"].split())
    return {
        name: Phrase(name, months.get(name), hours.get(name), name in fillers)
        for name in {*months, *hours, *fillers}
    }


@lru_cache(maxsize=1024)
def phrases(text: str) -> tuple[Phrase, ...]:
    """The phrases in `text`, taking the longest known one at each word."""
    rest, found = words(text), []
    while rest:
        sizes = range(min(len(rest), _LONGEST_PHRASE), 0, -1)
        size = next((size for size in sizes if "".join(rest[:size]) in _vocabulary()), 1)
        name, rest = "".join(rest[:size]), rest[size:]
        found.append(_vocabulary().get(name) or Phrase(name))
    return tuple(found)
