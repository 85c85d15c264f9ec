"""Generated phone extractions of two sizes: the time and peak memory of `convert`.

With `--scan` it is the analyst's whole task: a scan with a people file and a full report, which is
then opened, searched and printed in Chromium. The texts recur, so the network's work is cached.
"""

import argparse
import io
import json
import shutil
import sqlite3
import tempfile
import time
import zipfile
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from functools import partial
from itertools import count, islice
from pathlib import Path

import openpyxl
from openpyxl.xml.constants import SHARED_STRINGS

from benchmarks.convert import START, convert, talk
from benchmarks.scale import scan

CHATS = 100
RARE = "the marmalade is behind the kettle"
PLANTED = {
    100: "don't tell anyone that we talk",
    201: "are your parents at home right now?",
    300: RARE,
}
"""By message number. The first two are in one contact's two chats, and neither alerts alone."""
EVERYDAY = (
    "did you see the match last night",
    "yeah the second half was great, i could not believe that last goal",
    "it has been raining all day here",
    "that level took me ages",
    "my cat knocked the plant over again 🙈",
    "lol",
    "the new update is out on friday and they say that the maps are twice the size",
)
APPLE_EPOCH = 978_307_200

_SMS = """
CREATE TABLE handle (ROWID INTEGER PRIMARY KEY, id);
CREATE TABLE chat (ROWID INTEGER PRIMARY KEY, chat_identifier);
CREATE TABLE message (ROWID INTEGER PRIMARY KEY, guid, text, handle_id, date, is_from_me, service);
CREATE TABLE chat_message_join (chat_id INTEGER, message_id INTEGER);
"""
_MSGSTORE = """
CREATE TABLE jid (_id INTEGER PRIMARY KEY, raw_string);
CREATE TABLE chat (_id INTEGER PRIMARY KEY, jid_row_id);
CREATE TABLE message (_id INTEGER PRIMARY KEY, key_id, text_data, chat_row_id, timestamp, from_me);
INSERT INTO jid SELECT ROWID, substr(id, 2) || '@s.whatsapp.net' FROM sms.handle;
INSERT INTO chat SELECT ROWID, ROWID FROM sms.handle;
INSERT INTO message SELECT ROWID, guid, text, handle_id, date / 1000000 + 978307200000, is_from_me
FROM sms.message;
"""
_CHAT_STORAGE = """
CREATE TABLE ZWACHATSESSION (Z_PK INTEGER PRIMARY KEY, ZCONTACTJID);
CREATE TABLE ZWAMESSAGE (
    Z_PK INTEGER PRIMARY KEY, ZSTANZAID, ZTEXT, ZCHATSESSION, ZMESSAGEDATE, ZISFROMME
);
INSERT INTO ZWACHATSESSION SELECT ROWID, substr(id, 2) || '@s.whatsapp.net' FROM sms.handle;
INSERT INTO ZWAMESSAGE SELECT ROWID, guid, text, handle_id, date / 1000000000, is_from_me
FROM sms.message;
"""
_FIELD = '<field name="{}" type="String"><value type="String"><![CDATA[{}]]></value></field>\n'

Talk = Callable[[], Iterator[tuple[int, int, int, str]]]


def number_of(chat: int) -> str:
    return f"+120755501{chat:02}"


def recurring() -> Iterator[tuple[int, int, int, str]]:
    """As `talk`, but with so few texts that each batch has little for the network."""
    for number in count():
        person = 0 if number in PLANTED else number // CHATS
        text = PLANTED.get(number, EVERYDAY[number % len(EVERYDAY)])
        yield number, START + number * 20, person, text


def sms_db(path: Path, messages: int, said: Talk = talk) -> None:
    with closing(sqlite3.connect(path)) as database, database:
        database.executescript(_SMS)
        for table in ("handle", "chat"):
            people = ((chat, number_of(chat)) for chat in range(CHATS))
            database.executemany(f"INSERT INTO {table} VALUES (?, ?)", people)
        rows = (
            (n, f"guid-{n}", text, n % CHATS, (seconds - APPLE_EPOCH) * 10**9, person % 2)
            for n, seconds, person, text in islice(said(), messages)
        )
        database.executemany("INSERT INTO message VALUES (?, ?, ?, ?, ?, ?, 'iMessage')", rows)
        database.execute("INSERT INTO chat_message_join SELECT handle_id, ROWID FROM message")


