import random
from collections import Counter

import pytest

from redshank.corpora.entities import LabelledText
from redshank.corpora.entity_splits import folds, split
from redshank.errors import LabelError
from redshank.records import Entity
from tests.taggers import labelled

SIZES = {"phone": 120, "name": 60, "snap": 12, "email": 3, "cash": 2, "venmo": 1}


def text(key, words, *labels):
    return LabelledText(key, words, tuple(Entity(0, 1, label, None, 1) for label in labels))


def corpus(seed):
    """200 posts, and reposts of 20 with one word changed. A post's copies share its id."""
    rng = random.Random(seed)
    holders = {label: set(rng.sample(range(200), size)) for label, size in SIZES.items()}
    texts = []
    for number in range(200):
        words = [f"w{rng.randrange(5000)}" for _ in range(30)]
        labels = [label for label in SIZES if number in holders[label]]
        for copy in range(rng.randint(2, 4) if number < 20 else 1):
            texts.append(text(str(number), " ".join([*words, f"c{copy}"]), *labels))
    rng.shuffle(texts)
    return texts


def labels(texts):
    return Counter(entity.type for each in texts for entity in each.entities)


@pytest.mark.parametrize("seed", range(4))
def test_rare_labels_are_on_both_sides_and_reposts_on_one(seed):
    texts = corpus(seed)
    rest, held = split(texts, 0.15, seed)
    assert Counter(rest + held) == Counter(texts)
    assert {each.id for each in rest}.isdisjoint(each.id for each in held)
    assert set(labels(rest)) == set(SIZES)
    assert set(labels(held)) == set(SIZES) - {"venmo"}
    assert len(held) / len(texts) == pytest.approx(0.15, abs=0.02)
    assert labels(held)["phone"] / labels(texts)["phone"] == pytest.approx(0.15, abs=0.03)


@pytest.mark.parametrize("seed", range(2))
def test_folds_are_even(seed):
    texts = corpus(seed)
    parts = folds(texts, 10, seed)
    assert sum(len({each.id for each in part}) for part in parts) == 200
    assert max(map(len, parts)) - min(map(len, parts)) <= 4
    for label, size in SIZES.items():
        assert sum(label in labels(part) for part in parts) == min(size, 10)


def test_the_seed_decides():
    texts = corpus(0)[:40]
    assert split(texts, 0.2, 1) == split(texts, 0.2, 1) != split(texts, 0.2, 2)


def test_a_short_text_in_another_style_is_the_same_text():
    texts = [text("1", "Call Ana!"), text("2", "𝐜𝐚𝐥𝐥  ana"), text("3", "sofa")]
    assert sorted(map(len, split(texts, 0.5, 0))) == [1, 2]
    with pytest.raises(LabelError, match="3 parts need as many different texts, and there are 2"):
        folds(texts, 3, 0)


def test_one_template_is_divided_with_a_note():
    words = "the blue sofa is for sale and we can bring it to you on monday so ask for"
    notes = []
    parts = folds([text(str(n), f"{words} n{n}") for n in range(6)], 3, 0, notes.append)
    assert list(map(len, parts)) == [2, 2, 2]
    assert "near duplicates are in several" in notes[0]


@pytest.mark.parametrize(
    ("length", "edits", "label"), [(5, 1, "IG"), (20, 3, "7"), (60, 12, "TEL")]
)
def test_a_short_or_edited_repost_with_the_same_contact_stays_with_its_post(length, edits, label):
    rng, texts = random.Random(0), []
    for number in range(40):
        words = [f"w{rng.randrange(5000)}" for _ in range(length)]
        for gap in "- ":
            phone = (f"202{gap}555{gap}01{number:02}", label)
            texts.append(labelled(" ".join(words), " ", phone, key=str(number)))
            for at in rng.sample(range(length), edits):
                words[at] = f"w{rng.randrange(5000)}"
    assert [len({each.id for each in part}) for part in folds(texts, 4)] == [10] * 4


def test_a_shared_help_line_makes_no_reposts():
    line = ("202-555-0100", "Phone")
    texts = [labelled(f"a{n} b{n} c{n} d{n} ", line) for n in range(20)]
    assert list(map(len, folds(texts, 4))) == [5] * 4


@pytest.mark.parametrize(("others", "phones"), [(40, 6), (2, 1)])
def test_a_much_copied_post_is_not_held_out_for_a_rare_label(others, phones):
    texts = [text("copy", "the same", "email")] * 60 + [text("rare", "one", "email", "venmo")]
    texts += [text(str(n), f"w{n}", "phone") for n in range(others)]
    notes = []
    _, held = split(texts, 0.15, 0, notes.append)
    assert labels(held) == {"phone": phones}
    assert "up to 60 in a set" in notes[0]


def test_any_corpus_is_divided_whole_with_no_part_empty():
    rng = random.Random(0)
    for _ in range(100):
        texts = []
        for n in range(rng.randint(3, 6)):
            texts += [text(str(n), f"w{n}", *rng.sample("abcd", 2))] * rng.choice([1, 2, 30])
        for parts in (split(texts, 0.15), folds(texts, 3)):
            assert all(parts)
            assert sum((Counter(part) for part in parts), Counter()) == Counter(texts)
