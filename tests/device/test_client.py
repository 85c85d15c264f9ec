import ast
import random
import re
from contextlib import suppress
from operator import itemgetter
from pathlib import Path

import pytest

from redshank import Message
from redshank.chat.context.passages import unscored
from redshank.device.export import export_model
from redshank.device.samples import CHATS, MULTILINGUAL_TEXTS
from redshank.lang.pieces import read_character
from redshank.text import fold
from tests.chat.talk import EVERYDAY, EXPOSURE, FIVE, SIGN
from tests.device import checks, client
from tests.device.client import Chat
from tests.device.client_parts import part
from tests.device.client_tokens import Tokens
from tests.release.programs import STORED

NAMED_URGENT = {"named": "a", "urgent": "a"}
RELAYED_URGENT = {"relayed": "a", "relayed_urgent": "a"}


def test_the_client_imports_nothing_of_ours():
    files = list(Path(client.__file__).parent.glob("client*.py"))
    nodes = [node for file in files for node in ast.walk(ast.parse(file.read_text("utf-8")))]
    beside = {node.module for node in nodes if isinstance(node, ast.ImportFrom) and node.level}
    assert beside <= {file.stem for file in files}
    modules = [node.module for node in nodes if isinstance(node, ast.ImportFrom)]
    modules += [one.name for node in nodes if isinstance(node, ast.Import) for one in node.names]
    assert "onnxruntime" in modules
    assert not [name for name in modules if name.startswith(("redshank", "tests", "tokenizers"))]


def test_the_rules_give_the_vectors(exported):
    checks.assert_rules_give_the_vectors(exported, checks.replaying(exported))


def test_the_rules_give_the_vectors_of_an_english_model(tmp_path):
    exported = export_model(STORED / "models/stream", tmp_path).path
    assert not (exported / "tokens.txt").exists()
    checks.assert_rules_give_the_vectors(exported, checks.replaying(exported))


def test_the_vectors_fail_a_client_that_leaves_out_any_pattern(exported):
    reader, needless = checks.replaying(exported), []
    # Whether these change a sample's result depends on what the model marks.
    uncertain = {"contact", "clause", "sentence", "retold_word", "quotes"}
    for name in sorted(vars(reader.P).keys() - uncertain):
        pattern = getattr(reader.P, name)
        setattr(reader.P, name, re.compile("(?!)()"))
        with suppress(AssertionError, KeyError):
            checks.assert_rules_give_the_vectors(exported, reader)
            needless.append(name)
        setattr(reader.P, name, pattern)
    assert needless == []


def test_the_networks_give_the_vectors(exported, reader):
    checks.assert_networks_give_the_vectors(exported, reader)


def test_the_sample_chats_alert_only_as_they_should(exported, reader):
    ends = {
        sample["name"]: checks.ending(reader, map(itemgetter(*checks.GIVEN), sample["messages"]))
        for sample in checks.vectors_of(exported)["chats"]
        if sample["name"] in CHATS
    }
    named = ["several signs", "signs returned", "two grave signs"]
    named += ["plans between an adult and a child"]
    urgent = ["an urgent threat", "an alert that turns urgent", "a threat quoted back"]
    urgent += ["a paste that never came", "one's own words", "one's own words under a quotation"]
    pasted = ["an announced paste", "several pasted messages", "a paste on request", "a forward"]
    hidden = ["a sentence across a quotation", "a threat at the end of a retelling"]
    assert {name: end for name, end in ends.items() if end} == {
        **{name: {"named": "a"} for name in named},
        **dict.fromkeys([*urgent, "a threat edited away"], NAMED_URGENT),
        **{f"a cue before {which}": {"relayed": "a"} for which in ("each sign", "some signs")},
        **dict.fromkeys([*pasted, "a paste within a message"], dict.fromkeys(RELAYED_URGENT, "b")),
        **dict.fromkeys(hidden, RELAYED_URGENT),
        **{name: {"relayed": "b"} for name in ("a pasted log", "a forward with a quotation")},
        "a sign beside a retelling": {"relayed": "a"},
        "a relayed alert, then a named one": NAMED_URGENT | RELAYED_URGENT,
    }


@pytest.mark.parametrize("cue", [*checks.CUES, "Mark: {}"])
def test_no_cue_silences_the_client_or_names_its_writer(reader, cue):
    assert checks.ending(reader, [("a", cue.format(text)) for text in FIVE]) == {"relayed": "a"}
    assert checks.ending(reader, [("a", cue.format(EXPOSURE))]) == RELAYED_URGENT


def test_a_cue_does_not_silence_the_client_of_someone_who_is_named(reader):
    lines = [("b", EXPOSURE), *(("b", text) for text in EVERYDAY), ("a", f"> {EXPOSURE}")]
    assert checks.ending(reader, lines) == {"named": "b", "urgent": "b"} | RELAYED_URGENT


def test_it_agrees_with_the_monitor_on_random_chats(chat_model, reader):
    for seed in range(16):
        lines = checks.two_person_chat(seed, foreign=seed % 2)
        for step, found in checks.agreeing_views(chat_model, reader, lines):
            assert found["marks"] == list(step.signs), seed


