"""Ages and labels, as JSON and spreadsheets spell them."""

import re
from collections.abc import Callable, Mapping
from typing import Any

from redshank.errors import RecordError

_MISSING = {"", "-", "na", "n/a", "#n/a", "nan", "null", "none", "unknown"}


def ages_and_labels(
    row: Mapping[str, Any], on_error: Callable[[RecordError], None] | None = None
) -> dict[str, Any]:
    """The fields that `row` has. With `on_error`, a slip in one does not cost the message."""
    found = {}
    for name, convert in _CONVERTERS.items():
        value = row.get(name)
        if value is None or str(value).strip().lower() in _MISSING:
            continue
        try:
            found[name] = convert(name, value)
        except RecordError as error:
            if on_error is None:
                raise
            on_error(RecordError(f"{error}, so the message was read without it"))
    return found


def _whole_number(name: str, value: Any) -> int:
    try:
        number = float(str(value).replace(",", "."))
    except ValueError:
        number = -1.0
    if number < 0 or not number.is_integer():
        raise RecordError(f'"{name}" must be a whole number')
    return int(number)


def _label(name: str, value: Any) -> int:
    spelled = str(value).strip().lower()
    if spelled in ("1", "1.0", "true", "yes"):
        return 1
    if spelled in ("0", "0.0", "false", "no"):
        return 0
    raise RecordError(f'"{name}" must be 0 or 1')


def _names(name: str, value: Any) -> tuple[str, ...]:
    if isinstance(value, str):  # A cell: `age; gift`, or a list as Python or JSON prints one.
        parts = (part.strip(" \"'") for part in re.split("[,;|]", value.strip("[]()")))
        return tuple(filter(None, parts))
    if not isinstance(value, list) or not all(isinstance(part, str) for part in value):
        raise RecordError(f'"{name}" must be a list of names')
    return tuple(value)


_CONVERTERS: dict[str, Callable[[str, Any], Any]] = {
    "author_age": _whole_number,
    "conversation_label": _label,
    "author_label": _label,
    "line_labels": _names,
}
