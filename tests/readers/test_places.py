import json

import pytest

import redshank

TEXTS = ("ladder free?", "yes", "thanks")
TELEGRAM = {
    "name": "Shed",
    "type": "personal_chat",
    "id": 1,
    "messages": [
        {"id": n, "type": "message", "date": f"2023-03-14T09:0{n}:00", "from": "Ines", "text": text}
        for n, text in enumerate(TEXTS)
    ],
}
SMS = "".join(
    f'<sms address="+12075550116" date="167878470{n}000" type="1" body="{text}"/>'
    for n, text in enumerate(TEXTS)
)
WHATSAPP = "".join(
    f"3/{day}/24, 8:10 PM - Ines: {text}\n" for day, text in zip((9, 13, 16), TEXTS, strict=True)
)
ONE_UNDATED = "sender,time,text\nInes,2024-03-09 20:10,hi\nKofi,,yes\nInes,2024-03-16 20:10,ok\n"


@pytest.mark.parametrize(
    ("name", "content"),
    [("result.json", json.dumps(TELEGRAM)), ("sms.xml", f'<smses count="3">{SMS}</smses>')],
)
def test_records_on_one_line_each_have_a_place(tmp_path, name, content):
    (path := tmp_path / name).write_text(content, encoding="utf-8")
    places = [message.source_place for message in redshank.read(path)]
    assert places == ["line 1, record 1", "line 1, record 2", "line 1, record 3"]


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(("name", "content"), [("a.txt", WHATSAPP), ("a.csv", ONE_UNDATED)])
def test_a_zone_changes_times_and_no_key(tmp_path, name, content):
    (path := tmp_path / name).write_text(content, encoding="utf-8")
    plain, zoned = (list(redshank.read(path, timezone=zone)) for zone in (None, "America/New_York"))
    assert [(m.conversation, m.author) for m in plain] == [
        (m.conversation, m.author) for m in zoned
    ]
    assert (zoned[0].time, zoned[-1].time) == ("2024-03-10T01:10:00Z", "2024-03-17T00:10:00Z")
