"""What spreadsheets do to data: floats, links in cells, and sheets of different kinds."""

import io
import json
from decimal import Decimal

import openpyxl
import pyarrow
import pytest

from redshank.readers.documents import DocumentReading
from redshank.readers.floats import as_typed
from redshank.readers.mixed import MixedReading
from redshank.records import Message
from tests.readers.helpers import read_all, saved, texts
from tests.readers.test_binary_tables import parquet


def workbook(links=(), **sheets):
    book, stream = openpyxl.Workbook(), io.BytesIO()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
        for place, target in dict(links).items():
            sheet[place].hyperlink = target
    book.save(stream)
    return stream.getvalue()


def documents(path):
    reading = DocumentReading([path])
    return [each for each, _ in reading], reading.problems


@pytest.mark.parametrize(
    ("cell", "typed"),
    [
        *((cell, "2075550150") for cell in ("2075550150.0", "2075550150,00", "2,075,550,150")),
        *((cell, "2075550150") for cell in ("2.075550150E+09", "2,07555015E9", "2.0755501500e+09")),
        *(
            (cell, None)
            for cell in ("2.07555E+09", "2.07555015E+09", "9E+17", "1.2345678901234567e+16")
        ),
        *((cell, cell) for cell in ("207.555.0100", "1.000", "12e45", "7.5", "0042", "v2.0", "")),
    ],
)
def test_a_float_gives_its_digits_only_if_it_has_them_all(cell, typed):
    assert as_typed(cell) == typed


FORMS = {
    "a.csv": lambda phone: f"id;text;phone\n7.0;Bike;{phone}\n",
    "a.jsonl": lambda phone: json.dumps({"id": 7.0, "text": "Bike", "phone": phone}),
    "a.xlsx": lambda phone: workbook(ads=[["id", "text", "phone"], [7.0, "Bike", phone]]),
    "a.parquet": lambda phone: parquet(id=[7.0], text=["Bike"], phone=[phone]),
}


@pytest.mark.parametrize("name", FORMS)
def test_a_phone_column_of_floats(tmp_path, name):
    for phone in (2075550150.0, "2075550150.0", "2075550150,0"):
        (found,), problems = documents(saved(tmp_path, name, FORMS[name](phone)))
        assert (found.id, problems) == ("7", [])
        assert found.fields.get("phone", found.text.rpartition(" ")[2]) == "2075550150"
    (found,), (problem,) = documents(saved(tmp_path, name, FORMS[name]("2.07555E+09")))
    assert (found.text, found.fields) == ("Bike", {}) and "rounded" in problem.problem


def test_parquets_narrow_floats_and_decimals(tmp_path):
    narrow = pyarrow.array([2075550150.0], pyarrow.float32())
    content = parquet(text=["Bike"], phone=narrow, mobile=[Decimal("2075550151.00")])
    (found,), (problem,) = documents(saved(tmp_path, "a.parquet", content))
    assert found.fields == {"mobile": "2075550151"} and problem.place == "row 1"


def test_keys_made_into_floats_equal_the_clean_ones(tmp_path):
    content = "conversation,author,id,reply_to,to,text\n3.0,7.0,1,,8.0,hi\n3,8,2.0,1.0,7,ok\n"
    clean = saved(tmp_path, "clean.csv", content.replace(".0", ""))
    assert read_all(saved(tmp_path, "chat.csv", content))[0] == read_all(clean)[0]


def test_rounded_keys_never_make_two_people_one(tmp_path):
    rows = [["author id", "author name", "text"], [9e17, "Ann", "a"], [9e17, "Bo", "b"]]
    path = saved(tmp_path, "a.xlsx", workbook(chat=[*rows, [9e17, None, "c"]]))
    messages, account = read_all(path)
    assert (texts(messages), len({each.author for each in messages})) == (["a", "b"], 2)
    assert [problem.place for problem in account.problems] == ["line 2", "line 3", "line 4"]


def test_a_cells_link_is_kept(tmp_path):
    formula = '=HYPERLINK("https://example.com/c","there")'
    rows = [["Club"], ["author", "text"], ["Ann", "two\nlines"], ["Ann", "here"], ["Ann", formula]]
    links = {"A4": "https://example.com/ann", "B4": "https://example.com/b"}
    messages, _ = read_all(saved(tmp_path, "a.xlsx", workbook(links, chat=rows)))
    assert texts(messages)[1:] == ["here (https://example.com/b)", "there (https://example.com/c)"]
    assert len({each.author for each in messages}) == 1
    rows = [["text", "email", "url"], ["Bike", "write", "view"]]
    links = {"B2": "mailto:ann@example.com", "C2": "https://example.com/1"}
    (found,), _ = documents(saved(tmp_path, "b.xlsx", workbook(links, ads=rows)))
    assert "ann@example.com" in found.text and found.url == "https://example.com/1"


CHAT = [["conversation", "author", "text", "url"], ["c", "ann", "hi", "https://example.com/1"]]
ADS = [["title", "user", "room", "text"], ["Flat", "ann", "double", "Bright"]]
LOG = [[f"[09:0{minute}] Ann: the nets are in the van"] for minute in range(3)]


def test_link_reads_each_sheet_as_what_it_is(tmp_path):
    content = workbook(chat=CHAT, ads=ADS, notes=[["Made for the club"]], log=LOG)
    reading = MixedReading([saved(tmp_path, "a.xlsx", content)])
    found = [(isinstance(record, Message), record.text) for record, _ in reading]
    assert found == [(False, "Bright\nFlat"), (True, "hi")]
    assert [problem.file[-4:] for problem in reading.problems] == ["/log"]
    assert "/notes" in "".join(reading.account.notices) and reading.account.files == 1


def test_a_sheet_that_fails_costs_no_other(tmp_path):
    unclear = [["time", "author", "text"], ["1/2/24", "a", "x"], ["2/1/24", "a", "y"]]
    content = workbook(first=unclear, log=LOG, ads=[["title", "text"], ["Bike", "Red"]], last=CHAT)
    messages, account = read_all(saved(tmp_path, "a.xlsx", content))
    assert texts(messages) == ["hi"]
    assert [problem.file.rpartition("/")[2] for problem in account.problems] == ["log", "first"]
    assert "/ads" in account.notices[0]
