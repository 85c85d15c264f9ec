"""DiscordChatExporter's JSON: one channel a file."""

import re
from collections.abc import Iterator
from typing import Any

from redshank.readers.account import SYSTEM
from redshank.readers.chats import gaps
from redshank.readers.chats.drafts import Draft, Export, Thread, from_written, joined
from redshank.readers.chats.format import ExportFormat, title_of
from redshank.readers.files import InputFile
from redshank.readers.jsonstream import keys_under, mapping, mappings, string

# A type with no name is written as its number. Those above 18 can hold what someone typed.
_NOTICES = {
    *("RecipientAdd", "RecipientRemove", "Call", "ChannelNameChange", "ChannelIconChange"),
    *("ChannelPinnedMessage", "GuildMemberJoin", "ThreadCreated", *map(str, range(1, 19))),
}


class Discord(ExportFormat):
    name = "discord"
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
    parts = (row, mapping(row.get("forwardedMessage")))
    text = joined(*(_text(part, bool(author.get("isBot"))) for part in parts))
    names = {string(each.get("id")): _name(each) for each in mappings(row.get("mentions"))}
    return Draft(
        line,
        re.sub(r"<@!?(\d+)>", lambda m: f"@{names[m[1]]}" if names.get(m[1]) else m[0], text),
        string(author.get("id")) or None,
        _name(author),
        from_written(row.get("timestamp")),
        id_,
        string(mapping(row.get("reference")).get("messageId")),
        next(filter(None, (_gap(part, text) for part in parts)), None),
        # Ids grow with time, so they settle ties in a file that runs newest first too.
        order=int(id_) % 2**63 if re.fullmatch("[0-9]{1,20}", id_) else 0,
    )


def _name(user: dict[str, Any]) -> str:
    return string(user.get("nickname")) or string(user.get("name"))


def _text(message: dict[str, Any], is_bot: bool) -> str:
    """Beside a person's own text, an embed is the preview of a link, which they did not write."""
    texts = [string(message.get("content"))]
    for embed in mappings(message.get("embeds")) if is_bot or not texts[0] else ():
        texts += (string(embed.get(key)) for key in ("title", "description"))
        for item in mappings(embed.get("fields")):
            texts += (string(item.get(key)) for key in ("name", "value"))
        texts.append(string(mapping(embed.get("footer")).get("text")))
    return joined(*texts)


def _gap(message: dict[str, Any], text: str) -> str | None:
    if attachments := mappings(message.get("attachments")):
        return gaps.kind_of_file(string(attachments[0].get("fileName")))
    if message.get("stickers"):
        return gaps.STICKER
    return gaps.ATTACHMENT if message.get("embeds") and not text else None
