"""The keys that keep conversations and authors apart."""

import hashlib
from collections.abc import Callable
from typing import TYPE_CHECKING

from redshank.readers.account import REPEATED, Account
from redshank.records import MAX_KEY_LENGTH

if TYPE_CHECKING:
    from redshank.readers.chats.gaps import Gap
    from redshank.readers.chats.store import Store


class Keys:
    """What the formats of one reading share: its conversation keys, and the store of exports."""

    def __init__(self, account: Account, on_gap: "Callable[[Gap], None] | None" = None) -> None:
        self.on_gap = on_gap
        self.store: Store | None = None
        self._account = account
        self._owners: dict[str, str | None] = {}
        self._contents: set[tuple[str, str]] = set()
        self._scopes: set[str] = set()

    def is_repeat(self, digest: str, name: str) -> bool:
        if (digest, name) in self._contents:
            self._account.left_out[REPEATED] += 1
            return True
        self._contents.add((digest, name))
        return False

    def claim(self, key: str, scope: str | None = None) -> str:
        """`key`, unless another export has it. Message JSON Lines files share the scope None."""
        if key not in self._owners:
            self._owners[key] = scope
            self._account.found["conversation"] += 1
        if self._owners[key] == scope:
            return key
        # Cutting a long key to make room could make two keys one.
        if len(key) > MAX_KEY_LENGTH // 2:
            key = hashlib.sha256(key.encode()).hexdigest()
        return self.claim(scoped(key, scope or "jsonl"), scope)

    def new_scope(self, *marks: object) -> str:
        """A short tag made from `marks`. The same marks a second time get another."""
        digest = hashlib.sha256(ascii(marks).encode()).hexdigest()
        if digest[:10] in self._scopes:
            return self.new_scope(digest, len(self._scopes))
        self._scopes.add(digest[:10])
        return digest[:10]


def scoped(name: str, scope: str) -> str:
    return f"{name[: MAX_KEY_LENGTH - len(scope) - 1]}#{scope}"
