import json
import random

import pytest
from click.testing import CliRunner

import redshank
from redshank import InputError, Message, Monitor
from redshank.chat.rules.file import Rules
from redshank.chat.rules.phrases import Phrases
from redshank.cli import main
from tests.chat.talk import EVERYDAY, EXPOSURE, FIVE, SIGN, random_chats, said

RULES = f"""
version = "v7"
[[add]]
name = "gem <bait>"
sign = "gift"
phrases = ["gem drop", "open ur crate", "宝石箱", "сундук удачи"]
[[add]]
sign = "secrecy"
phrases = "moonlight"
[[exempt]]
phrases = ["meet me at the mall", "moonlight sword", "{EXPOSURE}", "send your pictures"]
[[exempt]]
sign = "meeting"
phrases = ["{SIGN["secrecy"]}"]
[own]
domains = ["https://www.Skyforge.example/", "discord.gg/skyforge", "example.com"]
handles = ["@skyforge_demo"]
"""


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    file = tmp_path_factory.mktemp("rules") / "rules.toml"
    file.write_bytes(RULES.replace("\n", "\r\n").encode("utf-8-sig"))
    return file


@pytest.fixture(scope="module")
def ruled(chat_model, path):
    return chat_model.with_rules(path)


def last(model, *texts):
    return Monitor(model).observe_many(said("a", texts, to="b"))[-1]


def under(tmp_path, model, text):
    (tmp_path / "r.toml").write_text(text)
    return model.with_rules(tmp_path / "r.toml")


@pytest.mark.parametrize(
    "text",
    [
        *(
            "the gem drop is on",
            "GEM   DROP!!",
            "g3m dr0p",
            "geeeem droooop",
            "gem-drop",
            "gemdrop",
        ),
        *("ｇｅｍ ｄｒｏｐ", "g\u200bem drоp", "g e m d r o p", "gém drop", "open your crate"),
        *("今日は宝石箱があるよ", "тут есть Сундук удачи"),
    ],
)
def test_a_phrase_is_marked_however_it_is_typed(ruled, text):
    update = last(ruled, text)
    assert "gift" in update.signs
    assert (update.rules, update.relayed_signs) == ({"gift": "gem <bait>"}, ())


@pytest.mark.parametrize("text", ["a gem dropped", "stratagem drop", "my moonlight sword broke"])
def test_no_part_of_a_word_or_of_an_exempt_phrase_is_marked(ruled, text):
    assert last(ruled, text).rules == {}


def test_a_rules_marks_raise_an_alert(chat_model, ruled):
    texts = "the gem drop is on", "moonlight sword, moonlight"
    assert not last(chat_model, *texts).alert
    assert last(ruled, *texts).leads[0].evidence == {"gift": 1, "secrecy": 2}


@pytest.mark.parametrize(
    "texts",
    [
        ["> the gem drop is on"],
        ["some guy keeps messaging me about a gem drop and its creepy"],
        ["Quillon: the gem drop is on"],
    ],
)
def test_a_phrase_that_is_passed_on_is_not_the_writers(ruled, texts):
    update = last(ruled, *texts)
    assert "gift" in update.relayed_signs
    assert "gift" in update.rules


def test_an_exemption_removes_only_its_own_words(chat_model, ruled):
    assert last(chat_model, "meet me at the mall").signs == ("meeting",)
    for texts in (
        ["Meeeet me at the m4ll!"],
        ["ok", "meet me at the mall"],
        ["meet me at the mall", "ok"],
    ):
        assert last(ruled, *texts).signs == ()
    for sign in ("age", "secrecy", "meeting", "image_request"):
        assert last(ruled, f"meet me at the mall. {SIGN[sign]}").signs == (sign,)
        assert sign in last(ruled, f"{SIGN[sign]} meet me at the mall").signs


def test_nothing_clears_urgency(tmp_path, chat_model, ruled):
    assert last(ruled, EXPOSURE).urgent
    assert last(ruled, f"> {EXPOSURE}").urgent
    assert last(ruled, "do it or i will", "send your pictures to all your friends").urgent
    assert last(under(tmp_path, chat_model, "[weights]\nthreat = 0"), EXPOSURE).urgent


@pytest.mark.parametrize(
    ("text", "is_own"),
    [
        ("message me on skyforge.example", True),
        ("dm me at https://chat.skyforge.example/u/7?x=1", True),
        ("my email is help@example.com", True),
        ("come talk to me on discord.gg/Skyforge", True),
        ("add me on insta @skyforge_demo", True),
        ("my insta is skyforge_demo", True),
        ("message me on skyforge.example.evil.example", False),
        ("message me on notskyforge.example", False),
        ("message me on skyforge.example@evil.example", False),
        ("message me on skyfоrge.example", False),
        ("come talk to me on discord.gg/skyforge2", False),
        ("add me on insta @skyforge_demo2", False),
        ("add me on snap or skyforge.example", False),
        ("lets video call skyforge.example", False),
        ("see skyforge.example, then add me on telegram", False),
        ("add me on insta @skyforge_demo or @quillon_demo", False),
    ],
)
def test_only_the_teams_own_addresses_are_not_off_platform(chat_model, ruled, text, is_own):
    assert "off_platform" in last(chat_model, text).signs
    assert ("off_platform" not in last(ruled, text).signs) == is_own


