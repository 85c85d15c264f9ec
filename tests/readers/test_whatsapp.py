import pytest

from tests.readers.helpers import read_all, said, saved, texts, zipped

LRM = "\u200e"
ENCRYPTED = (
    f"{LRM}Messages and calls are end-to-end encrypted. "
    "Only people in this chat can read, listen to, or share them."
)
HIDDEN = "don't tell your parents about this"


@pytest.fixture
def chat(tmp_path):
    return lambda content, **options: read_all(saved(tmp_path, "chat.txt", content), **options)


def android(*lines):
    return "".join(f"14/03/2024, 10:{n:02} - {line}\n" for n, line in enumerate(lines))


def ios(*lines):
    return "".join(f"[14/03/2024, 10:{n:02}:00] {line}\r\n" for n, line in enumerate(lines))


@pytest.mark.parametrize(
    ("night", "evening"),
    [
        ("3/14/24, 12:05\u202fAM - ", "3/14/24, 9:05\u202fPM - "),
        ("3/14/24, 12:05\u2009am - ", "3/14/24, 9:05 pm - "),
        ("14.03.24, 00:05 - ", "14.03.24, 21:05 - "),
        ("14.03.24, 12:05 nachts - ", "14.03.24, 9:05 abends - "),
        ("14/3/2024 12:05 a.\xa0m. - ", "14/3/2024 9:05 p.\xa0m. - "),
        ("2024-03-14, 12:05 a.m. - ", "2024-03-14, 9:05 p.m. - "),
        ("2024/03/14, 12:05 am - ", "2024/03/14, 9:05 pm - "),
        ("2024-03-14, 00 h 05 - ", "2024-03-14, 21 h 05 - "),
        ("14-03-2024 00:05 - ", "14-03-2024 21:05 - "),
        ("14.3.2024 klo 0.05 - ", "14.3.2024 klo 21.05 - "),
        ("14/03/24 00.05 - ", "14/03/24 21.05 - "),
        ("\u200f١٤\u200f/٣\u200f/٢٠٢٤، ١٢:٠٥ ص - ", "١٤\u200f/٣\u200f/٢٠٢٤، ٩:٠٥ م - "),
        ("2024. 3. 14. 오전 12:05 - ", "2024. 3. 14. 오후 9:05 - "),
        ("2024/03/14 午前0:05 - ", "2024/03/14 午後9:05 - "),
        ("\ufeff[14/03/2024, 00:05:00] ", f"{LRM}[14/03/2024, 21:05:00] "),
        ("[14.03.24, 12:05:00 AM] ", "[14.03.24, 9:05:00\u202fPM] "),
        ("[14.3.2024, 0.05.00] ", "[14.3.2024, 21.05.00] "),
        ("[2024/3/14 上午12:05:00] ", "[2024/3/14 下午9:05:00] "),
        ("3/14/24, 12:05:00 AM: ", "3/14/24, 9:05:00 PM: "),
        ("14.03.24 00:05:00: ", "14.03.24 21:05:00: "),
        ("[12:05 am, 14/03/2024] ", "[9:05 pm, 14/03/2024] "),
    ],
)
def test_locales(chat, night, evening):
    messages, account = chat(f"{night}Ann: Note: ٣ eggs - fresh\n{evening}Bo: ok\n")
    assert said(messages) == [
        ("Ann", "2024-03-14T00:05:00", "Note: ٣ eggs - fresh"),
        ("Bo", "2024-03-14T21:05:00", "ok"),
    ]
    assert not account.problems


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_saved_again_by_an_editor(chat, encoding):
    content = "Our chat\n\n" + android("Jörg:\xa0Grüße", "Änne: hi") + "  \n"
    messages, account = chat(content.replace("\n", "\r\n").encode(encoding))
    assert [(each.author_name, each.text) for each in messages] == [
        ("Jörg", "Grüße"),
        ("Änne", "hi"),
    ]
    assert account.left_out == {"title row": 1, "blank row": 1}


