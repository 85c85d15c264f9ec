"""An export's lines, gathered under their headers, and the author that each header names."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from redshank.readers.chats import whatsapp_wording as wording
from redshank.readers.chats.whatsapp_headers import QUOTES, signatures
from redshank.records import MAX_TEXT_LENGTH

NO_NAME = "(no name)"
_OPEN_TITLE = re.compile(r"\S+ \S+ .*[\"“„«]")
_SETTING = re.compile(r".+ changed (?:the |group )*settings")
_LONGEST_OWN_NAME = 27  # The 25 characters that a sender may choose, after "~ ".
_MAX_WAITING = 10_000


@dataclass(slots=True)
class Block:
    """A dated line and those that continue it. A system line's `author` is empty.

    `header` is what stood before the first of `lines`. `day`, `since` and `clock` are its Moment,
    with no day if it was not understood. `follows_lf` says that the line before ended in a bare
    line feed. `times` has each time that the header can stand for, the likeliest first.
    """

    line: int
    header: str
    lines: list[str]
    author: str = ""
    day: int = 0
    since: int = 0
    clock: str = ""
    style: str = ""
    layout: str = ""
    follows_lf: bool = False
    is_dashed: bool = False
    size: int = 0
    times: Sequence[int] = ()

    def extend(self, *lines: str) -> None:
        """Past the limit the message is refused, so there is no need to hold the rest."""
        for line in lines:
            if self.size <= MAX_TEXT_LENGTH:
                self.lines.append(line)
                self.size += len(line) + 1

    def text(self) -> str:
        """Without the blank lines at its end, which the app trims and editors add."""
        while self.size <= MAX_TEXT_LENGTH and self.lines and not self.lines[-1].strip():
            self.lines.pop()
        return "\n".join(self.lines)

    def take_in(self, other: "Block") -> None:
        """Lines under somebody's name are marked as passed on."""
        lines = (other.header + other.lines[0], *other.lines[1:])
        is_quoted = bool(other.author)
        self.extend(*(f"> {line}" if is_quoted and line.strip() else line for line in lines))


class Signatures:
    """Tells `Kofi:Note: this`, which is Kofi's, from `Re:Zero fan: hi`, by a whole file's lines."""

    def __init__(self) -> None:
        self._turns: Counter[str] = Counter()
        self._varies: dict[str, str | None] = {}

    def add(self, spaced: str, tight: str, count: int = 1) -> None:
        """Count lines with these `signatures`."""
        self._turns[tight or spaced] += count
        if self._varies.setdefault(tight, spaced) != spaced:
            self._varies[tight] = None

    def sign(self, block: Block) -> Block:
        """Move the author from the start of the block's text to its `author`."""
        rest = block.lines[0]
        spaced, tight = signatures(rest)
        turns = self._turns[tight or spaced]
        is_one_name = spaced == tight or (
            self._varies[tight] and (turns > 1 or not re.search(r"\w", spaced[len(tight) :]))
        )
        name = spaced if is_one_name or not tight else tight
        end = len(name) + 1
        end += rest[end : end + 1].isspace()
        body = rest[end:]
        if name and not _is_system_line(name, body, turns, block):
            block.author, block.lines[0] = plain_name(name), body
            block.header += rest[:end]
        return block


@lru_cache(maxsize=256)
def plain_name(name: str) -> str:
    return wording.plain(name) or NO_NAME


def _is_system_line(name: str, body: str, turns: int, block: Block) -> bool:
    """As in `Lena created group "Quiz: round two"`, where the colon ends no author."""
    if not (block.is_dashed or QUOTES.search(name)) or any(block.lines[1:]):
        return False
    if block.is_dashed and _SETTING.fullmatch(name):
        return True
    return (
        len(QUOTES.findall(name)) % 2 == 1
        and (turns == 1 or len(name) > _LONGEST_OWN_NAME)
        and bool(_OPEN_TITLE.match(name) and QUOTES.search(body))
    )


def with_typed_lines_joined(blocks: Iterable[Block]) -> Iterator[Block]:
    """A line with no author is the app's, unless it reads as typed."""
    waiting: list[Block] = []  # The last message, and the system lines since.
    for block in blocks:
        if block.author:
            yield from waiting
            waiting = [block]
            continue
        runs_on = len(block.lines) > 1 and any(line.strip() for line in block.lines[1:])
        if waiting and (runs_on or wording.is_typed(block.lines[0])):
            waiting[0].take_in(block)
            continue
        if runs_on:
            block.author = NO_NAME
            yield from waiting
            waiting = [block]
        elif 0 < len(waiting) < _MAX_WAITING:
            waiting.append(block)
        else:
            yield block
    yield from waiting
