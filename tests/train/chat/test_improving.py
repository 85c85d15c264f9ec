import random
from dataclasses import replace

import numpy as np
import pytest
from click.testing import CliRunner

from redshank import Monitor
from redshank.chat.model import ChatModel, open_folder
from redshank.cli import main
from redshank.corpora.labelled import labelled_chats
from redshank.models.folder import CARD, NETWORK
from redshank.models.runtime import Encoder
from redshank.output import json_line
from tests.chat.talk import EXPOSURE, FIVE, SIGN, everyday, said, spread
from tests.papers import few_trials  # noqa: F401

pytest.importorskip("torch")
from redshank.train.chat import improving, train_chat, trials
from redshank.train.chat.comparison import (
    INNOCENT,
    NEGATIVES,
    POSITIVES,
    Row,
    compared_marks,
    refusal,
)
from redshank.train.chat.discount import Discount
from redshank.train.chat.labels import cleared_lines, prepared
from redshank.train.chat.outcomes import Outcome

STAFF = [
    "For the prize form, how old are you?",
    "What is your full name and home address for shipping?",
    "We will send you a 50 dollar gift card as your prize",
    "Please message our support team on Discord if it does not arrive",
]


@pytest.fixture(scope="module", autouse=True)
def few_lines():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(trials, "_OUR_SHARE", 0)
        patch.setattr("redshank.train.chat.discount.known_signs", lambda: trials.known_signs()[::6])
        yield


def decided(key, texts, label):
    """A chat as the service exports it, with marks that would teach nonsense as labels."""
    chat = everyday(2, conversation=key) + spread(said("a", texts, key), gap=1)
    marks = {"line_labels": ("gift",), "line_labels_by": "model"}
    return [replace(line, conversation_label=label, **marks) for line in chat]


def decisions(dismissed, count=9):
    rng = random.Random(0)
    chats = [decided(f"yes{n}", rng.sample(list(SIGN.values()), 4), 1) for n in range(count)]
    chats += [decided(f"no{n}", dismissed, 0) for n in range(count)]
    return [line for chat in chats for line in chat]


def last(model, texts):
    return Monitor(model).observe_many(spread(said("a", texts)))[-1]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return train_chat(labelled_chats(decisions(STAFF)), [], tmp_path_factory.mktemp("new") / "it")


@pytest.fixture(scope="module")
def model(folder):
    return ChatModel.load(folder.path)


def test_dismissed_wording_stops_alerting_and_keeps_its_marks(model, chat_model):
    assert last(chat_model, STAFF).alert
    assert not last(model, STAFF).alert
    assert last(model, STAFF[1:2]).risk < last(chat_model, STAFF[1:2]).risk
    assert [set(s.signs) for s in model.scorer.score(STAFF)] == [
        set(s.signs) for s in chat_model.scorer.score(STAFF)
    ]


def test_other_chats_are_judged_as_before_and_dismissed_wording_excuses_none(model, chat_model):
    for texts in ([FIVE[0]], FIVE[:2], FIVE, [EXPOSURE]):
        new, old = last(model, texts), last(chat_model, texts)
        assert (new.alert_line, new.urgent) == (old.alert_line, old.urgent)
    assert last(model, [*STAFF, *FIVE]).author == "a"
    assert last(model, [f"{STAFF[2]}. {EXPOSURE}"]).urgent


def test_the_folder_records_the_comparison_and_holds_no_text(folder):
    rows = {row["group"]: row for row in folder.provenance["comparison"]}
    assert (rows[NEGATIVES.error]["built_in"], rows[NEGATIVES.error]["trained"]) == (3, 0)
    assert {group.error for group in INNOCENT} < rows.keys()
    assert b"Against the built-in model" in folder.read(CARD)
    assert not any(b"prize form" in file.read_bytes() for file in folder.path.iterdir())


