from dataclasses import replace

import numpy as np
import pytest

from redshank import Message, Monitor
from redshank.chat.methods.papers import window
from redshank.chat.model import ChatModel
from redshank.errors import ModelError, StateError
from tests.chat.talk import EVERYDAY, everyday, random_chats, said
from tests.papers import (  # noqa: F401
    SELLING,
    assert_learned,
    bicycle_chats,
    judgements,
    one_thread,
    tiny_encoder,
)

torch = pytest.importorskip("torch")
from redshank.train.chat import ChatOptions, train_chat  # noqa: E402
from redshank.train.chat.papers.window import _Chat, _with_every_label, export  # noqa: E402
from redshank.train.chat.papers.window_network import TierOne, Window, WindowPart, load_pretrained  # noqa: E402


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    scratch = tmp_path_factory.mktemp("window")
    options = ChatOptions(
        method="window",
        encoder=tiny_encoder(scratch / "encoder"),
        window=6,
        skepticism=3,
        epochs=8,
        learning_rate=0.01,
    )
    return train_chat(bicycle_chats(60), bicycle_chats(9, 1, "d"), scratch / "model", options)


@pytest.fixture(scope="module")
def model(folder):
    return ChatModel.load(folder.path)


def test_it_learns_all_three_levels(model):
    assert_learned(model, f3=0.8)


def test_labels_that_a_sample_of_windows_missed_are_added():
    settings = window.WindowSettings(window=2, max_tokens=9, before=(), after=())
    plain = [WindowPart([5])] * 4
    rare = [WindowPart([6], 0, [0, 0]), *plain, WindowPart([7], 1, [1, 1])]
    chats = [_Chat(plain, range(1, 5), 0), _Chat(rare, range(6, 7), 1)]
    assert _with_every_label([Window(plain, 0)], chats, settings) == [
        Window(plain, 0),
        Window(rare[:1], None),
        Window(rare[-2:], 1),
    ]
    enough = [Window(rare, 1)] * 10
    assert _with_every_label(enough, chats, settings) == enough


def test_the_cost_of_int8_is_recorded(folder):
    loss = folder.provenance["int8"]
    assert loss["windows"] > 20
    assert min(loss["f1_before"], loss["f1_after"]) > 0.9
    assert b"after" in folder.read("MODEL_CARD.md")


def test_tier_two_counts_the_last_ten_non_empty_windows(model):
    texts = [SELLING[0], "", SELLING[1], " ", SELLING[2], *EVERYDAY * 2]
    monitor = Monitor(model)
    steps = list(monitor.steps(said("a", texts)))
    assert [step.score for step in steps[:5]] == [0.1, 0.1, 0.2, 0.2, 0.3]
    assert steps[-1].score == 0
    assessment = monitor.assessment("c")
    assert (assessment.alert, assessment.alert_line) == (True, 5)


def test_a_long_window_loses_its_oldest_tokens():
    settings = window.WindowSettings(window=3, max_tokens=4, before=(), after=())
    assert window.newest([[1], [2], [3], [4]], settings) == [[2], [3], [4]]
    assert window.newest([[1], [2, 3, 4], [5, 6]], settings) == [[3, 4], [5, 6]]
    assert window.newest([[1], [2, 3, 4, 5, 6]], settings) == [[3, 4, 5, 6]]


def test_stream_equals_replay(model):
    texts = np.random.default_rng(0).choice([*SELLING, *EVERYDAY, "", "[SEP] \ud800"], 40).tolist()
    messages = [
        replace(line, text=text) for line, text in zip(random_chats(0, 40), texts, strict=True)
    ]
    replayed = judgements(model, messages)
    assert any(judgement.authors for judgement in replayed)
    assert judgements(model, messages, restart_every=3) == replayed


def test_memory_is_bounded_and_checked(model):
    monitor = Monitor(model)
    monitor.observe_many([*everyday(30), Message("c", "a", "rails " * 500)])
    state = monitor.export("c")
    assert list(map(len, state["cache"]["memory"]["messages"])) == [94]
    state["cache"]["memory"]["messages"][0][0] = 10**9
    with pytest.raises(StateError):
        monitor.restore(state)


def test_mobilebert_exports_as_it_trains(tmp_path):
    pretrained = load_pretrained(tiny_encoder(tmp_path, "mobilebert"), 50)
    network = TierOne(pretrained).eval()
    for parameter in network.parameters():
        parameter.data += 0.15 * torch.randn_like(parameter)
    session = window.open_session(export(network, "tiny"))
    rng = np.random.default_rng(0)
    windows = [Window([WindowPart(rng.integers(5, 40, size).tolist())]) for size in (1, 7, 94)]
    logits, states = network.read_all(windows, parts=True)
    for one, logit, parts in zip(windows, logits.tolist(), network.probes(states), strict=True):
        exported, tokens = window.classify(session, one.ids, pretrained.settings)
        assert [exported, tokens.mean()] == pytest.approx([logit, parts.item()], abs=0.15)


def test_a_folder_that_is_no_encoder_is_refused(tmp_path):
    with pytest.raises(ModelError, match="Cannot load the encoder"):
        load_pretrained(str(tmp_path), 50)
