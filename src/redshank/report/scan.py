"""The HTML report of a scan."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import groupby
from typing import Any, TextIO

from redshank.accounts.results import AccountResult
from redshank.chat.evidence.policy import ALERT_RISK
from redshank.chat.model import read_signs
from redshank.chat.signs.definitions import Sign, descriptions, why_urgent
from redshank.records import Contact, Message, ScanResult, by_priority
from redshank.report.html.page import TextSpan, write_page
from redshank.report.html.wording import Place, Verbatim, parts_of, wordings_of
from redshank.report.redact.pseudonyms import Pseudonyms
from redshank.report.transcripts import Transcripts
from redshank.scanning.ranking import Ranking


def write_report(
    stream: TextIO,
    results: Sequence[ScanResult] | Ranking,
    transcripts: Transcripts,
    *,
    model: str,
    signs: Sequence[Sign] | None = None,
    accounts: Iterable[AccountResult] | None = None,
    problems: Sequence[str] = (),
    full: bool = False,
    redact: bool = False,
) -> None:
    """Write a scan's report as one self-contained page.

    Args:
        stream: Where the HTML goes.
        results: Each conversation's result, in any order.
        transcripts: Open, and given every scanned message.
        model: The model's name, to show.
        signs: The model's `signs`, to describe. The default is the built-in ones.
        accounts: The accounts in order, in a list or a ranking, if the page should lead with them.
        problems: The messages about unreadable input.
        full: Hold the text and contact values of all conversations, not only the alerted ones.
        redact: Put pseudonyms in place of names, places, contacts, ids and file names.
    """
    signs = read_signs() if signs is None else signs
    ranked = results if isinstance(results, Ranking) else sorted(results, key=by_priority)
    wording = Verbatim()
    cited = {line.conversation for one in accounts or () if one.alert for line in one.evidence}

    def has_text(result: ScanResult) -> bool:
        return full or result.alert or result.conversation in cited

    if redact:  # A name found in any conversation is replaced in all, so all are held.
        ranked = list(ranked)
        with_text = {result.conversation for result in ranked if has_text(result)}
        wording = Pseudonyms(ranked, transcripts, with_text)
    totals = dict.fromkeys(("Conversations", "Messages", "Alerts", "Urgent", "Not assessed"), 0)
    for result in ranked:
        counts = (1, result.messages, result.alert, result.urgent, not result.assessed)
        for name, count in zip(totals, counts, strict=True):
            totals[name] += count

    if accounts is not None:
        names = {"Alerts": "Chat alerts", "Urgent": "Urgent chats"}
        of_chats = {names.get(name, name): n for name, n in totals.items() if name != "Messages"}
        totals = _account_totals(accounts) | of_chats

    class Chats:
        def __iter__(self) -> Iterator[_Chat]:
            return (_Chat(each, transcripts, wording, has_text(each)) for each in ranked)

    write_page(
        stream,
        "scan.html",
        styles=["scan.css"],
        scripts=["scan-chart.js", "scan-messages.js", "scan-detail.js", "scan-list.js"]
        + ["scan-accounts.js"] * (accounts is not None),
        accounts=None if accounts is None else (_account(one, wording) for one in accounts),
        chats=Chats(),
        settings={"signs": descriptions(signs), "urgent": why_urgent(signs), "alert": ALERT_RISK},
        totals=totals,
        model=model,
        problem_count=len(problems),
        # They name files and places that were never read, so no pseudonym could be found for them.
        problems=() if redact else problems,
        full=full,
        redact=redact,
    )


def _account_totals(accounts: Iterable[AccountResult]) -> dict[str, int]:
    alerts = Counter(one.alert for one in accounts)
    return {"Accounts": alerts.total(), "Account alerts": alerts[True]}


def _account(result: AccountResult, wording: Verbatim) -> dict[str, Any]:
    """One account as the page's scripts read it. Its evidence names conversations by their `id`."""
    name, key = wording.person(result.account, result.name)
    return result.to_dict() | {
        "account": key,
        "name": name,
        "evidence": [
            [wording.conversation(one.conversation), one.line, one.sign, one.relayed]
            for one in result.evidence
        ],
        "chat_alerts": list(map(wording.conversation, result.chat_alerts)),
    }


class _Chat:
    """One conversation as the page's scripts read it. People are positions in its `people`."""

    def __init__(
        self, result: ScanResult, transcripts: Transcripts, wording: Verbatim, has_text: bool
    ) -> None:
        self._result = result
        self._transcripts = transcripts
        self._wording = wording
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
            "hasText": self.has_text,
            "people": [wording.person(key, name) for key, name in self._names.items()],
            "sources": [(wording.file(source.file), source.sha256) for source in result.sources],
            "lines": [
                {
                    "line": marked.line,
                    "author": person[marked.author],
                    "signs": marked.signs,
                    "relayed": marked.relayed_signs,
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
        """Each message's author, recipient, time, id, text, earlier wordings and forwarding.

        A text is strings, and [text, type, value] for marks.
        """
        contacts: defaultdict[Place, list[TextSpan[Contact]]] = defaultdict(list)
        for contact in self._result.contacts:
            for part in parts_of(contact):
                contacts[part.line, contact.earlier].append(TextSpan(part.start, part.end, contact))
        for line, message in enumerate(self._transcripts.read(self._result.conversation), 1):
            *earlier, text = (
                [
                    (piece, mark.type, mark.value) if mark else piece
                    for piece, mark in self._wording.text(
                        message.conversation, text, place, contacts.get(place, [])
                    )
                ]
                for place, text in wordings_of(message, line)
            )
            sender = message.forwarded_from or message.quoted_from
            origin = "Forwarded" if message.is_forward else "Quoted" if sender else None
            yield [
                self._person[message.author],
                self._person[message.to] if message.to else None,
                *self._wording.stamp(message),
                text,
                *(
                    [earlier, origin, sender and self._wording.sender(sender)]
                    * bool(earlier or origin)
                ),
            ]

    def gaps(self) -> Iterator[list[Any]]:
        """The line before, author, time, kind and count of each run of like gaps."""
        gaps = self._transcripts.gaps(self._result.conversation)
        for (line, author, kind), run in groupby(gaps, lambda g: (g[0], g[1].author, g[1].kind)):
            times = [gap.time for _, gap in run]
            time, _ = self._wording.stamp(Message("-", "-", "", time=times[0]))
            yield [line, self._person[author] if author else None, time, kind, len(times)]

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
