"""Checks a data set's labels before any training, and holds out a part of it."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from redshank.corpora.labelled import BY_MODEL, LabelledChat, filled_in, levels_disagree
from redshank.errors import LabelError

MAX_LINE_LABELS = 200
_REVIEWER = "reviewer"
ENOUGH_LINES = 300
"""Lines with a label. With fewer, an encoder only learns them by heart."""
_HELD_OUT = 0.1
_FEWEST_HELD_OUT = 10
"""Of each class, so long as that leaves two in three for training."""


@dataclass(frozen=True)
class Levels:
    """What the data can teach. `exclusive` says that no line has two of the labels in `lines`."""

    conversations: bool
    authors: bool
    lines: tuple[str, ...]
    exclusive: bool

    def __str__(self) -> str:
        known = {"conversation": self.conversations, "author": self.authors, "line": self.lines}
        return ", ".join(name for name, present in known.items() if present)


def prepared(
    train: Sequence[LabelledChat], dev: Sequence[LabelledChat], seed: int
) -> tuple[list[LabelledChat], list[LabelledChat], Levels]:
    """Train and dev, completed and checked. If `dev` is empty, a part of `train` is held out."""
    train, dev = list(map(completed, train)), list(map(completed, dev))
    if _corrections(train) < ENOUGH_LINES:
        # Reviewers correct only what is wrong, so a few corrections are no sample of the lines.
        train, dev = ([without_line_labels(c, _REVIEWER) for c in part] for part in (train, dev))
    levels = levels_of(train)
    if not dev:
        train, dev = hold_out(train, seed)
        levels = levels_of(train)
    check_dev(dev, levels)
    return train, dev, levels


def completed(chat: LabelledChat) -> LabelledChat:
    """Complete a chat's labels. With the labels that follow from the others. Raises LabelError if
    they disagree."""
    if levels_disagree(chat):
        raise LabelError(
            f"Conversation {chat.key} has conversation_label {chat.label}, but "
            f"{'no' if chat.label else 'an'} author with author_label 1. Make them agree."
        )
    return filled_in(chat)


def without_line_labels(chat: LabelledChat, by: str | None = None) -> LabelledChat:
    """A copy without its line labels, or only without those given `by` that source."""
    messages = [
        replace(line, line_labels=None) if by in (None, line.line_labels_by) else line
        for line in chat.messages
    ]
    return replace(chat, messages=messages)


def cleared_lines(chats: Sequence[LabelledChat]) -> set[tuple[str, int]]:
    """The conversation and row of each line from which a reviewer took every mark."""
    return {
        (chat.key, row)
        for chat in chats
        for row, line in enumerate(chat.messages)
        if line.line_labels_by == _REVIEWER and line.line_labels == ()
    }


def label_notes(chats: Sequence[LabelledChat]) -> Iterator[str]:
    """Says which of the line labels `prepared` sets aside."""
    if marks := sum(line.line_labels_by == BY_MODEL for chat in chats for line in chat.messages):
        yield f"A model's own marks are no labels. Lines taken as unlabelled: {marks:,}."
    if 0 < (corrections := _corrections(chats)) < ENOUGH_LINES:
        yield (
            f"Lines that reviewers gave a label: {corrections:,}, too few to mark lines by. "
            "`redshank train signs` learns from a few dozen."
        )


def _corrections(chats: Sequence[LabelledChat]) -> int:
    lines = (line for chat in chats for line in chat.messages)
    return sum(line.line_labels_by == _REVIEWER and bool(line.line_labels) for line in lines)


def line_labels(chats: Sequence[LabelledChat]) -> Iterator[frozenset[str]]:
    """The labels of each line that has been labelled, even if with none."""
    for chat in chats:
        for message in chat.messages:
            if message.line_labels is not None:
                yield frozenset(message.line_labels)


def levels_of(train: Sequence[LabelledChat]) -> Levels:
    """Takes completed chats. Raises LabelError if labels are missing or of one class."""
    classes = {chat.label for chat in train} - {None}
    if len(classes) == 1:
        raise LabelError(
            f"Every labelled training conversation is {'positive' if 1 in classes else 'negative'}"
            ". Add some of the other class, or leave out the conversation and author labels."
        )
    kinds = set(line_labels(train))
    names = tuple(sorted(frozenset().union(*kinds)))
    if not classes and not kinds:
        raise LabelError(
            "The training chats have no labels. "
            "Give conversation_label, author_label or line_labels. A model's marks do not count, "
            "and a few corrections by reviewers are for `redshank train signs`."
        )
    if len(kinds) == 1 and (names or not classes):
        raise LabelError(
            "Every labelled training line has the same line_labels. "
            "Give some lines a label, and the lines that have none an empty list."
        )
    if names and frozenset() not in kinds and _mostly_blank(train):
        raise LabelError(
            "Every labelled training line has a label, and most lines beside them have no "
            "line_labels, so the model would mark every line. Give [] to the lines that have none."
        )
    if len(names) > MAX_LINE_LABELS:
        raise LabelError(
            f"The training lines have {len(names):,} different labels, and the limit is "
            f"{MAX_LINE_LABELS}. Check that line_labels holds the names of classes."
        )
    return Levels(
        conversations=bool(classes),
        authors={label for chat in train for label in chat.authors.values()} == {0, 1},
        lines=names,
        exclusive=all(len(kind) < 2 for kind in kinds),
    )


def _mostly_blank(chats: Sequence[LabelledChat]) -> bool:
    """As when only the marked lines were filled in. Authors who were never labelled are left out,
    since some corpora give a class to every line of one party."""
    blank: list[bool] = []
    for chat in chats:
        read = {message.author for message in chat.messages if message.line_labels}
        blank += (each.line_labels is None for each in chat.messages if each.author in read)
    return 2 * sum(blank) > len(blank)


def check_dev(dev: Sequence[LabelledChat], levels: Levels) -> None:
    """A threshold cannot be chosen, nor training stopped, on chats that lack a class."""
    if levels.conversations and not {chat.label for chat in dev} >= {0, 1}:
        raise LabelError(
            "The dev chats need both a positive and a negative conversation. "
            "Add some, or leave out --dev to hold out a part of the training chats."
        )
    if levels.lines and not any(labels.intersection(levels.lines) for labels in line_labels(dev)):
        raise LabelError(
            "No dev line has any of the training lines' labels. "
            "Label some, or leave out --dev to hold out a part of the training chats."
        )


def hold_out(
    chats: Sequence[LabelledChat], seed: int, share: float = _HELD_OUT
) -> tuple[list[LabelledChat], list[LabelledChat]]:
    """Train and dev, split by whole chats, each with its share of every kind of chat."""
    marked = [any(line_labels([chat])) for chat in chats]
    classes: dict[int | None, list[int]] = defaultdict(list)
    for index, chat in enumerate(chats):
        if marked[index] or chat.label is not None:
            classes[chat.label].append(index)
    rng = random.Random(seed)
    held: set[int] = set()
    for members in classes.values():
        kinds = [[index for index in members if marked[index] == kind] for kind in (True, False)]
        # A kind with only one chat cannot be split, though its class still must be.
        some = [index for kind in kinds for index in _some(kind, share, rng)]
        held.update(some or _some(members, share, rng))
    train = [chat for index, chat in enumerate(chats) if index not in held]
    dev = [chat for index, chat in enumerate(chats) if index in held]
    try:
        check_dev(dev, levels_of(chats))
    except LabelError:
        raise LabelError(
            "There are too few labelled conversations to hold some out. "
            "Give at least two of each class, or give --dev."
        ) from None
    return train, dev


def _some(members: Sequence[int], share: float, rng: random.Random) -> list[int]:
    count = max(round(share * len(members)), min(_FEWEST_HELD_OUT, len(members) // 3), 1)
    return rng.sample(members, count) if len(members) > 1 else []


def counts(chats: Sequence[LabelledChat]) -> dict[str, int]:
    classes = Counter(chat.label for chat in chats)
    lines = list(line_labels(chats))
    return {
        "conversations": len(chats),
        "positive conversations": classes[1],
        "negative conversations": classes[0],
        "messages": sum(len(chat.messages) for chat in chats),
        "labelled lines": len(lines),
        "lines with a label": sum(map(bool, lines)),
    }
