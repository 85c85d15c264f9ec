"""A document's id and contact fields as they were typed, before they were made floats."""

import re
from collections.abc import Callable

from redshank.readers.floats import as_typed

_SHORTEST_PHONE = 6
_LISTED = re.compile(r"(?<![\w./=])(?:\d{7,}\.0+|\d\.\d+[eE]\+?\d+)(?![\w@]|\.\w)")


def contact_value(cell: str, on_rounded: Callable[[], None]) -> str:
    """Empty if digits were lost. A short number, such as a price in a note, stays as it is."""
    if (typed := as_typed(cell.strip())) is None:
        on_rounded()
        return ""
    if typed != cell.strip():
        return typed if len(typed) >= _SHORTEST_PHONE else cell
    return _LISTED.sub(lambda found: id_value(found[0], on_rounded), cell)


def id_value(cell: str, on_rounded: Callable[[], None]) -> str:
    """Empty if digits were lost, since two rounded ids could be the same."""
    if (typed := as_typed(cell)) is None:
        on_rounded()
    return typed or ""
