"""One run as the client leads it: cut, sort, and then work through the buckets."""

import hashlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, closing
from operator import add
from typing import Any

from redshank.cluster import tasks
from redshank.cluster.blocks import BUCKETS, Accounts, Cutter, contents_of, raw_block
from redshank.cluster.folder import FinishedPart, WorkFolder
from redshank.cluster.frames import frame, whole_file
from redshank.cluster.identity import identity
from redshank.cluster.jobs import ClusterJob
from redshank.cluster.pool import Pool
from redshank.readers.base import BaseReading
from redshank.readers.jsonlines import Lines
from redshank.records import Source
from redshank.scratch import Entry

LARGEST_TASK = 4 << 20
"""Bytes of input, about 25,000 messages. Only a single bucket can make a larger task."""

Progress = Callable[[], AbstractContextManager[Callable[[float], Any]]]
"""Lasts while the workers run the job, and is given each finished share of it."""


class ClusterRun:
    """Hands a reading's records to the workers. It can be that reading's `remote_parser`."""

    def __init__(self, job: ClusterJob, folder: WorkFolder, pool: Pool, progress: Progress) -> None:
        self._folder, self._pool, self._progress = folder, pool, progress
        self._setup = tasks.Setup(job, identity(job.model), folder.scratch)
        self._cutter = Cutter(folder.scratch, self._sort)
        self._sources: dict[str, tuple[int, Source]] = {}
        self._accounts: dict[int, Accounts] = {}
        self._sizes = [0] * BUCKETS
        self._weighed = 0

    def entries(
        self, reading: BaseReading[Any], records: Iterable[tuple[Any, Source]]
    ) -> Iterator[Entry]:
        """The job's entries for `records`, which come from `reading`, in no useful order."""
        self._reading = reading
        # The workers load the model meanwhile, and one that is unfit is found at once.
        for _ in range(self._pool.threads):
            self._pool.submit(None, tasks.prepare, self._setup)
        with closing(self._cutter):
            for record, source in records:
                self._cutter.add_record(self._number(source), *self._setup.job.packed(record))
            for _ in self.settle():
                pass
        if self._cutter.count:
            with self._progress() as advance:
                for part in self._parts():
                    advance(_size(self._sizes, part.buckets) / sum(self._sizes))
                    yield from part.entries()
            self._folder.is_complete = True
        self._pool.close()

    def take(self, lines: Lines, source: Source) -> None:
        self._cutter.add_lines(self._number(source), lines, len(self._reading.problems))

    def settle(self) -> Iterator[str]:
        self._cutter.end_block()
        self._wait(lambda: 0)
        added = 0
        for _, accounts in sorted(self._accounts.items()):
            for (problems_before, _), account in accounts.items():
                at = problems_before + added
                added += self._reading.account.include(account, at) - at
        self._accounts.clear()
        for number in range(self._weighed, self._cutter.count):
            sizes, conversations = contents_of(self._folder.scratch, number)
            self._sizes = list(map(add, self._sizes, sizes))
            yield from conversations
        self._weighed = self._cutter.count

    def _number(self, source: Source) -> int:
        return self._sources.setdefault(source.file, (len(self._sources), source))[0]

    def _sort(self, block: int) -> None:
        self._pool.submit(block, tasks.sort, self._setup, block)
        self._wait(lambda: 4 * self._pool.threads)

    def _wait(self, allowed: Callable[[], int]) -> None:
        while len(self._pool) > allowed():
            for block, accounts in self._pool.take():
                if block is not None:
                    self._accounts[block] = accounts
                    raw_block(self._folder.scratch, block).unlink()

    def _parts(self) -> Iterator[FinishedPart]:
        pool, setup = self._pool, self._setup
        sources = frame([(source.file, source.sha256) for _, source in self._sources.values()])
        with whole_file(setup.scratch / tasks.SOURCES) as stream:
            stream.write(sources)
        fingerprint = hashlib.sha256(self._cutter.digest.digest() + sources)
        fingerprint.update(ascii((setup.job, setup.identity)).encode())
        finished = self._folder.resume(fingerprint.hexdigest()[:32])
        waiting = plan(self._sizes, [part.buckets for part in finished], pool.threads)
        while waiting or pool or finished:
            # One task for each thread, so that none waits behind a long one while others idle.
            while waiting and len(pool) < pool.threads:
                buckets = waiting.pop()
                block_count = self._cutter.count
                pool.submit(buckets, tasks.work, setup, block_count, buckets.start, buckets.stop)
            yield from finished
            finished = [self._folder.keep(*each) for each in (pool.take() if pool else ())]


def plan(sizes: Sequence[int], done: Iterable[range], threads: int) -> list[range]:
    """Ranges that hold every bucket still to do, the largest last.

    They shrink as the work runs out, so that the threads finish together after few tasks.
    """
    finished = {bucket for buckets in done for bucket in buckets}
    left = sum(size for bucket, size in enumerate(sizes) if bucket not in finished)
    smallest = left / (32 * threads)
    ranges: list[range] = []
    start = size = 0
    for bucket, added in enumerate([*sizes, 0]):
        is_end = bucket in finished or bucket == len(sizes)
        if is_end or size + added > min(max(left / (3 * threads), smallest), LARGEST_TASK):
            if size:
                ranges.append(range(start, bucket))
            left -= size
            start, size = bucket + is_end, 0
        size += 0 if is_end else added
    return sorted(ranges, key=lambda buckets: _size(sizes, buckets))


def _size(sizes: Sequence[int], buckets: range) -> int:
    return sum(sizes[buckets.start : buckets.stop])
