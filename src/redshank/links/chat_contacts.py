"""The contacts that are told in chats, with the messages that hold them."""

from collections import deque
from dataclasses import dataclass, field, replace

from redshank.chat.context.sharing import observe_contacts
from redshank.contacts.tracker import ContactTracker
from redshank.records import Contact, Message

_REMEMBERED_MESSAGES = 64
"""More than the tracker looks back over for the parts of a split contact."""


@dataclass(frozen=True, slots=True)
class SharedContacts:
    """The contacts in one message. `said` has the text and time of each line with a part of one.

    `completes` says that the first contact replaces one that was only its beginning.
    `earlier` has the message's wordings before an edit that hold a contact, by their number.
    """

    conversation: str
    contacts: tuple[Contact, ...]
    completes: bool
    said: dict[int, tuple[str, str | None]]
    earlier: dict[int, str] = field(default_factory=dict)


@dataclass(slots=True)
class _Chat:
    tracker: ContactTracker
    lines: int = 0
    recent: deque[Message] = field(default_factory=lambda: deque(maxlen=_REMEMBERED_MESSAGES))


class Listener:
    """Finds the contacts shared in any number of conversations. None affects another."""

    def __init__(self, region: str) -> None:
        self._region = region
        self._chats: dict[str, _Chat] = {}

    def observe(self, message: Message) -> SharedContacts | None:
        """Find the contacts in a conversation's next message, or None if it has none."""
        chat = self._chats.get(message.conversation)
        if chat is None:
            chat = self._chats[message.conversation] = _Chat(ContactTracker(self._region))
        chat.lines += 1
        chat.recent.append(message)
        sighting = observe_contacts(chat.tracker, chat.lines, message)
        if not sighting.contacts:
            return None
        lines = {part.line for each in sighting.contacts for part in each.parts or (each.place,)}
        recent = dict(enumerate(chat.recent, chat.lines - len(chat.recent) + 1))
        said = {line: (each.text, each.time) for line, each in recent.items() if line in lines}
        forwards = {line for line in said if recent[line].is_forward}
        contacts = tuple(
            replace(each, relayed=True) if any(p.line in forwards for p in each.parts) else each
            for each in sighting.contacts
        )
        numbers = (each.earlier for each in contacts if each.earlier is not None)
        earlier = {number: message.wordings[number] for number in numbers}
        return SharedContacts(
            message.conversation, contacts, bool(sighting.replaces), said, earlier
        )
