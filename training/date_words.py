"""Write the month, era and day-part names that the readers know: python -m training.date_words

They come from the Unicode CLDR, through Babel, which is too large to be a dependency.
"""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from babel import Locale, localedata
from babel.core import get_cldr_version

from redshank.readers import date_words

TARGET = Path(date_words.__file__).with_suffix(".json")

# Roughly the languages that WhatsApp comes in. Each further one makes more short names clash.
LANGUAGES = """af am ar az bg bn ca cs da de el en es et fa fi fil fr ga gu he hi hr hu id it ja kk
kn ko lo lt lv mk ml mr ms nb nl pa pl pt ro ru sk sl sq sr sv sw ta te th tr uk ur uz vi yue zh
""".split()

# Spellings from older phones and from spreadsheets, which today's CLDR does not have.
OTHER_MONTHS = {"mrz": 3, "maerz": 3, "agu": 8, "agt": 8, "nop": 11}
OTHER_DAY_PARTS = {"ch": 12, "ptg": 12, "pg": 0, "早上": 0, "傍晚": 12, "半夜": 19}
OTHER_FILLERS = """st nd rd th er of on at a la las les as um om alle uhr uur h hs hr hrs klo kl ч
thg thang ngay nam 年 月 日 년 월 일"""

# Elsewhere these are weekdays, `of` and the common era. Beside a clock they are a day part.
DAY_PARTS_FIRST = ("sa", "to", "de", "م")

_WIDTHS = ("abbreviated", "wide")


def _key(name: str) -> str:
    return "".join(date_words.words(name))


def _names(contexts: Any) -> Iterator[tuple[Any, str]]:
    for context in ("format", "stand-alone"):
        for width in _WIDTHS:
            yield from contexts[context][width].items()


def _hours(locale: Locale, period: str) -> set[int]:
    """The hours that the period can stand beside."""
    if period in ("am", "pm"):
        return set(range(12) if period == "am" else range(12, 24))
    hours = set()
    for rule in locale.day_period_rules.get(None, {}).get(period, ()):
        start = rule.get("at", rule.get("from")) // 3600
        length = (rule["before"] // 3600 - start) % 24 if "before" in rule else 1
        hours |= {(start + hour) % 24 for hour in range(length)}
    return hours


def _first_hour(hours: set[int]) -> int | None:
    """Of the twelve-hour stretches that hold all of `hours`, the one with them at its middle."""
    fitting = [start for start in range(24) if all((hour - start) % 24 < 12 for hour in hours)]
    if not hours or not fitting:
        return None
    earliest = next(start for start in fitting if (start - 1) % 24 not in fitting)
    return (earliest + len(fitting) // 2) % 24


def _fillers(locale: Locale) -> Iterator[str]:
    yield from (_key(name) for _, name in _names(locale.days))
    yield from (_key(locale.eras[width][1]) for width in _WIDTHS)
    for formats in (locale.date_formats, locale.time_formats, locale.datetime_formats):
        for length in ("short", "medium", "long", "full"):
            pattern = str(formats[length])
            literal = re.sub(r"'([^']*)'|[A-Za-z]+", lambda part: part[1] or " ", pattern)
            yield from date_words.words(literal)


def _grouped(numbered: Iterable[tuple[str, int | None]]) -> dict[str, str]:
    groups = defaultdict(list)
    for name, number in sorted(numbered):
        if name and number is not None:
            groups[number].append(name)
    return {str(number): " ".join(groups[number]) for number in sorted(groups)}


def build() -> dict[str, Any]:
    """A name that means two things, as `listopad` does in Polish and Croatian, is left out."""
    months, hours = defaultdict(set), defaultdict(set)
    fillers = set(OTHER_FILLERS.split())
    for identifier in localedata.locale_identifiers():
        if identifier.partition("_")[0] not in LANGUAGES:
            continue
        locale = Locale.parse(identifier)
        for number, name in _names(locale.months):
            if not re.search(r"\d", name):
                months[_key(name)].add(number)
        for width in _WIDTHS:
            for period, name in locale.day_periods["format"][width].items():
                hours[_key(name)] |= _hours(locale, period)
        fillers.update(_fillers(locale))
    clear = {name: min(numbers) for name, numbers in months.items() if len(numbers) == 1}
    names = hours.keys() - (fillers - set(DAY_PARTS_FIRST))
    parts = {name: _first_hour(hours[name]) for name in names}
    return {
        "source": f"Unicode CLDR {get_cldr_version()}, © Unicode, Inc., Unicode License v3",
        "months": _grouped((OTHER_MONTHS | clear).items()),
        "day_parts": _grouped((OTHER_DAY_PARTS | parts).items()),
        "fillers": " ".join(sorted(fillers - {""})),
    }


if __name__ == "__main__":
    TARGET.write_text(json.dumps(build(), ensure_ascii=False, indent=1) + "\n", encoding="utf-8")
