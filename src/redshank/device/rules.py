"""The numbers, word lists and patterns that CLIENT.md names, read from the code that uses them."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

import msgspec

from redshank import text
from redshank.chat.context import passages, quotations, recent, rereading, turns
from redshank.chat.evidence import policy
from redshank.chat.signs import context_head, reading, scorer, spelling
from redshank.chat.signs.definitions import FORMAT_1_SIGNS, Sign
from redshank.errors import ModelError
from redshank.lang import Language, chat_words, languages, pieces, pooled_pattern, pooled_words
from redshank.records import ADULT_AGE

CONTACT = re.compile(r"\d(?:[ ().-]{0,2}\d){6}|@\w|[a-z]\d\d|[a-z]_\w")
"""Stands in for the contact decoders, so that giving a number when asked is still no sign."""

_ROLES = (
    *("sexual_term", "innocent_term", "own_age", "speech", "introduces_quote"),
    *("announces_quote", "announces_several", "asks_for_quote"),
)


def _special(entries: Iterable[dict[str, Any]]) -> dict[str, Any]:
    """How each sign is found, for those that are more than an output under their own name."""
    return {
        entry["name"]: (entry["source"], entry.get("urgent", {}).get("output"))
        for entry in entries
        if entry["source"] != {"output": entry["name"]} or "urgent" in entry
    }


def sign_rules(signs: Sequence[Sign]) -> dict[str, Any]:
    """The content of rules.json. Raises ModelError for a sign that a client would get wrong."""
    if taught := [sign.name for sign in signs if sign.source.taught]:
        raise ModelError(
            f'A device client cannot run what `train signs` taught this model of "{taught[0]}". '
            "Export the built-in model, and use this one on a server."
        )
    ours, known = _special(msgspec.to_builtins(signs)), _special(FORMAT_1_SIGNS)
    if others := [name for name in ours | known if ours.get(name) != known.get(name)]:
        raise ModelError(
            f'A device client cannot follow this model\'s rules for "{others[0]}". Export one that '
            "adds only signs that are outputs of its network, with no terms or urgency."
        )
    forwards = pooled_pattern("heads_forward")
    patterns = {
        "letters": text.WORD,
        "decoration": text.DECORATION,
        "chat_word": chat_words.WORD,
        "symbol": spelling.SYMBOL,
        "line_break": spelling.LINE_BREAK,
        "repeated_mark": spelling.REPEATED_MARK,
        "stretch": spelling.STRETCH,
        "spaced_letters": spelling.SPACED_LETTERS,
        "word": spelling.WORD,
        "whole_word": spelling.WHOLE_WORD,
        "any_line_break": pieces.LINE_BREAK,
        "mixed_scripts": pieces.MIXED_SCRIPTS,
        "any_spaced_letters": pieces.SPACED_LETTERS,
        "any_stretch": pieces.STRETCH,
        "leet": pieces.LEET,
        "amount": pieces.AMOUNT,
        "contact": CONTACT,
        "quote_mark": quotations.QUOTE_MARK,
        "header": re.compile(f"{quotations.HEADER.pattern}|{forwards.pattern}"),
        "label": quotations.LABEL,
        "afterword": pooled_pattern("closes_quote"),
        "in_quotes": quotations.IN_QUOTES,
        "clause": passages.CLAUSE,
        "sentence": passages.SENTENCE,
        "retold_word": passages.WORD,
        "quotes": passages.QUOTES,
        "disguise": reading.DISGUISE,
        "finished": recent.FINISHED,
        "needless_space": rereading.NEEDLESS_SPACE,
    }
    return {
        "signs": [sign.name for sign in signs],
        "asked_back": [sign.name for sign in signs if sign.asked_back],
        "in_passing": {sign.name: sign.in_passing for sign in signs},
        "numbers": {
            "clear_language": chat_words.CLEAR,
            "longest_word": spelling.LONGEST_WORD,
            "most_doubles": spelling.MOST_DOUBLES,
            "longest_spelling": pieces.LONGEST_WORD,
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
            "least_doubtful": context_head.DOUBTFUL[0],
            "beyond_doubt": context_head.DOUBTFUL[1],
            "longest_doubtful": context_head.MOST_TOKENS,
            "kept": recent.KEPT,
            "longest_in_run": recent.LONGEST_PIECE,
            "most_in_run": recent.MOST_PIECES,
            "longest_run": recent.LONGEST_RUN,
            "patience": recent.PATIENCE,
            "longest_ending": rereading.LONGEST_ENDING,
            "run_bar": rereading.RUN_BAR,
            "gain": rereading.GAIN,
            "settled": rereading.SETTLED,
            "response_lines": turns.RESPONSE_LINES,
            "quoted_messages": turns.QUOTED_MESSAGES,
            "several_quoted_messages": turns.SEVERAL_QUOTED_MESSAGES,
            "paste_pause": turns.PASTE_PAUSE,
            "clear": turns.CLEAR,
            "counts_as_a_sign": policy.COUNTS_AS_A_SIGN,
            "adult_age": ADULT_AGE,
        },
        "patterns": {name: portable(pattern) for name, pattern in patterns.items()},
        "no_names": sorted(pooled_words("no_names")),
        "leet": _by_character(spelling.LEET),
        "leet_readings": list(map(_by_character, pieces.LEET_READINGS)),
        "stand_ins": [[portable(pattern), letter] for pattern, letter in chat_words.STAND_INS],
        "languages": list(map(_language_rules, languages())),
    }


def _language_rules(language: Language) -> dict[str, Any]:
    return {
        "code": language.code,
        "script": language.script,
        "telltales": sorted(language.telltales),
        "stops": language.stops,
        "shorthand": dict(language.shorthand),
        "patterns": {role: portable(language.pattern(role)) for role in _ROLES},
    }


def _by_character(table: dict[int, str]) -> dict[str, str]:
    return {chr(code): letter for code, letter in table.items()}


def portable(pattern: re.Pattern[str]) -> str:
    """A pattern's source for a client. Without Python's own spelling of named groups, and escapes
    that JavaScript refuses.

    A pattern that ignores case loses its flag, so CLIENT.md must give it lower-case text.
    """
    source = re.sub(r"\(\?P<\w+>", "(", pattern.pattern.removeprefix("(?i)")).replace(r"\A", "^")
    return re.sub(r"""\\(["'])""", r"\1", source)
