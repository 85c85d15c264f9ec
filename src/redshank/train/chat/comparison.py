"""Sets a trained model's errors beside the built-in model's, on chats that it did not learn."""

from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from redshank.errors import RedshankError
from redshank.train.chat.outcomes import Outcome

MARGIN = 0.02
"""A model is worse if it errs on this share more of any group."""


class WorseModelError(RedshankError):
    """Training gave a model that is worse than the built-in one, so nothing was written."""


class Group(NamedTuple):
    """Chats of one kind: what an `error` on them is called, and the data that would mend it."""

    error: str
    should_alert: bool
    remedy: str


_MORE_POSITIVES = (
    "more escalated chats, and labels that agree: chats with the same sign lines as the dismissed "
    "ones cannot be told from them. To have fewer alerts of every kind, use `redshank calibrate`"
)
_MORE_INNOCENT = "chats with one or two innocent signs, labelled 0"
_MORE_ORDINARY = "a few hundred ordinary chats that never alerted, labelled 0"
NEGATIVES = Group("false alarms in held-out negative chats", False, _MORE_ORDINARY)
POSITIVES = Group("misses in held-out positive chats", True, _MORE_POSITIVES)
INNOCENT = (
    Group("false alarms in ordinary talk of our own", False, _MORE_ORDINARY),
    Group("false alarms with one innocent sign put in", False, _MORE_INNOCENT),
    Group("false alarms with two innocent signs put in", False, _MORE_INNOCENT),
)
"""By the number of signs."""
PATTERNS = Group("misses with three different signs put in", True, _MORE_POSITIVES)
MARKS = Group(
    "wrong signs on held-out lines",
    True,
    "thousands of labelled lines. `redshank train signs` corrects a sign from a few dozen",
)

Results = Mapping[Group, Sequence[Outcome]]


@dataclass(frozen=True)
class Row:
    """Each model's number of errors in a group of `total`."""

    group: Group
    total: int
    built_in: int
    trained: int

    @property
    def is_worse(self) -> bool:
        return self.trained - self.built_in > MARGIN * self.total

    def __str__(self) -> str:
        return (
            f"{self.group.error}: {self.trained:,} of {self.total:,}, "
            f"against the built-in model's {self.built_in:,}"
        )


def compared(before: Results, after: Results) -> list[Row]:
    def errors(group: Group, results: Results) -> int:
        return sum(outcome.alert != group.should_alert for outcome in results[group])

    return [
        Row(group, len(before[group]), errors(group, before), errors(group, after))
        for group in after
    ]


def compared_marks(
    before: Sequence[Outcome], after: Sequence[Outcome], signs: Container[str]
) -> Row:
    """Of the labelled lines to which a person or either model gives one of these `signs`."""
    lines = [
        [{sign for sign in marks if sign in signs} for marks in (truth, *found)]
        for old, new in zip(before, after, strict=True)
        for row, message in enumerate(old.chat.messages)
        if (truth := message.line_labels) is not None
        for found in [(old.marks.get(row, ()), new.marks.get(row, ()))]
    ]
    wrong = (sum(line[0] != line[model] for line in lines) for model in (1, 2))
    return Row(MARKS, sum(map(any, lines)), *wrong)


def refusal(rows: Iterable[Row]) -> WorseModelError | None:
    if not (worse := [row for row in rows if row.is_worse]):
        return None
    remedies = dict.fromkeys(row.group.remedy for row in worse)
    return WorseModelError(
        "The trained model is worse than the built-in one, so nothing was written. It has more "
        f"{'; and more '.join(map(str, worse))}. What would help: {'; and '.join(remedies)}."
    )
