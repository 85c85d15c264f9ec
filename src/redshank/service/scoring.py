"""Drives the monitor over a round of jobs, so that a line that fails costs no other line."""

import logging
from collections.abc import Sequence

from redshank.accounts.sightings import Sighting, sighting_of
from redshank.chat.deciders.protocol import Step
from redshank.chat.model import ChatModel
from redshank.chat.monitor import Monitor
from redshank.chat.state import StoredState
from redshank.records import Message
from redshank.service.logs import describe
from redshank.service.store.work import ScoringJob, ScoringResult

log = logging.getLogger(__name__)

_TRIAL = ("buenos días, hoy hace un tiempo precioso por aquí", "my snap is plover", "how old is it")


class Scoring:
    """Scores rounds of jobs, keeping nothing between them: the store has each state's only copy."""

    def __init__(self, model: ChatModel, region: str) -> None:
        self.model = model
        self._region = Monitor(model, region=region).region

    def run(self, jobs: Sequence[ScoringJob]) -> list[ScoringResult]:
        """Score the jobs. Raises only if the model fails on every message, so none is at fault."""
        plain = [job for job in jobs if all(job.lines) and not job.is_poison]
        others = [job for job in jobs if not all(job.lines) or job.is_poison]
        return self._halving(plain) + [self._line_by_line(job) for job in others]

    def check(self) -> None:
        """Score a few lines, which also load all that the monitor loads on first use."""
        Monitor(self.model).observe_many(Message("check", "a", text) for text in _TRIAL)

    def _halving(self, jobs: Sequence[ScoringJob]) -> list[ScoringResult]:
        try:
            return self._together(jobs)
        except Exception:
            self.check()
        if len(jobs) == 1:
            return [self._line_by_line(jobs[0])]
        return self._halving(jobs[: len(jobs) // 2]) + self._halving(jobs[len(jobs) // 2 :])

    def _together(self, jobs: Sequence[ScoringJob]) -> list[ScoringResult]:
        monitor = Monitor(self.model, region=self._region)
        steps: dict[str, list[Step]] = {job.key: [] for job in jobs}
        sightings: dict[str, list[Sighting]] = {job.key: [] for job in jobs}
        for job in jobs:
            monitor.restore(job.state.joined(job.key, job.done))
        for step in monitor.steps(line for job in jobs for line in job.lines if line):
            steps[step.message.conversation].append(step)
            sightings[step.message.conversation].append(sighting_of(step, monitor))
        return [
            ScoringResult(
                job,
                StoredState.of(monitor.export(job.key), self.model.decider),
                monitor.assessment(job.key),
                steps[job.key],
                sightings[job.key],
            )
            for job in jobs
        ]

    def _line_by_line(self, job: ScoringJob) -> ScoringResult:
        whole = ScoringResult(job, job.state, None, [])
        for line, message in enumerate(job.lines, job.done + 1):
            if job.is_poison:
                whole.failures[line] = "Stopped the scorer"
                log.error("Line %d of conversation %d kept stopping the scorer.", line, job.id)
                continue
            one = ScoringJob(job.id, job.key, job.version, line - 1, whole.state, False, [message])
            try:
                [result] = self._together([one])
            except Exception as error:
                whole.failures[line] = type(error).__name__
                log.error("Line %d of conversation %d failed: %s", line, job.id, describe(error))
            else:
                whole.state, whole.assessment = result.state, result.assessment
                whole.steps += result.steps
                whole.sightings += result.sightings
        return whole
