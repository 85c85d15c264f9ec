"""Reading chats from files, folders and archives. docs/formats.md describes the formats."""

import os
from collections.abc import Iterator, Sequence
from typing import Any

from redshank.errors import InputError
from redshank.readers.account import Account
from redshank.readers.base import BaseReading
from redshank.readers.chats import table, unsupported
from redshank.readers.chats.format import ChatFormat, Keys
from redshank.readers.chats.message_lines import MessageLines
from redshank.readers.chats.pan12 import Pan12
from redshank.readers.chats.whatsapp import WhatsApp
from redshank.readers.files import InputFile
from redshank.readers.options import ReadOptions
from redshank.records import Message

__all__ = ["Account", "ReadOptions", "Reading", "read"]

FORMATS: tuple[type[ChatFormat], ...] = (Pan12, MessageLines, table.Table, WhatsApp)


class Reading(BaseReading[Message]):
    """The messages in `paths`, each with its source. `-` is standard input.

    A bad file or row never raises: see `problems` and `account` after iterating.
    """

    noun = "message"
    column_names = tuple(table.SCHEMA.headers)

    def formats(self) -> Sequence[ChatFormat]:
        keys = Keys(self.account)
        return [format_(self.options, self.account, keys) for format_ in FORMATS]

    def refusal(self, file: InputFile, start: str) -> InputError | None:
        error = table.refusal(file, start, self.options, self.account)
        return error or unsupported.refusal(file, start)


def read(*paths: str | os.PathLike[str], **options: Any) -> Iterator[Message]:
    """The messages in `paths`, raising the first InputError. `options` are ReadOptions' fields."""
    return Reading(paths, ReadOptions(**options)).strictly()
