"""What the chat formats share: the keys that keep conversations and authors apart."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import replace

from redshank.readers.account import REPEATED, Account
from redshank.readers.base import Format
from redshank.readers.files import InputFile
from redshank.readers.options import ReadOptions
from redshank.records import MAX_KEY_LENGTH, Message

UNNAMED = "\0"
"""Stands in a draft for a `conversation` or `author` that the export gives no id."""


class Keys:
    """The conversation keys of one reading, and the exports that own them."""

    def __init__(self, account: Account) -> None:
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

    def new_scope(self, digest: str) -> str:
        """A short tag for an export. The same messages under another name get another tag."""
        while digest[:10] in self._scopes:
            digest = hashlib.sha256(digest.encode()).hexdigest()
        self._scopes.add(digest[:10])
        return digest[:10]


def scoped(name: str, scope: str) -> str:
    return f"{name[: MAX_KEY_LENGTH - len(scope) - 1]}#{scope}"


class ChatFormat(Format[Message]):
    def __init__(self, options: ReadOptions, account: Account, keys: Keys) -> None:
        super().__init__(options, account)
        self.keys = keys

    def export(self, file: InputFile, drafts: Sequence[Message]) -> Iterator[Message]:
        """Give one export's messages their keys.

        A draft whose `author` is UNNAMED is known only by `author_name`. The scope is a digest
        of the messages, so it survives moving, zipping or re-encoding the file.
        """
        digest = hashlib.sha256()
        for draft in drafts:
            fields = (draft.conversation, draft.author, draft.author_name, draft.time, draft.text)
            digest.update(ascii(fields).encode())
        title = _title(file)
        if not drafts or self.keys.is_repeat(digest.hexdigest(), title):
            return
        scope = self.keys.new_scope(digest.hexdigest())
        by_name = any(draft.author == UNNAMED for draft in drafts)
        ids = {draft.author_name: draft.author for draft in drafts if draft.author != UNNAMED}
        known = set(ids.values())
        for draft in drafts:
            key = scoped(title, scope) if draft.conversation == UNNAMED else draft.conversation
            author, to = draft.author, draft.to
            if author == UNNAMED:
                author = scoped(draft.author_name or "", scope)
            if to and to not in known:
                to = ids.get(to) or (scoped(to, scope) if by_name else to)
            yield replace(draft, conversation=self.keys.claim(key, scope), author=author, to=to)


def _title(file: InputFile) -> str:
    """iOS calls every chat `_chat.txt`, and names the zip or folder after the chat instead."""
    path = file.path
    if path.stem == "_chat" and path.parent.name not in ("", ".."):
        return path.parent.name.removesuffix(".zip")
    return path.stem
