"""The first pass over a WhatsApp export, which gathers each line under its header."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, groupby
from operator import itemgetter
from typing import Any

from redshank.readers.account import BLANK, Account
from redshank.readers.chats.drafts import NO_AUTHOR, as_quotation
from redshank.readers.chats.timeline import Tally
from redshank.readers.chats.whatsapp_blocks import Block, Signatures, plain_name
from redshank.readers.chats.whatsapp_headers import header, is_header_like, signatures
from redshank.readers.chats.whatsapp_times import Times
from redshank.readers.files import InputFile
from redshank.readers.moments import CLOCK, DATE, HALF_OF_DAY, NO_MOMENT, SECONDS, minute_of
from redshank.readers.spool import Lots
from redshank.records import MAX_TEXT_LENGTH

# A header whose name leaves no doubt of where it ends, as nearly all do.
_PLAIN = re.compile(
    rf"(\u200e?(\[)?{DATE}){CLOCK}({HALF_OF_DAY}|)(?(2)\] (?![-–—])| - )"
    r'([^:："“”„«»「」\n]{1,60}): ',
    re.ASCII,
)
_LINE, _LINES, _DAY, _STYLE, _LAYOUT, _SIZE = 0, 2, 4, 7, 8, 11
"""Places in a row, which has the fields of a Block and is much cheaper to keep on disk."""


class Lines(Lots):
    """An export's blocks, on disk. `layout` is that of the first, and `above` precedes them."""

    def __init__(self, file: InputFile, times: Times, account: Account) -> None:
        super().__init__()
        self.layout = ""
        self.endings: set[str] = set()
        self.above = Tally()
        self._input, self._times, self._account = file, times, account
        self._signatures = Signatures()
        self._authors: set[str] = set()
        self._plain_names: Counter[str] = Counter()
        self._forms: dict[tuple[str, int, str], tuple[int, str, str]] = {}

    def blocks(self) -> Iterator[Block]:
        """Each block, with its author and its times."""
        starts, sign = self._times.starts(), self._signatures.sign
        for row in chain.from_iterable(self):
            block = Block(*row)
            if len(times := starts[block.day]) == 1:
                block.times = (times[0] + block.since,)
            else:
                block.times = [start + block.since for start in times]
            yield block if block.author else sign(block)

    def take(self, lots: Iterable[list[str]]) -> None:
        rows: list[list[Any]] = []
        number, ending, names, forms = 0, "", list[str](), self._forms
        for lines in lots:
            for whole in lines:
                number += 1
                self.endings.add(ending)
                follows_lf = ending == "\n"
                line = whole.removesuffix("\r\n").removesuffix("\n")
                ending = whole[len(line) :]
                if found := _PLAIN.match(line):
                    date, _, minute, second, half, name = found.groups()
                    if form := forms.get(key := (date, len(second), half)) or self._form(key, line):
                        (at, clock), (more, seconds) = minute_of(minute, half), SECONDS[second]
                        names.append(name)
                        rows.append(
                            [
                                number, found[0], [line[found.end() :]], plain_name(name), form[0],
                                at + more, clock + seconds, form[1], form[2], follows_lf, False, 0,
                            ]
                        )  # fmt: skip
                        continue
                self._count(names)
                self._take_other(rows, number, line, follows_lf)
            self._count(names)
            self._keep(rows[:-1])
            del rows[:-1]
        if not self._authors:
            problem = "has no line that starts as WhatsApp's do"
            raise self._input.error(problem, "Export the chat again", 1)
        self._keep(rows)
        for name, count in self._plain_names.items():
            self._signatures.add(name, name, count)

    def _count(self, names: list[str]) -> None:
        if names:
            self._plain_names.update(names)
            self._authors.update(names)
            names.clear()

    def _form(self, key: tuple[str, int, str], line: str) -> tuple[int, str, str] | None:
        """The day, style and layout that all plain headers with this key have."""
        if found := header(line):
            day = self._times.days.moment(found.stamp, found.style)[0]
            self._forms[key] = day, found.style, found.layout
        return self._forms.get(key)

    def _take_other(self, rows: list[list[Any]], number: int, line: str, follows_lf: bool) -> None:
        if found := header(line):
            self._authors.add(found.author or "")
            self._signatures.add(*signatures(found.rest))
            moment = self._times.days.moment(found.stamp, found.style)
            opening = [number, line.removesuffix(found.rest), [found.rest], "", *moment]
            rows.append([*opening, found.style, found.layout, follows_lf, found.is_dashed, 0])
        elif not is_header_like(line, self._authors):
            if rows:
                _extend(rows[-1], line)
            elif line.strip():
                self.above.add(number)
            else:
                self._account.left_out[BLANK] += 1
        elif rows and follows_lf and "\r\n" in self.endings:
            _extend(rows[-1], as_quotation(line))
        else:
            # Its words are still scored: a sender could type such a line to hide the next.
            self._signatures.add(*signatures(line))
            rows.append([number, "", [line], NO_AUTHOR, *NO_MOMENT, "", "", False, False, 0])
            problem = "starts like a message, in a layout that is not understood"
            remedy = "Correct it, or export the chat again. It is kept with no author or time"
            self._account.problem(self._input.error(problem, remedy, number))

    def _keep(self, rows: list[list[Any]]) -> None:
        for day, run in groupby(rows, itemgetter(_DAY)):
            first, *others = run
            if day:
                self.layout = self.layout or first[_LAYOUT]
                self._times.add(day, first[_STYLE], first[_LINE], 1 + len(others))
        self.append(rows)


def _extend(row: list[Any], line: str) -> None:
    if row[_SIZE] <= MAX_TEXT_LENGTH:  # Past the limit the message is refused.
        row[_LINES].append(line)
        row[_SIZE] += len(line) + 1
