"""How a report words whatever could identify someone. `redact.Pseudonyms` is the other way."""

from dataclasses import dataclass

from redshank.records import Contact, Message, Part
from redshank.report.html.page import TextSpan, cut

Place = tuple[int, int | None]
"""A line, and which of its earlier wordings, or None for the current one."""


@dataclass(frozen=True, slots=True)
class Highlight:
    """What a highlighted stretch of a message is: an entity type and its decoded value."""

    type: str
    value: str | None = None


def parts_of(contact: Contact) -> tuple[Part, ...]:
    """Every stretch of text that the contact was read from."""
    return tuple(dict.fromkeys((*contact.parts, contact.place)))


def wordings_of(message: Message, line: int) -> list[tuple[Place, str]]:
    """Each wording with its place, the current one last."""
    earlier = [((line, number), text) for number, text in enumerate(message.earlier or ())]
    return [*earlier, ((line, None), message.text)]


class Verbatim:
    """Words a report's names, keys and text exactly as they were read."""

    def conversation(self, key: str) -> str:
        return key

    def file(self, name: str) -> str:
        return name

    def person(self, key: str, name: str | None) -> tuple[str, str | None]:
        """A name to show, and the key if it differs, since two people can share a name."""
        return (name, key) if name and name != key else (key, None)

    def sender(self, name: str) -> str:
        """Whom an app gives as the writer of a forward or a quotation."""
        return name

    def contact(self, contact: Contact) -> str | None:
        return contact.entity.value

    def stamp(self, message: Message) -> tuple[str | None, str | None]:
        """The message's time and id."""
        return message.time, message.id

    def text(
        self, conversation: str, text: str, place: Place, contacts: list[TextSpan[Contact]]
    ) -> list[tuple[str, Highlight | None]]:
        return [
            (piece, Highlight(contact.entity.type, contact.entity.value) if contact else None)
            for piece, contact in cut(text, contacts)
        ]
