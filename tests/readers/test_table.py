import pytest

from tests.readers.helpers import read_all, said, saved, texts

CLEAN = (
    "time,author,text\n"
    "2024-03-22 09:05,Zoë,Nets cost £5\n"
    '2024-03-23 18:15,Lou,"Great, thanks\nsee ""pitch two"""\n'
    "2024-04-02 00:10,Zoë,0042\n"
)
EXPECTED = [
    ("Zoë", "2024-03-22T09:05:00", "Nets cost £5"),
    ("Lou", "2024-03-23T18:15:00", 'Great, thanks\nsee "pitch two"'),
    ("Zoë", "2024-04-02T00:10:00", "0042"),
]


def separated(separator):
    return CLEAN.replace(",", separator).replace(f"Great{separator}", "Great,")


AS_SAVED = {
    "semicolons": separated(";"),
    "tabs": separated("\t"),
    "bars": separated("|"),
    "spaced": separated(", "),
    "declared": "sep=~\n" + separated("~"),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "bom": CLEAN.encode("utf-8-sig"),
    "windows": CLEAN.encode("cp1252"),
    "utf-16": separated("\t").encode("utf-16"),
    "title": "Club chat; March,,\n,,\n\n" + CLEAN,
    "empty rows": CLEAN.replace("£5\n", "£5\n,,\n\n") + " , ,\n",
    "repeated header": CLEAN.replace("£5\n", "£5\ntime,author,text\n"),
    "other names": CLEAN.replace("time,author,text", "Sent At (local),USER_NAME, Message Body"),
    "accented names": CLEAN.replace("time,author,text", "Heure,Expéditeur,Texte").encode("cp1252"),
    "decomposed accent": CLEAN.replace("Zoë", "Zoe\u0308", 1),
    "date and time": (
        "Date;Time;From;Body;\n3/22/24;9:05 AM;Zoë;Nets cost £5;\n"
        '3/23/24;6:15 PM;Lou;"Great, thanks\nsee ""pitch two""";\n4/2/24;12:10 AM;Zoë;0042;\n'
    ),
}


@pytest.mark.parametrize("form", AS_SAVED)
def test_a_table_as_people_save_it_equals_the_clean_one(tmp_path, form):
    clean, _ = read_all(saved(tmp_path, "a/chat.csv", CLEAN))
    messages, account = read_all(saved(tmp_path, "b/chat.csv", AS_SAVED[form]))
    assert said(messages) == EXPECTED
    assert messages == clean
    assert not account.problems


@pytest.fixture
def table(tmp_path):
    return lambda content, **options: read_all(saved(tmp_path, "chat.csv", content), **options)


def dated(*times):
    return "time,author,text\n" + "".join(f"{time},a,{n}\n" for n, time in enumerate(times))


def test_another_code_page_is_announced_and_can_be_named(table):
    content = "author,text\nОля,Привет\n".encode("cp1251")
    assert "--encoding" in table(content)[1].notices[0]
    assert said(table(content, encoding="cp1251")[0]) == [("Оля", None, "Привет")]


def test_odd_headers_need_the_column_option(table):
    content = "Log\nWriter,user id,Said\nAnn,7,hello\n"
    (problem,) = table(content)[1].problems
    assert problem.place == "line 2"
    assert "--column text=HEADER" in problem.remedy
    messages, _ = table(content, columns={"author": "writer", "text": "SAID"})
    assert said(messages) == [("Ann", None, "hello")]
    assert '"Sent"' in table(CLEAN, columns={"time": "Sent"})[1].problems[0].problem


def test_a_second_text_column_is_announced(table):
    messages, account = table("author,message,text\nAnn,1,hello\n")
    assert texts(messages) == ["hello"]
    assert "--column text=" in account.notices[0]


def test_optional_fields(table):
    (first, second), account = table(
        "Chat ID,Message ID,User ID,User,To,Reply To,Age,author_label,line_labels,Text\n"
        "007,1,u1,Sam,u2,,14.0,TRUE,age; gift,hi\n"
        ",2,u2,Sam,,1,N/A,0,[],hello\n"
    )
    assert first.to_dict() == {
        **{"conversation": "007", "id": "1", "author": "u1", "author_name": "Sam", "to": "u2"},
        **{"author_age": 14, "author_label": 1, "line_labels": ("age", "gift"), "text": "hi"},
    }
    assert (second.conversation, second.author, second.reply_to) == ("007", "u2", "1")
    assert (second.author_age, second.line_labels) == (None, ())
    assert not account.problems


def test_a_recipient_gets_the_same_key_as_when_writing(table):
    (first, second), _ = table("from,to,text\nAnn,Bo,hi\nBo,Ann,hello\n")
    assert (first.to, second.to) == (second.author, first.author)


