"""Stores what a queue delivers, and only then tells the queue that it may move on."""

import json
import logging
import time
import zlib
from collections.abc import Mapping, Sequence
from typing import NamedTuple, Protocol

from pydantic import ValidationError

from redshank.records import Message
from redshank.service.running import Service
from redshank.service.store import inbox, receipts, room, set_aside
from redshank.service.store.schema import digest
from redshank.service.web.shapes import MAX_BODY_BYTES, MessageIn

log = logging.getLogger(__name__)

_MOST_AT_ONCE = 1_000
_BETWEEN_PRUNINGS_SECONDS = 10 * 60


class Record(NamedTuple):
    """One message as JSON, not yet checked.

    `place` tells an operator where to find it. `stamp` tells it from any other record that has
    had that place, as when a topic is made anew. Both are the same at every delivery.

    `position` rises along its `stream`, such as a partition, which drops its oldest records first.
    """

    place: str
    stamp: str
    value: bytes
    stream: str = ""
    position: int = 0


class Source(Protocol):
    """A queue that delivers a record again until it is acknowledged. One thread makes all calls."""

    name: str

    def take(self, most: int) -> Sequence[Record]:
        """The next records, after a short wait at most. A conversation's come in order."""

    def acknowledge(self) -> None:
        """All that has been taken is on disk."""

    def pause(self) -> None:
        """Fetch nothing until the next `take`. It is called repeatedly while records must wait."""

    def oldest(self) -> Mapping[str, int]:
        """For each stream that it can tell of, the first position that could still be delivered."""

    def close(self) -> None: ...


class Intake:
    """The service's task of reading one source."""

    def __init__(self, service: Service, source: Source) -> None:
        self.name = f"{source.name} intake"
        self._service, self._source = service, source
        # A queue that is far behind would otherwise keep the backlog full, and shut HTTP out.
        spare = service.options.max_backlog // 10
        self._full = service.options.max_backlog - spare
        self._at_once = min(max(spare // 2, 1), _MOST_AT_ONCE)
        self._batch: dict[receipts.Receipt, Message | set_aside.Entry] = {}
        self._to_prune: list[tuple[str, int]] = []
        self._next_pruning = 0.0

    def turn(self) -> bool:
        """Store a batch. One that has no room, or meets a fault, is kept for the next turn."""
        source = self._source
        if self._batch:
            source.pause()
        else:
            self._prune()
            self._batch = {_receipt(source, one): _read(one) for one in source.take(self._at_once)}
        if not (self._batch and self._has_room()):
            return False
        with self._service.database.writing() as connection:
            unseen = receipts.issue(connection, self._batch)
            new = [one for receipt, one in self._batch.items() if receipt.digest in unseen]
            good = [(one, inbox.identity(one)) for one in new if isinstance(one, Message)]
            bad = [one for one in new if isinstance(one, set_aside.Entry)]
            inbox.receive(connection, good)
            set_aside.add(connection, source.name, bad)
        self._batch = {}
        source.acknowledge()
        self._service.wake()
        if bad:
            log.warning("%s records set aside: %d, from %s. %s", source.name, len(bad), *bad[0])
        return True

    def close(self) -> None:
        self._source.close()

    def _prune(self) -> None:
        """Drop a few receipts of records that are gone from the queue."""
        if not self._to_prune and time.monotonic() >= self._next_pruning:
            self._next_pruning = time.monotonic() + _BETWEEN_PRUNINGS_SECONDS
            self._to_prune = list(self._source.oldest().items())
        if self._to_prune:
            name, oldest = self._to_prune.pop()
            with self._service.database.writing() as connection:
                if receipts.prune(connection, _stream(self._source, name), oldest):
                    self._to_prune.append((name, oldest))

    def _has_room(self) -> bool:
        keys = {one.conversation for one in self._batch.values() if isinstance(one, Message)}
        with self._service.database.reading() as connection:
            return not keys or room.has_room(connection, keys, self._full)


def _receipt(source: Source, record: Record) -> receipts.Receipt:
    # For a producer whose stamps are all alike. More bits could confirm a guess at erased text.
    check = zlib.crc32(record.value) & 0xFFFF
    mark = digest(source.name, record.place, record.stamp, str(check))
    return receipts.Receipt(mark, _stream(source, record.stream), record.position)


def _stream(source: Source, name: str) -> bytes:
    return digest(source.name, name)[:8]


def _read(record: Record) -> Message | set_aside.Entry:
    """Read a message as `POST /v1/messages` does, or say why not, quoting none of the record."""
    if len(record.value) > MAX_BODY_BYTES:
        return set_aside.Entry(record.place, f"It is over {MAX_BODY_BYTES // 2**20} MiB.")
    try:
        if isinstance(fields := json.loads(record.value), dict):
            return MessageIn.model_validate(fields).message()
        reason = "It is not a JSON object. Send one message in each record."
    except ValidationError as error:
        problem = error.errors(include_input=False)[0]
        reason = f"{'.'.join(map(str, problem['loc']))}: {problem['msg']}."
    except (json.JSONDecodeError, UnicodeError, RecursionError):
        reason = "It is not JSON in UTF-8." if record.value else "It is empty."
    except Exception as error:  # Whatever a record holds, it must not stop those behind it.
        reason = f"Reading it raised {type(error).__name__}."
    return set_aside.Entry(record.place, reason)
