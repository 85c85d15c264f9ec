import random

import pytest

from redshank.corpora.annotations.offsets import UNITS, Ruler
from redshank.corpora.annotations.span_fit import Marked, place_spans
from redshank.errors import InputError

SAMPLE = "Hi 😀👍🏽\r\nthe library is open"
STARTS = {"utf16": 15, "codepoints": 12, "graphemes": 10}
CLUSTERS = ["😀", "👍🏽", "👩‍👩‍👧", "🇫🇷", "❤️", "\r\n", "é", "-"]
WORDS = "sofa is for sale Ana Bruno 202-555-0143 a near the station, today. @wren_m".split()


def place(unit, *texts, say=None, **options):
    marked = [Marked(f"line {n}", *text) for n, text in enumerate(texts, 1)]
    return place_spans("all.jsonl", marked, unit, say or (lambda note: None), **options)


def post(rng, unit, sloppy=0.0):
    """A text, its spans counted without a Ruler, and the same spans as code points."""
    clusters, spans = [], []
    for _ in range(rng.randint(5, 25)):
        if rng.random() < 0.25:
            clusters += [*rng.choices(CLUSTERS, k=rng.randint(1, 3)), " "]
        start = len(clusters)
        clusters += [*rng.choice(WORDS), " "]
        end = len(clusters) - 1 - (clusters[-2] in ",.")
        if rng.random() < 0.15:
            spans.append(
                (start, max(start + 1, end + rng.choice((-1, 1)) * (rng.random() < sloppy)))
            )
    size = {
        "utf16": lambda n: len("".join(clusters[:n]).encode("utf-16-le")) // 2,
        "codepoints": lambda n: len("".join(clusters[:n])),
        "graphemes": lambda n: n,
    }
    written, right = ([tuple(map(size[u], span)) for span in spans] for u in (unit, "codepoints"))
    return "".join(clusters), written, right


@pytest.mark.parametrize("given", UNITS)
@pytest.mark.parametrize("true", UNITS)
def test_one_span_is_read_in_its_unit_and_refused_in_the_others(true, given):
    text = SAMPLE, [(STARTS[true], STARTS[true] + 7)]
    if given == true:
        assert place(given, text) == [[(12, 19)]]
    else:
        with pytest.raises(InputError, match=f"line 1: .* cuts a word.* Give --offsets {true}"):
            place(given, text)


@pytest.mark.parametrize("true", UNITS)
@pytest.mark.parametrize(("count", "sloppy"), [(8, 0), (60, 0.1)])
def test_files_are_never_shifted_and_careless_marking_is_not_refused(true, count, sloppy):
    for seed in range(4):
        rng = random.Random(seed)
        posts = [post(rng, true, sloppy) for _ in range(count)]
        texts = [each[:2] for each in posts]
        assert place(true, *texts) == [each[2] for each in posts]
        for given in set(UNITS) - {true}:
            with pytest.raises(InputError, match=f"Give --offsets {true}"):
                place(given, *texts)


@pytest.mark.parametrize(
    ("text", "span", "message"),
    [
        ("a😀Ana", (2, 5), "splits an emoji.* --offsets codepoints"),
        ("😀 Ana", (2, 5), "cuts a word.* --offsets codepoints"),
        ("😀😀😀😀 Ana ok", (5, 8), "splits an emoji.* --offsets codepoints"),
        ("😀😀😀 Ana", (4, 7), "does not start and end with a word.* --offsets codepoints"),
        ("hi\r\nAna ok", (3, 6), "cuts a word.* --offsets graphemes"),
        ("😀\r\n\r\n\r\nAnabel ok", (5, 11), r"CRLF as one.* Change \\r\\n back"),
        ("€€ Anabel is here", (7, 13), "UTF-8 bytes"),
        ("Ana", (0, 4), "past the end of its text, at 3. Correct the span"),
    ],
)
def test_the_cause_is_named(text, span, message):
    with pytest.raises(InputError, match=message):
        place("utf16", (text, [span]))


def test_a_file_that_mixes_units_is_refused():
    browser, script = ("😀 Anabel ok", [(3, 9)]), ("😀 Anabel ok", [(2, 8)])
    with pytest.raises(InputError, match="mix units: code points fit better on line 4"):
        place("utf16", *[browser] * 3, script)
    notes = []
    place("utf16", *[browser] * 30, script, say=notes.append)
    assert "check the spans on line 31" in notes[0]


def test_ends_that_include_the_last_character_are_refused():
    with pytest.raises(InputError, match="12 of the 12 spans"):
        place("utf16", *[("ask Anabel", [(4, 9)])] * 12)


def test_part_of_a_word_is_kept_with_a_note():
    notes = []
    assert place("utf16", ("ask Anabel", [(4, 7)]), say=notes.append) == [[(4, 7)]]
    assert "kept 1 span" in notes[0]


def test_scripts_without_spaces_and_glued_numbers_fit():
    notes = []
    texts = ("😀我在东京工作", [(4, 6)]), ("😀call2025550143now", [(6, 16)])
    assert place("utf16", *texts, say=notes.append) == [[(3, 5)], [(5, 15)]]
    assert notes == []


def test_our_own_lines_in_another_unit_are_refused():
    with pytest.raises(InputError, match="Count code points"):
        place("codepoints", *[("😀 Anabel ok", [(3, 9)])] * 2, is_fixed=True)


def test_a_unit_that_the_text_cannot_confirm_is_noted():
    notes = []
    place("utf16", ("😀我在东京工作", [(4, 6)]), say=notes.append)
    assert "fits as well with --offsets codepoints" in notes[0]


def test_a_habit_of_taking_the_next_space_hides_no_unit():
    texts = [("😀😀 ask Anabel now", [(9, 16)])] * 3
    assert place("utf16", *texts)[0] == [(7, 14)]
    with pytest.raises(InputError, match="Give --offsets utf16"):
        place("codepoints", *texts)


@pytest.mark.parametrize("unit", UNITS)
def test_writing_offsets_undoes_reading_them(unit):
    rng = random.Random(1)
    for text, written, right in (post(rng, unit) for _ in range(50)):
        assert [Ruler(text, unit).offsets(*span) for span in right] == written
