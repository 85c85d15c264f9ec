import re

import pytest

from redshank.chat.context import passages
from redshank.chat.context.quotations import part
from redshank.chat.context.rereading import joined
from redshank.lang import scripts

WORDS = {
    "THAI": "สวัสดีตอนเช้า",
    "KANA": "おはようコーヒー",
    "HAN": "今天天氣很好",
    "HANGUL": "안녕하세요ㅋㅋ",
    "OTHER_UNSPACED": "ສະບາຍດີမင်္ဂလာសួស្តី",
}


@pytest.mark.parametrize("name", WORDS)
def test_a_range_has_its_own_script_alone(name):
    text = "".join(WORDS.values()) + "hello привет नमस्ते 12 。、「」"
    assert "".join(re.findall(f"[{getattr(scripts, name)}]", text)) == WORDS[name]


@pytest.mark.parametrize(
    "text", [WORDS["THAI"], WORDS["KANA"], WORDS["HAN"], "ㅋㅋㅋㅋㅋ", "hello"]
)
def test_the_rules_agree_on_what_has_no_spaces(text):
    is_unspaced = bool(re.match(f"[{scripts.UNSPACED}]", text))
    assert (joined([text, text]) == text * 2) == is_unspaced
    assert (len(passages.WORD.findall(text)) > 1) == is_unspaced
    assert bool(part(f'"{text * 2}"')) == is_unspaced