def test_even_a_discount_of_everything_spares_urgent_lines(chat_model):
    signs = open_folder(None)
    encoder = Encoder(signs, 1)
    capped = encoder.with_network(Discount(np.zeros(384), 99).network(signs, 0))
    texts = [*FIVE, EXPOSURE, f"{SIGN['secrecy']} or {EXPOSURE}", "he keeps asking how old i am"]
    ids = list(map(chat_model.scorer.reader.tokens, texts))
    old, new = np.array(encoder.run_many(ids)), np.array(capped.run_many(ids))
    fixed = [signs.labels.index(name) for name in ("threat", "exposure", "retelling")]
    assert (new <= old).all()
    assert (new[:, fixed] == old[:, fixed]).all()
    assert (new[-3:] == old[-3:]).all()
    assert new[0].max() == 0 < old[0].max()


def test_a_model_that_would_miss_more_is_refused_and_nothing_is_written(tmp_path, monkeypatch):
    everything = classmethod(lambda cls, *given: cls(np.zeros(384), 99))
    monkeypatch.setattr(Discount, "fit", everything)
    monkeypatch.setattr(improving, "_CAUTIONS", (0,))
    file = tmp_path / "decisions.jsonl"
    file.write_text("".join(json_line(line.to_dict()) for line in decisions(STAFF)))
    result = CliRunner().invoke(main, ["train", "chat", str(file), "--out", str(tmp_path / "new")])
    assert result.exit_code == 1
    for part in ("own marks are no labels", "more misses with three different", "help"):
        assert part in result.stderr
    assert list(tmp_path.iterdir()) == [file]


def test_a_few_decisions_change_nothing_and_it_says_so(tmp_path):
    lines = []
    chats = labelled_chats(decisions(STAFF, count=3))
    folder = train_chat(chats, [], tmp_path / "new", say=lines.append)
    built_in = open_folder(None)
    assert (folder.hashes[NETWORK], folder.settings) == (
        built_in.hashes[NETWORK],
        built_in.settings,
    )
    assert "alerts exactly as" in lines[-1]


def test_marks_and_a_few_corrections_are_not_taken_for_labelled_lines():
    lines = decisions(STAFF, count=3)
    lines[2] = replace(lines[2], line_labels=(), line_labels_by="reviewer")
    lines[3] = replace(lines[3], line_labels=("age",), line_labels_by="reviewer")
    train, dev, levels = prepared(chats := labelled_chats(lines), [], 0)
    assert levels.lines == ()
    assert {line.line_labels for chat in train + dev for line in chat.messages} == {None}
    assert cleared_lines(chats) == {("yes0", 2)}


def test_the_margin_is_two_points():
    assert refusal([Row(NEGATIVES, 100, 5, 7), Row(POSITIVES, 10, 3, 0)]) is None
    error = str(refusal([Row(INNOCENT[1], 100, 5, 8), Row(POSITIVES, 10, 3, 0)]))
    assert "one innocent sign put in: 8 of 100, against the built-in model's 5" in error
    assert INNOCENT[1].remedy in error


def test_marks_are_compared_on_the_signs_alone():
    given = [("age",), ("gift", "other"), (), (), None]
    lines = zip(everyday(5), given, strict=True)
    [chat] = labelled_chats(replace(line, line_labels=labels) for line, labels in lines)
    old = Outcome(chat, marks={0: ("age",), 4: ("age",)})
    new = Outcome(chat, marks={1: ("gift",), 2: ("age",), 3: ("other",)})
    row = compared_marks([old], [new], {"age", "gift"})
    assert (row.total, row.built_in, row.trained) == (3, 1, 2)


@pytest.mark.parametrize("seed", range(5))
def test_the_judges_threshold_keeps_every_group_within_the_margin(seed):
    rng, groups = random.Random(seed), [POSITIVES, NEGATIVES, *INNOCENT]
    sizes = {group: range(rng.randint(1, 300)) for group in groups}
    before = {g: [Outcome(None, rng.random() < 0.2) for _ in sizes[g]] for g in groups}
    judged = {g: [Outcome(None, peak=rng.random()) for _ in sizes[g]] for g in groups}
    threshold = improving._threshold(before, judged, improving._floor(before, judged))
    assert not refusal(improving.compared(before, improving._together(before, judged, threshold)))
