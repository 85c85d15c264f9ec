import re
import tomllib
from importlib.resources import files

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from redshank.lang import languages, pooled_pattern
from redshank.lang.openings import QuickSearch

PATTERNS = [
    r"ab|ac|b c",
    r"\ba[bc]?c\b|(?<!a)bb",
    r"(?:^|[ab] )c",
    r"a(?=b)|c(?!c)\w+$",
    r"(?:ab)?c{2,}|(a)\1",
    r"[^a]b|[a-c]c",
    r"abcabcab|abcabcb",
    r"(?i)ab",
    r"(?i:a)b|c",
    r"(?m)^b|a??c",
    r"a?",
    r"(?!)",
]


def span(found):
    return found and found.span()


@pytest.mark.parametrize("source", PATTERNS)
@settings(derandomize=True, deadline=None, database=None)
@given(st.text("abcA \n", max_size=12))
def test_it_finds_what_a_plain_search_does(source, text):
    pattern = re.compile(source)
    quick = QuickSearch(pattern)
    assert span(quick.search(text)) == span(pattern.search(text))
    assert quick.starts(text) == [at for at in range(len(text) + 1) if pattern.match(text, at)]


@pytest.mark.parametrize("role", ["speech", "sexual_term"])
def test_it_finds_the_same_in_the_examples_of_every_language(role):
    pattern = pooled_pattern(role)
    quick = QuickSearch(pattern)
    for each in languages():
        data = tomllib.loads((files("redshank.lang") / f"{each.code}.toml").read_text("utf-8"))
        for text in str(data.get("examples")).lower().split(","):
            assert span(quick.search(text)) == span(pattern.search(text))
            assert each.has(role, text) == bool(each.search(role, text))
