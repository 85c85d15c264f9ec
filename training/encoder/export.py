"""Writes the student as two files: the encoder with its sign head, and the name head."""

import onnx


def split_off_names(content: bytes) -> tuple[bytes, bytes]:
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
