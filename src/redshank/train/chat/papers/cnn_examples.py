"""Labelled chats as examples for the conversation, author and line stages of the `cnn` method."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from redshank.chat.methods.papers.cnn import position
from redshank.chat.methods.papers.cnn_features import Behaviour
from redshank.chat.methods.papers.cnn_network import UNKNOWN
from redshank.chat.methods.papers.cnn_text import CnnLine, is_picture, normalise, passes_filter
from redshank.corpora.labelled import LabelledChat
from redshank.lang.identify import Respell
from redshank.train.chat.papers.cnn_classifier import Example
from redshank.train.chat.papers.cnn_vocabulary import vocabulary

Ids = NDArray[np.int64]


def without_pictures(chat: LabelledChat) -> LabelledChat:
    return replace(chat, messages=[line for line in chat.messages if not is_picture(line.text)])


def filtered(chats: Sequence[LabelledChat]) -> list[LabelledChat]:
    """What the paper keeps."""
    kept = (without_pictures(chat) for chat in chats if passes_filter(chat.messages))
    return [chat for chat in kept if chat.messages]


def normalised(chat: LabelledChat, respell: Respell) -> list[CnnLine]:
    return [normalise(message, respell(message.text)) for message in chat.messages]


@dataclass(frozen=True)
class Coded:
    """A chat, and its normalised `lines`. Each example is of its first `end` messages, for each
    of `ends`, or else of the whole chat."""

    chat: LabelledChat
    lines: Sequence[CnnLine]
    vocabulary: Mapping[str, int]

    @cached_property
    def _ids(self) -> list[Ids]:
        return [
            np.array([self.vocabulary.get(token, UNKNOWN) for token in line.tokens], np.int64)
            for line in self.lines
        ]

    def conversation(self, features: Sequence[str], ends: Collection[int] = ()) -> list[Example]:
        return [
            Example(np.concatenate(self._ids[:end]), seen.of_conversation(features), [label])
            for end, seen in self._behaviour(ends)
            for label in [self.chat.label or 0]
        ]

    def authors(
        self, features: Sequence[str], ends: Collection[int] = ()
    ) -> dict[str, list[Example]]:
        examples = defaultdict(list)
        for end, seen in self._behaviour(ends):
            written = defaultdict(list)
            for line, ids in zip(self.lines[:end], self._ids, strict=False):
                written[line.author].append(ids)
            for author, own in written.items():
                values, label = seen.of_author(author, features), self.chat.authors.get(author, 0)
                examples[author].append(Example(np.concatenate(own), values, [label]))
        return examples

    def single_lines(self, labels: Sequence[str], length: int | None) -> list[Example]:
        """One for each message. With a `length`, the line's position in it is a feature."""
        examples = []
        for line, (message, ids) in enumerate(zip(self.chat.messages, self._ids, strict=True), 1):
            given = message.line_labels or ()
            targets = [float(bool(given)), *(float(label in given) for label in labels)]
            examples.append(Example(ids, [position(line, length)] if length else [], targets))
        return examples

    def labelled_lines(self, labels: Sequence[str], length: int | None) -> list[Example]:
        pairs = zip(self.chat.messages, self.single_lines(labels, length), strict=True)
        return [example for message, example in pairs if message.line_labels is not None]

    def _behaviour(self, ends: Collection[int]) -> Iterator[tuple[int, Behaviour]]:
        seen = Behaviour()
        for end, line in enumerate(self.lines, 1):
            seen.add(line)
            if end in ends or end == len(self.lines):
                yield end, seen


def learn_words(chats: Sequence[LabelledChat], respell: Respell) -> list[Coded]:
    """`chats`, coded with a vocabulary of their own common words."""
    lines = [normalised(chat, respell) for chat in chats]
    words = vocabulary(zip((chat.messages for chat in chats), lines, strict=True))
    return [Coded(chat, own, words) for chat, own in zip(chats, lines, strict=True)]


def code(chats: Sequence[LabelledChat], respell: Respell, words: Mapping[str, int]) -> list[Coded]:
    return [Coded(chat, normalised(chat, respell), words) for chat in chats]
