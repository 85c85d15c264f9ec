import copy
import json
import random
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from redshank import Message, Monitor, StateError
from redshank.chat.methods import stream_features
from redshank.chat.methods.stream_network import AUTHOR_STATE, CHAT_STATE, Marker
from redshank.chat.model import ChatModel, open_folder
from redshank.corpora.labelled import labelled_chats
from redshank.errors import ModelError, RedshankError
from tests.chat.talk import EVERYDAY, FIVE, SIGN, everyday, random_chats, said, spread
from tests.chat.test_many_languages import CHECKED, UNCHECKED
from tests.papers import (  # noqa: F401
    SELLING,
    assert_learned,
    bicycle_chats,
    few_trials,
    judgements,
    one_thread,
    tiny_encoder,
)

torch = pytest.importorskip("torch")
from redshank.train.chat import ChatOptions, card, stream_data, stream_marks, train_chat  # noqa: E402
from redshank.train.chat.stream_batches import Batch  # noqa: E402
from redshank.train.chat.stream_network import TowerNetwork  # noqa: E402

QUICK = ChatOptions(epochs=3)


def without_labels(chats, *names):
    blank = dict.fromkeys(names)
    return labelled_chats(replace(line, **blank) for chat in chats for line in chat.messages)


def trained(chats, folder, options=QUICK):
    return ChatModel.load(train_chat(chats, [], folder, options).path)


def last(model, messages):
    return Monitor(model).observe_many(messages)[-1]


def mixed_chats(seed):
    rng = random.Random(seed)
    return [
        replace(line, text=rng.choice([line.text, *SELLING[:2], "[SEP] \ud800", "rails " * 150]))
        for line in random_chats(seed, 40)
    ]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    chats = bicycle_chats(24)
    chats[0].messages[0] = replace(chats[0].messages[0], text="ask quenneville on 2075550116")
    return train_chat(chats, [], tmp_path_factory.mktemp("stream") / "model", QUICK)


@pytest.fixture(scope="module")
def model(folder):
    return ChatModel.load(folder.path)


def test_it_learns_all_three_levels(model):
    assert_learned(model, macro_f1=0.95)


def test_it_warns_soon_after_a_late_start_and_names_the_author_in_a_group(model):
    pitch = spread(said("c", SELLING), gap=2, authors="abd")
    result = last(model, [*everyday(300, "abcd"), *pitch])
    assert result.author == "c"
    assert 300 < result.alert_line <= 309


def test_stream_equals_replay(model):
    messages = mixed_chats(0)
    replayed = judgements(model, messages)
    assert len({judgement.conversation for judgement in replayed}) > 30
    assert judgements(model, messages, restart_every=3) == replayed


def test_training_sees_the_scores_that_the_judge_is_given(model, monkeypatch):
    pieces = said("a", ["what school", "do you go to"])
    messages = [*pieces, *(replace(m, conversation="c", earlier=None) for m in random_chats(2, 20))]
    given, encode = {}, model.judge.encode

    def listen(messages, signs):
        given.update(zip(map(id, messages), signs, strict=True))
        return encode(messages, signs)

    monkeypatch.setattr(model.judge, "encode", listen)
    [chat] = labelled_chats(replace(message, conversation_label=0) for message in messages)
    Monitor(model).observe_many(chat.messages)
    [sheet] = stream_data.read_sheets([chat], (), model)
    assert sheet.scores == [given[id(message)] for message in chat.messages]
    assert sheet.scores != model.scorer.score([message.text for message in messages])


def on_its_own(model):
    """As a model of 0.1.0 is, or one trained without the signs."""
    judge = copy.copy(model.judge)
    judge.signs_level = None
    return replace(model, judge=judge)


def test_the_signs_still_alert_in_all_their_languages_unless_it_stands_on_its_own(model):
    talk, alone = said("a", CHECKED["es"] * 2), on_its_own(model)
    assert (model.languages, last(alone, talk).assessed) == (("en",), False)
    assert last(model, talk).assessed
    texts = ["cuántos años tienes?", "no le digas a nadie que hablamos", "estás sola en casa?"]
    pattern = talk + spread(said("a", texts))
    assert (last(model, pattern).author, last(alone, pattern).alert) == ("a", False)
    threat = said("a", ["hazlo o les mando tus fotos a todos tus amigos"])
    assert last(model, talk + threat).urgent
    assert last(alone, talk + threat).urgent


