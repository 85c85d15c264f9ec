"""The quick ways, which take many rows at once, give what the careful ones do."""

import random
import re
from datetime import datetime, timedelta

import pytest

from redshank.cli.convert import _line_maker
from redshank.output import json_line
from redshank.readers import Reading, dates, decoding, spool
from redshank.readers.chats import runs, store, whatsapp_lines
from redshank.readers.moments import Days, settled
from redshank.records import Message
from tests.readers.helpers import saved

TEXTS = ["hi", "a: b", "two\nlines", "<Media omitted>", " ", "👍", "a.jpg (file attached)\nshed"]
LINES = ["[{:%d/%m/%Y, %H:%M:%S}] {}: {}\r\n", "{:%m/%d/%y, %I:%M %p} - {}: {}\n"]
ROWS = ['{:%Y-%m-%dT%H:%M:%SZ},{},"{}",c{}\n', '{:%d.%m.%Y %H:%M},{},"{}",c{}\n', ',{1},"{2}",c\n']


def everything(path):
    reading, seen = Reading([path]), []
    reading.on_gap = seen.append
    for message, _ in reading:
        seen.append((message, message.source_place))
    return seen, str(reading.account), reading.account.notices


@pytest.mark.parametrize("seed", range(10))
def test_lots_equal_single_rows(tmp_path, monkeypatch, seed):
    rng, layout = random.Random(seed), [*LINES, *ROWS][seed % 5]
    lines = ["time,sender,text,chat\n"] * (layout in ROWS)
    for number in range(150):
        at = datetime(2024, 3, 13) + timedelta(seconds=number * 900 + rng.randrange(3_000))
        author = rng.choice(["Ann", "~ Bo", "Re:Zero"])
        lines.append(layout.format(at, author, rng.choice(TEXTS), rng.randrange(3)))
    path = saved(tmp_path, "chat", "".join(lines))
    monkeypatch.setattr(spool, "_BLOCK", 200 + 100 * seed)
    monkeypatch.setattr(decoding, "CHUNK", 400)
    quick = everything(path)
    monkeypatch.setattr(whatsapp_lines, "_PLAIN", re.compile("(?!)"))
    monkeypatch.setattr(store.Store, "add_many", lambda *_: False)
    monkeypatch.setattr(runs.Runs, "are_nearly_sorted", False)
    assert len(quick[0]) > 100 and everything(path) == quick


def test_a_columns_moments_equal_its_stamps():
    rng, days = random.Random(0), Days()
    for _ in range(2_000):
        day = rng.choice("./-").join(rng.choices(["3", "03", "12", "14", "99", "2024"], k=3))
        day = rng.choice([day, day, "2024-03-14", ""])
        clock = f"{rng.choice(['0', '9', '09', '12', '13', '24'])}:{rng.choice(['05', '05:59'])}"
        clock += rng.choice(["", "", " PM", "am", "Z", "-04:00"])
        cells = rng.choice([("", f"{day}{rng.choice(' T')}{clock}"), (day, clock), (day, "")])
        [(number, *rest)] = days.moments(*([cell] for cell in cells))
        stamp = dates.stamp_from_parts(*cells)
        for order in ("dmy", "mdy", "ymd"):
            careful = (stamp.microseconds(order), stamp.iso(order)) if stamp else (None, None)
            assert settled(days.dated(number, order), *rest)[:2] == careful, cells


@pytest.mark.parametrize("text", ["café 👍", 'a\n\t"\\\b\f', "\x00\x7f\x85\u2028\u202e", "\ud83d"])
def test_convert_prints_what_any_command_would(text):
    message = Message("c", "a", text, earlier=(text, "b"), deleted=False, source_place="line 1")
    assert _line_maker()(message, None) == json_line(message.to_dict())
    traced = message.to_dict() | {"source": {"place": None}}
    assert _line_maker()(message, {"place": None}) == json_line(traced)
