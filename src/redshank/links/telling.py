"""The contacts that are told in chats, with the messages that hold them."""

from collections import deque
from dataclasses import dataclass, field

from redshank.contacts.tracker import ContactTracker
from redshank.records import Contact, Message

_REMEMBERED_MESSAGES = 64
"""More than the tracker looks back over for the parts of a split contact."""


@dataclass(frozen=True, slots=True)
class Told:
    """What one message gave. `said` has the text and time of each line with a part of a contact.

    `completes` says that the first contact replaces one that was only its beginning.
    """

    conversation: str
    contacts: tuple[Contact, ...]
    completes: bool
    said: dict[int, tuple[str, str | None]]


@dataclass(slots=True)
class _Chat:
    tracker: ContactTracker
    lines: int = 0
    recent: deque[Message] = field(default_factory=lambda: deque(maxlen=_REMEMBERED_MESSAGES))


class Listener:
    """Follows any number of conversations. None affects another."""

    def __init__(self, region: str) -> None:
        self._region = region
        self._chats: dict[str, _Chat] = {}

    def observe(self, message: Message) -> Told | None:
        """Give each conversation's messages in order."""
        chat = self._chats.get(message.conversation)
        if chat is None:
            chat = self._chats[message.conversation] = _Chat(ContactTracker(self._region))
        chat.lines += 1
        chat.recent.append(message)
        sighting = chat.tracker.observe(chat.lines, message.author, message.text)
        if not sighting.contacts:
            return None
        lines = {part.line for each in sighting.contacts for part in each.parts or (each.place,)}
        recent = enumerate(chat.recent, chat.lines - len(chat.recent) + 1)
        said = {line: (each.text, each.time) for line, each in recent if line in lines}
        return Told(message.conversation, sighting.contacts, bool(sighting.replaces), said)
