"""A trained network as ONNX, where the export is faithful."""

import io
import logging
import warnings

import numpy as np
import onnx
import torch

from redshank.tagger.model import onnx_network
from redshank.tagger.tokens import Splitter
from redshank.tagger.torch_network import TokenNetwork

_OPSET = 18
_TRACED_TOKENS, _LONGEST_PROBE = 7, 600
_TOLERANCE = 0.01


def export(network: TokenNetwork, splitter: Splitter) -> bytes | None:
    """Export float32 ONNX. None unless it agrees with torch at lengths other than the traced."""
    network.cpu().eval()
    stream = io.BytesIO()
    torch._C._jit_set_onnx_log_enabled(False)  # A failure would print the whole graph.
    # The exporter and the runtime raise many kinds of error, and each means the same here.
    try:
        with warnings.catch_warnings(action="ignore"), torch.no_grad():
            torch.onnx.export(
                network,
                (torch.tensor([_probe(splitter, _TRACED_TOKENS)]),),
                stream,  # type: ignore[arg-type]
                input_names=["input_ids"],
                output_names=["logits"],
                dynamic_axes={"input_ids": {1: "tokens"}, "logits": {1: "tokens"}},
                opset_version=_OPSET,
                # Tracing takes a tenth of the time, and the probes below catch its mistakes.
                dynamo=False,
            )
        content = stream.getvalue()
        exported = onnx_network(content)
        rows = [
            _probe(splitter, length)
            for length in (1, 13, min(splitter.layout.room, _LONGEST_PROBE))
        ]
        faithful = all(
            np.allclose(exported(row), network.run_many([row])[0], atol=_TOLERANCE) for row in rows
        )
    except Exception:
        return None
    return content if faithful else None


def quantise(content: bytes) -> bytes | None:
    """Quantise to int8 in blocks of 32, so a huge activation spoils no others. None if no gain."""
    # Importing it would switch on INFO logging for the whole program, if that had no handler.
    logging.root.addHandler(guard := logging.NullHandler())
    try:
        from onnxruntime.quantization.matmul_nbits_quantizer import MatMulNBitsQuantizer
    finally:
        logging.root.removeHandler(guard)
    model = onnx.load_from_string(content)
    quantiser = MatMulNBitsQuantizer(
        model, bits=8, block_size=32, is_symmetric=True, accuracy_level=4
    )
    quantiser.process()
    quantised: bytes = quantiser.model.model.SerializeToString()
    return quantised if len(quantised) < 0.9 * len(content) else None


def _probe(splitter: Splitter, length: int) -> list[int]:
    layout, ordinary = splitter.layout, splitter.split("Ask for Jo on 202-555-0143, or not.").ids
    ids = [ordinary[index % len(ordinary)] for index in range(length)]
    return [*layout.before, *ids, *layout.after]
