import random
from itertools import permutations

import pytest
from seqeval.metrics import classification_report
from seqeval.scheme import IOB2

from redshank.corpora.entities import LabelledText, read_labelled
from redshank.evaluate.entities import OUTCOMES, score_entities
from redshank.records import Entity


def spans(*items):
    return tuple(
        Entity(start, end, label, value[0] if value else None, 1)
        for start, end, label, *value in items
    )


def score(gold, predicted):
    return score_entities([LabelledText("1", "", spans(*gold))], [spans(*predicted)]).to_dict()


def counts(figures):
    return tuple(figures[name] for name in OUTCOMES)


def test_a_case_worked_out_from_the_papers_formulas():
    gold = [(0, 4, "A"), (5, 9, "A"), (10, 14, "A"), (15, 19, "B"), (20, 24, "B"), (25, 29, "B")]
    found = [(0, 4, "A"), (5, 9, "A"), (10, 14, "B"), (16, 19, "B"), (40, 44, "A")]
    result = score(gold, found)
    assert counts(result) == (2, 1, 1, 2, 1)
    figures = [result[name] for name in ("precision", "recall", "f1", "strict_f1")]
    assert figures == pytest.approx([2.5 / 5, 2.5 / 6, 5 / 11, 4 / 11])
    a, b = result["classes"]["A"], result["classes"]["B"]
    assert (counts(a), counts(b)) == ((2, 1, 0, 0, 1), (0, 0, 1, 2, 0))
    assert (a["precision"], a["recall"], a["strict_f1"]) == pytest.approx((2 / 4, 2 / 3, 4 / 6))
    assert (b["precision"], b["recall"], b["f1"]) == pytest.approx((0.5, 0.5 / 3, 0.25))
    assert "value_f1" not in result


@pytest.mark.parametrize(
    ("gold", "predicted", "expected"),
    [
        ([(0, 4, "A")], [(0, 4, "B"), (0, 4, "A")], (1, 0, 0, 0, 1)),
        ([(0, 4, "A")], [(0, 2, "A"), (0, 4, "B")], (0, 1, 0, 0, 1)),
        ([(0, 4, "A")], [(0, 2, "A"), (2, 4, "A")], (0, 0, 1, 0, 1)),
        ([(0, 4, "A"), (5, 9, "A")], [(0, 9, "A")], (0, 0, 1, 1, 0)),
        ([(0, 4, "A")], [(1, 4, "B")], (0, 0, 0, 1, 1)),
        ([(0, 4, "A")], [(4, 8, "A")], (0, 0, 0, 1, 1)),
        ([(0, 4, "A")], [(0, 4, "A"), (0, 4, "A")], (1, 0, 0, 0, 1)),
        ([], [], (0, 0, 0, 0, 0)),
    ],
)
def test_each_entity_counts_once_in_the_papers_order(gold, predicted, expected):
    assert counts(score(gold, predicted)) == expected


def test_the_email_row_of_table_six():
    gold = [(n, n + 1, "Email") for n in range(3)]
    result = score(gold, gold[:2] + [(n, n + 1, "Email") for n in range(5, 8)])
    assert [round(result[name], 3) for name in ("precision", "recall", "f1")] == [0.4, 0.667, 0.5]


def test_values_are_judged_where_the_gold_has_them():
    gold = [(0, 4, "A", "x"), (5, 9, "A", "y"), (10, 14, "A", "z"), (15, 19, "A"), (20, 24, "B")]
    found = [
        (1, 4, "A", "x"),
        (5, 9, "A", "w"),
        (10, 14, "A"),
        (15, 19, "A", "v"),
        (30, 34, "B", "u"),
    ]
    result = score(gold, found)
    assert result["value_f1"] == result["classes"]["A"]["value_f1"] == pytest.approx(2 / (3 + 2))
    assert "value_f1" not in result["classes"]["B"]


def test_strict_f1_is_seqevals(tmp_path):
    rng = random.Random(0)

    def tags(like):
        row = []
        for old in like:
            tag = (
                old if old and rng.random() < 0.8 else rng.choice("O O B-A I-A B-B I-B B-C".split())
            )
            is_stray = tag[0] == "I" and (not row or row[-1][2:] != tag[2:])
            row.append(f"B{tag[1:]}" if is_stray else tag)
        return row

    def read(rows):
        lines = "\n".join("".join(f"word {tag}\n" for tag in row) for row in rows)
        (tmp_path / "a.conll").write_text(lines)
        return read_labelled(tmp_path / "a.conll")

    gold = [tags([None] * rng.randint(1, 12)) for _ in range(150)]
    predicted = list(map(tags, gold))
    ours = score_entities(read(gold), [text.entities for text in read(predicted)]).to_dict()
    theirs = classification_report(gold, predicted, output_dict=True, mode="strict", scheme=IOB2)
    for name, figures in {"micro avg": ours, **ours["classes"]}.items():
        assert figures["strict_f1"] == pytest.approx(theirs[name]["f1-score"])
        assert figures["support"] == theirs[name]["support"]


def test_properties_of_random_overlapping_spans():
    rng = random.Random(0)

    def side():
        starts = rng.choices(range(8), k=rng.randint(0, 4))
        return [(start, start + rng.randint(1, 5), rng.choice("AAB")) for start in starts]

    for _ in range(400):
        gold, predicted = side(), side()
        result = score(gold, predicted)
        correct, incorrect, partial, missing, spurious = counts(result)
        assert correct + incorrect + partial + missing == len(gold)
        assert correct + incorrect + partial + spurious == len(predicted)
        assert counts(score(predicted, gold)) == (correct, incorrect, partial, spurious, missing)
        assert score(gold[::-1], predicted[::-1]) == result
        assert result["strict_f1"] <= result["f1"] + 1e-9
        for name in OUTCOMES:
            assert sum(each[name] for each in result["classes"].values()) == result[name]
        if not correct + incorrect:
            few, many = sorted((gold, predicted), key=len)
            assert partial == max(
                sum(
                    a[0] < b[1] and b[0] < a[1] and a[2] == b[2]
                    for a, b in zip(few, order, strict=False)
                )
                for order in permutations(many)
            )
