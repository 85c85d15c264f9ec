"""Runs a `window` model, the two tiers of Vogt, Leser and Akbik (2021).

Tier 1 classifies the latest messages with a transformer, and tier 2 counts its recent verdicts.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from redshank.chat.context.current import Context
from redshank.chat.context.people import MAX_PEOPLE
from redshank.chat.judge import Judgement
from redshank.chat.methods.papers.marks import LIKELY, chance, marks
from redshank.chat.signs.scorer import LineScores
from redshank.models.folder import NETWORK, TOKENIZER, ModelFolder, settings_of
from redshank.models.runtime import plain_tokenizer, usable_cores
from redshank.records import Message
from redshank.text import fold

# isort: split
import onnxruntime

VOTES = 10
"""Windows that tier 2 looks back over. A chat's score is the share of them that are positive."""


@dataclass(frozen=True)
class WindowSettings:
    """A window's size. A window has at most `window` messages and `max_tokens` tokens, besides the
    special ones that the encoder wants `before` and `after` a text."""

    window: int
    max_tokens: int
    before: tuple[int, ...]
    after: tuple[int, ...]
    line_threshold: float = LIKELY


def token_ids(tokenizer: Tokenizer, text: str) -> list[int]:
    """Tokens that can be joined to others, as if the texts had been joined by one space."""
    text = fold(text).text.strip()
    ids: list[int] = tokenizer.encode(" " + text, add_special_tokens=False).ids if text else []
    return ids


def newest(messages: Sequence[Sequence[int]], settings: WindowSettings) -> list[list[int]]:
    """The window that ends with the last of `messages`, less its oldest tokens if it is long."""
    kept: list[list[int]] = []
    room = settings.max_tokens
    for ids in reversed(messages[-settings.window :]):
        if room <= 0:
            break
        kept.append(list(ids[-room:]))
        room -= len(ids)
    return kept[::-1]


class WindowJudge:
    remembers_text = True
    steps: int | None = VOTES
    signs_level: float | None = None

    def __init__(self, folder: ModelFolder, threads: int | None) -> None:
        self.labels = folder.labels
        self.settings = settings_of(folder, WindowSettings)
        self.tokenizer = plain_tokenizer(folder.read(TOKENIZER).decode())
        self.session = open_session(folder.read(NETWORK), threads)

    def encode(self, messages: Sequence[Message], signs: Sequence[LineScores]) -> list[list[int]]:
        limit = self.settings.max_tokens
        return [token_ids(self.tokenizer, message.text)[-limit:] for message in messages]

    def memory(self, saved: Mapping[str, Any] | None = None) -> "WindowMemory":
        try:
            state = msgspec.convert(saved or {}, _State)
        except msgspec.ValidationError as error:
            raise ValueError(str(error)) from None
        size = self.tokenizer.get_vocab_size()
        if (
            len(state.authors) != len(state.messages)
            or len(state.votes) > VOTES
            or not all(ids and min(ids) >= 0 and max(ids) < size for ids in state.messages)
        ):
            raise ValueError("the memory does not fit this encoder")
        return WindowMemory(self, state)


def open_session(network: bytes, threads: int | None = None) -> onnxruntime.InferenceSession:
    """A chat's windows come one after another, so the threads share each one's work."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads or usable_cores()
    # Spinning threads would starve the sign model, which runs between windows.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(network, options, providers=["CPUExecutionProvider"])


def classify(
    session: onnxruntime.InferenceSession, ids: Sequence[int], settings: WindowSettings
) -> tuple[float, NDArray[np.float32]]:
    """The window's logit, and for each of `ids` the logits of its author and its line."""
    batch = np.array([[*settings.before, *ids, *settings.after]], dtype=np.int64)
    logits = session.run(None, {"input_ids": batch})[0][0]
    return float(logits[0, 0]), logits[len(settings.before) :][: len(ids), 1:]


@dataclass(slots=True)
class _State:
    """A chat's memory. `suspicion` has each author's summed token logits in positive windows, and
    their count."""

    messages: list[list[int]] = field(default_factory=list)
    authors: list[str] = field(default_factory=list)
    votes: list[bool] = field(default_factory=list)
    suspicion: dict[str, tuple[float, int]] = field(default_factory=dict)


class WindowMemory:
    def __init__(self, judge: WindowJudge, state: _State) -> None:
        self._judge, self._state = judge, state

    def step(self, message: Message, encoded: list[int], context: Context) -> Judgement:
        state, settings = self._state, self._judge.settings
        authors: dict[str, float] = {}
        labels: dict[str, float] = {}
        if encoded:
            state.messages = newest([*state.messages, encoded], settings)
            state.authors = [*state.authors, message.author][-len(state.messages) :]
            window = [token for ids in state.messages for token in ids]
            logit, token_logits = classify(self._judge.session, window, settings)
            state.votes = [*state.votes, logit >= 0][-VOTES:]
            if logit >= 0:
                authors = self._suspect(token_logits[:, 0])
            if self._judge.labels:
                line = token_logits[-len(encoded) :, 1:].mean(axis=0).tolist()
                labels = marks(self._judge.labels, list(map(chance, line)), settings.line_threshold)
        return Judgement(sum(state.votes) / VOTES, authors, labels)

    def to_dict(self) -> dict[str, Any]:
        saved: dict[str, Any] = msgspec.to_builtins(self._state)
        return saved

    def _suspect(self, token_logits: NDArray[np.float32]) -> dict[str, float]:
        """The paper names no author. We name the one whose words most resemble a labelled one's."""
        state, start = self._state, 0
        for author, ids in zip(state.authors, state.messages, strict=True):
            total, count = state.suspicion.get(author, (0.0, 0))
            total += float(token_logits[start : start + len(ids)].sum())
            state.suspicion[author] = total, count + len(ids)
            start += len(ids)
        means = {author: total / count for author, (total, count) in state.suspicion.items()}
        if len(means) > MAX_PEOPLE:
            for author in sorted(means, key=lambda key: (means[key], key))[:-MAX_PEOPLE]:
                del state.suspicion[author]
        return {author: chance(means[author]) for author in state.authors}


def load(folder: ModelFolder, threads: int | None) -> WindowJudge:
    return WindowJudge(folder, threads)
