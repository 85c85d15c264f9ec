"""What teaching needs from the encoder beyond its own outputs."""

import onnx
from onnx import helper

LAYERS = 3
"""With the last alone, fewer unseen lines are found. The first ones know only words."""
_NORMS_IN_A_LAYER = 2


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
