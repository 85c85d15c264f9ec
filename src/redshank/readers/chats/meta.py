"""Instagram and Messenger: the numbered files of a thread, and end-to-end encrypted chats."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any
from urllib.parse import unquote

from redshank.readers.account import DELETED, REACTION, SYSTEM
from redshank.readers.chats import gaps
from redshank.readers.chats.cards import card_text
from redshank.readers.chats.drafts import Draft, Export, Thread, from_epoch, joined, passing_on
from redshank.readers.chats.format import ExportFormat, title_of
from redshank.readers.files import InputFile
from redshank.readers.jsonstream import keys_under, mapping, mappings, string

_MEDIA = {
    "photos": gaps.PHOTO,
    "videos": gaps.VIDEO,
    "audio_files": gaps.VOICE,
    "sticker": gaps.STICKER,
    "gifs": gaps.STICKER,
    "files": gaps.ATTACHMENT,
}
# Each may follow the sender's own name or "You". None has room for words of the sender's own.
_WORDING = {
    REACTION: r"(?:liked a message|reacted [^\w\s]{1,16} to your message)",
    gaps.ATTACHMENT: r"sent (?:an attachment|a (?:photo|video|link|sticker|gif|voice message))\.",
    DELETED: r"unsent a message\.?",
    SYSTEM: r"(?:started (?:an audio call|a (?:video chat|video call|call))|(?:left|created) the "
    r"group|joined the (?:video chat|call)|(?:missed (?:an audio call|a video chat))"
    r"|(?:the )?(?:audio call|video chat|video call|call) ended|changed the group photo"
    r"|pinned a message)\.?",
}
_SHARE = (
    *("link", "share_text", "original_content_owner"),
    *("profile_share_username", "profile_share_name"),
)
_REDIRECT = r"https?://lm?\.(?:facebook|messenger|instagram)\.com/(?:l\.php)?\?u=([^&]+)"
_EVENT_TYPES = ("Call", "Subscribe", "Unsubscribe")


class Meta(ExportFormat):
    name = "meta"
    order = 420
    comes_in_parts = True

    def recognises(self, file: InputFile, start: str) -> bool:
        top, message = keys_under(start), keys_under(start, "messages")
        return bool(
            message >= {"sender_name", "timestamp_ms"}
            or message >= {"senderName", "timestamp"}
            or ("participants" in top and top & {"thread_path", "threadName"})
            # A large group's names can fill all that is seen.
            or (top == {"participants"} and _is_numbered(file))
        )

    @cached_property
    def _parts(self) -> dict[object, Thread]:
        return {}

    def drafts(self, file: InputFile) -> Iterator[tuple[Thread, Draft]]:
        thread = Thread(Export(self.name), title_of(file), has_exact_times=True)
        stream, about = self.json(file), {}
        self.origin = self.origin._replace(app=_app(file))
        for key in stream.keys():  # noqa: SIM118
            if key in ("title", "threadName", "thread_path", "participants"):
                about[key] = stream.value()
            elif key == "messages":
                for draft in _without_echoes(self._messages(stream.rows(), thread)):
                    yield thread, draft
        thread.title = _mended(about.get("title") or about.get("threadName")) or thread.title
        thread.id = string(about.get("thread_path")).rpartition("/")[2][:200] or None
        names = sorted(_mended(each.get("name")) for each in mappings(about.get("participants")))
        if thread.id and len(names) > 1:
            # A thread can be named after the other person, and so alike in two people's exports.
            thread.identity = ascii([thread.id, *names])
        elif _is_numbered(file):
            # Nothing names the thread but the folder that its parts share.
            first = self._parts.setdefault((file.path.parent, thread.id, thread.title), thread)
            if first is not thread:
                thread.identity = first.identity = f"{file.path.parent} {thread.id} {thread.title}"

    def _messages(
        self, rows: Iterable[tuple[int, dict[str, Any]]], thread: Thread
    ) -> Iterator[Draft]:
        for line, row in rows:
            thread.newest_first = "senderName" not in row
            name = _mended(row.get("sender_name") or row.get("senderName"))
            text, gap = _mended(row.get("content") or row.get("text")), _gap(row)
            wording = _own_wording(text, name)
            if "call_duration" in row or row.get("type") in _EVENT_TYPES:
                wording = SYSTEM
            if wording in (SYSTEM, REACTION):
                self.account.left_out[wording] += 1
                continue
            if wording:
                text, gap = "", gap or wording
            share = mapping(row.get("share"))
            text, extras = _with_share(text, share)
            if any(row.get(key) for key in ("is_forwarded", "isForwarded")):
                extras = {"forwarded": True}
            if not text and not gap:
                gap = gaps.ATTACHMENT if share else gaps.UNSUPPORTED
            when = from_epoch(row.get("timestamp_ms") or row.get("timestamp"))
            yield Draft(line, text, None, name, when, gap=gap, extras=extras)


def _with_share(text: str, share: dict[str, Any]) -> tuple[str, dict[str, Any] | None]:
    """A link or a profile is the sender's to give. A post, and any preview, is another's words."""
    link, words, owner, handle, name = (_mended(share.get(key)) for key in _SHARE)
    if wrapped := re.match(_REDIRECT, link):
        link = unquote(wrapped[1])
    if text == words and not (link or owner or handle):  # Only what was typed.
        return text, None
    text = "" if text == words else text
    if link.rstrip("/") in text or re.match(r"https?://[\w.]*\b(?:giphy|tenor)\.com/", link):
        link = ""
    if owner:
        return passing_on(text, [(joined(words, link), owner)])
    if handle:
        link = card_text(name, [f"https://www.instagram.com/{handle}"])
    return passing_on(joined(text, link), [(words, "")])


def _app(file: InputFile) -> str:
    """Both apps write the same layout, so only the download's own names tell them apart."""
    named = re.findall("your_(instagram|facebook)_activity|/(instagram|facebook)-", f"/{file.path}")
    if not named:
        return "Instagram or Messenger"
    return "Instagram" if "instagram" in named[-1] else "Messenger"


