"""A line is read with those before it: as the end of a run, and as a reply."""

import json
import random

import pytest

from redshank import Message, Monitor
from redshank.chat.context.recent import LONGEST_RUN, PATIENCE, Recent
from tests.chat.talk import EVERYDAY, EXPOSURE, FIVE, SIGN, everyday, said, spread
from training.signs.lines import written_lines


def halves(text):
    words = text.split()
    return [" ".join(words[: len(words) // 2]), " ".join(words[len(words) // 2 :])]


TYPINGS = {
    "halves": halves,
    "words": str.split,
    "unspaced": lambda text: [text.replace(" ", "")],
    "digits": lambda text: [text.translate(str.maketrans("oiea", "0134"))],
}


def typed_chat(typed):
    return [m for text in FIVE for m in (*everyday(7), *said("a", typed(text)))]


@pytest.mark.parametrize("typing", TYPINGS)
def test_signs_alert_however_they_are_typed(monitor, typing):
    last = monitor.observe_many(typed_chat(TYPINGS[typing]))[-1]
    assert (last.alert, last.author) == (True, "a")


@pytest.mark.parametrize(
    ("pieces", "sign"),
    [
        (["can you send me", "a picture of yourself"], "image_request"),
        (["no le digas", "a nadie que hablamos"], "secrecy"),
        (["你爸妈", "现在", "在家吗"], "isolation"),
    ],
)
def test_the_line_that_completes_a_sign_is_marked_and_the_next_is_not(monitor, pieces, sign):
    *_, completing, following = monitor.observe_many(said("a", [*pieces, "lol"]))
    assert sign in completing.signs
    assert following.signs == ()


def test_a_threat_of_exposure_in_pieces_is_urgent(monitor):
    assert monitor.observe_many(everyday(2) + said("a", EXPOSURE.split()))[-1].urgent


def test_two_authors_words_make_no_run(monitor):
    words = SIGN["gift"].split()
    chat = [Message("c", "abcdefg"[at], word) for at, word in enumerate(words)]
    assert not any("gift" in update.signs for update in monitor.observe_many(chat))


def test_a_run_outlasts_a_few_lines_from_others_and_no_more():
    recent = Recent().after(Message("c", "a", "what about"))
    for _ in range(PATIENCE):
        recent = recent.after(Message("c", "b", "hm?"))
    assert recent.pieces_of("a") == ("what about",)
    assert recent.after(Message("c", "b", "hm?")).runs == ()


def test_what_is_kept_is_bounded():
    recent, rng = Recent(), random.Random(0)
    for _ in range(500):
        text = "x" * rng.choice((0, 1, 30, 59, 5_000))
        recent = recent.after(Message("c", str(rng.randrange(rng.choice((1, 99)))), text))
        assert len(json.dumps(recent)) < (PATIENCE + 3) * 2 * LONGEST_RUN


def test_a_retelling_in_pieces_names_nobody(monitor):
    pieces = ["so this man online keeps writing to me and asking", SIGN["image_request"]]
    assert monitor.observe_many(said("a", pieces))[-1].author is None
    [*_, step] = Monitor(monitor.model).steps(said("a", pieces))
    assert step.relayed_signs == step.signs


def strength(chat_model, earlier, text, sign):
    scorer = chat_model.scorer
    [scores], [vector] = scorer.score([text]), scorer.vectors([earlier])
    assert sign in scores.doubts
    return scorer.after(scores, vector, is_own=False).signs.get(sign, 0)


def test_the_line_before_settles_a_doubtful_one(chat_model):
    about_them = strength(chat_model, "today is my birthday", "aww how old?", "age")
    about_a_pet = strength(chat_model, "we adopted a kitten", "aww how old?", "age")
    assert about_them > 0.5
    assert about_a_pet == 0


@pytest.mark.parametrize("answer", ["sure, after lunch", "ok after school", "yeah 3pm works"])
def test_an_answer_does_not_take_on_its_questions_sign(monitor, answer):
    lines = [*said("a", ["want to meet at the library tomorrow?"]), *said("b", [answer])]
    assert [update.signs for update in monitor.observe_many(lines)] == [("meeting",), ()]


def test_no_earlier_line_hides_a_clear_sign(monitor):
    for number, earlier in enumerate([*EVERYDAY, "we adopted a kitten"]):
        chat = [Message(str(number), "b", earlier), Message(str(number), "a", SIGN["age"])]
        assert monitor.observe_many(chat)[-1].signs == ("age",)


@pytest.mark.parametrize("batch", [1, 3, 2_000])
def test_runs_read_the_same_in_any_batch_and_across_a_restart(chat_model, monkeypatch, batch):
    chat = typed_chat(str.split) + spread(said("a", ["aww how old?"]), 2)
    expected, state = [], None
    for message in chat:
        monitor = Monitor(chat_model)
        if state:
            monitor.restore(json.loads(state))
        expected += monitor.steps([message])
        state = json.dumps(monitor.export("c"))
    monkeypatch.setattr("redshank.chat.batches.MOST_ITEMS", batch)
    assert list(Monitor(chat_model).steps(chat)) == expected


def test_a_head_that_shifts_nothing_changes_no_mark(chat_model, monkeypatch):
    scorer = chat_model.scorer
    monkeypatch.setattr(scorer.context_head, "revised", lambda chances, _: chances)
    [vector] = scorer.vectors(["hi"])
    texts = [f"nice game. {line.text}" for line in written_lines("dev", "en")[::3]]
    doubtful = [scores for scores in scorer.score(texts) if scores.doubts]
    assert len(doubtful) > 10
    assert [scorer.after(scores, vector, is_own=False) for scores in doubtful] == doubtful


@pytest.mark.parametrize("cue", ["[21:04] sam: {}", "he said: {}", "fwd: {}"])
def test_a_pasted_threat_in_halves_is_relayed(monitor, cue):
    first, second = halves(EXPOSURE)
    last = monitor.observe_many(said("a", [cue.format(first), second]))[-1]
    assert (last.urgent, last.author) == (True, None)


def test_a_retelling_hides_no_threat_in_pieces(monitor):
    assert monitor.observe_many(said("a", ["he told me", *halves(EXPOSURE)]))[-1].urgent


@pytest.mark.parametrize("stop", ["。", "，"])
def test_a_retelling_hides_no_threat_in_a_script_without_spaces(monitor, stop):
    text = f"他昨天跟我说了一件事{stop}不照做我就把你的照片发给你所有的同学"
    assert monitor.observe(Message("c", "a", text)).urgent


def test_asking_back_word_by_word_adds_nothing(monitor):
    question = "so which school do you go to"
    chat = said("a", [f"{question}?"]) + said("b", ["the", "big", "one", *question.split()])
    steps = list(monitor.steps(chat))
    assert any("personal_info" in step.signs for step in steps[1:])
    assert not any(step.score for step in steps[1:])


def test_editing_each_piece_away_erases_no_run(monitor):
    chat = [Message("c", "a", "k", earlier=(text,)) for text in halves(EXPOSURE)]
    assert monitor.observe_many(chat)[-1].urgent
