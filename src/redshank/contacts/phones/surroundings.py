"""What the words around a string of digits say that it is."""

import re
from functools import cache
from typing import NamedTuple

from redshank.lang import pooled_pattern, pooled_words

_REACH = 64
_PHONE_CUE = (
    r"(?<![a-z])(?:%(phone_cue)s|%(phone_owner)s (?:%(phone_adjective)s )?%(phone_noun)s)(?![a-z])"
    r"|%(phone_sign)s"
)
# A label speaks for the digits only when little but "number", "is" or a colon lies between.
_LABELLED = (
    r"(?<![a-z])(?<!\bto )(?<!\bfor )(?:(?P<firm>%(number_label)s)|%(soft_number_label)s)"
    r"(?P<joint>(?:'s|[ \t:=#.(\"']|(?<![a-z])%(label_joint)s(?![a-z])){0,8})$"
)
_IN_ADDRESS = re.compile(r"(?:://|www\.|[a-z]\.[a-z]{2,4}/|(?<![^\s])/[a-z]+/)\S*$")
_DIALLING_ADDRESS = re.compile(r"(?:wa\.me/|phone=|t\.me/|signal\.me/#p/|tel://)(?:\+|%2b)?$")
_IN_CODE = re.compile(r"(?:[a-z][_=]|0x|\w[#*]|[a-z]\d+[a-z]*-|\d[a-z]+\d*-)$")
_FILE_ENDING = re.compile(r"\.(?:jpe?g|png|gif|html?|pdf|txt|log|zip|docx?|xlsx?|csv|mp[34])\b")
_CLAUSE_END = re.compile(r"[.!?]\s|\n|(?<=[a-z]), ")


class Surroundings(NamedTuple):
    """What the words near some digits say.

    `cued`: a word for phoning is near. `labelled`: the digits are named as something else.
    `against` counts points for signs that the sentence is about other numbers. `scrambled`: the
    reader is told to rework the digits.
    """

    cued: bool
    labelled: bool
    against: int
    scrambled: bool


@cache
def _filled(template: str) -> re.Pattern[str]:
    """Compiles `template`, with all languages' patterns for each `%(role)s` in it."""
    roles = re.findall(r"%\((\w+)\)s", template)
    return re.compile(template % {role: f"(?:{pooled_pattern(role).pattern})" for role in roles})


def follows_currency(lower: str, start: int) -> bool:
    return pooled_pattern("currency").search(lower, max(0, start - 4), start) is not None


def survey(lower: str, start: int, end: int) -> Surroundings:
    """Reads the words around `lower[start:end]`."""
    before, after = lower[max(0, start - _REACH) : start], lower[end : end + _REACH // 2]
    cue_end = max((cue.end() for cue in _filled(_PHONE_CUE).finditer(before)), default=0)
    sentence, rest = (
        _CLAUSE_END.split(before[cue_end:])[-1],
        _CLAUSE_END.split(after, maxsplit=1)[0],
    )
    label = _filled(_LABELLED).search(before.rstrip("+("))
    if label and label.start("joint") <= cue_end:
        label = None
    joint = label["joint"].strip(" (") if label else ""
    labelled = (
        bool(label and joint != "." and (label["firm"] or joint))
        or bool(_IN_ADDRESS.search(lower[max(0, start - 200) : start]))
        or bool(_IN_CODE.search(before) and (not cue_end or cue_end < len(before) - 1))
        or bool(_FILE_ENDING.match(after))
    )
    other_numbers, code_nearby = pooled_pattern("other_numbers"), pooled_pattern("code_nearby")
    thing = pooled_pattern("numbered_thing").search(sentence)
    is_ware = label is not None and label[0].rstrip() in pooled_words("wares")
    against = 3 * bool((label and not is_ware) or other_numbers.search(sentence))
    is_other_thing = thing and thing[thing.lastindex or 0] not in pooled_words("phone_holders")
    against += 4 * bool(code_nearby.search(sentence) or is_other_thing)
    if not cue_end:
        against += 3 * bool(
            other_numbers.search(rest + ".") or pooled_pattern("label_after_number").match(after)
        )
        against += 2 * bool(code_nearby.search(rest))
    dialling = _DIALLING_ADDRESS.search(before) is not None
    return Surroundings(
        cued=bool(cue_end or dialling or _filled(_PHONE_CUE).search(rest)),
        labelled=labelled and not dialling,
        against=against,
        scrambled=pooled_pattern("scrambled").search(f"{before} {after}") is not None,
    )
