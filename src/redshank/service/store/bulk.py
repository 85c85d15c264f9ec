"""Writes many rows in one statement.

A driver gives up the interpreter at each statement, and SQLAlchemy spends longer on a row's
parameters than the database does on the row. Only the schema's own names go into this SQL.
"""

from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import chain
from typing import Any

import msgspec
from sqlalchemy import Column, Connection, Dialect, LargeBinary, Row, Table, TypeDecorator

from redshank.service.store.database import chunks

Rows = Sequence[Mapping[str, Any]]
"""Each has the same columns."""

_ROWS_AT_ONCE = 512


def insert(connection: Connection, table: Table, rows: Rows, ending: str = "") -> list[Row[Any]]:
    """Insert the rows in their order. `ending` is any ON CONFLICT and RETURNING clauses, in SQL
    that both stores read. Gives what it returns, as it is stored."""
    if not rows:
        return []
    names = _listed('"{0}"', rows[0])
    # Without a WHERE, SQLite would take ON CONFLICT for the start of a join's condition.
    sql = f"INSERT INTO {table.name} ({names}) SELECT * FROM given WHERE true {ending}"
    return _execute(connection, sql, table, rows)


def put(connection: Connection, table: Table, rows: Rows, **merged: str) -> None:
    """Insert the rows, or update those with the same primary key. `merged` has the SQL for a
    column that is not simply to be replaced."""
    if rows:
        key = table.primary_key.columns.keys()
        values = {name: f'excluded."{name}"' for name in rows[0] if name not in key} | merged
        changes = ", ".join(f'"{name}" = {value}' for name, value in values.items())
        insert(connection, table, rows, f"ON CONFLICT ({', '.join(key)}) DO UPDATE SET {changes}")


def update(connection: Connection, table: Table, rows: Rows) -> None:
    """Change the rows that have these primary keys."""
    if rows:
        key = table.primary_key.columns.keys()
        changes = _listed('"{0}" = given."{0}"', [name for name in rows[0] if name not in key])
        same = " AND ".join(f'{table.name}."{name}" = given."{name}"' for name in key)
        sql = f"UPDATE {table.name} SET {changes} FROM given WHERE {same}"
        _execute(connection, sql, table, rows)


def _execute(connection: Connection, sql: str, table: Table, rows: Rows) -> list[Row[Any]]:
    """Run `sql`, in which the rows are a table named `given`."""
    dialect, names = connection.dialect, tuple(rows[0])
    returned: list[Row[Any]] = []
    for some in chunks(rows, _ROWS_AT_ONCE):
        stored = zip(*(_stored(table.c[name], some, dialect) for name in names), strict=True)
        if dialect.name == "sqlite":
            # SQLite keeps each statement that it has prepared, so they come in only a few sizes.
            size = 1 << (len(some) - 1).bit_length()
            padding = (0,) * (len(names) * (size - len(some)))
            given = _from_values(names, size)
            values = (*chain.from_iterable(stored), *padding, len(some))
        else:
            given = _from_json(table, names, dialect)
            records = [dict(zip(names, row, strict=True)) for row in stored]
            values = msgspec.json.encode(records).decode(), len(some)
        result = connection.exec_driver_sql(f"WITH given AS ({given}) {sql}", values)
        returned += result if result.returns_rows else ()
    return returned


def _stored(column: Column[Any], rows: Rows, dialect: Dialect) -> list[Any]:
    name = column.name
    values = [row[name] for row in rows]
    if isinstance(column.type, TypeDecorator):
        convert = column.type.process_bind_param
        return [None if value is None else convert(value, dialect) for value in values]
    return values


@lru_cache
def _from_values(names: tuple[str, ...], size: int) -> str:
    columns = ", ".join(f'column{place} AS "{name}"' for place, name in enumerate(names, 1))
    row = f"({','.join('?' * len(names))})"
    return f"SELECT {columns} FROM (VALUES {','.join([row] * size)}) LIMIT ?"


@lru_cache
def _from_json(table: Table, names: tuple[str, ...], dialect: Dialect) -> str:
    columns, types = [], []
    for name in names:
        is_binary = isinstance(kind := table.c[name].type, LargeBinary)
        value = f"decode({name}, 'base64')" if is_binary else f'"{name}"'
        columns.append(f'{value} AS "{name}"')
        types.append(f'"{name}" {"text" if is_binary else kind.compile(dialect)}')
    records = f"json_to_recordset(CAST(%s AS json)) AS records({', '.join(types)})"
    # The limit cuts nothing. It tells the planner how few rows there are.
    return f"SELECT {', '.join(columns)} FROM {records} LIMIT %s"


def _listed(form: str, names: Iterable[str]) -> str:
    return ", ".join(map(form.format, names))
