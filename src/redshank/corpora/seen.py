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
    """The test data's keys that training saw too. A chat counts by its key or by its text."""

    conversations: list[str]
    authors: list[str]

    @classmethod
    def of(cls, parts: Sequence["Overlap"]) -> Self:
        return cls(
            sorted({key for part in parts for key in part.conversations}),
            sorted({key for part in parts for key in part.authors}),
        )


class TextDigest:
    """A running digest of one chat's text, whatever its case and spacing."""

    def __init__(self) -> None:
        self.digest = hashlib.sha256()
        self.characters = 0

    def add(self, text: str) -> None:
        letters = "".join(text.casefold().split())
        self.digest.update(letters.encode(errors="surrogatepass"))
        self.characters += len(letters)


@dataclass(frozen=True)
class Seen:
    """Digests of a model's training chats, without labels. A salt stops matching across models."""

    salt: str
    digests: frozenset[str]
    format: int = _FORMAT

    @classmethod
    def of(cls, chats: Sequence[LabelledChat]) -> Self:
        marks = {mark for chat in chats for mark in _marks(chat.key, _wording(chat))}
        marks |= {f"author {author}" for author in _authors(chats)}
        # Taken from the data, so that the same training gives the same folder.
        salt = hashlib.sha256(ascii(sorted(marks)).encode()).hexdigest()[:32]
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
            [chat.key for chat in chats if self.has_chat(chat.key, _wording(chat))],
            [author for author in _authors(chats) if self._has(f"author {author}")],
        )

    def has_chat(self, key: str, wording: TextDigest) -> bool:
        return any(map(self._has, _marks(key, wording)))

    def _has(self, mark: str) -> bool:
        return _digest(self.salt, mark) in self.digests


def _marks(key: str, wording: TextDigest) -> list[str]:
    marks = [f"conversation {key}"]
    if wording.characters >= _LEAST_CHARACTERS:
        marks.append(f"text {wording.digest.hexdigest()}")
    return marks


def _wording(chat: LabelledChat) -> TextDigest:
    wording = TextDigest()
    for message in chat.messages:
        wording.add(message.text)
    return wording


def _authors(chats: Sequence[LabelledChat]) -> Iterable[str]:
    return dict.fromkeys(message.author for chat in chats for message in chat.messages)


def _digest(salt: str, mark: str) -> str:
    content = f"{salt} {mark}".encode(errors="surrogatepass")
    return hashlib.blake2b(content, digest_size=_DIGEST_BYTES).hexdigest()
