"""The parts of the built-in model's recipe, on a tiny encoder."""

import random
from itertools import repeat
from types import SimpleNamespace

import numpy as np
import pytest

pytest.importorskip("torch")
import torch
from transformers import BertConfig, BertModel

from redshank.train.encoders import NamedEncoder
from training import loop
from training.encoder.network import SharedNetwork
from training.loop import PAD, Task, batched, fit, on_device, stacked
from training.recipe import Stage
from training.signs.screen import Screen

TEXTS = [[0, 7, 2], [0, 5, 9, 11, 4, 6, 2], [0, 8, 8, 2]]
PADDED = torch.from_numpy(stacked([{"ids": ids} for ids in TEXTS])["ids"]).long()


@pytest.fixture
def network(monkeypatch):
    torch.manual_seed(0)
    config = BertConfig(
        vocab_size=12,
        hidden_size=24,
        num_hidden_layers=3,
        num_attention_heads=2,
        intermediate_size=32,
        initializer_range=0.3,
    )
    tiny = SimpleNamespace(load_encoder=lambda **_: BertModel(config, add_pooling_layer=False))
    monkeypatch.setattr(NamedEncoder, "open", lambda name: tiny)
    return SharedNetwork("tiny", list(range(12))).eval()


def test_batches_keep_every_example_and_their_size():
    rng = random.Random(0)
    examples = [{"ids": [at] * rng.randint(1, 60)} for at in range(3_000)]
    batches = [batch["ids"] for batch in batched(examples, 1_000, rng)]
    rows = [row[row != PAD].tolist() for batch in batches for row in batch]
    assert sorted(rows) == [example["ids"] for example in examples]
    assert max(batch.size for batch in batches) < 1_100
    assert sum(batch.size for batch in batches) < 1.1 * sum(map(len, rows))


def test_a_padded_text_reads_as_the_exported_network_reads_it(network):
    alone = torch.cat([network(torch.tensor([ids]))[1] for ids in TEXTS])
    torch.testing.assert_close(network.vectors(PADDED), alone)


def test_a_padded_text_reads_as_the_exported_screen_reads_it():
    screen = Screen(torch.arange(12), 8)
    screen.words = torch.nn.Embedding(12, screen.near.in_features // 3)
    leanings, meanings = screen.read(screen.looked_up(PADDED.clamp(min=0)), PADDED)
    scores, alone = zip(*(screen(torch.tensor([ids])) for ids in TEXTS), strict=True)
    torch.testing.assert_close(leanings.amax(dim=1, keepdim=True), torch.cat(scores))
    torch.testing.assert_close(meanings, torch.cat(alone))


def test_narrowing_drops_the_units_that_never_vary(network):
    for layer in network.encoder.encoder.layer:
        layer.intermediate.dense.weight.data[::2] = 0
        layer.intermediate.dense.bias.data[::2] = 1
    narrow = network.smaller((0, 1, 2), 16, 1, PADDED)
    assert narrow.name_layers[0].intermediate.dense.weight.shape == (16, 24)
    torch.testing.assert_close(narrow.vectors(PADDED), network.vectors(PADDED))


def test_a_stopped_stage_goes_on_from_its_last_step(tmp_path, monkeypatch):
    monkeypatch.setattr(loop, "_SAVE_SECONDS", -1)
    monkeypatch.setattr(loop._Feed, "loaded", loop._Feed.__iter__)
    steps = []

    def learned(stop=None):
        line = torch.nn.Linear(1, 1, bias=False)

        def losses(batch):
            if len(steps) == stop:
                raise KeyboardInterrupt
            steps.append(len(steps))
            return {"gap": (line(batch["ids"]).float() - 3).square().sum()}

        task = Task(lambda rng: repeat({"ids": np.ones((1, 1), np.float32)}), losses)
        fit(line, [(line, 0.3)], [task], Stage(80, 1, 0.3), tmp_path / "line.pt")
        return line(on_device({"ids": np.ones(1, np.float32)})["ids"]).item()

    with pytest.raises(KeyboardInterrupt):
        learned(stop=30)
    assert learned() == learned() == pytest.approx(3, abs=0.1)
    assert len(steps) == 80
