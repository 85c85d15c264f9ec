"""One pass of a model over labelled chats. Every figure and plot comes from what it keeps."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice

from redshank.chat.model import ChatModel
from redshank.chat.monitor import Monitor
from redshank.corpora.labelled import LabelledChat, levels_disagree
from redshank.evaluate.score_history import Rise

Labels = frozenset[str]


@dataclass(slots=True)
class Trace:
    """A chat's truth beside what the model made of it. It holds no text.

    `label` and `authors` are the truth, and `named` the authors in the final leads. `latency` and
    `characters_at_alert` are None without an alert. `lines` counts the labelled lines by their
    (true, given) labels.
    """

    key: str
    label: int | None = None
    authors: dict[str, int] = field(default_factory=dict)
    levels_disagree: bool = False
    named: frozenset[str] = frozenset()
    assessed: bool = True
    latency: int | None = None
    characters: int = 0
    characters_at_alert: int | None = None
    lines: Counter[tuple[Labels, Labels]] = field(default_factory=Counter)
    rise: Rise = field(default_factory=Rise)

    @property
    def alert(self) -> bool:
        return self.latency is not None


def trace_chats(chats: Sequence[LabelledChat], model: ChatModel) -> Iterator[Trace]:
    """Replay each chat as `scan` would."""
    monitor = Monitor(model)
    steps = monitor.steps(message for chat in chats for message in chat.messages)
    for chat in chats:
        trace = Trace(chat.key, chat.label, chat.authors, levels_disagree(chat))
        for step in islice(steps, len(chat.messages)):
            trace.rise.add(step)
            trace.characters += len(step.message.text)
            if step.new_alert:
                trace.latency = max(trace.rise.spoken, 1)
                trace.characters_at_alert = trace.characters
            if (truth := step.message.line_labels) is not None:
                trace.lines[frozenset(truth), frozenset(step.signs)] += 1
        for key in monitor.conversations:
            assessment = monitor.assessment(key)
            trace.named = frozenset(lead.author for lead in assessment.leads)
            trace.assessed = assessment.assessed
            monitor.forget(key)
        yield trace