@pytest.mark.parametrize("threshold", [None, 0.01, 0.5, 0.999, 1.0])
def test_one_threshold_decides_for_the_judge_and_the_signs(model, chat_model, threshold):
    moved = replace(model, threshold=threshold or model.threshold)
    parts = [FIVE[:1], FIVE[:2], FIVE[:3], FIVE[2:], FIVE, SELLING]
    chats = [spread(said("a", texts, str(key))) for key, texts in enumerate(parts)]
    for chat in chats:
        steps = list(Monitor(moved).steps(chat))
        reached = [step.line for step in steps if step.score >= moved.threshold]
        assert [step.line for step in steps if step.new_alert] == reached[:1]
        if threshold is None and (line := last(chat_model, chat).alert_line):
            assert reached[0] <= line


@pytest.mark.parametrize("name", ["en", "hi-Latn", "id", "vi", "zh", "bg"])
def test_a_model_assesses_the_language_that_it_learned_from(model, name):
    talk = said("a", (CHECKED | UNCHECKED)[name])
    languages = card.languages_seen(labelled_chats(talk), model)
    assert languages == [name[:2]]
    assert last(replace(on_its_own(model), languages=tuple(languages)), talk).assessed


def test_rules_hold_beside_a_judge_and_weights_only_where_the_signs_alert(model, tmp_path):
    rules = tmp_path / "rules.toml"
    rules.write_text('[[add]]\nsign = "gift"\nphrases = ["gem drop"]\n[weights]\ngift = 20')
    chat = said("a", [SIGN["secrecy"], "the gem drop is on"])
    update = last(model.with_rules(rules), chat)
    assert (update.author, update.rules) == ("a", {"gift": "add 1"})
    assert not last(model, chat).alert
    with pytest.raises(ModelError, match=r"Take \[weights\] out"):
        on_its_own(model).with_rules(rules)


def test_memory_is_bounded_and_holds_no_text(model, monkeypatch):
    monkeypatch.setattr(stream_features, "MAX_PEOPLE", 5)
    monitor = Monitor(model)
    crowd = everyday(200, [f"p{number}" for number in range(50)])
    monitor.observe_many(said("x", SELLING[:2]) + crowd)
    memory = monitor.export("c")["cache"]["memory"]
    assert sorted(memory["authors"]) == ["p46", "p47", "p48", "p49", "x"]
    assert len(json.dumps(memory)) < 6_000
    assert "pancakes" not in json.dumps(memory)


@pytest.mark.parametrize("damage", [{"chat": "AAAA"}, {"authors": {}}, {"habits": 3}])
def test_a_damaged_memory_is_refused(model, damage):
    monitor = Monitor(model)
    monitor.observe_many(everyday(3))
    state = monitor.export("c")
    state["cache"]["memory"] |= damage
    with pytest.raises(StateError):
        monitor.restore(state)


def test_the_folder_holds_no_text_and_no_rare_wording(folder):
    assert {f"signs/{name}" for name in ("manifest.json", *open_folder(None).hashes)} <= {
        *folder.hashes
    }
    for name in ("MODEL_CARD.md", "manifest.json", "stream.npz"):
        content = (folder.path / name).read_bytes()
        assert not any(word in content for word in (b"bicycle", b"quenneville", b"5550116"))
    known = set(np.load(folder.path / "stream.npz")["vocabulary.buckets"].tolist())
    assert known & stream_features.gram_counts("", "bicycle").keys()
    assert not known & stream_features.gram_counts("", "quenneville 2075550116").keys()


def test_it_runs_without_torch(folder):
    script = (
        "import sys, redshank\n"
        "redshank.Monitor(sys.argv[1]).observe(redshank.Message('c', 'a', 'hello'))\n"
        "print(sorted({'torch', 'transformers', 'safetensors'} & sys.modules.keys()))"
    )
    output = subprocess.check_output([sys.executable, "-c", script, folder.path], text=True)
    assert output.strip() == "[]"


