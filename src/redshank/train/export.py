"""Turns a BERT-shaped torch network into the int8 ONNX that `Encoder` runs."""

import copy
import tempfile
from pathlib import Path
from typing import Any

import onnx
import torch
from transformers.models.bert.modeling_bert import BertSelfAttention

import redshank.models.runtime  # noqa: F401  (loads ONNX Runtime with its telemetry off)

# isort: split
from onnxruntime.quantization import quantize_dynamic
from onnxruntime.transformers.optimizer import optimize_model

_OPSET = 21


class _FusedAttention(torch.nn.Module):
    """Exports as ONNX Runtime's Attention, which its optimiser cannot find in a maskless graph."""

    def __init__(self, attention: BertSelfAttention) -> None:
        super().__init__()
        parts = (attention.query, attention.key, attention.value)
        self.weight = torch.nn.Parameter(torch.cat([part.weight for part in parts]).T.contiguous())
        self.bias = torch.nn.Parameter(torch.cat([part.bias for part in parts]))
        self.heads = attention.num_attention_heads

    def forward(self, hidden: torch.Tensor, *_: Any, **__: Any) -> tuple[torch.Tensor, None]:
        attended = torch.onnx.ops.symbolic(
            "com.microsoft::Attention",
            (hidden, self.weight, self.bias),
            {"num_heads": self.heads},
            dtype=hidden.dtype,
            shape=hidden.shape,
            version=1,
        )
        return attended, None


def export_int8(network: torch.nn.Module, max_tokens: int) -> bytes:
    """Export a network that maps `input_ids`, one unpadded text, to logits."""
    network = copy.deepcopy(network).cpu().float().eval()
    for name, module in list(network.named_modules()):
        if isinstance(module, BertSelfAttention):
            network.set_submodule(name, _FusedAttention(module))
    with tempfile.TemporaryDirectory() as scratch:
        plain, quantised = Path(scratch, "plain.onnx"), Path(scratch, "int8.onnx")
        torch.onnx.export(
            network,
            (torch.ones(1, 5, dtype=torch.int64),),
            plain,
            input_names=["input_ids"],
            output_names=["logits"],
            dynamic_shapes=({1: torch.export.Dim("tokens", min=2, max=max_tokens)},),
            opset_version=_OPSET,
            external_data=False,
            verbose=False,
        )
        optimize_model(str(plain), "bert", opt_level=0).save_model_to_file(str(plain))
        quantize_dynamic(
            plain,
            quantised,
            per_channel=True,
            # Seven-bit weights cannot saturate on processors without VNNI.
            reduce_range=True,
            extra_options={"DefaultTensorType": onnx.TensorProto.FLOAT},
        )
        model = onnx.load(quantised)
    _drop_metadata(model.graph)
    content: bytes = model.SerializeToString()
    return content


def split_skip_norms(content: bytes) -> bytes:
    """The same exported network, quicker: ONNX Runtime's fused skip-and-normalise is slow."""
    model = onnx.load_from_string(content)
    nodes = []
    for node in model.graph.node:
        if node.op_type != "SkipLayerNormalization":
            nodes.append(node)
            continue
        hidden, skip, scale, shift, *bias = node.input
        output = node.output[0]
        epsilon = onnx.helper.get_node_attr_value(node, "epsilon")
        if bias:
            nodes.append(onnx.helper.make_node("Add", [hidden, *bias], [f"{output}_biased"]))
            hidden = f"{output}_biased"
        # An Add here would be fused again as the model loads.
        nodes.append(onnx.helper.make_node("Sum", [hidden, skip], [f"{output}_sum"]))
        inputs = [f"{output}_sum", scale, shift]
        nodes.append(onnx.helper.make_node("LayerNormalization", inputs, [output], epsilon=epsilon))
    model.graph.ClearField("node")
    model.graph.node.extend(nodes)
    split: bytes = model.SerializeToString()
    return split


def _drop_metadata(graph: onnx.GraphProto) -> None:
    """Clear the exporter's stack traces, which have the paths of the machine that it ran on."""
    values = (*graph.input, *graph.output, *graph.value_info, *graph.initializer)
    for item in (graph, *graph.node, *values):
        item.ClearField("metadata_props")
        item.ClearField("doc_string")
