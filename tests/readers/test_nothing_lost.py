"""Words that could be lost, or given to the wrong person, without anyone being told."""

import base64
import io
import json

import openpyxl
import pytest

from redshank.readers.chats.drafts import NO_AUTHOR
from redshank.readers.chats.slack_text import words_of
from redshank.readers.documents.numbers import contact_value
from tests.readers.helpers import read_all, saved, zipped

CHAT = "14/03/2024, 21:01 - Ann: hi\n14/03/2024, 21:02 - Bo: hello\n"
TURNS = [("Ann", "are you there"), ("Bo", "yes i am"), ("Ann", "see you soon"), ("Bo", "bye now")]


def names(messages):
    return {each.text: each.author_name for each in messages}


@pytest.mark.parametrize(
    "stamp", ["14 Mar, 21:05", "14/03/2024", "14/03/2024, 9 PM", "Gestern, 21:05", "14 March 2024"]
)
def test_an_unknown_whatsapp_header_is_refused(tmp_path, stamp):
    messages, account = read_all(saved(tmp_path, "a.txt", f"{CHAT}{stamp} - Cy: psst\n"))
    assert names(messages) == {"hi": "Ann", "hello": "Bo", f"{stamp} - Cy: psst": NO_AUTHOR}
    assert [each.place for each in account.problems] == ["line 3"]


@pytest.mark.parametrize("layout", ["14/03/2024, {} - {}\n", "[14/03/2024, {}:00] {}\n"])
@pytest.mark.parametrize(
    "later",
    [
        [("21:04", "Cy: psst"), ("21:07", "Bo: what")],
        [("16:10", "Bo: good"), ("16:11", "Ann: yes"), ("16:12", "Cy: psst")],
    ],
)
def test_a_late_newcomer_or_a_clock_put_back_is_no_paste(tmp_path, layout, later):
    turns = [("21:01", "Ann: hi"), ("21:02", "Bo: hello"), ("21:06", "Ann: landed"), *later]
    messages, _ = read_all(saved(tmp_path, "a.txt", "".join(layout.format(*t) for t in turns)))
    assert names(messages)["psst"] == "Cy"


@pytest.mark.parametrize("is_packed", [False, True])
def test_a_card_that_was_read_is_not_left_out(tmp_path, is_packed):
    card = "BEGIN:VCARD\nFN:Cy\nTEL:+12075550116\nEND:VCARD\n"
    chat = f"{CHAT}14/03/2024, 21:03 - Bo: Cy.vcf (file attached)\n"
    files = {"a.txt": chat, "Cy.vcf": card, "Di.vcf": card.replace("Cy", "Di")}
    for name, content in ({"a.zip": zipped(files)} if is_packed else files).items():
        saved(tmp_path, name, content)
    messages, account = read_all(tmp_path)
    assert "+12075550116" in messages[-1].text
    assert account.left_out == {"unrecognised file": 1}


@pytest.mark.parametrize(
    ("row", "sender"),
    [
        ({"attachments": [{"text": "psst", "author_subname": "cy"}]}, "cy"),
        ({"attachments": [{"author_name": "cy", "files": [{"preview": "psst"}]}]}, "cy"),
        ({"attachments": [{"author_name": "cy", "attachments": [{"text": "psst"}]}]}, "cy"),
        ({"file": {"initial_comment": {"user": "U3", "comment": "psst"}}}, "U3"),
    ],
)
def test_slack_passes_on_what_is_nested(row, sender):
    text, extras = words_of({"user": "U1", "text": "look", **row})
    assert (text, extras) == ("look\n> psst", {"quoted_from": sender})


def log(layout):
    return "".join(layout.format(at, *turn) + "\n" for at, turn in enumerate(TURNS))


UNREAD = {
    "game.log": log("2024-03-01 21:0{}:00 INFO {}: {}"),
    "latest.log": log("[21:0{}:01] [Server thread/INFO]: {} whispers to you: {}"),
    "spaces.txt": log("{1} 21:0{0} {2}"),
    "eastern.txt": log("2024年3月1日 21时0{}分 {}\n{}"),
    "rows.json": json.dumps([["2024-03-01 21:00", *turn] for turn in TURNS]),
    "es.json": json.dumps([{"autor": name, "mensaje": text} for name, text in TURNS]),
    "a.eml": "Content-Transfer-Encoding: base64\n\n"
    + base64.encodebytes(log("[21:0{}] {}: {}").encode()).decode(),
    "a.vmg": "BEGIN:VMSG\nEND:VMSG\n",
}


@pytest.mark.parametrize("name", UNREAD)
def test_a_chat_in_a_folder_is_refused(tmp_path, name):
    saved(tmp_path, "a.txt", CHAT)
    saved(tmp_path, name, UNREAD[name])
    saved(tmp_path, "server.log", log("2024-03-01 21:0{}:00 INFO Pool: connection opened"))
    assert [each.file for each in read_all(tmp_path)[1].problems] == [str(tmp_path / name)]


@pytest.mark.parametrize("header", [[], [("Writer", "What was said")]])
def test_a_chat_sheet_with_no_times_is_a_problem(tmp_path, header):
    book, stream = openpyxl.Workbook(), io.BytesIO()
    notes = [("Case", "the first one"), ("Source", "a phone of theirs"), ("Status", "still open")]
    for rows in ([("author", "text"), *TURNS], [*header, *TURNS], notes):
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(stream)
    messages, account = read_all(saved(tmp_path, "a.xlsx", stream.getvalue()))
    assert (len(messages), len(account.problems)) == (4, 1)


@pytest.mark.parametrize("between", ["; ", ",", " / ", "\n"])
def test_listed_float_phones(between):
    cell = between.join(["2075550150.0", "2.075550151E9", "45.0"])
    assert contact_value(cell, pytest.fail) == between.join(["2075550150", "2075550151", "45.0"])
