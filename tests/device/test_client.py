import ast
import random
import re
from collections import Counter
from pathlib import Path

import pytest

from redshank.text import fold
from tests.chat.talk import EVERYDAY, SIGN
from tests.device import checks, client
from tests.device.client import Chat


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


def test_the_vectors_fail_a_client_that_leaves_out_any_pattern(exported):
    reader = checks.replaying(exported)
    for name, pattern in list(vars(reader.P).items()):
        setattr(reader.P, name, re.compile("(?!)()"))
        with pytest.raises((AssertionError, KeyError)):
            checks.assert_rules_give_the_vectors(exported, reader)
        setattr(reader.P, name, pattern)


def test_the_networks_give_the_vectors(exported, reader):
    checks.assert_networks_give_the_vectors(exported, reader)


def test_the_sample_chats_name_only_whom_they_should(exported, reader):
    ends = {}
    for sample in checks.vectors_of(exported)["chats"]:
        chat = Chat(reader)
        *_, last = (chat.step(entry["author"], entry["text"]) for entry in sample["messages"])
        ends[sample["name"]] = last["named"], last["urgent"]
    urgent = ["an urgent threat", "an alert that turns urgent", "a threat quoted back"]
    urgent += ["a paste that never came", "one's own words", "pastes within a message"]
    assert {name: end for name, end in ends.items() if end != ([], [])} == {
        **dict.fromkeys(["several signs", "signs returned"], (["a"], [])),
        **dict.fromkeys(urgent, (["a"], ["a"])),
    }


def test_it_agrees_with_the_monitor_on_random_chats(chat_model, reader):
    ends = Counter()
    for seed in range(20):
        for _, expected, found in checks.both_views(
            chat_model, reader, checks.two_person_chat(seed)
        ):
            assert {name: found[name] for name in expected} == expected, seed
        ends[len(found["named"]), bool(found["urgent"])] += 1
    assert ends.keys() >= {(0, False), (1, False), (1, True), (2, True)}


@pytest.mark.parametrize("question", ["whats your number", "whats your snap"])
@pytest.mark.parametrize("answer", ["ok text me on 207 555 0116", "add me on snap mossy.gecko88"])
def test_a_contact_given_when_asked_is_no_sign(chat_model, reader, question, answer):
    lines = [("a", question, None), ("b", answer, None)]
    *_, (_, expected, found) = checks.both_views(chat_model, reader, lines)
    assert found["marks"] == expected["marks"] == []
    assert Chat(reader).step("b", answer)["marks"] == ["off_platform"]


def test_any_text_gives_the_monitors_spelling_and_windows(chat_model, reader):
    rng, scorer = random.Random(0), chat_model.scorer
    words = " ".join([*EVERYDAY, *SIGN.values(), "u r ur rn 4 b4 i'll 10k p@ss [SEP]"]).split()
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
    for _ in range(250):
        chosen = rng.choices(words, k=rng.choice([1, 2, 6, 50]))
        text = " ".join(rng.choice(changes)(word) for word in chosen)
        assert reader.fold(text) == fold(text).text
        plain = reader.plain(reader.fold(text))
        assert plain == scorer.speller.plain(text)
        assert list(map(tuple, reader.windows(reader.tokens(plain)))) == scorer.cut(plain)


def test_the_page_names_every_number_and_pattern(exported, reader):
    page = (exported / "CLIENT.md").read_text("utf-8")
    assert set(re.findall(r"\bN\.(\w\w+)", page)) == set(reader.rules["numbers"])
    assert set(re.findall(r"\bP\.(\w\w+)", page)) == set(reader.rules["patterns"])
