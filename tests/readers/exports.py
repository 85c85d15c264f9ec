"""A chat written as each app exports it. Every writer gives {file name: content}."""

import csv
import io
import json
from datetime import UTC, datetime, timedelta, timezone
from typing import NamedTuple
from xml.sax.saxutils import escape, quoteattr

import openpyxl
import pyarrow
import pyarrow.parquet

START = datetime(2024, 3, 14, 10, tzinfo=UTC)


class Said(NamedTuple):
    id: int
    person: int
    name: str
    moment: datetime
    text: str

    @property
    def ms(self):
        return int(self.moment.timestamp()) * 1000


def talk(*lines, start=0):
    """From lines such as `Ann: hello`, a minute apart. A name's first letter is the person."""
    pairs = (line.split(": ", 1) for line in lines)
    return [
        Said(n + 1, ord(name[0]), name, START + timedelta(minutes=n), text)
        for n, (name, text) in enumerate(pairs, start)
    ]


def dumped(value, rng):
    return json.dumps(value, indent=rng.choice([None, 1]), ensure_ascii=rng.random() < 0.5)


def in_two(rng, items):
    cut = rng.randint(0, len(items))
    return [part for part in (items[:cut], items[cut:]) if part]


def telegram(rng, chat):
    def text(said):
        pieces = [{"type": "bold", "text": piece} for piece in in_two(rng, said.text)]
        return rng.choice([said.text, [*pieces, ""]])

    messages = [
        {"id": each.id, "type": "message", "date_unixtime": str(each.ms // 1000)}
        | {"from": each.name, "from_id": f"user{each.person}", "text": text(each)}
        for each in chat
    ]
    one = {"name": "Crew", "type": "private_group", "id": 5, "messages": messages}
    whole = {"about": "", "chats": {"list": []}, "left_chats": {"list": [one]}}
    return {"result.json": dumped(rng.choice([one, whole]), rng)}


def zoned(rng, moment):
    return moment.astimezone(timezone(timedelta(hours=rng.randint(-9, 9)))).isoformat()


def discord(rng, chat):
    messages = [
        {"id": str(each.id), "type": "Default", "timestamp": zoned(rng, each.moment)}
        | {"content": each.text, "author": {"id": str(each.person), "nickname": each.name}}
        for each in chat[:: rng.choice([1, -1])]
    ]
    about = {"guild": {"id": "1"}, "channel": {"id": "2", "name": "crew"}}
    return {
        f"crew [part {n}].json": dumped({**about, "messages": part}, rng)
        for n, part in enumerate(in_two(rng, messages))
    }


def discord_csv(rng, chat):
    files = {}
    for n, part in enumerate(in_two(rng, chat)):
        stream = io.StringIO()
        stream.write("AuthorID,Author,Date,Content,Attachments,Reactions\r\n")
        rows = ([s.person, s.name, zoned(rng, s.moment), s.text, "", ""] for s in part)
        csv.writer(stream, quoting=csv.QUOTE_ALL).writerows(rows)
        files["crew [part 2].csv" if n else "crew.csv"] = stream.getvalue()
    return files


def instagram(rng, chat):
    def garbled(text):
        return text.encode().decode("latin-1")

    messages = [
        {"sender_name": garbled(each.name), "timestamp_ms": each.ms, "content": garbled(each.text)}
        for each in reversed(chat)
    ]
    about = {"participants": [{"name": "A"}, {"name": "B"}], "thread_path": "inbox/crew_1"}
    return {
        f"messages/inbox/crew_1/message_{n}.json": json.dumps({**about, "messages": part})
        for n, part in enumerate(in_two(rng, messages), 1)
    }


def messenger(rng, chat):
    messages = [{"senderName": s.name, "text": s.text, "timestamp": s.ms} for s in chat]
    about = {"participants": ["A", "B"], "threadName": "Crew_1"}
    return {"Crew_1.json": dumped({**about, "messages": messages}, rng)}


def slack(rng, chat):
    days = {}
    for each in chat:
        row = {"type": "message", "user": f"U{each.person}", "text": escape(each.text)}
        row["ts"] = f"{each.ms // 1000}.{each.id:06}"
        section = {"type": "rich_text_section", "elements": [{"type": "text", "text": each.text}]}
        row["blocks"] = [{"type": "rich_text", "elements": [section]}]
        days.setdefault(f"crew/{each.moment:%Y-%m-%d}.json", []).append(row)
    days["users.json"] = [{"id": f"U{s.person}", "profile": {"real_name": s.name}} for s in chat]
    days["channels.json"] = [{"id": "C1", "name": "crew"}]
    return {name: dumped(rows, rng) for name, rows in days.items()}


def snapchat(rng, chat):
    rows = [
        {"From": s.name, "Media Type": "TEXT", "Created": f"{s.moment:%Y-%m-%d %H:%M:%S} UTC"}
        | {"Content": s.text, "Created(microseconds)": s.ms}
        for s in reversed(chat)
    ]
    return {"json/chat_history.json": dumped({"crew": rows}, rng)}


def matrix(rng, chat):
    events = []
    for each in chat:
        sender = f"@p{each.person}:example.org"
        about = {"sender": sender, "origin_server_ts": each.ms, "room_id": "!crew:example.org"}
        events += [
            {**about, "type": "m.room.member", "state_key": sender}
            | {"content": {"displayname": each.name}},
            {**about, "type": "m.room.message", "event_id": f"${each.id}"}
            | {"content": {"msgtype": "m.text", "body": each.text}},
        ]
    return {"export.json": dumped({"room_name": "Crew", "messages": events}, rng)}


def sms(rng, chat):
    """An SMS names no group, so everyone writes from one number."""

    def halves(text):
        units = memoryview(quoteattr(text).encode("utf-16-le")).cast("H")
        return "".join(chr(unit) if unit < 128 else f"&#{unit};" for unit in units)

    rows = []
    for each in chat:
        address = rng.choice(["+12025550142", "(202) 555-0142"]) if rows else "+1 202-555-0142"
        about = f'address="{address}" date="{each.ms}" contact_name={quoteattr(each.name)}'
        part = f'<parts><part ct="text/plain" text={halves(each.text)}/></parts>'
        plain = f'<sms {about} type="1" body={halves(each.text)}/>'
        rows.append(rng.choice([plain, f'<mms {about} msg_box="1">{part}</mms>']))
    return {"sms.xml": f"<?xml version='1.0' ?>\n<smses>{''.join(rows)}</smses>"}


def convokit(rng, chat):
    keys = rng.choice([("conversation_id", "speaker"), ("root", "user")])
    rows = [
        {"id": str(s.id), keys[0]: "c", keys[1]: s.name, "text": s.text, "timestamp": s.ms // 1000}
        for s in chat
    ]
    lines = "".join(json.dumps(row) + "\n" for row in rows)
    return rng.choice([{"utterances.jsonl": lines}, {"utterances.json": dumped(rows, rng)}])


def xlsx(rng, chat):
    book, stream = openpyxl.Workbook(), io.BytesIO()
    for row in [["A title"], []] * rng.randint(0, 1) + [["Sent At", "Sender", "Message"]]:
        book.active.append(row)
    for each in chat:
        book.active.append([each.moment.replace(tzinfo=None), each.name, each.text])
    book.save(stream)
    return {"crew.xlsx": stream.getvalue()}


def parquet(rng, chat):
    kind = pyarrow.timestamp(rng.choice(["ms", "ns"]), rng.choice([None, "Asia/Tokyo"]))
    columns = {
        "time": pyarrow.array([each.moment for each in chat], kind),
        "sender": pyarrow.array([each.name for each in chat]).dictionary_encode(),
        "text": [each.text for each in chat],
        "image": [b"\xff\xd8"] * len(chat),
    }
    stream = io.BytesIO()
    pyarrow.parquet.write_table(pyarrow.table(columns), stream, row_group_size=7)
    return {"crew.parquet": stream.getvalue()}


def whatsapp(rng, chat):
    lines = (f"{each.moment:%d/%m/%Y, %H:%M} - {each.name}: {each.text}\n" for each in chat)
    return {"WhatsApp Chat with Crew.txt": "".join(lines)}


WRITERS = [
    *(telegram, discord, discord_csv, instagram, messenger, slack, snapchat, matrix, sms),
    *(convokit, xlsx, parquet, whatsapp),
]
