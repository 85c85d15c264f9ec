"""Loads chat files into the backlog, for a running service to score."""

import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby
from operator import itemgetter
from typing import Any, TypeVar

from sqlalchemy import Connection

from redshank.readers import Reading
from redshank.readers.account import Account
from redshank.readers.chats.keys import Keys
from redshank.readers.decoding import without_surrogates
from redshank.records import Message, Source
from redshank.scratch import Shelf
from redshank.service.copies import Comparison
from redshank.service.store import audit, hashes, imported, inbox
from redshank.service.store.database import Database, chunks

Item = TypeVar("Item")
_Shelved = tuple[int, str, dict[str, Any]]
"""A message's turn, the key that it was read with, and its fields."""

_BATCH_MESSAGES = 1_000
_BATCH_CHARACTERS = 2_000_000
_CANDIDATES = 8
"""Stored conversations that an imported one is compared with: those that share the most lines."""


class ImportKeys(Keys):
    """Lets files that may hold one chat be stored in turns, as separate commands would store them.

    A reading renames a key that another file has. `claims` has, by the new key, the file's own key
    and that file's turn.
    """

    def __init__(self, account: Account) -> None:
        super().__init__(account)
        self.claims: dict[str, tuple[str, int]] = {}
        self._turns: defaultdict[str, dict[object, int]] = defaultdict(dict)

    def claim(self, key: str, scope: str) -> str:
        turn = self.turn(key, scope)
        claimed = super().claim(key, scope)
        self.claims[without_surrogates(claimed)] = without_surrogates(key), turn
        return claimed

    def turn(self, key: str, file: object) -> int:
        """The file's place, from 1, among those that have a conversation with this title."""
        turns = self._turns[hashes.title_of(key)]
        return turns.setdefault(file, len(turns) + 1)


class ImportReading(Reading):
    """A reading whose `keys` remember which file claimed each conversation."""

    def new_keys(self) -> ImportKeys:
        self.keys = ImportKeys(self.account)
        return self.keys


def load(
    database: Database, sourced: Iterable[tuple[Message, Source, bool]], keys: ImportKeys
) -> tuple[int, int]:
    """Store messages, each given with its source and whether it was streamed. Gives the numbers of
    new messages and of repeats.

    A streamed conversation with ids is stored as if it had been sent to the API. Any other waits
    until all is read, to be compared with the copies of it that the service has.
    """
    with Shelf[_Shelved](width=2) as shelf:
        work = _Import(database, shelf, keys)
        for batch in _batches(work.with_ids(sourced), lambda item: item[:1]):
            with database.writing() as connection:
                work.new += inbox.receive(connection, batch, live=False)
        work.merge_shelved()
    # A file's hash is known only once it has been read to its end.
    for source, read in work.files.values():
        for some in chunks(list({work.moved.get(key, key) for key in read})):
            with database.writing() as connection:
                inbox.add_source(connection, some, source)
    with database.writing() as connection:
        audit.record(connection, audit.COMMAND_LINE, "import", messages=work.new)
    return work.new, work.read - work.new


