"""What a `stream` model sees of a message besides its vector: wording, signs and behaviour."""

import math
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import pairwise
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from redshank.chat.context.people import MAX_PEOPLE
from redshank.chat.evidence.patterns import ClearestLine
from redshank.chat.evidence.policy import Policy
from redshank.chat.signs.scorer import LineScores
from redshank.records import Message, unix_seconds
from redshank.text import fold

Floats = NDArray[np.float32]

TRAIT_GROUPS = ("signs", "behaviour", "speaker")
"""The groups in a row of traits, in order. Its first column is the author's sign score."""

BUCKETS = 2**20
"""Few enough that any bucket could stand for countless words."""
PIECE = 4
LONGEST_WORD = 20
TOKEN = re.compile(r"\w+(?:'\w+)?|[!-/:-@]")
PICTURE = re.compile(r"[^\w\s\x00-\u2100]")
DIGIT = re.compile(r"\d")
_USUAL_SIZE = math.log1p(40)


def trait_groups(width: int) -> list[str]:
    """The group of each column in a row of traits, whose `width` depends on its model's signs."""
    rest = ["behaviour"] * 14 + ["speaker"] * 6
    return ["signs"] * (width - len(rest)) + rest


def _bucket(gram: str) -> int:
    return crc32(gram.encode(errors="replace")) % BUCKETS


@lru_cache(maxsize=50_000)
def _pieces(word: str) -> tuple[int, ...]:
    edged = f"<{word}>"
    return tuple(_bucket(f"#{edged[at : at + PIECE]}") for at in range(len(edged) - PIECE + 1))


def gram_counts(text: str, plain_text: str) -> Counter[int]:
    """Hashed words, pairs of words, pieces of words and emoji."""
    # Without accents, since people type a word both ways.
    words = [word[:LONGEST_WORD] for word in TOKEN.findall(fold(plain_text).text)]
    # Longer numbers identify people, and their length says all that matters.
    words = [DIGIT.sub("0", word) if len(word) > 2 else word for word in words]

    def buckets() -> Iterator[int]:
        yield from map(_bucket, (*words, *PICTURE.findall(text)))
        yield from (_bucket(f"{one} {two}") for one, two in pairwise(("^", *words, "$")))
        for word in words:
            yield from _pieces(word)

    return Counter(buckets())


@dataclass(frozen=True)
class Vocabulary:
    """The sorted buckets that a model knows, and how rare each one is."""

    buckets: NDArray[np.int32]
    rarity: Floats

    def weigh(self, counts: Counter[int]) -> tuple[NDArray[np.intp], Floats]:
        """Positions in the vocabulary, and TF-IDF weights with a length of 1."""
        found = np.fromiter(counts, np.int32, len(counts))
        rows = np.searchsorted(self.buckets, found)
        known = rows < len(self.buckets)
        known[known] = self.buckets[rows[known]] == found[known]
        times = np.fromiter(counts.values(), np.float32, len(counts))[known]
        weights = (1 + np.log(times)) * self.rarity[rows[known]]
        return rows[known], weights / max(float(np.linalg.norm(weights)), 1e-6)


@dataclass(slots=True)
class Speaker:
    """One author's habits. `line` is their latest, `size` the sum of their messages' log lengths,
    `peak` their highest score, and `signs` the strength of their clearest line for each sign."""

    line: int = 0
    messages: int = 0
    questions: int = 0
    size: float = 0.0
    peak: float = 0.0
    signs: dict[str, float] = field(default_factory=dict)

    @property
    def usual_size(self) -> float:
        return (self.size + _USUAL_SIZE) / (self.messages + 1)

    @property
    def asking(self) -> float:
        return self.questions / (self.messages + 2)

    @property
    def standing(self) -> tuple[int, float, int]:
        """Of a crowd's quieter half, whoever has the least against them is forgotten first."""
        return len(self.signs), round(self.peak, 2), self.line

    def sign_score(self, policy: Policy) -> float:
        """1 where the built-in policy would alert."""
        seen = {sign: ClearestLine(self.signs[sign], self.line) for sign in sorted(self.signs)}
        return policy.score(seen) / policy.threshold


@dataclass(slots=True)
class Habits:
    """How a chat has gone so far. `latest` spoke last, and `before` last before them."""

    messages: int = 0
    run: int = 0
    opener: str | None = None
    latest: str | None = None
    before: str | None = None
    time: float | None = None
    speakers: dict[str, Speaker] = field(default_factory=dict)

    def step(
        self, message: Message, scores: LineScores, policy: Policy
    ) -> tuple[Floats, str | None]:
        """The message's traits, and whoever had to be forgotten to make room for its author."""
        forgotten = None
        if message.author not in self.speakers and len(self.speakers) >= MAX_PEOPLE:
            by_silence = sorted(self.speakers, key=lambda key: self.speakers[key].line)
            quiet = by_silence[: MAX_PEOPLE // 2]
            forgotten = min(quiet, key=lambda key: self.speakers[key].standing)
            del self.speakers[forgotten]
        self.messages += 1
        self.opener = self.opener or message.author
        if message.author != self.latest:
            self.before, self.latest, self.run = self.latest, message.author, 0
        self.run += 1
        author = self.speakers.setdefault(message.author, Speaker())
        author.line = self.messages
        author.messages += 1
        other = self.speakers.get(message.to or self.before or "", Speaker())
        traits = (
            *self._signs(scores, author, other, policy),
            *self._behaviour(message, author, other),
            self.run > 1,
            math.log(min(self.run, 20)),
            message.author == self.opener,
            author.messages == 1,
            (author.messages + 1) / (author.messages + other.messages + 2),
            len(self.speakers) > 2,
        )
        return np.array(traits, dtype=np.float32), forgotten

    def _signs(
        self, scores: LineScores, author: Speaker, other: Speaker, policy: Policy
    ) -> list[float]:
        for sign, strength in scores.signs.items():
            author.signs[sign] = max(author.signs.get(sign, 0), strength)
        return [
            author.sign_score(policy),
            other.sign_score(policy),
            scores.top_urgency,
            scores.retelling,
            *(held.get(s, 0) for held in (scores.signs, author.signs) for s in policy.weights),
        ]

    def _behaviour(self, message: Message, author: Speaker, other: Speaker) -> list[float]:
        text = message.text.strip()
        size = math.log1p(min(len(text), 2_000))
        author.size += size
        author.questions += "?" in text
        now, pause = unix_seconds(message.time), 0.0
        if now is not None:
            pause = 0.0 if self.time is None else min(max(now - self.time, 0), 1e6)
            self.time = now
        return [
            size,
            min(len(text), 600) / 150,
            "?" in text,
            "!" in text,
            bool(DIGIT.search(text)),
            bool(PICTURE.search(text)),
            text[:1].isupper(),
            author.usual_size,
            other.usual_size,
            author.asking,
            other.asking,
            math.log(min(self.messages, 300)),
            1 / self.messages,
            math.log1p(pause / 60),
        ]
