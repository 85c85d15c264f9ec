import random
from datetime import datetime

import pytest

from benchmarks.whatsapp_dates import REFUSED, RIGHT, WRONG, layouts, moments, outcome
from tests.readers.helpers import read_all, said, saved, texts


@pytest.fixture
def chat(tmp_path):
    return lambda content, **options: read_all(saved(tmp_path, "chat.txt", content), **options)


def days(*dates):
    return "".join(f"{date}, 09:00 - Ann: {n}\n" for n, date in enumerate(dates))


def read_days(messages):
    return [each.time and each.time[:10] for each in messages]


def test_each_of_whatstks_layouts(tmp_path):
    clear = [datetime(2023, 3, 28, 0, 5), datetime(2023, 3, 30, 12, 5), datetime(2023, 4, 2, 21, 5)]
    unclear = [datetime(2012, 11, 10, 9, 5), datetime(2012, 11, 10, 21, 5)]
    path, rng = tmp_path / "chat.txt", random.Random(0)
    assert len(set(layouts())) == 96
    for order, layout in layouts():
        assert outcome(path, order, layout, clear) == RIGHT
        assert outcome(path, order, layout.replace("%y", "%Y"), clear) == RIGHT
        assert outcome(path, order, layout, unclear) == REFUSED
        assert outcome(path, order, layout, moments(rng.choice((1, 3, 30)), rng)) != WRONG


@pytest.mark.parametrize("dates", [("14/2023/03", "02/2023/04"), ("03/2023/14", "04/2023/02")])
def test_the_year_in_the_middle(chat, dates):
    assert read_days(chat(days(*dates))[0]) == ["2023-03-14", "2023-04-02"]


@pytest.mark.parametrize(
    "dates", [("23/03/14",), ("23/03/14", "23/03/15"), ("14/03/22", "14/03/23", "14/03/24")]
)
def test_a_year_that_could_be_a_day_is_refused(chat, dates):
    messages, account = chat(days(*dates))
    assert [each.time for each in messages] == [None] * len(dates)
    assert account.problems[0].remedy == "Give --date-order dmy or --date-order ymd"


def test_days_in_a_row_are_not_taken_for_the_same_day_of_three_months(chat):
    _, account = chat(days("2023/04/03", "2023/05/03", "2023/06/03"))
    assert account.problems[0].remedy == "Give --date-order ymd or --date-order ydm"


def test_a_reading_that_is_only_likelier_is_noted(chat):
    messages, account = chat(days("14/03/23"))
    assert (read_days(messages), len(account.notices)) == (["2023-03-14"], 1)
    messages, account = chat(days("14/03/23", "15/03/23"))
    assert (read_days(messages), account.notices) == (["2023-03-14", "2023-03-15"], [])


def test_a_line_out_of_place_does_not_move_the_year(chat):
    assert read_days(chat(days("20/04/23", "25/03/23"))[0]) == ["2023-03-25", "2023-04-20"]


def test_the_option_yields_to_a_file_that_rules_it_out(chat):
    messages, account = chat(days("3/4/24", "3/14/24"), date_order="dmy")
    assert read_days(messages) == ["2024-03-04", "2024-03-14"]
    assert "cannot be day first" in account.notices[0]


