"""One word read as digits: "415", "fiveoh", "thr33", "6I7", "zweiundvierzig"."""

import re
from functools import lru_cache
from typing import NamedTuple

from redshank.contacts.number_words import LEXICON, STEMS, Form, numbered
from redshank.lang import lookalikes, pooled_pattern, pooled_words


class Piece(NamedTuple):
    """A stretch of text that may stand for `digits`. A `weak` one is as likely plain text."""

    start: int
    end: int
    digits: str
    form: Form
    weak: bool = False


_EVERYDAY_WORDS = pooled_words("everyday_numbers")
_UNDISGUISED = pooled_words("undisguised_words")
_LOOKS = lookalikes.DIGITS
_LOOK_LETTERS = "".join(_LOOKS)
_SYMBOL_LOOKS = frozenset(look for look in _LOOKS if not look.isalpha())
_LONGEST_WORD = 120
_DIGITS = re.compile("[0-9]+")
_PRICE = re.compile(r"\$[0-9]+!*")
_PADDED = re.compile(r"([0-9]{3})[a-zA-Z]{1,10}([0-9]{3})[a-zA-Z]{1,10}([0-9]{4})")
_GLUED_START = re.compile(r"[^\W\d_]{2,}?(?=[0-9])|[^\x00-\x7f](?=[0-9])")
_GLUED_END = re.compile(r"(?<=[0-9])(?:[^\W\d_]{2,}!*|(?i:x|ext)[0-9]{1,5}|[^\x00-\x7f]+)")


def _one_letter_short(word: str) -> set[str]:
    return {word, *(word[:cut] + word[cut + 1 :] for cut in range(1, len(word)))}


_NEAR_MISSES = [
    (_one_letter_short(word), digit) for word, digit in numbered("near_numbers").items()
]


@lru_cache(maxsize=8192)
def guess_digit(word: str) -> str | None:
    """The one digit whose name is a letter away from `word`."""
    forms = _one_letter_short(word)
    digits = {digit for spellings, digit in _NEAR_MISSES if not forms.isdisjoint(spellings)}
    return digits.pop() if len(digits) == 1 else None


def read_word(word: str) -> tuple[Piece, ...]:
    """Reads `word` as pieces of a number. Plain text may be glued on, as in "call207"."""
    return _read_word(word) if len(word) <= _LONGEST_WORD else ()


@lru_cache(maxsize=32_768)
def _read_word(word: str) -> tuple[Piece, ...]:
    lower = word.lower()
    if word.isascii() and word.isdigit():
        return (Piece(0, len(word), word, Form.DIGITS),)
    if lower in LEXICON:
        return (Piece(0, len(word), *LEXICON[lower], lower in _EVERYDAY_WORDS),)
    if not (word[0].isascii() or lower[0] in STEMS or word[0] in _LOOKS or _DIGITS.search(word)):
        return ()
    if misspelt := pooled_pattern("misspelt_digit").fullmatch(lower):
        return (Piece(0, len(word), str(((misspelt.lastindex or 0) - 1) % 10), Form.SOUND),)
    if not word.strip(_LOOK_LETTERS):
        if (lookalikes.RARE.intersection(word) and word not in ("ss", "sss")) or not word.strip(
            "!|"
        ):
            return ()
        return (Piece(0, len(word), "".join(map(_LOOKS.__getitem__, word)), Form.LOOK, True),)
    if word.isascii() and word.isalpha() and len(word) < 16:
        stem = lower.lstrip("ol")
        if lower[:3] not in STEMS and lower[:2] not in LEXICON and stem[:3] not in STEMS:
            return ()
    if pooled_pattern("digit_shorthand").fullmatch(word) or _PRICE.fullmatch(word):
        return ()
    if padded := _PADDED.fullmatch(word):
        groups = (padded.span(group) for group in (1, 2, 3))
        if not read_word(word[padded.end(1) : padded.start(2)]):
            return tuple(Piece(start, end, word[start:end], Form.DIGITS) for start, end in groups)
    cue = pooled_pattern("glued_phone_cue").match(word)
    pieces = (cue and _segment(word, cue.end())) or _segment(word, 0)
    if not pieces and (glued := _GLUED_START.match(word)):
        pieces = _segment(word, glued.end())
    if word.isalpha() and word.isascii():
        # "tooth" or "often" is not a number, though "fiveoh" is.
        spoken = [piece for piece in pieces if piece.form is not Form.LOOK]
        if all(piece.weak for piece in spoken) and len(spoken) < 3:
            return ()
        if len(spoken) < 2:
            return tuple(piece._replace(weak=True) for piece in pieces)
    # Glued to other digits, an everyday word is a digit too.
    return tuple(piece._replace(weak=piece.weak and piece.form is Form.LOOK) for piece in pieces)


def _segment(word: str, start: int) -> tuple[Piece, ...]:
    """The cheapest way to cover `word[start:]` with pieces, by dynamic programming."""
    lower = word.lower()
    best: dict[int, tuple[float, tuple[Piece, ...]]] = {start: (0, ())}
    for position in range(start, len(word)):
        if position not in best:
            continue
        cost, pieces = best[position]
        steps: list[tuple[float, int, tuple[Piece, ...]]] = [
            (price, piece.end, (piece,)) for price, piece in _pieces_at(word, lower, position)
        ]
        if pieces and _GLUED_END.fullmatch(word, position):
            steps.append((200 + 10 * (len(word) - position), len(word), ()))
        for price, end, added in steps:
            if end not in best or cost + price < best[end][0]:
                best[end] = (cost + price, pieces + added)
    return best.get(len(word), (0, ()))[1]


def _pieces_at(word: str, lower: str, start: int) -> list[tuple[float, Piece]]:
    found: list[tuple[float, Piece]] = []
    end = start + 1
    while end <= len(word) and lower[start:end] in STEMS:
        if (spelling := lower[start:end]) in LEXICON:
            digits, form = LEXICON[spelling]
            price = {Form.SOUND: 1.2, Form.PLURAL: 3}.get(form, 1)
            found.append((price, Piece(start, end, digits, form, spelling in _EVERYDAY_WORDS)))
        end += 1
    if run := _DIGITS.match(word, start):
        found.append((1, Piece(start, run.end(), run[0], Form.DIGITS)))
        if len(run[0]) > 1:  # The last digit may begin a word, as in "550ne".
            found.append((1, Piece(start, run.end() - 1, run[0][:-1], Form.DIGITS)))
    symbols = word[start] in _SYMBOL_LOOKS
    end = start
    while end < len(word) and word[end] in _LOOKS and (word[end] in _SYMBOL_LOOKS) == symbols:
        end += 1
        letters = word[start:end]
        wordy = letters in _UNDISGUISED or bool(re.search("[gqb][iobs]|[iob][gqb]", letters))
        weak = symbols or (wordy and (start == 0 or end == len(word)))
        digits = "".join(map(_LOOKS.__getitem__, letters))
        found.append((0.5 + 1.5 * len(letters), Piece(start, end, digits, Form.LOOK, weak)))
        if len(letters) == 10:
            break
    return found
