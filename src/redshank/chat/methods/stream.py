"""Runs a `stream` model: each message is encoded once, and judged by a small state of its chat."""

import io
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Annotated, Any, NamedTuple, TypeVar

import msgspec
import numpy as np
from numpy.typing import NDArray

from redshank.chat.context.current import Context
from redshank.chat.judge import Judgement
from redshank.chat.methods.stream_encoder import EncoderSettings, TunedEncoder
from redshank.chat.methods.stream_features import Floats, Habits, Vocabulary, gram_counts
from redshank.chat.methods.stream_network import (
    AUTHOR_STATE,
    CHAT_STATE,
    Marker,
    Scaler,
    Tower,
    sigmoid,
)
from redshank.chat.model import SignSettings
from redshank.chat.signs.scorer import LineScores
from redshank.errors import ModelError
from redshank.models.folder import ModelFolder, settings_of
from redshank.models.runtime import Encoder
from redshank.records import Message

WEIGHTS = "stream.npz"
_TOWERS = 2
_STORED = np.dtype("<f4")

Part = TypeVar("Part", Vocabulary, Scaler, Tower, Marker)


@dataclass(frozen=True)
class StreamSettings:
    """The `settings` in the manifest of a `stream` model.

    With a `signs_level`, the signs raise their own alerts too, and reaching their threshold counts
    as that score.
    """

    exclusive: bool
    encoder: EncoderSettings | None
    decides: bool = True
    signs_level: Annotated[float, msgspec.Meta(gt=0, lt=1)] | None = None


class Encoded(NamedTuple):
    """A message, ready for the towers. `opinion` has the fine-tuned encoder's line logits, if there
    is one."""

    scores: LineScores
    vectors: list[Floats]
    grams: tuple[NDArray[np.intp], Floats]
    opinion: list[Floats]


def sign_vector(scores: LineScores, size: int) -> Floats:
    vector: Floats = np.mean(scores.vectors or [np.zeros(size, np.float32)], axis=0)
    return vector


class StreamJudge:
    """One tower judges lines and the other authors. A model has those that it had labels for."""

    remembers_text = False
    steps: int | None = None

    def __init__(self, folder: ModelFolder, threads: int | None) -> None:
        self.labels = folder.labels
        self.settings = settings = settings_of(folder, StreamSettings)
        self.signs_level = settings.signs_level
        # Its traits follow the signs that it carries, whatever the built-in ones have become.
        self.policy = SignSettings.of(folder).weighed()
        arrays = np.load(io.BytesIO(folder.read(WEIGHTS)), allow_pickle=False)

        def part(shape: type[Part], name: str) -> Part:
            return shape(*(arrays[f"{name}.{item.name}"] for item in fields(shape)))

        try:
            self._vocabulary = part(Vocabulary, "vocabulary")
            self.traits = part(Scaler, "traits")
            self._signs = part(Scaler, "signs")
            self._tuned = part(Scaler, "tuned") if settings.encoder else None
            self.lines = (part(Tower, "lines"), part(Marker, "marker")) if self.labels else None
            self.authors = part(Tower, "authors") if settings.decides else None
            if self.lines and len(self.lines[1].bias) != 1 + len(self.labels):
                raise KeyError
        except KeyError:
            raise ModelError(
                f"{folder.path / WEIGHTS} does not fit its manifest. Copy the model again."
            ) from None
        reading = settings.encoder
        self.encoder = TunedEncoder(Encoder(folder, threads), reading) if reading else None

    def encode(self, messages: Sequence[Message], signs: Sequence[LineScores]) -> list[Encoded]:
        encoded = [
            Encoded(
                scores,
                [self._signs(sign_vector(scores, len(self._signs.centre)))],
                self._vocabulary.weigh(gram_counts(message.text, scores.plain_text)),
                [],
            )
            for message, scores in zip(messages, signs, strict=True)
        ]
        if self.encoder and self._tuned:
            outputs = self.encoder.encode(messages, signs)
            for item, (logits, vector) in zip(encoded, outputs, strict=True):
                item.vectors.append(self._tuned(vector))
                item.opinion.append(logits)
        return encoded

    def memory(self, saved: Mapping[str, Any] | None = None) -> "StreamMemory":
        if saved is None:
            return StreamMemory(self)
        try:
            state = msgspec.convert(saved, _Saved)
        except msgspec.ValidationError as error:
            raise ValueError(str(error)) from None
        habits = state.habits
        counts = [habits.messages, habits.run, *(one.messages for one in habits.speakers.values())]
        if state.authors.keys() != habits.speakers.keys() or min(counts) < 0:
            raise ValueError("the parts of the memory disagree")
        authors = {key: _state(content, AUTHOR_STATE) for key, content in state.authors.items()}
        return StreamMemory(self, habits, _state(state.chat, CHAT_STATE), authors)


@dataclass(frozen=True)
class _Saved:
    habits: Habits
    chat: bytes
    authors: dict[str, bytes]


def _state(content: bytes, shape: tuple[int, int]) -> Floats:
    state = np.frombuffer(content, _STORED).astype(np.float32).reshape(_TOWERS, *shape)
    if not np.isfinite(state).all():
        raise ValueError("the memory holds a value that is not a number")
    return state


@dataclass(slots=True)
class StreamMemory:
    """One chat's state. It holds no text, and under 1 KB for the chat and for each of at most
    MAX_PEOPLE authors."""

    judge: StreamJudge
    habits: Habits = field(default_factory=Habits)
    chat: Floats = field(default_factory=lambda: np.zeros((_TOWERS, *CHAT_STATE), np.float32))
    authors: dict[str, Floats] = field(default_factory=dict)

    def step(self, message: Message, encoded: Encoded, context: Context) -> Judgement:
        judge = self.judge
        traits, forgotten = self.habits.step(message, encoded.scores, judge.policy)
        if forgotten is not None:
            del self.authors[forgotten]
        own = self.authors.setdefault(
            message.author, np.zeros((_TOWERS, *AUTHOR_STATE), np.float32)
        )
        features = np.concatenate([judge.traits(traits), *encoded.vectors])
        labels: Mapping[str, float] = {}
        if judge.lines:
            tower, marker = judge.lines
            logits = tower.step(features, encoded.grams, self.chat[0], own[0], included=False)
            opinions = np.array([logits, *encoded.opinion])
            labels = marker.marks(opinions, judge.labels, judge.settings.exclusive)
        if not judge.authors:
            return Judgement(0.0, labels=labels)
        logits = judge.authors.step(features, encoded.grams, self.chat[1], own[1], included=True)
        score = float(sigmoid(logits.astype(np.float64))[0])
        speaker = self.habits.speakers[message.author]
        speaker.peak = max(speaker.peak, score)
        return Judgement(score, {message.author: speaker.peak}, labels)

    def to_dict(self) -> dict[str, Any]:
        authors = {key: state.astype(_STORED).tobytes() for key, state in self.authors.items()}
        saved = _Saved(self.habits, self.chat.astype(_STORED).tobytes(), authors)
        record: dict[str, Any] = msgspec.to_builtins(saved)
        return record


def load(folder: ModelFolder, threads: int | None) -> StreamJudge:
    return StreamJudge(folder, threads)
