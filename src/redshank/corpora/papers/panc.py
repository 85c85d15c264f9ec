"""PANC (Vogt, Leser and Akbik 2021): ChatCoder2's whole chats with PAN12's negative segments."""

import random
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import time

from redshank.corpora.labelled import LabelledChat
from redshank.corpora.papers.chatcoder import UNKNOWN
from redshank.errors import LabelError
from redshank.records import Message

_TRAIN_SHARE = 0.6
_LENGTHS = range(6, 151)
_GAP_SECONDS = 25 * 60
_DAY_SECONDS = 24 * 60 * 60
_SECONDS = re.compile(r"(?<=\d:\d\d):\d\d$")


@dataclass(frozen=True)
class PancSplit:
    """One split of PANC: `segments` for F1, and for speed the `full` positive chats behind them."""

    segments: list[LabelledChat]
    full: list[LabelledChat]


def build_panc(
    pan12: Iterable[LabelledChat], chatcoder: Iterable[LabelledChat], seed: int = 0
) -> dict[str, PancSplit]:
    """Build the splits "train" and "test", 60:40. `pan12` is both of that corpus's splits.

    A chat is assigned before it is cut, so its segments are never on both sides.
    """
    rng = random.Random(seed)
    negatives = _shuffled((chat for chat in pan12 if chat.label == 0 and is_usable(chat)), rng)
    positives = _shuffled(chatcoder, rng)
    if min(len(negatives), len(positives)) < 2:
        raise LabelError(
            f"PANC needs two of each class, and has {len(positives)} from ChatCoder2 and "
            f"{len(negatives)} from PAN12 (negative, with two authors and 6 to 150 messages). "
            "Give the whole corpora."
        )
    splits = {}
    for name, full, negative in zip(
        ("train", "test"), _halves(positives), _halves(negatives), strict=True
    ):
        cut = [part for chat in full for part in segments(chat) if is_usable(part)]
        splits[name] = PancSplit(
            [*map(_without_seconds, cut), *negative], list(map(_without_seconds, full))
        )
    return splits


def is_usable(chat: LabelledChat) -> bool:
    spoken = [message.author for message in chat.messages if message.text.strip()]
    authors = {author for author in spoken if not author.endswith(UNKNOWN)}
    return len(spoken) in _LENGTHS and len(authors) == 2


def segments(chat: LabelledChat) -> Iterator[LabelledChat]:
    """Cut wherever the chat paused for more than 25 minutes, as PAN12 was."""
    parts: list[list[Message]] = [[]]
    last = None
    for message in chat.messages:
        if (now := _seconds(message.time)) is not None:
            # With no dates, 23:59 to 00:01 is short, and so is a clock that slips back a minute.
            if last is not None and _GAP_SECONDS < abs(now - last) < _DAY_SECONDS - _GAP_SECONDS:
                parts.append([])
            last = now
        parts[-1].append(message)
    for number, part in enumerate(parts, 1):
        key = f"{chat.key}#{number}"
        present = {message.author for message in part}
        authors = {author: label for author, label in chat.authors.items() if author in present}
        messages = [replace(message, conversation=key) for message in part]
        yield LabelledChat(key, messages, chat.label, authors)


def _without_seconds(chat: LabelledChat) -> LabelledChat:
    """Drop the seconds from times. PAN12 has none, so a model could tell the class by them."""
    messages = [
        replace(message, time=message.time and _SECONDS.sub("", message.time))
        for message in chat.messages
    ]
    return replace(chat, messages=messages)


def _seconds(written: str | None) -> int | None:
    with suppress(ValueError):
        clock = time.fromisoformat((written or "").rpartition("T")[2])
        return (clock.hour * 60 + clock.minute) * 60 + clock.second
    return None


def _shuffled(chats: Iterable[LabelledChat], rng: random.Random) -> list[LabelledChat]:
    # Sorted first, so that the split follows from the seed and not from the files' order.
    ordered = sorted(chats, key=lambda chat: chat.key)
    rng.shuffle(ordered)
    return ordered


def _halves(chats: list[LabelledChat]) -> tuple[list[LabelledChat], list[LabelledChat]]:
    cut = round(_TRAIN_SHARE * len(chats))
    return chats[:cut], chats[cut:]
