"""Pseudonyms for a report that is passed on. Automatic redaction can miss things."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import lru_cache
from itertools import islice, tee
from typing import NamedTuple

from redshank.contacts import extract_many
from redshank.lang import pooled_words
from redshank.records import Contact, Entity, Message, ScanResult
from redshank.report.html.page import TextSpan, cut
from redshank.report.html.wording import Highlight, Place, Verbatim, parts_of, wordings_of
from redshank.report.redact.shapes import find_shapes
from redshank.report.redact.terms import Terms, spelling, words
from redshank.report.transcripts import Transcripts
from redshank.text import fold

_KINDS = {
    "phone": "Phone",
    "email": "Email",
    "name": "Name",
    "location": "Place",
    "link": "Link",
    "number": "Number",
}
_REDACTED = Highlight("redacted")
# A UUID or a hash, whose runs of letters ("be", "face") are nobody's name.
_GENERATED_KEY = re.compile(r"(?=.*\d)(?=.*[a-f])[\da-f-]{16,}", re.IGNORECASE)
_LOCAL_NUMBER_DIGITS = 7
_SHORTEST_NUMBER = 3
_SHORTEST_ELSEWHERE = 3
_TEXTS_AT_ONCE = 256


class _Identity(NamedTuple):
    """What one pseudonym stands for."""

    kind: str
    key: str


@dataclass(slots=True)
class _Known:
    """What identifies people in one conversation."""

    people: dict[tuple[str, str], None] = field(default_factory=dict)
    """Each author key with every name that it went by, in order of appearance."""
    entities: dict[str, _Identity] = field(default_factory=dict)
    spans: dict[Place, list[TextSpan[_Identity]]] = field(default_factory=dict)

    def learn(self, written: str | None, identity: _Identity) -> None:
        """Note one way of writing `identity`, and the shorter ways that follow from it."""
        if not written:
            return
        forms = [written]
        if identity.kind == "Phone":
            forms += _local_numbers(written)
        elif identity.kind == "Email":
            forms.append(written.partition("@")[0])
        for form in forms:
            self.entities.setdefault(form, identity)


class Pseudonyms(Verbatim):
    """Words people, contacts, places, conversations and files as "Person 1", "Phone 2"...

    A name or contact found once is replaced wherever else it stands, so every conversation is
    read before any is shown. Only those in `with_text` are searched for entities.
    """

    def __init__(
        self, results: Sequence[ScanResult], transcripts: Transcripts, with_text: Collection[str]
    ) -> None:
        self._numbers: defaultdict[str, dict[str, int]] = defaultdict(dict)
        self._known = {
            result.conversation: _survey(result, transcripts, result.conversation in with_text)
            for result in results
        }
        self._everywhere = Terms(_terms_everywhere(self._known.values()))
        self._own_terms = lru_cache(maxsize=1)(self._terms_of)

    def conversation(self, key: str) -> str:
        return self._name(_Identity("Conversation", key))

    def file(self, name: str) -> str:
        return self._name(_Identity("File", name))

    def person(self, key: str, name: str | None) -> tuple[str, None]:
        return self._name(_Identity("Person", key)), None

    def sender(self, name: str) -> str:
        return self._name(_Identity("Person", name))

    def contact(self, contact: Contact) -> str:
        return self._name(_identity_of_contact(contact))

    def stamp(self, message: Message) -> tuple[str | None, None]:
        """Ids can hold phone numbers, and a time that is not one can hold anything."""
        try:
            datetime.fromisoformat(message.time or "")
        except ValueError:
            return None, None
        return message.time, None

    def text(
        self, conversation: str, text: str, place: Place, contacts: list[TextSpan[Contact]]
    ) -> list[tuple[str, Highlight | None]]:
        people, others = self._own_terms(conversation)
        # Where spans coincide, `cut` keeps the first label: the most specific source goes first.
        spans = [
            *(
                TextSpan(start, end, _identity_of_contact(contact))
                for start, end, contact in contacts
            ),
            *people.find(text),
            *self._everywhere.find(text),
            *others.find(text),
            *self._known[conversation].spans.get(place, ()),
        ]
        return [
            (f"[{self._name(identity)}]", _REDACTED) if identity else (piece, None)
            for piece, identity in cut(text, spans)
        ]

    def _name(self, identity: _Identity) -> str:
        numbers = self._numbers[identity.kind]
        return f"{identity.kind} {numbers.setdefault(identity.key, len(numbers) + 1)}"

    def _terms_of(self, conversation: str) -> tuple[Terms[_Identity], Terms[_Identity]]:
        """The conversation's own people, and whatever else was found in it."""
        known = self._known[conversation]
        people = _attribute(
            (part, key)
            for key, name in known.people
            for part in (name, *_all_parts(name))
            # Someone who goes by "Lonely" is replaced, but "LonelyMiner" leaves the word alone.
            if _is_telling(part, is_whole_name=part == name)
        )
        entities = list(known.entities.items())
        entity_parts = [
            (part, identity)
            for written, identity in entities
            if identity.kind == "Name"
            for part in words(written)
        ]
        title = (conversation, _Identity("Conversation", conversation))
        others = (*entities, *entity_parts, title)
        return Terms(people), Terms(other for other in others if _is_telling(other[0]))


