"""Message JSON Lines, Redshank's own format: streamed, in the order given, keys unchanged."""

import re
from collections.abc import Iterator
from functools import cached_property
from itertools import islice
from typing import Any

from redshank.errors import RecordError
from redshank.readers.account import Account
from redshank.readers.chats.backwards import OrderCheck
from redshank.readers.chats.fields import OnError, ages_and_labels, relays_and_edits
from redshank.readers.chats.format import ChatFormat
from redshank.readers.chats.unchecked import FIELDS, Unchecked
from redshank.readers.decoding import preview, without_surrogates
from redshank.readers.files import InputFile
from redshank.readers.jsonlines import Lines, as_key, first_objects
from redshank.readers.limits import MAX_DEPTH
from redshank.records import Message

_REQUIRED = ("conversation", "author", "text")
_REMEDY = 'Correct the line: a message has "conversation", "author" and "text"'
_OPENING = re.compile(r'\s*\{[^\n\[{]*"(conversation|author|text)"\s*:')
_SMALL_LINE = 4_000
_PLAIN_AGE = 200
_PLAIN_LABELS = (None, 0, 1)
_PLAIN_LABELLERS = (None, "model", "reviewer")
# A stream may use these names for other things, so a value of another type is passed over.
_ABOUT = {
    **dict.fromkeys(("app", "time_doubt", "source_file", "source_place"), str),
    **dict.fromkeys(("from_owner", "deleted"), bool),
}


class MessageLines(ChatFormat):
    name = "jsonl"
    order = 300

    @cached_property
    def _order(self) -> OrderCheck:
        return OrderCheck()

    def recognises(self, file: InputFile, start: str) -> bool:
        rows = list(first_objects(start))
        if any(sum(key in row for key in _REQUIRED) >= 2 for row in rows):
            return start.lstrip().startswith("{") or file.suffix in (".jsonl", ".ndjson")
        # The first line may be longer than `start`, or cut short.
        return not rows and bool(_OPENING.match(start))

    def read(self, file: InputFile) -> Iterator[Message]:
        if self.keys.is_repeat(file):
            return
        rows = first_objects(preview(file, self.options.encoding))
        if notice := self._order.notice(file.name, rows):
            self.account.notices.append(notice)
        lines = Lines.of(file, self.options.encoding)
        messages = messages_in(lines, self.account)
        # The first message is always read here, since it decides how the file is counted.
        for message in islice(messages, 1) if self.keys.remote_parser else messages:
            self.keys.note(message.conversation)
            yield message
        if self.keys.remote_parser:
            self.keys.remote_parser.take(lines, file.source)


def messages_in(lines: Lines, account: Account) -> Iterator[Message]:
    """The message on each line. Blank and bad lines go into the account."""
    import msgspec

    # msgspec fills its own kind of class several times faster than a dataclass.
    optional = [(name, kind, None) for name, kind in FIELDS if name not in _REQUIRED]
    row = msgspec.defstruct("Row", [*FIELDS[: len(_REQUIRED)], *optional])
    decode, values = msgspec.json.Decoder(row).decode, msgspec.structs.astuple
    for number, line in lines.numbered:
        # Most lines need no conversion, and this reads them in a fraction of the time.
        try:
            if message := Unchecked(*values(decode(line))) if _is_small(line) else None:
                message.__class__ = Message
                message.__post_init__()
        except (msgspec.DecodeError, UnicodeError, RecordError):
            message = None
        if message is None or not _is_plain(message):
            message = _converted(lines, number, line, account)
        if message is not None:
            if message.source_place is None:  # Set in place: a copy would double the time taken.
                object.__setattr__(message, "source_place", f"line {number}")
            yield message


def _is_small(line: str) -> bool:
    """Whether no limit on length, digits or nesting can apply."""
    return len(line) <= _SMALL_LINE and line.count("[") + line.count("{") <= MAX_DEPTH


def _is_plain(message: Message) -> bool:
    return (
        0 <= (message.author_age or 0) <= _PLAIN_AGE
        and message.conversation_label in _PLAIN_LABELS
        and message.author_label in _PLAIN_LABELS
        and message.line_labels_by in _PLAIN_LABELLERS
    )


def _converted(lines: Lines, number: int, line: str, account: Account) -> Message | None:
    if (row := lines.row(number, line, account)) is None:
        return None
    slips: list[RecordError] = []
    try:
        message = message_from_json(row, slips.append)
    except RecordError as error:
        account.bad_row(lines.error(str(error), _REMEDY, number))
        return None
    for slip in slips:
        account.problem(lines.error(str(slip), "Correct the line", number))
    return message


def message_from_json(row: dict[str, Any], on_error: OnError = None) -> Message:
    """Make a Message of a JSON object, or raise RecordError.

    Unknown keys are ignored, and a null text is an empty one.
    A bad age, label, forward or `earlier` goes to `on_error`, if given, and the message is kept.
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
        **relays_and_edits(row, on_error),
        **{name: row[name] for name, kind in _ABOUT.items() if type(row.get(name)) is kind},
    )
