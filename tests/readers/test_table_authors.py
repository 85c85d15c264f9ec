"""Who wrote a row: direction columns, and columns that only look like the author."""

import csv
import io

import openpyxl
import pytest

from redshank.readers.chats.drafts import OWNER
from tests.readers.helpers import read_all, saved
from tests.readers.test_binary_tables import parquet

THEM, ME = "+12075550116", "+12075550142"


def table(header, outgoing, incoming):
    rows = (incoming.replace("$", "one"), outgoing.replace("$", "two"), incoming.replace("$", "3"))
    return "\n".join((header, *rows, "")).replace("THEM", THEM).replace("ME", ME)


@pytest.fixture
def writers(tmp_path):
    def read(content, name="chat.csv", **columns):
        messages, account = read_all(saved(tmp_path, name, content), columns=columns)
        assert not account.problems
        return [each.author_name or each.author for each in messages]

    return read


@pytest.fixture
def remedy(tmp_path):
    def read(content):
        messages, account = read_all(saved(tmp_path, "chat.csv", content))
        assert not messages
        return account.problems[0].remedy

    return read


ILEAPP = (
    "Message,Message Direction,Account,Chat Contact ID,Chat ID,From Me",
    "$,Outgoing,P:ME,THEM,1,1",
    "$,Incoming,P:ME,THEM,1,0",
)
PHONES = {
    "iLEAPP": ILEAPP,
    "ALEAPP": ("Thread ID,Address,Contact ID,Type,Body", "4,THEM,,Sent,$", "4,THEM,,Received,$"),
    "ALEAPP MMS": (
        "Thread ID,Direction,From Address,To Address,Body",
        "4,Sent,insert-address-token,THEM,$",
        "4,Received,THEM,ME,$",
    ),
    "iMazing": (
        "Chat Session,Type,Sender ID,Sender Name,Status,Text",
        "Ro,Outgoing,,,Sent,$",
        "Ro,Incoming,THEM,,Read,$",
    ),
    "Android's numbers": ("address,type,body", "THEM,2,$", "THEM,1,$"),
    "two spellings": ("address,type,body", "(207) 555-0116,2,$", "THEM,1,$"),
    "Apple's database": ("handle,is_from_me,text", "THEM,1,$", "THEM,0,$"),
    "floats": ("handle,is_from_me,text", "THEM,1.0,$", "THEM,0.0,$"),
    "true and false": ("Phone,fromMe,Text", "THEM,TRUE,$", "THEM,false,$"),
    "ticks": ("Phone,Outgoing,Text", "THEM,x,$", "THEM,,$"),
    "the other way": ("Number,is_incoming,Text", "THEM,no,$", "THEM,yes,$"),
    "folder": ("Folder,Number,Message", "Outbox,THEM,$", "Inbox,THEM,$"),
    "status": ("Status,Number,Message", "Sent,THEM,$", "Received,THEM,$"),
    "sent": ("Contact,Sent,Message", "THEM,true,$", "THEM,false,$"),
    "German": ("Richtung,Nummer,Nachricht", "Ausgehend,THEM,$", "Eingehend,THEM,$"),
    "any header": ("Way,Number,Message", "out,THEM,$", "in,THEM,$"),
    "the owner as user": ("User,Contact,Direction,Text", "Jo,THEM,out,$", "Jo,THEM,in,$"),
    "the owner as sender": ("Sender,Contact,Direction,Text", "Jo,THEM,out,$", "Jo,THEM,in,$"),
    "the owner's id": ("User ID,Sender,Direction,Text", "7,,out,$", "7,THEM,in,$"),
}


@pytest.mark.parametrize("kind", PHONES)
def test_each_side_gets_its_own_lines(writers, kind):
    assert writers(table(*PHONES[kind])) == [THEM, OWNER, THEM]


@pytest.mark.parametrize("kind", ["iLEAPP", "ALEAPP", "Android's numbers"])
def test_also_in_a_workbook_and_in_parquet(writers, kind):
    rows = list(csv.reader(io.StringIO(table(*PHONES[kind]))))
    book, stream = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    book.save(stream)
    columns = {name: cells for name, *cells in zip(*rows, strict=True)}
    assert writers(stream.getvalue(), "a.xlsx") == [THEM, OWNER, THEM]
    assert writers(parquet(**columns), "a.parquet") == [THEM, OWNER, THEM]


