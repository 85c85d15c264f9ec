import json
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest
from click.testing import CliRunner

from redshank.cli import main
from redshank.errors import LabelError, ModelError
from redshank.extras import ExtraError
from redshank.records import Entity
from redshank.tagger import Tagger
from redshank.tagger.decoding import Decoding
from tests.taggers import labelled, listings, tiny_encoder, tiny_options, write_doccano

pytest.importorskip("torch")
from redshank.tagger.torch_network import TokenNetwork
from redshank.train.entities import EntityOptions, run, train_entities
from redshank.train.entities.examples import examples, misfits
from redshank.train.entities.pretrained import TaggingEncoder

TRAIN, DEV = [*listings(120), labelled("the zanzibar quince", key="secret-id")], listings(20, 1)


@pytest.fixture(scope="module")
def encoder(tmp_path_factory):
    return tiny_encoder(tmp_path_factory.mktemp("encoder"))


@pytest.fixture(scope="module")
def folder(tmp_path_factory, encoder):
    return train_entities(TRAIN, DEV, tmp_path_factory.mktemp("run") / "a", tiny_options(encoder))


def found(path, text):
    return [(text[e.start : e.end], e.type) for e in Tagger.load(path).find_many([text])[0]]


def contents(path):
    return {file.name: file.read_bytes() for file in path.iterdir()}


def test_it_runs_without_torch(folder):
    script = (
        "import sys; sys.modules['torch'] = sys.modules['transformers'] = None\n"
        "from redshank.tagger import Tagger\n"
        "print([e.type for e in Tagger.load(sys.argv[1]).find_many(['ask Ana Bruno'])[0]])"
    )
    printed = subprocess.check_output([sys.executable, "-c", script, folder.path], text=True)
    assert printed.strip() == "['Name', 'Name']"


def test_the_folder_holds_no_training_text_or_paths(folder, encoder):
    everything = b"".join(contents(folder.path).values())
    for private in ("zanzibar", "secret-id", str(Path(encoder).parent), "site-packages"):
        assert private.encode() not in everything
    assert [path.name for path in folder.path.parent.iterdir()] == ["a"]


def test_an_interrupted_run_spares_the_old_model_and_resumes_to_the_same(tmp_path, folder, encoder):
    def interrupt(line):
        if "epoch 2" in line:
            raise KeyboardInterrupt

    out, lines = tmp_path / "b", []
    train_entities(TRAIN[:16], DEV, out, tiny_options(encoder, epochs=1))
    before = contents(out)
    with pytest.raises(KeyboardInterrupt):
        train_entities(TRAIN, DEV, out, tiny_options(encoder), interrupt)
    assert contents(out) == before
    train_entities(TRAIN, DEV, out, tiny_options(encoder), lines.append)
    assert "tagger: resuming from a checkpoint, with 2 epochs done" in lines
    assert contents(out) == contents(folder.path)


def test_an_encoder_that_cannot_be_exported_says_so_first_and_runs_in_torch(tmp_path, monkeypatch):
    # Layers with unlike windows keep Longformer's own code, which does not trace.
    encoder = tiny_encoder(
        tmp_path / "e", "longformer", num_hidden_layers=2, attention_window=[4, 8]
    )
    lines = []
    folder = train_entities(TRAIN, DEV, tmp_path / "t", tiny_options(encoder), lines.append)
    assert "cannot be exported to ONNX" in lines[0]
    assert "model.safetensors" in folder.hashes
    assert str(tmp_path).encode() not in b"".join(contents(folder.path).values())
    assert found(folder.path, "ask for Carla") == [("Carla", "Name")]
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(ExtraError, match='needs the "train" extra'):
        Tagger.load(folder.path)


def test_int8_that_changes_the_results_is_not_used(tmp_path, monkeypatch, encoder, folder):
    monkeypatch.setattr(run, "quantise", lambda content: folder.read("model.onnx"))
    swapped = {"Name": "Phone", "Phone": "Name"}
    train, dev = (
        [
            replace(t, entities=tuple(replace(e, type=swapped[e.type]) for e in t.entities))
            for t in part
        ]
        for part in (TRAIN, DEV)
    )
    trained = train_entities(train, dev, tmp_path / "t", tiny_options(encoder))
    assert (folder.settings["runtime"], trained.settings["runtime"]) == ("onnx-int8", "onnx-fp32")


