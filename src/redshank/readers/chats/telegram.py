"""Telegram Desktop's result.json: one chat, or a whole account."""

from collections.abc import Iterator
from typing import Any

from redshank.readers.account import SYSTEM
from redshank.readers.chats import gaps
from redshank.readers.chats.cards import card_text
from redshank.readers.chats.drafts import (
    Draft,
    Export,
    Thread,
    as_quotation,
    from_epoch,
    from_written,
    joined,
    with_quotations,
)
from redshank.readers.chats.format import ExportFormat
from redshank.readers.files import InputFile
from redshank.readers.hyperlinks import with_target
from redshank.readers.jsonstream import JsonStream, keys_under, mapping, mappings, string

_ACCOUNT_KEYS = {"personal_information", "frequent_contacts", "left_chats"}
_MESSAGE_KEYS = {"from_id", "actor_id", "date_unixtime", "text_entities"}
_MEDIA_TYPES = {
    "sticker": gaps.STICKER,
    "animation": gaps.STICKER,
    "video_file": gaps.VIDEO,
    "video_message": gaps.VIDEO,
    "voice_message": gaps.VOICE,
    "audio_file": gaps.VOICE,
}
_ATTACHMENTS = {"file", "location_information", "self_destruct_period_seconds"}
_WRITTEN = {"text", "title", "subtitle", "caption", "credit", "summary", "question"}
_QUOTED = ("blockquote", "expandable_blockquote", "quote", "embed_post", "related_articles")
_TARGETS = ("href", "url", "email", "phone")
# The name is null for a deleted account, and a hidden sender has no id.
_FORWARD_KEYS = {"forwarded_from", "forwarded_from_id", "saved_from"}


class Telegram(ExportFormat):
    name = "telegram"
    app = "Telegram"
    order = 400

    def recognises(self, file: InputFile, start: str) -> bool:
        top, message = keys_under(start), keys_under(start, "messages")
        return bool(
            ("about" in top and (top & _ACCOUNT_KEYS or "list" in keys_under(start, "contacts")))
            or any("list" in keys_under(start, key) for key in ("chats", "left_chats"))
            or message & _MESSAGE_KEYS
            or ({"type", "id", "messages"} <= top and message >= {"type", "date"})
        )

    def drafts(self, file: InputFile) -> Iterator[tuple[Thread, Draft]]:
        return self._chat(self.json(file), Export(self.name))

    def _chat(self, stream: JsonStream, export: Export) -> Iterator[tuple[Thread, Draft]]:
        """A whole account is an object like a chat's, with lists of chats in place of messages."""
        thread, kind = Thread(export, "Telegram chat"), ""
        people: set[str] = set()
        for key in stream.keys():  # noqa: SIM118
            if key in ("chats", "left_chats"):
                for inner in stream.keys():  # noqa: SIM118
                    for _ in stream.items() if inner == "list" else ():
                        yield from self._chat(stream, export)
            elif key == "name":
                thread.title = string(stream.value()) or thread.title
            elif key == "id":
                thread.id = string(stream.value()) or None
            elif key == "type":
                kind = string(stream.value())
            elif key == "personal_information":
                export.owner = string(mapping(stream.value()).get("user_id")) or None
            elif key == "messages":
                for line, row in stream.rows():
                    if draft := self._draft(line, row):
                        if draft.author and len(people) < 3:
                            people.add(draft.author.removeprefix("user"))
                        yield thread, draft
        if thread.id and ("group" in kind or "channel" in kind):
            thread.identity = f"{kind.endswith('_group')} {thread.id}"  # Basic groups count apart.
        elif thread.id and len(pair := people | {thread.id, export.owner or thread.id}) == 2:
            # A private chat's id is the other person's, the same in everyone's export.
            thread.identity = " ".join(sorted(pair))

    def _draft(self, line: int, row: dict[str, Any]) -> Draft | None:
        text = _text(row)
        who = "from"
        if row.get("type") == "service":
            who, text = "actor", joined(text, _inline(row.get("gift_text")))
            if not text:
                self.account.left_out[SYSTEM] += 1
                return None
        when = from_epoch(row.get("date_unixtime"))
        return Draft(
            line,
            text,
            string(row.get(f"{who}_id")) or None,
            string(row.get(who)),
            when if when.time else from_written(row.get("date")),
            string(row.get("id")),
            None if "reply_to_peer_id" in row else string(row.get("reply_to_message_id")),
            _gap(row, text),
            extras=_forward(row),
            edited=_edited(row) if "edited" in row or "edited_unixtime" in row else 0,
        )


def _edited(row: dict[str, Any]) -> int:
    """Old exports date the edit of every other message to 1970, in local time."""
    return from_epoch(row.get("edited_unixtime")).at or int(string(row.get("edited")) > "1971")


def _forward(row: dict[str, Any]) -> dict[str, Any] | None:
    if _FORWARD_KEYS.isdisjoint(row):
        return None
    # `saved_from` is the chat that it was taken from, which need not be its sender's.
    sender = string(row.get("forwarded_from")) or string(row.get("forwarded_from_id"))
    return {"forwarded": True, "forwarded_from": sender or None}


def _text(row: dict[str, Any]) -> str:
    written, entities = row.get("text"), mappings(row.get("text_entities"))
    is_marked = any(each.get("type") != "plain" for each in entities)
    if not written or (is_marked and written == "".join(string(e.get("text")) for e in entities)):
        written = entities
    texts = [_inline(written)]
    for key in ("rich_message", "poll", "todo_list"):
        if key in row:
            texts += _blocks(row[key])
    if card := mapping(row.get("contact_information")):
        name = f"{string(card.get('first_name'))} {string(card.get('last_name'))}"
        texts.append(card_text(name.strip(), [string(card.get("phone_number"))]))
    for buttons in rows if isinstance(rows := row.get("inline_bot_buttons"), list) else ():
        links = (each for each in mappings(buttons) if each.get("type") == "url")
        texts += (with_target(string(each.get("text")), string(each.get("data"))) for each in links)
    return joined(*texts)


def _gap(row: dict[str, Any], text: str) -> str | None:
    if "photo" in row:
        return gaps.PHOTO
    if "media_type" in row or not _ATTACHMENTS.isdisjoint(row):
        by_type = gaps.kind_of_file(media_type=string(row.get("mime_type")))
        return _MEDIA_TYPES.get(string(row.get("media_type")), by_type)
    return None if text else gaps.UNSUPPORTED


def _inline(value: Any) -> str:
    if isinstance(value, list):
        return with_quotations((_inline(each), _is_quoted(each)) for each in value)
    if not isinstance(value, dict):
        return string(value)
    text = _inline(value.get("text")) if "text" in value else " ".join(_blocks(value))
    target = next(filter(None, (string(value.get(key)) for key in _TARGETS)), None)
    return with_target(text, target) if target else text


def _is_quoted(value: Any) -> bool:
    return mapping(value).get("type") in _QUOTED


def _blocks(value: Any) -> Iterator[str]:
    """The text of nested blocks, whatever their kind, since new kinds keep coming."""
    for block in mappings(value if isinstance(value, list) else [value]):
        texts: list[str] = []
        for key, inner in block.items():
            if key in _WRITTEN:
                texts.append(_inline(inner))
            elif key in _TARGETS:
                texts.append(string(inner))
            else:
                for each in inner if isinstance(inner, list) else [inner]:
                    texts += _blocks(each)
        yield as_quotation(joined(*texts)) if _is_quoted(block) else joined(*texts)