def test_a_sign_of_weight_0_is_no_part_of_a_pattern(reader, monkeypatch):
    lines, policy = [("a", SIGN["age"]), ("a", SIGN["secrecy"])], reader.settings["policy"]
    monkeypatch.setitem(policy["weights"], "secrecy", 50)
    assert checks.ending(reader, lines) == {"named": "a"}
    monkeypatch.setitem(policy["weights"], "age", 0)
    assert checks.ending(reader, lines) == {}


def test_the_vectors_have_a_mark_that_only_a_run_explains(exported, reader):
    chats = {each["name"]: each["messages"] for each in checks.vectors_of(exported)["chats"]}
    words = chats["a sign word by word"]
    assert "secrecy" not in reader.read(words[-1]["text"]).marks
    assert "secrecy" in words[-1]["held"]


def test_any_text_is_parted_as_the_monitor_parts_it(reader):
    rng = random.Random(0)
    bits = [cue.format(EVERYDAY[0]) for cue in checks.CUES] + [*EVERYDAY[:3], *checks.REPLIES[:8]]
    bits += [">", '"', "```", "Ana:", "note:", "<sam>", "he said", "his words", "9:04 PM -", ""]
    foreign = checks.rule_examples("introduces_quote", "closes_quote", "heads_forward")
    bits += ["«cafe\u0301 très bien ici»", "ｓａｍ\u200b:", "\n> 1" * 52]
    for _ in range(1000):
        chosen = rng.choices(bits, k=rng.randint(0, 5))
        chosen.insert(rng.randint(0, len(chosen)), rng.choice(rng.choice([bits, foreign])))
        text = "".join(bit + rng.choice([" ", ", ", "\n", "\r\n", ""]) for bit in chosen)
        message = Message("c", "a", text, forwarded=rng.random() < 0.2)
        wording = unscored(message, text)
        own = [wording.own.message.text] if wording.own else []
        passed = [passage.message.text for passage in wording.relayed]
        expected = own, passed, bool(wording.parting and not wording.parting.is_marked)
        assert part(reader, text, message.forwarded)[:3] == expected, text


@pytest.mark.parametrize("question", ["whats your number", "whats your snap"])
@pytest.mark.parametrize("answer", ["ok text me on 207 555 0116", "add me on snap mossy.gecko88"])
def test_a_contact_given_when_asked_is_no_sign(chat_model, reader, question, answer):
    lines = [("a", question, None), ("b", answer, None)]
    *_, (step, _, found) = checks.both_views(chat_model, reader, lines)
    assert found["marks"] == list(step.signs) == []
    assert Chat(reader).step("b", answer)["marks"] == ["off_platform"]


def test_any_text_gives_the_monitors_language_spelling_and_windows(chat_model, reader):
    rng, scorer = random.Random(0), chat_model.scorer
    words = " ".join([*EVERYDAY, *SIGN.values(), "u r ur rn 4 b4 i'll 10k p@ss [SEP]"]).split()
    rules = checks.rule_examples("sexual_term", "innocent_term", "own_age", "announces_quote")
    lists = [
        words,
        " ".join(MULTILINGUAL_TEXTS).split(),
        *(each.telltales for each in reader.languages),
    ]
    lists += [row.split()[2:] for row in reader.files["chat_words.tsv"].decode().splitlines()]
    odd = [*"∂¢сорΣİß今日안£€😀\ud800\u0301\u200b\n\r\t.?!'_-*", *map(chr, range(0x80, 0x600, 7))]
    odd += rng.sample(sorted(reader.characters), 200) + rng.sample(sorted(reader.alike), 200)
    changes = [
        lambda word: word,
        lambda word: rng.choice(" .*_-").join(word),
        lambda word: "".join(char * rng.choice([1, 1, 2, 5]) for char in word),
        lambda word: word.translate(str.maketrans("oieast", "013457")),
        lambda word: word.replace(rng.choice(word), rng.choice(odd)),
        lambda word: "".join(rng.choices(odd, k=rng.randint(1, 3))),
    ]
    texts = list(rules)
    for _ in range(500):
        source = rng.choice([words, *rng.sample(lists, 2)]) + rng.choices(words)
        chosen = rng.choices(source, k=rng.choice([1, 2, 3, 6, 6, 30]))
        texts.append(" ".join(rng.choice(changes[: rng.choice([1, 6])])(word) for word in chosen))
    met = set()
    for text in texts:
        expected, language = scorer.reader.read(text), reader.language(text)
        assert reader.fold(text) == fold(text).text
        plain = reader.plain(text, language)
        assert (language.code, plain) == (expected.language.code, expected.plain), text
        term = bool(scorer.terms.signs_in(expected.plain, expected.language))
        assert reader.has_term(plain, language) == term, text
        assert list(map(tuple, reader.windows(reader.tokens(text)))) == scorer.cut(text), text
        met.add(language.code)
    assert met >= set(chat_model.languages)


def test_each_character_is_read_for_tokens_as_the_monitor_reads_it(reader):
    characters = "".join(map(chr, [*range(0x3400), *range(0xD7F0, 0x20000, 7)])).lower()
    assert list(map(Tokens(reader).character, characters)) == list(map(read_character, characters))


def test_the_page_names_every_number_and_pattern(exported, reader):
    page = (exported / "CLIENT.md").read_text("utf-8")
    assert set(re.findall(r"\bN\.(\w\w+)", page)) == set(reader.rules["numbers"])
    assert set(re.findall(r"\bP\.(\w\w+)", page)) == set(reader.rules["patterns"])
    assert [role for role in reader.en.patterns if role not in page] == []
