"""Accounts that may be one person, for an analyst to confirm. A suggestion joins nothing."""

import csv
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple, TextIO

from redshank.accounts.keys import account_key, is_shared, untagged
from redshank.links.rows import spreadsheet_cell
from redshank.records import INVITE, ScanResult
from redshank.scanning.people.joining import Joining
from redshank.scanning.people.roster import Seen
from redshank.scanning.people.spellings import loose

_MOST_GIVERS = 5
"""A contact that more accounts pass around is a shop's or a streamer's."""
_MOST_REASONS = 3
_NOUNS = {"phone": "number", "email": "address"}

_Link = tuple[str, str, str]
"""Two accounts, and why they may be one person's."""


class Suggestion(NamedTuple):
    """A row of a people file. It is `confirmed` if the people file that was given has it."""

    person: str
    account: str
    confirmed: bool
    reason: str
    name: str = ""
    app: str = ""


@dataclass(eq=False, slots=True)
class _Group:
    keys: list[str]
    conversations: set[str]
    person: str | None = None
    reasons: defaultdict[str, list[str]] = field(default_factory=lambda: defaultdict(list))


def suggestions(joining: Joining, results: Iterable[ScanResult]) -> list[Suggestion]:
    """The rows of the people file so far, and then the suggested ones, person by person."""
    accounts = joining.roster.accounts
    rows = [Suggestion(row.person, row.account, True, "") for row in joining.rows]
    taken = {loose(row.person) for row in rows}
    for group in _groups(joining, _links(accounts, results, joining.region)):
        person = group.person or _new_name([accounts[key] for key in group.keys], taken)
        for key in group.keys:
            if key not in joining.persons:
                seen, reason = accounts[key], "; ".join(group.reasons[key])
                name, app = ", ".join(seen.names), ", ".join(seen.apps)
                rows.append(Suggestion(person, key, False, reason, name, app))
    return rows


def write_suggestions(stream: TextIO, rows: Iterable[Suggestion]) -> None:
    stream.write("\ufeff")  # Without it Excel reads UTF-8 as a legacy code page.
    writer = csv.writer(stream)
    writer.writerow(Suggestion._fields)
    for row in rows:
        cells = row._asdict() | {"confirmed": "yes" if row.confirmed else ""}
        writer.writerow(map(spreadsheet_cell, cells.values()))


def _links(
    accounts: dict[str, Seen], results: Iterable[ScanResult], region: str
) -> Iterator[_Link]:
    """The strongest kinds first, since an earlier link can rule out a later one."""
    by_number: defaultdict[str, list[str]] = defaultdict(list)
    by_name: defaultdict[str, list[str]] = defaultdict(list)
    for key, seen in accounts.items():
        for number in seen.numbers(region):
            by_number[number].append(key)
        for name in dict.fromkeys(map(loose, seen.spellings)):
            if not is_shared(name) and not name.isdigit():
                by_name[name].append(key)
    for number, (first, *others) in by_number.items():
        yield from ((first, key, f"the same number, {number}") for key in others)
    for (value, noun), givers in _given(results).items():
        holders = by_number.get(value) or by_name.get(value, [])
        if len(givers) > _MOST_GIVERS:
            continue
        first, first_place = next(iter(givers.items()))
        for giver, place in givers.items():
            for holder in holders:
                yield (
                    giver,
                    holder,
                    f"{giver} gave the {noun} {value} in {place}, and {holder} uses it",
                )
            yield first, giver, f"both gave the {noun} {value}, in {first_place} and in {place}"
    for name, keys in by_name.items():
        ids = Counter(accounts[key].apps for key in keys if accounts[key].has_id)
        # Where one app has several people of a name, it says nothing of any of them.
        lone = [key for key in keys if not (accounts[key].has_id and ids[accounts[key].apps] > 1)]
        yield from ((lone[0], key, f'the same name, "{name}", which is weak') for key in lone[1:])
    owners = [key for key, seen in accounts.items() if seen.owns]
    yield from ((owners[0], key, "the owner of its phone or export") for key in owners[1:])


def _given(results: Iterable[ScanResult]) -> dict[tuple[str, str], dict[str, str]]:
    """Each contact, with those who gave it in their own words, and where they first did."""
    given: defaultdict[tuple[str, str], dict[str, str]] = defaultdict(dict)
    for result in results:
        for contact in result.contacts:
            entity = contact.entity
            if entity.value and not contact.relayed and entity.type != INVITE:
                given[loose(entity.value), _NOUNS.get(entity.type, "handle")].setdefault(
                    account_key(result.conversation, contact.author),
                    f"{result.conversation}, line {contact.line}",
                )
    return given


def _groups(joining: Joining, links: Iterable[_Link]) -> Iterable[_Group]:
    """Two who are in a chat together, or whom the people file tells apart, are never one group."""
    accounts = joining.roster.accounts
    groups: dict[str, _Group] = {}
    confirmed: dict[str, _Group] = {}
    for key, person in joining.persons.items():
        groups[key] = group = confirmed.setdefault(person, _Group([], set(), person))
        group.keys.append(key)
        group.conversations |= accounts[key].conversations
    for *keys, reason in links:
        for key in keys:
            if key not in groups:
                groups[key] = _Group([key], set(accounts[key].conversations))
        small, large = sorted((groups[key] for key in keys), key=lambda group: len(group.keys))
        if small is not large:
            if (small.person and large.person) or not small.conversations.isdisjoint(
                large.conversations
            ):
                continue
            large.keys += small.keys
            large.conversations |= small.conversations
            large.reasons.update(small.reasons)
            large.person = large.person or small.person
            groups.update(dict.fromkeys(small.keys, large))
        for key in keys if keys[0] != keys[1] else ():
            if reason not in large.reasons[key] and len(large.reasons[key]) < _MOST_REASONS:
                large.reasons[key].append(reason)
    return (group for group in dict.fromkeys(groups.values()) if len(group.keys) > 1)


def _new_name(group: list[Seen], taken: set[str]) -> str:
    names = Counter(name for seen in group for name in seen.names if not is_shared(name))
    stem = names.most_common(1)[0][0] if names else untagged(group[0].key)
    name = f"{stem} {len(taken) + 1}" if loose(stem) in taken else stem
    taken.add(loose(name))
    return name
