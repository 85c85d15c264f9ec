"""Random chats, written in each format and read back."""

import csv
import gzip
import io
import json
import random
from datetime import datetime, timedelta

import pytest

from tests.readers.helpers import read_all, said, saved, zipped

NAMES = ["Ann", "Jörg Roß", "林小禾", "سلمى", "+1 202-555-0142", "O'Neil, Bo", 'Kim "K" Lee']
PIECES = [*"ab Zé€😀,;|\t\"'\\<>[]-:\n\u2028\x85٣", ": ", " - ", "12/03/24", "9:05", "NA", "\n\n"]
ARABIC_DIGITS = str.maketrans("0123456789", "٠١٢٣٤٥٦٧٨٩")


def random_chat(rng):
    """The first day is past the 12th, which settles day and month."""
    moment = datetime(rng.randint(2012, 2030), rng.randint(1, 12), rng.randint(13, 28))
    chat = []
    for _ in range(rng.randint(1, 30)):
        text = "".join(rng.choices(PIECES, k=rng.randint(0, 12)))
        chat.append((rng.choice(NAMES), moment, f"{text}x"))
        moment += timedelta(minutes=rng.choice([0, 1, 59, 720, 40_000]))
    return chat


def spelled(template, moment):
    is_late = moment.hour >= 12
    text = template.format(
        t=moment,
        h=moment.hour % 12 or 12,
        p="ap"[is_late],
        ar="صم"[is_late],
        zh="上下"[is_late],
    )
    return text.translate(ARABIC_DIGITS) if "{ar}" in template else text


def as_whatsapp(rng, chat):
    template = rng.choice(
        [
            "{t.month}/{t.day}/{t:%y}, {h}:{t:%M}\u202f{p}m - ",
            "{t:%d.%m.%y, %H:%M} - ",
            "{t.day}/{t.month}/{t.year} {h}:{t:%M} {p}.\xa0m. - ",
            "{t:%Y-%m-%d}, {h}:{t:%M} {p}.m. - ",
            "{t.day}.{t.month}.{t.year} klo {t.hour}.{t:%M} - ",
            "{t:%d/%m/%y %H.%M} - ",
            "{t.day}\u200f/{t.month}\u200f/{t.year}، {h}:{t:%M} {ar} - ",
            "[{t:%d/%m/%Y, %H:%M:%S}] ",
            "[{t.year}/{t.month}/{t.day} {zh}午{h}:{t:%M:%S}] ",
            "{t.month}/{t.day}/{t:%y}, {h}:{t:%M:%S} {p}m: ",
        ]
    )
    end = rng.choice(["\n", "\r\n"])
    lines = (f"{spelled(template, moment)}{name}: {text}{end}" for name, moment, text in chat)
    return "".join(lines).encode()


def as_table(rng, chat):
    template = rng.choice(
        ["{t:%Y-%m-%dT%H:%M}", "{t:%d.%m.%Y %H:%M}", "{t:%m/%d/%y} {h}:{t:%M} {p}m"]
    )
    rows = [["Sender", "Timestamp", "Message"]]
    rows += [[name, spelled(template, moment), text] for name, moment, text in chat]
    columns = rng.sample(range(3), 3)
    stream = io.StringIO()
    quoting = rng.choice([csv.QUOTE_ALL, csv.QUOTE_MINIMAL])
    writer = csv.writer(stream, delimiter=rng.choice(",;\t|"), quoting=quoting)
    writer.writerows([["A title"], []] * rng.randint(0, 1))
    writer.writerows([row[at] for at in columns] for row in rows)
    return stream.getvalue().encode(rng.choice(["utf-8", "utf-8-sig", "utf-16"]))


def as_json_lines(rng, chat):
    rows = (
        {"conversation": "c", "author": name, "time": moment.isoformat(), "text": text}
        for name, moment, text in chat
    )
    return "\n".join(json.dumps(row, ensure_ascii=rng.random() < 0.5) for row in rows).encode()


WRITERS = [as_whatsapp, as_table, as_json_lines]
PACKINGS = [bytes, gzip.compress, lambda content: zipped({"folder/chat": content})]


@pytest.mark.parametrize("write", WRITERS)
def test_a_chat_reads_back(tmp_path, write):
    for seed in range(50):
        rng = random.Random(seed)
        chat = random_chat(rng)
        content = rng.choice(PACKINGS)(write(rng, chat))
        messages, account = read_all(saved(tmp_path, "chat", content))
        if account.problems and "--date-order dmy or --date-order ymd" in str(account.problems[0]):
            messages, account = read_all(tmp_path / "chat", date_order="dmy")  # As for 25.05.18.
        assert said(messages) == [(name, at.isoformat(), text) for name, at, text in chat], seed
        assert not account.problems, seed


@pytest.mark.parametrize("write", WRITERS)
def test_a_damaged_file_gives_messages_or_a_problem(tmp_path, write):
    for seed in range(50):
        rng = random.Random(seed)
        content = bytearray(rng.choice(PACKINGS)(write(rng, random_chat(rng))))
        for _ in range(rng.randint(1, 5)):
            content[rng.randrange(len(content))] = rng.randrange(256)
        kept = rng.choice([len(content), rng.randrange(len(content))])
        messages, account = read_all(saved(tmp_path, "chat", bytes(content[:kept])))
        assert messages or account.problems, seed
