"""Documents as JSON Lines, streamed, or as one JSON array."""

import json
import re
from collections.abc import Callable, Iterator
from functools import cached_property, partial
from typing import Any

from redshank.errors import InputError, RecordError
from redshank.readers.decoding import whole_text, without_surrogates
from redshank.readers.documents.format import HEADERS, DocumentFormat, Listing, may_hold_contacts
from redshank.readers.documents.numbers import contact_value, id_value
from redshank.readers.documents.regions import with_regions
from redshank.readers.files import InputFile
from redshank.readers.floats import ROUNDED, ROUNDED_REMEDY
from redshank.readers.jsonlines import as_key, first_objects, json_rows
from redshank.records import Entity

_REMEDY = 'Correct it: a document has "text", or name the key with --column text=KEY'
_ARRAY = re.compile(r"\s*\[\s*\{")
_KEY = re.compile(r'"([^"\\]{1,100})"\s*:')
_REMEMBERED_LAYOUTS = 1_000


class DocumentLines(DocumentFormat):
    name = "jsonl"
    order = 300

    takes_entities = False
    """Whether the output of `extract`, which has entities and no text, is accepted."""

    @cached_property
    def _layouts(self) -> dict[tuple[str, ...], tuple[dict[str, str], list[str]]]:
        return {}

    def recognises(self, file: InputFile, start: str) -> bool:
        is_array = bool(_ARRAY.match(start))
        if not (is_array or start.lstrip().startswith("{") or file.suffix == ".jsonl"):
            return False
        if re.match(r"\s*\{\s*[\r\n]", start):  # One indented object is not JSON Lines.
            return False
        rows = [] if is_array else list(first_objects(start))
        # An array, or a first line that is longer than `start` or cut short, cannot be parsed.
        opening = start if is_array else start.lstrip().partition("\n")[0]
        layouts = [tuple(row) for row in rows] or [tuple(_KEY.findall(opening)[:100])]
        return any(
            "text" in self._layout(keys)[0] or (self.takes_entities and "entities" in keys)
            for keys in layouts
        )

    def read(self, file: InputFile) -> Iterator[Listing]:
        if is_array := file.head.translate(None, b"\xef\xbb\xbf\xff\xfe\0 \t\r\n")[:2] == b"[{":
            rows: Iterator[tuple[int, Any]] = enumerate(self._array(file), 1)
        else:
            rows = json_rows(file, self.options.encoding, self.account)
        yield from self._listings(file, rows, "item" if is_array else "line")

    def _listings(
        self, file: InputFile, rows: Iterator[tuple[int, Any]], unit: str
    ) -> Iterator[Listing]:
        for number, row, region in with_regions(rows, self._region_cell, file, self.account, unit):
            place = f"{unit} {number}"
            rounded = InputError(file.name, ROUNDED, ROUNDED_REMEDY, place)
            try:
                yield self._listing(row, region, partial(self.account.problem, rounded))
            except RecordError as error:
                self.account.bad_row(InputError(file.name, str(error), _REMEDY, place))

    def _region_cell(self, row: Any) -> str | None:
        key = self._layout(tuple(row))[0].get("region") if isinstance(row, dict) else None
        return None if key is None or row[key] is None else str(row[key])

    def _array(self, file: InputFile) -> list[Any]:
        remedy = "Correct it, or write one JSON object on each line"
        try:
            text = whole_text(file, self.options.encoding, self.account)
            return list(json.loads(text, strict=False))
        except json.JSONDecodeError as error:
            raise file.error("is not valid JSON", remedy, error.lineno) from None
        except (ValueError, RecursionError):
            raise file.error("is nested too deeply, or holds a huge number", remedy) from None

    def _layout(self, keys: tuple[str, ...]) -> tuple[dict[str, str], list[str]]:
        """The key of each field, and the other keys to search."""
        if keys not in self._layouts:
            if len(self._layouts) == _REMEMBERED_LAYOUTS:
                self._layouts.clear()
            spelled = {_loose(key): key for key in reversed(keys)}
            chosen = {}
            for name, spellings in HEADERS.items():
                wanted = [self.options.columns[name]] if name in self.options.columns else spellings
                if found := [spelled[each] for each in map(_loose, wanted) if each in spelled]:
                    chosen[name] = name if name in wanted and name in keys else found[0]
            others = [key for key in keys if key not in chosen.values() and may_hold_contacts(key)]
            self._layouts[keys] = chosen, others
        return self._layouts[keys]

    def _listing(self, row: Any, region: str | None, on_rounded: Callable[[], None]) -> Listing:
        if not isinstance(row, dict):
            raise RecordError("is not a JSON object")
        chosen, others = self._layout(tuple(row))
        values = {name: _text(row[key]) for name, key in chosen.items()}
        entities = None
        if "text" in chosen:
            if isinstance(row[chosen["text"]], dict | list):
                raise RecordError('"text" must be a string')
        elif self.takes_entities and "entities" in row:
            entities = _entities(row)
        elif "title" not in chosen:
            raise RecordError('"text" is missing')
        text, title = values.get("text") or "", values.get("title") or ""
        fields = {key: contact_value(_text(row[key]) or "", on_rounded) for key in others}
        if title not in text:
            fields = {"title": title, **fields}
        return Listing(
            id=id_value(("id" in chosen and as_key("id", row[chosen["id"]])) or "", on_rounded),
            text=text,
            title=title or None,
            date=values.get("date"),
            location=values.get("location"),
            url=values.get("url"),
            region=region,
            fields={name: value for name, value in fields.items() if value},
            entities=entities,
        )


def _loose(key: str) -> str:
    return "".join(filter(str.isalnum, key.lower()))


def _text(value: Any) -> str | None:
    if isinstance(value, str):
        return without_surrogates(value)
    if isinstance(value, dict | list):  # Such as several phone numbers.
        return without_surrogates(json.dumps(value, ensure_ascii=False))
    return None if isinstance(value, bool) else as_key("value", value)


def _entities(row: dict[str, Any]) -> dict[str | None, list[Entity]]:
    by_field: dict[str | None, list[Entity]] = {None: []}
    try:
        for each in row["entities"] + row.get("field_entities", []):
            entity = Entity(
                int(each.get("start", 0)),
                int(each.get("end", 0)),
                str(each["type"]),
                as_key("value", each["value"]),
                float(each.get("score", 1)),
                as_key("platform", each.get("platform")),
            )
            by_field.setdefault(as_key("field", each.get("field")), []).append(entity)
    except (AttributeError, KeyError, TypeError, ValueError, OverflowError):
        raise RecordError('"entities" must be a list of objects with "type" and "value"') from None
    return by_field
