"""Handles: a name beside a platform's name, in a profile address, or as a cashtag."""

import re
from collections.abc import Iterator
from dataclasses import replace
from enum import IntEnum
from typing import NamedTuple

from redshank.contacts.handles.spelling import DISGUISED, NAME, NUMBER_WORDS, respell
from redshank.contacts.mentions import Mention, find_mentions
from redshank.contacts.phones.numerals import read_word
from redshank.contacts.scripts import FOREIGN, WORD_END, has_foreign_letters
from redshank.lang import ENGLISH, any_of, compiled, language_of, pooled_pattern, pooled_words
from redshank.lang.dictionary import SMALL_WORDS, dictionary_for, is_common, is_compound, is_word
from redshank.lang.scripts import TOUCHING
from redshank.platforms.names import (
    NAMES,
    NOT_CONTACTS,
    OWN_TYPES,
    PLATFORMS,
    UNKNOWN,
    Clarity,
    Platform,
    skeleton,
)
from redshank.platforms.profiles import Addresses, Profile, find_profiles, is_part_of_address
from redshank.records import Entity
from redshank.text import Folded

_ENOUGH_POINTS = 3
_NAME_BEHIND = (
    rf"(?<![\w.@$/'-]){NAME}[`*\"]{{0,2}}"
    rf"(?P<joint>{any_of('handle_to_platform')}| ?[(\[]| <-+ ?| ?)$"
)
_LINKING_WORDS = (
    rf"(?:(?:</?(?:b|i|em|strong|code|span)>|"
    rf"[^\w@$\n.?!#]|\.{{2,}}|[.!?]{{1,3}}(?= +(?:{any_of('resumes_handle')}|@|[a-z]*_))"
    r"|\n(?=[^\w\n]|\w+[_.\d])|@(?= ?:| @))"
    rf"|(?=[{TOUCHING}']){any_of('platform_to_handle')}{WORD_END}"
    rf"|(?<![\w@$]){any_of('platform_to_handle')}(?![\w]|[.-]\w)){{0,24}}"
)
# The group is atomic, since most letters match both ways, and each would double the time.
_LABEL_IN_ANY_LANGUAGE = rf"(?: ?(?>[^\W\d_]|[{FOREIGN}]){{1,12}}){{1,2}}? ?:(?!/)[ >-]{{0,3}}"
_START, _SPACE = rf"(?:\b|(?=[{TOUCHING}]))", rf"(?: |(?<=[{TOUCHING}]))"
_OWNED = rf"{_START}{any_of('possessive')}(?: {any_of('account_adjective')})?{_SPACE}$"
_INVITED = (
    rf"{_START}(?:{any_of('invitation')} {any_of('on_platform')}|{any_of('invitation_to_account')})"
    rf"{_SPACE}$"
)
_NAMING = rf"[:=>→➡👉]|{_START}{any_of('labels_handle')}(?![^\W{TOUCHING}])"
_SAYING = rf"{_START}{any_of('states_handle')}(?!\w)|[-,/|(]"
_ARTICLE = rf"\b{any_of('before_common_noun')} $"
_SELF = rf"\b{any_of('introduces_self')} $"
_CLAUSE_END = rf" *(?:$|[^\w\s']|\n|[{FOREIGN}])| {any_of('after_handle')}(?!\w)"
_TRAILING_NUMBER = rf"(?:{NUMBER_WORDS}| \d{{1,4}}(?![\w%]|[:/.,-]\d))"
_SEVERAL_WORDS = (
    r"[a-z0-9_.]+(?: [a-z0-9_.]+){1,6}?"
    rf"(?=,? *[(\[,-]? *(?:{any_of('before_run_together')} )?$)"
)
_JOINED_BY = (
    r"([a-z0-9]{2,20}) ([a-z0-9]{2,20}),? \(?"
    rf"(?:(?P<dot>{any_of('joined_by_dot')})|{any_of('joined_by_underscore')})"
)
_NOT_A_NAME = "|".join(
    [NOT_CONTACTS["code_or_product"], NOT_CONTACTS["file_or_site"], any_of("lookalike_of_handle")]
)
_LATER_ID = r"[^a-z0-9\n]{1,24}id(?![a-z0-9_])"
# A round number is a count of followers.
_NUMBER_END = r"(?<!000)(?![\w@]|[.-]\w)"
_SHORT_WORD = 4
_DISCORD_TAG = r"(?<![\w./#-])(?!(?:issue|pr|bug)s?#)[a-z_][a-z0-9_.]{2,31}#\d{4}(?![\w-]|\.\w)"
_CASHTAG = r"(?<![\w$])\$([a-z][a-z0-9_-]{2,19})(?![\w$/={(]|\.\w)"
_PAYING = f"[💸💵💰💲🤑💳]|{any_of('paying')}"
_INVITATION = rf"\b{any_of('invitation_to_handle')}[ :,-]{{1,3}}"
STATES = pooled_words("account_states")
_MESSENGERS = frozenset(pair.partition("=")[0] for pair in pooled_words("messenger_names"))
_PROSE_ENDINGS = tuple(pooled_words("hyphenated_endings"))
_WORD_ENDINGS = tuple(pooled_words("plain_word_endings"))


