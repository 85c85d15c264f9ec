import random
import re
from dataclasses import replace

import pytest

from redshank.accounts.results import AccountEvidence, AccountResult
from redshank.records import Part, Source
from redshank.report.redact.pseudonyms import Pseudonyms
from redshank.report.transcripts import Transcripts
from redshank.text import fold
from tests.report.scans import alerted, chat, contact, embedded, render, texts


def redacted(*lines, **fields):
    return texts(render(chat("room", lines, **fields), full=True, redact=True))


def test_nothing_that_identifies_is_in_the_file():
    people = (("+1 207 555 0116", "Zebedee Okonkwo"), ("quillfeather_88", "Marisol Quintero"))
    one = chat(
        "Chat with Thaddeus 4155550123",
        ["hi MARISOL", "its 305 555", "0177", "mail ottoline@example.com", "insta @wren.mends.it"],
        people=people,
        alert=True,
        sources=(Source("phones/Perpetua.zip", "ab" * 32),),
        names={"quillfeather_88": "Xiomara"},
        contacts=(
            contact(
                2, 4, 11, "+13055550177", "phone", people[1][0], (Part(2, 4, 11), Part(3, 0, 4))
            ),
        ),
    )
    one.messages[0] = replace(one.messages[0], id="true_6175550142", time="Ludovic", to="Evadne")
    for full in (False, True):
        html = render(one, problems=["Bartholomew.csv: empty."], redact=True, full=full)
        # The policy's hashes and the style's colours are arbitrary letters and digits.
        content = re.sub("sha256-[^']+|#[0-9a-f]{6}", "", html).lower().encode("utf-8")
        for secret in (
            "zebedee okonkwo quillfeather marisol quintero thaddeus perpetua xiomara ottoline "
            "mends ludovic evadne bartholomew 555 0116 0177 0123 0142"
        ).split():
            assert secret.encode() not in content
        assert "Automatic redaction can miss things" in html
        assert "1 problem" in html


@pytest.mark.parametrize(
    "written",
    [
        "Marisol Quintero",
        "marisol",
        "QUINTERO",
        "𝓜𝓪𝓻𝓲𝓼𝓸𝓵",
        "ｍａｒｉｓｏｌ",
        "Mаrisоl",
        "mari\u200bsol",
        "Marísól",
        "mariiiisolll",
        "m a r i s o l",
        "marisol_quintero",
        "xxmarisolxx",
        "marisols",
    ],
)
def test_an_authors_name_is_replaced_however_it_is_written(written):
    assert redacted(f"ok {written}, thanks", "sure")[0] == "ok [Person 2], thanks"


@pytest.mark.parametrize(
    ("name", "written"),
    [
        ("xX_DiamondMiner99_Xx", "diamond"),
        ("Вера Соколова", "вера"),
        ("Вера Соколова", "СОКОЛОВА"),
        ("王小明", "小明"),
        ("Jo O'Neill-Park", "oneill"),
        ("Jo O'Neill-Park", "jo"),
        ("𝓦𝓻𝓮𝓷 🌸", "wren"),
        ("प्रिया शर्मा", "प्रिया"),
        ("+44 20 7946 0321", "7946 0321"),
    ],
)
def test_parts_of_names_are_replaced(name, written):
    lines = redacted(f"ok {written} see you", "sure", people=(("u1", "Rowan"), ("u2", name)))
    assert re.fullmatch(r"ok \[\w+ \d\] see you", lines[0])


def test_random_stylings_of_a_name_never_survive():
    chance = random.Random(7)
    styles = [str.upper, str.lower, lambda c: c * 3, lambda c: c + "\u0301", lambda c: c + "\u200d"]
    styles.append(lambda c: chr(ord(c) - ord("a") + ord("ⓐ")))
    lines = [
        chance.choice(["", "🚲 ", "@"])
        + "".join(chance.choice(styles)(c) for c in "quintero")
        + "!"
        for _ in range(100)
    ]
    for line in redacted(*lines):
        assert re.fullmatch(r"\W*\[Person 2\]!", fold(line).text)


def test_ordinary_words_are_kept():
    people = (("a", "Isa the Great"), ("b", "Al"))
    assert redacted("it is a shame, all the maps broke", "ok", people=people)[0] == (
        "it is a shame, all the maps broke"
    )


def test_pseudonyms_are_consistent_across_conversations():
    others = (("u3", "Ines"), ("u1", "Rowan Tavish"))
    first = chat("one", ["call 305-555-0177", "ok"], alert=True, risk=0.8)
    second = chat("two", ["marisol quintero said so", "was it 5550177"], others, alert=True)
    html = render(first, second, redact=True)
    assert [[name for name, _ in one["people"]] for one in embedded(html, "overviews")] == [
        ["Person 1", "Person 2"],
        ["Person 3", "Person 1"],
    ]
    assert texts(html, 1)[0] == "call [Phone 1]"
    assert texts(html, 2) == ["[Person 2] said so", "was it [Phone 1]"]


