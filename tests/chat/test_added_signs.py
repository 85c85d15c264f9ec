"""A sign that is added to a tiny real model's manifest, and to nothing else."""

import hashlib
import json
import shutil
from pathlib import Path

import msgspec
import pytest
from click.testing import CliRunner

from redshank import Message, Monitor
from redshank.chat import model as chat_model_module
from redshank.chat.model import ChatModel, SignSettings, open_folder, read_signs
from redshank.cli import main
from redshank.device.export import export_model
from redshank.errors import ModelError
from redshank.models.folder import BUILT_IN
from tests.chat.talk import said
from tests.release.talk import EXPOSURE, SIGN

STORED = Path(__file__).parents[1] / "release/stored/models"
PRIZE = {
    "name": "prize",
    "description": "offers a <secret> prize",
    "weight": 6,
    "source": {"terms": ["Mystery Box", "ur jackpot"]},
}
URGENT = {"above": 0.8, "description": "a prize offer"}
OFFER = "i have a mystery box for you"


def with_sign(out, sign, source=STORED / "signs", change=lambda manifest: None):
    shutil.copytree(source, out)
    manifest = json.loads((out / "manifest.json").read_bytes())
    settings = json.loads(msgspec.json.encode(SignSettings.of(open_folder(out))))
    settings["signs"].insert(0, sign)
    manifest |= {"format": 2, "settings": settings}
    change(manifest)
    (out / "manifest.json").write_text(json.dumps(manifest))
    return out


def last(model, *texts):
    return Monitor(model).observe_many(said("a", texts, to="b"))[-1]


def test_listed_terms_are_marked_as_whole_words_however_they_are_typed(tmp_path):
    model = ChatModel.load(with_sign(tmp_path / "m", PRIZE, BUILT_IN / "signs"))
    for text in (OFFER, "MYSTERY  B0X!!", "here is your jackpot"):
        assert "prize" in last(model, text).signs
    assert "prize" not in last(model, "a mystery boxer").signs


def test_a_new_sign_counts_toward_an_alert_with_its_weight(tmp_path):
    texts = (SIGN["age"], SIGN["meeting"], OFFER)
    heavy = last(with_sign(tmp_path / "heavy", PRIZE), *texts)
    assert heavy.leads[0].evidence == {"age": 1, "meeting": 2, "prize": 3}
    assert not heavy.urgent
    assert not last(with_sign(tmp_path / "light", PRIZE | {"weight": 0.1}), *texts).alert


def test_a_new_sign_is_urgent_under_its_own_name(tmp_path):
    model = ChatModel.load(with_sign(tmp_path / "m", PRIZE | {"urgent": URGENT}))
    monitor = Monitor(model)
    monitor.observe(Message("c", "a", OFFER))
    monitor.save(tmp_path / "state")
    [lead] = Monitor.load(tmp_path / "state", model).assessment("c").leads
    assert (lead.urgent, lead.evidence) == (True, {"prize": 1})
    assert last(model, EXPOSURE).leads[0].evidence == {"threat": 1}
    passed_on = last(model, f"> {OFFER}")
    assert (passed_on.urgent, passed_on.leads) == (True, ())
    assert passed_on.relays[0].evidence == {"prize": 1}


def test_a_new_output_of_the_network_is_a_sign_on_a_device_too(tmp_path):
    onnx = pytest.importorskip("onnx")
    out = tmp_path / "m"

    def add_output(manifest):
        network = onnx.load(out / "model.onnx")
        graph, make = network.graph, onnx.helper.make_node
        logits = graph.output[0]
        column = [manifest["labels"].index("gift")]
        graph.initializer.append(onnx.helper.make_tensor("at", onnx.TensorProto.INT64, [1], column))
        [head] = (node for node in graph.node if logits.name in node.output)
        head.output[0] = "old"
        graph.node.append(make("Gather", ["old", "at"], ["new"], axis=-1))
        graph.node.append(make("Concat", ["old", "new"], [logits.name], axis=-1))
        logits.type.tensor_type.ClearField("shape")
        onnx.save(network, out / "model.onnx")
        manifest["labels"].append("prize")
        digest = hashlib.sha256((out / "model.onnx").read_bytes()).hexdigest()
        manifest["hashes"]["model.onnx"] = digest

    with_sign(out, PRIZE | {"source": {"output": "prize"}}, change=add_output)
    assert last(out, SIGN["gift"]).signs == ("gift", "prize")
    assert last(out, SIGN["gift"], SIGN["age"]).alert
    assert not last(STORED / "signs", SIGN["gift"], SIGN["age"]).alert
    exported = export_model(out, tmp_path / "device")
    assert "prize" in json.loads(exported.read("rules.json"))["signs"]
    assert exported.settings["policy"]["weights"]["prize"] == 6


def test_a_device_export_refuses_a_sign_that_its_client_would_miss(tmp_path):
    with pytest.raises(ModelError, match='rules for "prize"'):
        export_model(with_sign(tmp_path / "m", PRIZE), tmp_path / "device")


def test_the_table_and_the_report_describe_a_new_sign(tmp_path, browser):
    model = with_sign(tmp_path / "m", PRIZE | {"urgent": URGENT})
    chat, report = tmp_path / "chat.jsonl", tmp_path / "report.html"
    chat.write_text(json.dumps({"conversation": "c", "author": "a", "text": OFFER}))
    arguments = ["scan", chat, "--model", model, "--report", report]
    table = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False).output
    assert "prize offer" in table
    assert "exposure" not in table
    page = browser.new_page()
    page.goto(report.as_uri())
    assert PRIZE["description"] in page.text_content("body")


@pytest.mark.parametrize(
    ("change", "said_of_it"),
    [
        ({"name": "age"}, "twice"),
        ({"source": {"output": "prize"}}, 'needs an output "prize"'),
        ({"urgent": URGENT | {"output": "grave"}}, 'needs an output "grave"'),
        ({"source": {}}, "needs a source"),
        ({"source": {"terms": [" "]}}, "terms"),
        ({"source": {"language_terms": "typo"}}, 'pattern "typo"'),
        ({"urgant": URGENT}, "urgant"),
    ],
)
def test_a_wrong_entry_is_refused_with_its_cause(tmp_path, change, said_of_it):
    with pytest.raises(ModelError, match=said_of_it):
        ChatModel.load(with_sign(tmp_path / "m", PRIZE | change))


def test_a_format_1_folder_has_its_ten_signs_with_its_own_numbers():
    policy = open_folder(STORED / "signs").settings["policy"]
    signs = read_signs(STORED / "signs")
    assert [(sign.name, sign.weight) for sign in signs] == list(policy["weights"].items())
    assert [s.urgent.above for s in signs if s.urgent] == [policy["urgent_threshold"]]


@pytest.mark.parametrize("name", ["stream", "lines-only", "window", "cnn"])
def test_a_new_built_in_sign_breaks_no_saved_model(tmp_path, monkeypatch, name):
    if name == "cnn":
        pytest.importorskip("nltk")
    before = last(STORED / name, *SIGN.values())
    with_sign(tmp_path / "signs", PRIZE, BUILT_IN / "signs")
    monkeypatch.setattr(chat_model_module, "BUILT_IN", tmp_path)
    assert "prize" in ChatModel.load().labels
    assert last(STORED / name, *SIGN.values()) == before