@pytest.mark.parametrize(
    "header",
    [
        "21:05, 14/03/2023 - ",
        "21:05 14-03-2023 - ",
        "21.05, 14.03.2023 - ",
        "9:05 PM - 3/14/23 - ",
        "[21:05:00, 14-03-23] ",
        "[下午9:05, 2023/3/14] ",
        "21:05, 14 thg 3, 2023 - ",
        "[14/03/2023, 21:05:00] - ",
        "[14/03/2023, 21:05]",
        "[14/03/2023, 21:05]: ",
        "14/03/2023 - 21:05 - ",
        "14/03/2023, 21:05 — ",
        "14 Mar 2023, 21:05 - ",
        "Mar 14, 2023, 9:05 PM - ",
        "14 марта 2023 г., 21:05 - ",
        "14.03.23 г., 21:05 ч. - ",
        "14.03.2023 r. 21:05 - ",
        "14/3/23, रात 9:05 - ",
        "14/03/2023 9:05 da noite - ",
        "14/03/23 9.05 malam - ",
        "14.03.2023 ÖS 9:05 - ",
        "23. 3. 14. 오후 9:05 - ",
        "2023年3月14日 晚上9:05 - ",
        "14/3/66 21:05 - ",
        "14/3/2566 21:05 น. - ",
        "[14/3/2566 BE, 21:05:00] ",
        "[14 มี.ค. 2566 21:05] ",
        "[R5/03/14 21:05:00] ",
        "[令和5年3月14日 21:05:00] ",
        "[3/14/5 R, 9:05:00 PM] ",
        "[民國112/3/14 晚上9:05:00] ",
        "[112/3/14 21:05:00] ",
        "[3/14/112 Minguo, 9:05:00 PM] ",
        "۱۴۰۱/۱۲/۲۳،\u200f ۲۱:۰۵ - ",
        "[12/23/1401 AP, 9:05:00 PM] ",
        "[AP ۱۴۰۱/۱۲/۲۳ ۲۱:۰۵:۰۰] ",
        "[٢٢\u200f/٨\u200f/١٤٤٤ هـ، ٩:٠٥:٠٠ م] ",
        "[8/22/1444 AH, 9:05:00 PM] ",
    ],
)
def test_layouts_and_calendars(chat, header):
    order = {"date_order": "ymd"} if header.startswith("23.") else {}
    messages, account = chat(f"{header}Ann: hi\n{header}Bo: ok\n", **order)
    assert said(messages) == [
        ("Ann", "2023-03-14T21:05:00", "hi"),
        ("Bo", "2023-03-14T21:05:00", "ok"),
    ]
    assert not account.problems


@pytest.mark.parametrize("date", ["23/12/1944", "21/06/5783", "14/03/0005", "31/02/2023"])
def test_an_unknown_calendar_gives_no_date(chat, date):
    messages, account = chat(days(date))
    assert read_days(messages) == [None]
    assert account.problems[0].place == "line 1"


def test_the_clock_changes_its_style(chat):
    messages, account = chat(
        "14/03/2023, 09:05 - Ann: a\n14/03/2023, 3:20:00 p.m. - Bo: b\n"
        "14/03/2023, 3:21:00 p.m. - Cy: c\n14/03/2023, 16:00 - Ann: d\n3/15/23, 9:00 AM - Di: e\n"
    )
    assert [(each.author_name, each.time[8:16]) for each in messages] == [
        *[("Ann", "14T09:05"), ("Bo", "14T15:20"), ("Cy", "14T15:21")],
        *[("Ann", "14T16:00"), ("Di", "15T09:00")],
    ]
    assert not account.problems


def test_a_number_after_a_phone_numbers_colon_is_no_clock(chat):
    messages, _ = chat("14/03/2023, 09:05 - +1 202 555 0142:12 eggs\n")
    assert said(messages) == [("+1 202 555 0142", "2023-03-14T09:05:00", "12 eggs")]


def test_no_space_after_the_colon(chat):
    lines = ["Kofi:Yes", "Kofi:Note: 9:30", "Ann :): hi", "Re:Zero: a", "Re:Zero: b", "林：好的"]
    messages, _ = chat("".join(f"[2023/3/14 15:20:00] {line}\n" for line in lines))
    assert [(each.author_name, each.text) for each in messages] == [
        *[("Kofi", "Yes"), ("Kofi", "Note: 9:30"), ("Ann :)", "hi")],
        *[("Re:Zero", "a"), ("Re:Zero", "b"), ("林", "好的")],
    ]


