"""Follows how each conversation's score rose, so that one pass answers for every threshold."""

import math
from dataclasses import dataclass, field

from redshank.chat.deciders.protocol import Step
from redshank.chat.evidence.policy import URGENT_RISK


@dataclass(slots=True)
class Rise:
    """How a chat's score rose: `highs` has (latency, score) for each new highest score.

    Latency counts the messages that have text, from 1. A threat of exposure alerts whatever the
    threshold, so its score is infinite.
    """

    messages: int = 0
    spoken: int = 0
    highs: list[tuple[int, float]] = field(default_factory=list)

    @property
    def peak(self) -> float:
        return self.highs[-1][1] if self.highs else 0.0

    def add(self, step: Step) -> None:
        self.messages += 1
        self.spoken += bool(step.message.text.strip())
        score = math.inf if step.risk >= URGENT_RISK else float(step.score)
        if score > self.peak:
            self.highs.append((max(self.spoken, 1), score))

    def latency(self, threshold: float) -> int | None:
        """When the conversation would alert at `threshold`, if ever."""
        return next((latency for latency, score in self.highs if score >= threshold), None)
