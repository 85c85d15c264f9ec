"""Messages kept on disk until the scan has shown which conversations a report needs."""

import json
import os
import tempfile
from array import array
from collections import defaultdict
from collections.abc import Iterator
from typing import Self

from redshank.records import Message

_KEPT_FIELDS = ("author", "text", "id", "time", "author_name", "to")


class Transcripts:
    """Spools messages to a temporary file that is gone when the block or the process ends.

    Memory holds one file offset per message, and no text.
    """

    def __enter__(self) -> Self:
        self._spool = tempfile.TemporaryFile()
        self._size = 0
        self._has_read = False
        self._offsets: defaultdict[str, array[int]] = defaultdict(lambda: array("Q"))
        return self

    def __exit__(self, *exception: object) -> None:
        self._spool.close()

    def add(self, message: Message) -> None:
        """Keep `message` as the next line of its conversation."""
        # Seeking empties the write buffer, so it is not done for every message.
        if self._has_read:
            self._spool.seek(0, os.SEEK_END)
            self._has_read = False
        # JSON's own escapes would join two lone surrogates into one character, and shift spans.
        record = json.dumps([getattr(message, name) for name in _KEPT_FIELDS], ensure_ascii=False)
        self._offsets[message.conversation].append(self._size)
        self._size += self._spool.write(record.encode("utf-8", "surrogatepass") + b"\n")

    def read(self, conversation: str) -> Iterator[Message]:
        """The conversation's messages in order, with the fields that a report shows."""
        for offset in self._offsets.get(conversation, ()):
            self._has_read = True
            self._spool.seek(offset)
            values = json.loads(self._spool.readline().decode("utf-8", "surrogatepass"))
            yield Message(conversation, **dict(zip(_KEPT_FIELDS, values, strict=True)))
