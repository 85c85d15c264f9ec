"""Reading chats from files, folders and archives. docs/formats.md describes the formats."""

import os
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from redshank.errors import InputError
from redshank.readers.account import METADATA, Account
from redshank.readers.base import BaseReading
from redshank.readers.chats import table, unsupported
from redshank.readers.chats.format import ChatFormat
from redshank.readers.chats.gaps import Gap
from redshank.readers.chats.keys import Keys, RemoteParser
from redshank.readers.chats.store import Store
from redshank.readers.files import InputFile
from redshank.readers.finding import formats_in, with_plug_ins
from redshank.readers.options import ReadOptions
from redshank.records import Message

__all__ = ["Account", "Gap", "ReadOptions", "Reading", "read"]

FORMATS: tuple[type[ChatFormat], ...] = formats_in("redshank.readers.chats")
"""The built-in chat formats, in the order in which they are tried."""


def chat_formats(options: ReadOptions, account: Account, store: Store) -> list[ChatFormat]:
    """An instance of each chat format, plug-ins included, for one reading."""
    return with_plug_ins(FORMATS, ChatFormat, account, options, account, store)


class Reading(BaseReading[Message]):
    """The messages in `paths`, each with its source. `-` is standard input.

    A bad file or row never raises: see `problems` and `account` after iterating. Message JSON
    Lines and PAN12 are streamed; all other messages follow once every file has been seen.

    Args:
        paths: Files, folders and archives.
        options: What the content does not settle, such as the order of day and month.
    """

    noun = "message"
    column_names = tuple(table.SCHEMA.headers)

    on_gap: Callable[[Gap], None] | None = None
    """Called for each photo, deleted message and the like, between the messages around it."""

    remote_parser: RemoteParser | None = None

    def new_keys(self) -> Keys:
        """The keys for one pass over the files. A subclass may give its own kind."""
        return Keys(self.account, self.remote_parser)

    def formats(self) -> Sequence[ChatFormat]:
        store = Store(self.account, self.new_keys(), self.on_gap)
        return chat_formats(self.options, self.account, store)

    def refusal(self, file: InputFile, start: str) -> InputError | None:
        is_prose = unsupported.is_about(file) and not file.named
        error = None if is_prose else table.refusal(file, start, self.options, self.account)
        return error or unsupported.refusal(file, start)

    def stray(self, file: InputFile, start: str) -> str:
        return METADATA if unsupported.is_metadata(file) else super().stray(file, start)


def read(*paths: str | os.PathLike[str], **options: Any) -> Iterator[Message]:
    """Read the messages in files, folders and archives. Raises the first InputError.

    Args:
        paths: What to read. `-` is standard input.
        options: The fields of ReadOptions, such as `date_order="dmy"`.

    >>> len(list(read("examples/chats.jsonl")))
    59
    """
    return Reading(paths, ReadOptions(**options)).strictly()
