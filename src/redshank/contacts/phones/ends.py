"""A run of digits, and what the ends of a stretch of it say about where a number stops."""

import re
from dataclasses import dataclass

from redshank.contacts.number_words import Form
from redshank.contacts.phones import layouts
from redshank.contacts.phones.numbering_plans import MOST_DIGITS, Fit, is_north_american, judge
from redshank.contacts.phones.numerals import Piece
from redshank.contacts.phones.runs import FEWEST_DIGITS, Separator
from redshank.contacts.phones.surroundings import follows_currency
from redshank.lang import pooled_pattern, pooled_words
from redshank.text import Folded

GRAMMAR_WORDS = pooled_words("grammar_numbers")
EXCLAIMED_ZEROS = pooled_words("exclaimed_zeros")
MOST_GROUPS = 6
_LIST_MARKS = frozenset("/,;|&")


@dataclass(slots=True)
class Run:
    """One reading of a run. `gaps[i]` and `between[i]` lie before `pieces[i]`."""

    folded: Folded
    lower: str
    pieces: list[Piece]
    between: list[str]
    gaps: list[Separator]

    def spelling(self, index: int) -> str:
        return self.lower[self.pieces[index].start : self.pieces[index].end]


def follows_country_code(run: Run, first: int, digits: str | None) -> bool:
    """Whether the stretch is the tail of a foreign number. `digits` tries a code with no plus."""
    before = ""
    for index in range(first - 1, -1, -1):
        piece = run.pieces[index]
        before = piece.digits + before
        if run.gaps[index + 1] >= Separator.LINE or piece.weak or len(before) > 4:
            break
        if run.lower.endswith(("+", "+("), 0, piece.start) and run.gaps[index] >= Separator.LINE:
            return True
        if digits and len(piece.digits) > 1 and (whole := judge(before + digits, True, "US")):
            return whole.international and (whole.fit is Fit.ASSIGNED or before == "44")
    return False


def crowding_cost(run: Run, first: int, last: int, region: str) -> int | None:
    """Points lost because more digits adjoin, or None if the stretch is part of a longer code."""
    inside = run.between[first + 1 : last + 1]
    loosest = max(run.gaps[first + 1 : last + 1], default=Separator.GLUED)
    kinds = {(piece.form, len(piece.digits)) for piece in run.pieces[first : last + 1]}
    grouped = sum(len(piece.digits) >= 3 for piece in run.pieces[first : last + 1]) >= 2
    spoken = any(form in (Form.WORD, Form.SOUND) for form, _ in kinds)
    lost = 0
    for edge, outer, beyond in ((first, first - 1, first - 1), (last + 1, last + 1, last + 2)):
        gap = run.gaps[edge]
        if gap >= Separator.WORDS:
            continue
        if run.pieces[outer].weak:
            lost += spoken and gap <= loosest and not is_likely_word(run, outer)
            continue
        neighbour = run.pieces[outer]
        if _is_next_in_row(run, first, last, outer, region):
            continue
        if outer < first and gap < Separator.LINE and len(neighbour.digits) <= 4:
            is_country = run.lower.endswith("+", 0, neighbour.start)
            if is_country or re.fullmatch("00[1-9][0-9]?", neighbour.digits):
                return None
        if gap is Separator.MARK and not layouts.is_ornament(run.between[edge]):
            mark = run.between[edge].rstrip("(+")
            if run.between[edge] in inside or mark not in _LIST_MARKS:
                return None
            if loosest is Separator.GLUED and len(neighbour.digits) < FEWEST_DIGITS:
                # After a slash stand the last digits of the owner's next number.
                ends_clause = outer > last and (mark == "," or len(neighbour.digits) in (2, 3))
                if not (ends_clause and _is_marked(run.pieces[first : last + 1], region)):
                    return None
            continue
        if gap > loosest or (gap is not Separator.SPACE and run.between[edge] not in inside):
            continue
        explained = (
            run.gaps[beyond] < gap
            and run.gaps[beyond] is not Separator.GLUED
            and run.between[beyond] not in inside
        ) or (
            pooled_pattern("number_unit").match(run.lower, neighbour.end)
            or follows_currency(run.lower, neighbour.start)
        )
        if explained or (
            gap < loosest > Separator.SPACED_MARK and grouped and len(neighbour.digits) < 3
        ):
            continue
        alike = (neighbour.form, len(neighbour.digits)) in kinds
        more = run.gaps[beyond] <= gap and not run.pieces[beyond - (outer < first)].weak
        lost += (2 if more and alike else 1) if grouped or not alike else 3
    return lost


