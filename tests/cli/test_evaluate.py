"""`evaluate` and `calibrate`, with the built-in model and a tiny trained one."""

import json
import shutil
import subprocess
import sys
from dataclasses import replace
from itertools import combinations

import pytest
from click.testing import CliRunner

import redshank
from redshank.chat.model import open_folder
from redshank.cli import main
from redshank.output import json_line
from tests.accounts.talk import to_many
from tests.chat.talk import EXPOSURE, FIVE, SIGN, everyday, said, spread
from tests.papers import bicycle_chats

BASE_INSTALL = """
import sys
sys.modules.update(dict.fromkeys(["torch", "transformers", "sklearn", "scipy", "matplotlib"]))
from redshank.cli import main
for command in sys.argv[1:]:
    assert not main(command.split(), standalone_mode=False)
"""


def run(*arguments, status=0):
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def saved(path, messages):
    path.write_text("".join(json_line(message.to_dict()) for message in messages), "utf-8")
    return path


def bicycles(path, *arguments):
    return saved(path, (line for chat in bicycle_chats(*arguments) for line in chat.messages))


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    pytest.importorskip("torch")
    folder = tmp_path_factory.mktemp("trained")
    train = bicycles(folder / "train.jsonl", 12, 0, "c")
    run("train", "chat", train, "--method", "cnn", "--epochs", 2, "--out", folder / "model")
    return folder


@pytest.fixture(scope="module")
def traffic(tmp_path_factory):
    """100 chats over 4 days: 20 with three signs each, one urgent, and the rest quiet."""
    names = ("age", "personal_info", "image_request", "secrecy", "isolation", "gift")
    chats = [[SIGN[name] for name in three] for three in combinations(names, 3)] + [[EXPOSURE]]
    chats += [["it has been raining all day here"]] * 79
    messages = [
        message
        for key, texts in enumerate(chats)
        for message in said(f"a{key}", texts, str(key), time=f"2024-03-0{1 + key % 5}T12:00:00")
    ]
    return saved(tmp_path_factory.mktemp("traffic") / "chats.jsonl", messages)


def test_the_fields_of_the_json_and_the_table(tmp_path):
    signs = spread(said("a", FIVE, "signs", conversation_label=1, author_label=1))
    quiet = [replace(each, conversation_label=0, line_labels=()) for each in everyday(6, "xy")]
    test = saved(tmp_path / "test.jsonl", [*signs, *quiet])
    result = json.loads(run("evaluate", "chat", test, "--json").stdout)
    for level in ("conversations", "authors", "lines"):
        for name in ("precision", "recall", "f1", "f05", "f2", "f3"):
            assert result[level][name] == (level != "lines")
            assert len(result["intervals"][level][name]) == 2
    assert 0 < result["f_latency"] == result["speed"] < 1 < result["median_latency"]
    assert result["overlap"] is None
    shown = run("evaluate", "chat", test, "--train", saved(tmp_path / "train.jsonl", quiet))
    assert "Conversations        1.000" in shown.stdout
    assert "1 conversation: c." in shown.stderr
    assert "2 authors: x, y." in shown.stderr
    assert "also an input" in run("evaluate", "chat", test, "--report", test, status=1).stderr


def test_a_trained_folder_knows_what_it_learned_from(trained, tmp_path):
    test = [
        bicycles(tmp_path / "old.jsonl", 1, 5, "c"),
        bicycles(tmp_path / "new.jsonl", 3, 6, "t"),
    ]
    shown = run("evaluate", "chat", *test, "--model", trained / "model", "--json")
    overlap = json.loads(shown.stdout)["overlap"]
    assert overlap == {"conversations": ["c0"], "authors": ["c0-0", "c0-1"]}


def test_folds_seeds_and_ablation_train_real_models(trained):
    command = ("evaluate", "training", trained / "train.jsonl", "--method", "cnn", "--epochs", 1)
    shown = run(*command, "--folds", 2, "--ablate", "sentiment", "--json")
    result = json.loads(shown.stdout)
    assert "Model 4 of 4: seed 0, without sentiment." in shown.stderr
    for variant in (result, result["ablation"]["sentiment"]):
        assert [fold["conversations"]["support"] for fold in variant["runs"][0]["folds"]] == [2, 2]
        assert variant["conversations"]["support"] == 4
    assert result["overlap"] == {"conversations": [], "authors": []}
    shown = run(*command, "--test", trained / "train.jsonl", "--seeds", 2)
    assert "standard deviation over the seeds" in shown.stdout
    assert "12 conversations" in shown.stderr.splitlines()[-2]
    assert "Use start-time" in run(*command, "--folds", 2, "--ablate", "x", status=1).stderr


