"""How well a chat model finds the labelled conversations, authors and lines, and how early."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from redshank.chat.model import ChatModel
from redshank.corpora.labelled import LabelledChat, filled_in
from redshank.errors import LabelError
from redshank.evaluate import curves
from redshank.evaluate.intervals import RESAMPLES, intervals
from redshank.evaluate.latency import earliness
from redshank.evaluate.metrics import Counts
from redshank.evaluate.tally import CountRows
from redshank.evaluate.traces import Trace, trace_chats
from redshank.text import counted


@dataclass(frozen=True)
class Evaluation:
    """A model's results on labelled chats. `threshold` is None if several models are pooled.

    `timed` has the chats on which to measure speed, if those are others: PANC takes F1 from
    segments and speed from whole chats. `ignore_labels` are line labels that mean "none".
    """

    model: str
    threshold: float | None
    traces: Sequence[Trace]
    timed: Sequence[Trace] | None = None
    ignore_labels: Collection[str] = ()

    @cached_property
    def _tally(self) -> CountRows:
        return CountRows.of(self.traces, self.ignore_labels)

    @cached_property
    def _counts(self) -> tuple[dict[str, Counts], dict[str, Counts]]:
        return self._tally.counts(self._tally.rows.sum(axis=0))

    @property
    def latencies(self) -> list[int]:
        """How many messages each correct alert took, in rising order."""
        timed = self.timed or self.traces
        return sorted(trace.latency for trace in timed if trace.label and trace.latency)

    def figures(self) -> dict[str, Any]:
        """The figures for conversations, authors, lines and earliness. None where unlabelled."""
        found = self._tally.figures(self._tally.rows.sum(axis=0))
        levels, labels = self._counts
        for level, counts in levels.items():
            if found[level]:
                found[level] |= counts.to_dict()
        if found["lines"]:
            found["lines"]["labels"] = {name: counts.to_dict() for name, counts in labels.items()}
        if found["conversations"] is None:
            return found | dict.fromkeys(earliness(0, []))
        return found | earliness(found["conversations"]["f1"], self.latencies)

    def to_dict(self, resamples: int = RESAMPLES, seed: int = 0) -> dict[str, Any]:
        """The `figures` with their curves, and intervals from `resamples` draws made with `seed`.
        docs/evaluation.md has the fields."""
        timed = CountRows.of(self.timed) if self.timed else None
        return {
            "model": self.model,
            "threshold": self.threshold,
            "chats": len(self.traces),
            "messages": sum(trace.rise.messages for trace in self.traces),
            "not_assessed": sum(not trace.assessed for trace in self.traces),
            **self.figures(),
            "intervals": intervals(self._tally, timed, resamples, seed) if resamples else None,
            **self._curves(),
            "notes": self.notes(),
        }

    def _curves(self) -> dict[str, Any]:
        labelled = [trace for trace in self.traces if trace.label is not None]
        found: dict[str, Any] = dict.fromkeys(
            ("false_alarms_by_length", "latencies", "by_characters", "sweep", "precision_recall")
        )
        if labelled:
            found["false_alarms_by_length"] = curves.false_alarms_by_length(labelled)
            found["latencies"] = self.latencies
            found["by_characters"] = curves.by_characters(labelled)
        if labelled and self.threshold is not None:
            found["sweep"] = curves.sweep(labelled, self.timed or labelled, self.threshold)
            found["precision_recall"] = curves.precision_recall(labelled)
        return found

    def notes(self) -> list[str]:
        """Cautions for the reader, where a figure is right but would mislead."""
        return list(self._notes())

    def _notes(self) -> Iterator[str]:
        levels, labels = self._counts
        for level, counts in levels.items():
            if counts.negatives and not counts.positives:
                yield f"None of the labelled {level} is positive, so their precision and F are 0."
            elif counts.positives and not counts.negatives and level == "lines":
                yield (
                    "Every labelled line has a label, so read macro_f1, not any label against "
                    'none. If one label means "none", name it with --ignore-label. Lines with no '
                    "line_labels are left out, so give [] to those that have none."
                )
            elif counts.positives and not counts.negatives:
                yield f"All the labelled {level} are positive, which flatters precision and F."
        given = {
            name for name, four in labels.items() if four.true_positives + four.false_positives
        }
        if given and self._tally.true_labels and given.isdisjoint(self._tally.true_labels):
            yield "The model's line labels are not the data's, so macro_f1 says nothing about it."
        if any(levels["conversations"]) and (
            left := sum(trace.label is None for trace in self.traces)
        ):
            yield f"Left out for want of a conversation_label: {counted(left, 'conversation')}."
        named = {author for trace in self.traces for author in trace.named}
        unknown = named.difference(author for trace in self.traces for author in trace.authors)
        if any(levels["authors"]) and unknown:
            yield (
                f"Left out for want of an author_label: {counted(len(unknown), 'author')} whom "
                "the model named. Label them, or author precision may be too high."
            )
        if clashing := [trace.key for trace in self.traces if trace.levels_disagree]:
            yield (
                "Scored as labelled, though conversation_label and author_label disagree: "
                f"{counted(len(clashing), 'conversation')}, such as {clashing[0]}."
            )
        pairs = {pair for trace in self.traces for pair in trace.authors.items()}
        if both := sorted(author for author, label in pairs if label and (author, 0) in pairs):
            yield (
                f"Counted once, as positive, though also labelled 0: {counted(len(both), 'author')}"
                f", such as {both[0]}. An author key must mean one person in every conversation."
            )
        if unread := sum(not trace.assessed for trace in self.traces):
            yield f"Not assessed, and scored as they came out: {counted(unread, 'conversation')}."


def check_labels(chats: Sequence[LabelledChat], ignore_labels: Collection[str] = ()) -> None:
    """Raises LabelError if there is nothing to measure, or if no line has an ignored label."""
    lines = {message.line_labels for chat in chats for message in chat.messages} - {None}
    names = {name for labels in lines for name in labels or ()}
    if slips := sorted(set(ignore_labels) - names):
        raise LabelError(
            f'No line has the label "{slips[0]}", so it cannot be ignored. '
            f"The labels are: {', '.join(sorted(names)) or 'none'}."
        )
    if not lines and all(chat.label is None and not chat.authors for chat in chats):
        raise LabelError(
            "The chats have no labels to measure against. "
            "Add conversation_label, author_label or line_labels."
        )


def evaluate_chat(
    chats: Sequence[LabelledChat],
    model: ChatModel,
    *,
    ignore_labels: Collection[str] = (),
    speed_on: Sequence[LabelledChat] | None = None,
) -> Evaluation:
    """Measure a model by replaying chats through it once. Raises LabelError if none is labelled.

    Args:
        chats: As in training, labels that follow from the others are filled in.
        model: The model to measure.
        ignore_labels: Line labels that mean "no sign".
        speed_on: Other chats on which to measure earliness, such as PANC's whole ones.

    >>> from redshank import Message
    >>> chat = LabelledChat("c1", [Message("c1", "ana", "see you at practice")], label=0)
    >>> evaluate_chat([chat], ChatModel.load()).figures()["conversations"]["true_negatives"]
    1
    """
    check_labels(chats)
    timed = None
    if speed_on is not None:
        if not (positives := [chat for chat in map(filled_in, speed_on) if chat.label]):
            raise LabelError(
                "None of the chats for measuring speed has conversation_label 1. Give some that do."
            )
        timed = list(trace_chats(positives, model))
    traces = list(trace_chats(list(map(filled_in, chats)), model))
    return Evaluation(model.name, model.threshold, traces, timed, ignore_labels)
