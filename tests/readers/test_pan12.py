import gzip
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from redshank.readers import xmlrows
from redshank.readers.chats.pan12 import write_xml
from redshank.records import Message
from tests.corpora.sample import SAMPLES
from tests.readers.helpers import read_all, saved, texts

CORPUS = (SAMPLES / "pan12/corpus.xml").read_text(encoding="utf-8")
TEXTS = [
    "is the printer working",
    "it needs paper & toner",
    "i will order both",
    "the build passed",
]


def document(*messages, prologue=""):
    body = "".join(
        f'<message line="{line}"><author>a</author><text>{text}</text></message>\n'
        for line, text in messages
    )
    return f'{prologue}<conversations><conversation id="c">\n{body}</conversation></conversations>'


@pytest.mark.parametrize(
    "content",
    [
        CORPUS,
        gzip.compress(CORPUS.encode(), mtime=0),
        CORPUS.replace("\n", "\r\n").encode("utf-8-sig"),
        CORPUS.replace("UTF-8", "UTF-16").encode("utf-16"),
    ],
    ids=["plain", "gzip", "windows", "utf-16"],
)
def test_line_numbers_survive_an_empty_message_and_midnight(tmp_path, content):
    messages, account = read_all(saved(tmp_path, "corpus", content))
    assert texts(messages) == TEXTS
    assert [(each.id, each.time) for each in messages[:2]] == [("1", "23:58"), ("3", "00:01")]
    assert (account.problems, account.conversations) == ([], 2)
    assert account.left_out == {"empty message": 1}


def test_messages_go_by_line_and_a_bad_one_costs_only_itself(tmp_path):
    content = document((10, "last"), ("x", "lost"), (9, "a &amp;amp;lt; b?x=1&amp;copy=2"))
    messages, account = read_all(saved(tmp_path, "c.xml", content))
    assert texts(messages) == ["a < b?x=1&copy=2", "last"]
    assert "c.xml, line 3" in str(*account.problems)


@pytest.mark.parametrize(
    ("content", "cause", "kept"),
    [
        (CORPUS[: CORPUS.index("order both")], "is cut short", 2),
        (document((1, "fine"), (2, "salt & pepper")), "line 3: is not valid XML", 1),
        (document((1, "&e;"), prologue='<!DOCTYPE c [<!ENTITY e "x">]>'), "never expanded", 0),
        (document((1, "&e;"), prologue='<!DOCTYPE c SYSTEM "c.dtd">'), "never expanded", 0),
        (CORPUS.replace("UTF-8", "nonsense"), "encoding", 0),
    ],
)
def test_damage_is_named_and_what_came_before_is_kept(tmp_path, content, cause, kept):
    messages, account = read_all(saved(tmp_path, "c.xml", content))
    assert cause in str(*account.problems)
    assert len(messages) == kept


def test_a_record_without_end_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(xmlrows, "MAX_LINE_LENGTH", 100_000)
    _, account = read_all(saved(tmp_path, "c.xml", document((1, "long " * 60_000))))
    assert "has a record of more than" in str(*account.problems)


def test_the_encoding_option_overrides_a_wrong_declaration(tmp_path):
    path = saved(tmp_path, "c.xml", CORPUS.replace("printer", "café").encode("cp1252"))
    assert "--encoding" in str(*read_all(path)[1].problems)
    assert read_all(path, encoding="cp1252")[0][0].text == "is the café working"


@settings(max_examples=30, derandomize=True, deadline=None, database=None)
@given(st.text("<>&\"' \r\n]é😀x", max_size=12))
def test_any_text_is_written_as_text(tmp_path_factory, text):
    stream = io.StringIO()
    write_xml(stream, [("7", Message('a"<b', "</author>", f"x{text}\x01"))])
    messages, _ = read_all(saved(tmp_path_factory.mktemp("xml"), "c.xml", stream.getvalue()))
    assert messages == [Message('a"<b', "</author>", f"x{text}\ufffd", "7")]
