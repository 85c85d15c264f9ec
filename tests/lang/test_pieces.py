import random

import pytest

from redshank.chat.model import open_folder
from redshank.lang.pieces import Pieces, spellings, tidied
from redshank.models.runtime import Encoder


@pytest.fixture(scope="module")
def pieces():
    return Pieces(Encoder(open_folder(None)).tokenizer)


@pytest.mark.parametrize(
    ("typed", "plain"),
    [
        ("H0w 0ld 15 th3 c4t???", "how old 15 the cat?"),
        ("heeeey", "hey"),
        ("a s e c r e t", "asecret"),
        ("s.e.c.r.e.t", "secret"),
        ("ѕее thе саt", "see the cat"),
        ("ＨＯＬＡ😀amigo", "hola amigo"),
        ("İyi geceler", "iyi geceler"),
        ("\u202bمَرْحَبـــا\u202c؟", "مرحبا?"),
        ("ho\u0302m nay", "hôm nay"),
        ("你好。吃饭了吗？", "你好.吃饭了吗?"),
        ("one\ntwo", "one. two"),
    ],
)
def test_a_typed_form_reads_as_the_plain_one(pieces, typed, plain):
    assert pieces.of_text(typed) == pieces.of_text(plain) != []


@pytest.mark.parametrize(("one", "other"), [("más", "mas"), ("đi", "di"), ("мой", "мои")])
def test_accents_that_are_spelling_stay(pieces, one, other):
    assert pieces.of_text(one) != pieces.of_text(other)


@pytest.mark.parametrize("word", ["5am", "10k", "$50", "2024", "7:30pm"])
def test_an_amount_keeps_its_digits(word):
    assert spellings(word) == [word]


@pytest.mark.parametrize("seed", range(5))
def test_any_characters_give_known_tokens(pieces, seed):
    rng = random.Random(seed)
    codes = [rng.randrange(rng.choice((0x80, 0x3000, 0x20000))) for _ in range(400)]
    text = "".join(map(chr, codes)) + "\ud83d <s> </s>"
    assert all(3 <= token < pieces.size for token in pieces.of_text(text))
    assert tidied(text).encode()
