"""Writes a trained model's card. It holds counts and label names, and no chat text or ids."""

from collections import Counter
from collections.abc import Sequence

from redshank.chat.model import ChatModel
from redshank.corpora.labelled import LabelledChat
from redshank.lang import ENGLISH
from redshank.lang.mixture import UNTOLD, mixture, spoken_words
from redshank.output import printable
from redshank.train.chat.comparison import Row
from redshank.train.chat.job import Job, Trained
from redshank.train.chat.labels import counts

_SAMPLED_MESSAGES = 30
_ENOUGH_SHARE = 0.1
_ENOUGH_CHATS = 50
_MAIN_SHARE = 0.25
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


def languages_seen(chats: Sequence[LabelledChat], signs: ChatModel) -> list[str]:
    """The languages of enough of the chats to have been learned, commonest first.

    They are told as the monitor tells them, and a mixed chat counts for each of its main ones.
    """
    said = ((spoken_words(m.text) for m in chat.messages[:_SAMPLED_MESSAGES]) for chat in chats)
    samples = [lines for each in said if (lines := list(filter(None, each)))]
    samples = [s for s in samples if len(" ".join(s).encode()) >= _SHORTEST_SAMPLE] or samples
    seen: Counter[str] = Counter()
    for lines in samples:
        sizes = mixture(lines, signs.scorer.speller.as_english, signs.sign_languages)
        least = _MAIN_SHARE * sum(sizes.values())
        seen.update(code for code, size in sizes.items() if size >= least and code != UNTOLD)
    enough = min(_ENOUGH_SHARE * len(samples), _ENOUGH_CHATS)
    return [language for language, count in seen.most_common() if count >= enough] or [ENGLISH]


def model_card(
    job: Job, trained: Trained, languages: Sequence[str], alerts: str, comparison: Sequence[Row]
) -> str:
    labels = ", ".join(f"`{printable(label).replace('`', ' ')}`" for label in trained.labels)
    if not job.levels.conversations:
        others = "It assesses all of the sign model's, but has not learned to mark the others."
    elif job.options.builds_on_signs:
        others = "In the sign model's others, only the signs raise alerts."
    else:
        others = "Others are not assessed, but an urgent sign alerts in all of the sign model's."
    return (
        f"# redshank-{job.options.method}\n\n{trained.about}\n\n"
        f"- Label levels that it learned: {job.levels}.\n"
        f"- Line labels: {labels or 'the built-in signs'}.\n"
        f"- Languages: {', '.join(languages)}. {others}\n"
        f"- {alerts}\n\n{_sections(job, comparison)}"
    )


def signs_card(job: Job, alerts: str, comparison: Sequence[Row]) -> str:
    """What goes before the card of the sign model that was adjusted."""
    return (
        f"# redshank-adjusted\n\n{alerts} The built-in model's own card follows this one.\n\n"
        f"{_sections(job, comparison)}\n"
    )


def _sections(job: Job, comparison: Sequence[Row]) -> str:
    train, dev = counts(job.train), counts(job.dev)
    rows = "".join(f"| {name.capitalize()} | {train[name]:,} | {dev[name]:,} |\n" for name in train)
    errors = "".join(f"- {str(row).capitalize()}.\n" for row in comparison)
    return (
        "## Data\n\nWhoever trained it supplied the data. `manifest.json` has the options.\n\n"
        f"| | Train | Dev |\n|---|---|---|\n{rows}\n"
        + (f"## Against the built-in model\n\n{errors}\n" if errors else "")
        + f"## Limits\n\n{_LIMITS}"
    )
