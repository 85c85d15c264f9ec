"""Forwards and edits, from a file through `scan` to the table and the page."""

import json

import pytest
from click.testing import CliRunner

from redshank.cli import main
from tests.chat.talk import EXPOSURE

MESSAGES = [
    {"author": "u1", "author_name": "Fern", "text": "are you home yet"},
    {"author": "u2", "text": "soon", "earlier": ["ring me on 207-555-0116, Marisol"]},
    {"author": "u1", "text": EXPOSURE, "forwarded_from": "<b>Quillon</b>"},
]


@pytest.fixture
def scan(tmp_path):
    chat, report = tmp_path / "chat.jsonl", tmp_path / "report.html"
    chat.write_text("".join(json.dumps({"conversation": "c", **row}) + "\n" for row in MESSAGES))

    def run(*options):
        result = CliRunner().invoke(main, ["scan", str(chat), "--report", str(report), *options])
        assert result.exit_code == 0
        return " ".join(result.stdout.split()), report

    return run


def test_the_table_says_who_passed_the_lines_on_and_names_nobody(scan):
    table, _ = scan()
    assert "(unknown) 3 passed on by Fern, who may need help" in table
    assert "<b>Quillon</b>" in table


def test_the_page_shows_the_relay_its_claimed_sender_and_each_wording(scan, open_page):
    page = open_page(scan()[1])
    evidence = page.locator(".lead").inner_text()
    for words in ("lines passed on by Fern", "Who wrote them is unknown", "threat (passed on)"):
        assert words in evidence
    assert "Forwarded from <b>Quillon</b>" in evidence
    assert "shows warning signs" not in page.locator("#detail").inner_text()
    assert page.locator(".subject").count() == 0
    page.get_by_text("Show all marked text").click()
    assert page.locator("#transcript .earlier mark").inner_text() == "207-555-0116"


def test_redaction_reaches_senders_and_earlier_wordings(scan):
    html = scan("--redact")[1].read_text("utf-8")
    assert not any(word in html for word in ("Quillon", "Fern", "0116", "Marisol"))
    assert "ring me on" in html
