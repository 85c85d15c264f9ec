"""Queries that are built once, and read many rows at little cost to the other threads.

Python's SQLite driver gives up the interpreter at every value that it reads, and then has to wait
for it. So SQLite is asked for all of the rows as one piece of JSON.
"""

from collections import namedtuple
from collections.abc import Callable, Collection
from functools import cached_property, partial
from typing import Any

import msgspec
from sqlalchemy import (
    ARRAY,
    BindParameter,
    Boolean,
    ColumnElement,
    Connection,
    Dialect,
    Integer,
    LargeBinary,
    Select,
    String,
    TypeDecorator,
    any_,
    bindparam,
    func,
    select,
)
from sqlalchemy.types import TypeEngine

from redshank.service.store.database import chunks

Among = Callable[..., ColumnElement[bool]]
"""Given a column, the condition that it is among the keys. Given a name as well, that it is among
the values of that name."""
Query = Select[*tuple[Any, ...]]


class Lookup:
    """The query that `build` gives, whose rows are named tuples.

    It cannot select a float, which SQLite would round. On SQLite, an order or a limit holds only
    within each of the `chunks` of the keys.
    """

    def __init__(self, build: Callable[[Among], Query]) -> None:
        self._build = build

    @classmethod
    def by(cls, key: ColumnElement[Any], query: Query) -> "Lookup":
        return cls(lambda among: query.where(among(key)))

    def __call__(
        self, connection: Connection, keys: Collection[Any] | None = None, **values: Any
    ) -> list[Any]:
        if keys is None:
            return self._read(connection, values)
        listed = list(keys)
        runs = chunks(listed) if connection.dialect.name == "sqlite" or not keys else [listed]
        return [row for some in runs for row in self._read(connection, values | {"keys": some})]

    def _read(self, connection: Connection, values: dict[str, Any]) -> list[Any]:
        if connection.dialect.name != "sqlite":
            return list(connection.execute(self._plain, values).all())
        query, types, row = self._packed
        packed = msgspec.json.decode(connection.execute(query, values).scalar_one())
        unpack = partial(_unpacked, connection.dialect)
        return list(map(row, *map(unpack, types, zip(*packed, strict=True)))) if packed else []

    @cached_property
    def _plain(self) -> Query:
        return self._build(_in_array)

    @cached_property
    def _packed(self) -> tuple[Query, list[TypeEngine[Any]], Callable[..., Any]]:
        columns = self._build(_in_list).subquery().c
        values = (func.hex(one) if isinstance(one.type, LargeBinary) else one for one in columns)
        # SQLite keeps the order of a subquery that feeds such an aggregate.
        query = select(func.json_group_array(func.json_array(*values)))
        row = namedtuple("Found", columns.keys())  # type: ignore[misc]
        return query, [one.type for one in columns], row


def _in_list(column: ColumnElement[Any], name: str = "keys") -> ColumnElement[bool]:
    return column.in_(bindparam(name, expanding=True))


def _in_array(column: ColumnElement[Any], name: str = "keys") -> ColumnElement[bool]:
    values: BindParameter[Any] = bindparam(name, type_=ARRAY(column.type))
    return column == any_(values)


def _unpacked(dialect: Dialect, kind: TypeEngine[Any], values: Collection[Any]) -> Collection[Any]:
    if isinstance(kind, TypeDecorator):
        convert = kind.process_result_value
        return [None if value is None else convert(value, dialect) for value in values]
    if isinstance(kind, LargeBinary):
        return [bytes.fromhex(value) if value else None for value in values]
    if isinstance(kind, Boolean):
        return [None if value is None else bool(value) for value in values]
    assert isinstance(kind, Integer | String), kind
    return values