def ufdr(path: Path, messages: int) -> None:
    said = talk()
    with (
        zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("report.xml", "w", force_zip64=True) as report,
    ):
        report.write(b'<project xmlns="http://pa.cellebrite.com/report/2.0"><decodedData>')
        for chat in range(CHATS):
            pieces = ['<model type="Chat"><multiModelField name="Messages">']
            for number, seconds, person, text in islice(said, messages // CHATS):
                pieces += (
                    f'<model type="InstantMessage" id="{number}">',
                    '<modelField name="From"><model type="Party">',
                    _FIELD.format("Identifier", number_of(chat) if person % 2 else "owner"),
                    _FIELD.format("IsPhoneOwner", not person % 2),
                    "</model></modelField>",
                    _FIELD.format("Body", text),
                    _FIELD.format("TimeStamp", datetime.fromtimestamp(seconds, UTC).isoformat()),
                    "</model>",
                )
            report.write("".join([*pieces, "</multiModelField></model>"]).encode())
        report.write(b"</decodedData></project>")


def whatsapp(script: str, path: Path, messages: int) -> None:
    sms_db(source := path.with_name("source"), messages)
    with closing(sqlite3.connect(path)) as database:
        database.execute("ATTACH ? AS sms", [str(source)])
        database.executescript(script)


def ileapp(path: Path, messages: int) -> None:
    with path.open("w", encoding="utf-8") as table:
        table.write("Message Timestamp\tMessage\tMessage Direction\tChat Contact ID\tChat ID\n")
        for number, seconds, person, text in islice(talk(), messages):
            chat, way = number % CHATS, ("Incoming", "Outgoing")[person % 2]
            when = datetime.fromtimestamp(seconds, UTC)
            table.write(f"{when}\t{text}\t{way}\t{number_of(chat)}\t{chat}\n")


def _cellebrite_rows(messages: int) -> Iterator[list[str]]:
    yield ["Chat #", "Source", "From", "Body", "Timestamp: Time", "Source file information"]
    for number, seconds, person, text in islice(talk(), messages):
        chat = number * CHATS // messages
        sender = f"{number_of(chat)} Player {chat}" if person % 2 else "+12075550199 Jo (owner)"
        when = f"{datetime.fromtimestamp(seconds, UTC):%m/%d/%Y %I:%M:%S %p}(UTC+0)"
        place = f"phone.zip/data/com.whatsapp/databases/msgstore.db : {number:#x} (Table: message)"
        yield [str(chat), "WhatsApp", sender, f"{text} {number}", when, place]


def cellebrite(path: Path, messages: int) -> None:
    """Written as XML, since openpyxl would take minutes. Each cell has a shared text."""
    book, empty = openpyxl.Workbook(), io.BytesIO()
    book.save(empty)
    sheet, texts = "xl/worksheets/sheet1.xml", "xl/sharedStrings.xml"
    with (
        zipfile.ZipFile(empty) as parts,
        zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
    ):
        listed = f'<Override PartName="/{texts}" ContentType="{SHARED_STRINGS}"/></Types>'
        for name in set(parts.namelist()) - {sheet, texts}:
            archive.writestr(name, parts.read(name).decode().replace("</Types>", listed))
        with archive.open(texts, "w") as xml:
            xml.write(b"<sst>")
            for row in _cellebrite_rows(messages):
                xml.write("".join(f"<si><t>{cell}</t></si>" for cell in row).encode())
            xml.write(b"</sst>")
        with archive.open(sheet, "w") as xml:
            xml.write(b"<worksheet><sheetData>")
            for n in range(messages + 1):
                cells = (
                    f'<c r="{column}{n + 1}" t="s"><v>{n * 6 + at}</v></c>'
                    for at, column in enumerate("ABCDEF")
                )
                xml.write(f'<row r="{n + 1}">{"".join(cells)}</row>'.encode())
            xml.write(b"</sheetData></worksheet>")


EXTRACTIONS = {
    "sms.db": sms_db,
    "msgstore.db": partial(whatsapp, _MSGSTORE),
    "ChatStorage.sqlite": partial(whatsapp, _CHAT_STORAGE),
    "phone.ufdr": ufdr,
    "cellebrite.xlsx": cellebrite,
    "ileapp.tsv": ileapp,
}


def scan_and_open(messages: int) -> float:
    """The scan's seconds of CPU. Each contact has two numbers, so every line is in a timeline."""
    with tempfile.TemporaryDirectory() as folder:
        path, people, report = (Path(folder, n) for n in ("sms.db", "people.csv", "report.html"))
        sms_db(path, messages, recurring)
        rows = (f"Contact {chat // 2},{number_of(chat)}\n" for chat in range(CHATS))
        people.write_text("".join(["person,account\nOwner,(account owner)\n", *rows]))
        cost = scan([path], "--by=account", f"--people={people}", f"--report={report}", "--full")
        results = map(json.loads, path.with_suffix(".out.jsonl").read_text("utf-8").splitlines())
        print(
            f"{messages:,} messages: {cost.processor_seconds:.1f} s of CPU,",
            f"{cost.megabytes:.0f} MB, a report of {report.stat().st_size / 1e6:.0f} MB, alerts on",
            [row["account"] for row in results if row["alert"]],
            flush=True,
        )
        browse(report)
    return cost.processor_seconds


def browse(report: Path) -> None:
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        quiet = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND"]
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=quiet)
        page = browser.new_page(offline=True)
        page.set_default_timeout(600_000)
        meter = page.context.new_cdp_session(page)
        meter.send("Performance.enable", {"timeDomain": "threadTicks"})

        def metric(name: str) -> float:
            metrics = meter.send("Performance.getMetrics")["metrics"]
            return float(next(each["value"] for each in metrics if each["name"] == name))

        @contextmanager
        def timed(task: str) -> Iterator[None]:
            start, used = time.perf_counter(), metric("TaskDuration")
            yield
            took, used = time.perf_counter() - start, metric("TaskDuration") - used
            heap = metric("JSHeapUsedSize") / 1e6
            print(
                f"  {task}: {took:.1f} s, {used:.1f} s of the page's CPU, {heap:.0f} MB", flush=True
            )

        with timed("open"):
            page.goto(report.as_uri())
        page.click("#by-conversation")
        for task, phrase in (("first search of all text", "marmalade"), ("next search", RARE)):
            with timed(task):
                page.fill("#search", phrase)
            if page.locator("#chats button").count() != 1:
                raise SystemExit("The search did not find the one chat.")
        with timed("open a timeline"):
            page.click("#by-pair")
        with timed("find in it"):
            page.get_by_label("Find in messages").fill(RARE)
        if page.locator("#transcript .message").count() != 1:
            raise SystemExit("The timeline did not have the one line.")
        with timed("print it"):
            pages = page.pdf().count(b"/Type /Page\n")
        print(f"  {pages:,} pages")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--messages", type=int, default=500_000, help="the larger size")
    parser.add_argument("--kind", choices=EXTRACTIONS, action="append", help="default: all")
    parser.add_argument("--scan", action="store_true", help="scan sms.db, and use its report")
    arguments = parser.parse_args()
    if arguments.scan:
        small, large = map(scan_and_open, (arguments.messages // 10, arguments.messages))
        print(f"Ratio of CPU: {large / small:.1f}")
        return
    for kind in arguments.kind or EXTRACTIONS:
        runs = []
        for messages in (arguments.messages // 10, arguments.messages):
            with tempfile.TemporaryDirectory() as folder:
                EXTRACTIONS[kind](path := Path(folder, kind), messages)
                runs.append(convert(path, messages))
            _, cpu, peak = runs[-1]
            print(f"{kind}, {messages:,} messages: {cpu:.1f} s of CPU, {peak:.0f} MB", flush=True)
        print(f"Ratio of CPU: {runs[1][1] / runs[0][1]:.1f}", flush=True)


if __name__ == "__main__":
    main()
