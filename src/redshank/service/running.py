"""The service's own work, apart from HTTP: scoring, delivering and erasing what is due."""

import logging
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from itertools import chain
from typing import TYPE_CHECKING, Protocol

from redshank.chat.model import ChatModel
from redshank.service.annex import Annex
from redshank.service.delivery.courier import Courier, Target
from redshank.service.logs import describe
from redshank.service.scoring import Scoring
from redshank.service.store import account_cases, cases, lanes, retention, saving, work
from redshank.service.store.database import UNAVAILABLE, Database
from redshank.service.unopened import open_held_back

if TYPE_CHECKING:
    from redshank.service.oidc import Provider

log = logging.getLogger(__name__)

_POLL_SECONDS = 0.2
"""How soon work that another process has left is noticed."""
_BETWEEN_LOOKS_SECONDS = 0.05
"""An idle loop rests this long, so that it does not look for work at every message."""
_UNCALLED_SECONDS = 2
"""A side lane looks for itself this often, if nothing wakes it."""
_REBUILD_SECONDS = 24 * 60 * 60
_AFTER_A_FAULT_SECONDS = 1
_STOP_SECONDS = 5


@dataclass(frozen=True)
class Options:
    """The service's settings. A picklable `load_model` lets a second process score huge lines."""

    region: str = "US"
    shadow: bool = False
    max_backlog: int = 100_000
    targets: Sequence[Target] = ()
    load_model: Callable[[], ChatModel] | None = None
    provider: "Provider | None" = None


class Task(Protocol):
    """More work for a thread of its own. `turn` says whether there was any to do."""

    name: str

    def turn(self) -> bool: ...

    def close(self) -> None: ...


@dataclass(frozen=True)
class _Loop:
    """A thread's repeated work. After an idle turn it rests, then awaits `alarm` up to `poll`."""

    name: str
    turn: Callable[[], bool]
    least_rest: float = _BETWEEN_LOOKS_SECONDS
    poll: float = _POLL_SECONDS
    alarm: threading.Event = field(default_factory=threading.Event)
    close: Callable[[], None] | None = None


class Service:
    def __init__(self, database: Database, model: ChatModel, options: Options) -> None:
        self.database = database
        self.model = model
        self.options = options
        self.target_names = [target.name for target in options.targets]
        self.faults: set[str] = set()
        """The kinds of work whose last turn failed."""
        self.tasks: list[Task] = []
        """What `running` also does, such as reading a queue."""
        self._scoring = Scoring(model, options.region)
        self._scoring.check()
        load = options.load_model
        self._annex = Annex(self._scoring, load, options.region) if load else None
        self._round, self._few = model.round_size, model.burst_size
        self._has_expired, self._next_rebuild = False, 0.0
        self._settles_at = 0.0
        self._alarms: list[threading.Event] = []
        self._stopping = threading.Event()
        self._end_shadow()

    @property
    def is_scoring(self) -> bool:
        return not any(name.endswith("scoring") for name in self.faults.copy())

    def wake(self) -> None:
        """Tell the scorers and couriers that there may be work."""
        for alarm in self._alarms:
            alarm.set()

    def score_round(self, lane: lanes.Lane | None = None) -> bool:
        """Score some of a lane's backlog, by default the first lane's that has any. False if
        there was nothing for this thread to do."""
        if lane is None:
            return any(map(self.score_round, lanes.LANES))
        with self.database.reading() as connection:
            waiting = lanes.waiting(connection, lane, self._few, self._is_settled)
        if not waiting:
            return False
        with self.database.claiming(waiting, lane.conversations) as claimed:
            if not claimed:
                return False
            with self.database.writing() as connection:
                jobs = work.begin(connection, claimed, self._round, lane)
            try:
                results = (self._annex or self._scoring).run(jobs)
            except Exception:
                self._refund_attempt(jobs)
                raise
            try:
                self._save(results)
            except UNAVAILABLE:
                self._refund_attempt(jobs)
                raise
        if jobs:
            self.wake()  # There may be events now, or lines for another lane.
        return bool(jobs)

    def sweep(self) -> bool:
        self._end_shadow()  # Another process may have stayed in shadow mode after this one started.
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
        side = {lane: self._side_loops(lane) for lane in lanes.SIDE_LANES}
        loops = [
            *(
                _Loop("prompt scoring", partial(self.score_round, lanes.PROMPT), least_rest=0)
                for _ in range(lanes.PROMPT.threads)
            ),
            _Loop("search for other scoring", partial(self._call_side_lanes, side)),
            *(_Loop(name, courier.deliver_one) for name, courier in couriers.items()),
            *(_Loop(task.name, task.turn, close=task.close) for task in self.tasks),
            _Loop("retention", self.sweep, kept.seconds_between_sweeps, 0),
        ]
        self._settles_at = time.monotonic() + lanes.seconds_to_settle()
        self._alarms = [loop.alarm for loop in loops]
        loops += chain.from_iterable(side.values())
        threads = [threading.Thread(target=self._run, args=[loop], daemon=True) for loop in loops]
        for thread in threads:
            thread.start()
        try:
            yield
        finally:
            self._stopping.set()
            for loop in loops:
                loop.alarm.set()
            # Whatever is cut short is still in the store, and is taken up at the next start.
            deadline = time.monotonic() + _STOP_SECONDS
            for thread in threads:
                thread.join(deadline - time.monotonic())
            for courier in couriers.values():
                courier.close()
            if self._annex:
                self._annex.close()

    @property
    def _is_settled(self) -> bool:
        return time.monotonic() >= self._settles_at

    def _side_loops(self, lane: lanes.Lane) -> list[_Loop]:
        turn = partial(self.score_round, lane)
        return [
            _Loop(f"{lane.name} scoring", turn, 0, _UNCALLED_SECONDS) for _ in range(lane.threads)
        ]

    def _call_side_lanes(self, loops: Mapping[lanes.Lane, Sequence[_Loop]]) -> bool:
        """Wake the side lanes that have work. They are mostly idle, so one look serves them all."""
        with self.database.reading() as connection:
            for lane in lanes.with_work(connection, self._few, self._is_settled):
                for loop in loops[lane]:
                    loop.alarm.set()
        return False

    def _save(self, results: Sequence[work.ScoringResult]) -> None:
        """Save a round. States, marks, accounts, cases and the outbox change together or never."""
        shadow = self.options.shadow
        with self.database.writing() as connection:
            saved = saving.save(connection, results, shadow=shadow)
            for follow in (cases.follow, account_cases.follow):
                follow(connection, saved, self.model, self.target_names, shadow=shadow)

    def _end_shadow(self) -> None:
        if not self.options.shadow:
            open_held_back(self.database, self._scoring, self.target_names)

    def _refund_attempt(self, jobs: Sequence[work.ScoringJob]) -> None:
        with suppress(*UNAVAILABLE), self.database.writing() as connection:
            work.refund_attempt(connection, jobs)

    def _run(self, loop: _Loop) -> None:
        name = loop.name
        while not self._stopping.is_set():
            loop.alarm.clear()
            try:
                busy = loop.turn()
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
                self._stopping.wait(loop.least_rest)
                loop.alarm.wait(loop.poll)
        if loop.close:
            loop.close()
