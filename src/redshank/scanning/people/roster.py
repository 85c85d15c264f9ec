"""Every account in a scan, with the names and apps under which it was seen."""

from collections import defaultdict
from dataclasses import dataclass, field

from redshank.accounts.keys import account_key, untagged
from redshank.readers.chats.drafts import OWNER
from redshank.records import Message
from redshank.scanning.people.spellings import numbers_in, whatsapp_number

_MOST_NAMES = 20
_BY_PHONE = frozenset(("SMS", "MMS", "RCS", "iMessage", "WhatsApp", "Signal", "Viber"))
"""In any other app, a key of bare digits is an id."""


@dataclass(slots=True)
class Seen:
    """One account. `owns` has the files in which it is the owner of the phone or export."""

    key: str
    names: tuple[str, ...] = ()
    apps: tuple[str, ...] = ()
    owns: frozenset[str] = frozenset()
    conversations: set[str] = field(default_factory=set)
    has_written: bool = False

    @property
    def has_id(self) -> bool:
        """Whether the source gave it a key, and not a name alone."""
        return self.has_written and untagged(self.key) == self.key

    @property
    def spellings(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys((*self.names, untagged(self.key))))

    def numbers(self, region: str) -> set[str]:
        key = untagged(self.key)
        if number := whatsapp_number(key):
            return {number}
        is_id = key.isdigit() and self.apps and _BY_PHONE.isdisjoint(self.apps)
        return set() if is_id else numbers_in(key, region)


class Roster:
    """The accounts, under their `account_key`, and who is in each conversation."""

    def __init__(self) -> None:
        self.accounts: dict[str, Seen] = {}
        self.members: defaultdict[str, list[str]] = defaultdict(list)
        self._openings: dict[str, tuple[bool | None, str, tuple[str, ...]]] = {}

    def add(self, message: Message) -> None:
        conversation, file = message.conversation, message.source_file or ""
        seen = self._meet(conversation, message.author)
        seen.has_written = True
        name = message.author_name
        if name and name not in seen.names and len(seen.names) < _MOST_NAMES:
            seen.names += (name,)
        if message.app and message.app not in seen.apps and len(seen.apps) < _MOST_NAMES:
            seen.apps += (message.app,)
        if (message.from_owner or message.author.startswith(OWNER)) and file not in seen.owns:
            seen.owns |= {file}
        if message.to:
            self._meet(conversation, message.to)
        if conversation not in self._openings:
            self._openings[conversation] = message.from_owner, file, seen.apps

    def add_silent(self) -> dict[str, str]:
        """Add and give the other party of each chat in which only one account was seen.

        What a phone received was sent to its owner. What it sent, it files under the recipient.
        """
        owners = {file: key for key, seen in self.accounts.items() for file in seen.owns}
        silent = {}
        for conversation, (from_owner, file, apps) in self._openings.items():
            if from_owner is None or len(self.members[conversation]) > 1:
                continue
            key = conversation if from_owner else owners.get(file, OWNER)
            seen = self._meet(conversation, key)
            seen.apps = seen.apps or apps
            if not from_owner and file not in seen.owns:
                seen.owns |= {file}
            if len(self.members[conversation]) > 1:
                silent[conversation] = self.members[conversation][-1]
        self._openings.clear()
        return silent

    def _meet(self, conversation: str, author: str) -> Seen:
        key = account_key(conversation, author)
        if (seen := self.accounts.get(key)) is None:
            seen = self.accounts[key] = Seen(author)
        if conversation not in seen.conversations:
            seen.conversations.add(conversation)
            self.members[conversation].append(key)
        return seen