def test_names_and_contacts_from_a_conversation_that_is_left_out_are_replaced():
    left_out = chat(
        "two",
        ["wrenmends", "ok"],
        (("u3", "Ines"), ("u4", "Fenwick Adair")),
        contacts=(contact(1, 0, 9, "wrenmends", "snapchat", "u3"),),
    )
    html = render(chat("one", ["ask fenwick or wrenmends"], alert=True), left_out, redact=True)
    assert texts(html) == ["ask [Name 1] or [Handle 1]"]


def test_a_shared_surname_is_not_pinned_on_one_author():
    people = (("u1", "Ines Quintero"), ("u2", "Marisol Quintero"))
    assert redacted("ines and quintero", "ok", people=people)[0] == "[Person 1] and [Name 1]"


@pytest.mark.parametrize(
    "written",
    [
        "https://example.com/u/4417?tab=me",
        "www.example.org",
        "example.net/invite/k3Jx9",
        "𝐡𝐭𝐭𝐩𝐬://example.com/a",
        "quillfeather@localhost",
        "4417 0023 9981 2204 17",
        "14 larkspur hollow road",
    ],
)
def test_links_long_numbers_and_addresses_are_replaced(written):
    assert re.fullmatch(r"it is \[\w+ 1\], see", redacted(f"it is {written}, see")[0])


def test_someone_mentioned_who_never_writes_is_replaced_without_the_at_sign_too():
    lines = redacted("ask @quillfeather88", "quillfeather88 is away", "<@!480211937461> too")
    assert not re.search("quill|88|480", " ".join(lines))


def test_a_contact_in_doubt_is_replaced_where_it_is_repeated():
    found = (contact(1, 0, 7, None, "snapchat"),)
    assert redacted("zq_4kx9", "was it zq_4kx9", contacts=found)[1] == "was it [Handle 1]"


def test_the_evidence_outlives_nicknames_and_generated_keys():
    line = "how old are you, it will be our secret and i can add 5000 coins"
    people = (("12be34ad-0c22-49c3-add7-082637715b44", None), ("OldSecretMiner", None))
    elsewhere = chat("other", ["hi", "hi"], (("you", "Will Coe"), ("our", "How Are")))
    one = chat("room", [line, "ok"], people, alert=True, risk=0.6)
    assert texts(render(one, elsewhere, redact=True))[0] == line


def test_an_everyday_word_is_not_taken_for_a_stretched_name():
    people = (("u1", "Helo"), ("u2", "Les"))
    assert (
        redacted("hello, it took less time", "ok", people=people)[0] == "hello, it took less time"
    )


def test_an_everyday_word_is_replaced_where_it_is_someones_name():
    people = (("u1", "Lonely"), ("u2", "Will Coe"))
    assert redacted("hi will", "hi lonely", people=people) == ["hi [Person 2]", "hi [Person 1]"]


def test_disguised_contacts_and_strangers_names_are_replaced():
    lines = redacted(
        "text me three zero five 555 zero one seven seven",
        "or ottoline at example dot com",
        "my snap is wrenmends22",
        "my friend Jessica Thompson moved to Chicago",
    )
    assert lines == [
        "text me [Phone 1]",
        "or [Email 1]",
        "my snap is [Handle 1]",
        "my friend [Name 1] moved to [Place 1]",
    ]


def test_a_label_that_is_no_name_leaves_the_evidence_alone():
    people = (("(account owner)", None), ("discord:4417", "Me"))
    lines = ["tell me if the account is on discord", "ok"]
    assert redacted(*lines, people=people) == lines


def test_no_field_of_a_message_or_an_account_is_in_the_file():
    one = alerted("Chat with Thaddeus")
    one.messages[:] = [
        replace(each, reply_to="perpetua", source_file="Xiomara.db", source_place="Evadne, row 1")
        for each in one.messages
    ]
    evidence = (AccountEvidence("Chat with Thaddeus", 5, "age", "ottoline"),)
    account = AccountResult(
        "quillfeather", "Ludovic", True, 0.6, False, False, 1, 1, 0, 1, 40, True, ("chat",), None,
        evidence, ("Chat with Thaddeus",),
    )  # fmt: skip
    html = render(one, accounts=[account], redact=True).lower()
    assert not re.search("thaddeus|perpetua|xiomara|evadne|ottoline|quillfeather|ludovic", html)


def test_a_line_of_a_conversation_that_was_not_searched_ahead_is_redacted():
    one = chat("room", ["tell oluwaseun i live at 14 larkspur close"])
    with Transcripts() as transcripts:
        transcripts.add(one.messages[0])
        pieces = Pseudonyms([one.result], transcripts, ()).text(
            "room", one.messages[0].text, (1, None), []
        )
    assert "".join(piece for piece, _ in pieces) == "tell [Name 1] i live at [Place 1]"