@pytest.mark.parametrize("column", ["Account", "Chat Contact ID"])
def test_naming_one_sides_column_as_the_author_does_not_give_it_both(writers, column):
    assert writers(table(*ILEAPP), author=column) == [THEM, OWNER, THEM]


def test_only_incoming_rows_are_not_the_accounts(writers):
    assert writers(table(ILEAPP[0], ILEAPP[2], ILEAPP[2])) == [THEM] * 3


@pytest.mark.parametrize("ways", [("Outgoing", "Incoming"), ("1", "0"), ("ltr", "rtl"), ("", "")])
def test_a_real_sender_is_kept(writers, ways):
    content = table("Sender,Direction,Text", f"Jo,{ways[0]},$", f"Ro,{ways[1]},$")
    assert writers(content) == ["Ro", "Jo", "Ro"]


def test_a_type_or_a_status_that_is_no_direction(writers):
    content = table("user,type,status,text", "Jo,text,read,$", "Ro,photo,sent,$")
    assert writers(content) == ["Ro", "Jo", "Ro"]


def test_a_contacts_name_is_shown_and_each_contact_is_a_conversation(tmp_path):
    content = table("Name,Phone,Type,Text", "Ro,THEM,Sent,$", "Ro,THEM,Received,$")
    content += "Mum,+12075550199,Received,tea\nMum,+12075550199,Draft,never sent\n"
    messages, account = read_all(saved(tmp_path, "chat.csv", content))
    assert [(each.conversation, each.author_name) for each in messages] == [
        *((THEM, "Ro"), (THEM, OWNER), (THEM, "Ro"), ("+12075550199", "Mum")),
    ]
    assert account.left_out == {"unsent draft": 1}


def test_a_groups_id_is_not_a_person(writers):
    content = table(*ILEAPP).replace(THEM, "chat123456789")
    assert writers(content) == ["(other party in 1)", OWNER, "(other party in 1)"]
    content = table("Account,From Me,Text", "ME,1,$", "ME,0,$")
    assert writers(content) == ["(other party)", OWNER, "(other party)"]


@pytest.mark.parametrize("header", ["From", "Name", "User"])
def test_one_name_in_both_directions_is_refused(writers, remedy, header):
    content = table(f"{header},Direction,Text", "Ro,Outgoing,$", "Ro,Incoming,$")
    assert f'--column contact="{header}"' in remedy(content)
    assert writers(content, contact=header) == ["Ro", OWNER, "Ro"]
    assert writers(content, author=header) == ["Ro", OWNER, "Ro"]


@pytest.mark.parametrize("header", ["Direction", "Type"])
def test_a_direction_of_0_or_1_is_refused(writers, remedy, header):
    content = table(f"Number,{header},Text", "THEM,1,$", "THEM,0,$")
    assert f'--column from_me="{header}"' in remedy(content)
    assert writers(content, from_me=header) == [THEM, OWNER, THEM]
    assert writers(content, to_me=header) == [OWNER, THEM, OWNER]


def test_a_row_of_unknown_direction_goes_to_nobody(tmp_path):
    content = table(*PHONES["folder"]) + f"Archive,{THEM},four\n"
    messages, account = read_all(saved(tmp_path, "chat.csv", content))
    assert (len(messages), account.problems[0].place) == (3, "line 5")


@pytest.mark.parametrize("header", ["From,Sender", "Player,User", "Account,Contact"])
def test_two_columns_that_could_be_the_author_are_refused(writers, remedy, header):
    content = table(f"{header},Text", "Jo,Jo,$", "Jo,Ro,$")
    assert "--column author=" in remedy(content)
    assert writers(content, author=header.split(",")[1]) == ["Ro", "Jo", "Ro"]


@pytest.mark.parametrize("header", ["Account ID", "User ID", "Name", "Account"])
def test_a_column_that_never_changes_does_not_replace_the_sender(tmp_path, header):
    content = table(f"{header},From,Text", "Club,Jo,$", "Club,Ro,$")
    messages, _ = read_all(saved(tmp_path, "chat.csv", content))
    assert [each.author_name for each in messages] == ["Ro", "Jo", "Ro"]
    assert len({each.author for each in messages}) == 2


def test_forwards_and_earlier_wordings_as_columns(tmp_path):
    content = (
        "author,text,forwarded,forwarded_from,quoted_from,earlier\n"
        'Jo,one,TRUE,Ro,,\nJo,> two,,,Ro,"[""a"", ""b""]"\n'
    )
    (first, second), _ = read_all(saved(tmp_path, "chat.csv", content))
    assert (first.forwarded, first.forwarded_from, first.author_name) == (True, "Ro", "Jo")
    assert (bool(second.forwarded), second.quoted_from, second.earlier) == (False, "Ro", ("a", "b"))


