"""The numbers, word lists and patterns that CLIENT.md names, read from the code that uses them."""

import json
import re
from collections.abc import Iterable, Sequence
from typing import Any

import msgspec

from redshank import text
from redshank.chat.context import passages, quotations, turns
from redshank.chat.evidence import policy
from redshank.chat.signs import scorer, spelling
from redshank.chat.signs.definitions import FORMAT_1_SIGNS, Sign
from redshank.errors import ModelError
from redshank.lang import ENGLISH, language, pooled_words
from redshank.models.folder import TOKENIZER, ModelFolder

CONTACT = re.compile(r"\d(?:[ ().-]{0,2}\d){6}|@\w|[a-z]\d\d|[a-z]_\w")
"""Stands in for the contact decoders, so that giving a number when asked is still no sign."""

_WORD_PIECE = {
    "normalizer": {
        "type": "BertNormalizer",
        "clean_text": True,
        "handle_chinese_chars": True,
        "strip_accents": None,
        "lowercase": True,
    },
    "pre_tokenizer": {"type": "BertPreTokenizer"},
    "model": {
        "type": "WordPiece",
        "unk_token": "[UNK]",
        "continuing_subword_prefix": "##",
        "max_input_chars_per_word": 100,
    },
}


def _special(entries: Iterable[dict[str, Any]]) -> dict[str, Any]:
    """How each sign is found, for those that are more than an output under their own name."""
    return {
        entry["name"]: (entry["source"], entry.get("urgent", {}).get("output"))
        for entry in entries
        if entry["source"] != {"output": entry["name"]} or "urgent" in entry
    }


def sign_rules(signs: Sequence[Sign]) -> dict[str, Any]:
    """The content of rules.json. Raises ModelError for a sign that a client would get wrong."""
    ours, known = _special(msgspec.to_builtins(signs)), _special(FORMAT_1_SIGNS)
    if others := [name for name in ours | known if ours.get(name) != known.get(name)]:
        raise ModelError(
            f'A device client cannot follow this model\'s rules for "{others[0]}". Export one that '
            "adds only signs that are outputs of its network, with no terms or urgency."
        )
    english = language(ENGLISH)
    rule = english.patterns
    patterns = {
        "letters": text.WORD,
        "symbol": spelling.SYMBOL,
        "line_break": spelling.LINE_BREAK,
        "repeated_mark": spelling.REPEATED_MARK,
        "stretch": spelling.STRETCH,
        "spaced_letters": spelling.SPACED_LETTERS,
        "word": spelling.WORD,
        "term": re.compile(f"{rule['innocent_term']}|({rule['sexual_term']})"),
        "contact": CONTACT,
        "announcement": english.pattern("announces_quote"),
        "several": english.pattern("announces_several"),
        "request": english.pattern("asks_for_quote"),
        "quote_mark": quotations.QUOTE_MARK,
        "header": re.compile(f"{quotations.HEADER.pattern}|{rule['heads_forward']}"),
        "label": quotations.LABEL,
        "speech": english.pattern("speech"),
        "introduction": english.pattern("introduces_quote"),
        "afterword": english.pattern("closes_quote"),
        "in_quotes": quotations.IN_QUOTES,
        "own_warning": english.pattern("own_warning"),
        "clause": passages.CLAUSE,
        "sentence": passages.SENTENCE,
    }
    return {
        "signs": [sign.name for sign in signs],
        "asked_back": [sign.name for sign in signs if sign.asked_back],
        "numbers": {
            "longest_word": spelling.LONGEST_WORD,
            "most_doubles": spelling.MOST_DOUBLES,
            "window": scorer.WINDOW,
            "overlap": scorer.OVERLAP,
            "piece": scorer.PIECE,
            "piece_step": scorer.PIECE_STEP,
            "shortest_piece": scorer.SHORTEST_PIECE,
            "faint": scorer.FAINT,
            "doubt": scorer.DOUBT,
            "further_sign": scorer.FURTHER_SIGN,
            "out_of_context": scorer.OUT_OF_CONTEXT,
            "retold": scorer.RETOLD,
            "introduction_reach": quotations.INTRODUCTION_REACH,
            "afterword_reach": quotations.AFTERWORD_REACH,
            "most_passages": passages.MOST_PASSAGES,
            "longest_retelling": passages.LONGEST_RETELLING,
            "most_words_around": passages.MOST_WORDS_AROUND,
            "shortest_end": passages.SHORTEST_END,
            "clear_clause": passages.CLEAR_CLAUSE,
            "clear_sentence": passages.CLEAR_SENTENCE,
            "response_lines": turns.RESPONSE_LINES,
            "quoted_messages": turns.QUOTED_MESSAGES,
            "several_quoted_messages": turns.SEVERAL_QUOTED_MESSAGES,
            "paste_pause": turns.PASTE_PAUSE,
            "clear": turns.CLEAR,
            "counts_as_a_sign": policy.COUNTS_AS_A_SIGN,
        },
        "patterns": {name: portable(pattern) for name, pattern in patterns.items()},
        "no_names": sorted(pooled_words("no_names")),
        "leet": {chr(digit): letter for digit, letter in spelling.LEET.items()},
        "shorthand": dict(english.shorthand),
    }


def portable(pattern: re.Pattern[str]) -> str:
    """A pattern's source for a client. Without Python's own spelling of named groups, and escapes
    that JavaScript refuses.

    A pattern that ignores case loses its flag, so CLIENT.md must give it lower-case text.
    """
    source = re.sub(r"\(\?P<\w+>", "(", pattern.pattern.removeprefix("(?i)"))
    return re.sub(r"""\\(["'])""", r"\1", source)


def vocabulary(folder: ModelFolder) -> bytes:
    """A token a line, in the order of their ids. It is half the size of the tokenizer's file."""
    tokenizer = json.loads(folder.read(TOKENIZER))
    ids = tokenizer["model"].pop("vocab")
    tokens = sorted(ids, key=ids.__getitem__)
    if (
        any(tokenizer[part] != wanted for part, wanted in _WORD_PIECE.items())
        or not all(token["special"] for token in tokenizer["added_tokens"])
        or [ids[token] for token in tokens] != list(range(len(tokens)))
    ):
        raise ModelError(
            f"{folder.path} has a tokenizer that a device client does not know. Give a model "
            "with uncased BERT WordPiece, as the built-in one has."
        )
    return "".join(f"{token}\n" for token in tokens).encode()
