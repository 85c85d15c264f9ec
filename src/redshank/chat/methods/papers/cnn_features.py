"""The behavioural features of Preuß et al. (2021), section 4.2, kept as running totals.

They describe whatever has been added so far: a finished chat, or the start of a live one.
"""

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime, time

from redshank.chat.context.people import MAX_PEOPLE
from redshank.chat.methods.papers.cnn_text import CnnLine

_DAY = 24 * 60
_OUT_OF_ORDER = 23 * 60
"""Between times with no date, a longer gap is a message that was logged slightly early."""


@dataclass(slots=True)
class Totals:
    messages: int = 0
    questions: int = 0
    emoticons: int = 0
    words: int = 0
    positive: float = 0.0
    negative: float = 0.0
    replies: int = 0
    reply_minutes: float = 0.0
    began: bool = False
    suspicion: float = 0.0
    """An author's latest score. Of a crowd's quieter half, the least suspected goes first."""

    def add(self, line: CnnLine) -> None:
        self.messages += 1
        self.questions += line.question
        self.emoticons += line.emoticons
        self.words += line.words
        self.positive += max(line.sentiment, 0)
        self.negative += max(-line.sentiment, 0)

    def sentiment(self) -> tuple[float, float]:
        """Positive and negative strength apart, as SentiStrength gives them."""
        return _ratio(self.positive, self.messages), _ratio(self.negative, self.messages)


@dataclass(slots=True)
class Behaviour:
    """Counts how people take part. `authors` runs from the least to the most recently active."""

    chat: Totals = field(default_factory=Totals)
    authors: dict[str, Totals] = field(default_factory=dict)
    start_hour: int | None = None
    minutes: float = 0.0
    latest: tuple[float, bool] | None = None

    def add(self, line: CnnLine) -> None:
        is_reply = next(reversed(self.authors), line.author) != line.author
        own = self.authors.pop(line.author, None) or Totals(began=not self.chat.messages)
        self.authors[line.author] = own
        if len(self.authors) > MAX_PEOPLE:
            quiet = list(self.authors)[: MAX_PEOPLE // 2]
            del self.authors[min(quiet, key=lambda key: self.authors[key].suspicion)]
        own.add(line)
        self.chat.add(line)
        gap = self._advance_clock(line.time)
        if gap is not None and is_reply:
            own.replies += 1
            own.reply_minutes += gap

    def of_conversation(self, names: Sequence[str]) -> list[float]:
        return [value for name in names for value in CONVERSATION_FEATURES[name](self)]

    def of_author(self, author: str, names: Sequence[str]) -> list[float]:
        own = self.authors.get(author, Totals())
        return [value for name in names for value in AUTHOR_FEATURES[name](own, self.chat)]

    def _advance_clock(self, written: str | None) -> float | None:
        """Minutes since the last message that had a time."""
        if (parsed := _parse(written)) is None:
            return None
        clock, minute, dated = parsed
        if self.start_hour is None:
            self.start_hour = (clock.hour + (clock.minute >= 30)) % 24
        previous, self.latest = self.latest, (minute, dated)
        if previous is None or previous[1] != dated:
            return None
        gap = minute - previous[0] if dated else (minute - previous[0]) % _DAY
        if gap < 0 or (not dated and gap > _OUT_OF_ORDER):
            self.latest, gap = previous, 0.0
        self.minutes += gap
        return gap


def _parse(written: str | None) -> tuple[time, float, bool] | None:
    """The time of day, a count of minutes, and whether there was a date. PAN12 has none."""
    if written:
        with suppress(ValueError):
            moment = datetime.fromisoformat(written)
            seconds = moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
            return moment.time(), seconds / 60, True
        with suppress(ValueError):
            clock = time.fromisoformat(written)
            return clock, clock.hour * 60 + clock.minute + clock.second / 60, False
    return None


def _ratio(part: float, whole: float) -> float:
    return part / whole if whole else 0.0


def _on_the_dial(hour: int | None) -> tuple[float, float]:
    if hour is None:
        return 0.0, 0.0
    return math.cos(math.tau * hour / 24), math.sin(math.tau * hour / 24)


# Counts and times go in as logarithms, so that one huge chat cannot swamp the words.
CONVERSATION_FEATURES: dict[str, Callable[[Behaviour], Sequence[float]]] = {
    "start-time": lambda seen: _on_the_dial(seen.start_hour),
    "duration": lambda seen: [math.log1p(seen.minutes)],
    "questions": lambda seen: [_ratio(seen.chat.questions, seen.chat.messages)],
    "messages": lambda seen: [math.log1p(seen.chat.messages)],
    "sentiment": lambda seen: seen.chat.sentiment(),
}
AUTHOR_FEATURES: dict[str, Callable[[Totals, Totals], Sequence[float]]] = {
    "questions": lambda own, chat: [_ratio(own.questions, own.messages), math.log1p(own.questions)],
    "messages": lambda own, chat: [_ratio(own.messages, chat.messages)],
    "emoticons": lambda own, chat: [
        math.log1p(_ratio(own.emoticons, own.messages)),
        _ratio(own.emoticons, chat.emoticons),
    ],
    "response-time": lambda own, chat: [math.log1p(_ratio(own.reply_minutes, own.replies))],
    "initiation": lambda own, chat: [float(own.began)],
    "words": lambda own, chat: [
        math.log1p(_ratio(own.words, own.messages)),
        _ratio(own.words, chat.words),
    ],
    "sentiment": lambda own, chat: own.sentiment(),
}
