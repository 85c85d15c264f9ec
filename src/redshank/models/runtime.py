"""Runs a model folder's network. All use of ONNX Runtime starts here."""

import copy
import math
import os
import threading
from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Self

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from redshank.models.folder import NETWORK, TOKENIZER, ModelFolder
from redshank.models.turns import aside

# ONNX Runtime uploads usage events by default, and reads this switch once, as it loads.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import onnxruntime

onnxruntime.disable_telemetry_events()

Logits = NDArray[np.float32]

MANY_TEXTS = "texts"
"""What a network with fixed scales calls the first axis of its input."""
_TOKENS_IN_CALL = 768
_TOKENS_IN_SMALL_CALL = 2_048
"""For a small network, whose calls are over so soon that it pays to make fewer."""


def plain_tokenizer(definition: str) -> Tokenizer:
    tokenizer = Tokenizer.from_str(definition)
    tokenizer.no_truncation()
    tokenizer.no_padding()
    # Otherwise a typed "[SEP]" would act as the real one.
    tokenizer.encode_special_tokens = True
    return tokenizer


def usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def open_session(network: bytes) -> onnxruntime.InferenceSession:
    """A session in which each call takes one thread."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    # It would keep a plan for each shape of input, and few calls have the same.
    options.enable_mem_pattern = False
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(network, options, providers=["CPUExecutionProvider"])


class Encoder:
    """A tokenizer, and a network from `input_ids` to `logits` and any further outputs.

    No text is padded, and no result depends on another text. So texts of one length share a call
    only where the network's scales are fixed: dynamic int8 picks one scale for a whole call.

    `head` names a file of the folder with further layers, whose output then comes last.
    """

    def __init__(
        self, folder: ModelFolder, threads: int | None = None, head: str | None = None
    ) -> None:
        self.tokenizer = plain_tokenizer(folder.read(TOKENIZER).decode())
        self._first, self._last = self.tokenizer.encode("").ids
        self.threads = threads or usable_cores()
        self._sharers: set[int] = set()
        # Protocol Buffers reads two messages in a row as one, with the lists of both.
        self._open(folder.read(NETWORK) + (folder.read(head) if head else b""))

    def with_network(self, network: bytes) -> Self:
        """An encoder that runs another network on the same tokens."""
        other = copy.copy(self)
        other._open(network)
        return other

    @contextmanager
    def sharing(self) -> Iterator[None]:
        """Callers that are in this block at once divide the `threads` among them. More threads
        than cores would only take turns, and spoil each other's processor caches."""
        self._sharers.add(caller := threading.get_ident())
        try:
            yield
        finally:
            self._sharers.discard(caller)

    def outputs(self, ids: Sequence[int]) -> list[Logits]:
        """Each output of the network for one text's token ids, given without the special tokens."""
        return self.outputs_many([ids])[0]

    def outputs_many(self, texts: Sequence[Sequence[int]]) -> list[list[Logits]]:
        """`outputs` for each text, on all the threads."""
        results: list[list[Logits]] = [[]] * len(texts)
        for places, found in self._run(texts, _TOKENS_IN_CALL):
            for at, *outputs in zip(places, *found, strict=True):
                results[at] = outputs
        return results

    def run(self, ids: Sequence[int]) -> Logits:
        return self.outputs(ids)[0]

    def run_many(self, texts: Sequence[Sequence[int]]) -> list[Logits]:
        return [logits for logits, *_ in self.outputs_many(texts)]

    def arrays(self, texts: Sequence[Sequence[int]]) -> list[Logits]:
        """Each output for one or more texts, as an array with a row for each text. It is for a
        small network."""
        places, outputs = zip(*self._run(texts, _TOKENS_IN_SMALL_CALL), strict=True)
        order = np.concatenate(places).argsort()
        return [np.concatenate(parts)[order] for parts in zip(*outputs, strict=True)]

    def _run(
        self, texts: Sequence[Sequence[int]], tokens: int
    ) -> list[tuple[list[int], list[Logits]]]:
        """Each call's texts, by their places, and its outputs."""
        if not texts:
            return []
        calls = [(places, self._input(texts, places)) for places in self._calls(texts, tokens)]
        done: list[tuple[list[int], list[Logits]]] = []
        # One shared iterator balances the work without a future for every call.
        waiting = iter(calls)

        def work() -> None:
            for places, ids in waiting:
                done.append((places, self._session.run(None, {"input_ids": ids})))

        share = math.ceil(self.threads / (len(self._sharers) or 1))
        with aside():
            if (others := min(share, len(calls)) - 1) < 1:
                work()
                return done
            with ThreadPoolExecutor(others) as pool:
                helpers = [pool.submit(work) for _ in range(others)]
                try:
                    work()
                finally:
                    deque(waiting, maxlen=0)  # Or Ctrl-C would wait while the helpers did the rest.
                for helper in helpers:
                    helper.result()
        return done

    def _input(self, texts: Sequence[Sequence[int]], places: list[int]) -> NDArray[np.int64]:
        ids: list[int] = []
        for at in places:
            ids += (self._first, *texts[at], self._last)
        return np.fromiter(ids, np.int64, len(ids)).reshape(len(places), -1)

    def _open(self, network: bytes) -> None:
        self._session = open_session(network)
        self._takes_many = self._session.get_inputs()[0].shape[0] == MANY_TEXTS

    def _calls(self, texts: Sequence[Sequence[int]], tokens: int) -> list[list[int]]:
        """Which texts go into each call, of about that many `tokens` at most."""
        if not self._takes_many:
            return [[at] for at in range(len(texts))]
        by_length: defaultdict[int, list[int]] = defaultdict(list)
        for at, ids in enumerate(texts):
            by_length[len(ids) + 2].append(at)
        return [
            places[start : start + size]
            for length, places in by_length.items()
            for size in [max(tokens // length, 1)]
            for start in range(0, len(places), size)
        ]
