"""Finds the accounts that a people file means. Where that is in doubt, nothing is joined."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from enum import IntEnum

from redshank.accounts.keys import untagged
from redshank.links.rows import spreadsheet_cell
from redshank.readers.account import Account
from redshank.readers.chats.drafts import OWNER
from redshank.scanning.people.roster import Roster, Seen
from redshank.scanning.people.spellings import loose, numbers_in
from redshank.scanning.people.table import Listed

_MOST_NAMED = 5
_BY_KEY = "List the right ones by their keys"


class _By(IntEnum):
    """How a row fits an account. The lowest wins, since anyone can take another's name."""

    KEY = 0
    NUMBER = 1
    NAME = 2
    LOOSE_NAME = 3
    OWNERSHIP = 4


_Form = tuple[_By, str]
_Fits = dict[str, tuple[_By, Listed]]


def match(rows: Sequence[Listed], roster: Roster, region: str, account: Account) -> dict[str, str]:
    """The person behind each account that has one. Whatever is amiss goes into `account`."""
    declined = {row.account for row in rows if not row.confirmed}
    rows = [row for row in rows if row.confirmed]
    index: defaultdict[_Form, list[Listed]] = defaultdict(list)
    for row in rows:
        for form in _row_forms(row, region):
            index[form].append(row)
    keys = {k for item in roster.accounts.items() for k in _keys(*item)} if declined else set()
    fits: _Fits = {}
    used: set[Listed] = set()
    for key, seen in roster.accounts.items() if rows else ():
        found = [
            (form[0], row) for form in _forms(key, seen, region) for row in index.get(form, ())
        ]
        used.update(row for _, row in found)
        # To confirm one suggested key is not to confirm another with the same name or number.
        if not declined.isdisjoint(_keys(key, seen)):
            found = [fit for fit in found if fit[0] == _By.KEY or fit[1].account not in keys]
        if found and (fit := _best(key, found, account)):
            fits[key] = fit
    for row in rows:
        if row not in used:
            remedy = "Check its spelling, and for a local number, --region"
            if untagged(row.account) != row.account:
                remedy = 'What follows "#" changes with the files and --date-order: copy it afresh'
            account.notices.append(str(row.error(f'"{row.account}" is found in no file', remedy)))
    doubted: defaultdict[Listed, dict[str, None]] = defaultdict(dict)
    for key in (*_namesakes(fits, roster), *_in_one_chat(fits, roster)):
        doubted[fits[key][1]][key] = None
    for row, alike in doubted.items():
        problem = f'"{row.account}" may be more than one person, so these were not joined: '
        account.problem(row.error(problem + _named(list(alike)), _BY_KEY))
        for key in alike:
            del fits[key]
    _note_owners(fits, roster, account)
    return {key: row.person for key, (_, row) in fits.items()}


def _row_forms(row: Listed, region: str) -> Iterator[_Form]:
    if loose(row.account).strip("()") == OWNER.strip("()"):
        yield _By.OWNERSHIP, ""
        return
    yield from ((_By.KEY, row.account), (_By.NAME, row.account))
    yield _By.LOOSE_NAME, loose(row.account)
    yield from ((_By.NUMBER, number) for number in numbers_in(row.account, region))


def _keys(key: str, seen: Seen) -> tuple[str, ...]:
    """The last is how a file of suggestions spells it."""
    return key, seen.key, str(spreadsheet_cell(key)).removeprefix("'")


def _forms(key: str, seen: Seen, region: str) -> Iterator[_Form]:
    yield from ((_By.KEY, spelling) for spelling in _keys(key, seen))
    yield from ((_By.NUMBER, number) for number in seen.numbers(region))
    for name in seen.spellings:
        yield from ((_By.NAME, name), (_By.LOOSE_NAME, loose(name)))
    if seen.owns or untagged(seen.key) == OWNER:
        yield _By.OWNERSHIP, ""


def _best(key: str, found: list[tuple[_By, Listed]], account: Account) -> tuple[_By, Listed] | None:
    (by, row), *others = sorted(found, key=lambda fit: fit[0])
    for other_by, other in others:
        if other.person != row.person:
            both = (
                f'{key} is given to two people: to {row.person} as "{row.account}", '
                f'and to {other.person} as "{other.account}"'
            )
            if other_by == by:
                account.problem(other.error(f"{both}, so it was not joined", _BY_KEY))
                return None
            account.notices.append(str(other.error(both, "The first is the closer fit, and holds")))
            break
    return by, row


def _namesakes(fits: _Fits, roster: Roster) -> Iterator[str]:
    """Accounts that fit by a name which another id in the same app has too."""
    bearers: defaultdict[tuple[str, str, str], list[str]] = defaultdict(list)
    for key, (_, row) in fits.items():
        if (seen := roster.accounts[key]).has_id:
            for name in set(map(loose, seen.spellings)):
                for app in seen.apps or ("",):
                    bearers[row.person, app, name].append(key)
    for (_, _, name), keys in bearers.items():
        if len({roster.accounts[key].key for key in keys}) > 1:
            for key in keys:
                by, row = fits[key]
                if by in (_By.NAME, _By.LOOSE_NAME) and loose(row.account) == name:
                    yield key


def _in_one_chat(fits: _Fits, roster: Roster) -> Iterator[str]:
    """Accounts that would make one person of two who are in a chat together."""
    for members in roster.members.values():
        by_person: defaultdict[str, list[str]] = defaultdict(list)
        for key in filter(fits.__contains__, members):
            by_person[fits[key][1].person].append(key)
        for keys in by_person.values():
            # One phone's owner may well write under both a number and an address.
            if len(keys) > 1 and not frozenset.intersection(
                *(roster.accounts[k].owns for k in keys)
            ):
                yield from (key for key in keys if fits[key][0] > _By.NUMBER)


def _note_owners(fits: _Fits, roster: Roster, account: Account) -> None:
    owners = {key: row for key, (by, row) in fits.items() if by == _By.OWNERSHIP}
    if len({min(roster.accounts[key].owns, default="") for key in owners}) > 1:
        row, keys = next(iter(owners.values())), _named(list(owners))
        problem = f"the owners of several files were all taken as {row.person}: {keys}"
        account.notices.append(str(row.error(problem, f"If they differ, {_BY_KEY.lower()}")))


def _named(keys: Sequence[str]) -> str:
    more = len(keys) - _MOST_NAMED
    return ", ".join(keys[:_MOST_NAMED]) + (f" and {more:,} more" if more > 0 else "")
