"""DiscordChatExporter's CSV, which names no channel, and does not mark Discord's own notices."""

import re
from collections.abc import Container, Iterator
from dataclasses import replace
from functools import cached_property

from redshank.readers import dates
from redshank.readers.account import SYSTEM
from redshank.readers.chats import gaps, table
from redshank.readers.chats.discord import with_block_quotes
from redshank.readers.chats.drafts import Draft, Export, Thread, to_the_second
from redshank.readers.chats.format import ExportFormat, title_of
from redshank.readers.chats.table import Row
from redshank.readers.chats.timeline import Tally, Timeline, note_unread_times
from redshank.readers.files import InputFile
from redshank.readers.tables import Schema, find_header, table_rows

_HEADERS = {
    "author_id": ("author id",),
    "author": ("author",),
    "date": ("date",),
    "text": ("content",),
    "attachments": ("attachments",),
}
SCHEMA = Schema(_HEADERS, required=(("author",), ("date",), ("text",), ("attachments",)))
_OWN_HEADERS = {"authorid", "author", "date", "content", "attachments", "reactions", ""}
_NOTICE = (
    r"(?:Pinned a message|Joined the server|Left the group|Started a thread|Added a recipient"
    r"|Removed a recipient|Changed the channel (?:icon|name)"
    r"|Started a call(?: that lasted [\d,. ]{1,12} minutes?)?)\."
)


class DiscordCsv(ExportFormat):
    name = "discord-csv"
    app = "Discord"
    order = 700
    comes_in_parts = True

    @cached_property
    def _threads(self) -> dict[tuple[object, str], Thread]:
        return {}

    def recognises(self, file: InputFile, start: str) -> bool:
        if self.options.columns or "attachments" not in start.casefold():
            return False
        header = find_header(start, SCHEMA, self.options)
        # Its header can be pasted into a message of another format.
        chat = find_header(start, table.SCHEMA, self.options)
        if not (header and chat and chat.line == header.line and table.starts_first(start, chat)):
            return False
        return {re.sub(r"[\W_]", "", cell).lower() for cell in header.cells} <= _OWN_HEADERS

    def drafts(self, file: InputFile) -> Iterator[tuple[Thread, Draft]]:
        title = re.sub(r" \[part \d+\]$", "", title_of(file))
        channel = re.search(r" ?\[(\d{15,20})\]", title)
        thread = self._threads.setdefault(
            (file.path.parent, title),
            Thread(Export("discord"), title.replace(channel[0], "") if channel else title),
        )
        thread.id = channel[1] if channel else None
        with Timeline(Row, file, self.account, oldest_first=False) as timeline:
            for row in self._rows(file):
                timeline.append(row)
            for row, when in timeline.dated(self.options.date_order):
                # Times with no zone would not match another export's, and so would be doubled.
                if when.time and when.time.endswith("Z"):
                    thread.identity = thread.id
                yield thread, row.draft._replace(when=to_the_second(when))

    def _rows(self, file: InputFile) -> Iterator[Row]:
        unread = Tally()
        names: set[str] = set()
        for line, row in table_rows(file, SCHEMA, replace(self.options, columns={}), self.account):
            names.update((row["author"], row["author"].rpartition("#")[0]))
            if not row["attachments"] and _is_notice(row["text"], names):
                self.account.left_out[SYSTEM] += 1
                continue
            if (stamp := dates.stamp(row["date"])) is None:
                unread.add(line)
            gap = gaps.kind_of_file(row["attachments"]) if row["attachments"] else None
            if not gap and not row["text"].strip():  # A forward or an embed, which CSV leaves out.
                gap = gaps.UNSUPPORTED
            # A spreadsheet rounds a long id to 9E+17, which would make two people one.
            id_ = row.get("author_id", "")
            author = None if re.fullmatch(r"[\d.,]+E\+\d+|", id_, re.IGNORECASE) else id_
            text = with_block_quotes(row["text"])
            yield Row(line, stamp, "", Draft(line, text, author, row["author"], gap=gap))
        note_unread_times(file, unread, self.account)


def _is_notice(text: str, names: Container[str]) -> bool:
    """Anyone can type these, so a notice with room for words of one's own is read as a message."""
    change = re.fullmatch(
        r"Added (.{1,40}) to the group\.|Removed (.{1,40}) from the group\.", text
    )
    return (change[1] or change[2]) in names if change else bool(re.fullmatch(_NOTICE, text))