def test_what_cannot_be_measured_is_refused_before_any_training(trained, tmp_path):
    command = ("evaluate", "training", "--method", "cnn")
    unused = run(*command, trained / "train.jsonl", "--folds", 2, "--ablate", "duration", status=1)
    assert "They use: messages, sentiment, emoticons, response-time, initiation." in unused.stderr
    # Only the second model would learn from this fold.
    clash = saved(tmp_path / "a.jsonl", said("a", ["hi"], conversation_label=0, author_label=1))
    shown = run(*command, clash, trained / "train.jsonl", "--file-folds", status=1)
    assert "Make them agree" in shown.stderr
    assert "Model 1" not in shown.stderr


@pytest.mark.parametrize("rate", ["0.1", "10%", " 10 % ", "0,1", "1/10", "1 in 10"])
def test_a_rate_as_people_type_it(rate):
    context = main.get_command(None, "calibrate").make_context(
        "calibrate", ["chats", "--false-alarms", rate, "--out", "model"]
    )
    assert context.params["rate"] == 0.1


@pytest.mark.parametrize("rate", ["1", "0", "5", "100%", "-1%", "nan", "1/0", "few"])
def test_a_rate_that_is_no_share_is_refused(rate):
    assert "1%" in run("calibrate", "x", "--false-alarms", rate, "--out", "m", status=2).stderr


def test_the_calibrated_built_in_model_alerts_as_it_says(traffic, tmp_path):
    out = tmp_path / "model"
    for budget, allowed in ((("--alerts-per-day", 2.5), 4), (("--false-alarms", "20%"), 13)):
        result = json.loads(run("calibrate", traffic, *budget, "--out", out, "--json").stdout)
        assert (result["chats_per_day"], result["urgent"]) == (25, 1)
        assert result["alerts_per_day"] == 25 * result["rate"]
        alerts = sum(each.alert for each in redshank.scan(traffic, model=out))
        assert alerts == result["alerts"] == allowed
    assert (out / "MODEL_CARD.md").read_text("utf-8").count("at most 20% of") == 1
    assert open_folder(out).version != open_folder(None).version


def test_a_trained_model_is_calibrated_on_new_ordinary_chats_alone(trained, tmp_path):
    paths = [trained / "train.jsonl", bicycles(tmp_path / "new.jsonl", 24, 7, "n")]
    options = ("--model", trained / "model", "--false-alarms", "30%", "--out", tmp_path / "model")
    shown = run("calibrate", *paths, *options, "--chats-per-day", "1,000")
    assert "Alerts in these 16 chats: 1 " in shown.stdout
    assert "will average at most 300" in shown.stdout
    assert "learned from them: 12 chats" in shown.stderr
    results = redshank.scan(paths[1], model=tmp_path / "model")
    assert sum(each.alert for each in results if int(each.conversation[1:]) % 3) == 1


def test_a_calibration_that_fails_writes_and_replaces_nothing(traffic, tmp_path):
    out = tmp_path / "model"
    undated = saved(tmp_path / "undated.jsonl", everyday(4))
    broken = tmp_path / "broken.jsonl"
    broken.write_bytes(traffic.read_bytes() + b'{"conversation": "x"}\n')
    for arguments, remedy in (
        ((traffic, "--false-alarms", "1%"), "at least 299"),
        ((undated, "--alerts-per-day", 1), "--chats-per-day"),
        ((broken, "--false-alarms", "20%"), "Nothing was calibrated"),
    ):
        assert remedy in run("calibrate", *arguments, "--out", out, status=1).stderr
        assert not out.exists()
    shutil.copytree(open_folder(None).path, out)
    shown = run("calibrate", traffic, "--false-alarms", "20%", "--out", out, status=1)
    assert "new or empty folder" in shown.stderr
    assert open_folder(out).version == open_folder(None).version


def test_both_commands_run_in_the_base_install(trained, tmp_path):
    bicycles(tmp_path / "chats.jsonl", 6, 8, "n")
    shutil.copytree(trained / "model", tmp_path / "model")
    commands = [
        "calibrate chats.jsonl --model model --false-alarms 60% --out new",
        "evaluate chat chats.jsonl --model new --report page.html",
    ]
    subprocess.run([sys.executable, "-c", BASE_INSTALL, *commands], cwd=tmp_path, check=True)
    assert "Threshold sweep" in (tmp_path / "page.html").read_text("utf-8")


def test_a_daily_budget_covers_accounts_and_says_what_it_misses(tmp_path):
    chats = [line for n in range(6) for line in to_many(f"a{n}", 5 + n)]
    path, out = saved(tmp_path / "chats.jsonl", chats), tmp_path / "model"
    budget = "--alerts-per-day", 20, "--chats-per-day", 100, "--out", out
    result = json.loads(run("calibrate", path, *budget, "--json").stdout)
    assert (result["previous_account_alerts"], result["account_alerts"]) == (6, 2)
    flagged = [one for one in redshank.scan_accounts(path, model=out) if "spread" in one.patterns]
    assert [one.account for one in flagged] == ["a5", "a4"]
    assert result["spliced_missed"] < result["spliced_chats"] == 45
    assert "spliced into 45 of these chats, it misses" in run("calibrate", path, *budget).stdout