@pytest.mark.parametrize(
    ("header", "out", "in_"),
    [
        ("Is Sent", "1", "0"),
        ("Received", "No", "Yes"),
        ("Sent/Recv", "S", "R"),
        ("From Owner", "1", "0"),
        ("Type", "O", "I"),
    ],
)
def test_a_direction_beside_the_owners_name(writers, header, out, in_):
    content = table(f"User,Contact,{header},Text", f"Jo,THEM,{out},$", f"Jo,THEM,{in_},$")
    assert writers(content) == [THEM, OWNER, THEM]


def test_a_sent_flag_beside_a_handle_and_rows_that_all_came_in(writers):
    assert writers(table("handle,is_sent,text", "THEM,1,$", "THEM,0,$")) == [THEM, OWNER, THEM]
    row = "Jo,THEM,Incoming,$"
    assert writers(table("Username,Phone,SMS Way,Text", row, row)) == [THEM] * 3


@pytest.mark.parametrize(("out", "in_"), [("MO", "MT"), ("->", "<-"), ("E", "A")])
def test_unknown_codes_beside_the_owners_name_are_refused(remedy, out, in_):
    assert "Incoming" in remedy(table("User,Buddy,X,Text", f"Jo,THEM,{out},$", f"Jo,THEM,{in_},$"))


@pytest.mark.parametrize("other", ["phone", "level"])
def test_a_delivery_status_is_no_direction(writers, other):
    content = table(f"username,{other},status,text", "Jo,ME,received,$", "Ro,THEM,sent,$")
    assert writers(content + f"Ro,{THEM},received,4\n") == ["Ro", "Jo", "Ro", "Ro"]


@pytest.mark.parametrize(
    ("header", "marked", "plain"),
    [("fwd_from", "Sam", ""), ("Message Type", "Forwarded", "text"), ("Fwd Message", "Yes", "No")],
)
def test_other_forward_markers(tmp_path, header, marked, plain):
    content = table(f"From,{header},Text", f"Jo,{marked},$", f"Ro,{plain},$")
    messages, account = read_all(saved(tmp_path, "chat.csv", content))
    assert [bool(m.forwarded or m.forwarded_from) for m in messages] == [False, True, False]
    assert not account.problems


def test_one_odd_cell_does_not_hide_a_sent_flag(tmp_path):
    content = table("User,Contact,Is Sent,Text", "Jo,THEM,1,$", "Jo,THEM,0,$")
    messages, account = read_all(saved(tmp_path, "chat.csv", f"{content}Jo,{THEM},n/a,4\n"))
    assert [each.author_name or each.author for each in messages] == [THEM, OWNER, THEM]
    assert [each.place for each in account.problems] == ["line 5"]


@pytest.mark.parametrize(
    "rows",
    [
        ("Name,Phone,Type,Text", "Ro,THEM,To,$", "Ro,THEM,From,$"),
        ("NickName,Des,Text", "Ro,0,$", "Ro,1,$"),
        ("Name,Riktning,Text", "Ro,Utgående,$", "Ro,Inkommande,$"),
    ],
)
def test_a_contact_is_not_given_both_sides(remedy, rows):
    assert "--column" in remedy(table(*rows))


def test_a_name_that_two_tables_share_is_two_people_but_an_id_is_one(tmp_path):
    rows = "conversation,author,to,text\n{0},Sam,,Hi {0}\n{0},u17,Sam,Yo\n{0},{1},,Bye\n"
    paths = [saved(tmp_path, f"{c}.csv", rows.format(c, name)) for c, name in ("aA", "bB")]
    (sam, u17, only, other_sam, again, _), account = read_all(*paths)
    assert sam.author != other_sam.author and sam.author_name == other_sam.author_name == "Sam"
    assert (u17.to, again.to) == (sam.author, other_sam.author)
    assert (u17.author, again.author, only.author) == ("u17", "u17", "A")
    assert "author_id" in account.notices[0]
    assert read_all(paths[0])[0][0].author == "Sam"
    for path in paths:
        path.write_text(path.read_text().replace("author", "author_id"))
    assert [each.author for each in read_all(*paths)[0]].count("Sam") == 2
