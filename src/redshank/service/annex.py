"""Scores huge lines in a second process, which starts when the first of them comes.

One search through a million characters holds the interpreter, and so stops every other thread.
"""

import logging
import multiprocessing
import signal
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

from redshank.chat.model import ChatModel
from redshank.service.scoring import Scoring
from redshank.service.store.work import ScoringJob, ScoringResult

log = logging.getLogger(__name__)

HUGE_LINE = 100_000


class Annex:
    """Scores as `scoring` does, but huge lines in a second process, whose model `load` gives."""

    def __init__(self, scoring: Scoring, load: Callable[[], ChatModel], region: str) -> None:
        self._scoring, self._load, self._region = scoring, load, region
        self._turn = threading.Lock()
        self._process: multiprocessing.process.BaseProcess | None = None
        self._pipe: Any = None
        self._is_usable = True

    def run(self, jobs: Sequence[ScoringJob]) -> list[ScoringResult]:
        """Score the jobs. If the other process dies there are no results, as after any crash."""
        lines = (line for job in jobs if not job.is_poison for line in job.lines if line)
        if any(sum(map(len, line.wordings)) > HUGE_LINE for line in lines):
            with self._turn:
                if self._is_running():
                    try:
                        self._pipe.send(jobs)
                        results: list[ScoringResult] | None = self._pipe.recv()
                    except (EOFError, OSError):
                        log.error("The process that scores huge lines has stopped.")
                        self.close()
                        return []
                    if results is not None:
                        return results
        return self._scoring.run(jobs)

    def close(self) -> None:
        if process := self._process:
            process.kill()
            process.join()

    def _is_running(self) -> bool:
        if self._is_usable and not (self._process and self._process.is_alive()):
            self._is_usable = self._start()
            if not self._is_usable:
                log.warning("No second process could load this model, so huge lines stay here.")
                self.close()
        return self._is_usable

    def _start(self) -> bool:
        context = multiprocessing.get_context("spawn")
        self._pipe, theirs = context.Pipe()
        arguments = theirs, self._load, self._region
        process = context.Process(target=_serve, args=arguments, daemon=True)
        try:
            with theirs:
                process.start()
            self._process = process
            # The model's folder may have been replaced since the service loaded it.
            return bool(self._pipe.recv() == _identity(self._scoring.model))
        except (EOFError, OSError):
            return False


def _identity(model: ChatModel) -> tuple[object, ...]:
    return model.name, model.judge_id, model.threshold


def _serve(pipe: Any, load: Callable[[], ChatModel], region: str) -> None:
    """Score the jobs from `pipe`. It closes when the service ends, however that happens."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # An error's message may quote chat text, so none is printed.
    with suppress(Exception):
        scoring = Scoring(load(), region)
        pipe.send(_identity(scoring.model))
        while True:
            jobs, results = pipe.recv(), None
            with suppress(Exception):  # No line is at fault, and the service tries for itself.
                results = scoring.run(jobs)
            pipe.send(results)
