"""The keys that keep conversations and authors apart."""

import hashlib
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Protocol

from redshank.readers.account import REPEATED, Account
from redshank.readers.jsonlines import Lines
from redshank.readers.scratch import needing_room, scratch_database
from redshank.records import MAX_KEY_LENGTH, Message, Source

if TYPE_CHECKING:
    from sqlite3 import Connection

    from redshank.readers.chats.gaps import Gap
    from redshank.readers.chats.store import Store

KEYS_IN_MEMORY = 20_000
_OWNERS = "CREATE TABLE owner (key PRIMARY KEY, scope) WITHOUT ROWID"
_SHARED = ""
"""The scope of the formats whose keys mean the same in every file."""


class Helper(Protocol):
    """Parses Message JSON Lines elsewhere, so that a reading only has to cut them into lines."""

    def take(self, lines: Lines, source: Source) -> None:
        """Use up `lines`, whose messages the reading will not yield."""

    def settle(self) -> Iterator[str]:
        """Bring the account up to date, and give the conversations of all that was taken."""


class Keys:
    """What the formats of one reading share: its conversation keys, and the store of exports."""

    def __init__(
        self,
        account: Account,
        on_gap: "Callable[[Gap], None] | None" = None,
        helper: Helper | None = None,
    ) -> None:
        self.on_gap = on_gap
        self.helper = helper
        self.store: Store | None = None
        self._account = account
        self._owners: dict[str, str] = {}
        self._earlier_owners: Connection | None = None
        self._contents: set[tuple[str, str]] = set()
        self._scopes: set[str] = set()

    def finish(self) -> Iterator[tuple[Message, Source]]:
        """The stored messages, once every file is read. A second call gives none."""
        helper, store, self.helper, self.store = self.helper, self.store, None, None
        for key in helper.settle() if helper else ():
            self.note(key)
        if store:
            yield from store.messages()
        if self._earlier_owners:
            self._shelve()
            self._earlier_owners.close()
            self._earlier_owners = None

    def is_repeat(self, digest: str, name: str) -> bool:
        if (digest, name) in self._contents:
            self._account.left_out[REPEATED] += 1
            return True
        self._contents.add((digest, name))
        return False

    def note(self, key: str, scope: str = _SHARED) -> None:
        """Count a conversation. Keys that pass through unchanged all come before any `claim`."""
        if key not in self._owners:
            if len(self._owners) >= KEYS_IN_MEMORY:
                self._shelve()
            self._owners[key] = scope
            self._account.found["conversation"] += 1

    def claim(self, key: str, scope: str) -> str:
        """`key`, unless another file or export has it."""
        if (owner := self._owner(key)) is None:
            self.note(key, scope)
        if owner in (None, scope):
            return key
        # Cutting a long key to make room could make two keys one.
        if len(key) > MAX_KEY_LENGTH // 2:
            key = hashlib.sha256(key.encode()).hexdigest()
        return self.claim(scoped(key, scope), scope)

    def _owner(self, key: str) -> str | None:
        if key in self._owners or self._earlier_owners is None:
            return self._owners.get(key)
        rows = self._earlier_owners.execute("SELECT scope FROM owner WHERE key = ?", (key,))
        return next((scope for (scope,) in rows), None)

    def _shelve(self) -> None:
        """Move the keys to disk, and take back the count of those that were there already."""
        self._earlier_owners = self._earlier_owners or scratch_database(_OWNERS)
        with needing_room():
            added = self._earlier_owners.executemany(
                "INSERT OR IGNORE INTO owner VALUES (?, ?)", sorted(self._owners.items())
            )
        self._account.found["conversation"] -= len(self._owners) - added.rowcount
        self._owners.clear()

    def new_scope(self, *marks: object) -> str:
        """A short tag made from `marks`. The same marks a second time get another."""
        digest = hashlib.sha256(ascii(marks).encode()).hexdigest()
        if digest[:10] in self._scopes:
            return self.new_scope(digest, len(self._scopes))
        self._scopes.add(digest[:10])
        return digest[:10]


def scoped(name: str, scope: str) -> str:
    return f"{name[: MAX_KEY_LENGTH - len(scope) - 1]}#{scope}"