class _Import:
    """One import's progress. `moved` maps a shelved chat's key, as read, to its stored key."""

    def __init__(self, database: Database, shelf: Shelf[_Shelved], keys: ImportKeys) -> None:
        self.read = self.new = 0
        self.files: dict[int, tuple[Source, set[str]]] = {}
        self.moved: dict[str, str] = {}
        self._database, self._shelf, self._now = database, shelf, time.time()
        self._keys = keys
        self._shelved: dict[str, tuple[int, int]] = {}
        self._streamed: set[str] = set()
        self._tags: Counter[str | None] = Counter()

    def with_ids(
        self, sourced: Iterable[tuple[Message, Source, bool]]
    ) -> Iterator[tuple[Message, bytes]]:
        """The messages that can be stored at once, with their identities. The rest are shelved."""
        so_far: dict[str, bytes] = {}
        with_id: dict[str, Source] = {}
        for found, source, is_streamed in sourced:
            fields = _storable(found)
            key = fields["conversation"]
            self.read += 1
            self.files.setdefault(id(source), (source, set()))[1].add(key)
            if (
                is_streamed
                and key not in self._shelved
                and (found.id or with_id.get(key) is source)
            ):
                if with_id.get(key) is not source:
                    with_id[key], so_far[key] = source, b""
                message = Message(**fields)
                so_far[key] = inbox.chained(so_far[key], message)
                yield message, inbox.identity(message) or so_far[key]
                continue
            given, turn = self._keys.claims.get(key, (key, 0))
            if key not in self._shelved:
                # The reading has compared the copies that have times, and knows more about them.
                is_settled = given == key and hashes.moment(found.time)
                self._shelved[key] = 0 if is_settled else turn, len(self._shelved)
                self._tags[hashes.tag_of(given)] += 1
            turn, number = self._shelved[key]
            if is_streamed:
                self._streamed.add(key)
                turn = self._keys.turn(key, id(source))
            self._shelf.add((turn, number), (turn, key, fields | {"conversation": given}))

    def merge_shelved(self) -> None:
        """Store the shelved chats turn by turn. Each is compared with the turns before it, and is
        known by its time of arrival."""
        for _, rows in groupby(self._shelf, itemgetter(0)):
            self._now = max(time.time(), self._now + 0.001)
            by_key = groupby(rows, itemgetter(1))
            copies = ((key, [Message(**row[2]) for row in own]) for key, own in by_key)
            for batch in _batches(copies, itemgetter(1)):
                self._merge(dict(batch))

    def _merge(self, by_key: dict[str, list[Message]]) -> None:
        copies = by_key.values()
        marks = [set(map(inbox.fingerprint, copy)) for copy in copies]
        with self._database.reading() as connection:
            stored = imported.existing(connection, [copy[0].conversation for copy in copies])
            holders = imported.holders(connection, set().union(*marks), self._now)
            planned: list[inbox.Planned] = []
            for (read, copy), own in zip(by_key.items(), marks, strict=True):
                shared = Counter(key for mark in own for key in holders.get(mark, ()))
                best = self._home(connection, copy, copy[0].conversation in stored, shared)
                self.moved[read] = best.key
                planned += best.plan()
        for batch in _batches(planned, lambda one: one[:1]):
            with self._database.writing() as connection:
                self.new += inbox.merge(connection, batch, self._now)

    def _home(
        self, connection: Connection, copy: list[Message], is_stored: bool, shared: Counter[str]
    ) -> Comparison:
        """The copy beside the conversation that it belongs in, which may be a new one."""

        def beside(key: str) -> Comparison:
            return Comparison(copy, key, imported.lines(connection, key))

        key = copy[0].conversation
        own = beside(key) if is_stored else Comparison(copy, key, [])
        if key in self._streamed or len(own.same) == len(copy):
            return own
        others = (beside(other) for other, _ in shared.most_common(_CANDIDATES) if other != key)
        best = max([own, *filter(Comparison.is_one_chat, others)], key=lambda one: len(one.same))
        # An app's own id for a chat gives its tag, whatever the chat is called on each phone.
        if best.stored or not (tag := hashes.tag_of(key)) or self._tags[tag] > 1:
            return best
        namesakes = imported.tagged(connection, tag)
        if len(namesakes) != 1:
            return best
        # Without an id the tag comes from the lines, which two people may both have been sent.
        namesake = beside(namesakes[0])
        return namesake if len(namesake.same) < len(copy) else best


def _batches(
    items: Iterable[Item], messages_of: Callable[[Item], Sequence[Message]]
) -> Iterator[list[Item]]:
    batch: list[Item] = []
    count = characters = 0
    for item in items:
        batch.append(item)
        for message in messages_of(item):
            count, characters = count + 1, characters + sum(map(len, message.wordings))
        if count >= _BATCH_MESSAGES or characters >= _BATCH_CHARACTERS:
            yield batch
            batch, count, characters = [], 0, 0
    if batch:
        yield batch


def _storable(message: Message) -> dict[str, Any]:
    """A message's fields without lone surrogates, which a file name that is not UTF-8 brings."""
    fields = message.to_dict()
    fields |= {name: without_surrogates(v) for name, v in fields.items() if isinstance(v, str)}
    if message.earlier:
        fields["earlier"] = tuple(map(without_surrogates, message.earlier))
    return fields
