"""A trained tagger: its folder's settings, and running its network over whole texts."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import islice
from typing import Literal, Self

import msgspec
import numpy as np

from redshank.errors import ModelError
from redshank.extras import require_extra
from redshank.models.folder import NETWORK, TOKENIZER, ModelFolder
from redshank.models.runtime import open_session, usable_cores
from redshank.records import Entity
from redshank.tagger.decoding import Decoding, Tagged, decode
from redshank.tagger.tokens import Layout, Scores, Splitter, Tokens

# isort: split
# After the imports above, which load it with its telemetry off.
import onnxruntime

KIND = "entities"
_TEXTS_AT_ONCE = 64

Runtime = Literal["onnx-int8", "onnx-fp32", "torch"]
Network = Callable[[Sequence[int]], Scores]
"""From one window's ids, with their special tokens, to a row of logits for each."""

Networks = Callable[[Sequence[Sequence[int]]], Iterable[Scores]]


@dataclass(frozen=True)
class TaggerSettings:
    runtime: Runtime
    layout: Layout
    decoding: Decoding


class Tagger:
    """Finds the entities that a model was trained on, in texts of any length.

    Each window runs alone and unpadded, so a text's result never depends on its neighbours.
    """

    def __init__(self, folder: ModelFolder, threads: int | None = None) -> None:
        try:
            self.settings = msgspec.convert(folder.settings, TaggerSettings)
        except msgspec.ValidationError:
            raise ModelError(f"{folder.path} has damaged settings. Copy the model again.") from None
        self.folder = folder
        self.name = f"{folder.name} {folder.version}"
        self.labels = tuple(folder.labels)
        definition = folder.read(TOKENIZER).decode() if TOKENIZER in folder.hashes else None
        self.splitter = Splitter(definition, self.settings.layout)
        if self.settings.runtime == "torch":
            require_extra("train", f"{folder.path} could not be exported to ONNX, so it")
            from redshank.tagger.torch_network import torch_network

            self._networks = on_threads(torch_network(folder, threads), 1)
        else:
            self._networks = on_threads(onnx_network(folder.read(NETWORK)), threads)

    @classmethod
    def load(cls, path: str | os.PathLike[str], threads: int | None = None) -> Self:
        """Open the tagger in the folder `path`, to run on `threads` threads or on every core."""
        return cls(ModelFolder.open(path, KIND), threads)

    def find_many(self, texts: Iterable[str]) -> list[list[Entity]]:
        """Find each text's entities, in order and apart, with the model's labels and no values."""
        return [tagged.entities for tagged in self.tag_many(texts)]

    def certainty_many(self, texts: Iterable[str]) -> list[float]:
        """Each text's certainty, from 0 to 1. A word nearly taken for an entity lowers it too."""
        return [tagged.certainty for tagged in self.tag_many(texts)]

    def tag_many(self, texts: Iterable[str]) -> list[Tagged]:
        """Find each text's entities and its certainty, in one pass."""
        if isinstance(texts, str):
            raise TypeError("Give a list of texts, not one string.")
        return [
            decode(tokens.units, logits, self.labels, self.settings.decoding)
            for tokens, logits in read_all(self.splitter, self._networks, texts)
        ]


def read_all(
    splitter: Splitter, networks: Networks, texts: Iterable[str], at_once: int = _TEXTS_AT_ONCE
) -> Iterator[tuple[Tokens, Scores]]:
    """Each text's tokens, and a row of logits for each of its units."""
    waiting = map(splitter.split, texts)
    while batch := list(islice(waiting, at_once)):
        rows = [splitter.framed(tokens, window) for tokens in batch for window in tokens.windows]
        outputs = iter(networks(rows))
        for tokens in batch:
            own = [splitter.unframed(next(outputs), window) for window in tokens.windows]
            yield tokens, tokens.pool(own) if own else np.empty((0, 0), np.float32)


def onnx_network(content: bytes) -> Network:
    session, quiet = open_session(content), onnxruntime.RunOptions()
    quiet.log_severity_level = 4  # A failure is raised, and need not be printed as well.

    def run(ids: Sequence[int]) -> Scores:
        logits: Scores = session.run(None, {"input_ids": np.array([ids], np.int64)}, quiet)[0][0]
        return logits

    return run


def on_threads(network: Network, threads: int | None = None) -> Networks:
    count = threads or usable_cores()

    def run(rows: Sequence[Sequence[int]]) -> list[Scores]:
        if min(count, len(rows)) < 2:
            return list(map(network, rows))
        with ThreadPoolExecutor(count) as pool:
            return list(pool.map(network, rows))

    return run
