"""A Matrix room as Element exports it to JSON."""

import re
from collections.abc import Iterator
from typing import Any

from redshank.readers.account import DELETED, REACTION, SYSTEM
from redshank.readers.chats import gaps
from redshank.readers.chats.drafts import Draft, Export, Thread, from_epoch, joined, passing_on
from redshank.readers.chats.format import ExportFormat, title_of
from redshank.readers.chats.matrix_html import as_shown
from redshank.readers.files import InputFile
from redshank.readers.jsonstream import keys_under, mapping, mappings, string
from redshank.scratch import DiskDict

_MEDIA = {
    "m.image": gaps.PHOTO,
    "m.video": gaps.VIDEO,
    "m.audio": gaps.VOICE,
    "m.file": gaps.ATTACHMENT,
    "m.location": gaps.ATTACHMENT,
    "m.sticker": gaps.STICKER,
}
_POLL = "org.matrix.msc3381.poll.start"
# Element marks no forward. These are other clients' marks, and the proposed standard ones.
_FORWARDS = (
    *("m.forwarded", "org.matrix.msc4553.forwarded", "com.famedly.app.forwarded"),
    *("moe.sable.message.forward", "xyz.extera.forward"),
)
_FALLBACK = r"> (?:\* )?<(@[^\s<>]+)> ?(.*\n(?:>.*\n)*+)\r?\n?"
_MAX_WORDS_IN_FILE_NAME = 3


class Matrix(ExportFormat):
    name = "matrix"
    app = "Matrix"
    order = 430

    def recognises(self, file: InputFile, start: str) -> bool:
        has_room = keys_under(start) >= {"room_name", "exported_by"}
        return has_room or "origin_server_ts" in keys_under(start, "messages")

    def drafts(self, file: InputFile) -> Iterator[tuple[Thread, Draft]]:
        with DiskDict[int]() as read:
            yield from self._room(file, read)

    def _room(self, file: InputFile, read: DiskDict[int]) -> Iterator[tuple[Thread, Draft]]:
        """`read` has the ids of the messages so far whose content the export holds."""
        thread = Thread(Export(self.name), title_of(file), has_message_ids=True)
        names: dict[str, str] = {}
        stream = self.json(file)
        for key in stream.keys():  # noqa: SIM118
            if key == "room_name":
                thread.title = string(stream.value()) or thread.title
            for line, event in stream.rows() if key == "messages" else ():
                thread.id = thread.identity = thread.id or string(event.get("room_id")) or None
                if event.get("type") == "m.room.member":
                    name = string(mapping(event.get("content")).get("displayname"))
                    names[string(event.get("state_key"))] = name
                for each in filter(None, (event, _bundled_edit(event))):
                    if draft := self._draft(line, each, read):
                        if draft.id and (draft.text or draft.gap in _MEDIA.values()):
                            read[draft.id] = 1
                        yield thread, draft._replace(name=names.get(draft.author or ""))

    def _draft(self, line: int, event: dict[str, Any], read: DiskDict[int]) -> Draft | None:
        kind, content = string(event.get("type")), mapping(event.get("content"))
        relation = mapping(content.get("m.relates_to"))
        reply_to = string(mapping(relation.get("m.in_reply_to")).get("event_id"))
        edits: str | None = None
        gap: str | None
        if relation.get("rel_type") == "m.replace" and mapping(content.get("m.new_content")):
            content, edits = content["m.new_content"], string(relation.get("event_id"))
        marks = (content[key] for key in _FORWARDS if content.get(key) not in (None, False))
        forward = next(map(mapping, marks), None)
        content = mapping(mapping(forward).get("content")) or content
        if kind == "m.room.encrypted":
            text, gap = "", gaps.UNDECRYPTABLE if content else DELETED
        elif kind in ("m.room.message", "m.sticker"):
            text, gap = _said(string(content.get("msgtype")) or kind, content)
        elif kind == _POLL:
            poll = mapping(content.get(_POLL))
            parts = mappings([poll.get("question")]) + mappings(poll.get("answers"))
            text, gap = joined(*(string(p.get("org.matrix.msc1767.text")) for p in parts)), None
        elif kind == "m.reaction" and re.search(r"\w \w", string(relation.get("key"))):
            text, gap = string(relation["key"]), None  # A reaction can be any text, and is shown.
        else:
            self.account.left_out[REACTION if kind == "m.reaction" else SYSTEM] += 1
            return None
        answered = []
        if "m.in_reply_to" in relation and (fallback := re.match(_FALLBACK, text)):
            text = text[fallback.end() :]
            if not read.get(reply_to):  # The copy is all that is left of the message.
                answered.append((re.sub(r"(?m)^> ?", "", fallback[2]).strip(), fallback[1]))
        text, extras = passing_on(as_shown(text, string(content.get("formatted_body"))), answered)
        if forward is not None:
            extras = {"forwarded": True, "forwarded_from": string(forward.get("sender")) or None}
        when = from_epoch(event.get("origin_server_ts"))
        return Draft(
            line,
            text,
            string(event.get("sender")) or None,
            when=when,
            id=string(event.get("event_id")),
            reply_to=reply_to,
            gap=None if edits and text else gap,
            edits=edits,
            extras=extras,
            edited=(when.at or 1) if edits else 0,
        )


def _bundled_edit(event: dict[str, Any]) -> dict[str, Any] | None:
    """A server attaches the latest edit to its message, where the export may lack the edit."""
    edit = mapping(mapping(mapping(event.get("unsigned")).get("m.relations")).get("m.replace"))
    return edit if "m.new_content" in mapping(edit.get("content")) else None


def _said(kind: str, content: dict[str, Any]) -> tuple[str, str | None]:
    """The text and the kind of gap. A sender chooses `kind`, so it alone drops no text."""
    body = string(content.get("body"))
    if not content:
        return "", DELETED
    if kind == "m.bad.encrypted":
        is_error = re.fullmatch(
            r"\*\*.{0,300}\*\*|.{0,60}(?:de|en)crypt.{0,200}", body, re.IGNORECASE
        )
        return "" if is_error else body, gaps.UNDECRYPTABLE
    if kind not in _MEDIA:
        return body, None if body else gaps.UNSUPPORTED
    is_caption = body != string(content.get("filename")) and "filename" in content
    if not is_caption and kind not in ("m.sticker", "m.location"):
        stem = re.sub(r"\.\w{2,5}$", "", body)
        words = re.findall(r"[^\W\d_]+", re.sub(r"\b[\da-fA-F-]{16,}\b", "", stem))
        is_caption = len(words) > _MAX_WORDS_IN_FILE_NAME
    return body if is_caption else "", _MEDIA[kind]
