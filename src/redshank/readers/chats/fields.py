"""Ages and labels, as JSON and spreadsheets spell them."""

import re
from typing import Any

from redshank.errors import RecordError


def _is_missing(value: Any) -> bool:
    return value is None or value == "" or value != value


def whole_number(name: str, value: Any) -> int | None:
    if _is_missing(value):
        return None
    try:
        number = float(value.replace(",", ".") if isinstance(value, str) else value)
    except (TypeError, ValueError, OverflowError):
        number = -1
    if number < 0 or not float(number).is_integer():
        raise RecordError(f'"{name}" must be a whole number')
    return int(number)


def label(name: str, value: Any) -> int | None:
    if _is_missing(value):
        return None
    spelled = str(value).strip().lower()
    if spelled in ("1", "1.0", "true", "yes"):
        return 1
    if spelled in ("0", "0.0", "false", "no"):
        return 0
    raise RecordError(f'"{name}" must be 0 or 1')


def line_labels(value: Any) -> tuple[str, ...] | None:
    if value is None:
        return None
    if not isinstance(value, list) or not all(isinstance(name, str) for name in value):
        raise RecordError('"line_labels" must be a list of names')
    return tuple(value)


def line_labels_in_cell(_name: str, value: str) -> tuple[str, ...]:
    """Names parted by commas, semicolons or bars, or a list as Python or JSON prints one."""
    names = (name.strip(" \"'") for name in re.split("[,;|]", value.strip("[]()")))
    return tuple(filter(None, names))
