"""The keys that keep conversations and authors apart."""

import hashlib
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Protocol

from redshank.readers.account import REPEATED, Account
from redshank.readers.jsonlines import Lines
from redshank.records import MAX_KEY_LENGTH, Message, Source
from redshank.scratch import DiskDict

if TYPE_CHECKING:
    from redshank.readers.chats.gaps import Gap
    from redshank.readers.chats.store import Store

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
        self._owners: DiskDict[str] = DiskDict()
        self._contents: set[tuple[str, str]] = set()
        self._scopes: set[str] = set()

    def finish(self) -> Iterator[tuple[Message, Source]]:
        """The stored messages, once every file is read. A second call gives none."""
        helper, store, self.helper, self.store = self.helper, self.store, None, None
        for key in helper.settle() if helper else ():
            self.note(key)
        if store:
            yield from store.messages()
        with self._owners:
            if count := self._owners.count():
                self._account.found["conversation"] = count

    def is_repeat(self, digest: str, name: str) -> bool:
        if (digest, name) in self._contents:
            self._account.left_out[REPEATED] += 1
            return True
        self._contents.add((digest, name))
        return False

    def note(self, key: str) -> None:
        """Count a key that means the same in every file. These all come before any `claim`."""
        self._owners[key] = _SHARED

    def claim(self, key: str, scope: str) -> str:
        """`key`, unless another file or export has it."""
        if self._owners.get(key) in (None, scope):
            self._owners[key] = scope
            return key
        # Cutting a long key to make room could make two keys one.
        if len(key) > MAX_KEY_LENGTH // 2:
            key = hashlib.sha256(key.encode()).hexdigest()
        return self.claim(scoped(key, scope), scope)

    def new_scope(self, *marks: object) -> str:
        """A short tag made from `marks`. The same marks a second time get another."""
        digest = hashlib.sha256(ascii(marks).encode()).hexdigest()
        if digest[:10] in self._scopes:
            return self.new_scope(digest, len(self._scopes))
        self._scopes.add(digest[:10])
        return digest[:10]


def scoped(name: str, scope: str) -> str:
    return f"{name[: MAX_KEY_LENGTH - len(scope) - 1]}#{scope}"
