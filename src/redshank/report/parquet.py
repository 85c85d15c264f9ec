"""Results as Parquet: the rows of the JSON Lines, under a schema that no input changes."""

import json
from collections.abc import Iterable, Iterator
from typing import IO, Any

import pyarrow as pa
from pyarrow.parquet import ParquetWriter

FORMAT = 1
_GROUP_SIZE = 4 << 20
"""Characters of JSON in a row group."""

_TEXT, _COUNT, _SCORE, _FLAG = pa.string(), pa.int64(), pa.float64(), pa.bool_()
_TEXTS = pa.list_(_TEXT)


def _rows(**fields: Any) -> Any:
    return pa.list_(pa.struct(fields))


_SPAN = {"start": _COUNT, "end": _COUNT}
_KEY = {"type": _TEXT, "value": _TEXT, "platform": _TEXT}
_ENTITY = {**_SPAN, **_KEY, "score": _SCORE}
_SOURCE = pa.struct({"file": _TEXT, "sha256": _TEXT})
_ACCOUNT = {
    **dict.fromkeys(("account", "name"), _TEXT),
    "alert": _FLAG,
    "risk": _SCORE,
    **dict.fromkeys(("urgent", "relayed"), _FLAG),
    **dict.fromkeys(("approached", "people", "minors", "conversations", "messages"), _COUNT),
    "assessed": _FLAG,
    "patterns": _TEXTS,
    "explanation": _TEXT,
    "evidence": _rows(conversation=_TEXT, line=_COUNT, sign=_TEXT, toward=_TEXT, relayed=_FLAG),
    "chat_alerts": _TEXTS,
}
_COLUMNS = {
    "scan": {
        "conversation": _TEXT,
        "messages": _COUNT,
        "alert": _FLAG,
        "alert_line": _COUNT,
        "risk": _SCORE,
        "author": _TEXT,
        "assessed": _FLAG,
        "reason": _TEXT,
        "urgent": _FLAG,
        "minor": _FLAG,
        "leads": _rows(
            author=_TEXT,
            toward=_TEXT,
            line=_COUNT,
            urgent=_FLAG,
            evidence=pa.map_(_TEXT, _COUNT),
            mutual=_TEXTS,
            explanation=_TEXT,
        ),
        "mutual": _TEXTS,
        "relayed": _FLAG,
        "relays": _rows(
            by=_TEXT,
            line=_COUNT,
            urgent=_FLAG,
            evidence=pa.map_(_TEXT, _COUNT),
            claimed_senders=_TEXTS,
            explanation=_TEXT,
        ),
        "languages": _TEXTS,
        "explanation": _TEXT,
        "sources": pa.list_(_SOURCE),
        "lines": _rows(
            line=_COUNT,
            author=_TEXT,
            signs=_TEXTS,
            relayed_signs=_TEXTS,
            rules=pa.map_(_TEXT, _TEXT),
        ),
        "contacts": _rows(
            **_ENTITY,
            line=_COUNT,
            author=_TEXT,
            parts=_rows(line=_COUNT, **_SPAN),
            earlier=_COUNT,
            relayed=_FLAG,
        ),
        "names": pa.map_(_TEXT, _TEXT),
        "risk_steps": pa.list_(pa.list_(_SCORE)),
        "source": _SOURCE,
    },
    "scan --by account": _ACCOUNT,
    "scan --people": {**_ACCOUNT, **dict.fromkeys(("accounts", "pair_alerts"), _TEXTS)},
    "extract": {
        "id": _TEXT,
        "entities": _rows(**_ENTITY),
        "field_entities": _rows(**_ENTITY, field=_TEXT),
        "source": _TEXT,
        "url": _TEXT,
    },
    "link": {
        "group": _COUNT,
        "records": _TEXTS,
        "evidence": _rows(
            **_KEY,
            records=_TEXTS,
            mentions=_rows(
                record=_TEXT,
                **_SPAN,
                **dict.fromkeys(("written", "field", "conversation"), _TEXT),
                line=_COUNT,
                **dict.fromkeys(("date", "source", "url"), _TEXT),
            ),
            pairs=_rows(record=_TEXT, similar_to=_TEXT, similarity=_SCORE),
        ),
        "similar_text": _rows(set=_TEXT, records=_TEXTS, elsewhere=_COUNT),
        "steps": pa.map_(_TEXT, _COUNT),
        "note": _TEXT,
    },
}
_COLUMNS["extract --text"] = {
    **_COLUMNS["extract"],
    **dict.fromkeys(("text", "title", "date", "location", "region"), _TEXT),
    "fields": pa.map_(_TEXT, _TEXT),
}
_COLUMNS["link --all"] = {
    **_COLUMNS["link"],
    "set": _TEXT,
    "hub": pa.struct(_KEY),
    "reason": _TEXT,
    "found_on": _TEXTS,
}


def write_parquet(stream: IO[bytes], lines: Iterable[str], kind: str) -> None:
    """Write JSON `lines` as Parquet, with the columns of command `kind`. A missing one is null."""
    schema = pa.schema(_COLUMNS[kind], {"redshank": json.dumps({"format": FORMAT, "rows": kind})})
    with ParquetWriter(stream, schema, compression="zstd") as writer:
        for group in _groups(lines):
            rows = [_fitted(json.loads(line), _COLUMNS[kind]) for line in group]
            try:
                table = pa.Table.from_pylist(rows, schema)
            except UnicodeEncodeError:  # Parquet's text is Unicode, and a file's name may not be.
                encodable = json.dumps(rows, ensure_ascii=False).encode(errors="replace")
                table = pa.Table.from_pylist(json.loads(encodable), schema)
            writer.write_table(table)


def _groups(lines: Iterable[str]) -> Iterator[list[str]]:
    group: list[str] = []
    size = 0
    for line in lines:
        group.append(line)
        if (size := size + len(line)) > _GROUP_SIZE:
            yield group
            group, size = [], 0
    if group:
        yield group


def _fitted(row: dict[str, Any], columns: dict[str, Any]) -> dict[str, Any]:
    """Fit a row to the columns, each of which has one type and name, where JSON can vary both."""
    if "set" in columns and isinstance(row.get("group"), str):
        row["set"] = row.pop("group")
    if "fields" in columns:
        others = [name for name in row if name not in columns]
        row["fields"] = {name: row.pop(name) for name in others}
    return row
