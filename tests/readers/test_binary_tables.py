"""Chats as workbooks and as Parquet."""

import errno
import io
import re
import zipfile
from datetime import date, datetime, time

import openpyxl
import pyarrow
import pyarrow.parquet
import pytest
from openpyxl.xml.constants import SHARED_STRINGS

from redshank.errors import InputError, RedshankError
from redshank.readers import Reading
from redshank.readers.documents import DocumentReading
from tests.readers.helpers import read_all, saved


def test_a_workbook_equals_the_same_table_as_text(tmp_path):
    book, stream = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["Date", "Time", "User ID", "From", "Text"])
    book.active.append([date(2024, 3, 14), time(0, 0), 7, "Ann", "0042"])
    book.active.append([datetime(2024, 3, 14), time(9, 5), 8.0, "Ann", 42])
    book.create_sheet("Notes").append(["Made for the club"])
    book.save(stream)
    messages, account = read_all(saved(tmp_path, "book/chat.xlsx", stream.getvalue()))
    text = "Time,User ID,From,Text\n2024-03-14 00:00,7,Ann,0042\n2024-03-14 09:05,8,Ann,42\n"
    assert messages == read_all(saved(tmp_path, "text/chat.csv", text))[0]
    assert account.left_out == {"sheet": 1}


def test_text_stored_as_a_formula_is_read_and_a_real_formula_gives_its_result(tmp_path):
    book, stream = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["From", "Text"])
    for text in (
        "hello",
        "=) see you",
        "=-bring the nets",
        "=1+1",
        '=""',
        "bye",
        "=D nice",
        "=A1-A1",
    ):
        book.active.append(["Ann", text])
    book.save(stream)
    as_excel_saves = {
        "B4": '<c r="B4" t="e"><f>-bring the nets</f><v>#NAME?</v></c>',
        "B5": '<c r="B5"><f>1+1</f><v>2</v></c>',
        "B6": '<c r="B6" t="str"><f>""</f><v></v></c>',
        "B8": '<c r="B8"><f>D nice</f><v>0</v></c>',
        "B9": '<c r="B9"><f>A1-A1</f><v>0</v></c>',
    }
    path = tmp_path / "chat.xlsx"
    with zipfile.ZipFile(stream) as source, zipfile.ZipFile(path, "w") as archive:
        for name in source.namelist():
            xml = source.read(name).decode()
            for place, cell in as_excel_saves.items():
                xml = re.sub(f'<c r="{place}".*?</c>', cell, xml)
            archive.writestr(name, xml)
    texts = [message.text for message in read_all(path)[0]]
    assert texts == ["hello", "=) see you", "=-bring the nets", "2", "bye", "=D nice", "0"]


def parquet(**columns):
    stream = io.BytesIO()
    pyarrow.parquet.write_table(pyarrow.table(columns), stream, compression="zstd")
    return stream.getvalue()


def test_parquet_with_gaps_lists_and_odd_names(tmp_path):
    content = parquet(Writer=[7.0, None], text=["a\tb", "c"], line_labels=[["age", "gift"], []])
    path = saved(tmp_path, "chat", content)
    assert "--column author=" in read_all(path)[1].problems[0].remedy
    (first, second), _ = read_all(path, columns={"author": "writer"})
    assert (first.author_name, first.text, first.line_labels) == ("7", "a\tb", ("age", "gift"))
    assert (second.author_name, second.line_labels) == ("(no author)", ())


