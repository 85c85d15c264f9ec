"""A draft's values as the store keeps them, and the limits that they must meet."""

import hashlib
import marshal
import unicodedata
from collections.abc import Sequence
from itertools import chain
from operator import not_
from typing import Any

from redshank.errors import RecordError
from redshank.readers.chats import gaps
from redshank.readers.chats.drafts import Draft, Drafts, Thread
from redshank.records import MAX_KEY_LENGTH, MAX_TEXT_LENGTH

_PRINT = hashlib.blake2b(digest_size=7)
# SQLite takes its time over each column, so a draft's rarer fields share one.
_NO_DETAILS = (None,) * 6


def stored_name(name: str | None) -> str | None:
    return name and unicodedata.normalize("NFC", name)[:MAX_KEY_LENGTH]


def print_of(author: str | None, name: str | None, at: int, gap: str | None, text: str) -> int:
    digest = _PRINT.copy()
    # An export made without media does not say which kind a placeholder stands for.
    digest.update(f"{author or name}\0{at}\0{gap and gaps.REASONS[gap]}\0{text}".encode())
    return int.from_bytes(digest.digest())


def packed(details: tuple[Any, ...]) -> bytes | str:
    return "" if details == _NO_DETAILS else marshal.dumps(details)


def filled(column: Sequence[Any]) -> Sequence[Any]:
    """With empty strings for what is absent, or one for the whole column."""
    if not any(column):
        return ""
    return column if all(column) else [value or "" for value in column]


def are_plain(drafts: Drafts) -> bool:
    """Whether each has either words or a gap, and nothing that `check` would refuse."""
    keys = (drafts.conversation, drafts.author, drafts.id, drafts.reply_to, drafts.to)
    return (
        list(map(bool, drafts.text)) == (list(map(not_, drafts.gap)) or [True] * len(drafts.text))
        and not any(map(str.isspace, drafts.text))
        and max(map(len, drafts.text)) <= MAX_TEXT_LENGTH
        and max(map(len, filter(None, chain(*keys))), default=0) <= MAX_KEY_LENGTH
    )


def check(thread: Thread, draft: Draft) -> None:
    if len(draft.text) > MAX_TEXT_LENGTH:
        raise RecordError(f'"text" is longer than {MAX_TEXT_LENGTH:,} characters')
    for key in (thread.id, draft.conversation, draft.author, draft.id, draft.reply_to, draft.to):
        if key and len(key) > MAX_KEY_LENGTH:
            raise RecordError(f"has an id of more than {MAX_KEY_LENGTH:,} characters")


def member(thread: int, key: str | None) -> str:
    """The entry, in a table on disk, of one conversation in a thread that holds many."""
    return f"{thread} {key}"
