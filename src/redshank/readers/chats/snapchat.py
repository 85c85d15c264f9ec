"""Snapchat's chat_history.json: by conversation or, around 2022, by received and sent."""

import html
import re
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from redshank.errors import InputError
from redshank.readers.account import DELETED, SYSTEM
from redshank.readers.chats import gaps
from redshank.readers.chats.drafts import OWNER, Draft, Export, Thread, from_written
from redshank.readers.chats.format import ExportFormat
from redshank.readers.files import InputFile
from redshank.readers.jsonstream import outline, string
from redshank.records import Message, Source

_OLD_LIST = r"(?:Received|Sent) (?:\w+ )?(?:Chat|Snap) History"
_GROUP = r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
_GAPS = {
    "IMAGE": gaps.PHOTO,
    "VIDEO": gaps.VIDEO,
    "NOTE": gaps.VOICE,
    "STICKER": gaps.STICKER,
    "STATUSERASEDMESSAGE": DELETED,
    "STATUSERASEDSNAPMESSAGE": DELETED,
}


class Snapchat(ExportFormat):
    name = "snapchat"
    app = "Snapchat"
    order = 440
    comes_in_parts = True

    def recognises(self, file: InputFile, start: str) -> bool:
        keys = {path[1] for path in outline(start) if len(path) == 2}
        has_rows = keys >= {"Media Type", "Created"} and bool(keys & {"From", "To"})
        return has_rows or (not file.named and _download_of_page(file) is not None)

    @cached_property
    def _downloads(self) -> dict[str, str | None]:
        """For each download, the name of a page of chats, or None once its JSON has been read."""
        return {}

    def drafts(self, file: InputFile) -> Iterator[tuple[Thread, Draft]]:
        if (download := _download_of_page(file)) is not None:
            self._downloads.setdefault(download, file.name)
            return
        if file.path.stem == "chat_history":
            self._downloads[str(file.path.parent.parent / "_")[:-1]] = None
        export = Export(self.name)
        threads: dict[str, Thread] = {}
        stream = self.json(file)
        for key in stream.keys():  # noqa: SIM118
            is_old = bool(re.fullmatch(_OLD_LIST, key))
            for line, row in stream.rows() if stream.peek() == "[" else ():
                party = "To" if key.startswith("Sent") else "From"
                other = (string(row.get(party)) if is_old else key) or "Snapchat"
                if other not in threads:
                    threads[other] = Thread(export, other, other, newest_first=True)
                    threads[other].has_exact_times = "Created(microseconds)" in row
                threads[other].title = string(row.get("Conversation Title")) or threads[other].title
                if row.get("IsSender") is True:
                    export.owner = string(row.get("From"))[:200] or export.owner
                if draft := self._draft(line, row):
                    yield threads[other], draft
        for other, thread in threads.items():
            if re.fullmatch(_GROUP, other):
                thread.identity = other
            elif export.owner:  # The key is the other person's, the same in everyone's export.
                thread.identity = " ".join(sorted((other, export.owner)))

    def _draft(self, line: int, row: dict[str, Any]) -> Draft | None:
        kind = string(row.get("Media Type")).upper()
        text = string(row.get("Content")) or _unescaped(string(row.get("Text")))
        if kind.startswith("STATUS"):
            text = ""
            if kind not in _GAPS:
                self.account.left_out[SYSTEM] += 1
                return None
        author, tie = string(row.get("From")), string(row.get("Created(microseconds)"))
        return Draft(
            line,
            text,
            author or None,
            None if author else OWNER,
            from_written(row.get("Created")),
            gap=_GAPS.get(kind, gaps.ATTACHMENT) if kind != "TEXT" or not text else None,
            order=int(tie) if re.fullmatch("[0-9]{1,18}", tie) else 0,
            from_owner=row["IsSender"] is True if "IsSender" in row else not author or None,
            # A shared story, profile or place. Snapchat does not mark a forwarded text.
            extras={"forwarded": True} if kind.startswith("SHARE") and _is_words(text) else None,
        )

    def finish(self) -> Iterator[tuple[Message, Source]]:
        for page in filter(None, self._downloads.values()):
            problem = "is a Snapchat export in HTML, which cannot be read"
            self.account.bad_file(InputError(page, problem, "Request it again, and choose JSON"))
        return super().finish()


def _download_of_page(file: InputFile) -> str | None:
    """A download has its chats as HTML too, which is a loss only if the JSON is missing."""
    match = re.fullmatch(r"((?:.*/)?)html/chat_history(?:/[^/]*)?\.html", str(file.path))
    return match and match[1]


def _is_words(text: str) -> bool:
    """A bare link is the sender's to give."""
    return not re.fullmatch(r"https?://\S+", text)


def _unescaped(text: str) -> str:
    """An address's `&copy=1` is no entity."""
    return re.sub(r"&#?\w{1,10};", lambda match: html.unescape(match[0]), text)
