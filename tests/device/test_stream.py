import io
import json

import numpy as np
import pytest

from redshank.chat.methods.stream import WEIGHTS
from redshank.chat.model import ChatModel
from redshank.device.export import export_model
from redshank.errors import ModelError
from redshank.models.folder import write_model_folder
from tests.chat.talk import EVERYDAY
from tests.device import checks
from tests.device.client_reader import Reader
from tests.papers import SELLING, bicycle_chats, few_trials  # noqa: F401

pytest.importorskip("torch")
from redshank.train.chat import ChatOptions, stream_data, train_chat


def copied(folder, out, files=None, **settings):
    return write_model_folder(
        out,
        {name: folder.read(name) for name in folder.hashes} | (files or {}),
        kind=folder.kind,
        name=folder.name,
        labels=folder.labels,
        settings={**folder.settings, **settings},
        provenance=folder.provenance,
    )


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    """Really trained, then given the largest vocabulary and a weight for every trait."""
    home, rng = tmp_path_factory.mktemp("stream"), np.random.default_rng(0)
    chats = bicycle_chats(9, prefix="quenneville")
    folder = train_chat(chats, [], home / "trained", ChatOptions(epochs=2))
    arrays = dict(np.load(io.BytesIO(folder.read(WEIGHTS))))
    most, known = stream_data._MOST_GRAMS, arrays["vocabulary.buckets"]
    others = np.setdiff1d(np.arange(0, 2**20, 31), known)[: most - len(known)]
    arrays["vocabulary.buckets"] = np.union1d(known, others).astype(np.int32)
    arrays["vocabulary.rarity"] = rng.uniform(1, 6, most).astype(np.float32)
    for name in ("lines.grams", "authors.grams"):
        arrays[name] = rng.normal(0, 0.3, (most, arrays[name].shape[1])).astype(np.float32)
    arrays["traits.matrix"] += np.eye(len(arrays["traits.matrix"]), dtype=np.float32) / 10
    arrays["authors.output"] += rng.normal(0, 0.1, arrays["authors.output"].shape)
    content = io.BytesIO()
    np.savez(content, **arrays)
    return copied(folder, home / "shaken", {WEIGHTS: content.getvalue()}, threshold=0.6)


@pytest.fixture(scope="module")
def exported(trained):
    return export_model(trained.path, trained.path.with_name("device")).path


@pytest.fixture(scope="module")
def reader(exported):
    return Reader(exported)


def test_the_largest_fits_and_has_the_encoder_that_passes_the_mobile_check(trained, exported):
    assert sum(file.stat().st_size for file in exported.iterdir()) <= 25_000_000
    [network] = exported.glob("*.onnx")
    assert network.read_bytes() == trained.read("signs/model.onnx")


def test_it_holds_nothing_about_the_training_chats(trained, exported):
    assert "seen.json" in trained.hashes
    assert not (exported / "seen.json").exists()
    assert (exported / "MODEL_CARD.md").read_bytes() == trained.read("signs/MODEL_CARD.md")
    manifest = json.loads((exported / "manifest.json").read_bytes())
    assert manifest["provenance"] == {"from": trained.version}
    for file in exported.iterdir():
        assert not [word for word in (b"quenneville", b"my bicycle") if word in file.read_bytes()]


def test_the_client_gives_the_vectors(exported, reader):
    checks.assert_rules_give_the_vectors(exported, checks.replaying(exported))
    checks.assert_networks_give_the_vectors(exported, reader)


def test_the_client_agrees_with_the_monitor(trained, reader):
    model, seen = ChatModel.load(trained.path), set()
    for seed in range(10):
        lines = [("b", EVERYDAY[0]), *checks.two_person_chat(seed, SELLING)]
        for step, found in checks.agreeing_views(model, reader, lines):
            values = [step.judgement.conversation]
            assert found["values"] == pytest.approx(values, abs=0.005), seed
            seen.add((found["named"] > found["urgent"], found["relayed"] > found["relayed_urgent"]))
    assert seen >= {(False, False), (True, False), (False, True)}


def test_a_cue_turns_the_models_alert_into_a_relayed_one(tmp_path):
    folder = train_chat(bicycle_chats(24), [], tmp_path / "model", ChatOptions())
    reader, pitch = Reader(export_model(folder.path, tmp_path / "device").path), SELLING * 2
    assert checks.ending(reader, [("a", text) for text in pitch]) == {"named": "a"}
    for cue in ("> {}", "he said: {}", "[21:04] sam: {}"):
        assert checks.ending(reader, [("a", cue.format(t)) for t in pitch]) == {"relayed": "a"}


@pytest.mark.parametrize(
    ("settings", "reason"),
    [
        ({"decides": False}, "line labels alone"),
        ({"encoder": {"width": 56, "respelled": True}}, "--without tuning"),
    ],
)
def test_what_cannot_alert_or_fit_is_refused(trained, tmp_path, settings, reason):
    manifest = json.loads((trained.path / "manifest.json").read_bytes())
    manifest["settings"] |= settings
    (tmp_path / "manifest.json").write_text(json.dumps(manifest), "utf-8")
    with pytest.raises(ModelError, match=reason):
        export_model(tmp_path, tmp_path / "out")
    assert not (tmp_path / "out").exists()
