"""The lines that the recipe mixes for its teachers to read."""

import random
from collections import defaultdict
from itertools import islice, pairwise
from types import SimpleNamespace

import pytest

pytest.importorskip("torch")
from redshank.chat.model import open_folder
from redshank.chat.signs.reading import ENGLISH_WORDS
from redshank.models.folder import TOKENIZER
from redshank.models.runtime import plain_tokenizer
from training.encoder.meaning import intent_lines
from training.signs.lines import MODEL_LABELS, Line, elliptical_lines, written_lines
from training.signs.mixtures import Mixer, Mixtures
from training.signs.sources import LABELLED, UNLABELLED, Sources

WRITTEN = written_lines("dev", "en")


@pytest.fixture(scope="module")
def lessons():
    talk = [Line(text, frozenset(), "chat") for text in ("that link is nsfw", "that link is dead")]
    corpora = dict.fromkeys(("nus_sms_en", "lines_sms_en", "personachat_en", "chitchat"), talk)
    return SimpleNamespace(
        labelled=[*[line for line in WRITTEN if line.signs][:5], *talk],
        written=[*WRITTEN, *written_lines("dev", "es"), *written_lines("dev", "ja")],
        elliptical=elliptical_lines(),
        ordinary=corpora | {"gitter_es": [Line("hola", frozenset(), "chat", "es")]},
        filler=defaultdict(lambda: ["ok"]),
        varied=lambda line, rng: line,
    )


@pytest.fixture(scope="module")
def mixtures(lessons):
    folder = open_folder(None)
    tokenizers = (plain_tokenizer(folder.read(n).decode()) for n in (TOKENIZER, ENGLISH_WORDS))
    return Mixtures(lessons, intent_lines(), *tokenizers)


def test_mixed_lines_are_new_and_mostly_keep_to_known_pairs_of_words():
    talk, rng = [line.text.lower().split() for line in WRITTEN], random.Random(0)
    known, mixer = {pair for words in talk for pair in pairwise(words)}, Mixer(talk)
    mixed = [mixer.mixed([talk], rng) for _ in range(500)]
    pairs = [pair for words in mixed for pair in pairwise(words)]
    assert sum(pair in known for pair in pairs) > 0.95 * len(pairs)
    assert sum(words not in talk for words in mixed) > 0.5 * len(mixed)


def test_no_mixed_line_has_a_sexual_term(mixtures):
    rng = random.Random(0)
    words = {word for _ in range(500) for word in mixtures.english(rng).text.split()}
    assert "dead" in words
    assert "nsfw" not in words


def test_only_lines_with_a_label_or_a_view_are_trusted(lessons, mixtures):
    sources = Sources(lessons, mixtures, {"see you there": [0.5] * len(MODEL_LABELS)})

    def trusts(mix):
        return {case.trust > 0 for case, _ in islice(sources.drawn(mix, random.Random(0)), 2_000)}

    assert trusts({**LABELLED, "buried": 5}) == {True}
    assert trusts(UNLABELLED) == {False}
