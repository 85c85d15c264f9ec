"""What the words around a string of digits say that it is."""

import re
from functools import cache
from typing import NamedTuple

from redshank.contacts.phones.countries import country
from redshank.contacts.phones.messengers import MESSENGER, VAGUE_MESSENGER
from redshank.contacts.scripts import WORD_END, WORD_START, either
from redshank.lang import pooled_pattern, pooled_words
from redshank.lang.dictionary import is_word
from redshank.lang.scripts import CYRILLIC
from redshank.platforms.names import PLATFORMS
from redshank.platforms.profiles import DIAL_LINKS

_REACH = 64
_PHONE_CUE = (
    rf"{WORD_START}(?:%(phone_cue)s|%(phone_owner)s (?:%(phone_adjective)s )?%(phone_noun)s)"
    rf"{WORD_END}|%(phone_sign)s|{MESSENGER}|{VAGUE_MESSENGER}(?=\W*$)"
)
# A label speaks for the digits only when little but "number", "is" or a colon lies between.
_JOINT = rf"(?P<joint>(?:'s|[ \t:=#°.(\"']|{WORD_START}%(label_joint)s{WORD_END}){{0,8}})$"
_LABELLED = (
    rf"(?<![a-z{CYRILLIC}])(?<!\bto )(?<!\b2 )(?<!\bfor )"
    rf"(?:(?P<firm>%(number_label)s)|%(soft_number_label)s){_JOINT}"
)
_BY_PHONE = either(name for name, platform in PLATFORMS.items() if platform.by_phone)
_APP_BEFORE = rf"(?:{MESSENGER}|{_BY_PHONE}|kakao|[^\x00-\x7f]) ?$"
_IN_ADDRESS = re.compile(r"(?:://|www\.|[a-z]\.[a-z]{2,4}/|(?<![^\s])/[a-z]+/)\S*$")
DIAL_LINK = "|".join(DIAL_LINKS.values())
_DIALLING_ADDRESS = re.compile(rf"(?:{DIAL_LINK}|phone=|(?:tel|sms|callto):/*)\+?$")
_EARLIER_GROUPS = re.compile(r"(?<![\d-])(?:\d{1,4} ){1,3}$")
_IN_CODE = re.compile(r"(?:[a-z][_=]|0x|%|\w[#*]|[a-z]\d+[a-z]*-|\d[a-z]+\d*-)$")
_FILE_ENDING = re.compile(
    r"\.(?:jpe?g|png|gif|html?|pdf|txt(?! \w+ to \d)|log|zip|docx?|xlsx?|csv|mp[34])\b"
)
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


@cache
def _own_words(region: str) -> tuple[re.Pattern[str], re.Pattern[str]]:
    """Patterns for the end of a text that names a country's other numbers, and for its wallets."""
    labels, wallets = country(region).labels.split(), country(region).wallets.split()
    return (
        _filled(rf"(?<!\w)(?P<firm>{either(labels)}\.?){_JOINT}"),
        _filled(rf"{WORD_START}(?:{either(wallets)}|%(wallet)s){WORD_END}\D{{0,24}}$"),
    )


def follows_currency(lower: str, start: int) -> bool:
    return pooled_pattern("currency").search(lower, max(0, start - 5), start) is not None


def survey(lower: str, start: int, end: int, region: str, mobile: bool = False) -> Surroundings:
    """Reads the words around `lower[start:end]`. `mobile`: it is a mobile's number in `region`."""
    before, after = lower[max(0, start - _REACH) : start], lower[end : end + _REACH // 2]
    lead = before.rstrip("+(")
    own_labels, wallets = _own_words(region)
    wallet = wallets.search(lead, max(0, len(lead) - 40))
    cue_end = max((cue.end() for cue in _filled(_PHONE_CUE).finditer(before)), default=0)
    label = own_labels.search(_EARLIER_GROUPS.sub("", lead), max(0, len(lead) - 32))
    if (wallet or wallets.match(after.lstrip(" (")[:12])) and not label:
        cue_end = len(before)
    label = label or _filled(_LABELLED).search(lead, max(0, len(lead) - 48))
    if label and (label.start("joint") <= cue_end or (mobile and _leads_to_mobile(lead, label))):
        label = None
    sentence, rest = (
        _CLAUSE_END.split(before[cue_end:])[-1],
        _CLAUSE_END.split(after, maxsplit=1)[0],
    )
    joint = label["joint"].strip(" (") if label else ""
    labelled = (
        bool(label and joint != "." and (label["firm"] or joint))
        or bool(_IN_ADDRESS.search(lower[max(0, start - 200) : start]))
        or bool(_IN_CODE.search(before) and (not cue_end or cue_end < len(before) - 1))
        or bool(_FILE_ENDING.match(after))
        or bool(
            after.startswith((" (", "(")) and own_labels.fullmatch(after.strip(" (").split(")")[0])
        )
        or country(region).has_other_number(lower, start, end)
    )
    other_numbers, code_nearby = pooled_pattern("other_numbers"), pooled_pattern("code_nearby")
    is_ware = label is not None and label[0].rstrip() in pooled_words("wares")
    against = 3 * bool((label and not is_ware) or other_numbers.search(sentence))
    against += 4 * bool((code_nearby.search(sentence) and not mobile) or _names_thing(sentence))
    if not cue_end:
        against += 3 * bool(
            other_numbers.search(rest + ".") or pooled_pattern("label_after_number").match(after)
        )
        against += 2 * bool(code_nearby.search(rest) and not mobile)
    dialling = _DIALLING_ADDRESS.search(before) is not None
    return Surroundings(
        cued=bool(cue_end or dialling or _filled(_PHONE_CUE).search(rest)),
        labelled=labelled and not dialling,
        against=against,
        scrambled=pooled_pattern("scrambled").search(f"{before} {after}") is not None,
    )


def _leads_to_mobile(lead: str, label: re.Match[str]) -> bool:
    """Whether a label is one that a mobile number follows too, as in "to order" or "Zalo ID"."""
    word = lead[label.start() : label.start("joint")]
    if word == "id":
        return _filled(_APP_BEFORE).search(lead, 0, label.start()) is not None
    return word in pooled_words("labels_before_mobiles") and not label["joint"].strip(" :")


def _names_thing(sentence: str) -> bool:
    """Whether the sentence ends as "locker number" does. Portuguese "no" follows no such word."""
    thing = pooled_pattern("numbered_thing").search(sentence)
    word = thing[thing.lastindex or 0] if thing else ""
    return bool(word) and word not in pooled_words("phone_holders") and is_word(word)
