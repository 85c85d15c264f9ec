"""Lines that someone copied from another chat, which have headers but are no messages of this one.

Nobody can copy what has not yet been written, so a pasted line is out of step with the lines
around it. So is a message that was delivered late, which is why more evidence is needed.
"""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property

from redshank.readers.chats import whatsapp_wording as wording
from redshank.readers.chats.timeline import Tally
from redshank.readers.chats.whatsapp_blocks import Block
from redshank.readers.chats.whatsapp_headers import is_copy_style, opens_with_a_copy

_MINUTE = 60 * 10**6
_HOUR = 60 * _MINUTE
_LONGEST_PASTE = 500
"""Messages. A longer run is a second export, or follows a line with a wrong date."""


class Pastes:
    """Folds the pastes in a chat, whose first header has `layout`. `blocks` starts a pass over it.

    With `has_both_endings`, the file is as iOS wrote it: CR LF after a message, and LF inside one.
    """

    def __init__(
        self, blocks: Callable[[], Iterator[Block]], layout: str, has_both_endings: bool
    ) -> None:
        self.lines = Tally()
        self._blocks, self._layout = blocks, layout
        self._is_bracketed = layout.startswith("[")
        self._trusts_endings = has_both_endings and self._is_bracketed

    @cached_property
    def _survey(self) -> tuple[set[str], set[str]]:
        """The chat's members, and the layouts with an author. Most chats never need this pass."""
        members, signed, latest = set(), set(), 0
        for block in self._blocks():
            if block.author:
                signed.add(block.layout)
                if block.times and block.times[0] >= latest and block.layout == self._layout:
                    members.add(block.author)
                    latest = block.times[0]
        return members, signed

    def folded(self) -> Iterator[Block]:
        """The blocks, with each paste inside the message that it belongs to."""
        rest, ahead = self._blocks(), deque[Block]()
        while host := ahead.popleft() if ahead else next(rest, None):
            size = 0
            while size <= _LONGEST_PASTE:
                if size == len(ahead):
                    if (item := next(rest, None)) is None:
                        break
                    ahead.append(item)
                if not self._is_odd(ahead[size], host):
                    break
                size += 1
            if size > _LONGEST_PASTE:
                yield host
                yield from (ahead.popleft() for _ in range(size - 1))
                continue
            if size:
                run = [ahead[index] for index in range(size)]
                for _ in range(self._pasted(host, run, ahead[size] if len(ahead) > size else None)):
                    block = ahead.popleft()
                    host.take_in(block)
                    self.lines.add(block.line)
            yield host

    def _is_foreign(self, block: Block, host: Block) -> bool:
        return block.layout not in (host.layout, self._layout)

    def _is_odd(self, item: Block, host: Block) -> bool:
        if not (item.day and host.day and host.author):
            return False
        if host.times and (not item.times or item.times[0] < host.times[0]):
            return True
        return item.layout != host.layout and self._is_foreign(item, host)

    def _pasted(self, host: Block, run: list[Block], following: Block | None) -> int:
        """How many blocks at the start of `run` are part of `host`."""
        if self._trusts_endings:
            return _leading(item.follows_lf for item in run)
        is_long_before = (
            not (host.times and run[0].times) or run[0].times[0] < host.times[0] - _MINUTE
        )
        if not (
            is_long_before or self._is_foreign(run[0], host) or opens_with_a_copy(host.lines[0])
        ):
            return 0
        run = run[: _leading(self._can_be_typed(item, host) for item in run)]
        if not run:
            return 0
        if self._is_foreign(run[0], host):
            is_begun = opens_with_a_copy(host.lines[0]) and run[0].layout[0] == "["
            return _leading(
                self._is_foreign(item, host)
                and (is_begun or not self._is_in_step(host, item, following))
                for item in run
            )
        if opens_with_a_copy(host.lines[0]):
            return len(run)
        return len(run) if self._is_another_chat(host, run) else 0

    def _can_be_typed(self, block: Block, host: Block) -> bool:
        """The app's notices cannot be selected, so one of them starts a second export."""
        if wording.is_encryption_notice(block.lines[0], is_first=False):
            return False
        is_app = not self._is_foreign(block, host) or wording.is_event(block.lines[0], ())
        return bool(block.author) or not is_app

    def _is_in_step(self, host: Block, block: Block, following: Block | None) -> bool:
        """True for a block in another layout whose time is between its neighbours'."""
        if is_copy_style(block.style) or block.layout not in self._survey[1]:
            return False
        start = min(host.times, default=0)
        if block.layout.startswith("[") and not self._is_bracketed:
            start += _MINUTE  # It could have been copied within the same minute.
        elif block.style == host.style and block.author in self._survey[0]:
            return True  # The phone's clock was set to another style, and perhaps another zone.
        end = max(following.times) + _MINUTE if following and following.times else float("inf")
        return any(start - start % _MINUTE <= at < end for at in block.times)

    def _is_another_chat(self, host: Block, run: list[Block]) -> bool:
        """True for earlier lines, in order, with an author who has no other place in this chat."""
        authors = {item.author for item in run}
        times = [item.times[0] for item in run if item.times]
        if not times or times != sorted(times):
            return False
        # Android copies lines in a layout of their own, so there it takes more to suspect a paste.
        margin = 24 * _HOUR
        if self._is_bracketed:  # One newcomer's lines alone may have been delivered late.
            margin = _MINUTE if len(authors) > 1 else _HOUR
        if times[0] >= host.times[0] - margin:
            return False
        members, _ = self._survey
        # Where two of this chat's members go on talking, the phone's clock was put back.
        return len(members) > 1 and not authors <= members and len(authors & members) < 2


def _leading(truths: Iterable[bool]) -> int:
    return [*truths, False].index(False)
