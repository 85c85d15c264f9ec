"""An exported encoder's upper layers and sign head, as a torch network that can learn on."""

import numpy as np
import onnx
import torch
from onnx import NodeProto, helper, numpy_helper
from onnx.utils import Extractor
from torch import Tensor, nn
from torch.nn import functional

from training.epochs import quick_products

_STEPS, _WEIGHT_STEPS = 255, 63
"""Seven-bit weights cannot saturate on processors without VNNI."""


class _Graph:
    """The nodes and constants of a network from `exported`."""

    def __init__(self, content: bytes) -> None:
        self.model = onnx.load_from_string(content)
        self._constants = {tensor.name: tensor for tensor in self.model.graph.initializer}

    def nodes(self, kind: str) -> list[NodeProto]:
        return [node for node in self.model.graph.node if node.op_type == kind]

    def __getitem__(self, name: str) -> Tensor:
        return torch.tensor(numpy_helper.to_array(self._constants[name])).float()

    def __setitem__(self, name: str, value: Tensor) -> None:
        kind = helper.tensor_dtype_to_np_dtype(self._constants[name].data_type)
        array = np.asarray(value.detach().numpy(), kind)
        self._constants[name].CopyFrom(numpy_helper.from_array(array, name))


class _Product(nn.Linear):
    """One MatMulIntegerToFloat. Its input is clipped as there, so the fixed scales still hold."""

    def __init__(self, graph: _Graph, node: NodeProto, bias: str | None = None) -> None:
        _, weight, step, scales, zero, zeros, *rest = node.input
        self._names = weight, scales, zeros, bias or rest[0]
        super().__init__(*graph[weight].shape)
        self.weight.data = ((graph[weight] - graph[zeros]) * graph[scales]).T.contiguous()
        self.bias.data = graph[self._names[-1]]
        self._range = [float((end - graph[zero]) * graph[step]) for end in (0, _STEPS)]

    def forward(self, states: Tensor) -> Tensor:
        return super().forward(functional.hardtanh(states, *self._range))

    def write(self, graph: _Graph) -> None:
        weight, scales, zeros, bias = self._names
        steps = self.weight.abs().amax(dim=1) / _WEIGHT_STEPS
        graph[weight], graph[scales] = (self.weight.T / steps).round(), steps
        graph[zeros], graph[bias] = 0 * steps, self.bias


class _Norm(nn.LayerNorm):
    def __init__(self, graph: _Graph, node: NodeProto) -> None:
        self._names = node.input[1:]
        super().__init__(len(graph[node.input[1]]), helper.get_node_attr_value(node, "epsilon"))
        self.weight.data, self.bias.data = (graph[name] for name in self._names)

    def write(self, graph: _Graph) -> None:
        graph[self._names[0]], graph[self._names[1]] = self.weight, self.bias


class _Layer(nn.Module):
    def __init__(self, graph: _Graph, at: int) -> None:
        super().__init__()
        attend, mix, widen, narrow = graph.nodes("MatMulIntegerToFloat")[4 * at : 4 * at + 4]
        self.attend, self.mix, self.narrow = (_Product(graph, x) for x in (attend, mix, narrow))
        self.widen = _Product(graph, widen, bias=graph.nodes("BiasGelu")[at].input[1])
        norms = graph.nodes("LayerNormalization")[2 * at + 1 : 2 * at + 3]
        self.first, self.second = (_Norm(graph, node) for node in norms)
        self.heads = helper.get_node_attr_value(graph.nodes("MultiHeadAttention")[at], "num_heads")

    def forward(self, states: Tensor) -> Tensor:
        parts = self.attend(states).unflatten(2, (3, self.heads, -1)).permute(2, 0, 3, 1, 4)
        with torch.autocast("cpu", enabled=False):
            query, key, value = parts.float()
            attention = (query @ key.mT * query.shape[-1] ** -0.5).softmax(dim=-1)
            attended = (attention @ value).transpose(1, 2).flatten(2)
        states = self.first(states + self.mix(attended))
        mixed: Tensor = self.second(states + self.narrow(functional.gelu(self.widen(states))))
        return mixed


class UpperLayers(nn.Module):
    """Takes the states that the network `lower` gives, and gives each text's vector."""

    def __init__(self, content: bytes, count: int) -> None:
        super().__init__()
        self._graph = graph = _Graph(content)
        depth = len(graph.nodes("MultiHeadAttention"))
        self.layers = nn.Sequential(*(_Layer(graph, at) for at in range(depth - count, depth)))
        self.head = _Product(graph, graph.nodes("MatMulIntegerToFloat")[-1])
        states = graph.nodes("LayerNormalization")[2 * (depth - count)].output[0]
        model = onnx.load_from_string(content)
        model.graph.value_info.append(
            helper.make_tensor_value_info(states, onnx.TensorProto.FLOAT, None)
        )
        lower = Extractor(model).extract_model(["input_ids"], [states])
        self.lower: bytes = lower.SerializeToString()

    def forward(self, states: Tensor) -> Tensor:
        with quick_products():
            states = self.layers(states)
        return states.mean(dim=1)

    def exported(self) -> bytes:
        """The network that it was read from, with these weights."""
        for part in self.modules():
            if isinstance(part, _Product | _Norm):
                part.write(self._graph)
        content: bytes = self._graph.model.SerializeToString()
        return content