class Look(IntEnum):
    """How much a name looks like a handle, as points of evidence."""

    RARE_WORD = 0
    COINED = 1
    MARKED = 2
    TAGGED = 3


class Name(NamedTuple):
    start: int
    end: int
    value: str
    look: Look


def find_handles(folded: Folded) -> Iterator[Entity]:
    """Handles, with spans in `folded.text`. Where two overlap, the first is the better founded."""
    lower = folded.text.lower()
    yield from map(_of_profile, find_profiles(lower, DISGUISED))
    addresses = Addresses(lower)
    # Neither "?utm_source=ig&utm_medium=bio" nor the host in "ig: linktr.ee/jo" is a handle.
    yield from (one for one in _in_words(folded, lower) if not addresses.cover(one.start))


def _in_words(folded: Folded, lower: str) -> Iterator[Entity]:
    claimed = 0
    mentions = find_mentions(folded, lower)
    for mention in mentions:
        if mention.start < claimed:
            continue
        ahead = _ahead_of(mention, folded, lower)
        behind = _behind(mention, folded, lower, claimed)
        if behind and ahead and compiled(_NAMING).search(lower, mention.end, ahead.start):
            behind = None
        if found := behind or ahead:
            claimed = found.end
            yield found
    if "#" in lower and any(mention.platform.name == "discord" for mention in mentions):
        for match in compiled(_DISCORD_TAG).finditer(lower):
            yield handle(Name(*match.span(), match[0], Look.TAGGED), PLATFORMS["discord"], 3)
    for match in compiled(_CASHTAG).finditer(lower):
        near = lower[max(0, match.start() - 40) : match.end() + 30]
        written = folded.text[match.start(1) : match.end(1)]
        is_symbol = written.isupper() and written.isalpha()
        is_styled_name = re.fullmatch(r"(?:[A-Z][a-z]{2,}){2,}\d{2,}", written)
        is_cued = is_styled_name or compiled(_PAYING).search(near)
        if is_cued and not is_symbol and not is_word(match[1]):
            yield handle(Name(*match.span(1), match[1], Look.TAGGED), PLATFORMS["cashapp"], 3)
    for match in compiled(_INVITATION).finditer(lower):
        name = read_name(folded, lower, match.end())
        if name and name.look >= Look.MARKED and name.value.strip("_") not in SMALL_WORDS:
            yield handle(name, UNKNOWN, 3)


def handle(name: Name, platform: Platform, points: float) -> Entity:
    """The entity for a name on a platform. One that breaks its rules was misread: no value."""
    value = name.value if platform.allows(name.value) else None
    score = round(min(0.99, 0.4 + 0.1 * points), 2)
    if platform.name in OWN_TYPES:
        return Entity(name.start, name.end, platform.name, value, score)
    return Entity(name.start, name.end, "username", value, score, platform.name or None)


def _of_profile(profile: Profile) -> Entity:
    found = handle(Name(*profile[:3], Look.TAGGED), profile.platform, 6)
    return replace(found, value=profile.value) if profile.is_number else found


