"""Documents as the rows of a Parquet table, each read as the same object in JSON would be."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

from redshank.readers.columnar import is_parquet, parquet_table
from redshank.readers.documents.document_lines import DocumentLines
from redshank.readers.documents.format import Listing
from redshank.readers.files import InputFile

_ENTITIES = ("entities", "field_entities")
_OTHER_FIELDS = "fields"
"""Where `extract --text` puts the fields that have no column."""


class DocumentParquet(DocumentLines):
    name = "parquet"
    order = 110

    def recognises(self, file: InputFile, start: str) -> bool:
        return is_parquet(file)

    def read(self, file: InputFile) -> Iterator[Listing]:
        return self._listings(file, enumerate(self._rows(file), 1), "row")

    def _rows(self, file: InputFile) -> Iterator[dict[str, Any]]:
        with parquet_table(file) as table:
            columns = self._columns(file, table.names)
            chosen, _ = self._layout(tuple(table.names))
            for values in table.rows(columns, [chosen["id"]] if "id" in chosen else []):
                row = dict(zip(columns, map(_plain, values), strict=True))
                table.count(sum(len(value) for value in row.values() if isinstance(value, str)))
                yield _as_extract_prints(row)

    def _columns(self, file: InputFile, names: Sequence[str]) -> list[str]:
        chosen, others = self._layout(tuple(names))
        extracted = [name for name in _ENTITIES if name in names]
        if not (chosen.keys() & {"text", "title"} or (self.takes_entities and extracted)):
            raise file.error("has no column for the text", "Name it with --column text=HEADER")
        wanted = {*chosen.values(), *others, *extracted, *([_OTHER_FIELDS] if extracted else [])}
        return [name for name in dict.fromkeys(names) if name in wanted]


def _plain(value: Any) -> Any:
    """Dates and decimals become text, also inside a list."""
    if value is None or isinstance(value, str | int | float):
        return value
    return json.loads(json.dumps(value, default=str))


def _as_extract_prints(row: dict[str, Any]) -> dict[str, Any]:
    if "entities" not in row:
        return row
    pairs = row.pop(_OTHER_FIELDS, None)
    if isinstance(pairs, list):
        row.update((str(pair[0]), pair[1]) for pair in pairs if _is_pair(pair))
    return {name: value for name, value in row.items() if value is not None or name == "text"}


def _is_pair(value: Any) -> bool:
    return isinstance(value, list) and len(value) == 2
