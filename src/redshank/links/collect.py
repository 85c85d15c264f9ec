"""Turning documents and chat messages into records."""

from collections import Counter
from collections.abc import Iterable

from redshank.contacts import check_region
from redshank.contacts.extraction import Extraction, fields_of
from redshank.contacts.tagging.kinds import Model, as_built_in
from redshank.links.chat_contacts import Listener, SharedContacts
from redshank.links.records import (
    AUTHOR,
    CONTACT_TYPES,
    DOCUMENT,
    ContactMark,
    Key,
    Record,
    RecordPassage,
)
from redshank.readers.documents import Listing
from redshank.records import INVITE, Contact, Document, Entity, Message


class Collector:
    """Gathers `records` for `link`. Their ids are unique: a repeated one gets `#2`, `#3`...

    Args:
        region: The country of phone numbers that have no country code, such as "GB". A document's
            own region overrides it.
        model: A tagger or its folder. The contacts that it marks in documents count too.
    """

    def __init__(self, region: str = "US", model: "Model | None" = None) -> None:
        self.region = check_region(region)
        self._extraction = Extraction(region, model)
        self.records: list[Record] = []
        self.renamed = 0
        self._uses: Counter[str] = Counter()
        self._keys: dict[Key, Key] = {}
        self._listener = Listener(self.region)
        self._authors: dict[str, Record] = {}

    def add_document(self, document: Document, source: str = "") -> None:
        """Add a record for a document from the file `source`, searching all of its fields."""
        fields = fields_of(document)
        found = document.entities if isinstance(document, Listing) else None
        if found is None:
            found = self._extraction.contacts(document)
        passages = [RecordPassage(document.text, self._marks(found[None]), document.date)]
        for name, entities in found.items():
            if name is not None and (marks := self._marks(entities)):
                passages.append(RecordPassage(fields.get(name, ""), marks, document.date, name))
        self.records.append(
            Record(self._unique(document.id), DOCUMENT, source, passages, document.url)
        )

    def add_message(self, message: Message, source: str = "") -> None:
        """Add a chat's next message, from the file `source`. An author is one record in all."""
        if shared := self._listener.observe(message):
            self.add_shared(shared, source)

    def add_shared(self, shared: SharedContacts, source: str = "") -> None:
        """Add what a Listener elsewhere found in a message, in place of `add_message`."""
        if shared.completes:
            self._drop_beginning(shared.conversation, shared.contacts[0])
        for contact in shared.contacts:
            self._add_contact(shared, contact, source)

    def _drop_beginning(self, conversation: str, whole: Contact) -> None:
        """Forget the first half of a completed handle: it may be a stranger's whole one."""
        record = self._authors.get(whole.author)
        passages = record.passages if record else []
        starts = {(conversation, part.line): part.start for part in whole.parts}
        for at, passage in reversed(list(enumerate(passages))):
            start = starts.get((passage.conversation or "", passage.line or 0))
            if start is not None and passage.earlier is None:
                marks = tuple(mark for mark in passage.marks if mark.end <= start)
                passages[at : at + 1] = [passage._replace(marks=marks)] if marks else []

    def _add_contact(self, shared: SharedContacts, contact: Contact, source: str) -> None:
        record = self._authors.get(contact.author)
        if record is None:
            record = Record(self._unique(contact.author), AUTHOR, source, [])
            self._authors[contact.author] = record
            self.records.append(record)
        key = self._key(contact.entity)
        for part in contact.parts or (contact.place,):
            if part.line not in shared.said:
                continue
            text, time = shared.said[part.line]
            if contact.earlier is not None:
                text = shared.earlier[contact.earlier]
            mark = ContactMark(
                part.start, part.end, *((None, key) if contact.relayed else (key, None))
            )
            marks: tuple[ContactMark, ...] = (mark,)
            last = record.passages[-1] if record.passages else None
            place = shared.conversation, part.line, source, contact.earlier
            if last and (last.conversation, last.line, last.source, last.earlier) == place:
                marks = (*record.passages.pop().marks, *marks)
            record.passages.append(RecordPassage(text, marks, time, None, *place))

    def _marks(self, entities: Iterable[Entity]) -> tuple[ContactMark, ...]:
        """Mark the contacts among entities, whose types may be a tagger's labels."""
        named = (
            e if e.type in CONTACT_TYPES and not e.platform else as_built_in(e) for e in entities
        )
        return tuple(
            ContactMark(entity.start, entity.end, self._key(entity))
            for entity in named
            if entity.type in CONTACT_TYPES or entity.type == INVITE
        )

    def _key(self, entity: Entity) -> Key | None:
        key = Key.of(entity)
        return key and self._keys.setdefault(key, key)

    def _unique(self, wanted: str) -> str:
        name = wanted
        while self._uses[name]:
            self._uses[wanted] += 1
            name = f"{wanted}#{self._uses[wanted]}"
        self._uses[name] = 1
        self.renamed += name != wanted
        return name
