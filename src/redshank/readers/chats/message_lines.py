"""Message JSON Lines, Redshank's own format: streamed, in the order given, keys unchanged."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

from redshank.errors import RecordError
from redshank.readers.chats.fields import ages_and_labels
from redshank.readers.chats.format import ChatFormat
from redshank.readers.decoding import without_surrogates
from redshank.readers.files import InputFile
from redshank.readers.jsonlines import as_key, first_objects, json_rows
from redshank.records import Message

_REQUIRED = ("conversation", "author", "text")
_REMEDY = 'Correct the line: a message has "conversation", "author" and "text"'
_OPENING = re.compile(r'\s*\{[^\n\[{]*"(conversation|author|text)"\s*:')


class MessageLines(ChatFormat):
    name = "jsonl"

    def recognises(self, file: InputFile, start: str) -> bool:
        rows = list(first_objects(start))
        if any(sum(key in row for key in _REQUIRED) >= 2 for row in rows):
            return start.lstrip().startswith("{") or file.suffix in (".jsonl", ".ndjson")
        # The first line may be longer than `start`, or cut short.
        return not rows and bool(_OPENING.match(start))

    def read(self, file: InputFile) -> Iterator[Message]:
        member = file.name.removeprefix(file.source.file)
        if file.disk_path and self.keys.is_repeat(file.source.sha256 or "", member):
            return
        for number, row in json_rows(file, self.options.encoding, self.account):
            slips: list[RecordError] = []
            try:
                message = message_from_json(row, slips.append)
            except RecordError as error:
                self.account.bad_row(file.error(str(error), _REMEDY, number))
                continue
            for slip in slips:
                self.account.problem(file.error(str(slip), "Correct the line", number))
            key = self.keys.claim(message.conversation)
            yield message if key == message.conversation else replace(message, conversation=key)


def message_from_json(
    row: dict[str, Any], on_error: Callable[[RecordError], None] | None = None
) -> Message:
    """Raises RecordError. Unknown keys are ignored, and a null text is an empty one.

    A bad age or label goes to `on_error`, if given, and the message comes without it.
    """
    for name in _REQUIRED:
        if name not in row:
            raise RecordError(f'"{name}" is missing')
    text = row["text"]
    if not isinstance(text, str):
        text = as_key("text", text) or ""
    return Message(
        conversation=as_key("conversation", row["conversation"]) or "",
        author=as_key("author", row["author"]) or "",
        text=without_surrogates(text),
        id=as_key("id", row.get("id")),
        time=as_key("time", row.get("time")),
        author_name=as_key("author_name", row.get("author_name")),
        to=as_key("to", row.get("to")),
        reply_to=as_key("reply_to", row.get("reply_to")),
        **ages_and_labels(row, on_error),
    )
