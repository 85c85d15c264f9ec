"""WhatsApp's exported text, from Android, iOS and the desktop apps."""

from collections.abc import Container, Iterable, Iterator
from functools import cached_property

from redshank.readers.account import BLANK, HEADING, SYSTEM, UNRECOGNISED
from redshank.readers.chats import whatsapp_cards
from redshank.readers.chats import whatsapp_wording as wording
from redshank.readers.chats.drafts import NO_AUTHOR, Draft, Export, Thread, as_quotation
from redshank.readers.chats.format import ExportFormat, title_of
from redshank.readers.chats.timeline import Tally
from redshank.readers.chats.whatsapp_blocks import Block, Signatures, with_typed_lines_joined
from redshank.readers.chats.whatsapp_headers import (
    first_header_line,
    header,
    is_header_like,
    split_lines,
)
from redshank.readers.chats.whatsapp_pastes import Pastes
from redshank.readers.chats.whatsapp_times import Times
from redshank.readers.decoding import preview, text_lines
from redshank.readers.files import InputFile
from redshank.readers.limits import MAX_TITLE_ROWS
from redshank.readers.spool import Spool
from redshank.records import MAX_TEXT_LENGTH, Message, Source
from redshank.text import counted


class WhatsApp(ExportFormat):
    name = "whatsapp"
    app = "WhatsApp"
    order = 900

    @cached_property
    def _cards(self) -> whatsapp_cards.Cards:
        return whatsapp_cards.Cards()

    def recognises(self, file: InputFile, start: str) -> bool:
        self._cards.notice(file)
        start = preview(file, self._encoding(file))
        top = [line for line in split_lines(start)[: MAX_TITLE_ROWS + 1] if line.strip()]
        if top and header(top[0]):  # A large group can open with pages of system lines.
            return any(found.author for found in map(header, split_lines(start)) if found)
        return file.suffix in (".txt", "") and first_header_line(start) is not None

    def drafts(self, file: InputFile) -> Iterator[tuple[Thread, Draft]]:
        thread = Thread(Export(self.name), title_of(file))
        with Spool(Block) as blocks:
            times, authors = self._settle(file, blocks)
            group = _group_name(blocks, authors)
            missing_cards = Tally()
            for index, block in enumerate(blocks):
                said = None if block.author in ("", group) else _said(block, index == 0, authors)
                if said is None:
                    self.account.left_out[SYSTEM] += 1
                    continue
                if said.file and said.file.lower().endswith(whatsapp_cards.SUFFIX):
                    if card := self._cards.text(file, said.file):
                        caption = said.text.removeprefix(said.file).strip()
                        said = said._replace(text=f"{card}\n{caption}".strip(), gap=None)
                    else:
                        missing_cards.add(block.line)
                name, when = _display_name(block.author, authors), times.when(block)
                extras = {"forwarded": True} if said.forwarded else None
                edited = int(wording.is_edited(block.lines))
                yield (
                    thread,
                    Draft(
                        block.line,
                        said.text,
                        None,
                        name,
                        when,
                        gap=said.gap,
                        extras=extras,
                        edited=edited,
                    ),
                )
        self._note(file, missing_cards, "contact card", "not found beside the chat, and not read.")

    def finish(self) -> Iterator[tuple[Message, Source]]:
        if read := self._cards.noticed_and_read():
            self.account.left_out[UNRECOGNISED] -= read
            self.account.left_out = +self.account.left_out
        return super().finish()

    def _settle(self, file: InputFile, settled: Spool[Block]) -> tuple[Times, set[str]]:
        """Fill `settled` with a block for each message or system line. Gives the authors too."""
        signatures, endings, authors = Signatures(), set[str](), set[str]()
        with Spool(Block) as unsigned, Spool(Block) as signed:
            blocks = unsigned.keeping(self._blocks(file, endings))
            times = Times(map(signatures.add, blocks), self.options.date_order, file, self.account)
            pastes = Pastes(
                signed.keeping(map(times.timed, map(signatures.sign, unsigned))),
                endings >= {"\n", "\r\n"},
            )
            for block in with_typed_lines_joined(pastes.folded(signed)):
                block.header, block.layout, block.times = "", "", []
                times.check(block)
                settled.append(block)
                authors.add(block.author)
        remark = "read as copied from another chat, and kept in the message above."
        self._note(file, pastes.lines, "dated line", remark)
        return times, authors - {"", NO_AUTHOR}

    def _note(self, file: InputFile, lines: Tally, noun: str, remark: str) -> None:
        if lines.count:
            self.account.notices.append(
                f"{file.name}, line {lines.first}: {counted(lines.count, noun)} {remark}"
            )

    def _encoding(self, file: InputFile) -> str | None:
        """With the app's own marks intact, a bad byte is damage and no sign of a code page."""
        is_as_exported = any(mark.encode() in file.head for mark in "\u200e\u200f\u202f")
        return self.options.encoding or ("utf-8" if is_as_exported else None)

    def _blocks(self, file: InputFile, endings: set[str]) -> Iterator[Block]:
        """`endings` gets the kinds of line ending in the file."""
        block, ending, above = None, "", Tally()
        authors: set[str] = set()
        # A lone carriage return ends a line only in a file that has no other ending.
        newline = "\n" if b"\n" in file.head else None
        lines = text_lines(file, self._encoding(file), self.account, newline)
        for number, whole in enumerate(lines, 1):
            line = whole.removesuffix("\r\n").removesuffix("\n")
            endings.add(ending)
            follows_lf, ending = ending == "\n", whole[len(line) :]
            if found := header(line):
                if block:
                    yield block
                authors.add(found.author or "")
                block = Block(
                    number,
                    line.removesuffix(found.rest),
                    [found.rest],
                    found.stamp,
                    found.style,
                    found.layout,
                )
                block.follows_lf, block.is_dashed = follows_lf, found.is_dashed
            elif is_header_like(line, authors):
                if block and follows_lf and "\r\n" in endings:
                    block.extend(as_quotation(line))
                    continue
                if block:
                    yield block
                # Its words are still scored: a sender could type such a line to hide the next.
                block = Block(number, "", [line], author=NO_AUTHOR)
                problem = "starts like a message, in a layout that is not understood"
                remedy = "Correct it, or export the chat again. It is kept with no author or time"
                self.account.problem(file.error(problem, remedy, number))
            elif block:
                block.extend(line)
            elif line.strip():
                above.add(number)
            else:
                self.account.left_out[BLANK] += 1
        if not authors or block is None:
            raise file.error("has no line that starts as WhatsApp's do", "Export the chat again", 1)
        yield block
        if above.count:
            self.account.left_out[HEADING] += above.count
        self._note(
            file, above, "line", "above the first message, with no date or author, not read."
        )


def _said(block: Block, is_first: bool, authors: Container[str]) -> wording.OwnWords | None:
    while block.lines and not block.lines[-1].strip():  # The app trims; editors add.
        block.lines.pop()
    body = "\n".join(block.lines)
    if block.size > MAX_TEXT_LENGTH:
        return wording.OwnWords(body)
    return wording.said(body, authors, is_first=is_first)


def _group_name(blocks: Iterable[Block], authors: set[str]) -> str:
    """iOS signs a group's notices with its name, but those of a chat of two with the contact's."""
    first = next(iter(blocks))
    is_group = (
        len(authors) > 2
        and wording.is_encryption_notice(first.lines[0], is_first=True)
        and all(
            block.lines[0].startswith(wording.APP_MARKS) and not any(block.lines[1:])
            for block in blocks
            if block.author == first.author
        )
    )
    return first.author if is_group else ""


def _display_name(author: str, authors: Container[str]) -> str:
    """`~` marks a name that its owner chose. It stays where that is also a contact's name."""
    name = author.removeprefix("~ ")
    return author if name in authors else name
