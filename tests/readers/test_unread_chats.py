"""A chat that was found and not read is a problem. Other files are only counted."""

import io
import json
import sqlite3
import tarfile

import pytest

from redshank.readers.mixed import MixedReading
from tests.readers.helpers import json_lines, read_all, saved, texts, zipped

LINES = [("Ines", "Is the ladder free?"), ("Kofi Osei", "Yes it is"), ("Ines", "Thanks a lot")]


def log(layout, top="", end=""):
    lines = (layout.format(who=who, text=text, m=f"0{n}") for n, (who, text) in enumerate(LINES))
    return top + "\n".join(lines) + "\n" + end


def database(statement):
    connection = sqlite3.connect(":memory:")
    connection.execute(statement)
    content = connection.serialize()
    connection.close()
    return content


def tarred():
    stream = io.BytesIO()
    with tarfile.open(fileobj=stream, mode="w") as archive:
        archive.addfile(tarfile.TarInfo("chat.txt"))
    return stream.getvalue()


LOGS = {
    "two lines": "Chat with Kofi\nSaved on: 03/15/2023, 10:00\n09:05\tInes\tHi\n15:20\tKofi\tYes\n",
    "LINE on a computer": log("09:{m} {who} {text}", "2023.03.14 Tuesday\n"),
    "KakaoTalk": log("2023년 3월 14일 오후 3:{m}, {who} : {text}"),
    "KakaoTalk in English": log("March 14, 2023 at 3:{m} PM, {who} : {text}"),
    "KakaoTalk on a computer": log("[{who}] [오후 3:{m}] {text}"),
    "Viber": log('14/03/2023,09:{m}:00,"{who}","+12075550116",{text}'),
    "Signal": log("From: {who}\nType: incoming\nSent: Tue, 14 Mar 2023 09:{m}:00\n\n{text}\n"),
    "IRC": log("[09:{m}] <{who}> {text}"),
    "IRC without times": log("<{who}> {text}"),
    "WeeChat": log("2023-03-14 09:{m}:00\t{who}\t{text}"),
    "Minecraft": log(
        "[09:{m}:00] [Server thread/INFO]: <{who}> {text}",
        "[09:00:00] [Server thread/INFO]: Preparing the area\n" * 200,
    ),
    "a game's channel": log("3/14 09:{m}:00.123  [Party] {who}: {text}"),
    "Skype": log("[09:{m}:00] {who} says: {text}"),
    "name first": log("{who} (9:{m} AM): {text}"),
    "Discord, copied": log("{who} — Today at 9:{m} AM\n{text}"),
    "Slack, copied": log("{who}  9:{m} AM\n{text}\nand more\n"),
    "Telegram, copied": log("{who}, [14.03.2023 09:{m}]\n{text}\n"),
    "WeChat": log("{who} 2023-03-14 09:{m}:00\n{text}\n"),
    "QQ": log("2023-03-14 09:{m}:00 {who}\n{text}\n"),
    "iMessage": log("Mar 14, 2023  9:{m}:00 AM\n{who}\n{text}\n"),
    "Zoom": log("09:{m}:00 From {who} to Everyone:\n\t{text}"),
    "dotted times": log("14.3.2023 9.{m} | {who} | {text}"),
    "Unix times": log("16787847{m} {who}: {text}"),
    "time last": log("{who}: {text} (9:{m})"),
    "long messages": log("[09:{m}] {who}: {text}" + "\nand so on" * 20) * 2,
    "a phone number": log("+1 207 555 0116 (09:{m}): {text}"),
    "a script": log("{who}: {text}") * 2,
}
FILLER = [{"Date": "2024-01-01 10:00:00", "Link": "https://example.com/v"}] * 2_000
SAID = [{"Date": "2024-03-14 09:05:00", "From": who, "Content": text} for who, text in LINES]
OTHERS = {
    "group/messages.json": {"messages": [{"creator": {"name": "Ines"}, "text": "Hi"}]},
    "renamed.json": [{"ID": 5, "Sent": "2023-03-14", "Contents": "Hi", "Author": "Ines"}],
    "tiktok.json": {"Activity": FILLER, "A": {"B": {"ChatHistory": {"With kofi:": SAID}}}},
    "direct.js": 'window.YTD.direct.part0 = [{"messageCreate": {"senderId": "1", "text": "Hi"}}]',
    "table.csv": log("{text},{who},2023-03-14 09:{m}", "Сообщение,Кто,Когда\n"),
    "report.xml": log("<item><from>{who}</from><body>{text}</body></item>", "<all>", "</all>"),
    "phone.ufdr": zipped({"report.xml": '<?xml version="1.0"?><model type="InstantMessage"/>'}),
    "page.html": log(
        "<div><b>{who}</b> <i>9:{m}</i><p>{text}</p></div>",
        f"<html><style>{'p {color: red} ' * 9_000}</style><body>",
    ),
    "rows.htm": log("<tr><td>9:{m}</td><td>{who}</td><td>{text}</td></tr>", "<html><table>"),
    "typed.docx": zipped(
        {"[Content_Types].xml": "", "word/document.xml": log("<w:p>[09:{m}] {who}: {text}</w:p>")}
    ),
    "typed.rtf": log("[09:{m}] {who}: {text}\\par", "{\\rtf1\\ansi "),
    "Chat with Kofi.pdf": b"%PDF-1.7\n",
    "3d0d7e5f": database("CREATE TABLE message (text, handle_id)"),
    "msgstore.db.crypt12": bytes(range(256)),
    "packed": b"7z\xbc\xaf\x27\x1c\0\4",
    "bundle.dat": tarred(),
}
STRAYS = {
    "README.md": "# Export\n\nMade on 2024-03-14 at 09:05.\n\nNote: photos are in media/.\n"
    + "Some words about the files.\n" * 9
    + log("    [09:{m}] {who}: {text}"),
    "LICENSE": "Files: a\nLicense: MIT\nuser, id, name\n" * 4,
    "about.txt": "Created: 2024-03-14 09:05\nModified: 2024-03-15 10:00\nSize: 12 MB\n",
    "hours.txt": "Monday: 9:00 - 17:00\nTuesday: 9:00 - 17:00\nWed 9:00-12:00\nSat 10:00 to 14:00",
    "prose.txt": "We met at 10:00 by the gate.\nThe bus left at 10:30, late.\nHome by 18:00.",
    "prices.txt": "Bike 12.50 each\nLamp 10.25 each\nNets 15.00 each\n",
    "app.log": log("2024-03-14 09:{m}:00 INFO server: started a worker"),
    "film.srt": log("1\n00:00:{m},000 --> 00:00:09,000\n{text}\n"),
    "logins.csv": log("2024-03-14 09:{m},192.0.2.1,ok", "When,Where,Outcome\n"),
    "style.css": "a {\ncolor: red;\ncolor: blue;\ncolor: green;\n}",
    "contacts.vcf": "BEGIN:VCARD\nFN:Ines\nEND:VCARD\n" * 3,
    "index.html": '<html><body><p class="cookie-message">We use cookies</p></body></html>',
    "settings.json": {"name": "Ines", "theme": {"text": "dark"}},
    "events.json": [{"time": "2024-03-14", "level": "info", "name": "app", "message": "started"}],
    "Thumbs.db": b"\xd0\xcf\x11\xe0\0\0\0\0",
    "cache.db": database("CREATE TABLE thumbnail (path, size)"),
    "leaflet.pdf": b"%PDF-1.7\n",
    "photo.jpg": b"\xff\xd8\xff",
}


