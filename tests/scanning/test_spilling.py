from contextlib import closing
from dataclasses import replace

import pytest

from redshank import Monitor
from redshank.chat.model import read_signs
from redshank.output import json_line
from redshank.records import Source
from redshank.report.terminal import scan as table
from redshank.scanning import ranking, spilling
from redshank.scanning.files import scan_messages
from tests.chat.talk import FIVE, everyday, random_chats, said

SOURCES = [Source("one.jsonl", "1" * 64), Source("tw\udcf6.jsonl")]


@pytest.fixture(scope="module")
def scanned(chat_model):
    messages = [
        *said("a", ["my snap is mossygecko", *FIVE[:2]], "split", author_name="Ann"),
        *said("a", ["add me on insta, it's wren.mends", "_88"], "split"),
        *everyday(2, conversation="猫" * 20),
        *random_chats(1),
        *(replace(m, conversation=m.conversation + "\ud83d") for m in random_chats(2)),
        *(m for number in range(25) for m in everyday(1, conversation=f"quiet{-number}")),
        *said("a", FIVE, "split", author_name="Annie"),
    ]
    sourced = [(message, SOURCES[at > 50]) for at, message in enumerate(messages)]
    return sourced, scan_messages(sourced, Monitor(chat_model))


def as_json(results):
    return [json_line(each.to_dict()) for each in results]


def shown(results, show_all):
    return "".join(table.scan_table(results, read_signs(), show_all=show_all))


@pytest.mark.parametrize(("conversations", "findings"), [(100, 1000), (1, 0), (3, 7)])
def test_spilling_changes_no_result(scanned, monitor, monkeypatch, conversations, findings):
    sourced, expected = scanned
    monkeypatch.setattr(spilling, "OPEN_CONVERSATIONS", conversations)
    monkeypatch.setattr(spilling, "FINDINGS_IN_MEMORY", findings)
    held = []

    def watched():
        for entry in spilling.scan_entries(enumerate(sourced), monitor):
            held.append(len(monitor.conversations))
            yield entry

    with closing(ranking.Ranking()) as ranked:
        ranked.extend(watched())
        assert as_json(ranked) == as_json(expected)
        assert list(ranked) == expected
    assert max(held) <= conversations
    assert any(contact.parts for result in expected for contact in result.contacts)


@pytest.mark.parametrize("show_all", [False, True])
def test_a_table_in_pages_equals_the_whole(scanned, monkeypatch, show_all):
    whole = shown(lambda: scanned[1], show_all)
    monkeypatch.setattr(table, "PAGE_ROWS", 2)
    assert shown(lambda: scanned[1], show_all) == whole