def _ahead_of(mention: Mention, folded: Folded, lower: str) -> Entity | None:
    """The handle that follows a platform's name, as in "ig: rugs_by_r"."""
    before = lower[max(0, mention.start - 32) : mention.start]
    joint = _joint(lower, mention)
    position = mention.end + len(joint)
    if number := compiled(mention.platform.numbers + _NUMBER_END).match(lower, position):
        found = handle(Name(*number.span(1), number[1], Look.TAGGED), mention.platform, 4)
        return replace(found, value=number[1])
    if before.endswith("!") and joint == " | ":
        return None  # A command to a chat's bot, and the person it should answer.
    if joint.endswith(("{", "\\")):
        return None  # A program's table, or an escape such as "\u2014".
    is_emoji = _is_emoji(lower[mention.start])
    if not joint and not is_emoji and not lower.startswith(("@", "$"), mention.end):
        return None
    owned, invited = bool(compiled(_OWNED).search(before)), bool(compiled(_INVITED).search(before))
    invited = invited or (mention.clarity is Clarity.PLAIN and joint.startswith(" me"))
    stated = owned and bool(compiled(_SAYING).search(joint))
    framed = invited or stated or bool(compiled(_NAMING).search(joint))
    language = dictionary_for(before.split()[-2:] + joint.split())
    promised = mention.clarity > Clarity.VAGUE and (framed or _opens(before))
    name = read_name(folded, lower, position, promised, language)
    if name is None:
        return None
    ends_clause = compiled(_CLAUSE_END).match(lower, name.end) is not None
    if name.look < Look.MARKED and (
        _is_display_name(folded, name) or lower.startswith(": ", name.end) or joint == " + "
    ):
        return None
    # In "the facebook devgroup for Leeds", the platform only describes the word after it.
    is_described = joint == " " and name.value.isalpha() and compiled(_ARTICLE).search(before)
    if is_described and name.look < Look.TAGGED and not (ends_clause and "me " in before):
        return None
    if has_foreign_letters(lower[max(0, mention.start - 4) : position]) and ends_clause:
        if name.look is Look.RARE_WORD and ":" not in joint:
            return None
        # A Latin word stands out from another script as a handle does from English.
        name = name._replace(look=max(name.look, Look.COINED))
        framed = framed or (mention.clarity > Clarity.VAGUE and len(name.value) > _SHORT_WORD)
    elif name.look < Look.MARKED and not _is_english(lower, mention):
        # The English dictionary lacks this language's words, so being absent from it shows nothing.
        is_labelled = stated or bool(compiled(_NAMING).search(joint))
        is_looked_up = stated and language != ENGLISH
        if not (is_compound(name.value) or is_looked_up or (is_labelled and ends_clause)):
            return None
    points = mention.clarity + name.look + 2 * framed
    if mention.clarity is Clarity.VAGUE:
        is_everyday = lower[mention.start : mention.end] in pooled_words("commonest_platforms")
        opens = _opens(before)
        if is_everyday and not (owned or invited or (opens and framed) or (opens and joint == " ")):
            return None
        if is_everyday and "=" in joint:
            return None
        if mention.platform is UNKNOWN and not (owned or is_emoji or name.look is Look.TAGGED):
            return None
        is_claimed = owned or invited or (opens and joint.strip() == ":" and mention.platform.name)
        if name.look < Look.MARKED and not (is_claimed and ends_clause and name.look):
            return None
        if is_everyday and not (framed or owned or ends_clause or name.look is Look.TAGGED):
            return None
        points += owned or (opens and ("_" in name.value or is_emoji)) or "me" in joint.split()
    elif name.look is Look.RARE_WORD:
        is_labelled = framed and (owned or mention.clarity is Clarity.PLAIN)
        if invited or not (is_labelled and ends_clause):
            return None
    elif name.look is Look.COINED and not framed:
        opens = _opens(before) or owned
        compound = len(name.value) >= 8 and is_compound(name.value.replace("-", ""))
        compound = compound and (mention.clarity is Clarity.PLAIN or "-" not in name.value)
        labelled = opens and ends_clause and (mention.clarity is Clarity.PLAIN or "-" in joint)
        if not (labelled or (compound and (opens or ends_clause))):
            return None
        points += ends_clause or (opens and not is_emoji)
    if points < _ENOUGH_POINTS or not (mention.platform.allows(name.value) or points >= 5):
        return None
    found = handle(name, mention.platform, points)
    is_scrambled = pooled_pattern("scrambled").search(lower, name.end, name.end + 32)
    return replace(found, value=None) if is_scrambled else found