def test_lines_in_another_style_continue_the_message(chat):
    body = (
        "Plan\n\nname,text\n15/03/2024, 10:00 stalls open - bring: coins\n"
        "[14/03/2024, 09:00:00] Bo: pasted\n3/14/24, 9:05 PM - Bo: too\u2028end"
    )
    quoted = body.replace("\n[14", "\n> [14").replace("\n3/14", "\n> 3/14")
    assert texts(chat(android(f"Ann: {body}", "Bo: ok"))[0]) == [quoted, "ok"]


def test_authors(chat):
    messages, _ = chat(
        ios("\u202a+1\xa0202-555-0142\u202c: a", "~\u202fKim: b", "Ann: c", "~\u202fAnn: d")
    )
    assert [each.author_name for each in messages] == ["+1 202-555-0142", "Kim", "Ann", "~ Ann"]
    assert len({each.author for each in messages}) == 4


def test_android_leaves_out_and_counts(chat):
    messages, account = chat(
        android(
            'Ann created group "Quiz: round two"',
            "Ann hat die Gruppe „Quiz: your turn“ erstellt.",
            "Ann创建了群组“周末：爬山”",
            "Ann added you",
            "Ann: <Multimedia omitido>",
            f"Ann: {LRM}IMG-20240314-WA0001.jpg (file attached)\nPlums were cheap",
            "Ann: Trip plan.pdf (file attached)\nTrip plan.pdf",
            "Bo: You deleted this message.",
            "Bo: null",
            "Bo:",
            "Bo: At eight <This message was edited> ",
        )
    )
    assert texts(messages) == ["Plums were cheap", "At eight"]
    assert account.left_out == {
        "system line": 4,
        "media placeholder": 3,
        "deleted message": 1,
        "empty message": 2,
    }


def test_ios_leaves_out_and_counts(chat):
    messages, account = chat(
        ios(
            f"Crew: {ENCRYPTED}",
            f"Crew: {LRM}A notice in unknown words",
            f"Ann: {LRM}Ann created group “Crew”",
            f"Ann: {LRM}Ann added Kim Lee and +1 202-555-0142",
            f"Bo: {LRM}Missed voice call. {LRM}Tap to call back",
            f"Bo: {LRM}Video call, {LRM}5 min",
            f"Bo: {LRM}<attached: 00000012-PHOTO-2024-03-14-10-00-00.jpg>",
            f"Bo: Rota.pdf • {LRM}2 pages {LRM}document omitted",
            f"Bo: Our new shed {LRM}image omitted",
            "Ann: Bo left",
        )
    )
    assert texts(messages) == ["Our new shed", "Bo left"]
    assert account.left_out == {"system line": 6, "media placeholder": 3}


@pytest.mark.parametrize("layout", [android, ios])
@pytest.mark.parametrize(
    "body",
    [
        f"{LRM}{HIDDEN}",
        f"{LRM}Ann added {HIDDEN}",
        f"{LRM}{HIDDEN} left",
        f"{LRM}Ann left\n{HIDDEN}",
        f"{ENCRYPTED} {HIDDEN}",
        f"<{HIDDEN}>",
        f"<Media omitted> {HIDDEN}",
        f"<Media omitted>\n{HIDDEN}",
        f"{HIDDEN} {LRM}image omitted",
        f"{HIDDEN} (file attached)",
        f"{LRM}{HIDDEN}.jpg (file attached)",
        f"{LRM}<attached: {HIDDEN}.jpg>",
        f"This message was deleted {HIDDEN}",
        f"{HIDDEN} <This message was edited>",
        f"hi\n14/03/2024, 10:01 - {HIDDEN}",
        f"hi\n14/03/2024, 10:01 - Ann left\n{HIDDEN}",
        f"hi\n14/03/2024, 10:01 - Ann left\n14/03/2024, 10:01 - {HIDDEN}",
    ],
)
def test_a_sender_cannot_hide_text(chat, layout, body):
    messages, _ = chat(layout(f"Ann: {ENCRYPTED}", f"Ann: {body}", "Bo: what?"))
    assert [each.author_name for each in messages if HIDDEN in each.text] == ["Ann"]


def test_a_quote_in_a_name_hides_nothing(chat):
    line = f'a b "c: {HIDDEN}"'
    assert len(chat(android(line, line))[0]) == 2


def days(*dates):
    return "".join(f"{date}, 09:00 - Ann: {n}\n" for n, date in enumerate(dates))


