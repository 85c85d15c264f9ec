"""Runs a model folder's network. All use of ONNX Runtime starts here."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from redshank.models.folder import NETWORK, TOKENIZER, ModelFolder

# ONNX Runtime uploads usage events by default, and reads this switch once, as it loads.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import onnxruntime

onnxruntime.disable_telemetry_events()

Logits = NDArray[np.float32]


def usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


class Encoder:
    """A tokenizer, and a network from `input_ids` to `logits` and any further outputs.

    Each text runs alone and unpadded. Dynamic int8 picks one scale for a whole batch, so
    batching would let a text's neighbours change its result; threads give the speed instead.
    """

    def __init__(self, folder: ModelFolder, threads: int | None = None) -> None:
        self.tokenizer = Tokenizer.from_str(folder.read(TOKENIZER).decode())
        self.tokenizer.no_truncation()
        self.tokenizer.no_padding()
        # Otherwise a typed "[SEP]" would act as the real one.
        self.tokenizer.encode_special_tokens = True
        self._first, self._last = self.tokenizer.encode("").ids
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = 3
        self._session = onnxruntime.InferenceSession(
            folder.read(NETWORK), options, providers=["CPUExecutionProvider"]
        )
        self._threads = threads or usable_cores()

    def outputs(self, ids: Sequence[int]) -> list[Logits]:
        """Each output of the network for one text's token ids, given without the special tokens."""
        batch = np.array([[self._first, *ids, self._last]], dtype=np.int64)
        return [output[0] for output in self._session.run(None, {"input_ids": batch})]

    def outputs_many(self, texts: Sequence[Sequence[int]]) -> list[list[Logits]]:
        """`outputs` for each text, on all the threads."""
        threads = min(self._threads, len(texts))
        if threads < 2:
            return [self.outputs(ids) for ids in texts]
        results: dict[int, list[Logits]] = {}
        # One shared iterator balances the work without a future for every text.
        waiting = iter(list(enumerate(texts)))

        def work() -> None:
            for index, ids in waiting:
                results[index] = self.outputs(ids)

        with ThreadPoolExecutor(threads) as pool:
            for worker in [pool.submit(work) for _ in range(threads)]:
                worker.result()
        return [results[index] for index in range(len(texts))]

    def run(self, ids: Sequence[int]) -> Logits:
        return self.outputs(ids)[0]

    def run_many(self, texts: Sequence[Sequence[int]]) -> list[Logits]:
        return [logits for logits, *_ in self.outputs_many(texts)]
