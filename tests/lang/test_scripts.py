import re
from pathlib import Path

import pytest

from redshank.chat.context import passages
from redshank.chat.context.quotations import part
from redshank.chat.context.rereading import joined
from redshank.lang import scripts

WORDS = {
    "THAI": "สวัสดีตอนเช้า",
    "KANA": "おはようコーヒー",
    "HAN": "今天天氣很好々",
    "HANGUL": "안녕하세요ㅋㅋ",
    "CYRILLIC": "привітёж",
    "ARABIC": "مَرْحَبًا",
    "DEVANAGARI": "नमस्ते",
    "OTHER_UNSPACED": "ສະບາຍດີမင်္ဂလာសួស្តី",
}


@pytest.mark.parametrize("name", WORDS)
def test_a_range_has_its_own_script_alone(name):
    text = "".join(WORDS.values()) + "hello 12 。、「」・฿๑٣،।१"
    assert "".join(re.findall(f"[{getattr(scripts, name)}]", text)) == WORDS[name]


def test_the_decoders_and_links_spell_no_script_out_again():
    source = Path(scripts.__file__).parents[1]
    spelled = re.compile(r"\\u(?:0400|0900|0e0[01]|304[01]|3400|ac00)-\\u(?!0e2e)")
    files = (
        file for part in ("contacts", "links", "lang") for file in (source / part).rglob("*.py")
    )
    assert [file for file in files if spelled.search(file.read_text("utf-8"))] == [
        Path(scripts.__file__)
    ]


@pytest.mark.parametrize(
    "text", [WORDS["THAI"], WORDS["KANA"], WORDS["HAN"], "ㅋㅋㅋㅋㅋ", "hello"]
)
def test_the_rules_agree_on_what_has_no_spaces(text):
    is_unspaced = bool(re.match(f"[{scripts.UNSPACED}]", text))
    assert (joined([text, text]) == text * 2) == is_unspaced
    assert (len(passages.WORD.findall(text)) > 1) == is_unspaced
    assert bool(part(f'"{text * 2}"')) == is_unspaced