def test_a_slip_in_one_cell_does_not_cost_the_message(table):
    messages, account = table("time,author,age,text\nsoon,Ann,old,one\n,,,two\n,Bo,,\n")
    assert said(messages) == [("Ann", None, "one"), ("(no author)", None, "two")]
    assert [problem.place for problem in account.problems] == ["line 2"]
    assert len(account.notices) == 2
    assert account.left_out == {"empty message": 1}


def test_unquoted_separators(table):
    assert texts(table("author,text\nAnn,yes, please\n")[0]) == ["yes, please"]
    messages, account = table("text,author\nyes, please,Ann\nfine,Bo\n")
    assert texts(messages) == ["fine"]
    assert (account.problems[0].place, account.left_out) == ("line 2", {"bad row": 1})


def test_a_stray_quote_swallows_no_rows(table):
    messages, account = table('author,text\nAnn,"oh\nBo,one\nAnn,"two\nlines"\nBo,"cut')
    assert texts(messages) == ['"oh', "one", "two\nlines", '"cut']
    assert [problem.place for problem in account.problems] == ["line 2", "line 6"]
    messages, account = table('author\ttext\nAnn\t"Hi" she said\nBo\t"oh\n')
    assert (texts(messages), account.problems) == (['"Hi" she said', '"oh'], [])


def test_a_header_or_a_whatsapp_line_inside_a_message_is_text(table):
    inner = "see\nid;time;author;text\n14/03/2024, 10:00 - Bo: hi"
    assert texts(table(f'author,text\nAnn,"{inner}"\nBo,ok\n')[0]) == [inner, "ok"]


def test_a_long_cell_is_read_up_to_the_limit(table):
    messages, account = table(f"author,text\na,{'x' * 200_000}\na,{'x' * 1_000_001}\na,end\n")
    assert [len(text) for text in texts(messages)] == [200_000, 3]
    assert "1,000,000" in account.problems[0].problem


@pytest.mark.parametrize(
    ("times", "order"),
    [
        (["2024-03-02", "2024-03-01", "2024-03-02", "2024-03-01"], "1302"),
        (["2024-03-03", "2024-03-02", "2024-03-02", "2024-03-01"], "3210"),
        (["2024-03-01T10:00-05:00", "2024-03-01T12:00Z"], "10"),
        (["2024-03-02", "", "2024-03-01"], "201"),
        (["23:59", "00:01"], "01"),
    ],
)
def test_time_order(table, times, order):
    assert "".join(texts(table(dated(*times))[0])) == order


def test_ambiguous_dates_that_keep_the_order_give_a_notice(table):
    messages, account = table(dated("3/1/24", "3/2/24", "3/4/24"))
    assert [message.time for message in messages] == ["2024-03-01", "2024-03-02", "2024-03-04"]
    assert "--date-order" in account.notices[0]
    assert not account.problems


def test_ambiguous_dates_that_change_the_order_need_the_option(table):
    content = dated("1/2/24", "2/1/24")
    messages, account = table(content)
    assert not messages
    assert "--date-order" in account.problems[0].remedy
    assert texts(table(content, date_order="dmy")[0]) == ["1", "0"]
    assert texts(table(content, date_order="mdy")[0]) == ["0", "1"]


def test_one_impossible_date_does_not_decide_the_order(table):
    messages, account = table(dated("13/1/24", "14/1/24", "1/15/24", "2/3/24"))
    assert [each.time for each in messages] == ["2024-01-13", "2024-01-14", None, "2024-03-02"]
    assert "line 4" in account.notices[0]


def test_a_table_with_a_messages_own_columns_keeps_its_keys(tmp_path):
    path = saved(tmp_path, "chats.csv", "Conversation;Author;Text\nc1;u7;Nets are in the van\n")
    [message], _ = read_all(path)
    assert message.to_dict() == {
        "conversation": "c1",
        "author": "u7",
        "text": "Nets are in the van",
    }


def test_an_accent_far_down_still_tells_the_encoding(table):
    content = "author,text\n" + f"Ann,{'x' * 200}\n" * 700 + "Zoë,café\n"
    assert said(table(content.encode("cp1252"))[0])[-1] == ("Zoë", None, "café")


def test_tables_without_times_that_open_alike_stay_apart(tmp_path):
    for name in "ab":
        saved(tmp_path, f"{name}.csv", f"chat,from,text\n1,Ann,hi\n1,Bo,hello\n1,Ann,{name}\n")
    messages, account = read_all(tmp_path)
    assert (len(messages), account.conversations) == (6, 2)
