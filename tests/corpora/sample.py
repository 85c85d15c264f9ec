"""Invented corpora of everyday talk. Their labels say nothing about the text."""

from dataclasses import replace
from pathlib import Path

from redshank.corpora.labelled import labelled_chats
from tests.chat.talk import everyday

SAMPLES = Path(__file__).parent / "samples"


def chat(key, label, count=12, authors=None, times=()):
    """In a positive chat, the first author is the positive one, and their third line is marked."""
    authors = authors or [f"{key}-first", f"the-other-in-{key}"]
    messages = [
        replace(
            message,
            time=times[number] if times else None,
            conversation_label=label,
            author_label=int(label and message.author == authors[0]),
            line_labels=("approach",) if label and number == 2 else (),
        )
        for number, message in enumerate(everyday(count, authors, key))
    ]
    return labelled_chats(messages)[0]


def chats(prefix, positives, negatives):
    return [chat(f"{prefix}{n}", int(n < positives)) for n in range(positives + negatives)]
