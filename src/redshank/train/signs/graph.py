"""What teaching needs from the encoder beyond its own outputs."""

import numpy as np
import onnx
from onnx import helper
from onnx.utils import Extractor

from redshank.chat.signs.taught import Floats
from redshank.models.runtime import open_session

LAYERS = 3
"""The last alone has kept little but the built-in signs, and the first ones know only words."""
_NORMS_IN_A_LAYER = 2
_ROW = 64


def _norms(model: onnx.ModelProto) -> list[onnx.NodeProto]:
    return [node for node in model.graph.node if node.op_type == "LayerNormalization"]


def features_head(model: onnx.ModelProto) -> bytes:
    """Appended to the encoder, it adds an output: the mean states of its last LAYERS."""
    head, make = onnx.ModelProto(), helper.make_node
    states = [node.output[0] for node in _norms(model)[::_NORMS_IN_A_LAYER][-LAYERS:]]
    head.graph.initializer.append(
        helper.make_tensor("taught_axis", onnx.TensorProto.INT64, [1], [1])
    )
    means = [f"taught_{name}" for name in states]
    for name, mean in zip(states, means, strict=True):
        head.graph.node.append(make("ReduceMean", [name, "taught_axis"], [mean], keepdims=0))
    head.graph.node.append(make("Concat", means, ["taught"], axis=1))
    head.graph.output.append(helper.make_tensor_value_info("taught", onnx.TensorProto.FLOAT, None))
    return bytes(head.SerializeToString())


def token_vectors(model: onnx.ModelProto, size: int) -> Floats:
    """Each token's vector, centred and at unit length. Like words in any language are near."""
    made_by = {name: node for node in model.graph.node for name in node.output}
    # The embeddings' last sum adds the position.
    name = made_by[_norms(model)[0].input[0]].input[0]
    model.graph.value_info.append(helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, None))
    lookup = Extractor(model).extract_model(["input_ids"], [name])
    session, ids = open_session(lookup.SerializeToString()), np.arange(size + -size % _ROW) % size
    parts = np.array_split(ids.reshape(-1, _ROW), 20)
    table: Floats = np.concatenate([session.run(None, {"input_ids": part})[0] for part in parts])
    table = table.reshape(len(ids), -1)[:size]
    table -= table.mean(axis=0)
    table /= np.sqrt(np.einsum("ij,ij->i", table, table))[:, None]
    return table
