import json
import random
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from redshank import Message, Monitor
from redshank.chat.methods.papers.cnn import VOCABULARY
from redshank.chat.methods.papers.cnn_network import Network, PooledText
from redshank.chat.model import ChatModel
from redshank.corpora.labelled import labelled_chats
from redshank.errors import LabelError, RedshankError, StateError
from redshank.evaluate.chat import evaluate_chat
from tests.chat.talk import everyday, random_chats
from tests.papers import assert_learned, bicycle_chats, judgements, one_thread  # noqa: F401

torch = pytest.importorskip("torch")
from redshank.train.chat import ChatOptions, train_chat  # noqa: E402
from redshank.train.chat.papers.cnn_classifier import Classifier, Example, class_loss  # noqa: E402

PRIVATE = "ask Zebulon or sarah or mike or Rose or Ledger on 2075550116, quokka77 or xylander"
IN_THE_DICTIONARY = "nick matt rob jess ollie josef hamza amir iris rosa kev smith"


def changed(chats, **fields):
    return labelled_chats(replace(line, **fields) for chat in chats for line in chat.messages)


def trained(out, change=lambda chats: chats, **options):
    train, dev = change(bicycle_chats(30)), change(bicycle_chats(9, 1, "d"))
    options = {"epochs": 3, "learning_rate": 0.01} | options
    return train_chat(train, dev, out, ChatOptions(method="cnn", **options))


def figures(folder):
    return evaluate_chat(bicycle_chats(12, 2, "t"), ChatModel.load(folder.path)).figures()


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    def with_private_details(chats):
        for chat in chats:
            first = replace(chat.messages[0], author_name="Sparrow")
            texts = PRIVATE, IN_THE_DICTIONARY, "i am sparrow"
            chat.messages += [replace(first, text=text) for text in texts]
        return chats

    everything = {"conversation_features": ("all",), "author_features": ("all",)}
    return trained(tmp_path_factory.mktemp("cnn") / "model", with_private_details, **everything)


@pytest.fixture(scope="module")
def model(folder):
    return ChatModel.load(folder.path)


def test_it_learns_all_three_levels(model):
    assert_learned(model, macro_f1=0.95)


def test_the_folder_holds_no_name_or_number(folder):
    words = json.loads(folder.read(VOCABULARY))
    assert words["buy"] == words["bought"] != words["bicycle"]
    assert not any(character.isdigit() for word in words for character in word)
    assert not {"zebulon", "sarah", "mike", "rose", "ledger", "sparrow", "xylander"} & words.keys()
    assert not set(IN_THE_DICTIONARY.split()) & words.keys()
    for name in folder.hashes:
        assert b"2075550116" not in folder.read(name)


def test_numpy_a_message_at_a_time_agrees_with_torch_on_a_padded_batch():
    rng = np.random.default_rng(0)
    examples = [
        Example(rng.integers(0, 21, length), [*rng.normal(size=2).tolist(), 1.0], [0, 0])
        for length in (0, 1, 6, 40, 5_000)
    ]
    torch.manual_seed(0)
    classifier = Classifier(20, examples).eval()
    classifier.embedding.weight.data *= 20
    assert [tuple(layer.weight.shape[::2]) for layer in classifier.filters] == [
        (40, width) for width in (1, 3, 5, 7)
    ]
    network = Network({name: value.numpy() for name, value in classifier.state_dict().items()})
    for example, expected in zip(examples, classifier.logits(examples).sigmoid(), strict=True):
        reading = PooledText()
        for piece in np.split(example.ids, [2, 3, 3, 11]):
            reading = network.read(reading, piece.tolist())
        assert network.chances(reading, example.features) == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("seed", range(2))
def test_stream_equals_replay_and_neighbours_change_nothing(model, seed):
    rng = random.Random(seed)
    messages = [replace(line, time=f"10:{rng.randint(10, 59)}") for line in random_chats(seed)]
    replayed = judgements(model, messages)
    assert judgements(model, messages, restart_every=3) == replayed
    pairs = [pair for pair in zip(messages, replayed, strict=True) if pair[0].conversation == "x"]
    assert judgements(model, [line for line, _ in pairs]) == [seen for _, seen in pairs]


