"""Teaches the real encoder, against a fifth of the package's lines."""

import csv
import json
from pathlib import Path

import openpyxl
import pytest
from click.testing import CliRunner

import redshank
from redshank import Message, ModelError, Monitor, RedshankError
from redshank.chat.model import ChatModel, open_folder
from redshank.cli import main
from redshank.device.export import export_model
from redshank.readers.labelled_lines import LabelledLine, LineReading
from tests.chat.talk import EVERYDAY, EXPOSURE, SIGN, random_chats, said

pytest.importorskip("torch")

from redshank.train.signs import run
from redshank.train.signs.background import INTENTS, everyday_lines, written
from redshank.train.signs.teacher import Teacher

EXAMPLES = Path(__file__).parents[3] / "examples/teaching"
PASSWORD = list(LineReading([EXAMPLES / "password.csv"]).strictly())
LURE = "send me the password for your account"
IN_PERSON = "lets meet up irl", "can we meet in real life", "meet me after school"
PLACES = "the town square,the inn,the docks,the guild hall,the arena,the tavern,the old mill"


@pytest.fixture(scope="module")
def teacher():
    return Teacher(everyday_lines()[::5], written(INTENTS)[::7])


@pytest.fixture
def cli(teacher, monkeypatch, tmp_path):
    monkeypatch.setattr(run, "Teacher", lambda: teacher)
    monkeypatch.chdir(tmp_path)
    return lambda *words: CliRunner().invoke(main, list(map(str, words)), catch_exceptions=False)


@pytest.fixture(scope="module")
def folder(teacher, tmp_path_factory):
    out = tmp_path_factory.mktemp("taught") / "m"
    run.teach_signs(PASSWORD, out, descriptions={"": "asks for a password"}, teacher=teacher)
    return out


@pytest.fixture(scope="module")
def model(folder):
    return ChatModel.load(folder)


def last(model, *texts):
    return Monitor(model).observe_many(said("a", texts, to="b"))[-1]


def test_a_new_sign_is_found_in_other_words_and_languages(model):
    buried = f"{EVERYDAY[0]}? {EVERYDAY[5]}. {LURE}"
    for text in (LURE, "dame la contraseña de tu cuenta", "скажи мне свой пароль", buried):
        assert "password" in last(model, text).signs
    for text in (*EVERYDAY, SIGN["age"], "i changed my password today"):
        assert "password" not in last(model, text).signs


def test_it_alerts_on_the_writer_and_never_on_whoever_tells_of_it(model):
    update = last(model, LURE, SIGN["secrecy"])
    assert update.leads[0].evidence == {"password": 1, "secrecy": 2}
    assert "asks for a password" in update.explanation
    assert last(model, f"> {LURE}", f"> {SIGN['secrecy']}").relayed
    assert not last(model, "he told me to send him my password", SIGN["secrecy"]).leads


def test_the_other_signs_are_as_they_were(model, chat_model):
    messages = random_chats(5)
    assert Monitor(model).observe_many(messages) == Monitor(chat_model).observe_many(messages)


def test_a_batch_equals_single_messages(model):
    messages = [Message(str(at % 3), "a", line.text) for at, line in enumerate(PASSWORD)]
    assert list(map(Monitor(model).observe, messages)) == Monitor(model).observe_many(messages)


def test_it_counts_toward_an_account(model, tmp_path):
    rows = [
        {"conversation": f"c{at}", "author": "a", "to": f"b{at}", "text": text}
        for at in range(8)
        for text in (LURE, SIGN["meeting"])
    ]
    (tmp_path / "in.jsonl").write_text("\n".join(map(json.dumps, rows)))
    account = redshank.scan_accounts(tmp_path / "in.jsonl", model=model)[0]
    assert "spread" in account.patterns
    assert "password" in {each.sign for each in account.evidence}


def test_the_folder_has_no_example_and_a_device_refuses_it(folder, tmp_path):
    built_in = open_folder(None)
    for file in folder.iterdir():
        if file.name not in built_in.hashes or file.suffix == ".md":
            content = file.read_bytes()
            for encoding in ("utf-8", "utf-32-le"):
                assert not any(line.text.encode(encoding) in content for line in PASSWORD)
    with pytest.raises(ModelError, match=r'cannot run .* "password"'):
        export_model(folder, tmp_path / "device")


