"""Writes a network as int8 ONNX, with its last output in a file apart."""

import onnx
from torch import nn

from redshank.train.export import export_int8, split_skip_norms
from redshank.train.fixed_scales import fix_scales
from training.encoder.network import POSITIONS


def exported(network: nn.Module, sample: list[list[int]]) -> bytes:
    return fix_scales(split_skip_norms(export_int8(network, POSITIONS)), sample)


def split_off_last(content: bytes) -> tuple[bytes, bytes]:
    """An exported network without its last output, and the rest. The first runs alone, and the
    two end to end."""
    whole = onnx.load_from_string(content)
    graph, head = whole.graph, onnx.ModelProto()
    head.graph.output.append(graph.output.pop())
    needed = {output.name for output in graph.output}
    for node in reversed(graph.node):
        if not needed.isdisjoint(node.output):
            needed.update(node.input)
    for node in [node for node in graph.node if needed.isdisjoint(node.output)]:
        head.graph.node.append(node)
        graph.node.remove(node)
    for tensor in [tensor for tensor in graph.initializer if tensor.name not in needed]:
        head.graph.initializer.append(tensor)
        graph.initializer.remove(tensor)
    return whole.SerializeToString(), head.SerializeToString()
