"""Runs a `cnn` model: the conversation, author and line classifiers of Preuß et al. (2021)."""

import io
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import msgspec
import numpy as np

from redshank.chat.context.current import Context
from redshank.chat.judge import Judgement
from redshank.chat.methods.papers.cnn_features import Behaviour
from redshank.chat.methods.papers.cnn_network import UNKNOWN, Network, PooledText
from redshank.chat.methods.papers.cnn_text import CnnLine, normalise
from redshank.chat.methods.papers.marks import LIKELY, marks
from redshank.chat.signs.scorer import LineScores
from redshank.models.folder import ModelFolder, settings_of
from redshank.records import Message

VOCABULARY = "vocabulary.json"
"""Each word form, and the id of its lemma."""
CONVERSATION, AUTHOR, LINE = "conversation.npz", "author.npz", "line.npz"

LineMethod = Literal["author", "cnn", "cnn-position"]


@dataclass(frozen=True)
class CnnSettings:
    """A `cnn` model's settings. `typical_length` stands in for a live chat's length, which is not
    known yet."""

    conversation_features: tuple[str, ...]
    author_features: tuple[str, ...]
    line_method: LineMethod | None
    line_threshold: float
    typical_length: int


def position(line: int, length: int) -> float:
    return min(line / length, 1.0)


class CnnJudge:
    """A stage that the data had no labels for is None."""

    remembers_text = True
    steps: int | None = None
    signs_level: float | None = None

    def __init__(self, folder: ModelFolder) -> None:
        self.labels = folder.labels
        self.settings = settings_of(folder, CnnSettings)
        self.vocabulary = msgspec.json.decode(folder.read(VOCABULARY), type=dict[str, int])
        self.conversation = _network(folder, CONVERSATION)
        self.author = _network(folder, AUTHOR)
        self.line = _network(folder, LINE)

    def encode(self, messages: Sequence[Message], signs: Sequence[LineScores]) -> list[CnnLine]:
        return [
            normalise(message, scores.plain_text)
            for message, scores in zip(messages, signs, strict=True)
        ]

    def memory(self, saved: Mapping[str, Any] | None = None) -> "CnnMemory":
        try:
            state = msgspec.convert(saved or {}, _State)
        except msgspec.ValidationError as error:
            raise ValueError(str(error)) from None
        readings, network = [state.chat, *state.authors.values()], self.conversation
        if set(state.activity) != state.behaviour.authors.keys() or (
            network and not all(map(network.can_resume, readings))
        ):
            raise ValueError("the memory does not fit this network")
        return CnnMemory(self, state)


@dataclass(slots=True)
class _State:
    behaviour: Behaviour = field(default_factory=Behaviour)
    chat: PooledText = field(default_factory=PooledText)
    authors: dict[str, PooledText] = field(default_factory=dict)
    activity: list[str] = field(default_factory=list)


class CnnMemory:
    def __init__(self, judge: CnnJudge, state: _State) -> None:
        self._judge, self._state = judge, state
        # A store may reorder an object's keys, and their order says who spoke last.
        totals = state.behaviour.authors
        state.behaviour.authors = {author: totals[author] for author in state.activity}

    def step(self, message: Message, encoded: CnnLine, context: Context) -> Judgement:
        judge, state = self._judge, self._state
        ids = [judge.vocabulary.get(token, UNKNOWN) for token in encoded.tokens]
        state.behaviour.add(encoded)
        if judge.conversation is None:
            return Judgement(0.0, labels=self._labels(ids))
        state.chat = judge.conversation.read(state.chat, ids)
        features = state.behaviour.of_conversation(judge.settings.conversation_features)
        [chance] = judge.conversation.chances(state.chat, features)
        # With no author labels, the lead is whoever's own words look most like such a chat.
        network = judge.author or judge.conversation
        if judge.author:
            features = state.behaviour.of_author(message.author, judge.settings.author_features)
        reading = network.read(state.authors.get(message.author) or PooledText(), ids)
        state.authors[message.author] = reading
        for forgotten in state.authors.keys() - state.behaviour.authors.keys():
            del state.authors[forgotten]
        [own] = network.chances(reading, features)
        state.behaviour.authors[message.author].suspicion = round(own, 2)
        labels = self._labels(ids)
        if judge.settings.line_method == "author" and ids and min(chance, own) >= LIKELY:
            [alone] = network.chances(network.read(PooledText(), ids), features)
            labels = marks(judge.labels, [alone, 1.0], judge.settings.line_threshold)
        return Judgement(chance, {message.author: own}, labels)

    def to_dict(self) -> dict[str, Any]:
        self._state.activity = list(self._state.behaviour.authors)
        saved: dict[str, Any] = msgspec.to_builtins(self._state)
        return saved

    def _labels(self, ids: list[int]) -> dict[str, float]:
        network, settings = self._judge.line, self._judge.settings
        if network is None or not ids:
            return {}
        features = []
        if settings.line_method == "cnn-position":
            features = [position(self._state.behaviour.chat.messages, settings.typical_length)]
        chances = network.chances(network.read(PooledText(), ids), features)
        return marks(self._judge.labels, chances, settings.line_threshold)


def _network(folder: ModelFolder, name: str) -> Network | None:
    if name not in folder.hashes:
        return None
    return Network(dict(np.load(io.BytesIO(folder.read(name)), allow_pickle=False)))


def load(folder: ModelFolder, threads: int | None) -> CnnJudge:
    return CnnJudge(folder)