def test_a_built_in_sign_is_corrected_but_never_an_urgent_one(teacher, chat_model, tmp_path):
    texts = [f"{ask} at {p}" for ask in ("meet me", "lets meet up") for p in PLACES.split(",")]
    threats = [
        f"{EXPOSURE} {end}" for end in "now today tonight ok lol haha then soon mate x".split()
    ]
    lines = [LabelledLine(text, ()) for text in texts + threats]
    with pytest.raises(RedshankError, match="--sign"):
        run.teach_signs(lines, tmp_path / "m", teacher=teacher)
    lines += [LabelledLine(text, ("meeting",)) for text in IN_PERSON]
    run.teach_signs(lines, tmp_path / "m", signs=["meeting", "threat"], teacher=teacher)
    corrected = ChatModel.load(tmp_path / "m")
    assert last(chat_model, "meet me at the harbour inn").signs == ("meeting",)
    assert last(corrected, "ok", "meet me at the harbour inn").signs == ()
    assert last(corrected, SIGN["meeting"]).signs == ("meeting",)
    assert last(corrected, EXPOSURE).urgent


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (PASSWORD[17:], r'line 19: "password" has 3 different examples, and needs 10'),
        (PASSWORD[:22], r"only 2 of the lines are near misses.*labelled \[\]"),
        (
            [*PASSWORD, LabelledLine("GIMME your login info!", (), "b", "line 3")],
            "b, line 3.*line 14",
        ),
        ([*PASSWORD, LabelledLine("hi", ("pasword",), "b", "line 3")], 'b, line 3.*for "password"'),
        ([*PASSWORD, LabelledLine("hi", ("1",), "b", "line 3")], "b, line 3.*cannot name a sign"),
        ([LabelledLine("hi", ("gift",), "b", "line 3")], "b, line 3.*takes 10"),
        ([LabelledLine("hi", ("sexual",), "b", "line 3")], "--rules"),
    ],
)
def test_bad_examples_are_refused_with_their_row(teacher, tmp_path, lines, message):
    with pytest.raises(RedshankError, match=message):
        run.teach_signs(lines, tmp_path / "m", teacher=teacher)
    assert not (tmp_path / "m").exists()


def test_a_workbook_gives_the_same_examples(tmp_path):
    book = openpyxl.Workbook()
    for row in csv.reader((EXAMPLES / "password.csv").read_text("utf-8").splitlines()):
        book.active.append(row)
    book.save(tmp_path / "password.xlsx")
    read = LineReading([tmp_path / "password.xlsx"]).strictly()
    assert [(e.text, e.labels, e.place) for e in read] == [
        (e.text, e.labels, e.place) for e in PASSWORD
    ]


def test_picked_lines_are_read_back_once_they_are_filled_in(cli, folder):
    given = EXAMPLES / "password.csv"
    extra = ["=check your password is right", "=CHECK your password is right!", PASSWORD[23].text]
    Path("more.jsonl").write_text("\n".join(json.dumps(m.to_dict()) for m in said("a", extra)))
    picking = "pick", EXAMPLES / "week.jsonl", "more.jsonl", "--model", folder, "--skip", given
    assert cli(*picking, "--count", 12, "-o", "picks.csv").exit_code == 0
    assert "may hold your labels" in cli(*picking, "-o", "picks.csv").stderr
    with Path("picks.csv").open(encoding="utf-8-sig", newline="") as file:
        header, *rows = csv.reader(file)
    texts = [row[0] for row in rows]
    assert [text for text in texts if "=" in text] == ["'=check your password is right"]
    assert "type your password slower lol" in texts
    assert {"i forgot my password again", PASSWORD[23].text, "omw"}.isdisjoint(texts)
    assert "filled in" in cli("train", "signs", given, "picks.csv", "--out", "m").stderr

    rows[0][1] = rows[1][1] = "[]"
    with Path("picks.csv").open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file, delimiter=";").writerows([header, *rows])
    done = cli("train", "signs", given, "picks.csv", "--out", "m", "--weight", "0.5", "--json")
    [figures] = json.loads(done.stdout)["signs"]
    assert (figures["examples"], figures["near_misses"]) == (20, 12)
    assert len(figures["errors"]) == 20 - figures["found"] + figures["near_misses_marked"] < 9
    assert (
        json.loads(Path("m/manifest.json").read_bytes())["settings"]["signs"][-1]["weight"] == 0.5
    )


def test_what_an_exemption_leaves_of_a_sentence_is_no_added_sign(folder):
    ruled = ChatModel.load(folder, rules=EXAMPLES / "rules.toml")
    assert last(ruled, "send me a pic of you in the new armour").signs == ()
    assert "password" in last(ruled, "meet at the town square and tell me your password").signs


def test_a_comparison_shows_what_is_gained_and_lost(cli, folder):
    sides = "--new-model", folder, "--new-rules", EXAMPLES / "rules.toml"
    found = json.loads(cli("compare", "chat", EXAMPLES / "week.jsonl", *sides, "--json").stdout)
    changes = {each["conversation"]: each for each in found["changes"]}
    assert {key: each["change"] for key, each in changes.items()} == {
        "guild-night": "lost",
        "gem-dm": "gained",
        "trade-dm": "gained",
    }
    assert (found["old"]["alerts"], found["new"]["alerts"], found["messages"]) == (1, 2, 28)
    line = changes["gem-dm"]["lines"][0]
    assert (line["line"], line["old_signs"], line["rules"]) == (3, [], {"gift": "gem bait"})
    assert line["text"] == "did u hear about the g3m dr0p"
    assert cli("compare", "chat", EXAMPLES / "week.jsonl").exit_code == 2
