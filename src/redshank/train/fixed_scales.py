"""Gives an exported int8 network fixed scales, so that texts can share a call and not a result."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np
import onnx
from onnx import NodeProto, helper, numpy_helper

from redshank.models.runtime import MANY_TEXTS, open_session

_CLIPPED = 0.002
"""The share of the sample's texts in which a tensor may pass the end of its range."""
_STEPS = 255

_runtime_node = partial(helper.make_node, domain="com.microsoft")


def fix_scales(content: bytes, sample: Sequence[Sequence[int]]) -> bytes:
    """A network from `export_int8`, with each tensor's range set from the texts in `sample`,
    which have their special tokens. It takes any number of texts of one length."""
    model = onnx.load_from_string(content)
    graph = model.graph
    dynamic = [node for node in graph.node if node.op_type == "DynamicQuantizeLinear"]
    for node, low, high in zip(dynamic, *_ranges(content, dynamic, sample), strict=True):
        (source,), (quantised, scale, zero) = node.input, node.output
        step = np.float32(max(high - low, 1e-6) / _STEPS)
        graph.initializer.append(numpy_helper.from_array(np.array(step), scale))
        point = np.array(round(-low / step), np.uint8)
        graph.initializer.append(numpy_helper.from_array(point, zero))
        node.CopyFrom(helper.make_node("QuantizeLinear", [source, scale, zero], [quantised]))
    nodes = list(_for_batches(graph))
    graph.ClearField("node")
    graph.node.extend(nodes)
    graph.ClearField("value_info")
    for value in (*graph.input, *graph.output):
        value.type.tensor_type.shape.dim[0].dim_param = MANY_TEXTS
    if all(entry.domain != "com.microsoft" for entry in model.opset_import):
        model.opset_import.append(helper.make_opsetid("com.microsoft", 1))
    fixed: bytes = model.SerializeToString()
    return fixed


def _ranges(
    content: bytes, nodes: Sequence[NodeProto], sample: Sequence[Sequence[int]]
) -> tuple[list[float], list[float]]:
    model = onnx.load_from_string(content)
    names = [name for node in nodes for name in node.output[1:]]
    model.graph.output.extend(map(helper.make_empty_tensor_value_info, names))
    session = open_session(model.SerializeToString())
    chosen = np.array([session.run(names, {"input_ids": np.array([ids])}) for ids in sample])
    steps, zeros = chosen[:, 0::2], chosen[:, 1::2]
    lows = np.quantile(-zeros * steps, _CLIPPED, axis=0)
    highs = np.quantile((_STEPS - zeros) * steps, 1 - _CLIPPED, axis=0)
    return lows.tolist(), highs.tolist()


def _for_batches(graph: onnx.GraphProto) -> Iterator[NodeProto]:
    readers = {name: node for node in graph.node for name in node.input}
    makers = {name: node for node in graph.node for name in node.output}
    constants = {tensor.name for tensor in graph.initializer}
    fused: set[str] = set()
    products: dict[str, NodeProto] = {}
    for node in graph.node:
        if node.op_type == "MatMulInteger":
            cast = readers[node.output[0]]
            scaling = readers[cast.output[0]]
            steps = [node, cast, makers[scaling.input[1]], scaling]
            inputs = [*node.input[:2], *steps[2].input, *node.input[2:]]
            after = readers.get(scaling.output[0])
            if after and after.op_type == "Add" and after.input[1] in constants:
                steps.append(after)
                inputs.append(after.input[1])
            fused.update(step.output[0] for step in steps)
            products[node.output[0]] = _runtime_node(
                "MatMulIntegerToFloat", inputs, steps[-1].output
            )
    for node in graph.node:
        if node.output[0] in products:
            yield products[node.output[0]]
        elif node.op_type == "QAttention":
            yield from _attention(node)
        elif node.op_type == "ReduceMean":
            yield from _mean_of_tokens(node)
        elif node.op_type == "Reshape":
            yield _for_any_batch(node, graph)
        elif node.output[0] not in fused:
            yield node


def _for_any_batch(node: NodeProto, graph: onnx.GraphProto) -> NodeProto:
    """The exporter writes its example's batch of 1 into a shape. A 0 there copies the input's."""
    for tensor in graph.initializer:
        if tensor.name == node.input[1]:
            shape = np.array([0, *numpy_helper.to_array(tensor)[1:]], np.int64)
            tensor.CopyFrom(numpy_helper.from_array(shape, tensor.name))
    return helper.make_node("Reshape", node.input, node.output)


def _attention(node: NodeProto) -> Iterator[NodeProto]:
    """Replace QAttention, which multiplies each text by each head apart, with one product."""
    source, weight, bias, scale, weight_scale, _, zero, weight_zero, *_ = node.input
    joined, *parts = (f"{node.output[0]}_{part}" for part in ("joined", "query", "key", "value"))
    inputs = [source, weight, scale, weight_scale, zero, weight_zero, bias]
    yield _runtime_node("MatMulIntegerToFloat", inputs, [joined])
    yield helper.make_node("Split", [joined], parts, axis=2, num_outputs=len(parts))
    heads = helper.get_node_attr_value(node, "num_heads")
    yield _runtime_node("MultiHeadAttention", parts, node.output, num_heads=heads)


def _mean_of_tokens(node: NodeProto) -> Iterator[NodeProto]:
    """Replace ReduceMean with pooling, which adds in the same order for one text as for many."""
    turned, pooled = (f"{node.output[0]}_{part}" for part in ("turned", "pooled"))
    yield helper.make_node("Transpose", node.input[:1], [turned], perm=[0, 2, 1])
    yield helper.make_node("GlobalAveragePool", [turned], [pooled])
    yield helper.make_node("Flatten", [pooled], node.output)