@pytest.mark.parametrize("included", [False, True])
@pytest.mark.parametrize("context", [False, True])
def test_numpy_steps_equal_the_torch_pass(chat_model, included, context):
    sheets = stream_data.read_sheets(
        [replace(chat, label=0) for chat in labelled_chats(random_chats(1, 150))], (), chat_model
    )
    vocabulary = stream_data.fit_vocabulary(sheets)
    vectors = stream_data.vector_scaler([sheet.vectors[0] for sheet in sheets])
    scalers = [stream_data.trait_scaler(sheets, ()), vectors]
    chats = [Batch.of(sheet, scalers, vocabulary) for sheet in sheets]
    torch.manual_seed(0)
    size = chats[0].features.shape[1]
    network = TowerNetwork(
        size, len(scalers[0].centre), 50, len(vocabulary.buckets), 3, included, context
    ).eval()
    for parameter in network.parameters():
        parameter.data += 0.3 * torch.randn_like(parameter)
    tower, found = network.export(), []
    for sheet, batch in zip(sheets, chats, strict=True):
        chat, authors = np.zeros(CHAT_STATE, np.float32), {}
        rows = zip(sheet.chat.messages, batch.features.float().numpy(), sheet.grams(), strict=True)
        for message, features, counts in rows:
            own = authors.setdefault(message.author, np.zeros(AUTHOR_STATE, np.float32))
            found.append(tower.step(features, vocabulary.weigh(counts), chat, own, included))
    expected = network(Batch.join(chats, torch.device("cpu"))).detach().numpy()
    assert expected.std() > 0.5
    np.testing.assert_allclose(found, expected, atol=0.01)


def test_a_line_is_judged_in_context_and_line_labels_leave_alerts_to_the_signs(tmp_path):
    rng, messages = random.Random(0), []
    for key in map(str, range(20)):
        for _ in range(8):
            offer = rng.random() < 0.5
            messages += said("a", [rng.choice(SELLING if offer else EVERYDAY)], key, line_labels=())
            messages += said("b", ["okay"], key, line_labels=("accepts",) * offer)
    model = trained(labelled_chats(messages), tmp_path / "model")
    reply = said("b", ["okay"])
    assert last(model, said("a", SELLING[:1]) + reply).signs == ("accepts",)
    assert last(model, said("a", EVERYDAY[:1]) + reply).signs == ()
    assert not any(update.alert for update in Monitor(model).observe_many(messages))
    pattern = spread(said("a", FIVE))
    assert last(model, pattern).alert_line == last(ChatModel.load(), pattern).alert_line > 0


def test_conversation_labels_alone_build_on_the_signs_and_never_name_who_answers(tmp_path):
    rng, messages = random.Random(0), []
    seen = [SIGN[name] for name in ("age", "personal_info", "off_platform", "meeting", "gift")]
    for key in map(str, range(18)):
        label = int(key) % 2
        messages += [replace(line, conversation_label=label) for line in everyday(6, "ab", key)]
        asker, other = rng.sample("ab", 2)
        for text in rng.sample(seen, 4 if label else 1):
            messages += [Message(key, asker, text), Message(key, other, "um i am not sure")]
    model = trained(labelled_chats(messages), tmp_path / "model")
    unseen = [SIGN[name] for name in ("image_request", "secrecy", "isolation", "threat")]
    chat = [line for text in unseen for line in said("b", [text]) + said("a", ["um i am not sure"])]
    result = last(model, everyday(6) + chat)
    assert (result.alert, result.author) == (True, "b")
    assert last(model, said("b", unseen[:1])).signs == ("image_request",)
    assert not last(model, everyday(200)).alert


def test_switched_off_features_have_no_effect(tmp_path):
    options = ChatOptions(epochs=1, without=("vectors", "wording", "signs", "behaviour", "context"))
    model = trained(without_labels(bicycle_chats(6), "line_labels"), tmp_path / "model", options)
    plain, selling = (
        [judgement.conversation for judgement in judgements(model, said("a", texts[:4]))]
        for texts in (EVERYDAY, [*SELLING[:2], *FIVE])
    )
    assert plain == selling
    with pytest.raises(RedshankError, match='no features "colour"'):
        trained(bicycle_chats(6), tmp_path / "other", ChatOptions(without=("colour",)))


