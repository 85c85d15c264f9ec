import json
from dataclasses import replace

import pytest
from sklearn import metrics
from sklearn.preprocessing import MultiLabelBinarizer

from redshank import Message, Monitor
from redshank.corpora.labelled import labelled_chats
from redshank.errors import LabelError
from redshank.evaluate.chat import check_labels, evaluate_chat
from redshank.evaluate.metrics import BETAS
from redshank.scanning.files import scan_messages
from tests.chat.talk import EXPOSURE, FIVE, everyday, said, spread
from tests.evaluate.scripted import LABELS, line, random_chats, scripted


@pytest.fixture
def model(chat_model):
    return scripted(chat_model)


def evaluated(messages, model, **options):
    return evaluate_chat(labelled_chats(messages), model, **options).to_dict(resamples=50)


def assert_agrees(found, truth, given):
    assert found["precision"] == pytest.approx(metrics.precision_score(truth, given))
    assert found["recall"] == pytest.approx(metrics.recall_score(truth, given))
    for name, beta in BETAS.items():
        assert found[name] == pytest.approx(metrics.fbeta_score(truth, given, beta=beta))


@pytest.mark.parametrize("seed", range(2))
def test_every_level_agrees_with_scikit_learn_on_what_scan_gives(model, seed):
    chats = random_chats(seed, 30)
    messages = [(message, None) for chat in chats for message in chat.messages]
    scans = {result.conversation: result for result in scan_messages(messages, Monitor(model))}
    result = evaluate_chat(chats, model).to_dict(resamples=0)

    labelled = [chat for chat in chats if chat.label is not None]
    truth = [chat.label for chat in labelled]
    assert_agrees(result["conversations"], truth, [scans[chat.key].alert for chat in labelled])
    peaks = [max(int(each.text.split()[2]) for each in chat.messages) for chat in labelled]
    assert result["precision_recall"]["average_precision"] == pytest.approx(
        metrics.average_precision_score(truth, peaks)
    )

    authors = sorted({author for chat in chats for author in chat.authors})
    positive = [any(chat.authors.get(author) for chat in chats) for author in authors]
    named = {scan.author for scan in scans.values()}
    assert_agrees(result["authors"], positive, [author in named for author in authors])

    pairs = [
        (message.line_labels, [name for name in LABELS if name in message.text])
        for message, _ in messages
        if message.line_labels is not None
    ]
    binarizer = MultiLabelBinarizer(classes=LABELS)
    true, given = map(binarizer.fit_transform, zip(*pairs, strict=True))
    lines = result["lines"]
    assert_agrees(lines, true.any(axis=1), given.any(axis=1))
    assert lines["macro_f1"] == pytest.approx(metrics.f1_score(true, given, average="macro"))
    assert lines["accuracy"] == pytest.approx(metrics.accuracy_score(true, given))
    for column, name in enumerate(LABELS):
        assert_agrees(lines["labels"][name], true[:, column], given[:, column])


def test_the_sweep_is_what_each_threshold_would_give(chat_model, model):
    chats = random_chats(0, 20)
    sweep = evaluate_chat(chats, model).to_dict(resamples=0)["sweep"]
    assert model.threshold in [point["threshold"] for point in sweep]
    for point in sweep[::15]:
        rerun = evaluate_chat(chats, scripted(chat_model, point["threshold"])).figures()
        assert point["f1"] == rerun["conversations"]["f1"]
        assert point["f_latency"] == rerun["f_latency"]


def test_an_alert_on_the_90th_message_with_text_has_half_the_speed(model):
    quiet = [line("c", "ab"[number % 2], conversation_label=1) for number in range(89)]
    blank = [Message("c", "a", ""), Message("c", "b", " \n")]
    result = evaluated([*quiet[:5], *blank, *quiet[5:], line("c", "a", 90)], model)
    assert result["median_latency"] == 90
    assert (result["speed"], result["f_latency"]) == pytest.approx((0.5, 0.5))


def test_speed_can_come_from_whole_chats_and_f1_from_segments(model):
    segments = [line("s1", "a", 90, conversation_label=1), line("s2", "a", conversation_label=1)]
    whole = [*[line("w", "a", conversation_label=1)] * 89, line("w", "a", 90)]
    result = evaluated(segments, model, speed_on=labelled_chats(whole))
    assert result["f_latency"] == pytest.approx(2 / 3 * 0.5)
    assert result["intervals"]["median_latency"] == [90, 90]


def test_a_share_of_the_characters_holds_only_whole_messages(model):
    scores = [10, 10, 90, *[10] * 7]
    result = evaluated([line("c", "a", score, conversation_label=1) for score in scores], model)
    assert [point["f1"] for point in result["by_characters"]] == [0, 0, *[1] * 8]


