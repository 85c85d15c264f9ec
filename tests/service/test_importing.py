"""`import` keeps every line once, whatever numbers its files give them."""

import json
import random
from functools import partial
from itertools import permutations, product

import pytest

from redshank import Message
from redshank.service.store import schema
from tests.chat.talk import EVERYDAY, EXPOSURE, FIVE
from tests.service.site import erase, expire, run, sqlite_only

TALK = [("ab"[n % 2], f"{EVERYDAY[n % len(EVERYDAY)]} {n}", n) for n in range(30)]


def table(path, lines, *, ids=1, timed=False, named=True):
    """`ids` is the first row's number, or None for a table without any."""
    rows = [
        {
            **({} if ids is None else {"id": number}),
            **({"conversation": "room"} if named else {}),
            **({"time": f"2026-03-14 16:{minute:02}:00"} if timed else {}),
            "author": author,
            "text": text,
        }
        for number, (author, text, minute) in enumerate(lines, ids or 0)
    ]
    path.parent.mkdir(exist_ok=True)
    path.write_text(
        "".join(",".join(map(str, r)) + "\n" for r in (rows[0], *map(dict.values, rows)))
    )
    return path


def telegram(path, lines, first_id, name="Team"):
    messages = [
        {
            "id": number,
            "type": "message",
            "date_unixtime": str(1_773_600_000 + 60 * minute),
            "from": author,
            "from_id": f"user{ord(author)}",
            "text": text,
        }
        for number, (author, text, minute) in enumerate(lines, first_id)
    ]
    path.write_text(
        json.dumps({"name": name, "type": "private_group", "id": 5, "messages": messages})
    )
    return path


def whatsapp(path, lines):
    path.parent.mkdir(exist_ok=True)
    path.write_text("".join(f"14/03/2026, 16:{at:02} - {who}: {text}\n" for who, text, at in lines))
    return path


def load(site, *files):
    """The number of new lines."""
    before = len(site.rows(schema.messages))
    result = run("import", *files, "--db", site.db)
    assert result.exit_code == 0, result.stderr
    return len(site.rows(schema.messages)) - before


def assert_as_converted(site, *files):
    converted = [json.loads(line) for line in run("convert", *files).stdout.splitlines()]
    rows = site.rows(schema.messages)
    assert sorted(row.text for row in rows) == sorted(one["text"] for one in converted)
    assert len({row.conversation_id for row in rows}) == len({m["conversation"] for m in converted})
    assert len({row.author for row in rows}) == len({one["author"] for one in converted})


