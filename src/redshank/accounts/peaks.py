"""How high each account's score rises as messages come in, as it would in the service."""

from collections import defaultdict

from redshank.accounts.assessment import MOST_CONVERSATIONS, score
from redshank.accounts.keys import is_shared
from redshank.accounts.presence import Ledger, Presence
from redshank.accounts.rule import Rule
from redshank.accounts.sightings import Sighting


class Peaks:
    """An account would have alerted at any threshold up to its entry in `highest`.

    A score can fall again as an account writes to more people, but an opened case stays open.
    """

    def __init__(self, rule: Rule) -> None:
        self.highest: dict[str, float] = {}
        self.presences: defaultdict[str, dict[str, Presence]] = defaultdict(dict)
        self._rule = rule
        self._ledgers: dict[str, Ledger] = {}

    def add(self, conversation: str, sighting: Sighting) -> None:
        ledger = self._ledgers.setdefault(conversation, Ledger(conversation))
        changed = ledger.add(sighting)
        for account in dict.fromkeys((sighting.author, *changed)):
            if is_shared(account):
                continue
            own = self.presences[account]
            own[conversation] = ledger.presences[account]
            highest = self.highest.setdefault(account, 0)
            if account in changed:
                now = score(list(own.values())[-MOST_CONVERSATIONS:], self._rule)
                self.highest[account] = max(now, highest)