def as_saved(content):
    return content if isinstance(content, str | bytes) else json.dumps(content)


def problems(tmp_path, name, content):
    saved(tmp_path, "good.jsonl", json_lines("hello"))
    saved(tmp_path, f"loose/{name}", content)
    saved(tmp_path, "outer.zip", zipped({"inner.zip": zipped({name: content})}))
    messages, account = read_all(tmp_path)
    assert texts(messages) == ["hello"]
    return [problem.file for problem in account.problems]


@pytest.mark.parametrize(("name", "encoding"), [("a.txt", "utf-8"), ("a", "utf-16")])
@pytest.mark.parametrize("kind", LOGS)
def test_a_log_is_a_problem(tmp_path, kind, name, encoding):
    assert len(problems(tmp_path, name, LOGS[kind].encode(encoding))) == 2


@pytest.mark.parametrize("name", OTHERS)
def test_a_chat_in_another_form_is_a_problem(tmp_path, name):
    found = problems(tmp_path, name, as_saved(OTHERS[name]))
    assert len(found) == 2 and all(name in file for file in found)


@pytest.mark.parametrize("name", STRAYS)
def test_other_files_are_only_counted(tmp_path, name):
    assert problems(tmp_path, name, as_saved(STRAYS[name])) == []


@pytest.mark.parametrize("kind", LOGS)
def test_link_takes_no_log_for_one_document(tmp_path, kind):
    saved(tmp_path, "a.txt", LOGS[kind])
    saved(tmp_path, "advert.txt", "Bike for sale\n" + STRAYS["hours.txt"])
    reading = MixedReading([tmp_path])
    assert [record.text[:4] for record, _ in reading] == ["Bike"]
    assert len(reading.problems) == 1