@pytest.mark.parametrize("ids", [1, None])
def test_two_days_with_the_same_row_numbers_are_both_kept(site, tmp_path, ids):
    tuesday = [("a", FIVE[n // 2 - 1], n) if n in range(2, 12, 2) else TALK[n] for n in range(20)]
    files = (
        table(tmp_path / "mon.csv", TALK[:20], ids=ids),
        table(tmp_path / "tue.csv", tuesday, ids=ids),
    )
    assert [load(site, file) for file in files * 2] == [20, 20, 0, 0]
    assert load(site, *files) == load(site, *reversed(files)) == 0
    site.score()
    assert [(one["conversation"], one["author"]) for one in site.alerts()] == [("room", "a")]
    assert not any(row.edits for row in site.rows(schema.messages))
    for size, new in [(21, 1), (21, 0), (23, 2)]:
        assert load(site, table(tmp_path / "mon.csv", TALK[:size], ids=ids)) == new


@sqlite_only
def test_files_that_came_together_are_known_one_by_one(site, tmp_path):
    files = table(tmp_path / "mon.csv", TALK[:9]), table(tmp_path / "tue.csv", TALK[9:])
    assert [load(site, *files), *(load(site, file) for file in files)] == [30, 0, 0]


@sqlite_only
@pytest.mark.parametrize("named", [True, False])
@pytest.mark.parametrize("timed", [True, False])
@pytest.mark.parametrize("ids", ["none", "kept", "renumbered"])
def test_overlapping_tables_double_nothing(site, tmp_path, ids, timed, named):
    held = set()
    for start, end in [(8, 14), (8, 14), (8, 18), (14, 24), (2, 12), (9, 13), (0, 30), (14, 24)]:
        first = {"none": None, "kept": start + 1, "renumbered": 1}[ids]
        file = table(tmp_path / "chat.csv", TALK[start:end], ids=first, timed=timed, named=named)
        assert load(site, file) == len(set(range(start, end)) - held), (start, end)
        held.update(range(start, end))
    rows = site.rows(schema.messages)
    assert len({(row.conversation_id, row.author) for row in rows}) == 2


@sqlite_only
def test_a_growing_flood_of_one_line_is_counted_rightly(site, tmp_path):
    sizes = [40, 40, 70, 70, 100]
    added = [load(site, table(tmp_path / "flood.csv", TALK[:1] * size, ids=None)) for size in sizes]
    assert added == [40, 0, 30, 0, 30]


@sqlite_only
def test_the_same_words_under_later_ids_were_said_again(site, tmp_path):
    assert load(site, table(tmp_path / "mon.csv", TALK[:5])) == 5
    assert load(site, table(tmp_path / "tue.csv", TALK[:5], ids=6)) == 5
    assert load(site, table(tmp_path / "wed.csv", [TALK[4], TALK[9]], ids=None)) == 2


@pytest.mark.parametrize("imports", [[[0], [1]], [[1], [0]], [[0, 1]]])
def test_two_phones_number_one_chat_differently(site, tmp_path, imports):
    files = (
        telegram(tmp_path / "1.json", TALK[:4], 100),
        telegram(tmp_path / "2.json", TALK[:6], 98),
    )
    for some in [*imports, [0], [1], [1, 0]]:
        load(site, *(files[n] for n in some))
    assert_as_converted(site, *files)


@sqlite_only
def test_a_renamed_group_is_known_by_its_id_without_any_shared_line(site, tmp_path):
    files = (
        telegram(tmp_path / "1.json", TALK[:4], 1),
        telegram(tmp_path / "2.json", TALK[9:], 1, "New"),
    )
    assert [load(site, file) for file in files] == [4, 21]
    assert_as_converted(site, *files)


@sqlite_only
@pytest.mark.parametrize("order", list(permutations(range(3)))[:3])
def test_whatsapp_from_two_phones_and_again_later_is_one_chat(site, tmp_path, order):
    rng = random.Random(0)
    talk = [
        (rng.choice(["Ann", "Bo"]), rng.choice(["ok", "ok", *EVERYDAY]), n // 3) for n in range(60)
    ]
    files = [
        whatsapp(tmp_path / "WhatsApp Chat with Bo.txt", talk[:30]),
        whatsapp(tmp_path / "WhatsApp Chat with Ann.txt", talk[12:45]),
        whatsapp(tmp_path / "later" / "WhatsApp Chat with Bo.txt", talk),
    ]
    for number in order * 2:
        load(site, files[number])
    assert_as_converted(site, *files)
    assert len(site.rows(schema.conversations)[0].sources) == 3


@sqlite_only
def test_one_persons_same_words_to_two_people_are_two_chats(site, tmp_path):
    opening = [("Rowan", text, minute) for minute, text in enumerate(EVERYDAY[:4])]
    files = [
        whatsapp(
            tmp_path / f"WhatsApp Chat with {name}.txt", [*opening, *[(name, "hi", 9)] * replies]
        )
        for name, replies in [("Ann", 1), ("Bo", 1), ("Cy", 0), ("Di", 0)]
    ]
    assert [load(site, file) for file in files] == [5, 5, 4, 4]
    assert len(site.rows(schema.conversations)) == 4


@pytest.mark.parametrize("kind", ["table", "telegram", "whatsapp"])
def test_an_export_with_an_edited_line_keeps_both_wordings(site, tmp_path, kind):
    def export(lines, first_id):
        return {
            "table": lambda: table(tmp_path / "chat.csv", lines, timed=True),
            "telegram": lambda: telegram(tmp_path / "chat.json", lines, first_id),
            "whatsapp": lambda: whatsapp(tmp_path / "chat.txt", lines),
        }[kind]()

    edited = [*TALK[:4], ("a", EXPOSURE, 4), *TALK[5:9]]
    versions = [(TALK[:8], 1), (edited, 50), (TALK[:8], 1), (edited, 50)]
    assert [load(site, export(*version)) for version in versions] == [8, 2, 0, 0]
    rows = site.rows(schema.messages)
    assert (rows[4].text, rows[8].text, rows[8].edits) == (TALK[4][1], EXPOSURE, 5)
    site.score()
    assert [(one["author"], one["urgent"]) for one in site.alerts()] == [(rows[4].author, True)]


@pytest.mark.parametrize("timed", [True, False])
def test_expired_and_erased_lines_do_not_come_back_with_a_later_export(site, tmp_path, timed):
    load(site, table(tmp_path / "chat.csv", TALK[:8], timed=timed))
    site.score()
    assert erase(site, "--author", "b").exit_code == 0
    expire(site, 200)
    assert load(site, table(tmp_path / "chat.csv", TALK[:9], timed=timed)) == 1


@sqlite_only
def test_a_table_and_the_api_know_each_others_very_lines(site, tmp_path):
    sent = [Message("room", who, text, id=str(n + 1)) for who, text, n in TALK]
    site.send(sent[:4])
    assert load(site, table(tmp_path / "chat.csv", TALK[:8])) == 4
    site.send([*sent[:9], Message("room", "a", "other words", id="7")])
    assert [row.edits for row in site.rows(schema.messages)] == [None] * 10


def message_lines(path, lines):
    path.parent.mkdir(exist_ok=True)
    rows = ({"conversation": "room", "author": who, "text": text} for who, text, _ in lines)
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


@sqlite_only
@pytest.mark.parametrize("way", ["several", "one", "folder"])
@pytest.mark.parametrize(
    ("spans", "writers"),
    [
        *product(
            [[(0, 9), (9, 20), (20, 30)], [(0, 9), (0, 20), (14, 30)]],
            [
                [table] * 3,
                [partial(table, ids=None)] * 3,
                [partial(table, timed=True)] * 3,
                [message_lines] * 3,
                [message_lines, table, partial(table, ids=None)],
            ],
        ),
        ([(0, 9), (0, 20), (14, 30)], [partial(table, named=False)] * 3),
    ],
)
def test_files_give_one_chat_however_they_are_named_to_import(site, tmp_path, way, spans, writers):
    folder = tmp_path / "exports"
    folder.mkdir()
    files = [
        write(folder / str(n) / f"chat.{'jsonl' if write is message_lines else 'csv'}", TALK[a:b])
        for n, (write, (a, b)) in enumerate(zip(writers, spans, strict=True))
    ]
    for some in {"several": [[file] for file in files], "one": [files], "folder": [[folder]]}[way]:
        load(site, *some)
    assert [row.text for row in site.rows(schema.messages)] == [text for _, text, _ in TALK]
    [chat] = site.rows(schema.conversations)
    assert len(chat.sources) == 3
    assert load(site, folder) == 0
    assert erase(site, "--conversation", chat.key).exit_code == 0
    assert site.rows(schema.messages) == []


@pytest.mark.parametrize("timed", [True, False])
def test_an_erased_row_does_not_come_back_as_an_earlier_wording(site, tmp_path, timed):
    load(site, table(tmp_path / "chat.csv", [("a", "hi", 1), ("z", "dingo", 2)], timed=timed))
    author = site.rows(schema.messages)[1].author
    assert erase(site, "--author", author).exit_code == 0
    site.send([Message("room", author, "galah", id="2", earlier=("dingo",))])
    assert [(row.text, row.earlier) for row in site.rows(schema.messages)[2:]] == [("galah", None)]
