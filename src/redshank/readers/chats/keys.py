"""The keys that keep conversations and authors apart."""

import hashlib
from collections.abc import Iterator
from functools import lru_cache
from typing import Protocol

from redshank.readers.account import REPEATED, Account
from redshank.readers.files import InputFile
from redshank.readers.jsonlines import Lines
from redshank.records import MAX_KEY_LENGTH, Source
from redshank.scratch import DiskDict

_SHARED = ""
"""The scope of the formats whose keys mean the same in every file."""


class RemoteParser(Protocol):
    """Parses Message JSON Lines elsewhere, so that a reading only has to cut them into lines."""

    def take(self, lines: Lines, source: Source) -> None:
        """Use up `lines`, whose messages the reading will not yield."""

    def settle(self) -> Iterator[str]:
        """Bring the account up to date, and give the conversations of all that was taken."""


class Keys:
    """The conversation keys of one reading, and the files that it has seen."""

    def __init__(self, account: Account, remote_parser: RemoteParser | None = None) -> None:
        self.remote_parser = remote_parser
        self._account = account
        self._owners: DiskDict[str] = DiskDict()
        self._contents: set[tuple[str | None, str]] = set()
        self._scopes: set[str] = set()

    def settle(self) -> None:
        """Note the conversations that were parsed elsewhere."""
        for key in self.remote_parser.settle() if self.remote_parser else ():
            self.note(key)

    def close(self) -> None:
        """Put the number of conversations in the account, and forget them."""
        with self._owners:
            if count := self._owners.count():
                self._account.found["conversation"] = count

    def is_repeat(self, file: InputFile) -> bool:
        """Whether an exact copy of `file` has been read. If so, it is counted as left out."""
        content = file.source.sha256, file.name.removeprefix(file.source.file)
        if file.disk_path and content in self._contents:
            self._account.left_out[REPEATED] += 1
            return True
        if file.disk_path:
            self._contents.add(content)
        return False

    def note(self, key: str) -> None:
        """Count a key that means the same in every file. These all come before any `claim`."""
        self._owners[key] = _SHARED

    def claim(self, key: str, scope: str) -> str:
        """Take `key` for `scope`, with a tag if another file or export has it."""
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


@lru_cache(maxsize=256)
def scoped(name: str, scope: str) -> str:
    return f"{name[: MAX_KEY_LENGTH - len(scope) - 1]}#{scope}"
