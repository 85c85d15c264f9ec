"""Prunes the pretrained vocabulary to the languages in use, and adds the spellings of chat."""

import json
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import chain

from spellchecker import SpellChecker
from tokenizers import Tokenizer, models, pre_tokenizers, processors

from redshank.lang import languages
from redshank.lang.pieces import STOPS, WORD_START, Pieces, tidied
from redshank.text import fold

_SPECIAL = ("<s>", "<pad>", "</s>", "<unk>")
_MOST_ROWS = 72_000
"""With more, a device export would pass its limit."""
_SHARES = {
    **{"LATIN": 26, "CYRILLIC": 8, "ARABIC": 3.5, "DEVANAGARI": 2.5, "THAI": 3},
    **{"CJK": 11, "HIRAGANA": 1.7, "KATAKANA": 0.7, "HANGUL": 4.5, "": 0.4},
}
"""In these proportions, each script's commonest tokens fill the rows that the texts leave."""
_DICTIONARIES, _DICTIONARY_WORDS = "en es pt fr de it nl ru ar".split(), 6_000
_ALIAS_PENALTY = 4.0
"""In nats. An alias should win only where the word's own pieces are a poor reading."""
_SHORTHAND_SCORE = -13.0
_RUN_ON_WORDS, _BARE_WORDS = 9_000, 6_000

Entry = tuple[float, int]
"""A token's log probability, and its row in the pretrained table."""


@dataclass(frozen=True)
class Vocabulary:
    """`rows` has each token's row in the pretrained table. Spellings of one word share a row."""

    tokenizer: Tokenizer
    rows: list[int]


def pruned(pretrained: Tokenizer, texts: Iterable[str]) -> Vocabulary:
    """The tokens that recur in `texts`, and each script's commonest, in lower case."""
    entries = _lower_case(json.loads(pretrained.to_str())["model"]["vocab"])
    whole = _tokenizer(entries)
    pieces = Pieces(whole)
    texts = chain(texts, *map(_commonest_words, _DICTIONARIES))
    counts = Counter(token for text in texts for token in pieces.of_text(text))
    used = {whole.id_to_token(token): count for token, count in counts.most_common()}
    kept = {token: entries[token] for token in used if used[token] > 1 and token in entries}
    ranks: Counter[str] = Counter()
    places = {}
    for token in entries:
        if (script := _script(token)) in _SHARES:
            ranks[script] += 1
            # Without its token a word is still read in pieces, but a letter is lost.
            favour = 8 if len(token) == 1 else 2.5 if token in used else 1
            places[token] = ranks[script] / _SHARES[script] / favour
    spare = sorted((token for token in places if token not in kept), key=places.__getitem__)
    kept |= {token: entries[token] for token in spare[: max(_MOST_ROWS - len(kept), 0)]}
    kept = _aliases(kept) | kept
    return Vocabulary(_tokenizer(kept), [*range(len(_SPECIAL)), *(row for _, row in kept.values())])


def _commonest_words(code: str) -> list[str]:
    counts = Counter(SpellChecker(language=code).word_frequency.dictionary)
    return [word for word, _ in counts.most_common(_DICTIONARY_WORDS)]


def _lower_case(vocabulary: list[tuple[str, float]]) -> dict[str, Entry]:
    """Commonest first. Of "Eltern" and "eltern", the commoner gives the row."""
    entries: dict[str, Entry] = {}
    for row, (token, score) in sorted(enumerate(vocabulary), key=lambda item: -item[1][1]):
        written = token.removeprefix(WORD_START)
        body = tidied(written)
        hides_a_stop = len(body) > 1 and any(stop in body for stop in STOPS)
        is_lost = " " in body or bool(written and not body)
        if token not in _SPECIAL and not hides_a_stop and not is_lost:
            entries.setdefault(WORD_START * (written != token) + body, (score, row))
    return entries


def _script(token: str) -> str:
    letter = next(filter(str.isalpha, token), None)
    return unicodedata.name(letter, "?").partition(" ")[0] if letter else ""


def _aliases(entries: Mapping[str, Entry]) -> dict[str, Entry]:
    """Other spellings of the commonest tokens: shorthand, without accents, and run on."""
    found: dict[str, Entry] = {}
    for each in languages():
        for short, full in each.shorthand.items():
            if entry := entries.get(WORD_START + full):
                found.setdefault(WORD_START + short, (_SHORTHAND_SCORE, entry[1]))
    spaced = [token for token in entries if _script(token) in ("LATIN", "CYRILLIC")]
    bare = [(fold(token).text, token) for token in spaced if not token.isascii()]
    run_on = [(token[1:], token) for token in spaced if token[0] == WORD_START and len(token) > 3]
    for pairs, most in ((bare, _BARE_WORDS), (run_on, _RUN_ON_WORDS)):
        for alias, token in [pair for pair in pairs if pair[0] not in entries][:most]:
            score, row = entries[token]
            found.setdefault(alias, (score - _ALIAS_PENALTY, row))
    return found


def _tokenizer(entries: Mapping[str, Entry]) -> Tokenizer:
    # In sixteenths, sums are exact, so a client in any language breaks ties as Python does.
    scored = [(token, round(score * 16) / 16) for token, (score, _) in entries.items()]
    special = [(token, -100.0) for token in _SPECIAL]
    tokenizer = Tokenizer(models.Unigram([*special, *scored], _SPECIAL.index("<unk>")))
    tokenizer.pre_tokenizer = pre_tokenizers.Metaspace()
    ends = [(token, _SPECIAL.index(token)) for token in ("<s>", "</s>")]
    tokenizer.post_processor = processors.TemplateProcessing("<s> $A </s>", special_tokens=ends)
    return tokenizer
