"""All that the monitor and the service know of how a model decides."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

from redshank.chat.context.lines import Line
from redshank.chat.context.passages import Passage
from redshank.chat.context.people import Pairs
from redshank.chat.evidence.conversation import Conversation
from redshank.chat.evidence.policy import Scale
from redshank.chat.judge import Judgement
from redshank.records import Contact, Message, Part


@dataclass(slots=True)
class Step:
    """What one message brought, without the cost of a whole assessment.

    A decider gives the fields up to `judgement`, and the monitor fills in the rest.
    `relayed_signs` are those of its `signs` that stand in passed-on words alone. `changed` says
    that it added a lead or a relay, or made one urgent. The conversation alerts at the first
    `score` that reaches the model's threshold, or at an urgent sign. `judgement` is None with the
    built-in model. `shown` and `passed_on` have the strength of each sign that counts as evidence,
    in the author's own words and in another's: a response to the same sign is in neither.
    `rules` names the team's rule behind each of its `signs` that has one. `mistaken` is as
    `People.note` gives it. `follows_question` says that its contacts come straight after
    one, with no invitation to use them.
    """

    message: Message
    line: int
    signs: tuple[str, ...]
    relayed_signs: tuple[str, ...]
    score: float
    changed: bool
    judgement: Judgement | None = None
    contacts: tuple[Contact, ...] = ()
    replaces: Part | None = None
    risk: float = 0.0
    new_alert: bool = False
    shown: Mapping[str, float] = field(default_factory=dict, kw_only=True)
    passed_on: Mapping[str, float] = field(default_factory=dict, kw_only=True)
    rules: Mapping[str, str] = field(default_factory=dict, kw_only=True)
    mistaken: Pairs = field(default=(), kw_only=True)
    follows_question: bool = field(default=False, kw_only=True)

    @property
    def escalated(self) -> bool:
        return self.changed and not self.new_alert


class Follower(Protocol):
    """A decider at work on one conversation, with whatever it remembers beside the evidence."""

    def decide(self, chat: Conversation, line: Line) -> Step: ...

    def to_dict(self) -> dict[str, Any]:
        """Ready for JSON. It may be thrown away, at the cost of context."""
        ...


class Decider(Protocol):
    """Turns lines into alerts. It holds no conversation's state, so monitors can share one."""

    @property
    def languages(self) -> Sequence[str]:
        """The languages in which it can raise an alert."""
        ...

    @property
    def scale(self) -> Scale:
        """The thresholds that it can be given."""
        ...

    @property
    def remembers_text(self) -> bool:
        """Whether what a follower saves may hold chat text."""
        ...

    def prepare(self, passages: Iterable[Passage]) -> None:
        """Do the work that needs no conversation's state, for a batch."""
        ...

    def follow(self, saved: Mapping[str, Any]) -> Follower:
        """A follower that goes on from its `to_dict`, or starts anew if that was another model's.
        Raises ValueError if it is damaged."""
        ...


def marks_of(
    own: Collection[str], relayed: Collection[str]
) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """All of a line's marks, and those that stand in passed-on words alone."""
    if not relayed:
        return tuple(sorted(own)) if own else (), ()
    return tuple(sorted({*own, *relayed})), tuple(sorted({*relayed}.difference(own)))
