"""Writes a trained model's card. It holds counts and label names, and no chat text or ids."""

from collections import Counter
from collections.abc import Sequence

from redshank.corpora.labelled import LabelledChat
from redshank.lang import ENGLISH
from redshank.lang.identify import Respell, identify, words_of
from redshank.output import printable
from redshank.train.chat.job import Job, Trained
from redshank.train.chat.labels import counts

_SAMPLED_MESSAGES = 30
_ENOUGH_SHARE = 0.1
_ENOUGH_CHATS = 50
_SHORTEST_SAMPLE = 160
"""Bytes. Shorter text is often taken for another language."""

_LIMITS = """\
- An alert is a lead for a trained person. It must not trigger action against anyone by itself,
  and no alert does not mean that a chat is safe.
- It learned whatever the labels meant, with their mistakes and biases, and knows only chats like
  those that it learned from. Measure it on others with `redshank evaluate chat`.
- This folder holds no training text, but weights can reveal things about the data that they were
  fitted to. Guard it as you guard that data.
"""


def languages_seen(chats: Sequence[LabelledChat], respell: Respell) -> list[str]:
    """The languages of enough of the chats to have been learned, commonest first."""
    samples = [
        " ".join(words_of(message.text) for message in chat.messages[:_SAMPLED_MESSAGES])
        for chat in chats
    ]
    long = [sample for sample in samples if len(sample.encode()) >= _SHORTEST_SAMPLE]
    seen = Counter(filter(None, (identify(sample, respell) for sample in long or samples)))
    enough = min(_ENOUGH_SHARE * seen.total(), _ENOUGH_CHATS)
    return [language for language, count in seen.most_common() if count >= enough] or [ENGLISH]


def model_card(job: Job, trained: Trained, languages: Sequence[str], alerts: str) -> str:
    train, dev = counts(job.train), counts(job.dev)
    rows = "".join(f"| {name.capitalize()} | {train[name]:,} | {dev[name]:,} |\n" for name in train)
    labels = ", ".join(f"`{printable(label).replace('`', ' ')}`" for label in trained.labels)
    return (
        f"# redshank-{job.options.method}\n\n{trained.about}\n\n"
        f"- Label levels in its data: {job.levels}.\n"
        f"- Line labels: {labels or 'the built-in signs'}.\n"
        f"- Languages: {', '.join(languages)}. Chats in any other are not assessed.\n"
        f"- {alerts}\n\n"
        "## Data\n\nWhoever trained it supplied the data. `manifest.json` has the options.\n\n"
        f"| | Train | Dev |\n|---|---|---|\n{rows}\n## Limits\n\n{_LIMITS}"
    )
