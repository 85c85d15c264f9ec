"""What the monitor asks of a model that a user has trained. `methods/` has one for each method."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

from redshank.chat.context.current import Context
from redshank.chat.signs.scorer import LineScores
from redshank.records import Message


@dataclass(frozen=True, slots=True)
class Judgement:
    """A model's view after one more message. Every score runs from 0 to 1.

    `conversation` is compared with the model's threshold. `authors` has the authors whose score
    this message changed, and `labels` the line labels that passed their own thresholds.
    """

    conversation: float
    authors: Mapping[str, float] = field(default_factory=dict)
    labels: Mapping[str, float] = field(default_factory=dict)


class Memory(Protocol):
    """A judge's bounded state for one conversation. It may hold text, and may be thrown away."""

    def step(self, message: Message, encoded: Any, context: Context) -> Judgement:
        """Read `message`, with what `Judge.encode` gave for it and the chat's `context` so far."""
        ...

    def to_dict(self) -> dict[str, Any]:
        """Ready for JSON, and exact: a resumed memory gives the same judgements."""
        ...


class Judge(Protocol):
    """A trained model, which scores a conversation a message at a time."""

    steps: int | None
    """Into how many even steps its scores fall, or None if they are smooth."""
    labels: Sequence[str]
    """The line labels that it can give. With none, lines keep the built-in signs."""
    remembers_text: bool
    """Whether its memory may hold chat text, or something that gives it away."""
    signs_level: float | None
    """Its score that answers to the signs' threshold, or None if they raise only urgent alerts."""

    def encode(self, messages: Sequence[Message], signs: Sequence[LineScores]) -> Sequence[Any]:
        """The work that needs no memory, for a batch. No result depends on its neighbours."""
        ...

    def memory(self, saved: Mapping[str, Any] | None = None) -> Memory:
        """A new memory, or one from `to_dict`. Raises ValueError if that is damaged."""
        ...
