import sys
import tempfile
from pathlib import Path

import numpy as np
import pytest
from tokenizers import Tokenizer, models, processors

from redshank.models.folder import NETWORK, TOKENIZER, write_model_folder
from redshank.models.runtime import Encoder

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")
export = pytest.importorskip("redshank.train.export")

MAX_TOKENS = 24
FIRST, LAST = 0, 1


class TinyTagger(torch.nn.Module):
    def __init__(self):
        super().__init__()
        config = transformers.BertConfig(
            vocab_size=50,
            hidden_size=32,
            num_hidden_layers=1,
            num_attention_heads=4,
            intermediate_size=64,
            max_position_embeddings=MAX_TOKENS,
        )
        self.encoder = transformers.BertModel(config, add_pooling_layer=False)
        self.head = torch.nn.Linear(32, 3)
        # BERT starts with tiny weights and no biases, which would hide a lost bias or head.
        for parameter in self.parameters():
            parameter.data += 0.15 * torch.randn_like(parameter)

    def forward(self, input_ids):
        return self.head(self.encoder(input_ids=input_ids).last_hidden_state)


@pytest.fixture(scope="module")
def network():
    torch.manual_seed(0)
    return TinyTagger().eval()


@pytest.fixture(scope="module")
def exported(network):
    return export.export_int8(network, MAX_TOKENS)


def encoder_for(content, path):
    tokenizer = Tokenizer(models.WordLevel({"first": FIRST, "last": LAST}, "last"))
    tokenizer.post_processor = processors.BertProcessing(("last", LAST), ("first", FIRST))
    files = {NETWORK: content, TOKENIZER: tokenizer.to_str().encode()}
    return Encoder(
        write_model_folder(path, files, kind="x", name="x", labels=[], settings={}, provenance={})
    )


@pytest.mark.parametrize("split", [False, True])
def test_export_agrees_with_torch_at_every_length(network, exported, split, tmp_path):
    encoder = encoder_for(export.split_skip_norms(exported) if split else exported, tmp_path)
    rng = np.random.default_rng(0)
    for length in range(MAX_TOKENS - 1):
        ids = rng.integers(2, 50, length).tolist()
        expected = network(torch.tensor([[FIRST, *ids, LAST]]))[0].detach().numpy()
        assert expected.std() > 0.5
        np.testing.assert_allclose(encoder.run(ids), expected, atol=0.15)


def test_split_leaves_no_fused_norm(exported):
    def operators(content):
        return {node.op_type for node in export.onnx.load_from_string(content).graph.node}

    assert {"SkipLayerNormalization", "QAttention"} <= operators(exported)
    assert "SkipLayerNormalization" not in operators(export.split_skip_norms(exported))


def test_export_leaves_the_network_as_it_was(network, exported):
    assert type(network.encoder.encoder.layer[0].attention.self).__name__ == "BertSelfAttention"


def test_export_holds_no_path_of_the_machine(exported):
    for path in (sys.prefix, tempfile.gettempdir(), str(Path(__file__).parent), "site-packages"):
        assert path.encode() not in exported
    assert b".py" not in exported
