"""What a Slack message says, in Slack's markup, from its text, blocks, attachments and files."""

import re
from collections.abc import Iterator
from typing import Any

from redshank.readers.chats.cards import vcard_text
from redshank.readers.chats.drafts import as_quotation, joined, passing_on
from redshank.readers.hyperlinks import with_target
from redshank.readers.jsonstream import mapping, mappings, string

_MENTIONS = {
    "user": ("user_id", "<@{}>"),
    "channel": ("channel_id", "<#{}>"),
    "broadcast": ("range", "<!{}>"),
    "emoji": ("name", ":{}:"),
}
_INLINE = ("rich_text_section", "rich_text_quote", "rich_text_preformatted")
_INNER = ("title", "text", "description", "fields", "elements", "rows", "accessory")
# Slack adds these to an attachment that it made from a shared message or a link.
_BORROWED = (
    *("is_share", "is_msg_unfurl", "is_reply_unfurl", "is_app_unfurl", "message_blocks"),
    *("from_url", "original_url", "app_unfurl_url", "service_name", "author_id", "author_name"),
    *("author_subname", "author_link", "channel_id"),
)
_CODE = r"```[\s\S]*?```"


def words_of(row: dict[str, Any]) -> tuple[str, dict[str, Any] | None]:
    """The text and a draft's extras. An app's `text` can be a mere summary of its blocks."""
    text, blocks = string(row.get("text")), mappings(row.get("blocks"))
    rich = [block for block in blocks if block.get("type") == "rich_text"]
    if any(_is_quote(each) for block in rich for each in mappings(block.get("elements"))):
        text = ""
    elif text and rich:  # They repeat the text, and show that none of it is a quotation.
        blocks = [block for block in blocks if block.get("type") != "rich_text"]
    else:
        text = _with_quotes(text)
    own = list(map(_block, blocks))
    others = []
    for words, sender in (*_attachments(row), *_files(row)):
        if sender is None:
            own.append(words)
        else:
            others.append((words, sender))
    return passing_on(joined(text, *(each for each in own if each not in text)), others)


def files_of(row: dict[str, Any]) -> list[dict[str, Any]]:
    return mappings(row.get("files") or [row.get("file")])


def _attachments(row: dict[str, Any]) -> Iterator[tuple[str, str | None]]:
    """Each one's words, and who is said to have written them: None for the message's author."""
    for item in mappings(row.get("attachments")):
        shared = [mapping(each.get("message")) for each in mappings(item.get("message_blocks"))]
        blocks = [block for each in (item, *shared) for block in mappings(each.get("blocks"))]
        parts = [string(item.get("pretext")), _link(item.get("title"), item.get("title_link"))]
        parts.append(_with_quotes(string(item.get("text"))))
        for field in mappings(item.get("fields")):
            parts += (string(field.get("title")), string(field.get("value")))
        parts += (
            _link(each.get("text"), each.get("url")) for each in mappings(item.get("actions"))
        )
        if item.get("text"):
            blocks = [block for block in blocks if block.get("type") != "rich_text"]
        parts += map(_block, blocks)
        is_borrowed = any(item.get(key) for key in _BORROWED)
        parts.append("" if is_borrowed else string(item.get("footer")))
        words = joined(*dict.fromkeys(parts)) or string(item.get("fallback"))
        names = (string(item.get(key)) for key in ("author_name", "author_subname", "author_id"))
        sender = next(filter(None, names), "") if is_borrowed else None
        yield words, sender
        for each in (item, *shared):
            for inner, writer in (*_attachments(each), *_files(each)):
                yield inner, writer or (writer if sender is None else sender)


def _files(row: dict[str, Any]) -> Iterator[tuple[str, str | None]]:
    """The same for comments, and for emails and snippets, which anyone may have written."""
    for file in files_of(row):
        comment = mapping(file.get("initial_comment"))
        is_own = comment.get("user", row.get("user")) == row.get("user")
        words = _with_quotes(string(comment.get("comment")))
        yield words, None if is_own else string(comment.get("user"))
        bodies = (string(file.get(key)) for key in ("plain_text", "preview_plain_text", "preview"))
        body = next(filter(None, bodies), "")
        if card := vcard_text(body):
            yield _escaped(card), None
        else:
            writers = mappings(file.get("from"))
            names = (string(each.get("name")) or string(each.get("address")) for each in writers)
            yield _escaped(joined(string(file.get("subject")), body)), next(names, "")


def _with_quotes(text: str) -> str:
    """Slack quotes a line after `>`, and all the rest after `>>>`, except in code.

    A face such as `>_<` is left as the writer meant it.
    """
    return re.sub(
        rf"(?m){_CODE}|^(?:&gt;){{3}} ?([\s\S]+)|^&gt;(?: |(?=[^\W_]|[*“\"]))(.+)",
        lambda match: as_quotation(quoted) if (quoted := match[1] or match[2]) else match[0],
        text,
    )


def _is_quote(block: dict[str, Any]) -> bool:
    """A list or code within a quotation has a border."""
    return block.get("type") == "rich_text_quote" or block.get("border") == 1


def _block(block: Any) -> str:
    if isinstance(block, list):
        return joined(*(_block(each).rstrip("\n") for each in block))
    if not isinstance(block, dict):
        return ""
    kind, text = string(block.get("type")), block.get("text")
    if kind in _MENTIONS:
        key, markup = _MENTIONS[kind]
        return markup.format(string(block.get(key)))
    if block.get("url"):
        return _link(_block(text) or _escaped(string(text)), _escaped(string(block["url"])))
    if isinstance(text, str):
        return _with_quotes(string(text)) if kind == "mrkdwn" else _escaped(string(text))
    if kind in _INLINE:
        words = "".join(map(_block, mappings(block.get("elements"))))
    else:
        words = joined(*(_block(block.get(key)) for key in _INNER))
    return as_quotation(words) if _is_quote(block) else words


def _link(label: Any, url: Any) -> str:
    return with_target(string(label), string(url)) if string(url) else string(label)


def _escaped(text: str) -> str:
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
