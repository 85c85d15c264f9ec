"""A sample of a user's chats as a model scores them, and how many of them come in a day."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Set
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Self

import numpy as np

from redshank.accounts.peaks import Peaks
from redshank.accounts.rule import rule_for
from redshank.accounts.sightings import sighting_of
from redshank.chat.model import ChatModel
from redshank.chat.monitor import Monitor
from redshank.evaluate.score_history import Rise
from redshank.evaluate.splicing import Sample
from redshank.records import Message

_DAY_SECONDS = 24 * 60 * 60
_LEAST_DAYS = 0.75
"""A few hours of traffic say little about the rest of the day."""
_LEAST_DATED = 0.9
_QUIET, _STRAY = 0.2, 0.02
"""Shares of a usual day's chats. A day with fewer than the first must see the second end."""


@dataclass(slots=True)
class _Day:
    chats: int = 0
    first: float = math.inf
    last: float = -math.inf


@dataclass
class Period:
    """When a sample's messages were sent."""

    _latest: dict[str, int] = field(default_factory=dict)
    _days: defaultdict[int, _Day] = field(default_factory=lambda: defaultdict(_Day))

    def days(self, chats: int) -> float | None:
        """How long so many `chats` took to come in, or None if their times do not say.

        A quiet day on which hardly any chat ends does not count, so that neither a stray date in
        1970 nor a few chats' long histories can loosen a budget.
        """
        if not self._days or len(self._latest) < _LEAST_DATED * chats:
            return None
        counts = [day.chats for day in self._days.values()]
        usual = np.quantile(counts, 0.5, weights=counts, method="inverted_cdf")
        ended = Counter(self._latest.values())
        busy = [
            day
            for date, day in self._days.items()
            if day.chats >= _QUIET * usual or ended[date] >= _STRAY * usual
        ]
        span = (max(day.last for day in busy) - min(day.first for day in busy)) / _DAY_SECONDS
        return min(span, len(busy)) if span >= _LEAST_DAYS else None

    def add(self, message: Message) -> None:
        try:
            moment = datetime.fromisoformat(message.time or "")
        except ValueError:
            return
        seconds = moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
        day = self._days[date := moment.toordinal()]
        day.first, day.last = min(day.first, seconds), max(day.last, seconds)
        day.chats += self._latest.get(message.conversation) != date
        self._latest[message.conversation] = date


@dataclass
class Traffic:
    """A sample's scores and dates, and a few of its chats. Those in `positive` are not ordinary."""

    accounts: Peaks
    sample: Sample = field(default_factory=Sample)
    languages: dict[str, str] = field(default_factory=dict)
    rises: defaultdict[str, Rise] = field(default_factory=lambda: defaultdict(Rise))
    positive: set[str] = field(default_factory=set)
    not_assessed: set[str] = field(default_factory=set)
    _period: Period = field(default_factory=Period)

    @classmethod
    def of(cls, messages: Iterable[Message], model: ChatModel) -> Self:
        traffic, monitor = cls(Peaks(rule_for(model.signs))), Monitor(model)
        for step in monitor.steps(messages):
            message = step.message
            traffic.rises[message.conversation].add(step)
            traffic.accounts.add(message.conversation, sighting_of(step, monitor))
            traffic.sample.add(message, step.line)
            traffic._period.add(message)
            if message.conversation_label or message.author_label:
                traffic.positive.add(message.conversation)
        traffic.not_assessed = {
            key for key in traffic.rises if not monitor.assessment(key).assessed
        }
        for key in traffic.sample.chats:
            for code in monitor.assessment(key).languages[:1]:
                traffic.languages[key] = code
        return traffic

    def account_peaks(self, ordinary: Set[str]) -> list[float]:
        """The highest score of each account that wrote in `ordinary` chats alone."""
        chats = self.accounts.presences
        return [
            peak for key, peak in self.accounts.highest.items() if chats[key].keys() <= ordinary
        ]

    @property
    def days(self) -> float | None:
        return self._period.days(len(self.rises))
