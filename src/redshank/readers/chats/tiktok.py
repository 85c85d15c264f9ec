"""The direct messages in TikTok's "Download your data", in JSON or TXT."""

import re
from collections.abc import Iterator
from datetime import UTC
from itertools import chain
from typing import Any

from redshank.readers.chats.drafts import Draft, Export, Thread, from_written, in_zone
from redshank.readers.chats.format import ExportFormat
from redshank.readers.chats.timeline import Tally, note_unread_times
from redshank.readers.decoding import preview, text_lines
from redshank.readers.files import InputFile
from redshank.readers.jsonstream import JsonStream, outline, string
from redshank.records import MAX_TEXT_LENGTH

_CHAT = re.compile(r"(?:(Chat History)|Group Chat) with (.{1,200}?):*")
_HEADING = re.compile(rf"\s*>>> ?{_CHAT.pattern}\s*")
_DATE = r"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d"
_ON_ONE_LINE = re.compile(
    rf"\s*(?P<Date>{_DATE})(?: UTC)? (?P<From>[^:]{{1,100}}):\s?(?P<Content>.*)"
)
_OPENS_A_BLOCK = re.compile(rf"\s*Date: (?P<Date>{_DATE})(?: UTC)?\s*")
# The chats can lie megabytes into the file, so the sections that come first are known too.
_SECTIONS = {
    *(("Activity", "Favorite Effects"), ("Your Activity", "Activity Summary")),
    *(("Ads and data", "Ad Interests"), ("Ads and data", "Off TikTok Activity")),
    *(("App Settings", "Block"), ("App Settings", "Block List")),
}


class TikTok(ExportFormat):
    name = "tiktok"
    app = "TikTok"
    order = 470

    def recognises(self, file: InputFile, start: str) -> bool:
        return _is_text(start) or any(
            path in _SECTIONS
            or (path[0].startswith("Direct Message") and path[-1] == "ChatHistory")
            or (file.path.stem == "user_data_tiktok" and path[0] != "[")
            for path in outline(start)
        )

    def drafts(self, file: InputFile) -> Iterator[tuple[Thread, Draft]]:
        export, unread = Export(self.name), Tally()
        threads: dict[str, Thread] = {}
        if _is_text(preview(file, self.options.encoding)):
            rows = _in_text(text_lines(file, self.options.encoding, self.account))
        else:
            stream = self.json(file)
            rows = ((chat, *row) for chat in _chats(stream) for row in stream.rows())
        for chat, line, row in rows:
            if chat[2] not in threads:
                threads[chat[2]] = Thread(export, chat[2], chat[2], newest_first=True)
            author, when = string(row.get("From")), from_written(row.get("Date"))
            if when.at is None:
                unread.add(line)
            yield (
                threads[chat[2]],
                Draft(
                    line,
                    string(row.get("Content")),
                    author or None,
                    when=in_zone(when, UTC),
                    from_owner=author != chat[2] if chat[1] and author else None,
                ),
            )
        note_unread_times(file, unread, self.account)


def _is_text(start: str) -> bool:
    """Further down, the heading could be pasted into a chat of another format."""
    return bool(_HEADING.fullmatch(next(iter(start.lstrip().splitlines()), "")))


def _in_text(lines: Iterator[str]) -> Iterator[tuple[re.Match[str], int, dict[str, Any]]]:
    """A message is a line or, in older downloads, the lines `Date:`, `From:` and `Content:`."""
    chat, start, row = None, 0, dict[str, str]()
    for number, whole in enumerate(chain(lines, [None]), 1):
        line = (whole or "").removesuffix("\n")
        heading = _HEADING.fullmatch(line)
        opening = _ON_ONE_LINE.fullmatch(line) or _OPENS_A_BLOCK.fullmatch(line)
        if heading or opening or whole is None:
            if chat and row:
                yield chat, start, row | {"Content": row.get("Content", "").rstrip()}
            chat, start, row = heading or chat, number, opening.groupdict() if opening else {}
        elif "Content" in row:
            if len(row["Content"]) <= MAX_TEXT_LENGTH:  # Past the limit the message is refused.
                row["Content"] += f"\n{line}"
        elif field := re.fullmatch(r"\s*(From|Content): ?(.*)", line):
            row[field[1]] = field[2].strip()
        elif line.strip():  # Words in an unknown layout are still scanned.
            row["Content"] = line


def _chats(stream: JsonStream) -> Iterator[re.Match[str]]:
    """Stops before each chat's list, in whichever section this version keeps it."""
    for key in stream.keys():  # noqa: SIM118
        if stream.peek() == "{":
            yield from _chats(stream)
        elif stream.peek() == "[" and (chat := _CHAT.fullmatch(key)):
            yield chat
