"""How a report words whatever could identify someone. `redact.Pseudonyms` is the other way."""

from dataclasses import dataclass

from redshank.records import Contact, Message, Part
from redshank.report.page import Span, cut


@dataclass(frozen=True, slots=True)
class Mark:
    """What a highlighted stretch of a message is: an entity type and its decoded value."""

    type: str
    value: str | None = None


def parts_of(contact: Contact) -> tuple[Part, ...]:
    """Every stretch of text that the contact was read from."""
    return tuple(dict.fromkeys((*contact.parts, contact.place)))


class Verbatim:
    """Shows everything as it was read."""

    def conversation(self, key: str) -> str:
        return key

    def file(self, name: str) -> str:
        return name

    def person(self, key: str, name: str | None) -> tuple[str, str | None]:
        """A name to show, and the key if it differs, since two people can share a name."""
        return (name, key) if name and name != key else (key, None)

    def contact(self, contact: Contact) -> str | None:
        return contact.entity.value

    def stamp(self, message: Message) -> tuple[str | None, str | None]:
        """The message's time and id."""
        return message.time, message.id

    def text(
        self, message: Message, line: int, contacts: list[Span[Contact]]
    ) -> list[tuple[str, Mark | None]]:
        return [
            (piece, Mark(contact.entity.type, contact.entity.value) if contact else None)
            for piece, contact in cut(message.text, contacts)
        ]
