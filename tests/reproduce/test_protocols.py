import json
from dataclasses import replace

import pytest
from click.testing import CliRunner

from benchmarks.corpus_layouts import write_chatcoder, write_line_list, write_pan12
from redshank.cli import main
from redshank.reproduce import published
from redshank.reproduce.tables import PaperTable, Report, Spread
from tests.papers import bicycle_chats, one_thread, tiny_encoder  # noqa: F401

pytest.importorskip("torch")
from redshank.reproduce.two_tiers import opening, tier_two

QUICK = ["--epochs", "1", "--learning-rate", "0.01"]


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    """The test split has four positive chats that pass the filters, and one that is too short."""
    folder = tmp_path_factory.mktemp("corpus")
    train, test = bicycle_chats(24), bicycle_chats(12, 1, "t") + bicycle_chats(1, 2, "s", (4, 4))
    write_pan12(folder / "pan12", train, test)
    whole = bicycle_chats(30, 3, "w", (24, 24))
    for chat in whole:
        chat.messages[12:] = [replace(line, time="23:00") for line in chat.messages[12:]]
    write_chatcoder(folder / "chatcoder", whole)
    write_line_list(folder / "train-lines.txt", train, names=True)
    write_line_list(folder / "test-lines.txt", test)
    return folder


def run(paper, corpus, *arguments):
    command = ["reproduce", paper, "--pan12", corpus / "pan12", *arguments]
    return CliRunner().invoke(main, list(map(str, command)))


def tables(result):
    assert result.exit_code == 0, result.output
    report = json.loads(result.stdout)
    assert not report["comparable"]
    return {
        table["title"].partition(":")[0]: {row["name"]: row for row in table["rows"]}
        for table in report["tables"]
    }


def test_preuss(corpus):
    lines = ["--line-labels", corpus / "train-lines.txt"]
    found = tables(run("preuss", corpus, *QUICK, "--folds", 2, "--json", *lines))
    assert found["Table 1"]["conversations before"]["ours"] == {
        "All": 13,
        "Negative": 8,
        "Positive": 5,
    }
    assert found["Table 1"]["authors after"]["ours"]["Positive"] == 4
    assert sum(bool(row["ours"]) for row in found["Table 3"].values()) == 7
    assert found["Table 4"]["+ all"]["ours"]["F0.5"] > 0.8
    assert len(found["Table 4"]) == 9
    for table, row in (("Section 5.2", "+ sentiment"), ("Table 6", "+ these four")):
        assert found[table][f"{row}, paper's way"]["ours"]["Recall"] == 1
        assert found[table][f"{row}, whole truth"]["ours"]["Recall"] == 4 / 5
    assert found["Table 6"]["+ these four, paper's way"]["published"]["Recall"] == 0.9771
    for method in ("cnn", "cnn-position"):
        assert found["Table 7"][f"{method}, paper's way"]["ours"]["F3"] == 1
        assert 0.9 < found["Table 7"][f"{method}, whole truth"]["ours"]["Recall"] < 1


def test_preuss_without_line_labels_shows_what_it_skipped(corpus, monkeypatch):
    monkeypatch.setattr("redshank.reproduce.preuss._cross_validation", lambda *_: ())
    result = run("preuss", corpus, *QUICK)
    assert result.stdout.count("skipped: needs --line-labels") == 2
    assert "author, whole truth" in result.stdout
    assert "NOT COMPARABLE" in result.stdout


def test_labels_of_the_test_split_are_refused(corpus):
    result = run("preuss", corpus, "--line-labels", corpus / "test-lines.txt")
    assert result.exit_code == 1
    assert "labels no line of the filtered training split" in result.stderr


def test_vogt(corpus, tmp_path):
    encoder = tiny_encoder(tmp_path)
    settings = ["--epochs", 6, "--learning-rate", 0.01, "--batch-size", 4, "--seeds", 2]
    sources = ["--chatcoder", corpus / "chatcoder", "--encoder", encoder]
    found = tables(run("vogt", corpus, *sources, *settings, "--json"))
    sizes = found["Table 1"]["test"]["ours"]
    assert (sizes["Whole chats"], sizes["Positive"], sizes["Negative"]) == (4, 8, 10)
    warnings = found["Table 2"][encoder]["ours"]
    assert warnings["F1"]["mean"] > 0.8
    assert warnings["F1"]["deviation"] is not None
    assert found["Table 2"]["BERT-base"]["published"]["F1"] == {"mean": 0.89, "deviation": 0.02}
    speeds = [row["ours"]["Speed"]["mean"] for row in found["Figure 4"].values()]
    assert speeds == sorted(speeds, reverse=True)
    assert speeds[0] > speeds[-1] > 0
    prefixes = found["Table 5"][encoder]["ours"]
    assert prefixes["10%"]["mean"] < prefixes["100%"]["mean"]
    assert found["Table 3"][encoder]["ours"]["Hidden"] == 32


def test_tier_two():
    assert tier_two([False, True, True, *[False] * 8, True, True]) == {1: 2, 2: 3}
    assert tier_two([True] * 12) == {level: level for level in range(1, 11)}


def test_an_opening_has_whole_words_only():
    text = "abcd efg i"
    assert [opening(text, share) for share in (30, 40, 70, 80, 100)] == [
        *("", "abcd", "abcd", "abcd efg", text)
    ]


def test_published_f_scores_follow_from_their_precision_and_recall():
    for figures, beta in ((published.AUTHORS, 0.5), (published.PAIRS, 0.5), (published.LINES, 3)):
        for precision, recall, score, *_ in figures.values():
            expected = (1 + beta**2) * precision * recall / (beta**2 * precision + recall)
            assert score == pytest.approx(expected, abs=2e-4)


def test_only_the_paper_s_corpus_is_shown_as_comparable():
    table = PaperTable("T", ["A", "B"])
    table.add("row", [Spread(0.5, 0.25), 1200], [0.9, None])
    assert "0.5 ±0.25  1,200" in Report("P", True, {}, [table]).text()
    assert "other data" not in Report("P", True, {}, [table]).text()
    assert "paper, other data" in Report("P", False, {}, [table]).text()
