"""Discord's own data package, which holds only what its owner sent."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from redshank.readers.chats import gaps, table
from redshank.readers.chats.discord import with_block_quotes
from redshank.readers.chats.drafts import (
    OWNER,
    Draft,
    Export,
    Thread,
    When,
    from_microseconds,
    from_written,
)
from redshank.readers.chats.format import ExportFormat, title_of
from redshank.readers.chats.timeline import Tally, note_unread_times
from redshank.readers.files import InputFile
from redshank.readers.floats import as_typed
from redshank.readers.jsonstream import keys_under, string
from redshank.readers.tables import Schema, find_header, table_rows

ONE_SIDE = " (sent messages only)"

_FIELDS = {"id": "ID", "time": "Timestamp", "text": "Contents", "attachments": "Attachments"}
_SCHEMA = Schema({name: (key,) for name, key in _FIELDS.items()}, [(name,) for name in _FIELDS])
_FIRST_ID = 1_420_070_400_000  # An id starts with the milliseconds since this Unix time.
_WIDEST_OFFSET = 15 * 3_600 * 10**6


class DiscordPackage(ExportFormat):
    name = "discord-package"
    app = "Discord"
    order = 490
    comes_in_parts = True

    @cached_property
    def _packages(self) -> dict[object, tuple[Export, dict[str, Any], dict[str, Any]]]:
        return {}

    @cached_property
    def _sides(self) -> defaultdict[str, list[Thread]]:
        return defaultdict(list)

    def recognises(self, file: InputFile, start: str) -> bool:
        if keys_under(start, "[") >= {"ID", "Timestamp", "Contents"}:
            return True
        if self.options.columns or "attachments" not in start[:2_000].lower():
            return False
        header = find_header(start, _SCHEMA, self.options)
        # With a column for the author, it is a table of more than one side.
        is_signed = find_header(start, table.SCHEMA, self.options) is not None
        return header is not None and not is_signed and table.starts_first(start, header)

    def drafts(self, file: InputFile) -> Iterator[tuple[Thread, Draft]]:
        export, user, index = self._package(file)
        channel = self.json_beside(file, "channel.json")
        id_ = string(channel.get("id"))
        title = string(index.get(id_)) or string(channel.get("name")) or id_ or title_of(file)
        thread = Thread(export, title + ONE_SIDE, id_ or None, has_message_ids=True)
        recipients = channel.get("recipients")
        others = set(map(string, recipients if isinstance(recipients, list) else ()))
        is_direct = len(others) == 2 and export.owner in others
        to = min(others - {export.owner}) if is_direct else None
        name = string(user.get("username")) if export.owner else OWNER
        unread = Tally()
        for line, row in self._rows(file):
            when, attached = _when(row), row["attachments"].partition(" ")[0]
            if when.at is None:
                unread.add(line)
            gap = gaps.kind_of_file(attached) if attached else None
            text = with_block_quotes(row["text"])
            yield (
                thread,
                Draft(
                    line, text, export.owner, name, when, row["id"], gap=gap, to=to, from_owner=True
                ),
            )
        note_unread_times(file, unread, self.account)
        if export.owner and id_ and thread.rows:
            thread.identity = id_
            sides = self._sides[id_]
            sides.append(thread)
            if is_direct and len({side.export.owner for side in sides}) > 1:
                for side in sides:
                    side.title = side.title.removesuffix(ONE_SIDE)

    def _package(self, file: InputFile) -> tuple[Export, dict[str, Any], dict[str, Any]]:
        """The package's export, its owner's profile and its channels' names."""
        if (folder := file.path.parent.parent) not in self._packages:
            profiles = (
                self.json_beside(file, f"../../{a}/user.json") for a in ("account", "Account")
            )
            user: dict[str, Any] = next(filter(None, profiles), {})
            export = Export(self.name, string(user.get("id"))[:200] or None)
            self._packages[folder] = export, user, self.json_beside(file, "../index.json")
            self.account.notices.append(
                f"{file.name}: a Discord data package holds only what its owner sent, so signs "
                "from anyone else cannot show. Add the other person's package, if there is one."
            )
        return self._packages[folder]

    def _rows(self, file: InputFile) -> Iterator[tuple[int, dict[str, str]]]:
        if file.head.lstrip(b"\xef\xbb\xbf\xff\xfe\0\t\r\n ").startswith(b"["):
            for line, row in self.json(file).rows():
                yield line, {name: string(row.get(key)) for name, key in _FIELDS.items()}
        else:
            for line, cells in table_rows(file, _SCHEMA, self.options, self.account):
                yield line, cells | {"id": as_typed(cells["id"]) or ""}


def _when(row: dict[str, str]) -> When:
    """Newer packages write no zone, but a message's id holds its time in UTC."""
    written = from_written(row["time"])
    if not re.fullmatch(r"[0-9]{16,19}", row["id"]):
        return written
    exact = from_microseconds(((int(row["id"]) >> 22) + _FIRST_ID) * 1_000)
    is_near = written.at is None or abs(written.at - (exact.at or 0)) < _WIDEST_OFFSET
    return exact if is_near else written
