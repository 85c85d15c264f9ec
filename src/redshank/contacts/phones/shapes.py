"""The evidence in how a stretch of digits is written: its grouping, and its disguise."""

import re

from redshank.contacts.number_words import Form
from redshank.contacts.phones import ends, layouts
from redshank.contacts.phones.ends import EXCLAIMED_ZEROS, GRAMMAR_WORDS, MOST_GROUPS, Run
from redshank.contacts.phones.layouts import FORMATS
from redshank.contacts.phones.numbering_plans import Number
from redshank.contacts.phones.runs import Separator
from redshank.lang import lookalikes, pooled_words


def shape_points(run: Run, first: int, last: int, number: Number) -> float | None:
    """Evidence from how the digits are written and grouped, or None if no phone is like this."""
    pieces, gaps = run.pieces[first : last + 1], run.gaps[first + 1 : last + 1]
    between = run.between[first + 1 : last + 1]
    start, end = pieces[0].start, pieces[-1].end
    written = run.lower[start:end]
    groupings = layouts.groupings(pieces, gaps)
    usual = any(sizes in number.layouts for sizes in groupings)
    disguised = sum(piece.form is not Form.DIGITS for piece in pieces)
    plain = not disguised
    other_format = any(FORMATS[name].search(written) for name in ("other", "moment"))
    disguise = _disguise_points(run, first, last, usual)
    if disguise is None or ((number.value or "").startswith("+11") and (3, 3, 4) not in groupings):
        return None

    if Separator.WORDS in gaps:
        fillers = [
            filler for filler, gap in zip(between, gaps, strict=True) if gap is Separator.WORDS
        ]
        grouped = groupings[-1] in number.layouts or (usual and len(fillers) == 1)
        if all(map(layouts.is_connective, fillers)):
            if len(fillers) == 1 and fillers[0].strip(" ,") in pooled_words("list_endings"):
                return disguise  # The end of a list: "815, 920 and 1075".
            if grouped or (number.international and not other_format):
                return 3 + disguise
            if len(fillers) == len(pieces) - 1 > 2 and len(set(fillers)) == 1:
                return 2 + disguise
            return None if other_format else disguise
        if not grouped and len(set(fillers)) == 1 and len(fillers) > 3:
            return 2 if layouts.is_decoy(fillers[0]) else None
        if not grouped or len(groupings[-1]) < 3:
            return None
        is_padding = all(map(layouts.is_decoy, fillers)) and not (plain and "," in written)
        return (2 if is_padding else -1) + disguise
    if number.international:
        signed = pieces[0].digits[0] != "0"
        if other_format and not signed:
            return None
        if re.fullmatch(r"\d+[.,]\d+|\d{1,3}(,\d{3})+", written) or Separator.LINE in gaps:
            return None if plain else disguise
        return (4 if signed else 3 if groupings else 1) + disguise
    if plain and FORMATS["typeset"].fullmatch(written) and number.layouts:
        return 5 + disguise
    is_local = plain and (number.prefixed or number.mobile) and len(pieces) <= MOST_GROUPS
    if is_local and Separator.LINE not in gaps and "," not in written:
        points = _home_points(written, groupings, number)
        return None if points is None else points + disguise
    if usual and groupings[0] in number.layouts and len(groupings[0]) == 3:
        return 3 + disguise
    if usual and plain and len(pieces) == 2 and between == ["."]:
        return -1
    if other_format and not (usual and (set(groupings[0]) == {1} or disguised > 1)):
        return None
    if usual:
        return (3 if len(groupings[0]) != 2 or disguise else 2) + disguise
    if plain and groupings and set(groupings[0]) == {1} and set(groupings[-1]) == {2}:
        return disguise  # Set scores: "6-3 6-7 7-5 6-4 7-6".
    if not plain or not groupings or set(groupings[0]) == {1}:
        return 2 + disguise
    sizes = groupings[0]
    is_even = len(set(sizes)) == 1
    if set(between) == {"-"} or (set(between) == {" "} and 2 < len(sizes) <= 4 and not is_even):
        return 2 + disguise
    if number.value is None:
        return 2 if len(set(between)) == 1 else None
    return disguise + (len(set(between)) == 1) - 1 + (len(sizes) > 5 or len(sizes) == 2)


def _home_points(written: str, groupings: list[tuple[int, ...]], number: Number) -> float | None:
    """Evidence from the layout of a number that a prefix, or a mobile's digits, already marks."""
    if FORMATS["moment"].search(written):
        return None
    is_marked = number.prefixed and (written[0] == "0" or number.mobile)
    is_round = not number.prefixed and FORMATS["sum"].fullmatch(written) is not None
    if FORMATS["other"].search(written) and not any(each in number.layouts for each in groupings):
        return 2 if written[0] == "0" and number.mobile else -1
    if any(sizes in number.layouts for sizes in groupings):
        return 3 + (is_marked and number.mobile) - 2 * is_round
    return 2 + (is_marked and bool(groupings)) - 3 * is_round


def _disguise_points(run: Run, first: int, last: int, usual: bool) -> float | None:
    """Few people disguise a price or a date, so a disguise is itself evidence."""
    pieces = run.pieces[first : last + 1]
    text = run.folded.text
    forms = {piece.form for piece in pieces}
    others = [i for i in range(first, last + 1) if run.pieces[i].form is not Form.DIGITS]
    if others and all(run.pieces[i].weak and run.spelling(i) in GRAMMAR_WORDS for i in others):
        is_oh = all(run.spelling(i) in EXCLAIMED_ZEROS for i in others)
        inner = set(others) - {first, last}
        longest = max(len(piece.digits) for piece in pieces)
        if not (is_oh or usual or longest == 1 or (longest > 2 and len(inner) > 1)):
            return None if len(others) < 3 else 0
    if Form.LOOK in forms:
        looks = [text[piece.start : piece.end] for piece in pieces if piece.form is Form.LOOK]
        sure = sum(len(piece.digits) for piece in pieces if piece.form is not Form.LOOK)
        if sure < 2 or any(len(look) > 7 and len(set(look)) < 3 for look in looks):
            return None
        if forms <= {Form.LOOK, Form.DIGITS}:
            if lookalikes.RARE.intersection("".join(looks)):
                return 0 if any(run.gaps[first + 1 : last + 1]) else -1
            return 1
    if forms != {Form.DIGITS}:
        everyday = sum(ends.is_likely_word(run, index) for index in others)
        odd = any(not piece.weak and piece.form is not Form.WORD for piece in pieces)
        if everyday >= 3 and not odd and Separator.SPACED_MARK in run.gaps[first + 1 : last + 1]:
            return -2
        if layouts.is_amounts(pieces):
            return -2
        # One "ten" among pairs of digits is a list of numbers, not a disguise.
        return 2 if usual or len(others) > 1 or len(pieces) < 5 or len(pieces) > 7 else 0
    start, end = run.folded.span(pieces[0].start, pieces[-1].end)
    original = run.folded.original[start:end]
    styled = sum(char in "0123456789" for char in original) < sum(len(p.digits) for p in pieces)
    hidden = len(original) > pieces[-1].end - pieces[0].start
    ornaments = list(map(layouts.is_ornament, run.between[first + 1 : last + 1]))
    ornate = any(ornaments) and (usual or all(ornaments))
    return 2 if styled or hidden or ornate else 0
