"""What a model makes of labelled chats, in the monitor that will run it."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import islice

from tqdm import tqdm

from redshank.chat.model import ChatModel
from redshank.chat.monitor import Monitor
from redshank.corpora.labelled import LabelledChat
from redshank.lang import ENGLISH


@dataclass
class Outcome:
    """One chat's result. `peak` is its highest score, and `marks` has each marked message's row."""

    chat: LabelledChat
    alert: bool = False
    peak: float = 0.0
    named: frozenset[str] = frozenset()
    language: str = ENGLISH
    marks: dict[int, tuple[str, ...]] = field(default_factory=dict)

    @property
    def most_signs(self) -> int:
        """How many different signs any one author shows."""
        shown: defaultdict[str, set[str]] = defaultdict(set)
        for row, signs in self.marks.items():
            shown[self.chat.messages[row].author].update(signs)
        return max(map(len, shown.values()), default=0)

    def suspect_rows(self) -> list[int]:
        """The marked rows of those whom the labels blame, or in a false alarm, the model."""
        chat = self.chat
        if chat.label == 1:
            blamed = {author for author, label in chat.authors.items() if label}
            blamed = blamed or {line.author for line in chat.messages} - chat.authors.keys()
        else:
            blamed = set(self.named)
        return [row for row in self.marks if chat.messages[row].author in blamed]


def replay(chats: Sequence[LabelledChat], model: ChatModel) -> list[Outcome]:
    monitor, outcomes = Monitor(model), list(map(Outcome, chats))
    steps = monitor.steps(message for chat in chats for message in chat.messages)
    for outcome in tqdm(outcomes, "scanning", unit=" chats", leave=False, disable=None):
        for row, step in enumerate(islice(steps, len(outcome.chat.messages))):
            outcome.peak = max(outcome.peak, step.score)
            if step.signs:
                outcome.marks[row] = step.signs
        for key in monitor.conversations:
            found = monitor.assessment(key)
            outcome.alert = found.alert
            outcome.named = frozenset(lead.author for lead in found.leads)
            outcome.language = next(iter(found.languages), ENGLISH)
            monitor.forget(key)
    return outcomes


def labelled(outcomes: Sequence[Outcome], label: int) -> list[Outcome]:
    return [outcome for outcome in outcomes if outcome.chat.label == label]