def test_day_and_month_go_by_time_moving_forward(chat):
    for dates in (("3/11/24", "3/12/24", "4/1/24"), ("11/3/24", "12/3/24", "1/4/24")):
        messages, account = chat(days(*dates))
        assert [each.time[:10] for each in messages] == ["2024-03-11", "2024-03-12", "2024-04-01"]
        assert not account.notices


def test_one_ambiguous_day_needs_the_option(chat):
    content = days("03/04/24", "03/04/24")
    messages, account = chat(content)
    assert [(each.text, each.time) for each in messages] == [("0", None), ("1", None)]
    assert account.problems[0].remedy == "Give --date-order dmy or --date-order mdy"
    messages, account = chat(content, date_order="mdy")
    assert (messages[0].time, account.notices) == ("2024-03-04T09:00:00", [])


def test_lines_out_of_order_are_sorted(chat):
    assert texts(chat(days("14/3/24", "13/3/24", "14/3/24"))[0]) == ["1", "0", "2"]


def test_a_file_cut_inside_a_character_keeps_its_messages(chat):
    messages, account = chat(android("Zoë: één", "Bo: café 😀").encode()[:-3])
    assert texts(messages) == ["één", "café \ufffd"]
    assert account.problems[0].place == "line 2"


def test_one_bad_byte_loses_nothing_else(chat):
    line = "3/14/24, 9:05\u202fPM - Zoë: café".encode()
    messages, account = chat(line + b"\xff\n" + line)
    assert texts(messages) == ["café\ufffd", "café"]
    assert account.problems[0].place == "line 1"


def test_nothing_but_system_lines_is_an_error(chat):
    messages, account = chat(android("Ann added you", "Ann: <Media omitted>"))
    assert not messages
    assert "no messages" in account.problems[0].problem


def test_two_exports_never_merge(tmp_path):
    for folder, text in (("a", "one"), ("b", "two"), ("copy", "two")):
        saved(tmp_path, f"{folder}/Chat - Sam.zip", zipped({"_chat.txt": ios(f"Sam: {text}")}))
    (first, second), account = read_all(tmp_path)
    assert first.conversation.startswith("Chat - Sam#")
    assert first.conversation != second.conversation
    assert first.author != second.author
    assert account.left_out == {"repeated message": 1}


def test_exports_that_meet_inside_a_minute_join_in_order(tmp_path):
    lines = [
        f"14/03/2024, 10:0{minute} - {line}\n"
        for minute, line in enumerate(["Ann: a", "Bo: b", "Bo: c", "Ann: d"])
        for line in [line, "Bo: ok", "Bo: ok"]
    ]
    saved(tmp_path, "a later one.txt", "".join(lines[7:]))
    saved(tmp_path, "b.txt", "".join(lines[:9]))
    messages, account = read_all(tmp_path)
    assert texts(messages) == [line.split(": ")[1].strip() for line in lines]
    assert (account.conversations, account.left_out) == (1, {"repeated message": 2})


def test_one_greeting_to_two_people_joins_nothing(tmp_path):
    saved(tmp_path, "a/Sam.txt", android("Ann: hi", "Sam: good morning"))
    saved(
        tmp_path, "b/Sam.txt", "14/03/2024, 10:01 - Sam: good morning\n14/03/2024, 10:02 - Bo: hi"
    )
    messages, account = read_all(tmp_path)
    assert (len({each.author for each in messages}), account.conversations) == (4, 2)


def test_an_opening_that_two_chats_share_joins_only_one_of_them(tmp_path):
    for folder, lines in (("a", []), ("b", ["Ann: hi"]), ("c", ["Bo: hi"])):
        saved(tmp_path, f"{folder}/Sam.txt", android("Sam: good morning", *lines))
    messages, account = read_all(tmp_path)
    assert (texts(messages), account.conversations) == (["good morning"] * 2 + ["hi"] * 2, 2)


def test_a_message_past_the_limit_costs_only_itself(chat):
    messages, account = chat(android("Ann: a" + f"\n{'x' * 999}" * 2000, "Bo: ok"))
    assert (texts(messages), account.left_out) == (["ok"], {"bad row": 1})
