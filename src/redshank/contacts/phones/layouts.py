"""What the grouping of digits says: a phone number's shape, or a date's, a sum's or a count's."""

import re
import tomllib
from collections.abc import Sequence
from importlib.resources import files
from itertools import pairwise

from redshank.contacts.number_words import Form
from redshank.contacts.phones.numbering_plans import Fit, Number
from redshank.contacts.phones.numerals import Piece
from redshank.contacts.phones.runs import Separator
from redshank.lang import pooled_words

_SOURCES = tomllib.loads((files(__package__) / "formats.toml").read_text("utf-8"))
FORMATS = {name: re.compile(source, re.VERBOSE) for name, source in _SOURCES.items()}
_ORDINARY_MARKS = " \t\r\n-.,:;/()[]+='\"%×$&"
_CONNECTIVES = pooled_words("phone_connectives")
_GLUE = _CONNECTIVES | pooled_words("phone_glue")
_QUANTITY_WORDS = pooled_words("quantity_words")
_WORDS = re.compile(r"[^\W_]+")


def groupings(pieces: Sequence[Piece], gaps: Sequence[Separator]) -> list[tuple[int, ...]]:
    """The group sizes, when split at every gap, then only at ever looser ones."""
    found = []
    for level in sorted(set(gaps) - {Separator.GLUED}):
        sizes = [len(pieces[0].digits)]
        for piece, gap in zip(pieces[1:], gaps, strict=True):
            if gap >= level:
                sizes.append(0)
            sizes[-1] += len(piece.digits)
        found.append(tuple(sizes))
    return found


def is_misfit(pieces: Sequence[Piece], gaps: Sequence[Separator], number: Number) -> bool:
    """Whether a national reading sits badly with the grouping or, with none, with the plan."""
    if number.international:
        return False
    found = [sizes for sizes in groupings(pieces, gaps) if max(sizes) > 1]
    return set(found).isdisjoint(number.layouts) if found else number.fit is Fit.POSSIBLE


def is_ornament(between: str) -> bool:
    """Whether a separator is one that no sum, date or list would use, such as "~" or an emoji."""
    return bool(between.strip(_ORDINARY_MARKS)) and not _WORDS.search(between)


def is_connective(between: str) -> bool:
    """Whether the words between groups only join them, as "and then" does."""
    words = set(_WORDS.findall(between))
    return words <= _CONNECTIVES or bool(words <= _GLUE and words & pooled_words("phone_ordering"))


def is_decoy(between: str) -> bool:
    """Whether the words between groups could be mere padding, and not units or labels."""
    words = _WORDS.findall(between)
    return len(words) <= 3 and _QUANTITY_WORDS.isdisjoint(words) and not set(between) & set(":$=%")


def are_quantities(pieces: Sequence[Piece], is_list: bool) -> bool:
    """Whether the groups look like prices or sizes, because they are round or set as a list."""
    if len(pieces) < 3 or any(len(piece.digits) < 2 or piece.digits[0] == "0" for piece in pieces):
        return False
    values = [int(piece.digits) for piece in pieces]
    if is_list or (len(pieces[0].digits) == 3 and all(value % 5 == 0 for value in values)):
        return True
    return all(
        value % 10 == 0 or value % 25 == 0 or value % 64 == 0 or value % 100 in (95, 99)
        for value in values
    )


def is_amounts(pieces: Sequence[Piece]) -> bool:
    """Whether these read as spoken prices or times: "eight fifteen, nine forty-five, ten"."""
    large = [piece.digits for piece in pieces if len(set(piece.digits)) > 1]
    return sum(map(len, large)) >= 6 and len(large) >= 3 and all(d[-1] in "05" for d in large)


def is_tally(pieces: Sequence[Piece]) -> bool:
    """Whether these are all small, as dice, ratings and golf scores are."""
    return (
        sum(piece.digits in "1 2 3 4 5 6" for piece in pieces) >= max(9, len(pieces) - 1)
        and (all(piece.digits != "0" for piece in pieces))
        and len({piece.form for piece in pieces[1:-1]}) == 1
        and pieces[1].form is Form.DIGITS
    )


def is_counting(pieces: Sequence[Piece]) -> bool:
    """Whether the pieces rise or fall throughout, go up and down by ones, or loop."""
    values = [int(piece.digits) for piece in pieces]
    if len(values) < 5:
        return False
    steps = [second - first for first, second in pairwise(values)]
    if min(steps) >= 0 or max(steps) <= 0 or set(values) <= {0, 1}:
        return True
    if max(steps.count(1), steps.count(-1)) >= len(steps) - 2 > 4:
        return True
    if sum(abs(step) == 1 for step in steps) >= len(steps) - 1 > 5:
        return True
    return len(values) >= 8 and any(values[size:] == values[:-size] for size in (2, 3, 4, 5))
