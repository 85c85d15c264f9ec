import random

import pytest
from spellchecker import SpellChecker

from redshank.lang import ENGLISH, languages
from redshank.lang.dictionary import SMALL_WORDS, is_common, is_misspelt, is_word

CODES = [each.code for each in languages() if each.words.get("dictionary_cues")]


def near_words(checker, count):
    """Some of its words, as they are, in capitals and with up to two letters changed."""
    rng = random.Random(0)
    for word in rng.sample(list(checker), count):
        yield from (word, word.upper())
        for _ in range(2):
            at = rng.randrange(len(word) + 1)
            word = word[:at] + rng.choice("aeqzé") + word[at + rng.randrange(2) :]
            yield word


@pytest.fixture(scope="module")
def english():
    return SpellChecker(language=ENGLISH)


def test_english_words_are_judged_as_pyspellchecker_does(english):
    for word in {*near_words(english, 300), "Garden"} - SMALL_WORDS:
        assert is_word(word) == (word in english)
        assert is_common(word) == (english.word_usage_frequency(word) >= 1e-5)
        assert is_misspelt(word) == bool(english.known(english.edit_distance_1(word)))


@pytest.mark.parametrize("code", CODES)
def test_other_languages_have_pyspellcheckers_words(english, code):
    own = SpellChecker(language=code)
    for word in set(near_words(own, 100)) - SMALL_WORDS:
        assert is_word(word, code) == (word in own or word in english)