def test_units_that_the_common_class_drove_down_can_still_learn_the_rare_one():
    examples = [Example(np.array([word]), [], [float(word == 1)]) for word in range(1, 9)]
    torch.manual_seed(0)
    network = Classifier(8, examples).eval()
    network.hidden.bias.data.fill_(-1)
    optimiser = torch.optim.Adam(network.parameters(), 0.01)
    targets = torch.tensor([example.targets for example in examples])
    for _ in range(40):
        optimiser.zero_grad()
        class_loss(network(examples), targets, weight=1).backward()
        optimiser.step()
    rare, *common = network.chances(examples)
    assert rare > 0.5 > max(common)


def test_memory_is_bounded(model, monkeypatch):
    monkeypatch.setattr("redshank.chat.methods.papers.cnn_features.MAX_PEOPLE", 3)
    monitor = Monitor(model)
    monitor.observe_many(everyday(40, "abcdefgh"))
    memory = monitor.export("c")["cache"]["memory"]
    assert len(memory["authors"]) == len(memory["behaviour"]["authors"]) == 3
    assert len(memory["chat"]["last_words"]) == 6


def test_damaged_memory_is_refused(model):
    monitor = Monitor(model)
    monitor.observe_many(everyday(3))
    state = monitor.export("c")
    state["cache"]["memory"]["chat"]["last_words"][0] = 10**9
    with pytest.raises(StateError):
        monitor.restore(state)


def test_a_scan_reads_what_the_paper_would_filter_out(model):
    alone = [Message("c", "a", "\n".join(["buy my bicycle and get a discount"] * 6))]
    assert Monitor(model).observe_many(alone)[-1].alert


def test_it_scans_without_the_training_libraries(folder, tmp_path):
    chats = tmp_path / "chats.jsonl"
    lines = [json.dumps(line.to_dict()) for line in bicycle_chats(1, 5)[0].messages]
    chats.write_text("\n".join(lines))
    code = (
        "import sys, redshank.cli; redshank.cli.main(standalone_mode=False);"
        "assert not {'torch', 'simplemma', 'faker'} & sys.modules.keys()"
    )
    command = [sys.executable, "-c", code, "scan", chats, "--model", folder.path, "--jsonl"]
    run = subprocess.run(command, capture_output=True, encoding="utf-8")
    assert run.returncode == 0, run.stderr
    assert json.loads(run.stdout)["alert"]


def test_conversation_labels_alone_still_name_the_author(tmp_path):
    folder = trained(tmp_path / "m", lambda c: changed(c, author_label=None, line_labels=None))
    assert figures(folder)["authors"]["f1"] == 1


def test_line_labels_alone(tmp_path):
    def lines_only(chats):
        return changed(chats, author_label=None, conversation_label=None)

    found = figures(trained(tmp_path / "m", lines_only, line_method="cnn", epochs=2))
    assert found["lines"]["f3"] > 0.95
    assert found["conversations"]["true_positives"] == 0


def test_the_author_network_marks_lines_without_line_labels(tmp_path):
    folder = trained(
        tmp_path / "m",
        lambda chats: changed(chats, line_labels=None),
        line_method="author",
        without=("sentiment", "initiation"),
    )
    assert folder.settings["conversation_features"] == []
    assert folder.settings["author_features"] == ["messages", "emoticons", "response-time"]
    assert figures(folder)["lines"]["f3"] > 0.9


def test_choices_that_cannot_work_are_refused(tmp_path):
    with pytest.raises(RedshankError, match='no "mood"'):
        trained(tmp_path / "m", author_features=("mood",))
    with pytest.raises(LabelError, match="needs line_labels"):
        trained(tmp_path / "m", lambda chats: changed(chats, line_labels=None), line_method="cnn")
    with pytest.raises(LabelError, match="--no-filter"):
        trained(tmp_path / "m", lambda chats: changed(chats, author="a", author_label=None))
    with pytest.raises(RedshankError, match="--window is for --method window"):
        trained(tmp_path / "m", window=5)
    assert not list(tmp_path.iterdir())
