"""Joins accounts into people during a scan. No conversation's own result changes."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import msgspec

from redshank.accounts.keys import account_key
from redshank.accounts.persons import PairAlert, as_person
from redshank.accounts.presence import EVERYONE, Presence
from redshank.accounts.results import AccountEvidence, AccountResult, PersonResult
from redshank.contacts import check_region
from redshank.readers.account import Account
from redshank.readers.zones import zone_named
from redshank.records import Message, ScanResult, Source
from redshank.scanning.people.matching import match
from redshank.scanning.people.pairs import Pair, Pairs, addressed
from redshank.scanning.people.roster import Roster
from redshank.scanning.people.table import People, read_people
from redshank.scanning.tracing import traced
from redshank.scratch import Entry, Shelf, packed_message, text_key

_PERSON = "\0person "
"""Before a person's number. Their name may be some author's key, or one that many share."""
_PAIR = "\0pair "
_NO_SOURCE = Source("")


class Joining:
    """Stands on both sides of the monitor: `watch` its messages, and then `sift` its entries.

    After the input, the monitor is given each pair's lines again as one chat, so that their signs
    add up exactly as they would have in one app. Raises InputError for a faulty people file.

    Attributes:
        account: The notices and problems about the people file.
        persons: The person behind each account that has one.
        pairs: Those with a listed person and several conversations, or with two listed people.
    """

    def __init__(self, people: People | None, region: str, timezone: str | None = None) -> None:
        self.region = check_region(region)
        self._given, notices = ([], []) if people is None else read_people(people, self.region)
        self.rows = [row for row in self._given if row.confirmed]
        self.account = Account(notices=notices)
        self._zone = zone_named(timezone) if timezone else None
        self.roster = Roster()
        self.persons: dict[str, str] = {}
        self.pairs: list[Pair] = []
        self._keys = {row.person: f"{_PERSON}{number}" for number, row in enumerate(self.rows)}
        self._names = {key: person for person, key in self._keys.items()}
        self._silent: dict[str, str] = {}
        self._replayed: dict[str, Pair] = {}
        self._accounts_of: defaultdict[str, list[str]] = defaultdict(list)
        self._pairs_of: defaultdict[str, list[Pair]] = defaultdict(list)

    def who(self, conversation: str, author: str) -> str:
        """The key of the person behind an author, or else that of the account."""
        key = account_key(conversation, author)
        return self._keys[self.persons[key]] if key in self.persons else key

    def label(self, key: str) -> str:
        """What results call a key that `who` gave."""
        return self._names.get(key) or key + " (not in the people file)" * (key in self._keys)

    def is_person(self, key: str) -> bool:
        return key in self._names

    def watch(self, sourced: Iterable[tuple[Message, Source]]) -> Iterator[tuple[Message, Source]]:
        with Shelf[Any]() as kept:
            for item in sourced:
                self.roster.add(message := traced(*item, self._zone))
                if self.rows:
                    kept.add((text_key(message.conversation),), packed_message(message))
                yield item
            silent = self.roster.add_silent()
            self.persons = match(self._given, self.roster, self.region, self.account)
            for key, person in self.persons.items():
                self._accounts_of[self._keys[person]].append(key)
            # A chat's title is taken for its recipient only if the people file has it.
            for conversation, key in silent.items():
                if key in self.persons or self.roster.accounts[key].has_written:
                    self._silent[conversation] = self.who(conversation, key)
            yield from self._replays(kept)

    def _replays(self, kept: Shelf[Any]) -> Iterator[tuple[Message, Source]]:
        def read(conversation: str) -> Iterator[Message]:
            return (Message(*values) for values in kept.under((text_key(conversation),)))

        pairs, numbers = Pairs(), dict[tuple[str, str], int]()
        with Shelf[Any](width=2) as joined:
            for chat, members in self.roster.members.items():
                if not any(map(self.persons.__contains__, members)):
                    continue
                for author, to, line, sent in addressed(
                    chat, read, self.who, self._silent.get(chat)
                ):
                    if self.is_person(author) or self.is_person(to):
                        people = pairs.add(author, to, line).people
                        number = numbers.setdefault(people, len(numbers))
                        joined.add((number, line.moment), (author, to, packed_message(sent)))
            for number, pair in enumerate(pairs.in_order()):
                if len(pair.conversations) > 1 or all(map(self.is_person, pair.people)):
                    self.pairs.append(pair)
                    for key in pair.people:
                        self._pairs_of[key].append(pair)
                if len(pair.conversations) > 1:
                    self._replayed[f"{_PAIR}{number}"] = pair
            for author, to, values in joined if self._replayed else ():
                number = numbers[min(author, to), max(author, to)]
                if (chat := f"{_PAIR}{number}") in self._replayed:
                    yield (
                        replace(Message(*values), conversation=chat, author=author, to=to),
                        _NO_SOURCE,
                    )

    def sift(self, entries: Iterable[Entry]) -> Iterator[Entry]:
        """`entries` without the pairs' own, and with each presence under its person."""
        for key, values in entries:
            is_presence = isinstance(key[0], bytes)
            if pair := self._replayed.get(values["conversation"]):
                if not is_presence:
                    pair.result = msgspec.convert(values, ScanResult)
            elif is_presence:
                presence = self._renamed(msgspec.convert(values, Presence))
                yield (text_key(presence.account), *key[1:]), msgspec.to_builtins(presence)
            else:
                yield key, values

    def _renamed(self, presence: Presence) -> Presence:
        conversation = presence.conversation
        for key in list(presence.encounters):
            if key == EVERYONE:
                presence.rename(key, self._silent.get(conversation, key))
            elif self.is_person(person := self.who(conversation, key)):
                presence.rename(key, person)
        if self.is_person(person := self.who(conversation, presence.account)):
            presence.account, presence.name = person, None
        return presence

    def result(self, result: AccountResult) -> PersonResult:
        """`result` under its person's name, with what their pairs showed."""
        key, pairs = result.account, self._pairs_of.get(result.account, [])
        alerts = [alert for pair in pairs for alert in _alerts(pair, key)]
        evidence = [*result.evidence, *(one for alert in alerts for one in alert.evidence)]
        cited = {(one.conversation, one.line) for one in evidence}
        order = {
            line[1:3]: position
            for pair in (pairs if cited else ())
            for position, line in enumerate(pair.lines)
            if line[1:3] in cited
        }
        person = as_person(result, alerts, sum(pair.result is not None for pair in pairs), order)
        return replace(
            person,
            account=self.label(key),
            accounts=tuple(self._accounts_of.get(key, ())),
            pair_alerts=tuple(map(self.label, person.pair_alerts)),
            evidence=tuple(
                replace(one, toward=one.toward and self.label(one.toward))
                for one in person.evidence
            ),
        )


def _alerts(pair: Pair, author: str) -> Sequence[PairAlert]:
    if (result := pair.result) is None:
        return ()
    [toward] = set(pair.people) - {author}
    return [
        PairAlert(
            toward,
            result.risk,
            lead.urgent,
            len(pair.conversations),
            lead.explanation,
            [
                AccountEvidence(*pair.lines[at - 1][1:3], sign, toward)
                for sign, at in lead.evidence.items()
            ],
        )
        for lead in result.leads
        if lead.author == author
    ]
