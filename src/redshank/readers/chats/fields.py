"""Ages, labels, forwards and earlier wordings, as JSON and spreadsheets spell them."""

import ast
import json
import re
import warnings
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

from redshank.errors import RecordError
from redshank.readers.decoding import without_surrogates
from redshank.readers.jsonlines import as_key

_MISSING = {"", "-", "na", "n/a", "#n/a", "nan", "null", "none", "unknown"}
# In their programs' own case, since a message can be forwarded from Nan, or from "unknown".
_EMPTY_CELLS = {*"- NA N/A n/a #N/A <NA> nan NaN null NULL None \\N".split(), ""}
_TRUE = "1 1.0 true t yes y x forwarded wahr ja vrai oui verdadero sí si verdadeiro sim vero waar"
_FALSE = "0 0.0 false f no n falsch nein faux non falso não onwaar nee"
_TRUTH = {**dict.fromkeys(_TRUE.split(), True), **dict.fromkeys(_FALSE.split(), False)}
_LITERAL = r"""'(?:[^'\\\n]|\\.)*+'|"(?:[^"\\\n]|\\.)*+\""""


OnError = Callable[[RecordError], None] | None
"""Is given each slip in a field, so that it does not cost the message. With None, a slip raises."""


def ages_and_labels(row: Mapping[str, Any], on_error: OnError = None) -> dict[str, Any]:
    """The age and the labels that `row` has, as fields of Message."""
    found: dict[str, Any] = {}
    for name, convert in _CONVERTERS.items():
        if (value := row.get(name)) is not None and str(value).strip().lower() not in _MISSING:
            found |= _field(name, value, convert, on_error)
    return found


def relays_and_edits(row: Mapping[str, Any], on_error: OnError = None) -> dict[str, Any]:
    """The `forwarded`, `forwarded_from`, `quoted_from` and `earlier` that a JSON object has."""
    found: dict[str, Any] = {}
    for name, convert in _RELAY_CONVERTERS.items():
        value = row.get(name)
        if value is not None and value == value and (value != "" or name.endswith("_from")):
            found |= _field(name, value, convert, on_error)
    return found


def _field(
    name: str, value: Any, convert: Callable[[str, Any], Any], on_error: OnError
) -> dict[str, Any]:
    try:
        return {name: convert(name, value)}
    except RecordError as error:
        if on_error is None:
            raise
        # A doubt about a forward must not give its author another's words.
        is_forward = name.startswith("forwarded")
        outcome = "as a forward" if is_forward else "without it"
        on_error(RecordError(f"{error}, so the message was read {outcome}"))
        return {"forwarded": True} if is_forward else {}


def relays_and_edits_in_cells(row: Mapping[str, str], on_error: OnError = None) -> dict[str, Any]:
    """The same from a table's row. `earlier` is one wording, or a printed list of them."""
    cells = {name: row.get(name, "").strip() for name in _RELAY_CONVERTERS}
    values: dict[str, Any] = {name: c for name, c in cells.items() if c not in _EMPTY_CELLS}
    if "earlier" in values:
        values["earlier"] = _printed_list(values["earlier"]) or None
    return relays_and_edits(values, on_error)


def extras_in_cells(row: Mapping[str, str], on_error: OnError) -> dict[str, Any]:
    """The EXTRA_FIELDS that a table's row has."""
    extras = ages_and_labels(row, on_error) | relays_and_edits_in_cells(row, on_error)
    return extras | {"deleted": True} if is_marked(row.get("deleted", "")) else extras


def is_marked(cell: str) -> bool:
    """Whether a cell under a header such as `Deleted` says so, as a word or a date does."""
    word = cell.strip().lower()
    return word not in _MISSING and word != "intact" and _TRUTH.get(word, True)


def _printed_list(cell: str) -> list[str]:
    """As JSON, Python or NumPy prints a list of strings. Any other cell is a list of one."""
    if re.fullmatch(rf"[\[(]\s*+(?:(?:{_LITERAL})[,\s]*+)*+[\])]", cell):
        with suppress(ValueError):
            return list(json.loads(cell))
        with suppress(ValueError, SyntaxError), warnings.catch_warnings(action="ignore"):
            return [ast.literal_eval(each) for each in re.findall(_LITERAL, cell)]
    return [cell]


def _truth(name: str, value: Any) -> bool:
    if (truth := _TRUTH.get(str(value).strip().lower())) is None:
        raise RecordError(f'"{name}" must be true or false')
    return truth


def _wordings(name: str, value: Any) -> tuple[str, ...]:
    wordings = [value] if isinstance(value, str) else value
    if not isinstance(wordings, list) or not all(isinstance(each, str) for each in wordings):
        raise RecordError(f'"{name}" must be a list of strings')
    return tuple(map(without_surrogates, wordings))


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
    "line_labels_by": lambda name, value: str(value).strip().lower(),
}
_RELAY_CONVERTERS: dict[str, Callable[[str, Any], Any]] = {
    "forwarded": _truth,
    "forwarded_from": as_key,
    "quoted_from": as_key,
    "earlier": _wordings,
}
EXTRA_FIELDS = frozenset((*_CONVERTERS, *_RELAY_CONVERTERS, "deleted"))
"""The fields of a table that become a draft's `extras`."""
