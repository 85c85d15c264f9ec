"""The service's own work, apart from HTTP: scoring, delivering and erasing what is due."""

import logging
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass

from redshank.chat.model import ChatModel
from redshank.service.delivery.courier import Courier, Target
from redshank.service.logs import describe
from redshank.service.scoring import Scoring
from redshank.service.store import cases, retention, saving, work
from redshank.service.store.database import UNAVAILABLE, Database

log = logging.getLogger(__name__)

_ROUND, _TRAINED_ROUND = 2_000, 400
"""Messages scored at once under a backlog. A trained model is slower, and alerts must not wait."""
_POLL_SECONDS = 0.2
"""How soon work that another process has left is noticed."""
_REBUILD_SECONDS = 24 * 60 * 60
_AFTER_A_FAULT_SECONDS = 1


@dataclass(frozen=True)
class Options:
    region: str = "US"
    shadow: bool = False
    max_backlog: int = 100_000
    targets: Sequence[Target] = ()


class Service:
    def __init__(self, database: Database, model: ChatModel, options: Options) -> None:
        self.database = database
        self.model = model
        self.options = options
        self.target_names = [target.name for target in options.targets]
        self.faults: set[str] = set()
        """The kinds of work whose last turn failed."""
        self._scoring = Scoring(model, options.region)
        self._scoring.check()
        self._round = _TRAINED_ROUND if model.judge else _ROUND
        self._has_expired, self._next_rebuild = False, 0.0
        self._arrived = threading.Event()
        self._stopping = threading.Event()

    def wake(self) -> None:
        self._arrived.set()

    def score_round(self) -> bool:
        """Score some of the backlog. False if there was nothing for this process to do."""
        with self.database.reading() as connection:
            waiting = work.waiting(connection)
        if not waiting:
            return False
        with self.database.claiming(waiting, work.ROUND_CONVERSATIONS) as claimed:
            if not claimed:
                return False
            with self.database.writing() as connection:
                jobs = work.begin(connection, claimed, self._round)
            try:
                results = self._scoring.run(jobs)
            except Exception:
                self._pardon(jobs)
                raise
            try:
                self._save(results)
            except UNAVAILABLE:
                self._pardon(jobs)
                raise
        return bool(jobs)

    def sweep(self) -> bool:
        self._has_expired |= retention.sweep(self.database, stopping=self._stopping.is_set) > 0
        is_due = self._has_expired and time.time() >= self._next_rebuild
        rebuild = is_due and self.database.is_quick_to_rebuild()
        self.database.purge(rebuild=rebuild)
        if rebuild:
            self._has_expired, self._next_rebuild = False, time.time() + _REBUILD_SECONDS
        return False

    @contextmanager
    def running(self) -> Iterator[None]:
        with self.database.reading() as connection:
            kept = retention.current(connection)
        couriers = {target.name: Courier(self.database, target) for target in self.options.targets}
        loops = [
            ("scoring", self.score_round, _POLL_SECONDS, self._arrived),
            ("retention", self.sweep, kept.seconds_between_sweeps, self._stopping),
            *(
                (name, one.deliver_one, _POLL_SECONDS, self._stopping)
                for name, one in couriers.items()
            ),
        ]
        threads = [threading.Thread(target=self._loop, args=loop, daemon=True) for loop in loops]
        for thread in threads:
            thread.start()
        try:
            yield
        finally:
            self._stopping.set()
            self._arrived.set()
            # Whatever is cut short is still in the store, and is taken up at the next start.
            for thread in threads:
                thread.join(timeout=5)
            for courier in couriers.values():
                courier.close()

    def _save(self, results: Sequence[work.Result]) -> None:
        """States, marks, cases and the outbox change together or not at all."""
        shadow = self.options.shadow
        with self.database.writing() as connection:
            saved = saving.save(connection, results, shadow=shadow)
            cases.follow(connection, saved, self.model.name, self.target_names, shadow=shadow)

    def _pardon(self, jobs: Sequence[work.Job]) -> None:
        with suppress(*UNAVAILABLE), self.database.writing() as connection:
            work.pardon(connection, jobs)

    def _loop(
        self, name: str, turn: Callable[[], bool], rest: float, alarm: threading.Event
    ) -> None:
        while not self._stopping.is_set():
            if alarm is self._arrived:
                alarm.clear()
            try:
                busy = turn()
            except Exception as error:
                if name not in self.faults:
                    log.error("The %s has failed, and will keep trying: %s", name, describe(error))
                self.faults.add(name)
                self._stopping.wait(_AFTER_A_FAULT_SECONDS)
                continue
            if name in self.faults:
                log.warning("The %s is working again.", name)
                self.faults.discard(name)
            if not busy:
                alarm.wait(rest)
