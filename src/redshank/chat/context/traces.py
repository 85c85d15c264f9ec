"""Fingerprints of those whom a crowded chat has dropped, so that they can still be told apart.

The traces are a run of 32-bit words. A person's word is odd, and follows the even words of the
names and message ids that stand for them.
"""

import re
from collections.abc import Iterable
from zlib import crc32

MOST_BYTES = 1 << 19
"""Enough for about 30,000 people who each have a name and a message id. The oldest go first."""
_WORD = 4
_STAND_IN = re.compile(r"unknown-([0-9a-f]{8})")


def fingerprint(key: str) -> int:
    """A person's word. A stand-in has that of the person whom it stands for."""
    if stand_in := _STAND_IN.fullmatch(key):
        return int(stand_in[1], 16) | 1
    return _hash(key) | 1


def stand_in(person: int) -> str:
    """A key for someone of whom only the fingerprint is left."""
    return f"unknown-{person:08x}"


def leave(traces: bytearray, key: str, aliases: Iterable[str]) -> None:
    """Record that each of `aliases` stands for `key`, as the key itself always does."""
    words = [_hash(alias) & ~1 for alias in dict.fromkeys(aliases) if alias != key]
    for word in (*words, fingerprint(key)):
        traces += word.to_bytes(_WORD, "little")
    del traces[:-MOST_BYTES]


def follow(traces: bytearray, alias: str) -> int | None:
    """The fingerprint of whoever last went by `alias`."""
    at = max(_last(traces, _hash(alias) & ~1), _last(traces, _hash(alias) | 1))
    if at < 0:
        return None
    while at < len(traces) - _WORD and not traces[at] & 1:
        at += _WORD
    return int.from_bytes(traces[at : at + _WORD], "little")


def without(traces: bytearray, key: str) -> bytearray:
    """The traces, less all of one person's."""
    kept, start, theirs = bytearray(), 0, fingerprint(key).to_bytes(_WORD, "little")
    for end in range(_WORD, len(traces) + 1, _WORD):
        if traces[end - _WORD] & 1:
            kept += b"" if traces[end - _WORD : end] == theirs else traces[start:end]
            start = end
    return kept


def _hash(text: str) -> int:
    return crc32(text.encode(errors="replace"))


def _last(traces: bytearray, word: int) -> int:
    wanted = word.to_bytes(_WORD, "little")
    at = traces.rfind(wanted)
    while at > 0 and at % _WORD:
        at = traces.rfind(wanted, 0, at + _WORD - 1)
    return at
