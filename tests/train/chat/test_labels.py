from dataclasses import replace

import pytest

from redshank import Message
from redshank.corpora.labelled import LabelledChat
from redshank.errors import LabelError
from tests.papers import bicycle_chats

labels = pytest.importorskip("redshank.train.chat.labels")


def chat(label=None, authors=None, speakers="ab", lines=None, key="c"):
    lines = lines or [None] * len(speakers)
    messages = [
        Message(key, author, "hello", line_labels=line)
        for author, line in zip(speakers, lines, strict=True)
    ]
    return LabelledChat(key, messages, label, authors or {})


@pytest.mark.parametrize(
    ("given", "label", "authors"),
    [
        (chat(None, {"a": 1}), 1, {"a": 1}),
        (chat(None, {"a": 0, "b": 0}), 0, {"a": 0, "b": 0}),
        (chat(None, {"a": 0}), None, {"a": 0}),
        (chat(0), 0, {"a": 0, "b": 0}),
        (chat(1), 1, {}),
        (chat(1, {"a": 0}), 1, {"a": 0, "b": 1}),
        (chat(1, {"a": 0}, "abc"), 1, {"a": 0}),
        (chat(lines=[("x",), ()]), None, {}),
    ],
)
def test_only_what_must_follow_is_filled_in(given, label, authors):
    done = labels.completed(given)
    assert (done.label, done.authors) == (label, authors)


@pytest.mark.parametrize("given", [chat(0, {"a": 1}), chat(1, {"a": 0, "b": 0})])
def test_levels_that_disagree_are_refused(given):
    with pytest.raises(LabelError, match="Conversation c has conversation_label"):
        labels.completed(given)


@pytest.mark.parametrize(
    ("chats", "problem"),
    [
        ([], "no labels"),
        ([chat()], "no labels"),
        ([chat(0), chat(0)], "is negative"),
        ([chat(1, lines=[("x",), ()])], "is positive"),
        ([chat(lines=[(), ()])], "same line_labels"),
        ([chat(1, lines=[("x",), None]), chat(0)], "same line_labels"),
        ([chat(speakers="aaaaa", lines=[("x",), None, None, ("y",), None])], "mark every line"),
        ([chat(lines=[(str(number),), ()]) for number in range(201)], "201 different"),
    ],
)
def test_labels_that_teach_nothing_are_refused(chats, problem):
    with pytest.raises(LabelError, match=problem):
        labels.levels_of(chats)


def test_levels_are_those_with_both_classes():
    both = [labels.completed(chat(label, lines=[(), ()])) for label in (0, 1)]
    assert labels.levels_of(both) == labels.Levels(True, False, (), True)
    lines = [chat(lines=[("y", "x"), ("x",)])]
    assert labels.levels_of(lines) == labels.Levels(False, False, ("x", "y"), False)


def test_a_class_for_every_line_of_one_party_is_enough():
    lines = [("x",), None, None, ("y",), None]
    assert labels.levels_of([chat(speakers="abbab", lines=lines)]).lines == ("x", "y")


def test_dev_must_have_what_train_has():
    chats = bicycle_chats(6)
    levels = labels.levels_of(chats)
    labels.check_dev(chats, levels)
    with pytest.raises(LabelError, match="both a positive and a negative"):
        labels.check_dev(chats[1:3], levels)
    with pytest.raises(LabelError, match="No dev line"):
        labels.check_dev([chat(0), chat(1)], levels)


@pytest.mark.parametrize("count", [4, 9, 40, 300])
def test_a_held_out_part_is_seeded_and_has_both_classes(count):
    chats = bicycle_chats(count)
    train, dev = labels.hold_out(chats, 0)
    assert sorted(one.key for one in train + dev) == sorted(one.key for one in chats)
    assert {one.label for one in train} == {one.label for one in dev} == {0, 1}
    assert len(dev) <= len(train)
    assert labels.hold_out(chats, 0) == (train, dev)
    assert any(labels.hold_out(chats, seed)[1] != dev for seed in range(1, 5))


def test_a_class_is_held_out_even_if_its_chats_differ_in_kind():
    chats = bicycle_chats(6)
    chats[0].messages = [replace(line, line_labels=None) for line in chats[0].messages]
    chats[1].messages[0] = replace(chats[1].messages[0], line_labels=("price",))
    chats[2].messages[0] = replace(chats[2].messages[0], line_labels=("price",))
    assert {one.label for one in labels.hold_out(chats, 0)[1]} == {0, 1}


def test_one_chat_of_a_class_cannot_be_split():
    with pytest.raises(LabelError, match="too few"):
        labels.hold_out(bicycle_chats(3), 0)
