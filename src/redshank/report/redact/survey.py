"""Reading one conversation for whatever identifies people in it."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from itertools import tee
from typing import NamedTuple

from redshank.records import Contact, Entity, ScanResult
from redshank.report.html.page import TextSpan
from redshank.report.html.wording import Place, parts_of, wordings_of
from redshank.report.redact.cues import Codes
from redshank.report.redact.findings import findings
from redshank.report.redact.lines import spoken_in
from redshank.report.redact.terms import spelling
from redshank.report.transcripts import Transcripts

LOCAL_NUMBER_DIGITS = 7
_KINDS = {
    "phone": "Phone",
    "email": "Email",
    "name": "Name",
    "location": "Place",
    "school": "School",
    "link": "Link",
    "number": "Number",
    "word": "Word",
}
_FOUND_AFRESH = ("link", "number", "word")


class Identity(NamedTuple):
    """What one pseudonym stands for."""

    kind: str
    key: str


@dataclass(slots=True)
class Known:
    """What identifies people in one conversation."""

    spoken: Codes
    people: dict[tuple[str, str], None] = field(default_factory=dict)
    """Each author key with every name that it went by, in order of appearance."""
    entities: dict[str, Identity] = field(default_factory=dict)
    spans: dict[Place, list[TextSpan[Identity]]] | None = None
    """What each line gives away, or None if the lines were not searched."""

    def learn(self, written: str | None, identity: Identity) -> None:
        """Note one way of writing `identity`, and the shorter ways that follow from it."""
        if not written:
            return
        forms = [written]
        if identity.kind == "Phone":
            forms += local_numbers(written)
        elif identity.kind == "Email":
            forms.append(written.partition("@")[0])
        for form in forms:
            self.entities.setdefault(form, identity)

    def note(self, text: str, entities: list[Entity]) -> list[TextSpan[Identity]]:
        """Learn what was found in `text`, and give its spans."""
        spans = []
        for entity in entities:
            written = text[entity.start : entity.end]
            identity = _identity_of(entity, spelling(written))
            spans.append(TextSpan(entity.start, entity.end, identity))
            if entity.type not in _FOUND_AFRESH:
                self.learn(written, identity)
                self.learn(entity.value, identity)
        return spans

    def search(self, text: str) -> list[TextSpan[Identity]]:
        return self.note(text, next(findings([text], self.spoken)))


def survey(result: ScanResult, transcripts: Transcripts, has_text: bool) -> Known:
    """Its people and contacts and, if it `has_text` in the report, all else that its lines hold."""
    conversation = result.conversation
    known = Known(
        spoken_in(each.text for each in transcripts.read(conversation)) if has_text else ()
    )
    unsplit = defaultdict(list)
    for contact in result.contacts:
        known.learn(contact.entity.value, identity_of_contact(contact))
        if len(parts_of(contact)) == 1:
            unsplit[contact.line].append(contact)
    for line, message in enumerate(transcripts.read(conversation), 1):
        others = message.to, message.forwarded_from, message.quoted_from
        for key, name in ((message.author, message.author_name), *((key, None) for key in others)):
            if key:
                known.people[key, key] = known.people[key, name or key] = None
        for contact in unsplit.get(line, ()):
            text = message.wordings[-1 if contact.earlier is None else contact.earlier]
            written = text[contact.entity.start : contact.entity.end]
            known.learn(written, identity_of_contact(contact))
    for _, gap in transcripts.gaps(conversation):
        if key := gap.author:
            known.people[key, key] = known.people[key, gap.author_name or key] = None
    if has_text:
        messages = enumerate(transcripts.read(conversation), 1)
        placed, again = tee(
            each for line, message in messages for each in wordings_of(message, line)
        )
        found = zip(placed, findings((text for _, text in again), known.spoken), strict=True)
        known.spans = {place: known.note(text, each) for (place, text), each in found if each}
        # An export is often named after the other party, who may write under a bare number.
        known.search(conversation)
    known.people.update(dict.fromkeys(result.names.items()))
    return known


def local_numbers(text: str) -> list[str]:
    """A phone number with ever less of its country and area codes."""
    digits = max(re.findall(r"\d+", spelling(text)), key=len, default="")[-15:]
    return [digits[start:] for start in range(len(digits) - LOCAL_NUMBER_DIGITS + 1)]


def identity_of_contact(contact: Contact) -> Identity:
    return _identity_of(contact.entity, repr((contact.author, parts_of(contact))))


def _identity_of(entity: Entity, fallback: str) -> Identity:
    return Identity(_KINDS.get(entity.type, "Handle"), (entity.value or fallback).casefold())