def test_words_are_tagged_in_parts_only_if_the_labels_cut_them(tmp_path, encoder, folder):
    glued = [labelled(t.text, " ask", ("Z", "Initial"), key=t.id) for t in listings(60, 3)]
    options = tiny_options(encoder)
    assert folder.settings["layout"]["whole_words"]
    path = train_entities(glued, glued[:5], tmp_path / "t", options).path
    assert found(path, "we can askZ") == [("Z", "Initial")]


def test_the_longer_of_overlapping_entities_is_learned_and_every_window_has_its_tags(encoder):
    splitter = TaggingEncoder.open(encoder).splitter(EntityOptions(window=16), whole_words=True)
    text = labelled("to " * 12, ("Ana Bruno Carla", "a"), " sof", ("a", "b"), " to" * 5)
    text = replace(text, entities=(Entity(36, 39, "b", None, 1), *text.entities))
    assert misfits([text], splitter) == (1, 1)
    cut = examples(text.text, text.entities, splitter, ["a", "b"])
    assert [[tag for _, _, tag in one.targets if tag] for one in cut] == [[1, 2], [1, 2, 2, 3]]


@pytest.mark.parametrize("family", ["canine", "roberta"])
def test_a_full_window_fits_an_unusual_number_of_positions(tmp_path, family):
    pretrained = TaggingEncoder.open(tiny_encoder(tmp_path, family, max_position_embeddings=40))
    network = TokenNetwork.around(pretrained.load_encoder(), 1)
    assert pretrained.context == {"canine": 40, "roberta": 38}[family]
    assert len(network.run_many([[9] * pretrained.context])[0]) == pretrained.context


def test_the_command_with_the_papers_preset(tmp_path, encoder):
    data = write_doccano(tmp_path / "data.jsonl", listings(8))
    arguments = ["train", "entities", data, "--encoder", encoder, "--out", str(tmp_path / "t")]
    result = CliRunner().invoke(main, [*arguments, "--preset", "paper", "--merge", "Name=Who"])
    assert (result.exit_code, result.stdout) == (0, "")
    tagger = Tagger.load(tmp_path / "t")
    assert tagger.labels == ("Phone", "Who")
    assert tagger.settings.decoding == Decoding("simple", 0, 0.9)
    assert "epoch 15 of 15" in result.stderr
    assert tagger.folder.provenance["chosen"]["batch_size"] == 1


def test_faults_are_found_before_training(tmp_path, encoder):
    def refuse(line):
        pytest.fail(line)

    options, out = tiny_options(encoder), tmp_path / "out"
    with pytest.raises(LabelError, match="dev texts have no entities"):
        train_entities(TRAIN, [labelled("nothing")], out, options, refuse)
    with pytest.raises(ModelError, match="reads 64 tokens"):
        train_entities(TRAIN, DEV, out, replace(options, window=65), refuse)
    with pytest.raises(ModelError, match="is not a folder"):
        train_entities(TRAIN, DEV, out, tiny_options(str(tmp_path / "absent")), refuse)
    remote = {"model_type": "new", "auto_map": {"AutoConfig": "code.Config"}}
    (tmp_path / "config.json").write_text(json.dumps(remote))
    (tmp_path / "code.py").write_text("raise SystemExit")
    with pytest.raises(ModelError, match="Cannot load the encoder"):
        train_entities(TRAIN, DEV, out, tiny_options(str(tmp_path)), refuse)
    with pytest.raises(ModelError, match="other files than a trained tagger"):
        train_entities(TRAIN, DEV, tmp_path, options, refuse)


def test_an_added_token_with_no_embedding_is_refused(tmp_path):
    tokenizer = TaggingEncoder.open(tiny_encoder(tmp_path)).tokenizer
    tokenizer.add_tokens(["zebra"])
    tokenizer.save_pretrained(tmp_path)
    with pytest.raises(ModelError, match="added tokens with no embeddings"):
        TaggingEncoder.open(str(tmp_path))
