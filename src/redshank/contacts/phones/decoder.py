"""Phone numbers: each stretch of a run of digits is weighed, and the best ones are kept."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from redshank.contacts.number_words import Form
from redshank.contacts.phones import ends, layouts
from redshank.contacts.phones.attachments import find_attached, without_extensions
from redshank.contacts.phones.ends import MOST_GROUPS, Run
from redshank.contacts.phones.layouts import FORMATS
from redshank.contacts.phones.numbering_plans import (
    MOST_DIGITS,
    Fit,
    Number,
    is_north_american,
    judge,
)
from redshank.contacts.phones.numerals import Piece
from redshank.contacts.phones.runs import FEWEST_DIGITS, Separator, find_runs, gap_kind, readings
from redshank.contacts.phones.shapes import shape_points
from redshank.contacts.phones.short_numbers import find_sharing_area_code, find_short
from redshank.contacts.phones.surroundings import DIAL_LINK, Surroundings, follows_currency, survey
from redshank.lang import dictionary, pooled_pattern
from redshank.records import Entity
from redshank.text import Folded

_ENOUGH_POINTS = 4
_CUE_POINTS = 3
_TABLE_PIECES = 40
"""So many pieces with no word between them are a table, where a number must stand apart."""

_PLUS_WORD = pooled_pattern("phone_plus").pattern
_PLUS = re.compile(rf"(?:[+➕] ?\(?|\b(?:{_PLUS_WORD})[ -]?)$")
_PLUS_IMPLIED = re.compile(rf"(?:{DIAL_LINK}|phone=)$")
_CODE_CONTINUES = re.compile(r"[-_]\w*\d")


class _Candidate(NamedTuple):
    points: float
    start: int
    end: int
    value: str | None


def find_phones(
    folded: Folded, region: str, expected: bool = False, after: int = 0
) -> Iterator[Entity]:
    """Finds phones, with spans in `folded.text`. `expected` says that one has been asked for.

    One that ends by `after` may be left out. The others are as they would be without it.
    """
    folded = Folded(folded.original, without_extensions(folded.text), folded.origins)
    lower = folded.text.lower()
    phones = list(_in_runs(folded, lower, region, expected, after))
    sharing = list(find_sharing_area_code(lower, phones))
    for phone in (*find_attached(lower, region), *find_short(lower, region), *sharing):
        place = bisect_left(phones, phone.end, key=lambda one: one.start)
        if not place or phones[place - 1].end <= phone.start:
            phones.insert(place, phone)
        elif phones[place - 1].value is None and phones[place - 1].start == phone.start:
            phones[place - 1] = phone
    return iter(phones)


def _in_runs(
    folded: Folded, lower: str, region: str, expected: bool, after: int
) -> Iterator[Entity]:
    for found in find_runs(folded.text):
        stretches = list(_stretches_read(folded, lower, found)) if found[-1].end > after else []
        candidates: dict[int, _Candidate] = {}
        floor = after
        # Only overlapping candidates compete, so the search stops below the last one's rivals.
        for at in sorted(range(len(stretches)), key=lambda at: -stretches[at][0]):
            end, oddness, run, first, last = stretches[at]
            if end <= floor:
                break
            candidate = _weigh(run, first, last, region, expected)
            # The oddest readings need a word for phoning as well as a phone's shape.
            if candidate and (oddness < 2 or candidate.points > 7):
                candidates[at] = candidate._replace(points=candidate.points - oddness * 0.75)
                floor = min(floor, candidate.start)
        yield from _choose([candidates[at] for at in sorted(candidates)], folded.text)


def _stretches_read(
    folded: Folded, lower: str, found: list[Piece]
) -> Iterator[tuple[int, int, Run, int, int]]:
    """Each reading's stretches: the end in the text, the oddness, the run and the outer pieces."""
    for oddness, pieces in readings(folded.text, found):
        between = ["", *(lower[a.end : b.start] for a, b in pairwise(pieces)), ""]
        gaps = [Separator.BREAK, *map(gap_kind, between[1:-1]), Separator.BREAK]
        run = Run(folded, lower, pieces, between, gaps)
        for first, last in _stretches(run):
            yield pieces[last].end, oddness, run, first, last


