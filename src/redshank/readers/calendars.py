"""Dates in the calendars that a phone can be set to. The year's size, or an era, says which."""

import re
from datetime import date

HIJRI = "hijri"
ERA_MARK = "@"

# Babel has the Gregorian eras only. These are spelled as ICU, which phones use, prints them.
_ERAS = {
    "reiwa": "令和|reiwa|r",
    "heisei": "平成|heisei|h",
    "minguo": r"民國|民国|minguo|r\.o\.c\.?",
    "buddhist": r"พ\.ศ\.?|佛[曆历]|be",
    "persian": "ه\u200d?\\.ش\\.?|ap",
    HIJRI: "هـ|ه\u200d?\\.ق\\.?|ah",
}
_ERA = re.compile(
    "(?<![^\\W\\d])(?:{})(?![^\\W\\d])".format(
        "|".join(f"(?P<{name}>{spelled})" for name, spelled in _ERAS.items())
    )
)
_YEAR_ZERO = {"reiwa": 2018, "heisei": 1988, "minguo": 1911, "buddhist": -543}
# Each of these covers about 1990 to 2050, when no other calendar has such a year.
_YEARS = {
    "minguo": range(100, 140),
    "persian": range(1370, 1430),
    HIJRI: range(1430, 1475),
    "buddhist": range(2530, 2600),
}
_THAI_SHORT_YEARS = range(50, 80)
_UNIX_EPOCH = {(70, 1, 1), (69, 12, 31)}


def without_era(text: str) -> tuple[str, str | None]:
    """A lower-case date with ERA_MARK in place of its era, and the era's name."""
    for match in _ERA.finditer(text):
        if _is_era(match, text):
            return f"{text[: match.start()]}{ERA_MARK}{text[match.end() :]}", match.lastgroup
    return text, None


def _is_era(match: re.Match[str], text: str) -> bool:
    """`ap.` is also the morning in Finnish, `r.` the year in Polish, and `h` the hour."""
    if match[0] == "ap":
        return bool(re.search(r"\b1[34]\d\d\b", text))
    if len(match[0]) > 1:
        return True
    before, after = text[: match.start()], text[match.end() :]
    opens = not before and re.match(r" ?\d\d?[./-]", after)
    closes = re.search(r"\d/\d\d?/\d\d? $", before) and not after.startswith(".")
    return bool(opens or closes)


def calendar_of(year: int, era: str | None) -> str | None:
    """The calendar that a date is written in, or None for the Gregorian."""
    return era or next((name for name, years in _YEARS.items() if year in years), None)


def gregorian(year: int, month: int, day: int, era: str | None) -> date | None:
    """The Gregorian date of a day in another calendar, or None if there is no such day."""
    calendar = calendar_of(year, era)
    # A Thai phone writes 2023 as 66, and no message is from 1966 or 2066.
    if not calendar and year in _THAI_SHORT_YEARS and (year, month, day) not in _UNIX_EPOCH:
        calendar = "buddhist"
    try:
        found = _converted(year, month, day, calendar)
    except (ValueError, OverflowError):
        return None
    return found if 1899 <= found.year <= 2200 else None


def _converted(year: int, month: int, day: int, calendar: str | None) -> date:
    if calendar == "persian":
        from persiantools.jdatetime import JalaliDate

        year += 0 if year > 99 else 1400 if year < 70 else 1300
        return JalaliDate(year, month, day).to_gregorian()  # type: ignore[no-untyped-call]
    if calendar == HIJRI:
        from hijridate import Hijri

        return date(
            *Hijri(year if year > 99 else year + 1400, month, day).to_gregorian().datetuple()
        )
    if calendar:
        year += _YEAR_ZERO[calendar] + 2500 * (calendar == "buddhist" and year < 100)
    elif year < 100:
        year += 2000 if year < 69 else 1900
    return date(year, month, day)