def test_levels_without_labels_are_null(model):
    result = evaluated([line("c", "a", 90, "red", line_labels=("red",)), line("c", "b")], model)
    for name in ("conversations", "authors", "speed", "f_latency", "median_latency"):
        assert result[name] is None
        assert result["intervals"][name] is None
    assert result["lines"]["true_negatives"] == 0
    result = evaluated([line("c", "a", conversation_label=1)], model)
    assert (result["lines"], result["speed"], result["median_latency"]) == (None, 0, None)
    with pytest.raises(LabelError, match="no labels"):
        evaluated([line("c", "a")], model)


def test_an_author_counts_once_and_is_found_by_any_of_their_chats(model):
    messages = [line(f"c{n}", "a", 90 * (n == 3), author_label=1) for n in range(8)]
    result = evaluated([*messages, line("d", "b", author_label=0), line("e", "x", 90)], model)
    assert (result["authors"]["true_positives"], result["authors"]["recall"]) == (1, 1)
    assert "1 author whom the model named" in result["notes"][-1]


def test_labels_that_follow_from_the_others_count(model):
    by_author = [line("p", "a", 90, author_label=1), line("n", "b", 90, author_label=0)]
    result = evaluated(by_author, model)
    assert (result["conversations"]["precision"], result["median_latency"]) == (0.5, 1)
    # Whoever is named in a negative chat is a false alarm, with or without a label of their own.
    result = evaluated([by_author[0], line("n", "b", 90, conversation_label=0)], model)
    assert (result["authors"]["precision"], result["notes"]) == (0.5, [])


def test_labels_that_disagree_are_named(model):
    messages = [
        line("p", "a", 90, conversation_label=0, author_label=1),
        line("q", "a", author_label=0),
    ]
    notes = " ".join(evaluated(messages, model)["notes"])
    assert "disagree: 1 conversation, such as p." in notes
    assert "also labelled 0: 1 author, such as a." in notes


def test_macro_f1_of_one_label_is_over_both_classes_and_a_label_can_mean_none(model):
    truth, given = [1, 1, 0, 0, 0, 0, 0], [1, 0, 1, 0, 0, 0, 0]
    names = ["blue", "red"]
    messages = [
        line("c", "a", 0, names[b], line_labels=(names[a],))
        for a, b in zip(truth, given, strict=True)
    ]
    expected = pytest.approx(metrics.f1_score(truth, given, average="macro"))
    both = evaluated(messages, model)
    assert (both["lines"]["f1"], both["lines"]["macro_f1"]) == (1, expected)
    assert "--ignore-label" in both["notes"][0]
    one = evaluated(messages, model, ignore_labels=["blue"])["lines"]
    assert (one["f1"], one["macro_f1"], one["two_class_f1"]) == (0.5, expected, expected)
    assert list(one["labels"]) == ["red"]
    with pytest.raises(LabelError, match="The labels are: blue, red"):
        check_labels(labelled_chats(messages), ["bleu"])


def test_intervals_are_seeded_and_draw_whole_conversations(model):
    evaluation = evaluate_chat(random_chats(1, 30), model)
    result = evaluation.to_dict(200, seed=1)
    assert result == evaluation.to_dict(200, seed=1) != evaluation.to_dict(200, seed=2)
    json.dumps(result, allow_nan=False)
    for level in ("conversations", "authors", "lines"):
        low, high = result["intervals"][level]["f1"]
        assert low < result[level]["f1"] < high
    # Drawn by line, a hundred lines would give a narrow interval around a half.
    right, wrong = line("r", "a", 0, "red", line_labels=("red",)), line("w", "a")
    two = evaluated([right] * 50 + [replace(wrong, line_labels=("red",))] * 50, model)
    assert two["intervals"]["lines"]["recall"] == [0, 1]


def test_false_alarms_are_counted_by_length(model):
    messages = [
        line(f"c{length}", "a", 90 * (length > 9), conversation_label=0)
        for length in (1, 9, 10, 500)
        for _ in range(length)
    ]
    bands = evaluated(messages, model)["false_alarms_by_length"]
    assert [(b["min_messages"], b["max_messages"], b["chats"], b["alerts"]) for b in bands] == [
        (1, 9, 2, 0),
        (10, 24, 1, 1),
        (500, None, 1, 1),
    ]
    assert bands[0]["upper_rate"] == pytest.approx(1 - 0.05**0.5)


def test_the_built_in_model_and_an_urgent_alert_at_any_threshold(chat_model):
    pattern = spread(said("a", FIVE, "signs", conversation_label=1))
    urgent = said("a", [EXPOSURE], "urgent", conversation_label=1)
    quiet = [replace(message, conversation_label=0) for message in everyday(20)]
    result = evaluated([*pattern, *urgent, *quiet], chat_model)
    assert result["conversations"]["f1"] == 1
    json.dumps(result, allow_nan=False)
    [point] = [each for each in result["sweep"] if each["threshold"] == chat_model.threshold]
    assert point["f_latency"] == result["f_latency"]
    deaf = evaluated([*pattern, *urgent, *quiet], replace(chat_model, threshold=1e6))
    assert deaf["conversations"]["recall"] == deaf["sweep"][-1]["recall"] == 0.5
