"""Messages kept on disk until the scan has shown which conversations a report needs."""

from collections.abc import Iterator
from dataclasses import astuple
from typing import Any, Self

from redshank.readers import Gap
from redshank.records import Message
from redshank.scratch import Shelf, packed_message, text_key


class Transcripts:
    """Keeps messages in a temporary file that is gone when the block or the process ends."""

    def __enter__(self) -> Self:
        self._shelf: Shelf[tuple[bool, tuple[Any, ...]]] = Shelf()
        self._gap_counts: Shelf[None] = Shelf()
        return self

    def __exit__(self, *exception: object) -> None:
        self._shelf.close()
        self._gap_counts.close()

    def add(self, message: Message) -> None:
        """Keep `message` as the next line of its conversation."""
        self._shelf.add((text_key(message.conversation),), (False, packed_message(message)))

    def add_gap(self, gap: Gap) -> None:
        """Keep `gap` after the last line so far of its conversation."""
        key = (text_key(gap.conversation),)
        self._shelf.add(key, (True, astuple(gap)))
        self._gap_counts.add(key, None)

    def read(self, conversation: str) -> Iterator[Message]:
        """The conversation's messages in order."""
        for is_gap, values in self._shelf.under((text_key(conversation),)):
            if not is_gap:
                yield Message(*values)

    def gaps(self, conversation: str) -> Iterator[tuple[int, Gap]]:
        """Each gap in order, with the line that it follows, which is 0 at the start."""
        if not self.count_gaps(conversation):
            return
        line = 0
        for is_gap, values in self._shelf.under((text_key(conversation),)):
            if is_gap:
                yield line, Gap(*values)
            else:
                line += 1

    def count_gaps(self, conversation: str) -> int:
        return sum(1 for _ in self._gap_counts.under((text_key(conversation),)))
