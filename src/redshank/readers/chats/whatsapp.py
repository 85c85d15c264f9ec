"""WhatsApp's exported text, from Android, iOS and the desktop apps."""

from collections.abc import Container, Iterator
from functools import cached_property
from itertools import chain, groupby
from operator import attrgetter
from typing import Any

from redshank.readers.account import HEADING, SYSTEM, UNRECOGNISED
from redshank.readers.chats import whatsapp_cards
from redshank.readers.chats import whatsapp_wording as wording
from redshank.readers.chats.drafts import NO_AUTHOR, Drafts, Export, Thread
from redshank.readers.chats.format import ExportFormat, title_of
from redshank.readers.chats.timeline import Tally
from redshank.readers.chats.whatsapp_blocks import with_typed_lines_joined
from redshank.readers.chats.whatsapp_headers import first_header_line, header, split_lines
from redshank.readers.chats.whatsapp_lines import Lines
from redshank.readers.chats.whatsapp_pastes import Pastes
from redshank.readers.chats.whatsapp_times import Times
from redshank.readers.decoding import lots_of_lines, preview
from redshank.readers.files import InputFile
from redshank.readers.limits import MAX_TITLE_ROWS
from redshank.readers.spool import Lots, lots_of
from redshank.records import MAX_TEXT_LENGTH, Message, Source
from redshank.text import counted

_FIELDS = ("line", "text", "when", "name", "gap", "extras", "edited")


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

    def drafts(self, file: InputFile) -> Iterator[tuple[Thread, Drafts]]:
        thread, missing_cards = Thread(Export(self.name), title_of(file)), Tally()
        times = Times(self.options.date_order, file, self.account)
        with Lots() as lots:
            authors = self._settle(file, times, lots)
            names = {each: _display_name(each, authors) for each in (*authors, NO_AUTHOR)}
            names.pop(_group_name(lots, authors), None)
            first = lots[0][0][0]
            for lot in lots:
                rows: list[tuple[Any, ...]] = []
                for line, author, body, day, since, clock in lot:
                    name = names.get(author)
                    if name and len(body) <= MAX_TEXT_LENGTH and wording.is_surely_typed(body):
                        when = times.when(line, day, since, clock)
                        rows.append((line, body, when, name, None, None, 0))
                    elif name and (said := _said(body, line == first, authors)):
                        said = self._with_card(file, said, line, missing_cards)
                        when = times.when(line, day, since, clock)
                        extras = {"forwarded": True} if said.forwarded else None
                        edited = int(wording.is_edited(body))
                        if said.gap:
                            rows.append((line, "", when, name, said.gap, extras, edited))
                        if said.text.strip() or not said.gap:
                            rows.append((line, said.text, when, name, None, extras, edited))
                    else:
                        self.account.left_out[SYSTEM] += 1
                if rows:
                    columns = zip(*rows, strict=True)
                    yield thread, Drafts(**dict(zip(_FIELDS, columns, strict=True)))
        self._note(file, missing_cards, "contact card", "not found beside the chat, and not read.")

    def finish(self) -> Iterator[tuple[Message, Source]]:
        if read := self._cards.noticed_and_read():
            self.account.left_out[UNRECOGNISED] -= read
            self.account.left_out = +self.account.left_out
        return super().finish()

    def _with_card(
        self, file: InputFile, said: wording.OwnWords, line: int, missing: Tally
    ) -> wording.OwnWords:
        if said.file and said.file.lower().endswith(whatsapp_cards.SUFFIX):
            if card := self._cards.text(file, said.file):
                caption = said.text.removeprefix(said.file).strip()
                return said._replace(text=f"{card}\n{caption}".strip(), gap=None)
            missing.add(line)
        return said

    def _settle(self, file: InputFile, times: Times, settled: Lots) -> set[str]:
        """Keep each message's or notice's line, author, text and moment. Gives the authors."""
        authors: set[str] = set()
        # A lone carriage return ends a line only in a file that has no other ending.
        newline = "\n" if b"\n" in file.head else None
        with Lines(file, times, self.account) as lines:
            lines.take(lots_of_lines(file, self._encoding(file), self.account, newline))
            if lines.above.count:
                self.account.left_out[HEADING] += lines.above.count
            remark = "above the first message, with no date or author, not read."
            self._note(file, lines.above, "line", remark)
            pastes = Pastes(lines.blocks, lines.layout, lines.endings >= {"\n", "\r\n"})
            blocks = with_typed_lines_joined(pastes.folded())
            for lot in lots_of(blocks, lambda block: len(block.lines[0]) + block.size):
                for _, run in groupby(lot, attrgetter("style")):
                    times.check(next(run))
                authors.update([block.author for block in lot])
                settled.append(
                    [
                        (
                            b.line,
                            b.author,
                            b.text() if b.size else b.lines[0],
                            b.day,
                            b.since,
                            b.clock,
                        )
                        for b in lot
                    ]
                )
        remark = "read as copied from another chat, and kept in the message above."
        self._note(file, pastes.lines, "dated line", remark)
        return authors - {"", NO_AUTHOR}

    def _note(self, file: InputFile, lines: Tally, noun: str, remark: str) -> None:
        if lines.count:
            self.account.notices.append(
                f"{file.name}, line {lines.first}: {counted(lines.count, noun)} {remark}"
            )

    def _encoding(self, file: InputFile) -> str | None:
        """With the app's own marks intact, a bad byte is damage and no sign of a code page."""
        is_as_exported = any(mark.encode() in file.head for mark in "\u200e\u200f\u202f")
        return self.options.encoding or ("utf-8" if is_as_exported else None)


def _said(body: str, is_first: bool, authors: Container[str]) -> wording.OwnWords | None:
    if len(body) > MAX_TEXT_LENGTH:
        return wording.OwnWords(body)
    return wording.said(body if body.strip() else "", authors, is_first=is_first)


def _group_name(lots: Lots, authors: set[str]) -> str:
    """iOS signs a group's notices with its name, but those of a chat of two with the contact's."""
    _, first, opening, *_ = lots[0][0]
    is_group = (
        len(authors) > 2
        and wording.is_encryption_notice(opening.partition("\n")[0], is_first=True)
        and all(
            body.startswith(wording.APP_MARKS) and "\n" not in body
            for _, author, body, *_ in chain.from_iterable(lots)
            if author == first
        )
    )
    return first if is_group else ""


def _display_name(author: str, authors: Container[str]) -> str:
    """`~` marks a name that its owner chose. It stays where that is also a contact's name."""
    name = author.removeprefix("~ ")
    return author if name in authors else name
