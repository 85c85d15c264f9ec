"""The contacts in a message, in all its wordings, and whether its author only passed them on."""

from dataclasses import replace

from redshank.chat.context.passages import parting_of
from redshank.contacts.prefilter import Hints
from redshank.contacts.tracker import ContactTracker, Sighting
from redshank.records import Contact, Message


def observe_contacts(
    tracker: ContactTracker, line: int, message: Message, found: Hints | None = None
) -> Sighting:
    """`tracker.observe` for a whole message. A contact that an edit removed is kept."""
    before = tracker.to_dict() if message.earlier else {}
    sighting = tracker.observe(line, message.author, message.text, found)
    if not (sighting.contacts or message.earlier):
        return sighting
    contacts = _attributed(sighting.contacts, message, message.text)
    offered, answered = sighting.offered, sighting.answered
    for number, text in reversed(list(enumerate(message.earlier or ()))):
        # Each wording took the same place in the chat, so none continues another.
        then = ContactTracker.from_dict(before, tracker.region).observe(line, message.author, text)
        known = set(map(_reading, contacts))
        removed = tuple(
            replace(contact, earlier=number, parts=())
            for contact in then.contacts
            if _reading(contact) not in known
        )
        contacts += _attributed(removed, message, text)
        offered, answered = offered or then.offered, answered or then.answered
    return Sighting(contacts, offered, answered, sighting.replaces)


def _reading(contact: Contact) -> tuple[str | None, ...]:
    return contact.entity.type, contact.entity.platform, contact.entity.value


def _attributed(contacts: tuple[Contact, ...], message: Message, text: str) -> tuple[Contact, ...]:
    parting = parting_of(message, text) if contacts else None
    if parting is None or parting.label:
        return contacts
    return tuple(
        contact
        if any(start <= contact.entity.start < end for start, end in parting.own)
        else replace(contact, relayed=True)
        for contact in contacts
    )
