"""Loads chat files into the backlog, for a running service to score."""

from collections import defaultdict
from collections.abc import Iterable

from redshank.readers.decoding import without_surrogates
from redshank.records import Message, Source
from redshank.service.store import audit, inbox
from redshank.service.store.database import Database, chunks
from redshank.service.store.schema import digest

_BATCH_MESSAGES = 1_000
_BATCH_CHARACTERS = 2_000_000


def load(database: Database, sourced: Iterable[tuple[Message, Source]]) -> tuple[int, int]:
    """Gives the numbers of new messages and of repeats.

    A message with no id is known by all that came before it in its conversation. So loading a
    file again, or after it has grown, doubles nothing, yet "ok" said twice is two lines.
    """
    so_far: defaultdict[str, bytes] = defaultdict(bytes)
    files: dict[int, tuple[Source, set[str]]] = {}
    batch: list[tuple[Message, bytes | None]] = []
    read = new = characters = 0

    def store() -> int:
        with database.writing() as connection:
            return inbox.receive(connection, batch, live=False)

    for found, source in sourced:
        message = _storable(found)
        key = message.conversation
        so_far[key] = digest(
            so_far[key].hex(), key, message.author, message.time or "", message.text
        )
        files.setdefault(id(source), (source, set()))[1].add(key)
        batch.append((message, inbox.identity(message) or so_far[key]))
        read += 1
        characters += len(message.text)
        if len(batch) >= _BATCH_MESSAGES or characters >= _BATCH_CHARACTERS:
            new += store()
            batch, characters = [], 0
    new += store()
    # A file's hash is known only once it has been read to its end.
    for source, keys in files.values():
        for some in chunks(list(keys)):
            with database.writing() as connection:
                inbox.add_source(connection, some, source)
    with database.writing() as connection:
        audit.record(connection, audit.COMMAND_LINE, "import", messages=new)
    return new, read - new


def _storable(message: Message) -> Message:
    """A key made from a file's name has lone surrogates if that name is not UTF-8."""
    fields = message.to_dict()
    fields |= {name: without_surrogates(v) for name, v in fields.items() if isinstance(v, str)}
    return Message(**fields)
