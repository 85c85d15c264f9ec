"""WhatsApp's exported text, from Android and iOS."""

import re
from collections import Counter
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass

from redshank.errors import RecordError
from redshank.readers.account import BLANK, HEADING, MEDIA, SYSTEM, counted
from redshank.readers.chats import whatsapp_wording as wording
from redshank.readers.chats.format import UNNAMED, ChatFormat
from redshank.readers.chats.timeline import Entry, in_time_order
from redshank.readers.chats.whatsapp_headers import first_header_line, header, split_lines
from redshank.readers.dates import Stamp
from redshank.readers.decoding import preview, whole_text
from redshank.readers.files import InputFile
from redshank.readers.limits import MAX_TITLE_ROWS
from redshank.records import Message

_NO_NAME = "(no name)"
_QUOTES = re.compile('["“”„«»]')
_OPEN_TITLE = re.compile(r"\S+ \S+ .*[\"“„«]")
_LONGEST_OWN_NAME = 27  # The 25 characters that a sender may choose, after "~ ".


@dataclass(slots=True)
class _Block:
    """A header's line and those that continue it. A system line's `author` is empty."""

    line: int
    stamp: Stamp
    author: str
    lines: list[str]
    header: str


class WhatsApp(ChatFormat):
    name = "whatsapp"

    def recognises(self, file: InputFile, start: str) -> bool:
        start = preview(file, self._encoding(file))
        top = [line for line in split_lines(start)[: MAX_TITLE_ROWS + 1] if line.strip()]
        if top and header(top[0]):  # A large group can open with pages of system lines.
            return any(found.author for found in map(header, split_lines(start)) if found)
        return file.suffix in (".txt", "") and first_header_line(start) is not None

    def read(self, file: InputFile) -> Iterator[Message]:
        text = whole_text(file, self._encoding(file), self.account)
        blocks = _with_system_lines_settled(self._blocks(file, text))
        del text
        authors = {block.author for block in blocks} - {""}
        group = _group_name(blocks, authors)
        entries = [Entry(block.line, block.stamp) for block in blocks]
        drafts = []
        for index, time in in_time_order(
            file, entries, self.options.date_order, self.account, oldest_first=True
        ):
            block = blocks[index]
            if block.author in ("", group):
                self.account.left_out[SYSTEM] += 1
            elif said := self._said(block, index == 0, authors):
                name = _display_name(block.author, authors)
                try:
                    drafts.append(Message(UNNAMED, UNNAMED, said, time=time, author_name=name))
                except RecordError as error:
                    remedy = "Shorten it, or export the chat again"
                    self.account.bad_row(file.error(str(error), remedy, block.line))
        yield from self.export(file, drafts)

    def _encoding(self, file: InputFile) -> str | None:
        """With the app's own marks intact, a bad byte is damage and no sign of a code page."""
        is_as_exported = any(mark.encode() in file.head for mark in "\u200e\u200f\u202f")
        return self.options.encoding or ("utf-8" if is_as_exported else None)

    def _blocks(self, file: InputFile, text: str) -> list[_Block]:
        blocks: list[_Block] = []
        style = None
        pasted: list[int] = []
        above: list[int] = []
        for number, line in enumerate(split_lines(text), 1):
            found = header(line)
            if found and found.style == (style := style or found.style):
                author = (wording.plain(found.author) or _NO_NAME) if found.author else ""
                blocks.append(_Block(number, found.stamp, author, [found.body], line))
            elif blocks:
                blocks[-1].lines.append(line)
                if found:
                    pasted.append(number)
            elif line.strip():
                above.append(number)
            else:
                self.account.left_out[BLANK] += 1
        if not blocks:
            raise file.error("has no line that starts as WhatsApp's do", "Export the chat again", 1)
        if above:
            self.account.left_out[HEADING] += len(above)
            self.account.notices.append(
                f"{file.name}, line {above[0]}: {counted(len(above), 'line')} above the first "
                "message, with no date or author, not read."
            )
        if pasted:
            self.account.notices.append(
                f"{file.name}, line {pasted[0]}: {counted(len(pasted), 'line')} dated in another "
                "style, read as part of the message above. If exports were joined, part them."
            )
        return blocks

    def _said(self, block: _Block, is_first: bool, authors: Container[str]) -> str | None:
        while block.lines and not block.lines[-1].strip():  # The app trims; editors add.
            block.lines.pop()
        body = wording.without_edit_marker("\n".join(block.lines))
        reason = wording.placeholder(body)
        if wording.is_event(body, authors) or wording.is_encryption_notice(body, is_first):
            reason = SYSTEM
        if reason:
            self.account.left_out[reason] += 1
            return None
        caption = wording.caption(body)
        if caption is None:
            return body
        self.account.left_out[MEDIA] += 1
        return caption if wording.plain(caption) else None


def _with_system_lines_settled(blocks: Sequence[_Block]) -> list[_Block]:
    """Find the system lines that seem to have an author, and the typed lines that seem not to."""
    turns = Counter(block.author for block in blocks)
    settled: list[_Block] = []
    spoken: _Block | None = None
    for block in blocks:
        if _quotes_a_title(block, turns[block.author]):
            block.author, block.lines = "", [block.header]
        runs_on = any(line.strip() for line in block.lines[1:])
        if not block.author and spoken and (runs_on or wording.is_typed(block.lines[0])):
            spoken.lines += [block.header, *block.lines[1:]]
            continue
        if runs_on:
            block.author = block.author or _NO_NAME
        if block.author:
            spoken = block
        settled.append(block)
    return settled


def _quotes_a_title(block: _Block, turns: int) -> bool:
    """As in `Lena created group "Quiz: round two"`, where the colon ends no author."""
    return (
        len(_QUOTES.findall(block.author)) % 2 == 1
        and (turns == 1 or len(block.author) > _LONGEST_OWN_NAME)
        and bool(_OPEN_TITLE.match(block.author) and _QUOTES.search(block.lines[0]))
        and not any(block.lines[1:])
    )


def _group_name(blocks: Sequence[_Block], authors: set[str]) -> str:
    """iOS signs a group's notices with its name, but those of a chat of two with the contact's."""
    first = blocks[0]
    is_group = (
        len(authors) > 2
        and wording.is_encryption_notice(first.lines[0], is_first=True)
        and all(
            block.lines[0].startswith(wording.APP_MARK) and not any(block.lines[1:])
            for block in blocks
            if block.author == first.author
        )
    )
    return first.author if is_group else ""


def _display_name(author: str, authors: Container[str]) -> str:
    """`~` marks a name that its owner chose. It stays where that is also a contact's name."""
    name = author.removeprefix("~ ")
    return author if name in authors else name
