import pytest

from benchmarks.corpus_layouts import write_chatcoder
from redshank.corpora.papers.chatcoder import LOGS, read_chatcoder
from tests.corpora.sample import SAMPLES, chats
from tests.readers.helpers import saved


def logs(folder, rows, notes=None):
    body = "".join(
        "<r>" + "".join(f"<{tag}>{text}</{tag}>" for tag, text in row.items()) + "</r>"
        for row in rows
    )
    saved(folder, LOGS, f"<any>{body}</any>")
    return list(read_chatcoder(folder, ([] if notes is None else notes).append))


def test_the_sample_with_its_gaps_braces_and_stray_label():
    notes = []
    [chat] = read_chatcoder(SAMPLES / "chatcoder2", notes.append)
    assert (chat.label, chat.authors) == (1, {"sample_user_a": 1, "sample_user_b": 0})
    assert [(m.id, m.author[-1], m.time, m.line_labels) for m in chat.messages] == [
        ("1", "a", "19:02:10", ("approach", "personal_information")),
        ("2", "b", "19:03", ("personal_information_other",)),
        ("3", "a", None, ()),
        ("5", "b", "19:40", ()),
    ]
    assert notes == ["Left out coded lines that are not in the logs: 1."]


def test_misspelt_ids_scattered_rows_and_an_uncoded_chat(tmp_path):
    users = ["carpenter77", "plumber", "Carpenter77", "carpentr7", "plumbr", "plumber", ""]
    rows = [{"name": "carpenter77", "lineNum": n, "userID": u} for n, u in enumerate(users, 1)]
    rows.insert(3, {"name": "joiner", "lineNum": 1, "userID": "somebody"})
    notes = []
    chat, other = logs(tmp_path, [*reversed(rows), {"body": "no place"}], notes)
    assert [each.author_label for each in chat.messages] == [1, 0, 1, 1, 0, 0, None]
    assert chat.authors == {"carpenter77": 1, "plumber": 0}
    assert {each.line_labels for each in chat.messages} == {None}
    assert (other.label, other.authors, len(notes)) == (1, {}, 2)


@pytest.mark.parametrize(
    ("written", "time"),
    [
        ("12:05 AM", "00:05"),
        ("(12:05:09 P.M.)", "12:05:09"),
        ("3/4/07 9:15pm", "21:15"),
        ("13:15 PM", "13:15"),
        ("25:00", None),
        ("Tuesday", None),
    ],
)
def test_times_of_day(tmp_path, written, time):
    [chat] = logs(tmp_path, [{"name": "a", "lineNum": 1, "userID": "a", "dateTime": written}])
    assert chat.messages[0].time == time


@pytest.mark.parametrize(
    ("body", "text"),
    [
        ("carpenter77 (7:02:10 PM): the shelves came", "the shelves came"),
        ("ok plumber (03/14/06 11:03 p.m.): which ones", "ok which ones"),
        ("plumber [19:40]: yes", "yes"),
        ("the train (7:30) is late: sorry", "the train (7:30) is late: sorry"),
    ],
)
def test_a_name_and_time_left_in_a_body_are_dropped(tmp_path, body, text):
    [chat] = logs(tmp_path, [{"name": "a", "lineNum": 1, "userID": "a", "body": body}])
    assert chat.messages[0].text == text


def test_written_chats_come_back(tmp_path):
    given = chats("c", 2, 1)
    write_chatcoder(tmp_path, given)
    assert [
        [(m.text, m.author_label, m.line_labels) for m in chat.messages]
        for chat in read_chatcoder(tmp_path)
    ] == [[(m.text, m.author_label, m.line_labels) for m in chat.messages] for chat in given[:2]]
