"""A document's id and contact fields as they were typed, before they were made floats."""

from collections.abc import Callable

from redshank.readers.floats import as_typed

_SHORTEST_PHONE = 6


def contact_value(cell: str, on_rounded: Callable[[], None]) -> str:
    """Empty if digits were lost. A short number, such as a price in a note, stays as it is."""
    if (typed := as_typed(cell.strip())) is None:
        on_rounded()
        return ""
    return typed if len(typed) >= _SHORTEST_PHONE and typed != cell.strip() else cell


def id_value(cell: str, on_rounded: Callable[[], None]) -> str:
    """Empty if digits were lost, since two rounded ids could be the same."""
    if (typed := as_typed(cell)) is None:
        on_rounded()
    return typed or ""
