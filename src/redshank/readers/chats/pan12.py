"""The XML of the PAN 2012 task on chats. Its line numbers, which labels refer to, become ids."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import TextIO

from redshank.errors import InputError, RecordError, failing_last
from redshank.readers.account import EMPTY, Account
from redshank.readers.chats.format import ChatFormat
from redshank.readers.files import InputFile
from redshank.readers.xmlrows import XmlRow, escaped, unescaped, xml_rows
from redshank.records import Message

_SHAPE = (r"^\s*<", r"<conversations[\s>]", r"<conversation\s", r"<message\s[^<>]{0,200}\bline\s*=")
_REMEDY = "Correct it: a conversation has an id, and a message a line number and an author"


class Pan12(ChatFormat):
    name = "pan12"
    order = 210

    def recognises(self, file: InputFile, start: str) -> bool:
        return all(re.search(part, start) for part in _SHAPE)

    def read(self, file: InputFile) -> Iterator[Message]:
        if self.keys.is_repeat(file):
            return
        for messages in conversations(file, self.options.encoding, self.account):
            for message in messages:
                if not message.text.strip():
                    self.account.left_out[EMPTY] += 1
                    continue
                self.keys.note(message.conversation)
                yield message


def conversations(
    file: InputFile, encoding: str | None, account: Account
) -> Iterator[list[Message]]:
    """Each conversation's messages, the empty ones too, by line: the times have no date."""
    with failing_last(xml_rows(file, 2, encoding), InputError) as rows:
        for _, own in groupby(rows, lambda row: row.parent):
            messages = []
            for row in own:
                try:
                    messages.append(_message(row))
                except RecordError as error:
                    account.bad_row(file.error(str(error), _REMEDY, row.line))
            if messages:
                yield sorted(messages, key=lambda message: int(message.id or 0))


def _message(row: XmlRow) -> Message:
    line = row.attributes.get("line", "").strip()
    if not re.fullmatch(r"[0-9]{1,12}", line):
        raise RecordError('"line" is not a line number')
    return Message(
        conversation=row.parent.attributes.get("id", "").strip() if row.parent else "",
        author=row.fields.get("author", "").strip(),
        text=unescaped(row.fields.get("text", "")),
        id=str(int(line)),
        time=row.fields.get("time", "").strip() or None,
    )


def write_xml(stream: TextIO, numbered: Iterable[tuple[str, Message]]) -> None:
    """Write (line number, message) pairs, which come grouped by conversation."""
    stream.write('<?xml version="1.0" encoding="UTF-8"?>\n<conversations>\n')
    for key, pairs in groupby(numbered, lambda pair: pair[1].conversation):
        stream.write(f'  <conversation id="{escaped(key)}">\n')
        for line, message in pairs:
            stream.write(
                f'    <message line="{escaped(line)}">\n'
                f"      <author>{escaped(message.author)}</author>\n"
                f"      <time>{escaped(message.time or '')}</time>\n"
                f"      <text>{escaped(message.text)}</text>\n"
                "    </message>\n"
            )
        stream.write("  </conversation>\n")
    stream.write("</conversations>\n")
