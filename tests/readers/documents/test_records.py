import gzip
import json
import zipfile
from datetime import datetime

import openpyxl
import pytest

from redshank.readers import ReadOptions
from redshank.readers.documents import DocumentReading


@pytest.fixture
def read(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def read_files(files, paths=None, **options):
        for name, content in files.items():
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        reading = DocumentReading(paths or list(files), ReadOptions(**options))
        return [document for document, _ in reading], reading.account

    return read_files


def lines(*rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def test_ids_pass_through_and_positions_count_bad_rows(read):
    content = lines({"text": "a"}, {"id": 70, "text": "b"}) + "{oops\n\n" + lines({"text": ""})
    documents, account = read({"a.jsonl": content})
    assert [(each.id, each.text) for each in documents] == [("1", "a"), ("70", "b"), ("4", "")]
    assert [problem.place for problem in account.problems] == ["line 3"]


def test_ids_from_different_files_never_collide(read):
    same = lines({"id": "x", "text": "a"}, {"text": "b"})
    other = lines({"id": "2", "text": "c"}, {"id": "y", "text": "d"})
    documents, _ = read({"a.jsonl": same, "b.jsonl": same, "c.jsonl": other})
    assert [each.id for each in documents] == ["x", "2", "x#b.jsonl", "4", "2#c.jsonl", "y"]


def test_json_text_is_untouched_and_other_fields_are_kept_beside_it(read):
    row = {
        "ID": "a",
        "description": " é\r\n",
        "title": "T",
        "sellerPhone": [2075550116],
        "price": 9,
    }
    (document,), _ = read({"a.jsonl": lines(row)})
    assert (document.id, document.text) == ("a", " é\r\n")
    assert document.fields == {"title": "T", "sellerPhone": "[2075550116]"}


@pytest.mark.parametrize(
    "content",
    [
        lines({"id": "a", "text": "Café, 5"}),
        lines({"id": "a", "text": "Café, 5"}).encode("utf-16"),
        gzip.compress(lines({"id": "a", "text": "Café, 5"}).encode(), mtime=0),
        json.dumps([{"id": "a", "text": "Café, 5"}], indent=2),
        'id,text\r\na,"Café, 5"\r\n',
        "Export of May\n\nListing ID;Description\na;Café, 5\n;\n".encode("cp1252"),
        "ID\tBody\na\tCafé, 5\n".encode("utf-16"),
    ],
)
def test_formats_are_recognised_by_content(read, content):
    documents, account = read({"download": content})
    assert ([(each.id, each.text) for each in documents], account.problems) == (
        [("a", "Café, 5")],
        [],
    )


def test_a_row_has_its_title_and_contact_columns_in_its_text(read):
    table = (
        "Title,Text,Phone,Price,seller_email,Contact ID\nBike,Red,207 555 0116,90,a@example.com,7\n"
    )
    (document,), account = read({"a.csv": table})
    assert document.text == "Red\nBike\nPhone: 207 555 0116\nseller email: a@example.com"
    assert account.notices == ["a.csv: these columns were not searched: Price, Contact ID."]


def test_a_number_that_a_spreadsheet_rounded_is_a_problem(read):
    (document,), account = read({"a.csv": "text,phone\nRed,4.42079E+11\n"})
    assert (document.text, account.problems[0].place) == ("Red", "line 2")


def test_a_column_can_be_named(read):
    files = {"a.csv": "n,blurb\n1,Red\n", "b.jsonl": lines({"blurb": "Blue"})}
    documents, _ = read(files, columns={"text": "blurb"})
    assert [each.text for each in documents] == ["Red", "Blue"]


def test_every_sheet_of_a_workbook(read, tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Collected in May"])
    for name, id_ in (("North", 1), ("South", 1.0)):
        sheet = book.create_sheet(name)
        sheet.append(["Listings"])
        sheet.append([None, "id", "Description", "Date", "Phone"])
        sheet.append([None, id_, f'{name}\n"é"', datetime(2025, 4, 3), 2075550116.0])
    book.save(tmp_path / "book")
    documents, account = read({}, ["book"])
    assert [(each.text, each.date) for each in documents] == [
        (f'{name}\n"é"\nPhone: 2075550116', "2025-04-03") for name in ("North", "South")
    ]
    assert [each.id for each in documents] == ["1", "1"]
    assert (account.left_out["sheet"], account.problems) == (1, [])


@pytest.mark.parametrize("content", [b"<oops", b"0" * 20_000_000], ids=["damaged", "bomb"])
def test_a_bad_workbook_is_refused(read, tmp_path, content):
    with zipfile.ZipFile(tmp_path / "a.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("[Content_Types].xml", content)
    documents, account = read({}, ["a.xlsx"])
    assert (documents, len(account.problems)) == ([], 1)


@pytest.mark.parametrize(
    "text",
    ["Call, text, or email\nme about the bike\n", "Description\r\nRed bike\r\n", "[SOLD] bike"],
)
def test_plain_text_is_one_document_as_it_stands(read, text):
    documents, _ = read({"a.txt": text})
    assert [(each.id, each.text) for each in documents] == [("1", text)]


def test_plain_text_by_line(read):
    documents, _ = read({"a.txt": "one\r\n\r\ntwo"}, format="lines")
    assert [each.text for each in documents] == ["one", "two"]


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("a.jsonl", "", "is empty"),
        ("a.jsonl", '{"blurb": "x"}', "--column text=KEY"),
        ("a.json", '[{"text": "x"}, ', "not valid JSON"),
        ("a.csv", "n,blurb\n1,x\n", "--column text=HEADER"),
        ("a.txt", "n,blurb\n1,x\n2,y\n", "--column text=HEADER"),
        ("a.xls", b"\xd0\xcf\x11\xe0\0\0", "Save it as .xlsx"),
        ("a.bin", bytes(range(256)), "no known format"),
        ("a.txt", "a" * 10_000_001, "more than 10,000,000"),
    ],
    ids=range(8),
)
def test_a_bad_file_is_named_and_the_next_is_read(read, name, content, words):
    documents, account = read({name: content, "good.txt": "fine"})
    (problem,) = account.problems
    assert str(problem).startswith(name) and words in str(problem)
    assert [each.text for each in documents] == ["fine"]


def test_a_folder_leaves_out_a_saved_pages_frames(read):
    files = {
        "in/Bike.html": "<p>Mine",
        "in/Bike_files/frame.html": "<p>Theirs",
        "in/case_files/a.txt": "Note",
        "in/site.css": "p { color: red }",
    }
    documents, account = read(files, ["in"])
    assert [each.text for each in documents] == ["Mine", "Note"]
    assert +account.left_out == {"page part": 1, "unrecognised file": 1}