def test_a_table_that_unpacks_to_too_much_is_refused(tmp_path):
    repeated = pyarrow.DictionaryArray.from_arrays([0] * 5_000, ["x" * 500_000])
    saved(tmp_path, "bomb.parquet", parquet(author=["a"] * 5_000, text=repeated))
    with zipfile.ZipFile(tmp_path / "bomb.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("[Content_Types].xml", " " * 20_000_000)
    assert ["250 times" in each.problem for each in read_all(tmp_path)[1].problems] == [True] * 2


def part(lines, times=None):
    columns = {"conversation": ["c"] * len(lines), "author": ["a"] * len(lines), "text": lines}
    if times:
        columns["time"] = [f"2024-03-14T09:0{minute}:00Z" for minute in times]
    return parquet(**columns)


def test_a_conversation_goes_on_through_the_parts_of_a_parquet_dataset(tmp_path):
    saved(tmp_path, "chats/day=1/0.parquet", part(["hi", "ok"]))
    saved(tmp_path, "chats/day=2/0.parquet", part(["ok", "bye"]))
    saved(tmp_path, "chats/day=2/copy.parquet", part(["ok", "bye"]))
    saved(tmp_path, "others/0.parquet", part(["unrelated"]))
    messages, account = read_all(tmp_path)
    assert [m.text for m in messages if m.conversation == "c"] == ["hi", "ok", "ok", "bye"]
    assert (account.conversations, account.left_out["repeated file"]) == (2, 1)


def test_parts_that_overlap_give_each_message_once(tmp_path):
    saved(tmp_path, "0.parquet", part(["ok", "ok", "bye"], [2, 2, 3]))
    saved(tmp_path, "1.parquet", part(["hi", "ok", "ok"], [1, 2, 2]))
    assert [message.text for message in read_all(tmp_path)[0]] == ["hi", "ok", "ok", "bye"]


@pytest.mark.parametrize("kind", [pyarrow.binary(), pyarrow.binary(2)])
def test_ids_in_raw_bytes_stay_apart(tmp_path, kind):
    ids = pyarrow.array([b"\xff\x80", b"\xfe\x80", b"a\t", b"a ", b"ab"], kind)
    path = saved(tmp_path, "chat", parquet(conversation=ids, author=ids, text=[b"hi\xff"] * 5))
    messages, expected = read_all(path)[0], ["ff80", "fe80", "6109", "6120", "ab"]
    assert [message.conversation for message in messages] == expected
    assert len({message.author for message in messages}) == 5
    assert {message.text for message in messages} == {"hi\ufffd"}
    path = saved(tmp_path, "documents", parquet(id=ids, text=["a sofa"] * 5))
    assert [document.id for document in DocumentReading([path]).strictly()] == expected


@pytest.mark.parametrize("reading", [Reading, DocumentReading])
def test_a_parquet_column_named_twice_is_refused(tmp_path, reading):
    table = pyarrow.Table.from_arrays([pyarrow.array(["a"])] * 3, ["text", "author", "text"])
    pyarrow.parquet.write_table(table, tmp_path / "table")
    with pytest.raises(InputError, match='two columns named "text"'):
        list(reading([tmp_path / "table"]).strictly())


def test_a_full_temporary_folder_is_not_blamed_on_the_file(tmp_path, monkeypatch):
    def full():
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("tempfile.TemporaryFile", full)
    with pytest.raises(RedshankError, match="TMPDIR"):
        read_all(saved(tmp_path, "chat", part(["hi"])))


def test_a_parquet_row_with_no_conversation_joins_no_other_chat(tmp_path):
    keys, texts = ["c", None, " ", None, "d"], ["one", "two", "three", None, "five"]
    content = parquet(conversation=keys, author=["a"] * 5, text=texts)
    messages, account = read_all(saved(tmp_path, "chat", content))
    assert [(each.conversation, each.text) for each in messages] == [("c", "one"), ("d", "five")]
    assert [problem.place for problem in account.problems] == ["row 2", "row 3"]


def test_a_workbook_with_prefixes_shared_texts_and_rows_left_out(tmp_path):
    book, stream = openpyxl.Workbook(), io.BytesIO()
    book.save(stream)
    rows = (
        '<x:row r="2"><x:c t="inlineStr"><x:is><x:t>From</x:t></x:is></x:c><x:c/>'
        '<x:c t="str"><x:v>Text</x:v></x:c></x:row>'
        '<x:row r="5"><x:c r="A5"><x:v>7</x:v></x:c><x:c r="C5" t="s"><x:v>1</x:v></x:c></x:row>'
    )
    sheet = f'<x:worksheet xmlns:x="urn:x"><x:sheetData>{rows}</x:sheetData></x:worksheet>'
    texts = (
        "<sst><si><t>unused</t></si><si><r><t>東京</t></r><r><t> &amp; back</t></r>"
        "<rPh><t>トウキョウ</t></rPh></si></sst>"
    )
    listed = f'<Override PartName="/xl/texts.xml" ContentType="{SHARED_STRINGS}"/></Types>'
    for name, xml in (("whole", sheet), ("cut", sheet[:-30])):
        with zipfile.ZipFile(stream) as source, zipfile.ZipFile(tmp_path / name, "w") as archive:
            for part_ in source.namelist():
                content = source.read(part_).decode().replace("</Types>", listed)
                archive.writestr(part_, xml if "sheet1" in part_ else content)
            archive.writestr("xl/texts.xml", texts)
    [message], _ = read_all(tmp_path / "whole")
    assert (message.author_name, message.text) == ("7", "東京 & back")
    assert message.source_place == "Sheet, row 5"
    assert "not a workbook that can be read" in read_all(tmp_path / "cut")[1].problems[0].problem
