"""LINE's exported text: a line for each day, then a time, a name and words parted by tabs."""

import re
import tomllib
from collections import deque
from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from itertools import pairwise
from typing import Any

from redshank.readers import dates
from redshank.readers.account import DELETED, HEADING, SYSTEM
from redshank.readers.chats import gaps
from redshank.readers.chats.drafts import Draft, Export, Thread, as_quotation
from redshank.readers.chats.format import ExportFormat, title_of
from redshank.readers.chats.table import Row
from redshank.readers.chats.timeline import Tally, Timeline, note_unread_times
from redshank.readers.decoding import text_lines
from redshank.readers.files import InputFile
from redshank.readers.limits import MAX_TITLE_ROWS
from redshank.records import MAX_TEXT_LENGTH
from redshank.text import counted

_ENTRY = re.compile(r"\s*([^\d\t]{0,4}\d\d?[:.]\d\d(?::\d\d)?[^\d\t]{0,5})\t(?:([^\t]*)\t)?(.*)")
_QUOTED = re.compile(r'"((?:[^"]|"")*+)"')
_WEEKDAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
_LONGEST_QUOTE = 500
_TITLE = "[LINE]"

Numbered = tuple[int, str]


@cache
def _wording() -> dict[str, Any]:
    return tomllib.loads(files(__package__).joinpath("line.toml").read_text("utf-8"))


class Line(ExportFormat):
    name = "line"
    app = "LINE"
    order = 600

    def recognises(self, file: InputFile, start: str) -> bool:
        top = [line for line in start.splitlines()[:MAX_TITLE_ROWS] if line.strip()]
        if top and top[0].lstrip().startswith(_TITLE):
            return any(map(_ENTRY.match, top))
        # Further down, these lines could be pasted into a chat of another format.
        return any(_ENTRY.match(entry) and _day(day) for day, entry in pairwise(top[:2]))

    def drafts(self, file: InputFile) -> Iterator[tuple[Thread, Draft]]:
        thread = Thread(Export(self.name), title_of(file))
        with Timeline(Row, file, self.account, oldest_first=True) as timeline:
            for row in self._rows(file, thread):
                timeline.append(row)
            for row, when in timeline.dated(self.options.date_order):
                yield thread, row.draft._replace(when=when)

    def _rows(self, file: InputFile, thread: Thread) -> Iterator[Row]:
        day, unread, pasted = None, Tally(), Tally()
        lines = text_lines(file, self.options.encoding, self.account)
        numbered = enumerate((line.removesuffix("\n") for line in lines), 1)
        blocks = _blocks(_with_quotes_joined(numbered, pasted))
        for number, first, rest, next_day in blocks:
            if (entry := _ENTRY.fullmatch(first.partition("\n")[0])) is None:
                self.account.left_out[HEADING] += sum(map(bool, (first, *rest)))
                title = first.strip().removeprefix(_TITLE).strip()
                thread.title = _first_match("titles", title) or thread.title
            elif draft := _draft(number, entry[2], "\n".join([first[entry.start(3) :], *rest])):
                clock = dates.stamp(entry[1])
                stamp = day._replace(clock=clock.clock) if day and clock else None
                if stamp is None:
                    unread.add(number)
                yield Row(number, stamp, "", draft)
            else:
                self.account.left_out[SYSTEM] += 1
            day = next_day or day
        note_unread_times(file, unread, self.account)
        if pasted.count:
            self.account.notices.append(
                f"{file.name}, line {pasted.first}: {counted(pasted.count, 'timed line')} inside "
                "quotation marks, read as copied into the message above."
            )


def _with_quotes_joined(lines: Iterator[Numbered], pasted: Tally) -> Iterator[Numbered]:
    """The app puts quotes around a message of several lines. One left open was only typed."""
    ahead: deque[Numbered] = deque()
    while item := ahead.popleft() if ahead else next(lines, None):
        number, line = item
        entry = _ENTRY.fullmatch(line)
        if entry and entry[3].startswith('"') and entry[3].count('"') % 2:
            size = 0
            while size < _LONGEST_QUOTE and not (size and ahead[size - 1][1].count('"') % 2):
                if size == len(ahead):
                    if (more := next(lines, None)) is None:
                        break
                    ahead.append(more)
                size += 1
            if _QUOTED.fullmatch(
                "\n".join([entry[3], *(ahead[n][1] for n in range(size))]).rstrip()
            ):
                for inner_number, inner in (ahead.popleft() for _ in range(size)):
                    if is_pasted := bool(_ENTRY.match(inner)):
                        pasted.add(inner_number)
                    line += f"\n{as_quotation(inner) if is_pasted else inner}"
        yield number, line


def _blocks(lines: Iterator[Numbered]) -> Iterator[tuple[int, str, list[str], dates.Stamp | None]]:
    """The number and text of each entry's first line, its others, and any day that follows it."""
    start, first, rest, size = 0, "", list[str](), 0
    for number, line in lines:
        if _ENTRY.match(line):
            while rest and not rest[-1].strip():
                rest.pop()
            if day := _day(rest[-1] if rest else "" if _ENTRY.match(first) else first):
                del rest[-1:]
            yield start, first, rest, day
            start, first, rest, size = number, line, [], 0
        elif not first:
            start, first = number, line.strip()
        elif size <= MAX_TEXT_LENGTH:  # Past the limit the message is refused.
            rest.append(line)
            size += len(line) + 1
    yield start, first, rest, None


def _day(line: str) -> dates.Stamp | None:
    """The date that heads a day. An English weekday can settle the order of day and month."""
    line = re.sub(r"[(（][^\d()]{1,6}[)）]\s*$", "", line.strip())
    stamp = dates.stamp(line) if len(line) < 50 and dates.is_only_a_date(line) else None
    if stamp is None or stamp.clock or not stamp.numbers or line.isdigit():
        return None
    fitting = [
        order
        for order in ("dmy", "mdy")
        if (day := stamp.day(order)) and _WEEKDAYS[day.weekday()] == line[:3].lower()
    ]
    return stamp._replace(order=fitting[0]) if len(fitting) == 1 else stamp


def _draft(line: int, name: str | None, text: str) -> Draft | None:
    """None for one of the app's notices."""
    text, name = text.rstrip(), (name or "").strip()
    if "\n" in text and text.startswith('"') and text.endswith('"'):
        text = text[1:-1].replace('""', '"')
    if not name:
        if (sender := _first_match("unsent", text)) is not None:
            return Draft(line, name=sender, gap=DELETED)
        return Draft(line, text) if "\n" in text else None
    for gap, words in _wording()["placeholders"].items():
        if text[:1] + text[-1:] == "[]" and text[1:-1] in words:
            return Draft(line, name=name, gap=gap)
    if re.fullmatch(_wording()["call"], text):
        return Draft(line, name=name, gap=gaps.EPHEMERAL)
    return Draft(line, text, name=name)


def _first_match(kind: str, text: str) -> str | None:
    matches = (re.fullmatch(pattern, text[:300]) for pattern in _wording()[kind])
    return next((match[1] or "" for match in matches if match), None)
