"""Turns an exported int8 BERT back into torch, so that it can be fine-tuned with no download."""

import numpy as np
import onnx
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional
from transformers import BertConfig, BertModel

_PREFIX = "encoder."
_DENSE = ("attention.output.dense", "intermediate.dense", "output.dense")
_WORDS = "embeddings.word_embeddings"


class PackedWords(nn.Module):
    """The multilingual encoder's word vectors, which cannot be trained.

    They stay product-quantised, since a plain table would double the size of an exported network.
    """

    rows: Tensor
    codes: Tensor
    codebook: Tensor
    scales: Tensor
    mean: Tensor

    def __init__(self, weights: dict[str, NDArray[np.float32]]) -> None:
        super().__init__()
        parts = {
            name: weights[f"{_WORDS}.table.{name}"] for name in ("codes", "codebook", "scales")
        }
        parts["rows"] = weights[f"{_WORDS}.rows"][:, None]
        # The signs are read with the first of the vectors for letter case. The rest are for names.
        parts["mean"] = weights[f"{_WORDS}.table.mean"] + weights[f"{_WORDS}.cases"][0]
        for name, values in parts.items():
            self.register_buffer(name, torch.tensor(values), persistent=False)

    def forward(self, input_ids: Tensor) -> Tensor:
        look_up = functional.embedding
        rows = look_up(input_ids, self.rows)[..., 0]
        standard = look_up(look_up(rows, self.codes).long(), self.codebook).flatten(-2)
        return standard * look_up(rows, self.scales) + self.mean


def restore_bert(content: bytes) -> BertModel:
    """The `encoder` of a network from `fix_scales`, exact but for the rounding of its weights."""
    graph = onnx.load_from_string(content).graph
    arrays = {tensor.name: onnx.numpy_helper.to_array(tensor) for tensor in graph.initializer}
    for name in [name.removesuffix("_quantized") for name in arrays if name.endswith("_quantized")]:
        steps = arrays[f"{name}_quantized"].astype(np.float32) - arrays[f"{name}_zero_point"]
        arrays[name] = steps * arrays[f"{name}_scale"]
    weights = {name.removeprefix(_PREFIX): value for name, value in arrays.items()}
    attention = [node for node in graph.node if node.op_type == "MultiHeadAttention"]
    # The exporter drops the names of the matrices that it transposes, but keeps their order.
    products = (
        arrays[node.input[1].removesuffix("_quantized")].T
        for node in graph.node
        if node.op_type == "MatMulIntegerToFloat"
    )
    for number in range(len(attention)):
        layer = f"encoder.layer.{number}"
        joined = {"weight": next(products), "bias": weights[f"{layer}.attention.self.bias"]}
        for kind, values in joined.items():
            for name, part in zip(("query", "key", "value"), np.split(values, 3), strict=True):
                weights[f"{layer}.attention.self.{name}.{kind}"] = part
        for name in _DENSE:
            weights[f"{layer}.{name}.weight"] = next(products)
    heads = onnx.helper.get_node_attr_value(attention[0], "num_heads")
    model = BertModel(_config(weights, len(attention), heads), add_pooling_layer=False)
    words = (
        nn.Embedding(*weights[f"{_WORDS}.weight"].shape)
        if f"{_WORDS}.weight" in weights
        else PackedWords(weights)
    )
    model.embeddings.set_submodule("word_embeddings", words)
    model.load_state_dict({name: torch.tensor(weights[name]) for name in model.state_dict()})
    return model


def _config(weights: dict[str, NDArray[np.float32]], layers: int, heads: int) -> BertConfig:
    positions, width = weights["embeddings.position_embeddings.weight"].shape
    return BertConfig(
        vocab_size=1,  # The table of words is put in afterwards.
        hidden_size=width,
        num_hidden_layers=layers,
        num_attention_heads=heads,
        intermediate_size=len(weights["encoder.layer.0.intermediate.dense.weight"]),
        max_position_embeddings=positions,
        type_vocab_size=len(weights["embeddings.token_type_embeddings.weight"]),
    )
