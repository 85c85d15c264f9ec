"""A quote that somebody typed never joins rows, and one that a program wrote still does its job."""

import csv
import io
import random

import pytest

from redshank.readers.documents import DocumentReading
from tests.readers.helpers import read_all, saved, texts

WORDS = ["nets", "are in", "the van", "ok", "see you at 5", "pitch two", "yes please", "27"]
LAYOUTS = [
    ("author", "text"),
    ("text", "author"),
    ("time", "author", "text"),
    ("conversation", "author", "text", "time"),
    ("id", "text", "author"),
]


def chat(chance, layout, length):
    values = (
        {
            "id": str(number + 5),
            "conversation": "c1",
            "time": f"2024-03-22 09:{number:02}",
            "author": chance.choice(["Ann", "Bo Lind", "+12075550116"]),
            "text": f"{chance.choice(WORDS)} n{number}",
        }
        for number in range(length)
    )
    return [[row[name] for name in layout] for row in values]


def written(rows, separator=",", **style):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, **style).writerows(rows)
    return text.getvalue()


def pairs(messages):
    return [(each.author_name or each.author, each.text) for each in messages]


@pytest.mark.parametrize("separator", ",\t;")
@pytest.mark.parametrize("layout", LAYOUTS, ids="-".join)
def test_stray_quotes_never_join_rows_or_lose_one_in_silence(tmp_path, layout, separator):
    chance = random.Random(f"{layout}{separator}")
    author, text = layout.index("author"), layout.index("text")
    for _ in range(25):
        rows = chat(chance, layout, chance.randint(2, 12))
        truth = {row[text].split()[-1]: row[author] for row in rows}
        first, last = sorted(chance.choices(range(len(rows)), k=2))
        opened, closed = (chance.choice([text, text, chance.randrange(len(layout))]) for _ in "ab")
        rows[first][opened] = '"' + rows[first][opened]
        rows[last][closed] += chance.choice(['"', '"', ""])
        content = "".join(separator.join(row) + "\n" for row in [layout, *rows])
        messages, account = read_all(saved(tmp_path, "chat.csv", content))
        for name, words in pairs(messages):
            assert "\n" not in words, content
            assert truth.get(words.strip('"').split()[-1]) == name, content
        assert len(messages) == len(rows) or account.problems[0].place, content


def test_a_tsv_is_read_rightly_between_two_typed_quotes(tmp_path):
    content = 'author\ttext\nBo\t"back soon\nAnn\thello\nBo\tok\nAnn\tthe screen is 27"\n'
    messages, account = read_all(saved(tmp_path, "chat.tsv", content))
    assert pairs(messages) == [
        *(("Bo", '"back soon'), ("Ann", "hello"), ("Bo", "ok"), ("Ann", 'the screen is 27"')),
    ]
    assert not account.problems and "line 2" in account.notices[0]


PASTED = [
    "look:\n[21:04] sam: hello, you\n[21:05] sam: nets, poles",
    "look, this\n14/03/2024, 10:00 - Bo: hi\n14/03/2024, 10:01 - Ann: hi",
    "look\n09:05\tInes\tLadder free?\n15:20\tKofi\tYes",
    "hi\nBo, are you there",
    "it costs\n1,000 a year",
    'list:\n\n- nets, "big" ones\n- poles\n',
    "\nBo: hi\nAnn: hello",
]


@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
@pytest.mark.parametrize("separator", ",\t;")
@pytest.mark.parametrize("layout", LAYOUTS, ids="-".join)
def test_a_properly_quoted_cell_holds_a_pasted_log(tmp_path, layout, separator, quoting):
    for number, pasted in enumerate(PASTED):
        rows = chat(random.Random(number), layout, 4)
        rows[number % 4][layout.index("text")] = pasted
        content = written([layout, *rows], separator, quoting=quoting)
        messages, account = read_all(saved(tmp_path, "chat.csv", content))
        assert texts(messages) == [row[layout.index("text")] for row in rows], content
        assert not account.problems


def test_rows_of_the_table_itself_pasted_into_a_cell(tmp_path):
    pasted = "see\nAnn,hello\nBo,ok"
    rows = [["author", "text"], ["Ann", "well, hello"], ["Bo", pasted], ["Ann", "ok"]]
    path = saved(tmp_path, "chat.csv", written(rows))
    messages, account = read_all(path)
    assert texts(messages) == ["well, hello", "ok"]
    assert account.problems[0].place == "line 3" and "--multiline" in account.problems[0].remedy
    messages, account = read_all(path, multiline=True)
    assert (texts(messages)[1], account.problems) == (pasted, [])
    messages, account = read_all(path, multiline=False)
    assert (len(messages), account.problems) == (5, [])
    quoted = saved(tmp_path, "all.csv", written(rows, quoting=csv.QUOTE_ALL))
    assert texts(read_all(quoted)[0])[1] == pasted


def test_pasted_rows_are_older_than_the_message_that_holds_them(tmp_path):
    pasted = "see\n2024-01-02 10:00,Ann,hello\n2024-01-02 10:01,Bo,ok"
    rows = chat(random.Random(1), LAYOUTS[2], 4)
    rows[2][2] = pasted
    messages, account = read_all(saved(tmp_path, "chat.csv", written([LAYOUTS[2], *rows])))
    assert (texts(messages)[2], account.problems) == (pasted, [])


@pytest.mark.parametrize("separator", ",\t")
def test_listings_are_not_joined(tmp_path, separator):
    content = 'id,text,phone\na,"Bike,2075550150\nb,Lamp,2075550151\nc,Screen 27",2075550152\n'
    reading = DocumentReading([saved(tmp_path, "ads.csv", content.replace(",", separator))])
    assert [(each.id, each.text[-4:]) for each, _ in reading] == [
        *(("a", "0150"), ("b", "0151"), ("c", "0152")),
    ]


def test_a_quote_in_the_header_takes_no_rows(tmp_path):
    content = 'author,text,"note\nAnn,hi,\nBo,ok,27"\nAnn,bye,\n'
    messages, account = read_all(saved(tmp_path, "chat.csv", content))
    assert (messages, account.problems[0].place) == ([], "line 1")


def test_the_rest_of_a_broken_cell_is_named(tmp_path):
    content = 'author\ttext\nAnn\t"one\nsay "two" now\nthree"\nBo\tok\n'
    messages, account = read_all(saved(tmp_path, "chat.tsv", content))
    assert texts(messages) == ['"one', "ok"]
    assert [problem.place for problem in account.problems] == ["line 3", "line 4"]


def test_listings_in_a_file_with_escapes_are_refused_rather_than_joined(tmp_path):
    content = 'title,text\nSofa,"red, soft"\nBike,"folding\nScreen,27"\nLamp,new\n'
    reading = DocumentReading([saved(tmp_path, "ads.csv", content)])
    assert [each.title for each, _ in reading] == ["Sofa", "Lamp"]
    assert reading.problems[0].place == "line 3"


def test_strangers_rows_pasted_after_a_colon_are_one_cell(tmp_path):
    pasted = "look:\nsam,hello\nkit,ok"
    content = written([["author", "text"], ["Ann", pasted], ["Bo", "oh"]])
    messages, account = read_all(saved(tmp_path, "chat.csv", content))
    assert (texts(messages), account.problems) == ([pasted, "oh"], [])