def _survey(result: ScanResult, transcripts: Transcripts, has_text: bool) -> _Known:
    known = _Known()
    unsplit = defaultdict(list)
    for contact in result.contacts:
        known.learn(contact.entity.value, _identity_of_contact(contact))
        if len(parts_of(contact)) == 1:
            unsplit[contact.line].append(contact)
    for line, message in enumerate(transcripts.read(result.conversation), 1):
        others = message.to, message.forwarded_from, message.quoted_from
        for key, name in ((message.author, message.author_name), *((key, None) for key in others)):
            if key:
                known.people[key, key] = known.people[key, name or key] = None
        for contact in unsplit.get(line, ()):
            text = message.wordings[-1 if contact.earlier is None else contact.earlier]
            written = text[contact.entity.start : contact.entity.end]
            known.learn(written, _identity_of_contact(contact))
    for _, gap in transcripts.gaps(result.conversation):
        if key := gap.author:
            known.people[key, key] = known.people[key, gap.author_name or key] = None
    if has_text:
        messages = enumerate(transcripts.read(result.conversation), 1)
        placed, again = tee(
            each for line, message in messages for each in wordings_of(message, line)
        )
        found = _with_entities(text for _, text in again)
        for (place, _), (text, entities) in zip(placed, found, strict=True):
            if entities:
                known.spans[place] = _note(text, entities, known)
        # An export is often named after the other party, who may write under a bare number.
        _note(*next(_with_entities(iter([result.conversation]))), known)
    known.people.update(dict.fromkeys(result.names.items()))
    return known


def _with_entities(texts: Iterator[str]) -> Iterator[tuple[str, list[Entity]]]:
    while batch := list(islice(texts, _TEXTS_AT_ONCE)):
        for text, entities in zip(batch, extract_many(batch), strict=True):
            yield text, [*entities, *find_shapes(text)]


def _note(text: str, entities: list[Entity], known: _Known) -> list[TextSpan[_Identity]]:
    spans = []
    for entity in entities:
        written = text[entity.start : entity.end]
        identity = _identity_of(entity, spelling(written))
        spans.append(TextSpan(entity.start, entity.end, identity))
        if entity.type not in ("link", "number"):
            known.learn(written, identity)
            known.learn(entity.value, identity)
    return spans


def _terms_everywhere(conversations: Collection[_Known]) -> Iterator[tuple[str, _Identity]]:
    """Terms to replace in other conversations too.

    There, a first name may mean someone else, so only a full name gets its author's pseudonym.
    Nicknames stay whole: their parts ("Diamond", "Miner") are mostly ordinary words.
    """
    people = [person for known in conversations for person in known.people]
    full_names = [(name, key) for key, name in people if len(words(name)) > 1]
    terms = [
        *_attribute(full_names),
        *(
            (part, _Identity("Name", spelling(part)))
            for _, name in people
            for part in _spaced_parts(name)
        ),
        # Contacts first: the tagger takes many a bare handle for a name.
        *sorted(
            (entity for known in conversations for entity in known.entities.items()),
            key=lambda entity: entity[1].kind in ("Name", "Place"),
        ),
    ]
    for term, identity in terms:
        letters = spelling(term)
        shortest = _LOCAL_NUMBER_DIGITS if letters.isdecimal() else _SHORTEST_ELSEWHERE
        is_long = len(letters) >= shortest or not letters.isascii()
        if is_long and _is_telling(term) and not _is_among(letters, "also_names"):
            yield term, identity


def _attribute(names: Iterable[tuple[str, str]]) -> list[tuple[str, _Identity]]:
    """Give each name to its author, unless several share it, as a family shares a surname."""
    names = list(names)
    owners = defaultdict(set)
    for name, key in names:
        owners[spelling(name)].add(key)
    return [
        (name, _Identity("Person", key))
        if len(owners[spelling(name)]) == 1
        else (name, _Identity("Name", spelling(name)))
        for name, key in names
    ]


def _spaced_parts(name: str) -> list[str]:
    if _GENERATED_KEY.fullmatch(name):
        return [name]
    parts = [*name.split(), *fold(name).text.replace("-", " ").split()]
    return [*parts, *_local_numbers(name)]


def _all_parts(name: str) -> list[str]:
    if _GENERATED_KEY.fullmatch(name):
        return [name]
    parts = [*_spaced_parts(name), *words(name), *re.findall(r"[^\W\d_]+", name)]
    if len(name) <= 4 and not name.isascii():
        # Chinese, Japanese and Korean names join a short family name to a short given name.
        parts += [name[:2], name[-2:]] if len(words(name)) == len(name) else []
    return parts


def _local_numbers(text: str) -> list[str]:
    """A phone number with ever less of its country and area codes."""
    digits = max(re.findall(r"\d+", spelling(text)), key=len, default="")[-15:]
    return [digits[start:] for start in range(len(digits) - _LOCAL_NUMBER_DIGITS + 1)]


def _is_among(letters: str, role: str) -> bool:
    """Whether lower-case `letters` are one of the languages' words for `role`, or its plural."""
    listed = pooled_words(role)
    # Three letters and an "s" are too often a name of their own: "Ross", "Hans", "Jess".
    return letters in listed or (len(letters) > 4 and letters.removesuffix("s") in listed)


def _is_telling(term: str, is_whole_name: bool = False) -> bool:
    letters = spelling(term)
    if letters.isdecimal():
        return len(letters) >= _SHORTEST_NUMBER
    if not letters.isascii():
        return True
    return len(letters) > 1 and (is_whole_name or not _is_among(letters, "seldom_names"))


def _identity_of(entity: Entity, fallback: str) -> _Identity:
    return _Identity(_KINDS.get(entity.type, "Handle"), (entity.value or fallback).casefold())


def _identity_of_contact(contact: Contact) -> _Identity:
    return _identity_of(contact.entity, repr((contact.author, parts_of(contact))))
