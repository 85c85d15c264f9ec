"""Labelled text as JSON: Doccano's layouts and our own, told apart by shape and not by key."""

import json
from collections.abc import Iterator
from typing import Any, NamedTuple

from redshank.errors import RecordError
from redshank.readers.account import Account
from redshank.readers.decoding import whole_text, without_surrogates
from redshank.readers.files import InputFile
from redshank.readers.jsonlines import as_key, json_rows
from redshank.records import Entity

_SPAN_KEYS = ("label", "labels", "entities", "annotations", "spans")
_REMEDY = 'Give a Doccano sequence labelling export, or lines of "text" and "entities"'


class SpanLine(NamedTuple):
    """One line of a file, with its offsets as written: code points only if it `is_ours`."""

    place: str
    id: str
    text: str | None
    entities: list[Entity]
    is_ours: bool


def read_span_lines(file: InputFile, account: Account, is_array: bool) -> Iterator[SpanLine]:
    rows = enumerate(_array(file, account), 1) if is_array else json_rows(file, None, account)
    for number, row in rows:
        place = f"{'item' if is_array else 'line'} {number}"
        try:
            if not isinstance(row, dict):
                raise RecordError("is not a JSON object")
            name = as_key("id", row.get("id")) or f"{file.path.name}:{number}"
            spans = _spans(row)
            ours = {isinstance(span, dict) and "start" in span for span in spans}
            if len(ours) > 1:
                raise RecordError("has spans in two layouts")
            yield SpanLine(place, name, _text(row), list(map(_entity, spans)), False not in ours)
        except RecordError as error:
            problem = file.error(str(error), _REMEDY)
            problem.place = place
            raise problem from None


def _array(file: InputFile, account: Account) -> list[Any]:
    try:
        return list(json.loads(whole_text(file, None, account), strict=False))
    except (ValueError, RecursionError) as error:
        raise file.error("is not valid JSON", _REMEDY, getattr(error, "lineno", None)) from None


def _text(row: dict[str, Any]) -> str | None:
    text = row.get("text", row.get("data"))
    if text is not None and not isinstance(text, str):
        raise RecordError('has a "text" that is not a string')
    return text and without_surrogates(text)


def _spans(row: dict[str, Any]) -> list[Any]:
    """Find a row's list of spans. Doccano mixes metadata in, so a key may hold anything."""
    lists = {key: row[key] or [] for key in _SPAN_KEYS if isinstance(row.get(key, 0), list | None)}
    filled = [key for key in lists if any(isinstance(item, list | dict) for item in lists[key])]
    if len(filled) > 1 and lists[filled[0]] != lists[filled[1]]:
        raise RecordError(f'has spans under both "{filled[0]}" and "{filled[1]}"')
    if filled:
        return list(lists[filled[0]])
    if [] in lists.values():
        return []
    if lists or isinstance(row.get("label"), str | int):
        raise RecordError("has labels for the whole text, and no spans")
    raise RecordError('has no list of spans under "label" or "entities"')


def _entity(span: Any) -> Entity:
    if isinstance(span, list) and len(span) == 3:
        span = dict(zip(("start", "end", "type"), span, strict=True))
    if not isinstance(span, dict):
        raise RecordError("has a span that is not a start, an end and a label")
    start, end = (_offset(span.get(key, span.get(f"{key}_offset"))) for key in ("start", "end"))
    if not 0 <= start < end:
        raise RecordError(f"has the span {start}-{end}, which is empty, backwards or negative")
    label = (as_key("label", span.get("type", span.get("label"))) or "").strip()
    if not label:
        raise RecordError(f"has no label for the span {start}-{end}")
    score = span.get("score")
    return Entity(
        start,
        end,
        label,
        as_key("value", span.get("value")) or None,
        score if isinstance(score, float) and 0 <= score <= 1 else 1,
        as_key("platform", span.get("platform")),
    )


def _offset(value: Any) -> int:
    """Read an offset as a whole number. Pandas writes 7 as 7.0, and spreadsheets as "7"."""
    digits = as_key("offset", value) or ""
    if not (digits.isascii() and digits.removeprefix("-").isdigit() and len(digits) < 16):
        raise RecordError("has a span whose start or end is not a whole number")
    return int(digits)
