"""What is linked: documents and chat authors, and the contact details that they mention."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from redshank.records import Entity

CAUTION = "A link shows a shared contact or text, and nothing about consent or coercion."

DOCUMENT, AUTHOR = "document", "author"
PLATFORM_TYPES = ("snapchat", "instagram", "twitter", "onlyfans")
CONTACT_TYPES = ("phone", "email", "username", *PLATFORM_TYPES)
_PLACEHOLDER = re.compile(
    r"\+\d{1,4}?(\d)\1{8,}|\+\d{1,3}(?:1234567890?|9876543210)|\+1\d{3}(?:0{7}|1234567)"
    r"|(?:x{3,}|none|n/?a|no|noemail|nomail|no-?reply|do-?not-?reply|unknown|your-?(?:name|email))@.*"
)
"""What strangers type into a field that they must fill, and what sites put there."""


class Key(NamedTuple):
    """A contact detail. Records link when their keys are equal."""

    type: str
    value: str
    platform: str | None = None

    @classmethod
    def of(cls, entity: Entity) -> "Key | None":
        """An entity's key, or None for what cannot link: names, places, doubtful readings,
        invitations, placeholders, and handles on no known platform."""
        if not entity.value or entity.type not in CONTACT_TYPES:
            return None
        if _PLACEHOLDER.fullmatch(entity.value):
            return None
        if entity.type != "username":
            return cls(entity.type, entity.value)
        if entity.platform in PLATFORM_TYPES:
            return cls(entity.platform, entity.value)
        return cls("username", entity.value, entity.platform) if entity.platform else None

    @property
    def kind(self) -> str:
        return self.platform or self.type

    def __str__(self) -> str:
        return f"{self.kind} {self.value}"


class ContactMark(NamedTuple):
    """Where a contact detail stands in a passage. One that cannot link has no `key`.

    That includes one in words that an author only passed on, whose value is `relayed`.
    """

    start: int
    end: int
    key: Key | None
    relayed: Key | None = None


class RecordPassage(NamedTuple):
    """A document's field or a chat message. `text` is empty if only the entities were given.

    With `earlier`, the text is that one of the message's wordings before an edit, from 0.
    """

    text: str
    marks: tuple[ContactMark, ...]
    date: str | None = None
    field: str | None = None
    conversation: str | None = None
    line: int | None = None
    source: str | None = None
    earlier: int | None = None


@dataclass(slots=True)
class Record:
    """A document, whose first passage is its text, or an author's messages that hold a contact."""

    id: str
    kind: str
    source: str
    passages: list[RecordPassage]
    url: str | None = None

    def contacts(self) -> dict[Key, None]:
        """The record's own contacts, each once, in order."""
        return {mark.key: None for passage in self.passages for mark in passage.marks if mark.key}

    def relayed(self) -> list[tuple[RecordPassage, Key]]:
        """The contacts that an author only passed on, and where."""
        marks = ((passage, mark) for passage in self.passages for mark in passage.marks)
        return [(passage, mark.relayed) for passage, mark in marks if mark.relayed]

    def mentions(self, key: Key) -> list[tuple[RecordPassage, ContactMark]]:
        return [
            (passage, mark)
            for passage in self.passages
            for mark in passage.marks
            if mark.key == key
        ]