def _stretches(run: Run) -> Iterator[tuple[int, int]]:
    """The first and last piece of each stretch that has about the right number of digits."""
    pieces, gaps = run.pieces, run.gaps
    cuts = [index for index, gap in enumerate(gaps) if gap >= Separator.WORDS]
    for block_start, block_end in pairwise(cuts):
        in_table = block_end - block_start > _TABLE_PIECES
        for first in range(block_start, min(block_end, len(pieces))):
            if gaps[first] is Separator.GLUED and not pieces[first - 1].weak:
                continue
            digits = fillers = 0
            loosest = Separator.GLUED
            for last in range(first, min(len(pieces), first + MOST_DIGITS)):
                if last > first:
                    loosest = max(loosest, gaps[last])
                    fillers += gaps[last] is Separator.WORDS
                digits += len(pieces[last].digits)
                if digits > MOST_DIGITS or loosest is Separator.BREAK:
                    break
                if in_table and (loosest >= gaps[first] or last - first > 11):
                    break
                if fillers > 3 and not layouts.is_connective(run.between[last]):
                    break
                if digits < FEWEST_DIGITS or (in_table and gaps[last + 1] <= loosest):
                    continue
                if in_table and not _is_entry(run, first, last):
                    continue
                if gaps[last + 1] is not Separator.GLUED or pieces[last + 1].weak:
                    yield first, last


def _is_entry(run: Run, first: int, last: int) -> bool:
    """Whether a stretch of a table stands as a list's phone numbers do."""
    edges = {run.between[first].rstrip("+("), run.between[last + 1].rstrip("+(")}
    if all(edge in ("", ", ", "; ") or "\n" in edge or "\t" in edge for edge in edges):
        return True
    return bool(
        FORMATS["listed"].fullmatch(run.lower, run.pieces[first].start, run.pieces[last].end)
    )


def _weigh(run: Run, first: int, last: int, region: str, expected: bool) -> _Candidate | None:
    pieces = run.pieces[first : last + 1]
    start, end = pieces[0].start, pieces[-1].end
    crowding = ends.crowding_cost(run, first, last, region)
    if crowding is None:
        return None
    digits = "".join(piece.digits for piece in pieces)
    plus = _PLUS.search(run.lower, max(0, start - 6), start)
    written = run.lower[start:end]
    if ends.is_exclaimed(run, first, last, region):
        return None
    is_linked = run.lower.endswith(("/", "="), 0, start) and _PLUS_IMPLIED.search(
        run.lower, max(0, start - 80), start
    )
    number = judge(digits, bool(plus or is_linked), region)
    if number is None and FORMATS["local"].fullmatch(written) and not crowding:
        number = Number(None, Fit.POSSIBLE)
    if number and number.renumbered and any(piece.form is not Form.DIGITS for piece in pieces):
        return None  # Likelier today's number with a digit lost.
    if number is None or (shape := shape_points(run, first, last, number)) is None:
        return None

    misread = layouts.is_misfit(pieces, run.gaps[first + 1 : last + 1], number)
    if ends.follows_country_code(run, first, digits if misread and not number.at_home else None):
        return None

    if shape + number.fit + _CUE_POINTS - crowding < _ENOUGH_POINTS:
        return None
    around = survey(run.lower, start, end, region, number.mobile)
    if expected:
        around = around._replace(cued=True)
    edge_doubt = ends.doubt_at_ends(run, first, last)
    context = _context_points(run, first, last, around, shape, number)
    if context is None or edge_doubt is None:
        return None
    points = shape + number.fit + context - crowding
    if points < _ENOUGH_POINTS:
        return None
    foreign = _is_foreign_guess(written, number, region, misread)
    edge_doubt = edge_doubt or ends.may_follow_zero(run, first, digits, region)
    in_doubt = edge_doubt or crowding >= 3 or around.scrambled or foreign or (plus and misread)
    if plus and number.international:
        start = plus.start()
    # Among equals, the stretch that leans least on everyday words is the likelier one.
    points -= 0.6 * sum(ends.is_likely_word(run, index) for index in (first, last))
    # So is the one that leaves no digits beside it, in a country whose numbers vary in length.
    points -= 0.6 * crowding * number.at_home
    return _Candidate(points, start, end, None if in_doubt else number.value)


