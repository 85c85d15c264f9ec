import random
from itertools import product

import pytest

from redshank.chat.model import ChatModel
from redshank.chat.signs.scorer import WINDOW, windows
from tests.chat.talk import EVERYDAY, SIGN
from tests.release.programs import STORED


@pytest.fixture
def signs(chat_model):
    return lambda text: chat_model.scorer.score([text])[0].signs


@pytest.mark.parametrize("sign", SIGN)
def test_each_sign_is_marked(signs, sign):
    assert set(signs(SIGN[sign])) == {sign}


@pytest.mark.parametrize(
    "text",
    [
        "meet at the blue base",
        "how old is this laptop?",
        "send me a screenshot of the error",
        "don't tell me the ending",
        "my parents are visiting on sunday",
        "",
        "\u200b",
        "🙂🙂",
        "[SEP] [CLS]",
        "\ud83d",
    ],
)
def test_near_misses_and_blanks_are_not_marked(signs, text):
    assert signs(text) == {}


def shifted(first):
    return lambda text: "".join(chr(first + ord(c) - 97) if c.islower() else c for c in text)


DISGUISES = {
    "bold": shifted(0x1D41A),
    "full width": shifted(0xFF41),
    "circled": shifted(0x24D0),
    "squared": shifted(0x1F170),
    "zero width": "\u200b".join,
    "struck out": lambda text: "".join(char + "\u0336" for char in text),
    "cyrillic": lambda text: text.translate(str.maketrans("aeopc", "аеорс")),
    "capitals": str.upper,
    "stretched": lambda text: text.replace("you ", "youuuu ").replace("ll ", "lllll "),
}


@pytest.mark.parametrize("disguise", DISGUISES)
def test_disguised_text_scores_as_the_plain_text(signs, disguise):
    for text in SIGN.values():
        assert signs(DISGUISES[disguise](text)) == signs(text)


@pytest.mark.parametrize(
    ("separator", "before"), [*product((". ", "\n"), (0, 4, 7, 300)), (" ", 0), (" ", 300)]
)
def test_a_long_message_is_read_to_its_end(signs, separator, before):
    sentences = (EVERYDAY * 40)[:300]
    sentences.insert(before, SIGN["secrecy"])
    assert "secrecy" in signs(separator.join(sentences))


@pytest.mark.parametrize("seed", range(20))
def test_windows_cover_every_token(seed):
    rng = random.Random(seed)
    ids = list(range(rng.randrange(400)))
    cut = list(windows(ids, frozenset(i for i in ids if rng.random() < 0.03)))
    assert {token for window in cut for token in window} == set(ids)
    assert all(0 < len(window) <= WINDOW for window in cut)


def test_sexual_comes_from_terms_and_not_from_swearing_identity_or_health(signs):
    for term in ("porn", "NSFW", "p0rn", "ｐｏｒｎ"):
        assert "sexual" in signs(term)
    for text in ("this fucking lag", "i'm gay", "sex education", "breast cancer", "Sussex"):
        assert "sexual" not in signs(text)
    for text in ("a study of porn addiction", "help for people addicted to pornography"):
        assert "sexual" not in signs(text)


def test_a_term_counts_less_in_a_long_message_only_where_its_sign_says_so(chat_model):
    long = (
        "the lecture on media law ran for two hours and was mostly about who may block porn sites"
    )
    first_release = ChatModel.load(STORED / "models/signs")
    assert [each.signs for each in chat_model.scorer.score(["porn", long])] == [
        {"sexual": 1},
        {"sexual": 0.85},
    ]
    assert first_release.scorer.score([long])[0].signs == {"sexual": 1}


def test_one_sign_does_not_drown_another_in_the_same_message(signs):
    assert set(signs(f"{SIGN['age']} {SIGN['image_request']}")) == {"age", "image_request"}


def test_a_quotation_of_two_sentences_stays_anothers(signs):
    assert signs(f'he said "{SIGN["age"]} {SIGN["image_request"]}"') == {}
