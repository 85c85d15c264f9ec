"""Reading chats from files, folders and archives. docs/formats.md describes the formats."""

import os
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from redshank.errors import InputError
from redshank.readers.account import METADATA, Account
from redshank.readers.base import BaseReading
from redshank.readers.chats import table, unsupported
from redshank.readers.chats.convokit import ConvoKit
from redshank.readers.chats.discord import Discord
from redshank.readers.chats.discord_csv import DiscordCsv
from redshank.readers.chats.format import ChatFormat
from redshank.readers.chats.gaps import Gap
from redshank.readers.chats.keys import Helper, Keys
from redshank.readers.chats.matrix import Matrix
from redshank.readers.chats.message_lines import MessageLines
from redshank.readers.chats.meta import Meta
from redshank.readers.chats.pan12 import Pan12
from redshank.readers.chats.parquet import Parquet
from redshank.readers.chats.slack import Slack
from redshank.readers.chats.sms import Sms
from redshank.readers.chats.snapchat import Snapchat
from redshank.readers.chats.telegram import Telegram
from redshank.readers.chats.whatsapp import WhatsApp
from redshank.readers.chats.workbook import Workbook
from redshank.readers.files import InputFile
from redshank.readers.options import ReadOptions
from redshank.records import Message

__all__ = ["Account", "Gap", "ReadOptions", "Reading", "read"]

FORMATS: tuple[type[ChatFormat], ...] = (
    *(Workbook, Parquet, Sms, Pan12, MessageLines),
    *(Telegram, Discord, Meta, Matrix, Snapchat, Slack, ConvoKit),
    *(DiscordCsv, table.Table, WhatsApp),
)
"""In the order in which they are tried: loose text last, since it can quote anything."""


class Reading(BaseReading[Message]):
    """The messages in `paths`, each with its source. `-` is standard input.

    A bad file or row never raises: see `problems` and `account` after iterating. Message JSON
    Lines and PAN12 are streamed; all other messages follow once every file has been seen.
    """

    noun = "message"
    column_names = tuple(table.SCHEMA.headers)

    on_gap: Callable[[Gap], None] | None = None
    """Called for each photo, deleted message and the like, between the messages around it."""

    helper: Helper | None = None

    def formats(self) -> Sequence[ChatFormat]:
        keys = Keys(self.account, self.on_gap, self.helper)
        return [format_(self.options, self.account, keys) for format_ in FORMATS]

    def refusal(self, file: InputFile, start: str) -> InputError | None:
        is_prose = unsupported.is_about(file) and not file.named
        error = None if is_prose else table.refusal(file, start, self.options, self.account)
        return error or unsupported.refusal(file, start)

    def stray(self, file: InputFile, start: str) -> str:
        return METADATA if unsupported.is_metadata(file) else super().stray(file, start)


def read(*paths: str | os.PathLike[str], **options: Any) -> Iterator[Message]:
    """The messages in `paths`, raising the first InputError. `options` are ReadOptions' fields."""
    return Reading(paths, ReadOptions(**options)).strictly()