def _joint(lower: str, mention: Mention) -> str:
    """What stands between a platform's name and the place of its handle."""
    link = compiled(_LINKING_WORDS).match(lower, mention.end)
    joint = link[0] if link else ""
    if mention.clarity is Clarity.VAGUE or ":" in joint:
        return joint
    if (later := compiled(_LATER_ID).match(lower, mention.end)) and has_foreign_letters(later[0]):
        rest = compiled(_LINKING_WORDS).match(lower, later.end())
        return later[0] + (rest[0] if rest else "")
    label = compiled(_LABEL_IN_ANY_LANGUAGE).match(lower, mention.end)
    is_another = label and any(skeleton(word) in NAMES for word in re.findall(r"\w+", label[0]))
    if not label or is_another or len(label[0]) <= len(joint):
        return joint
    is_meant = lower.startswith("@", label.end()) or not _is_english(lower, mention)
    return label[0] if is_meant else joint


def _is_english(lower: str, mention: Mention) -> bool:
    if has_foreign_letters(lower[max(0, mention.start - 4) : mention.end + 4]):
        return False
    spoken = language_of(lower[max(0, mention.start - 100) : mention.end + 100])
    return spoken is None or spoken.code == ENGLISH


def _is_display_name(folded: Folded, name: Name) -> bool:
    """Whether a word only begins a name of several, as in "FB: Nguyen Van An"."""
    return compiled(r"[A-Z][a-z]+ [A-Z][a-z]+(?!\w| ?:)").match(folded.text, name.start) is not None


def _is_emoji(character: str) -> bool:
    return not (character.isascii() or character.isalpha())


def _opens(before: str) -> bool:
    """Whether a clause begins after `before`."""
    ending = before.rstrip(" ")
    return not ending[-1:].isalnum() or ending[-4:].isdigit()


def _behind(mention: Mention, folded: Folded, lower: str, claimed: int) -> Entity | None:
    """The handle that comes before a platform's name, as in "rugs_by_r on ig"."""
    match = compiled(_NAME_BEHIND).search(lower, max(claimed, mention.start - 80), mention.start)
    if not match:
        return None
    is_emoji = _is_emoji(lower[mention.start])
    joint = match["joint"].strip()
    if not joint and not (is_emoji and mention.clarity and not lower[mention.end :][:3].strip()):
        return None
    if joint in ("(", "[") and not lower.startswith((")", "]"), mention.end):
        return None
    name = read_name(folded, lower, match.start())
    if name is None or name.end != match.end("name") or not mention.platform.allows(name.value):
        return None
    claims = bool(pooled_pattern("claims_handle").search(joint))
    own = claims or bool(compiled(_SELF).search(lower, max(0, match.start() - 10), match.start()))
    is_coined = name.look and (_is_english(lower, mention) or is_compound(name.value))
    if name.look < Look.MARKED and not (own and is_coined and mention.clarity):
        return None
    points = mention.clarity + name.look + 2 * own
    points += mention.platform.name in OWN_TYPES and "_" in name.value and joint == "on"
    if points < _ENOUGH_POINTS or (mention.platform is UNKNOWN and not claims):
        return None
    return handle(name, mention.platform, points)


def read_name(
    folded: Folded, lower: str, position: int, framed: bool = False, language: str = ENGLISH
) -> Name | None:
    """The name at `position`, if it could be a handle. `framed`: the words before promise one."""
    match = compiled(NAME).match(lower, position)
    if not match:
        return None
    start, end = match.span("name")
    is_code = compiled(r"=\S").match(lower, end) or compiled(r"(?<!\w):\w+:").match(
        lower, max(0, start - 1)
    )
    if is_code or _is_identifier(folded, match) or is_part_of_address(lower, start, end):
        return None
    if (note := pooled_pattern("run_together").search(lower, end, end + 80)) and (
        several := compiled(_SEVERAL_WORDS).match(lower, start, note.start())
    ):
        return Name(start, several.end(), respell(several[0]), Look.MARKED)
    value = respell(match["name"])
    if re.fullmatch(r"\w([.-])(?:\w\1){3,}\w", value):
        return Name(start, end, value[::2], Look.MARKED)
    if joined := compiled(_JOINED_BY).match(lower, start):
        mark = "." if joined["dot"] else "_"
        return Name(start, joined.end(2), f"{joined[1]}{mark}{joined[2]}", Look.MARKED)
    look = _look(folded, match, value, language)
    number = compiled(_TRAILING_NUMBER).match(lower, end)
    if framed and not number and value.isalpha() and value not in SMALL_WORDS:
        second = re.compile(r" ([a-z]{3,})").match(lower, end)
        if second and second[1] not in SMALL_WORDS:
            number = compiled(_TRAILING_NUMBER).match(lower, second.end())
            look = look or (None if not number else Look.RARE_WORD)
    if number and look is not None and compiled(_CLAUSE_END).match(lower, number.end()):
        spelled = not number[0].strip().isdigit()
        if not value[-1].isdigit() and (spelled or look < Look.MARKED or " " in match["name"]):
            return Name(start, number.end(), respell(lower[start : number.end()]), Look.MARKED)
    if look is None or (not value[0].isalnum() and len(value) < 3):
        return None
    return Name(start, end, value, look)


