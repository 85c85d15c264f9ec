"""A conversation as the scan report's scripts read it."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cached_property
from itertools import groupby
from typing import Any

from redshank.readers.chats.discord_package import ONE_SIDE
from redshank.records import Contact, Message, ScanResult
from redshank.report.html.cast import Cast
from redshank.report.html.origins import Origins, Tracing
from redshank.report.html.page import TextSpan
from redshank.report.html.wording import Place, Verbatim, parts_of, wordings_of
from redshank.report.transcripts import Transcripts


def standing(result: ScanResult, person: Mapping[str, int], wording: Verbatim) -> dict[str, Any]:
    """What the model made of a conversation, or of a pair's lines. It holds no chat text."""
    return {
        "risk": result.risk,
        "steps": result.risk_steps,
        "alert": result.alert,
        "alertLine": result.alert_line,
        "urgent": result.urgent,
        "relayed": result.relayed,
        "minor": result.minor,
        "mutual": result.mutual,
        "assessed": result.assessed,
        "reason": result.reason,
        "languages": result.languages,
        "lines": [
            {
                "line": marked.line,
                "author": person[marked.author],
                "signs": marked.signs,
                "relayed": marked.relayed_signs,
                "rules": marked.rules,
            }
            for marked in result.lines
        ],
        "leads": [
            {
                "author": person[lead.author],
                "toward": None if lead.toward is None else person[lead.toward],
                "line": lead.line,
                "urgent": lead.urgent,
                "evidence": lead.evidence,
                "mutual": lead.mutual,
                "explanation": lead.explanation,
            }
            for lead in result.leads
        ],
        "relays": [
            {
                "by": person[relay.by],
                "line": relay.line,
                "urgent": relay.urgent,
                "evidence": relay.evidence,
                "senders": list(map(wording.sender, relay.claimed_senders)),
                "explanation": relay.explanation,
            }
            for relay in result.relays
        ],
    }


class Chat:
    """People are positions in its `people`. Its `origins` are whole once all its rows are read."""

    def __init__(
        self,
        result: ScanResult,
        transcripts: Transcripts,
        cast: Cast,
        tracing: Tracing,
        has_text: bool,
    ) -> None:
        self._result = result
        self._transcripts = transcripts
        self._cast, self._wording, self._tracing = cast, cast.wording, tracing
        self.origins = Origins(tracing, result.sources)
        self.has_text = has_text

    @cached_property
    def _person(self) -> dict[str, int]:
        return {key: position for position, key in enumerate(self._names)}

    def overview(self) -> dict[str, Any]:
        result, wording, person = self._result, self._wording, self._person
        return {
            "id": wording.conversation(result.conversation),
            "messages": result.messages,
            "gaps": self._transcripts.count_gaps(result.conversation),
            **standing(result, person, wording),
            "hasText": self.has_text,
            "oneSided": ONE_SIDE in result.conversation,
            "people": [
                self._cast.author(result.conversation, *each) for each in self._names.items()
            ],
            "sources": [(wording.file(source.file), source.sha256) for source in result.sources],
            "contacts": [
                {
                    "type": contact.entity.type,
                    "platform": contact.entity.platform,
                    "value": wording.contact(contact) if self.has_text else None,
                    "author": person[contact.author],
                    "relayed": contact.relayed,
                    "lines": sorted({part.line for part in parts_of(contact)}),
                }
                for contact in result.contacts
            ],
        }

    def messages(self) -> Iterator[list[Any]]:
        """Each message's author, recipient, time, id, text, origin and row, and any rarer facts.

        A text is strings, and [text, type, value] for marks.
        """
        contacts: defaultdict[Place, list[TextSpan[Contact]]] = defaultdict(list)
        for contact in self._result.contacts:
            for part in parts_of(contact):
                contacts[part.line, contact.earlier].append(TextSpan(part.start, part.end, contact))
        for line, message in enumerate(self._transcripts.read(self._result.conversation), 1):
            *earlier, text = (
                [
                    (self._cast.in_text(piece), mark.type, mark.value) if mark else piece
                    for piece, mark in self._wording.text(
                        message.conversation, text, place, contacts.get(place, [])
                    )
                ]
                for place, text in wordings_of(message, line)
            )
            sender = message.forwarded_from or message.quoted_from
            origin = "Forwarded" if message.is_forward else "Quoted" if sender else None
            written, id_ = self._wording.stamp(message)
            time = self._tracing.time(written)
            rarer = {
                "earlier": earlier,
                "passedOn": origin,
                "sender": sender and self._wording.sender(sender),
                "deleted": message.deleted,
                "written": time != written and not (written or "").endswith("Z") and written,
            }
            row = [self._person[message.author], self._person[message.to] if message.to else None]
            given = {name: value for name, value in rarer.items() if value}
            yield [*row, time, id_, text, *self.origins.of(message), *[given] * bool(given)]

    def gaps(self) -> Iterator[list[Any]]:
        """The line before, author, time, kind, count, origin and row of each run of like gaps."""
        gaps = self._transcripts.gaps(self._result.conversation)
        for (line, author, kind), run in groupby(gaps, lambda g: (g[0], g[1].author, g[1].kind)):
            (_, gap), *others = run
            first = Message(
                "-", "-", "", time=gap.time, app=gap.app,
                source_file=gap.source_file, source_place=gap.source_place,
            )  # fmt: skip
            time = self._tracing.time(self._wording.stamp(first)[0])
            who = self._person[author] if author else None
            yield [line, who, time, kind, 1 + len(others), *self.origins.of(first)]

    @cached_property
    def _names(self) -> dict[str, str | None]:
        result = self._result
        names: dict[str, str | None] = {}
        if self.has_text:
            for message in self._transcripts.read(result.conversation):
                names[message.author] = message.author_name or names.get(message.author)
                if message.to:
                    names.setdefault(message.to, None)
            for _, gap in self._transcripts.gaps(result.conversation):
                if gap.author:
                    names[gap.author] = names.get(gap.author) or gap.author_name
        for key in (
            *(lead.author for lead in result.leads),
            *(lead.toward for lead in result.leads if lead.toward is not None),
            *(relay.by for relay in result.relays),
            *(marked.author for marked in result.lines),
            *(contact.author for contact in result.contacts),
        ):
            names[key] = result.names.get(key) or names.get(key)
        return names
