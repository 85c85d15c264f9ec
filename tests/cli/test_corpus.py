import json

from click.testing import CliRunner

import redshank
from benchmarks.corpus_layouts import write_chatcoder, write_pan12
from redshank.cli import main
from redshank.corpora.labelled import labelled_chats
from redshank.corpora.papers.pan12 import Pan12Files, read_pan12
from redshank.readers.chats.pan12 import write_xml
from tests.chat.talk import FIVE, everyday, said, spread
from tests.corpora.sample import SAMPLES, chats
from tests.readers.helpers import saved


def run(*arguments, status=0):
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def test_each_corpus_becomes_labelled_chats_with_statistics(tmp_path):
    pan12, coder, out = tmp_path / "pan12", tmp_path / "coder", tmp_path / "out"
    write_pan12(pan12, chats("a", 2, 6), chats("b", 1, 4))
    write_chatcoder(coder, chats("c", 5, 0))
    for arguments, expected in (
        (["pan12", pan12], {"train": (2, 6), "test": (1, 4)}),
        (["vtpan", pan12], {"train": (2, 6), "test": (1, 4)}),
        (["chatcoder", coder], {"chatcoder": (5, 0)}),
        (
            ["panc", "--pan12", pan12, "--chatcoder", coder],
            {"train": (3, 6), "train-full": (3, 0), "test": (2, 4), "test-full": (2, 0)},
        ),
    ):
        found = json.loads(run("corpus", *arguments, "--out", out, "--json").stdout)
        assert list(found) == list(expected)
        for name, sizes in expected.items():
            counts = found[name]
            assert tuple(counts[k]["conversations"] for k in ("positive", "negative")) == sizes
            again = run("corpus", "stats", out / f"{name}.jsonl", "--json").stdout
            assert json.loads(again)["chats"] == counts
    assert "test: positive" in run("corpus", "pan12", pan12).stdout


def test_a_failed_build_replaces_nothing(tmp_path):
    earlier = saved(tmp_path, "out/corpus.jsonl", "earlier")
    wrong = saved(tmp_path, "authors.txt", "nobody")
    corpus = SAMPLES / "pan12/corpus.xml"
    result = run("corpus", "pan12", corpus, "--authors", wrong, "--out", earlier.parent, status=1)
    assert result.stderr.count("\n") == 1
    assert [(path, path.read_text()) for path in earlier.parent.iterdir()] == [(earlier, "earlier")]


def test_agreement_of_lists_and_of_labelled_chats(tmp_path):
    corpus, truth = SAMPLES / "pan12/corpus.xml", SAMPLES / "pan12/groundtruth-problem2.txt"
    other = saved(tmp_path, "other.txt", f"conversation,line,comment\n{'c' * 31}1,1,sure\n")
    assert "--chats" in run("corpus", "agreement", truth, other, status=1).stderr
    text = run("corpus", "agreement", truth, other, "--chats", corpus).stdout
    assert "line 4: suspicious against none" in text
    for name, lines in (("first", truth), ("second", other)):
        run("corpus", "pan12", corpus, "--lines", lines, "--out", tmp_path / name)
    files = [tmp_path / name / "corpus.jsonl" for name in ("first", "second")]
    lines = json.loads(run("corpus", "agreement", *files, "--json").stdout)["lines"]
    assert (lines["items"], lines["kappa"], len(lines["disagreements"])) == (5, 6 / 11, 1)


def test_scan_answers_the_task_in_the_corpus_s_own_line_numbers(tmp_path):
    messages = [*spread(said("a", FIVE)), *everyday(4, "xy", "d"), *said("x", FIVE[:1], "d")]
    corpus = tmp_path / "corpus.xml"
    with corpus.open("w", encoding="utf-8") as stream:
        write_xml(stream, ((str(10 * n), each) for n, each in enumerate(messages, 1)))
    authors, lines, xml = (tmp_path / name for name in ("authors.txt", "lines.txt", "lines.xml"))
    run("scan", corpus, "--pan12-authors", authors, "--pan12-lines", lines)
    run("scan", corpus, "--pan12-lines", xml)
    assert authors.read_text() == "a\n"
    assert lines.read_text() == "".join(f"c\t{line}\n" for line in range(80, 401, 80))
    [chat] = labelled_chats(redshank.read(xml))
    assert [message.text for message in chat.messages] == FIVE
    first, _ = read_pan12(Pan12Files(corpus, authors, lines))
    assert [message.text for message in first.messages if message.line_labels] == FIVE
