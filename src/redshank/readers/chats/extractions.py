"""What the readers of phone extractions share: many apps' chats, seen from one phone."""

import re
import unicodedata
from functools import lru_cache

from redshank.readers.account import Account
from redshank.readers.chats.drafts import NO_AUTHOR, OWNER, Export, Thread
from redshank.readers.chats.timeline import Tally
from redshank.readers.files import InputFile
from redshank.readers.places import spelled
from redshank.text import counted

_APPS = (
    *("WhatsApp", "Instagram", "Messenger", "Snapchat", "Telegram", "Discord", "TikTok", "Signal"),
    *("iMessage", "SMS", "MMS", "RCS", "Kik", "Viber", "WeChat", "Skype", "LINE", "Roblox"),
    *("Slack", "Twitter", "Reddit", "Threema", "KakaoTalk", "Google Chat", "Teams"),
)


@lru_cache(maxsize=256)
def known_app(text: str) -> str | None:
    """The app that `text` names, as the other readers spell it."""
    words = unicodedata.normalize("NFKC", text).replace("_", " ")
    return next((app for app in _APPS if re.search(rf"\b{app}\b", words, re.IGNORECASE)), None)


def app_named(text: str) -> str | None:
    return known_app(text) or text.strip()[:100] or None


class Phone:
    """One source's chats, and a count of the rows that do not say who wrote them or when."""

    def __init__(self, format_: str) -> None:
        self.export = Export(format_)
        self._threads: dict[object, Thread] = {}
        self._unsigned, self._undated = Tally(), Tally()

    def thread(self, key: object, id_: str | None, title: str | None) -> Thread:
        """The chat under `key`. Its `id_` is the same in another extraction of the phone."""
        if (thread := self._threads.get(key)) is None:
            thread = Thread(self.export, title or id_ or "Unknown", id_ or None)
            self._threads[key] = thread
        return thread

    def unnamed(self, thread: Thread, from_owner: bool | None, line: int) -> str:
        """A name for the author of a row that gives none."""
        if from_owner:
            return OWNER
        self._unsigned.add(line)
        return NO_AUTHOR if from_owner is None else f"(other party in {thread.id or thread.title})"

    def undated(self, line: int) -> None:
        self._undated.add(line)

    def report(self, file: InputFile, unit: str, account: Account) -> None:
        """Put what was missing in the account."""
        for rows, remark in (
            (self._unsigned, "with no sender. In each chat, they were read as from one person."),
            (self._undated, "with no time, kept in place."),
        ):
            if rows.count:
                place = f"{file.name}, {unit} {spelled(rows.first)}"
                account.notices.append(f"{place}: {counted(rows.count, 'message')} {remark}")
        self._unsigned, self._undated = Tally(), Tally()
