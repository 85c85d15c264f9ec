"""Which chats and authors a model learned from, as digests, so that a test can own up to them."""

import hashlib
import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self

import msgspec

from redshank.corpora.labelled import LabelledChat
from redshank.errors import ModelError
from redshank.models.folder import ModelFolder

SEEN = "seen.json"
_FORMAT = 1
_DIGEST_BYTES = 6
_LEAST_CHARACTERS = 50
"""Shorter chats, such as "hi" and "hello", are the same by chance."""


@dataclass(frozen=True)
class Overlap:
    """Keys in the test data. A conversation is here for its key, or for having the same text."""

    conversations: list[str]
    authors: list[str]


@dataclass(frozen=True)
class Seen:
    """It holds no labels. The salt keeps one model's digests from being matched with another's."""

    salt: str
    digests: frozenset[str]
    format: int = _FORMAT

    @classmethod
    def of(cls, chats: Sequence[LabelledChat]) -> Self:
        # Taken from the data, so that the same training gives the same folder.
        whole = hashlib.sha256()
        for chat in chats:
            whole.update(ascii(_marks(chat)).encode())
        salt = whole.hexdigest()[:32]
        marks = {mark for chat in chats for mark in _marks(chat)}
        marks |= {f"author {author}" for author in _authors(chats)}
        return cls(salt, frozenset(_digest(salt, mark) for mark in marks))

    @classmethod
    def in_folder(cls, folder: ModelFolder) -> Self | None:
        if SEEN not in folder.hashes:
            return None
        try:
            seen = msgspec.json.decode(folder.read(SEEN), type=cls)
        except msgspec.DecodeError:
            raise ModelError(f"{folder.path / SEEN} is damaged. Copy the model again.") from None
        if seen.format != _FORMAT:
            raise ModelError(f"{folder.path / SEEN} has format {seen.format}. Upgrade Redshank.")
        return seen

    def to_bytes(self) -> bytes:
        record = {"format": self.format, "salt": self.salt, "digests": sorted(self.digests)}
        return json.dumps(record).encode()

    def overlap(self, chats: Sequence[LabelledChat]) -> Overlap:
        return Overlap(
            [chat.key for chat in chats if any(map(self._has, _marks(chat)))],
            [author for author in _authors(chats) if self._has(f"author {author}")],
        )

    def _has(self, mark: str) -> bool:
        return _digest(self.salt, mark) in self.digests


def _marks(chat: LabelledChat) -> list[str]:
    text = " ".join(word for message in chat.messages for word in message.text.casefold().split())
    return [f"conversation {chat.key}", *([f"text {text}"] * (len(text) >= _LEAST_CHARACTERS))]


def _authors(chats: Sequence[LabelledChat]) -> Iterable[str]:
    return dict.fromkeys(message.author for chat in chats for message in chat.messages)


def _digest(salt: str, mark: str) -> str:
    content = f"{salt} {mark}".encode(errors="surrogatepass")
    return hashlib.blake2b(content, digest_size=_DIGEST_BYTES).hexdigest()