@pytest.mark.parametrize(
    "line",
    [
        "14/03/2023 09:06 Bo: hi",
        "14/03/2023 09:06 | little bo: hi",
        "\x1b[32m14/03/2023, 09:06 - Bo: hi",
        "(14/03/2023 09:06) Bo: hi",
        "<14.03.2023 09:06:00> Bo: hi",
        "14/03/2023 | 09:06 | Bo: hi",
        "14/03/2023, 29:06 - Bo: hi",
        "14/03/2023, 9:06 zzz - Bo: hi",
        "[23/12/1944 शक, 9:05:00 pm] Bo: hi",
        "14 Foo 2023, 09:06 - Bo: hi",
        "14/03, 09:06 - Bo: hi",
        "Mar 14, 9:06 AM - Bo: hi",
        "09:06 14/03/2023 Bo: hi",
        "2023-03-14T09:06:00Z Bo: hi",
    ],
)
def test_a_layout_that_is_not_understood_is_refused_and_not_glued(chat, line):
    messages, account = chat(
        f"14/03/2023, 09:05 - Ann: a\n{line}\nmore\n14/03/2023, 09:07 - Ann: b"
    )
    assert [(each.author_name, each.text) for each in messages] == [
        *[("Ann", "a"), ("(no author)", f"{line}\nmore"), ("Ann", "b")]
    ]
    assert [problem.place for problem in account.problems] == ["line 2"]


@pytest.mark.parametrize(
    "lines",
    [
        "9:00 - 10:30 Maths: room 4",
        "Room 4 at 10:30 Note: bring pens",
        "25/05/2023 10:00 - dentist",
        "25/05/2023 10:00: dentist",
        "14/03/2023 09:06 - dentist",
        "25.05.2023 10:00 - Dentist: bring the card\n25.05.2023 11:00 - lunch",
        "[14/03, 08:04] Sam: one\n[14/03, 08:05] Ann: two",
        "[3/14, 8:04\u202fAM] Sam: one\n[3/14, 8:05\u202fAM] Sam: two",
        "[08:04, 14/03/2023] Sam: one\n[08:05, 14/03/2023] Bo: two",
        "[03/02/23, 08:04:10] Sam: one\n[03/02/23, 08:05:10] Ann: two",
    ],
)
@pytest.mark.parametrize("stamp", ["14/03/2023, 09:{} - ", "[14/03/2023, 09:{}:00] "])
def test_dated_lines_inside_a_message_stay_there(chat, stamp, lines):
    turns = [("04", "Bo: hi"), ("05", f"Ann: look\n{lines}"), ("07", "Bo: oh")]
    messages, account = chat("".join(f"{stamp.format(at)}{line}\n" for at, line in turns))
    kept = [text.replace("\n> ", "\n") for text in texts(messages)]
    assert (kept, account.problems) == (["hi", f"look\n{lines}", "oh"], [])


COPIED = "[14/03/2023, 08:04:10] Sam: one\n[14/03/2023, 08:05:10] Ann: two"


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
@pytest.mark.parametrize("paste", [COPIED, f"look\n{COPIED}"])
@pytest.mark.parametrize("after", [[], ["[14/03/2023, 09:07:00] Bo: oh"]])
def test_a_paste_in_the_exports_own_layout(chat, ending, paste, after):
    lines = ["[14/03/2023, 09:04:00] Bo: hi", f"[14/03/2023, 09:05:00] Ann: {paste}", *after]
    messages, _ = chat("".join(line + ending for line in lines))
    assert texts(messages)[:2] == ["hi", paste.replace("\n", "\n> ")]
    assert {each.author_name for each in messages} == {"Ann", "Bo"}


def test_a_late_delivery_and_a_second_export_are_no_paste(chat):
    notice = "Messages and calls are end-to-end encrypted."
    messages, _ = chat(
        "14/03/2023, 09:04 - Bo: c\n14/03/2023, 09:10 - Ann: e\n14/03/2023, 09:05 - Cy: d\n"
        f"14/03/2023, 09:11 - Ann: f\n13/03/2023, 09:00 - {notice}\n"
        "13/03/2023, 09:00 - Di: a\n13/03/2023, 09:01 - Ed: b\n"
    )
    assert texts(messages) == list("abcdef")


def test_a_typed_line_with_a_doubtful_date_costs_no_other(chat):
    messages, account = chat("14/03/2023, 09:04 - Bo: a\n05.06.23, 09:00 - Bo: b\n")
    assert (read_days(messages), len(account.problems)) == (["2023-03-14", None], 1)
