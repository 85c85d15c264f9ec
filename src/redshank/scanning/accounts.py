"""A scan's accounts, gathered and ranked on disk, so that there can be any number of them."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

import msgspec

from redshank.accounts.assessment import assess_all
from redshank.accounts.presence import Presence
from redshank.accounts.results import AccountResult, PersonResult
from redshank.accounts.rule import Rule
from redshank.scanning.ranking import Ranking
from redshank.scratch import Entry, Shelf, text_key

if TYPE_CHECKING:
    from redshank.scanning.people.joining import Joining


def presence_entry(presence: Presence, first: int) -> Entry:
    """`presence` as plain values under its account. `first` is its conversation's place."""
    return (text_key(presence.account), first), msgspec.to_builtins(presence)


class AccountRanking(Shelf[Any]):
    """The accounts, highest risk first, as often as needed. Only one is in memory at a time."""

    def __init__(self, joining: "Joining | None" = None) -> None:
        """With a `joining` that has watched the scan's messages, it ranks people."""
        super().__init__(width=2)
        self._joining = joining

    def gather(self, entries: Iterable[Entry], rule: Rule, chats: Ranking | None = None) -> None:
        """Take all that `scan_entries` gives `by_account`. The chats' results go to `chats`."""
        joining = self._joining
        with Shelf[Any](width=2) as presences:
            for key, values in joining.sift(entries) if joining else entries:
                if isinstance(key[0], bytes):
                    presences.add(key, values)
                elif chats is not None:
                    chats.add(key, values)
            results = assess_all((msgspec.convert(p, Presence) for p in presences), rule)
            for result in map(joining.result, results) if joining else results:
                self.add((-result.risk, result.assessed), msgspec.to_builtins(result))

    def __iter__(self) -> Iterator[AccountResult]:
        kind = PersonResult if self._joining else AccountResult
        return (msgspec.convert(values, kind) for values in super().__iter__())