def _is_numbered(file: InputFile) -> bool:
    return bool(re.fullmatch(r"message_\d+\.json", file.path.name))


def _mended(value: Any) -> str:
    """Most exports escape each byte of UTF-8 as if it were a character, but not all."""
    text = string(value)
    try:
        return text.encode("latin-1").decode()
    except UnicodeError:
        return text


def _gap(row: dict[str, Any]) -> str | None:
    if row.get("is_unsent") or row.get("isUnsent"):
        return DELETED
    if media := mappings(row.get("media")):
        return gaps.kind_of_file(string(media[0].get("uri")))
    return next((kind for key, kind in _MEDIA.items() if row.get(key)), None)


def _own_wording(text: str, name: str) -> str | None:
    """The key in _WORDING, if the app could have written all of `text`."""
    if len(text) > len(name) + 60:
        return None
    # A person who writes "left the group" starts in lower case, or with another's name.
    subjects = [f"{subject} " for subject in (name, name.partition(" ")[0], "You", "User")]
    rest = next((text[len(each) :] for each in subjects if text.startswith(each)), None)
    if rest is None and not text.startswith(("Liked", "Reacted", "The ", "Audio", "Video")):
        return None
    words = (rest or text).strip().lower()
    return next((kind for kind, wording in _WORDING.items() if re.fullmatch(wording, words)), None)


def _without_echoes(drafts: Iterable[Draft]) -> Iterator[Draft]:
    """Instagram can write an edit as a second message. Other wording is kept, and read."""
    last, was_edit = None, False
    for draft in drafts:
        is_edit = draft.text.endswith(" (edited)")
        if is_edit:
            draft = draft._replace(text=draft.text.removesuffix(" (edited)"), edited=1)
        if last and is_edit != was_edit and (last.name, last.text) == (draft.name, draft.text):
            yield last if is_edit else draft
            last = None
            continue
        if last:
            yield last
        last, was_edit = draft, is_edit
    if last:
        yield last
