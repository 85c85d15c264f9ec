"""Lets the English tagger stop early on a text with no name: `python -m training.names.early_exit`.

A small network reads each token's state part of the way up, and learns from the tagger itself
whether the token will be in a name or a place. If none may be, the upper layers are skipped.
"""

import argparse
import random
from collections.abc import Sequence
from itertools import islice
from pathlib import Path

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import helper, numpy_helper
from sklearn.neural_network import MLPClassifier

from redshank.contacts.tagging.decoding import LABELS, Decoding
from redshank.contacts.tagging.names import WINDOW
from redshank.contacts.tagging.words import EnglishWords
from redshank.models.folder import BUILT_IN, NETWORK, ModelFolder, write_model_folder
from redshank.models.runtime import Encoder
from redshank.text import fold
from training.names.corpus import read_split
from training.names.invent import Inventor
from training.signs.lines import records

LAYERS = 2
KEPT = 0.997
"""The share of held-out texts with a name that must get past the exit."""
_CHATS = ("chitchat", "nus_sms_en", "gitter_en")
_EACH = 2_000
_HELD_OUT = 0.3

Rows = NDArray[np.float32]


def without_exit(model: onnx.ModelProto) -> None:
    """Undo `add_exit`, if it has been done."""
    nodes = model.graph.node
    if nodes[-1].op_type == "If":
        upper = helper.get_node_attr_value(nodes.pop(), "then_branch")
        upper.node[-1].output[0] = model.graph.output[0].name
        for parts in (nodes, model.graph.initializer):
            for part in [part for part in parts if part.name.startswith("exit_")]:
                parts.remove(part)
        nodes.extend(upper.node)


def exit_point(model: onnx.ModelProto) -> int:
    """The node that ends the layers below the exit. Each layer has two norms, and one is first."""
    nodes = enumerate(model.graph.node)
    return [at for at, node in nodes if node.op_type == "LayerNormalization"][2 * LAYERS]


def add_exit(model: onnx.ModelProto, probe: MLPClassifier, bar: float) -> None:
    graph, cut = model.graph, exit_point(model) + 1
    state = graph.node[cut - 1].output[0]
    outside = np.zeros((probe.coefs_[1].shape[0], len(LABELS)))
    arrays = {
        "w1": probe.coefs_[0],
        "b1": probe.intercepts_[0],
        "w2": probe.coefs_[1],
        "bar": bar,
        "zeros": outside,
        "outside": [100 * (label == "O") for label in LABELS],
    }
    graph.initializer.extend(
        numpy_helper.from_array(np.array(array, np.float32), f"exit_{name}")
        for name, array in arrays.items()
    )

    def node(operator: str, inputs: str, output: str, **options: int) -> onnx.NodeProto:
        names = [state if name == "state" else f"exit_{name}" for name in inputs.split()]
        return helper.make_node(operator, names, [f"exit_{output}"], f"exit_{output}", **options)

    def branch(name: str, nodes: Sequence[onnx.NodeProto]) -> onnx.GraphProto:
        result = helper.make_tensor_value_info(nodes[-1].output[0], onnx.TensorProto.FLOAT, None)
        return helper.make_graph(nodes, name, [], [result])

    graph.node[-1].output[0] = "upper_logits"
    upper = branch("upper", graph.node[cut:])
    stop = [node("MatMul", "hidden zeros", "blank"), node("Add", "blank outside", "logits")]
    branches = {"then_branch": upper, "else_branch": branch("stop", stop)}
    del graph.node[cut:]
    graph.node.extend(
        [
            node("MatMul", "state w1", "product"),
            node("Add", "product b1", "sum"),
            node("Relu", "sum", "hidden"),
            node("MatMul", "hidden w2", "scores"),
            node("ReduceMax", "scores", "best", keepdims=0),
            node("Greater", "best bar", "goes_on"),
            helper.make_node("If", ["exit_goes_on"], [graph.output[0].name], **branches),
        ]
    )


def lessons(data: Path) -> list[str]:
    """Posts, chat lines and invented listings, in varied letter case and in a random order."""
    rng = random.Random(0)
    inventor = Inventor(rng)
    posts = [*read_split(data, "btc", "train"), *read_split(data, "wnut17", "train")]
    chosen = [*rng.sample(posts, 2 * _EACH), *(inventor.text() for _ in range(_EACH))]
    texts = [inventor.recased(text).text for text in chosen]
    for corpus in _CHATS:
        texts += rng.sample([each["text"] for each in islice(records(data, corpus), 50_000)], _EACH)
    return rng.sample(texts, len(texts))


def taught(
    folder: ModelFolder, model: onnx.ModelProto, texts: Sequence[str]
) -> list[tuple[Rows, NDArray[np.bool_]]]:
    """For each text, the tokens' states at the exit, and which of them begin a word of a name."""
    state = model.graph.node[exit_point(model)].output[0]
    model.graph.output.append(helper.make_empty_tensor_value_info(state))
    encoder = Encoder(folder).with_network(model.SerializeToString())
    model.graph.output.pop()
    reader, decoding, found = EnglishWords(encoder.tokenizer), Decoding(**folder.settings), []
    for folded in map(fold, texts):
        words = reader.words(folded.text)
        ids, firsts = reader.encode(words)
        if len(ids) <= WINDOW and any(word.proper for word in words):
            logits, states = encoder.outputs(ids)
            named = np.zeros(len(states), bool)
            for entity in decoding.entities(folded, words, logits[1:][firsts]):
                for word, first in zip(words, firsts, strict=True):
                    named[1 + first] |= entity.start <= folded.origins[word.start] < entity.end
            found.append((states, named))
    return found


def fitted(examples: Sequence[tuple[Rows, NDArray[np.bool_]]]) -> tuple[MLPClassifier, float]:
    """The probe, and the bar for its score, which leaves out its last bias."""
    held = round(_HELD_OUT * len(examples))
    states, named = map(np.concatenate, zip(*examples[held:], strict=True))
    probe = MLPClassifier((32,), alpha=0.01, batch_size=256, random_state=0)
    for _ in range(6):
        probe.partial_fit(states, named, classes=[False, True])
    (first, second), bias = probe.coefs_, probe.intercepts_[0]
    scores = np.array(
        [(np.maximum(rows @ first + bias, 0) @ second).max() for rows, _ in examples[:held]]
    )
    has_name = np.array([marks.any() for _, marks in examples[:held]])
    bar = float(np.quantile(scores[has_name], 1 - KEPT))
    print(f"{(scores[~has_name] <= bar).mean():.0%} of held-out texts with no name stop early.")
    return probe, bar


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="holds chats/, entities/, real/")
    folder = ModelFolder.open(BUILT_IN / "names", "entities")
    files = {name: folder.read(name) for name in folder.hashes}
    model = onnx.load_from_string(files[NETWORK])
    without_exit(model)
    add_exit(model, *fitted(taught(folder, model, lessons(parser.parse_args().data))))
    write_model_folder(
        folder.path,
        files | {NETWORK: model.SerializeToString()},
        kind=folder.kind,
        name=folder.name,
        labels=folder.labels,
        settings=folder.settings,
        provenance={**folder.provenance, "exit": {"layers": LAYERS, "kept": KEPT, "chats": _CHATS}},
    )


if __name__ == "__main__":
    main()
