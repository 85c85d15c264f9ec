"""Pseudonyms for a report that is passed on. Automatic redaction can miss things."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from datetime import datetime
from functools import lru_cache

from redshank.records import Contact, Message, ScanResult
from redshank.report.html.page import TextSpan, cut
from redshank.report.html.wording import Highlight, Place, Verbatim
from redshank.report.redact.lines import Line
from redshank.report.redact.mentions import Mentions, found_anywhere, found_in, people_of
from redshank.report.redact.survey import Identity, identity_of_contact, survey
from redshank.report.transcripts import Transcripts

_REDACTED = Highlight("redacted")
_CONVERSATIONS_AT_ONCE = 16
"""A timeline goes back and forth between a pair's conversations."""


class Pseudonyms(Verbatim):
    """Words people, contacts, places, conversations and files as "Person 1", "Phone 2"...

    A name or contact found once is replaced wherever else it stands, so every conversation is
    read before any is shown. Only those in `with_text` are searched ahead for entities.
    """

    def __init__(
        self, results: Sequence[ScanResult], transcripts: Transcripts, with_text: Collection[str]
    ) -> None:
        self._numbers: defaultdict[str, dict[str, int]] = defaultdict(dict)
        self._known = {
            result.conversation: survey(result, transcripts, result.conversation in with_text)
            for result in results
        }
        self._everywhere = found_anywhere(self._known.values())
        self._mentions = lru_cache(_CONVERSATIONS_AT_ONCE)(self._mentions_in)

    def conversation(self, key: str) -> str:
        return self._name(Identity("Conversation", key))

    def file(self, name: str) -> str:
        return self._name(Identity("File", name))

    def person(self, key: str, name: str | None) -> tuple[str, None]:
        return self._name(Identity("Person", key)), None

    def sender(self, name: str) -> str:
        return self._name(Identity("Person", name))

    def contact(self, contact: Contact) -> str:
        return self._name(identity_of_contact(contact))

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
        known = self._known[conversation]
        found = known.search(text) if known.spans is None else known.spans.get(place, ())
        people, others = self._mentions(conversation)
        line = Line(text, known.spoken)
        # Where spans coincide, `cut` keeps the first label: the most specific source goes first.
        spans = [
            *(
                TextSpan(start, end, identity_of_contact(contact))
                for start, end, contact in contacts
            ),
            *people.find(line),
            *self._everywhere.find(line),
            *others.find(line),
            *found,
        ]
        return [
            (f"[{self._name(identity)}]", _REDACTED) if identity else (piece, None)
            for piece, identity in cut(text, spans)
        ]

    def _name(self, identity: Identity) -> str:
        numbers = self._numbers[identity.kind]
        return f"{identity.kind} {numbers.setdefault(identity.key, len(numbers) + 1)}"

    def _mentions_in(self, conversation: str) -> tuple[Mentions, Mentions]:
        known = self._known[conversation]
        return people_of(known), found_in(known, conversation)
