import gzip
import json
import zipfile

import pytest

from redshank.corpora.annotations.merging import PAPER
from redshank.corpora.entities import LabelledText, read_labelled, read_predictions
from redshank.errors import InputError
from redshank.records import Entity

TEXT = "Meet 😀 at the library"
OFFSETS = {"start_offset": 15, "end_offset": 22}


@pytest.fixture
def save(tmp_path):
    def write(*rows, name="all.jsonl"):
        lines = (row if isinstance(row, str) else json.dumps(row) for row in rows)
        (tmp_path / name).write_bytes("\n".join(lines).encode())
        return tmp_path / name

    return write


def marked(texts):
    return [(text.text[e.start : e.end], e.type) for text in texts for e in text.entities]


@pytest.mark.parametrize(
    "row",
    [
        {"text": TEXT, "labels": [[15, 22, "PLACE"]]},
        {"data": TEXT, "label": [[15, 22, "PLACE"]]},
        {"text": TEXT, "label": [[15, 22, "PLACE"]], "Comments": [], "data": 1, "labels": ["meta"]},
        {"text": TEXT, "label": [[15.0, "22", " PLACE"]]},
        {"text": TEXT, "entities": [{"id": 1, "label": "PLACE", **OFFSETS}], "relations": []},
        {"text": TEXT, "cats": ["plan"], "entities": [[15, 22, "PLACE"]]},
        {"text": TEXT, "annotations": [{"label": 7, "user": n, **OFFSETS} for n in (1, 2)]},
        {"text": TEXT, "entities": [{"start": 14, "end": 21, "type": "PLACE"}]},
    ],
)
def test_every_layout(save, row):
    assert marked(read_labelled(save(row), merge={"7": "PLACE"})) == [("library", "PLACE")]


def test_as_people_save_it(save, tmp_path):
    rows = [
        {"id": 4, "text": TEXT, "label": [[15, 22, "PLACE"]]},
        {"id": 5, "text": "", "label": []},
    ]
    plain = save(*rows)
    with zipfile.ZipFile(tmp_path / "export.zip", "w") as archive:
        archive.write(plain, "all.jsonl")
    (tmp_path / "a.gz").write_bytes(gzip.compress(plain.read_bytes()))
    (tmp_path / "wide.txt").write_text(plain.read_text(), "utf-16", newline="\r\n")
    save(json.dumps(rows, indent=2), name="array.json")
    for name in ("export.zip", "a.gz", "wide.txt", "array.json"):
        assert read_labelled(tmp_path / name) == read_labelled(plain)


def test_our_lines_come_back_as_written(save):
    entities = (Entity(0, 4, "a", None, 1), Entity(14, 21, "b", "x", 0.5, "kik"))
    text = LabelledText("7", TEXT, entities)
    assert read_labelled(save(text.to_dict()), "graphemes") == [text]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ({"text": TEXT, "label": ["plan"]}, "labels for the whole text"),
        ({"text": TEXT}, "no list of spans"),
        ({"label": []}, 'no "text"'),
        ({"text": 7, "label": []}, "not a string"),
        ({"text": TEXT, "label": [[4, 4, "A"]]}, "empty, backwards or negative"),
        ({"text": TEXT, "label": [[-3, 4, "A"]]}, "empty, backwards or negative"),
        ({"text": TEXT, "label": [[0, 3.5, "A"]]}, "not a whole number"),
        ({"text": TEXT, "label": [[0, 4]]}, "not a start, an end and a label"),
        ({"text": TEXT, "label": [[0, 4, None]]}, "no label"),
        ({"text": TEXT, "label": [[0, 4, "A"]], "entities": [[0, 4, "B"]]}, "under both"),
        ({"text": TEXT, "label": [[0, 90, "A"]]}, "past the end"),
        ('{"text": "Meet', "not valid JSON"),
    ],
)
def test_a_bad_line_is_named_without_its_text(save, row, cause):
    with pytest.raises(InputError, match=f"line 2: .*{cause}") as caught:
        read_labelled(save({"text": "", "label": []}, row))
    assert "Meet" not in str(caught.value)