def _is_next_in_row(run: Run, first: int, last: int, outer: int, region: str) -> bool:
    """Whether the stretch and the pieces from `outer` outwards are two of the country's numbers."""
    if is_north_american(region) or not _is_marked(run.pieces[first : last + 1], region):
        return False
    for size in range(1, MOST_GROUPS + 1):
        start = outer if outer > last else outer - size + 1
        pieces = run.pieces[max(0, start) : start + size]
        if (
            len(pieces) < size
            or max(run.gaps[start + 1 : start + size], default=0) > Separator.SPACED_MARK
        ):
            break
        if _is_marked(pieces, region):
            return True
    return False


def _is_marked(pieces: list[Piece], region: str) -> bool:
    """Whether plain digits make a number that its prefix, or a mobile's digits, mark as one."""
    digits = "".join(piece.digits for piece in pieces)
    if not FEWEST_DIGITS < len(digits) <= MOST_DIGITS or len(pieces) > MOST_GROUPS:
        return False
    number = (
        judge(digits, False, region) if all(one.form is Form.DIGITS for one in pieces) else None
    )
    return number is not None and (number.mobile or number.prefixed)


def is_likely_word(run: Run, index: int) -> bool:
    """Whether a piece, such as "to" or "free", is more likely a word than a digit."""
    piece, spelling = run.pieces[index], run.spelling(index)
    is_everyday = spelling in GRAMMAR_WORDS or piece.form is not Form.WORD
    return piece.weak and is_everyday and spelling not in EXCLAIMED_ZEROS


def doubt_at_ends(run: Run, first: int, last: int) -> bool | None:
    """Whether a stretch's first or last digit may be just a word, as in "415 555 012 for details".

    Gives None where it surely is one, so that the stretch is no number.
    """
    pieces = run.pieces[first : last + 1]
    doubt = False
    for index, inner in ((first, first + 1), (last, last)):
        piece = run.pieces[index]
        if not piece.weak:
            continue
        if run.gaps[inner] >= Separator.LINE:
            return None
        others = [other for other in pieces if other is not piece and other.form is not Form.DIGITS]
        spelling = run.spelling(index)
        if spelling in EXCLAIMED_ZEROS:
            continue
        if spelling not in GRAMMAR_WORDS and piece.form is not Form.LOOK:
            continue
        alone = not others and (spelling in GRAMMAR_WORDS or run.gaps[inner] is Separator.GLUED)
        followed = bool(run.lower[piece.end : piece.end + 2].strip())
        if alone and (index == first or followed or spelling == "!"):
            return None
        punning = any(other.form in (Form.SOUND, Form.LOOK) for other in others)
        runs_on = index == first or run.lower[piece.end + 1 : piece.end + 2].isalpha()
        doubt |= spelling in pooled_words("linking_numbers") and runs_on and not punning
    return doubt


def may_follow_zero(run: Run, first: int, digits: str, region: str) -> bool:
    """Whether an "oh" before spoken digits may be a foreign number's first, not an exclamation."""
    if not first or run.spelling(first - 1) not in EXCLAIMED_ZEROS:
        return False
    spoken = run.pieces[first].form is Form.WORD and run.between[first] == run.between[first + 1]
    whole = judge("0" + digits, False, region) if spoken else None
    return whole is not None and whole.fit is Fit.ASSIGNED


def is_exclaimed(run: Run, first: int, last: int, region: str) -> bool:
    """Whether it is "oh" and then a North American number in figures, as in "oh 207 555 0121"."""
    rest = run.pieces[first + 1 : last + 1]
    if run.spelling(first) not in EXCLAIMED_ZEROS or run.gaps[first + 1] is Separator.GLUED:
        return False
    home = judge("".join(piece.digits for piece in rest), False, region)
    in_figures = all(piece.form is Form.DIGITS for piece in rest)
    return in_figures and home is not None and (home.value or "").startswith("+1")
