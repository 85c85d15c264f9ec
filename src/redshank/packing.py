"""A message as plain values, for a wait on disk."""

from dataclasses import fields
from operator import attrgetter
from typing import Any

from redshank.records import Message

_VALUES = attrgetter(*(item.name for item in fields(Message)))


def packed_message(message: Message) -> tuple[Any, ...]:
    values: tuple[Any, ...] = _VALUES(message)
    return values


def unpacked_message(values: tuple[Any, ...]) -> Message:
    return Message(*values)