@pytest.mark.parametrize(
    "tags",
    [
        "B-PER I-PER B-PER O B-LOC",
        "I-PER I-PER B-PER O I-LOC",
        "B-PER E-PER S-PER O S-LOC",
        "B-PER L-PER U-PER O U-LOC",
    ],
)
@pytest.mark.parametrize("gap", ["\t", " NN B-NP "])
def test_conll(save, tags, gap):
    lines = [
        f"{word}{gap}{tag}"
        for word, tag in zip("Ana Ruiz Bo # 😀town".split(), tags.split(), strict=True)
    ]
    file = save("-DOCSTART- -X- O O", "", "# id 1", *lines, "\t", f"{{{gap}O", name="a.conll")
    texts = read_labelled(file)
    assert [text.text for text in texts] == ["Ana Ruiz Bo # 😀town", "{"]
    assert marked(texts) == [("Ana Ruiz", "PER"), ("Bo", "PER"), ("😀town", "LOC")]


@pytest.mark.parametrize("line", ["just some words", "Ana", "Ana\tB-person,B-group"])
def test_what_is_not_conll(save, line):
    with pytest.raises(InputError, match="line 2: is not a token and its tag"):
        read_labelled(save("Hi\tO", line, name="a.txt"))


def test_the_papers_merge_turns_table_one_into_table_two(save):
    table = {"Username (Other)": 85, "Cashapp": 13, "Pornhub": 5, "Venmo": 2, "Payment (Other)": 1}
    table |= {"Email": 18}
    rows = [{"text": "a", "label": [[0, 1, name]]} for name, n in table.items() for _ in range(n)]
    labels = [label for _, label in marked(read_labelled(save(*rows), merge=PAPER))]
    assert (labels.count("Username (Other)"), labels.count("Email")) == (106, 18)


def test_merging_drops_joins_and_notes_a_slip(save):
    file = save({"text": "a b", "label": [[0, 1, "Cash App"], [0, 1, "Pay"], [2, 3, "Day"]]})
    notes = []
    texts = read_labelled(
        file, merge={"cashapp": "Pay", "Day": "", "Vemno": "Pay"}, say=notes.append
    )
    assert marked(texts) == [("a", "Pay")]
    assert notes == ["found no label Vemno to merge."]


GOLD = [LabelledText("b", "one", ()), LabelledText("a", "three", ())]
SPAN = {"start": 1, "end": 4, "type": "A"}


@pytest.mark.parametrize(
    "rows",
    [
        [{"text": "one", "entities": []}, {"text": "three", "entities": [SPAN]}],
        [{"id": "1", "entities": []}, {"id": "2", "entities": [SPAN]}],
        [{"id": "a", "entities": [SPAN]}, {"id": "b", "entities": []}],
    ],
)
def test_predictions_find_their_texts(save, rows):
    assert read_predictions(save(*rows), GOLD) == [(), (Entity(1, 4, "A", None, 1),)]


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ([{"entities": []}], "has 1 text, and the gold has 2"),
        ([{"text": "three", "entities": []}, {"text": "one", "entities": []}], "another text"),
        ([{"entities": [SPAN]}, {"entities": []}], "past the end"),
    ],
)
def test_predictions_for_other_texts_are_refused(save, rows, cause):
    with pytest.raises(InputError, match=cause):
        read_predictions(save(*rows), GOLD)


def test_positions_are_not_taken_for_ids(save):
    gold = [LabelledText("2", "one", ()), LabelledText("1", "three", ())]
    with pytest.raises(InputError, match="ids in another order"):
        read_predictions(save({"id": "1", "entities": []}, {"id": "2", "entities": []}), gold)
