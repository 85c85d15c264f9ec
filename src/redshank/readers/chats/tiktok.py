"""The direct messages in TikTok's "Download your data", in JSON."""

import re
from collections.abc import Iterator
from datetime import UTC

from redshank.readers.chats.drafts import Draft, Export, Thread, from_written, in_zone
from redshank.readers.chats.format import ExportFormat
from redshank.readers.chats.timeline import Tally, note_unread_times
from redshank.readers.files import InputFile
from redshank.readers.jsonstream import JsonStream, outline, string

_CHAT = re.compile(r"(?:(Chat History)|Group Chat) with (.{1,200}?):*")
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
        return any(
            path in _SECTIONS
            or (path[0].startswith("Direct Message") and path[-1] == "ChatHistory")
            or (file.path.stem == "user_data_tiktok" and path[0] != "[")
            for path in outline(start)
        )

    def drafts(self, file: InputFile) -> Iterator[tuple[Thread, Draft]]:
        export, stream, unread = Export(self.name), self.json(file), Tally()
        for chat in _chats(stream):
            thread = Thread(export, chat[2], chat[2], newest_first=True)
            for line, row in stream.rows():
                author, when = string(row.get("From")), from_written(row.get("Date"))
                if when.at is None:
                    unread.add(line)
                yield (
                    thread,
                    Draft(
                        line,
                        string(row.get("Content")),
                        author or None,
                        when=in_zone(when, UTC),
                        from_owner=author != chat[2] if chat[1] and author else None,
                    ),
                )
        note_unread_times(file, unread, self.account)


def _chats(stream: JsonStream) -> Iterator[re.Match[str]]:
    """Stops before each chat's list, in whichever section this version keeps it."""
    for key in stream.keys():  # noqa: SIM118
        if stream.peek() == "{":
            yield from _chats(stream)
        elif stream.peek() == "[" and (chat := _CHAT.fullmatch(key)):
            yield chat
