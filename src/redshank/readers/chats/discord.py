"""DiscordChatExporter's JSON: one channel a file."""

import re
from collections.abc import Iterator
from typing import Any

from redshank.readers.account import SYSTEM
from redshank.readers.chats import gaps
from redshank.readers.chats.drafts import (
    Draft,
    Export,
    Thread,
    as_quotation,
    from_written,
    joined,
    passing_on,
)
from redshank.readers.chats.format import ExportFormat, title_of
from redshank.readers.files import InputFile
from redshank.readers.hyperlinks import with_target
from redshank.readers.jsonstream import keys_under, mapping, mappings, string

# A type with no name is written as its number. Those above 18 can hold what someone typed.
_NOTICES = {
    *("RecipientAdd", "RecipientRemove", "Call", "ChannelNameChange", "ChannelIconChange"),
    *("ChannelPinnedMessage", "GuildMemberJoin", "ThreadCreated", *map(str, range(1, 19))),
}
# Its author is the member whose message was blocked, and its embed has their words.
_BLOCKED = ("24", "AutoModerationAction")


class Discord(ExportFormat):
    name = "discord"
    app = "Discord"
    order = 410
    comes_in_parts = True

    def recognises(self, file: InputFile, start: str) -> bool:
        has_channel = keys_under(start) >= {"guild", "channel"}
        return has_channel or "timestampEdited" in keys_under(start, "messages")

    def drafts(self, file: InputFile) -> Iterator[tuple[Thread, Draft]]:
        thread = Thread(Export(self.name), title_of(file), has_message_ids=True)
        stream = self.json(file)
        for key in stream.keys():  # noqa: SIM118
            if key == "channel":
                channel = mapping(stream.value())
                thread.title = string(channel.get("name")) or thread.title
                thread.id = thread.identity = string(channel.get("id")) or None
            elif key == "messages":
                for line, row in stream.rows():
                    if string(row.get("type")) in _NOTICES:
                        self.account.left_out[SYSTEM] += 1
                    else:
                        yield thread, _draft(line, row)


def _draft(line: int, row: dict[str, Any]) -> Draft:
    author, id_ = mapping(row.get("author")), string(row.get("id"))
    reference, forwards = mapping(row.get("reference")), _forwards(row)
    is_forward = bool(forwards) or reference.get("type") in ("Forward", 1)
    own, others = _words(row, bool(author.get("isBot")) or string(row.get("type")) in _BLOCKED)
    if is_forward and not forwards:
        own, others = "", [(own, ""), *others]
    for forward in forwards:
        content, embeds = _words(forward, writes_embeds=False)
        others += [(content, _name(mapping(forward.get("author")))), *embeds]
    text, extras = passing_on(own, others)
    gap = next(filter(None, (_gap(part, text) for part in (row, *forwards))), None)
    names = {string(each.get("id")): _name(each) for each in mappings(row.get("mentions"))}
    return Draft(
        line,
        re.sub(r"<@!?(\d+)>", lambda m: f"@{names[m[1]]}" if names.get(m[1]) else m[0], text),
        string(author.get("id")) or None,
        _name(author),
        from_written(row.get("timestamp")),
        id_,
        None if is_forward else string(reference.get("messageId")),
        # Older exporters write a forward as a reference with no content.
        gap or (gaps.UNSUPPORTED if (reference or forwards) and not text else None),
        # Ids grow with time, so they settle ties in a file that runs newest first too.
        order=int(id_) % 2**63 if re.fullmatch("[0-9]{1,20}", id_) else 0,
        extras=extras,
        edited=from_written(row.get("timestampEdited")).at or 0,
    )


def with_block_quotes(content: str) -> str:
    """Discord quotes all that follows a line's opening `>>> `, except in code."""
    return re.sub(
        r"(?m)```[\s\S]*?```|^ {0,3}>>> ([\s\S]+)",
        lambda match: as_quotation(match[1]) if match[1] else match[0],
        content,
    )


def _forwards(row: dict[str, Any]) -> list[dict[str, Any]]:
    """As the exporter writes one, or as Discord's own snapshots."""
    snapshots = mappings(row.get("messageSnapshots") or row.get("message_snapshots"))
    return mappings([row.get("forwardedMessage"), *(s.get("message", s) for s in snapshots)])


def _name(user: dict[str, Any]) -> str:
    return string(user.get("nickname")) or string(user.get("name"))


def _words(message: dict[str, Any], writes_embeds: bool) -> tuple[str, list[tuple[str, str]]]:
    """The author's own, and others' with their names: link previews, and what a bot repeats."""
    content = string(message.get("content"))
    own, others = [with_block_quotes(content)], []
    for embed in mappings(message.get("embeds")):
        title, url = string(embed.get("title")), string(embed.get("url"))
        is_preview = bool(url) and url.rstrip("/") in content
        texts = [with_target(title, url) if url and title and not is_preview else title]
        texts.append(with_block_quotes(string(embed.get("description"))))
        for item in mappings(embed.get("fields")):
            texts += (with_block_quotes(string(item.get(key))) for key in ("name", "value"))
        texts.append(string(mapping(embed.get("footer")).get("text")))
        writer = _name(mapping(embed.get("author")))
        if writes_embeds and not is_preview and not writer:
            own += texts
        else:
            others.append((joined(*texts), writer))
    return joined(*own), others


def _gap(message: dict[str, Any], text: str) -> str | None:
    if attachments := mappings(message.get("attachments")):
        return gaps.kind_of_file(string(attachments[0].get("fileName")))
    if message.get("stickers"):
        return gaps.STICKER
    return gaps.ATTACHMENT if message.get("embeds") and not text else None
