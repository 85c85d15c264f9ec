"""Loads chat files into the backlog, for a running service to score."""

import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby
from typing import Any, TypeVar

from sqlalchemy import Connection

from redshank.readers import Reading
from redshank.readers.base import Format
from redshank.readers.decoding import without_surrogates
from redshank.readers.files import InputFile
from redshank.readers.scratch import Shelf
from redshank.records import Message, Source
from redshank.service.copies import Comparison
from redshank.service.store import audit, hashes, imported, inbox
from redshank.service.store.database import Database, chunks

Item = TypeVar("Item")

_BATCH_MESSAGES = 1_000
_BATCH_CHARACTERS = 2_000_000
_CANDIDATES = 8
"""Stored conversations that an imported one is compared with: those that share the most lines."""


class ImportReading(Reading):
    """Says which messages are streamed. Only those have keys and ids that hold in every file."""

    is_streaming = False

    def _read(
        self, file: InputFile, formats: Sequence[Format[Message]]
    ) -> Iterator[tuple[Message, Source]]:
        self.is_streaming = True
        try:
            yield from super()._read(file, formats)
        finally:
            self.is_streaming = False


def load(database: Database, sourced: Iterable[tuple[Message, Source, bool]]) -> tuple[int, int]:
    """Takes each message with its source and whether it was streamed. Gives the numbers of new
    messages and of repeats.

    A streamed conversation with ids is stored as if it had been sent to the API. Any other waits
    until all is read, to be compared with the copies of it that the service has.
    """
    with Shelf[dict[str, Any]]() as shelf:
        work = _Import(database, shelf)
        for batch in _batches(work.with_ids(sourced), lambda item: item[:1]):
            with database.writing() as connection:
                work.new += inbox.receive(connection, batch, live=False)
        for copies in _batches(work.shelved(), lambda copy: copy):
            work.merge(copies)
    # A file's hash is known only once it has been read to its end.
    for source, keys in work.files.values():
        for some in chunks(list({work.moved.get(key, key) for key in keys})):
            with database.writing() as connection:
                inbox.add_source(connection, some, source)
    with database.writing() as connection:
        audit.record(connection, audit.COMMAND_LINE, "import", messages=work.new)
    return work.new, work.read - work.new


class _Import:
    """`moved` has the stored key of each conversation that turned out to be another's copy."""

    def __init__(self, database: Database, shelf: Shelf[dict[str, Any]]) -> None:
        self.read = self.new = 0
        self.files: dict[int, tuple[Source, set[str]]] = {}
        self.moved: dict[str, str] = {}
        self._database, self._shelf, self._now = database, shelf, time.time()
        self._shelved: dict[str, int] = {}
        self._streamed: set[str] = set()
        self._tags: Counter[str | None] = Counter()

    def with_ids(
        self, sourced: Iterable[tuple[Message, Source, bool]]
    ) -> Iterator[tuple[Message, bytes]]:
        """The messages that can be stored at once, with their identities. The rest are shelved."""
        so_far: defaultdict[str, bytes] = defaultdict(bytes)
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
                with_id[key] = source
                message = Message(**fields)
                so_far[key] = inbox.chained(so_far[key], message)
                yield message, inbox.identity(message) or so_far[key]
                continue
            if key not in self._shelved:
                self._shelved[key] = len(self._shelved)
                self._tags[hashes.tag_of(key)] += 1
                if is_streamed:
                    self._streamed.add(key)
            self._shelf.add((self._shelved[key],), fields)

    def shelved(self) -> Iterator[list[Message]]:
        for _, rows in groupby(self._shelf, lambda fields: fields["conversation"]):
            yield [Message(**fields) for fields in rows]

    def merge(self, copies: Sequence[list[Message]]) -> None:
        marks = [set(map(inbox.fingerprint, copy)) for copy in copies]
        with self._database.reading() as connection:
            stored = imported.existing(connection, [copy[0].conversation for copy in copies])
            holders = imported.holders(connection, set().union(*marks), self._now)
            planned: list[inbox.Planned] = []
            for copy, own in zip(copies, marks, strict=True):
                shared = Counter(key for mark in own for key in holders.get(mark, ()))
                best = self._home(connection, copy, copy[0].conversation in stored, shared)
                if best.key != copy[0].conversation:
                    self.moved[copy[0].conversation] = best.key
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
    """A key made from a file's name has lone surrogates if that name is not UTF-8."""
    fields = message.to_dict()
    fields |= {name: without_surrogates(v) for name, v in fields.items() if isinstance(v, str)}
    if message.earlier:
        fields["earlier"] = tuple(map(without_surrogates, message.earlier))
    return fields
