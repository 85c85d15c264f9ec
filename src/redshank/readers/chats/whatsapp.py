"""WhatsApp's exported text, from Android and iOS."""

import re
from collections import Counter
from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass

from redshank.readers.account import BLANK, DELETED, EMPTY, HEADING, MEDIA, SYSTEM, counted
from redshank.readers.chats import gaps
from redshank.readers.chats import whatsapp_wording as wording
from redshank.readers.chats.drafts import Draft, Export, Thread
from redshank.readers.chats.format import ExportFormat, title_of
from redshank.readers.chats.timeline import Tally, Timeline
from redshank.readers.chats.whatsapp_headers import first_header_line, header, split_lines
from redshank.readers.dates import Stamp
from redshank.readers.decoding import preview, text_lines
from redshank.readers.files import InputFile
from redshank.readers.limits import MAX_TITLE_ROWS
from redshank.readers.spool import Spool
from redshank.records import MAX_TEXT_LENGTH

_NO_NAME = "(no name)"
_QUOTES = re.compile('["“”„«»]')
_OPEN_TITLE = re.compile(r"\S+ \S+ .*[\"“„«]")
_LONGEST_OWN_NAME = 27  # The 25 characters that a sender may choose, after "~ ".
_MAX_WAITING = 10_000


@dataclass(slots=True)
class _Block:
    """A header's line and those that continue it. A system line's `author` is empty."""

    line: int
    stamp: Stamp
    author: str
    lines: list[str]
    header: str
    size: int = 0
    thread: str = ""

    def extend(self, *lines: str) -> None:
        """Past the limit the message is refused, so there is no need to hold the rest."""
        for line in lines:
            if self.size <= MAX_TEXT_LENGTH:
                self.lines.append(line)
                self.size += len(line) + 1


class WhatsApp(ExportFormat):
    name = "whatsapp"

    def recognises(self, file: InputFile, start: str) -> bool:
        start = preview(file, self._encoding(file))
        top = [line for line in split_lines(start)[: MAX_TITLE_ROWS + 1] if line.strip()]
        if top and header(top[0]):  # A large group can open with pages of system lines.
            return any(found.author for found in map(header, split_lines(start)) if found)
        return file.suffix in (".txt", "") and first_header_line(start) is not None

    def drafts(self, file: InputFile) -> Iterator[tuple[Thread, Draft]]:
        thread = Thread(Export(self.name), title_of(file))
        turns: Counter[str] = Counter()
        authors: set[str] = set()
        with Timeline(_Block, file, self.account, oldest_first=True) as timeline:
            with Spool(_Block) as blocks:
                for block in self._blocks(file):
                    blocks.append(block)
                    turns[block.author] += 1
                for block in _with_system_lines_settled(blocks, turns):
                    timeline.append(block)
                    authors.add(block.author)
            authors.discard("")
            group = _group_name(timeline, authors)
            for index, (block, when) in enumerate(timeline.dated(self.options.date_order)):
                said = None if block.author in ("", group) else _said(block, index == 0, authors)
                if said is None:
                    self.account.left_out[SYSTEM] += 1
                else:
                    name = _display_name(block.author, authors)
                    yield thread, Draft(block.line, said[0], None, name, when, gap=said[1])

    def _encoding(self, file: InputFile) -> str | None:
        """With the app's own marks intact, a bad byte is damage and no sign of a code page."""
        is_as_exported = any(mark.encode() in file.head for mark in "\u200e\u200f\u202f")
        return self.options.encoding or ("utf-8" if is_as_exported else None)

    def _blocks(self, file: InputFile) -> Iterator[_Block]:
        block = style = None
        pasted, above = Tally(), Tally()
        # A lone carriage return ends a line only in a file that has no other ending.
        newline = "\n" if b"\n" in file.head else None
        lines = text_lines(file, self._encoding(file), self.account, newline)
        for number, line in enumerate(lines, 1):
            line = line.removesuffix("\r\n").removesuffix("\n")
            found = header(line)
            if found and found.style == (style := style or found.style):
                if block:
                    yield block
                author = (wording.plain(found.author) or _NO_NAME) if found.author else ""
                block = _Block(number, found.stamp, author, [found.body], line)
            elif block:
                block.extend(line)
                if found:
                    pasted.add(number)
            elif line.strip():
                above.add(number)
            else:
                self.account.left_out[BLANK] += 1
        if block is None:
            raise file.error("has no line that starts as WhatsApp's do", "Export the chat again", 1)
        yield block
        if above.count:
            self.account.left_out[HEADING] += above.count
            self.account.notices.append(
                f"{file.name}, line {above.first}: {counted(above.count, 'line')} above the first "
                "message, with no date or author, not read."
            )
        if pasted.count:
            self.account.notices.append(
                f"{file.name}, line {pasted.first}: {counted(pasted.count, 'line')} dated in "
                "another style, read as part of the message above. "
                "If exports were joined, part them."
            )


def _said(block: _Block, is_first: bool, authors: Container[str]) -> tuple[str, str | None] | None:
    """The text and the kind of gap, or None for a system line."""
    while block.lines and not block.lines[-1].strip():  # The app trims; editors add.
        block.lines.pop()
    body = wording.without_edit_marker("\n".join(block.lines))
    if block.size > MAX_TEXT_LENGTH:
        return "\n".join(block.lines), None
    reason = wording.placeholder(body)
    if (
        reason == SYSTEM
        or wording.is_event(body, authors)
        or wording.is_encryption_notice(body, is_first)
    ):
        return None
    if reason:
        return "", {MEDIA: wording.media_kind(body), DELETED: DELETED, EMPTY: gaps.EPHEMERAL}[
            reason
        ]
    caption = wording.caption(body)
    if caption is None:
        return body, None
    kind = wording.media_kind(body.replace(caption, "", 1))
    return caption if wording.plain(caption) else "", kind


def _with_system_lines_settled(blocks: Iterable[_Block], turns: Counter[str]) -> Iterator[_Block]:
    """Find the system lines that seem to have an author, and the typed lines that seem not to."""
    waiting: list[_Block] = []  # The last message, and the system lines since.
    for block in blocks:
        if _quotes_a_title(block, turns[block.author]):
            block.author, block.lines = "", [block.header]
        runs_on = any(line.strip() for line in block.lines[1:])
        if not block.author and waiting and (runs_on or wording.is_typed(block.lines[0])):
            waiting[0].extend(block.header, *block.lines[1:])
            continue
        if runs_on:
            block.author = block.author or _NO_NAME
        block.header = ""
        if block.author:
            yield from waiting
            waiting = [block]
        elif 0 < len(waiting) < _MAX_WAITING:
            waiting.append(block)
        else:
            yield block
    yield from waiting


def _quotes_a_title(block: _Block, turns: int) -> bool:
    """As in `Lena created group "Quiz: round two"`, where the colon ends no author."""
    return (
        len(_QUOTES.findall(block.author)) % 2 == 1
        and (turns == 1 or len(block.author) > _LONGEST_OWN_NAME)
        and bool(_OPEN_TITLE.match(block.author) and _QUOTES.search(block.lines[0]))
        and not any(block.lines[1:])
    )


def _group_name(blocks: Iterable[_Block], authors: set[str]) -> str:
    """iOS signs a group's notices with its name, but those of a chat of two with the contact's."""
    first = next(iter(blocks))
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