def _is_identifier(folded: Folded, match: re.Match[str]) -> bool:
    """Whether a name is a program's variable or call, as in "instagram: user.instagram,"."""
    start, end = match.span("name")
    written, after = folded.text[start:end], folded.text[end : end + 2]
    if match["sigil"]:
        return False
    _, dot, field = written.rpartition(".")
    is_field = dot and field in PLATFORMS and after.startswith((",", ";", ")", " }", " |", " ?"))
    is_call = after == "()" or (dot and after in ('("', "('"))
    return bool(is_field or is_call or compiled(NOT_CONTACTS["identifier"]).fullmatch(written))


def _look(folded: Folded, match: re.Match[str], value: str, language: str) -> Look | None:
    written = folded.text[match.start("name") : match.end("name")]
    if match["sigil"] in ("@", "$") and not value[0].isdigit():
        return Look.TAGGED if len(value) > 1 else None
    if len(value) < 4 or compiled(_NOT_A_NAME).fullmatch(value):
        return None
    if skeleton(value) in NAMES or value in STATES or value in _MESSENGERS:
        return None
    if " " in written:
        parts = [part for part in re.split("[._-]", value) if len(part) > 1]
        if "_" not in value and len(parts) > 1 and not SMALL_WORDS.isdisjoint(parts[::-1][:1]):
            return None
        return Look.MARKED if match["stem"] not in SMALL_WORDS or len(parts) > 2 else None
    if re.search(r"[\d_#]", value):
        pieces = read_word(written)
        is_number = pieces and sum(piece.end - piece.start for piece in pieces) == len(value)
        return None if is_number else Look.MARKED
    if "." in value:
        is_prose = value.partition(".")[2] in SMALL_WORDS or value.startswith("vs.")
        run_on = value.count(".") == 1 and (is_prose or re.search(r"[a-z]\.[A-Z]", written))
        return None if run_on and not written[0].isupper() else Look.MARKED
    if "-" in value:
        parts = value.split("-")
        if not SMALL_WORDS.isdisjoint(parts):
            return None
        if is_word(value.replace("-", "")) or value.endswith(_PROSE_ENDINGS):
            return None
        return Look.COINED if all(map(is_word, parts)) else Look.MARKED
    start = folded.origins[match.start("name")]
    before = folded.origins[max(0, match.start("name") - 4)]
    if ord(folded.original[start]) > 0x1CFF and folded.original[before].isascii():
        return None if value in SMALL_WORDS else Look.MARKED  # Only the name is styled.
    if is_word(value, language) or is_word(re.sub(r"(.)\1+", r"\1", value)):
        plain = is_common(value) or value.endswith(_WORD_ENDINGS)
        return None if plain or language != ENGLISH or not is_word(value) else Look.RARE_WORD
    root = pooled_pattern("word_ending").sub("", value)
    if root != value and len(value) < 11 and (is_word(root) or root in STATES):
        return Look.RARE_WORD if value.endswith(tuple(pooled_words("noun_endings"))) else None
    if re.search(r"(.)\1\1", value) and is_word(re.sub(r"(.)\1+", r"\1\1", value)):
        return None
    return Look.MARKED if re.search("[a-z]{2}[A-Z][a-z]{2}", written) else Look.COINED