def _is_in_local_groups(pieces: list[Piece], number: Number) -> bool:
    """Whether groups that rise, or are all round, are still the country's way to write a number."""
    sizes = tuple(len(piece.digits) for piece in pieces)
    if pieces[0].digits == "0" and pieces[0].form is Form.WORD and len(sizes) > 1:
        sizes = (1 + sizes[1], *sizes[2:])  # "Zéro six" is one group.
    if len({int(b.digits) - int(a.digits) for a, b in pairwise(pieces)}) == 1:
        return False
    return (
        number.at_home and len(sizes) <= MOST_GROUPS and number.prefixed and sizes in number.layouts
    )


def _is_foreign_guess(written: str, number: Number, region: str, misread: bool) -> bool:
    """Whether a number with no country code is taken for another country's on too little."""
    if number.at_home or number.international or region == "GB":
        return False
    if is_north_american(region):
        return FORMATS["german_mobile"].fullmatch(written) is not None
    return misread and (number.value or "").startswith("+1")


def _context_points(
    run: Run, first: int, last: int, around: Surroundings, shape: float, number: Number
) -> float | None:
    pieces = run.pieces[first : last + 1]
    start, end = pieces[0].start, pieces[-1].end
    typeset = FORMATS["typeset"].fullmatch(run.lower, start, end) is not None
    is_local = _is_in_local_groups(pieces, number)
    if around.labelled or follows_currency(run.lower, start):
        return None
    if (
        not typeset
        and _CODE_CONTINUES.match(run.lower, end)
        and run.gaps[last + 1] > Separator.MARK
    ):
        return None
    if layouts.is_counting(pieces) and not (around.cued and shape >= 5) and not is_local:
        return None
    if "=" in run.lower[end : end + 2] or re.search("[-+*x×] .* = ", run.lower[start:end]):
        return None
    if not (around.cued or typeset) and re.search(
        r"(?<![^ :(])-$", run.lower[max(0, start - 2) : start]
    ):
        return None
    prefix = re.search(r"[A-Za-z]+-?$", run.folded.text[max(0, start - 8) : start])
    is_named = number.mobile and prefix and prefix[0].istitle() and len(prefix[0]) > 3
    if prefix and not around.cued and (prefix[0].isupper() or not (typeset or is_named)):
        return -4
    if pooled_pattern("number_measure").match(run.lower, end):
        return None
    suffix = re.compile("[a-z]{3,30}").match(run.lower, end)
    if suffix and not typeset and not dictionary.is_word(suffix[0]):
        return None
    points = _CUE_POINTS * around.cued - 3 * layouts.is_tally(pieces)
    points -= 2 * bool(FORMATS["machine"].fullmatch(run.lower, start, end))
    points -= around.against
    if not (typeset or is_local) and shape < 4:
        is_list = set(run.between[first + 1 : last + 1]) == {", "}
        points -= 3 * layouts.are_quantities(pieces, is_list)
        points -= 3 * bool(
            pooled_pattern("number_unit").match(run.lower, end) and (shape < 3 or not around.cued)
        )
    return points


def _choose(candidates: list[_Candidate], text: str) -> Iterator[Entity]:
    """The best of overlapping candidates, with no value if another reading is about as good."""
    chosen: list[_Candidate] = []
    for candidate in sorted(
        candidates, key=lambda one: (-one.points, one.start - one.end, one.start)
    ):
        place = bisect_left(chosen, candidate.end, key=lambda one: one.start)
        rival = chosen[place - 1] if place and chosen[place - 1].end > candidate.start else None
        if rival is None:
            chosen.insert(place, candidate)
        elif rival.points - candidate.points < 0.5 and candidate.value not in (rival.value, None):
            chosen[place - 1] = rival._replace(value=None)
    for points, start, end, value in chosen:
        if start and text[start - 1] in "([" and re.search(r"[)\]]", text[start:end]):
            start -= 1
        yield Entity(start, end, "phone", value, round(min(0.99, 0.3 + 0.08 * points), 2))