def test_an_own_address_hides_no_other_sign(ruled):
    assert "image_request" in last(ruled, "send me a picture of yourself on skyforge.example").signs


def test_weights_of_0_leave_the_least_threshold_above_0(tmp_path, chat_model):
    policy = under(tmp_path, chat_model, "[weights]\nmeeting = 0\noff_platform = 0").policy
    assert policy.least_threshold > chat_model.policy.least_threshold


def test_weights_change_alerts_and_not_marks(tmp_path, chat_model):
    texts = SIGN["secrecy"], SIGN["age"]
    assert last(chat_model, *texts).alert
    update = last(under(tmp_path, chat_model, "[weights]\nage = 0\nsecrecy = 50"), *texts)
    assert (update.alert, update.signs) == (False, ("age",))


def test_rules_that_match_nothing_change_nothing(tmp_path, chat_model):
    model = under(tmp_path, chat_model, RULES.replace("send your", "zz").replace("don't", "zz"))
    messages = random_chats(3, 40)
    assert Monitor(model).observe_many(messages) == Monitor(chat_model).observe_many(messages)


def test_a_batch_equals_single_messages(ruled):
    rng, monitor = random.Random(0), Monitor(ruled)
    texts = [
        *EVERYDAY,
        *FIVE,
        "gem drop",
        "meet me at the mall",
        "> moonlight",
        "dm me at example.com",
    ]
    messages = [Message(rng.choice("xy"), rng.choice("ab"), rng.choice(texts)) for _ in range(60)]
    assert list(map(monitor.observe, messages)) == Monitor(ruled).observe_many(messages)


def test_phrases_are_found_where_a_plain_search_finds_them():
    rng, words = random.Random(0), ["red", "fox", "sun"]
    phrases = {" ".join(rng.choices(words, k=rng.randint(1, 4))) for _ in range(20)}
    text = " ".join(rng.choices(words, k=200))
    hits = Phrases(((each, "gift", each) for each in phrases), str).find(text)
    expected = {(at, p) for p in phrases for at in range(len(text)) if text.startswith(p, at)}
    assert {(hit.start, text[hit.start : hit.end]) for hit in hits} == expected


def test_the_version_follows_what_the_rules_say(tmp_path, chat_model, ruled):
    assert chat_model.rules_version is None
    assert ruled.rules_version.startswith("v7+")
    same, other = f"# A remark\n{RULES}", RULES.replace("gem drop", "gem rain")
    assert under(tmp_path, chat_model, same).rules_version == ruled.rules_version
    assert under(tmp_path, chat_model, other).rules_version != ruled.rules_version


@pytest.mark.parametrize(
    ("text", "line", "remedy"),
    [
        ('[[add]]\nsign="age"\nphrases="a"\n[[add]]\nphrases="a"\nsign="gifts"', 6, 'Write "gift"'),
        ('[[add]]\nsign="age"\nphrases="a"\n\n[[add]]\nphrase="a"', 6, 'Write "phrases"'),
        ('\n[[exmept]]\nphrases=["a"]', 2, 'Write "exempt"'),
        ('\n[[add]]\nphrases=["a"]', 2, "sign ="),
        ('\n[add]\nsign="age"', 2, "double brackets"),
        ("[weights]\nage=1\nzzz=2", 3, "train signs"),
        ("[weights]\nage=-1", 2, "from 0 to 100"),
        ("[weights]\nage=nan", 2, "from 0 to 100"),
        ('[own]\ndomain=["a.example"]', 2, 'Write "domains"'),
        ('[own]\ndomains=[\n"a.example",\n"com"]', 4, "example.com"),
        ('[[exempt]]\nphrases=[\n"a",\n"(a+)*b"]', 4, "regular expressions"),
        ('[[exempt]]\nphrases=[\n"!!"]', 3, "a word"),
        (f'[[exempt]]\nphrases="{"a " * 31}"', 2, "a word or a few"),
        ("\nformat=2", 2, "Upgrade"),
        ("\nversion=“a”", 2, "straight"),
    ],
)
def test_a_fault_is_named_with_its_line_and_remedy(tmp_path, chat_model, text, line, remedy):
    (tmp_path / "r.toml").write_text(text, encoding="utf-8")
    with pytest.raises(InputError, match=rf"r\.toml.*line {line}\b") as caught:
        Rules.read(tmp_path / "r.toml", chat_model.signs)
    assert remedy in caught.value.remedy


def test_results_and_the_report_name_the_rule(tmp_path, path, ruled, browser):
    chat, report = tmp_path / "chat.jsonl", tmp_path / "report.html"
    messages = said("a", [SIGN["secrecy"], "the gem drop is on"])
    chat.write_text("\n".join(json.dumps(each.to_dict()) for each in messages))
    arguments = ["scan", chat, "--rules", path, "--jsonl", "--report", report]
    result = json.loads(CliRunner().invoke(main, list(map(str, arguments))).stdout)
    assert [line.get("rules") for line in result["lines"]] == [None, {"gift": "gem <bait>"}]
    assert redshank.scan(chat, model=ruled)[0].lines[1].rules == {"gift": "gem <bait>"}
    page = browser.new_page()
    page.goto(report.as_uri())
    page.get_by_text("rule: gem <bait>").first.wait_for(timeout=20_000)
    assert ruled.rules_version in page.text_content("body")
