"""A trained network as files: ONNX where the export is faithful, and safetensors otherwise."""

import io
import json
import logging
import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
import onnx
import safetensors.torch
import torch
import transformers

from redshank.models.folder import ModelFolder
from redshank.tagger.model import Network, onnx_network
from redshank.tagger.tokens import Scores, Splitter
from redshank.train.entities.network import TokenNetwork

CONFIG, WEIGHTS = "config.json", "model.safetensors"
_FORMAT = 1
_OPSET = 18
_TRACED_TOKENS, _LONGEST_PROBE = 7, 600
_TOLERANCE = 0.01


def export(network: TokenNetwork, splitter: Splitter) -> bytes | None:
    """Float32 ONNX, or None unless it agrees with torch at other lengths than the traced one."""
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
    """Int8 in blocks of 32, so that one huge activation spoils no others. None if nothing fits."""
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


def torch_files(network: TokenNetwork) -> dict[str, bytes]:
    config = _inert(network.encoder.config.to_dict())
    described = {"format": _FORMAT, "encoder": config, "reach": network.reach}
    weights = {
        name: value.cpu().clone().contiguous() for name, value in network.state_dict().items()
    }
    return {CONFIG: json.dumps(described).encode(), WEIGHTS: safetensors.torch.save(weights)}


def torch_network(folder: ModelFolder, threads: int | None) -> Network:
    """The network that `torch_files` saved."""
    described = json.loads(folder.read(CONFIG))
    config = transformers.AutoConfig.for_model(**_inert(described["encoder"]))
    encoder = transformers.AutoModel.from_config(config, trust_remote_code=False)  # type: ignore[no-untyped-call]
    network = TokenNetwork(encoder, len(folder.labels), described["reach"])
    network.load_state_dict(safetensors.torch.load(folder.read(WEIGHTS)))
    network.eval()
    if threads:
        torch.set_num_threads(threads)

    def run(ids: Sequence[int]) -> Scores:
        return network.run_many([ids])[0]

    return run


def _inert(config: dict[str, Any]) -> dict[str, Any]:
    """Without the path that it came from, or any setting that can name code to download."""
    return {
        name: value
        for name, value in config.items()
        if not name.startswith("_") and not name.endswith(("_implementation", "auto_map"))
    }


def _probe(splitter: Splitter, length: int) -> list[int]:
    layout, ordinary = splitter.layout, splitter.split("Ask for Jo on 202-555-0143, or not.").ids
    ids = [ordinary[index % len(ordinary)] for index in range(length)]
    return [*layout.before, *ids, *layout.after]
