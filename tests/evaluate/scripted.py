"""A model whose scores are written in the chat, to drive the real monitor to known answers."""

import random
from dataclasses import replace

from redshank.chat.judge import Judgement
from redshank.corpora.labelled import labelled_chats
from redshank.records import Message

LABELS = ("blue", "green", "red")


class Scripted:
    """ "that is 70 red" scores 0.7 for the chat and its author, and gives the line "red"."""

    labels = LABELS
    remembers_text = False
    steps = signs_level = None

    def encode(self, messages, signs):
        return [None] * len(messages)

    def memory(self, saved=None):
        return self

    def step(self, message, encoded, context):
        words = message.text.split()
        score = max((int(word) / 100 for word in words if word.isdigit()), default=0)
        labels = {word: 1.0 for word in words if word in LABELS}
        return Judgement(score, {message.author: score} if score else {}, labels)

    def to_dict(self):
        return {}


def scripted(chat_model, threshold=0.5):
    return replace(chat_model, judge=Scripted(), threshold=threshold)


def line(key, author, score=0, *given, **truth):
    return Message(key, author, " ".join(["that is", str(score), *given]), **truth)


def random_chats(seed, count=60):
    """Labels at every level, some missing, and a model that is right more often than not."""
    rng = random.Random(seed)
    messages = []
    for number in range(count):
        label = rng.choice([0, 0, 0, 1, 1, None])
        first, second = rng.sample(range(count), 2)
        for _ in range(rng.randint(1, 14)):
            author = rng.choice([first, second])
            guilty = bool(label) and author == first
            truth = rng.sample(LABELS, rng.choice([0, 0, 1, 1, 2]))
            given = [name for name in LABELS if (name in truth) == (rng.random() < 0.8)]
            messages.append(
                line(
                    f"c{number}",
                    f"a{author}",
                    rng.randint(0, 75 if guilty else 52),
                    *given,
                    conversation_label=label,
                    author_label=None if label is None else int(guilty),
                    line_labels=tuple(truth) if rng.random() < 0.9 else None,
                )
            )
    return labelled_chats(messages)