def test_a_named_encoder_is_tuned_and_carried(tmp_path):
    encoder = tiny_encoder(tmp_path / "encoder")
    options = ChatOptions(encoder=encoder, epochs=4, learning_rate=0.003, batch_size=2)
    folder = train_chat(bicycle_chats(24), [], tmp_path / "model", options)
    assert folder.provenance["options"]["encoder"] == "encoder"
    model, messages = ChatModel.load(folder.path), mixed_chats(1)
    assert judgements(model, messages, restart_every=5) == judgements(model, messages)
    texts = [*SELLING, *EVERYDAY]
    encoded = model.judge.encode(said("a", texts), model.scorer.score(texts))
    marked = np.array([item.opinion[0][0] for item in encoded])
    assert marked[: len(SELLING)].mean() > marked[len(SELLING) :].mean() + 2


def test_an_interrupted_run_damages_nothing_and_resumes_to_the_same_model(tmp_path):
    chats, out, options = bicycle_chats(6), tmp_path / "model", ChatOptions(epochs=2)
    whole = train_chat(chats, [], out, options)

    def interrupt(line):
        if line.startswith("authors, epoch 1"):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train_chat(chats, [], out, options, interrupt)
    assert ChatModel.load(out).name.endswith(whole.version)
    said_lines = []
    assert train_chat(chats, [], out, options, said_lines.append) == whole
    assert [line[:16] for line in said_lines if ", epoch" in line] == ["authors, epoch 2"]
    assert [path.name for path in tmp_path.iterdir()] == ["model"]


def test_a_folder_with_anything_else_in_it_is_not_replaced(folder):
    extra = folder.path / "signs" / "labels.jsonl"
    extra.touch()
    with pytest.raises(ModelError, match=r"signs/labels\.jsonl"):
        train_chat(bicycle_chats(6), [], folder.path, QUICK)
    extra.unlink()


def test_a_sure_line_gets_one_label_and_further_ones_only_where_lines_had_several():
    marker = Marker(np.ones((1, 3)), np.zeros(3), np.full(3, 0.4))
    assert list(marker.marks(np.array([[5, -2, -1]]), "xy", exclusive=False)) == ["y"]
    assert list(marker.marks(np.array([[5, 2, 1.9]]), "xy", exclusive=False)) == ["x", "y"]
    assert list(marker.marks(np.array([[5, 2, 1.9]]), "xy", exclusive=True)) == ["x"]
    assert marker.marks(np.array([[-5, 9, 9]]), "xy", exclusive=False) == {}


@pytest.mark.parametrize("exclusive", [False, True])
def test_weighting_rare_labels_leaves_the_true_chances_best(exclusive):
    targets = np.array([[1, 1, 0]] * 6 + [[1, 0, 1]] * 2 + [[0, 0, 0]] * 2, dtype=bool)
    weights = stream_marks.label_weights(targets)
    assert weights[2] > weights[0] > weights[1]
    odds = [4, 3, 1] if exclusive else [4, 3, 1 / 3]
    logits = torch.tensor(odds, dtype=torch.float32).log().requires_grad_()
    rows = logits.expand(10, 3), torch.tensor(targets)
    stream_marks.balanced_loss(*rows, exclusive, weights).sum().backward()
    assert logits.grad.abs().max() < 1e-5


@pytest.mark.parametrize("opening", [["he sent me these messages:"], ["my coach sent me this"]])
def test_pasting_what_would_alert_names_nobody_then_or_later(model, opening):
    def chat(first):
        return said("a", [*first, *SELLING[:4]]) + everyday(12, "ba")

    assert last(model, chat([])).author == "a"
    updates = Monitor(model).observe_many(chat(opening))
    assert not any(update.author for update in updates)
    assert (updates[-1].relayed, updates[-1].relays[0].by) == (True, "a")
    assert any(update.relayed_signs for update in updates)


@pytest.mark.parametrize("cue", ["> ", "he said: ", "[21:04] sam: ", "stop asking me that, "])
def test_no_cue_silences_it(model, cue):
    assert last(model, spread(said("a", [cue + text for text in SELLING[:4]]), 2)).alert
