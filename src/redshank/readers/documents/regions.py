"""A file's `region` column, which may hold countries' codes, or provinces and districts."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from typing import TypeVar

from phonenumbers import SUPPORTED_REGIONS

from redshank.errors import InputError
from redshank.readers.account import Account
from redshank.readers.files import InputFile

Row = TypeVar("Row")

_ROWS_JUDGED = 200
_REMEDY = "Give a two-letter country code, such as GB"
_STATES = (
    "AK AL AR AZ CA CO CT DC DE FL GA HI IA ID IL IN KS KY LA MA MD ME MI MN MO MS MT NC ND NE NH "
    "NJ NM NV NY OH OK OR PA PR RI SC SD TN TX UT VA VT WA WI WV WY",
    "AB BC MB NB NL NS NT NU ON PE QC SK YT",
    "AC AL AM AP BA CE DF ES GO MA MG MS MT PA PB PE PI PR RJ RN RO RR RS SC SE SP TO",
    "BB BE BW BY HB HE HH MV NI NW RP SH SL SN ST TH",
    "N S E W NE NW SE SW",
)
"""The states of the US, Canada, Brazil and Germany, and the compass. Many are countries too."""


def with_regions(
    rows: Iterable[tuple[int, Row]],
    cell: Callable[[Row], str | None],
    file: InputFile,
    account: Account,
    unit: str = "line",
) -> Iterator[tuple[int, Row, str | None]]:
    """Each row's number, the row, and its country. One with an unknown code is a bad row.

    The first rows that have a region decide what the column holds. If it is not countries, no row
    has one, and a notice says so.
    """
    waiting = iter(rows)
    for number, row in waiting:
        if _code(cell(row)):
            break
        yield number, row, None
    else:
        return
    first, failure = [(number, row)], None
    try:
        first.extend(islice(waiting, _ROWS_JUDGED))
    except InputError as error:
        failure = error  # The rows before it are still to be read.
    cells = [each for _, row in first if _code(each := cell(row) or "")]
    other = _other_than_country(cells)
    if other:
        account.notices.append(
            f'{file.name}: "region" holds no country codes but such as {other!r:.40}, '
            "so it was not used to read phone numbers."
        )
    for number, row in chain(first, waiting):
        code = "" if other else _code(cell(row))
        if code and code not in SUPPORTED_REGIONS:
            problem = f"has the unknown region {cell(row)!r:.40}"
            account.bad_row(InputError(file.name, problem, _REMEDY, f"{unit} {number}"))
        else:
            yield number, row, code or None
    if failure:
        raise failure


def _code(cell: str | None) -> str:
    return (cell or "").strip().upper()


def _other_than_country(cells: list[str]) -> str | None:
    """A cell that shows a column not to be one of country codes, if it is not."""
    others = [each for each in cells if _code(each) not in SUPPORTED_REGIONS]
    codes = set(map(_code, cells))
    if others and any(codes <= set(states.split()) for states in _STATES):
        return others[0]
    names = [each for each in others if not re.fullmatch("[A-Z]{2}", _code(each))]
    return names[0] if 2 * len(names) > len(cells) else None
