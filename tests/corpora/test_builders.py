import random
from dataclasses import replace

import pytest
from sklearn.metrics import cohen_kappa_score

from redshank.corpora.agreement import LabelSet, agreement, cohens_kappa
from redshank.corpora.papers.panc import build_panc, segments
from redshank.corpora.papers.vtpan import vtpan
from redshank.corpora.statistics import statistics
from redshank.errors import LabelError
from tests.corpora.sample import chat, chats


def with_first(given, **changes):
    return replace(given, messages=[replace(given.messages[0], **changes), *given.messages[1:]])


def test_vtpan_keeps_real_exchanges():
    given = [
        chat("kept", 1),
        with_first(chat("emphatic", 0), text="what?!?!?!?!......"),
        chat("short", 0, 11),
        chat("alone", 0, 20, ["a"]),
        with_first(chat("blank", 0), text=" "),
        with_first(chat("drawn", 0), text="/\\_/\\ | -- |\n" * 4),
    ]
    assert [each.key for each in vtpan(given)] == ["kept", "emphatic"]


def test_segments_end_at_pauses_of_more_than_25_minutes():
    times = ["23:30", "23:55", "00:05", "00:04", None, "00:29:01", "09:00"]
    parts = list(segments(chat("c", 1, len(times), times=times)))
    assert [(part.key, len(part.messages)) for part in parts] == [
        ("c#1", 5),
        ("c#2", 1),
        ("c#3", 1),
    ]
    assert parts[2].authors == {"c-first": 1}
    assert parts[2].messages[0].conversation == "c#3"


def test_panc_filters_segments_and_never_splits_a_chat():
    times = ["10:00"] * 6 + ["12:00"] * 5 + ["14:00"] * 151 + ["16:00"] * 150
    whole = [chat(f"w{n}", 1, len(times), times=times) for n in range(5)]
    unusable = [chat("few", 0, 5), chat("many", 0, 151), chat("three", 0, 12, "abc")]
    pan12 = [*chats("p", 3, 10), *unusable]
    panc = build_panc(pan12, whole)
    assert panc == build_panc(pan12[::-1], whole[::-1]) != build_panc(pan12, whole, seed=1)
    for split, (positives, negatives) in zip(panc.values(), [(3, 6), (2, 4)], strict=True):
        assert len(split.full) == positives
        assert sum(each.label == 0 for each in split.segments) == negatives
        assert {each.key for each in split.segments if each.label} == {
            f"{each.key}#{number}" for each in split.full for number in (1, 4)
        }
    with pytest.raises(LabelError, match="0 from PAN12"):
        build_panc(unusable, whole)


def test_panc_s_classes_cannot_be_told_apart_by_their_clocks():
    times = ["10:00:50"] * 6 + ["10:25:55"] * 6
    panc = build_panc(chats("p", 0, 2), [chat(key, 1, times=times) for key in "vw"])["test"]
    first, second, _ = panc.segments
    assert {line.time for line in first.messages} == {"10:00"}
    assert {line.time for line in (*second.messages, panc.full[0].messages[-1])} == {"10:25"}


def test_statistics():
    found = statistics([chat("a", 1, 4, "xy"), chat("b", 1, 8, "xz"), chat("c", 0, 3, "yz")])
    assert (found["messages"], found["authors"], found["positive_authors"]) == (15, 3, 1)
    assert found["positive"]["messages"] == pytest.approx({"mean": 6, "deviation": 8**0.5})
    assert found["negative"]["words"] == {"mean": 20, "deviation": None}
    assert found["line_labels"] == {"approach": 2}


@pytest.mark.parametrize("seed", range(5))
def test_kappa_agrees_with_scikit_learn(seed):
    rng = random.Random(seed)
    first = rng.choices("aaabc", k=50)
    second = [label if rng.random() < 0.6 else rng.choice("abd") for label in first]
    pairs = list(zip(first, second, strict=True))
    assert cohens_kappa(pairs) == pytest.approx(cohen_kappa_score(first, second))


def test_agreement_is_over_what_both_labelled_and_needs_the_same_text():
    first = chat("c", 1, 4)
    second = with_first(first, line_labels=("age",))
    second.messages[3] = replace(second.messages[3], line_labels=None)
    result = agreement(LabelSet.of([first]), LabelSet.of([second]))
    lines = result["lines"]
    assert (lines["items"], lines["only_in_first"], lines["labels"]["approach"]["kappa"]) == (
        3,
        1,
        1,
    )
    assert lines["disagreements"] == [
        {"conversation": "c", "line": "1", "first": (), "second": ("age",)}
    ]
    assert result["conversations"]["kappa"] is None
    with pytest.raises(LabelError, match="line 1 has another text"):
        agreement(LabelSet.of([first]), LabelSet.of([with_first(first, text="changed")]))
