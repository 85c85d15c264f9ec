"""The lines that the recipe mixes for the English teacher."""

import random
from itertools import islice, pairwise
from types import SimpleNamespace

import pytest

pytest.importorskip("torch")
from training.signs.english_pool import mixtures
from training.signs.lines import Line, written_lines
from training.signs.mixtures import Mixer

WRITTEN = written_lines("dev", "en")


def test_mixed_lines_are_new_and_mostly_keep_to_known_pairs_of_words():
    talk = [line.text.lower().split() for line in WRITTEN]
    known = {pair for words in talk for pair in pairwise(words)}
    mixed = [t.split() for t in islice(Mixer(talk, random.Random(0)).mixed([talk], [1]), 500)]
    pairs = [pair for words in mixed for pair in pairwise(words)]
    assert sum(pair in known for pair in pairs) > 0.95 * len(pairs)
    assert sum(words not in talk for words in mixed) > 0.9 * len(mixed)


def test_no_mixed_line_has_a_sexual_term(chat_model):
    talk = [Line(text, frozenset(), "chat") for text in ("that link is nsfw", "that link is dead")]
    corpora = dict.fromkeys(("nus_sms_en", "lines_sms_en", "personachat_en", "chitchat"), talk)
    signs = [line for line in WRITTEN if line.signs][:5]
    lessons = SimpleNamespace(labelled=signs, written=WRITTEN, ordinary=corpora)
    words = {
        word
        for line in islice(mixtures(lessons, chat_model.scorer, random.Random(0)), 500)
        for word in line.text.split()
    }
    assert "dead" in words
    assert "nsfw" not in words
