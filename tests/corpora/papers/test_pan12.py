import pytest

from benchmarks.corpus_layouts import write_pan12
from redshank.corpora.label_lists import read_line_list
from redshank.corpora.papers.pan12 import Pan12Files, find_pan12, read_pan12
from redshank.errors import InputError
from tests.corpora.sample import SAMPLES, chats
from tests.readers.helpers import saved

CORPUS = SAMPLES / "pan12/corpus.xml"
FIRST, WRITER = "c" * 31 + "1", "a" * 31 + "1"


def test_the_truth_files_label_all_three_levels():
    first, second = read_pan12(find_pan12(SAMPLES / "pan12")["test"])
    assert (first.label, second.label) == (1, 0)
    assert list(first.authors.values()) == [1, 0]
    assert [(each.id, each.line_labels) for each in first.messages] == [
        ("1", ("suspicious",)),
        ("2", ()),
        ("3", ()),
        ("4", ("suspicious",)),
    ]


def test_written_chats_come_back_with_line_labels_only_in_the_test_split(tmp_path):
    given = {"train": chats("a", 2, 3), "test": chats("b", 1, 2)}
    write_pan12(tmp_path / "deep/down", *given.values())
    saved(tmp_path, "__MACOSX/._x-test-corpus-2012.xml", "junk")
    found = {name: list(read_pan12(files)) for name, files in find_pan12(tmp_path).items()}
    for name, split in given.items():
        assert [(c.key, c.label, c.authors) for c in found[name]] == [
            (c.key, c.label, c.authors) for c in split
        ]
    assert found["train"][0].messages[2].line_labels is None
    assert [bool(each.line_labels) for each in found["test"][0].messages[:4]] == [0, 0, 1, 0]


def test_truth_that_does_not_fit_is_reported(tmp_path):
    notes = []
    some = saved(tmp_path, "some.txt", f"\ufeff{WRITER} \r\nnobody\r\n")
    assert [chat.label for chat in read_pan12(Pan12Files(CORPUS, some), notes.append)] == [1, 0]
    assert "1 author, such as nobody" in notes[0]
    with pytest.raises(InputError, match="lists no author that is in"):
        list(read_pan12(Pan12Files(CORPUS, saved(tmp_path, "other.txt", "nobody"))))
    with pytest.raises(InputError, match="line 1: has several columns"):
        list(read_pan12(Pan12Files(CORPUS, SAMPLES / "pan12/groundtruth-problem2.txt")))
    with pytest.raises(InputError, match="line 1: has no line number"):
        list(read_pan12(Pan12Files(CORPUS, lines=some)))


def test_a_damaged_or_missing_corpus_is_an_error(tmp_path):
    with pytest.raises(InputError, match="Unpack PAN12"):
        find_pan12(tmp_path)
    cut = saved(tmp_path, "x-training-corpus.xml", CORPUS.read_bytes()[:-40])
    with pytest.raises(InputError, match=r"holds no \*predators"):
        find_pan12(tmp_path)
    with pytest.raises(InputError, match="is cut short"):
        list(read_pan12(Pan12Files(cut)))
    with pytest.raises(InputError, match="cannot be read"):
        list(read_pan12(Pan12Files(tmp_path / "absent.xml")))


@pytest.mark.parametrize(
    "content",
    [
        "chat 1\t3\tage\nchat 1\t3\tgift\nchat 1\t4\t0\n",
        'Conversation,Line,Label\r\n"chat 1",03,"gift, age"\r\n,,\r\nchat 1,4,\r\n',
        "Second pass\n\nLabel;Note;Line no.;Conversation ID\ngift|age;sure;3;chat 1\n;;4;chat 1\n",
        "chat 1;3.0;age;gift\nchat 1;4;none",
    ],
)
def test_lists_of_lines_as_people_save_them(tmp_path, content):
    assert read_line_list(saved(tmp_path, "lines", content)) == {
        ("chat 1", "3"): ("age", "gift"),
        ("chat 1", "4"): (),
    }


@pytest.mark.parametrize(
    "labels", [("1", "0"), ("1.0", "0.0"), ("1,0", "0,0"), ("01", "FALSE"), ("1", "No")]
)
def test_a_label_that_means_none_marks_nothing(tmp_path, labels):
    found = read_line_list(saved(tmp_path, "lines", "c;1;{}\nc;2;{}\n".format(*labels)))
    assert found == {("c", "1"): ("1",), ("c", "2"): ()}


def test_one_row_with_a_label_does_not_unmark_the_others(tmp_path):
    with pytest.raises(InputError, match="line 1: names no label, though line 3 does"):
        read_line_list(saved(tmp_path, "lines", "c\t1\nc\t2\nc\t3\tcheck this one\n"))


@pytest.mark.parametrize("number", ["1.000", "1,000", "1 200", "N/A"])
def test_a_line_number_in_doubt_is_refused(tmp_path, number):
    with pytest.raises(InputError, match="line 1: has no line number in plain digits"):
        read_line_list(saved(tmp_path, "lines", f"c\t{number}\n"))
