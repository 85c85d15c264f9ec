"""Handles: a name beside a platform's name, in a profile address, or as a cashtag."""

import re
from collections.abc import Iterator
from dataclasses import replace
from enum import IntEnum
from typing import NamedTuple

from redshank.contacts.handles.mentions import Mention, find_mentions
from redshank.contacts.handles.profiles import Addresses, Profile, find_profiles, is_part_of_address
from redshank.contacts.handles.spelling import NAME, NUMBER_WORDS, RUN_TOGETHER, respell
from redshank.contacts.patterns import pattern
from redshank.contacts.phones.numerals import read_word
from redshank.lang import dictionary as words
from redshank.lang import pooled_pattern
from redshank.platforms.names import (
    NAMES,
    OWN_TYPES,
    PLATFORMS,
    UNKNOWN,
    Clarity,
    Platform,
    skeleton,
)
from redshank.records import Entity
from redshank.text import Folded

_ENOUGH_POINTS = 3
_NAME_AHEAD = pattern(NAME)
_NAME_BEHIND = pattern(
    rf"(?<![\w.@$/'-]){NAME}(?P<joint>,? (?:on|at|via|over on|en|sur|auf|su)(?: my| the)? "
    r"|(?: is|'s| thats| that's|, that's|, thats) my | ?[(\[](?:on |my )?| <-+ ?(?:my )?| ?)$"
)
_LINKING_WORDS = pattern(
    r"(?:(?:[^\w@$\n.?!#]|\.{2,}|[.!?]{1,3}(?= +(?:it'?s|i'?m|@|add|[a-z]+_))"
    r"|\n(?=[^\w\n]|\w+[_.\d]))"
    r"|(?<![\w@$])(?:me|us|is|'s|s|it'?s|it is|i'?m|i am|at|as|under|user ?name|user|name|handle|id"
    r"|tag|acc(?:ount|t)?|page|profile|channel|add|follow|dm|msg|message|find|search|called|now|just"
    r"|still|instead|tho|btw|too|pls|lol|only|here|there|es|est|ist|e|soy|on there|app|emoji"
    r"|gt|gamertag"
    r"|(?:is )?(?:for|has|with)(?: [a-z]+){1,4}(?= ?:(?!/)| @| - )"
    r"|(?:no|remove(?: the)?) spaces|(?:all )?one word)"
    r"(?![\w]|[.-]\w)){0,24}"
)
_OWNED = pattern(
    r"\b(?:my|our|his|her|their|mi|mon|meine?|mio|meu|mijn)"
    r"(?: (?:new|other|main|real|private|priv|alt|backup|spam|art|work|business|free|second))? $"
)
_INVITED = pattern(
    r"\b(?:(?:add|follow|find|dm|pm|message|msg|text|hit|reach|catch|contact|ping|pay|tip|look"
    r"|check)(?: me| us)?(?: up| out)?|hmu|i'?m|i am|we'?re|sub(?:scribe)?|sigueme|agregame)"
    r"(?: over)? (?:on|at|via|to|en)(?: my| our| the)? $"
    r"|\b(?:add|follow|check(?: out)?) (?:my|our) $"
)
_NAMING = pattern(r"[:=>→➡👉]|\b(?:(?:user ?)?name|user|handle|id|tag|gt|gamertag)\b")
_SAYING = pattern(r"\b(?:is|s|its|im|i'm|es|est|ist|e|me|us|at|as|under|add)\b|[-,/|(]")
_SELF = pattern(r"\b(?:i'?m|i am|it'?s|me|us|add|follow|find|search|dm|as|at|we'?re) $")
_CLAUSE_END = pattern(
    r" *(?:$|[^\w\s']|\n)| (?:add|hmu|lmk|dm|if|for|btw|lol|pls|no spaces?|all one|and|or|on)\b"
)
_TRAILING_NUMBER = pattern(rf"(?:{NUMBER_WORDS}| \d{{1,4}}(?![\w%]|[:/.,-]\d))")
_SEVERAL_WORDS = pattern(
    r"[a-z0-9_.]+(?: [a-z0-9_.]+){1,6}?(?=,? *[(\[,-]? *(?:(?:but|with|all) )?$)"
)
_JOINED_BY = pattern(
    r"([a-z0-9]{2,20}) ([a-z0-9]{2,20}),? \(?(?:but )?(?:with )?(?:an? )?(underscore|dot|period) "
    r"(?:in )?(?:between|the middle)"
)
_NOT_A_NAME = pattern(
    r"[\d._-]+|\d+(?:[.-]\d+)?[a-z]{1,6}|v?\d+(?:[._-]\w+)+|\d+[xv]\d+|[a-z]{1,3}\d{1,2}|x86.*"
    r"|(?:[a-z]\.)+[a-z]|(?:some|any|every|no)1|(?:ha|he|lo|ja)+[hl]?|(?:iphone|win|windows|ios)\d+"
    r"|www\..*|(?:img|dsc|dscn|pxl|vid)_?\d+|(?:fifa|gta|nba2k|madden|halloween|xmas)\d+"
    r"|\d+-[a-z-]+|covid-?19|[a-z]+\d+\.\d+|amd64|i[3-6]86|lib.*\d"
)
_FILE_OR_SITE = pattern(
    r".*\.(?:com|org|net|edu|gov|co\.uk|io|gg|exe|deb|apk|rpm|zip|gz|txt|log|conf|jpe?g|png|gif|pdf"
    r"|mp[34]|py|js|sh|so|html?|php|json|xml|dll|app)"
)
STATES = frozenset(
    """private public priv banned hacked deactivated locked suspended glitchy laggy buggy inactive
    whatsapp facetime imessage messenger
    cringe cringey trash sus lame mid dry wack toxic garbage boring empty
    shadowbanned unavailable offline online optional preferred required unknown none tbd tba
    reels livestream livestreams selfies influencer influencers hashtag hashtags unfollowed
    screenshot screenshots screenshotted username usernames giveaway giveaways""".split()
)
_CASHTAG = pattern(r"(?<![\w$])\$([a-z][a-z0-9_-]{2,19})(?![\w$/={(]|\.\w)")
_PAYING = pattern(
    r"[💸💵💰💲🤑💳]|\b(?:tips?|pay(?:ments?)?|deposit|donat\w+|cash|send|chip in|money)\b"
)
_INVITATION = pattern(
    r"\b(?:(?:add|follow|find|dm|message|msg|pm) (?:me|us)(?: up)?|hmu|hit me up|my @(?: is)?)"
    r"(?: at| as| on)?[ :,-]{1,3}"
)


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
    yield from map(_of_profile, find_profiles(lower))
    addresses = Addresses(lower)
    # Neither "?utm_source=ig&utm_medium=bio" nor the host in "ig: linktr.ee/jo" is a handle.
    yield from (one for one in _in_words(folded, lower) if not addresses.cover(one.start))


def _in_words(folded: Folded, lower: str) -> Iterator[Entity]:
    claimed = 0
    for mention in find_mentions(folded, lower):
        if mention.start < claimed:
            continue
        ahead = _ahead_of(mention, folded, lower)
        behind = _behind(mention, folded, lower, claimed)
        if behind and ahead and _NAMING.search(lower, mention.end, ahead.start):
            behind = None
        if found := behind or ahead:
            claimed = found.end
            yield found
    for match in _CASHTAG.finditer(lower):
        near = lower[max(0, match.start() - 40) : match.end() + 30]
        is_symbol = folded.text[match.start(1) : match.end(1)].isupper() and match[1].isalpha()
        is_styled_name = re.fullmatch(
            r"(?:[A-Z][a-z]{2,}){2,}\d{2,}", folded.text[slice(*match.span(1))]
        )
        if (
            (_PAYING.search(near) or is_styled_name)
            and not is_symbol
            and not words.is_word(match[1])
        ):
            yield handle(Name(*match.span(1), match[1], Look.TAGGED), PLATFORMS["cashapp"], 3)
    for match in _INVITATION.finditer(lower):
        name = read_name(folded, lower, match.end())
        if name and name.look >= Look.MARKED and name.value.strip("_") not in words.SMALL_WORDS:
            yield handle(name, UNKNOWN, 3)


def handle(name: Name, platform: Platform, points: float) -> Entity:
    """A name that breaks the platform's rules was misread or mistyped, so it has no value."""
    value = name.value if platform.allows(name.value) else None
    score = round(min(0.99, 0.4 + 0.1 * points), 2)
    if platform.name in OWN_TYPES:
        return Entity(name.start, name.end, platform.name, value, score)
    return Entity(name.start, name.end, "username", value, score, platform.name or None)


def _of_profile(profile: Profile) -> Entity:
    found = handle(Name(*profile[:3], Look.TAGGED), profile.platform, 6)
    return replace(found, value=profile.value) if profile.is_number else found


def _ahead_of(mention: Mention, folded: Folded, lower: str) -> Entity | None:
    link = _LINKING_WORDS.match(lower, mention.end)
    joint = link[0] if link else ""
    before = lower[max(0, mention.start - 32) : mention.start]
    is_emoji = not lower[mention.start].isascii()
    if not joint and not is_emoji and not lower.startswith(("@", "$"), mention.end):
        return None
    owned, invited = bool(_OWNED.search(before)), bool(_INVITED.search(before))
    invited = invited or (mention.clarity is Clarity.PLAIN and joint.startswith(" me"))
    framed = bool(_NAMING.search(joint)) or invited or (owned and bool(_SAYING.search(joint)))
    position = mention.end + len(joint)
    language = words.language_of(before.split()[-2:] + joint.split())
    promised = mention.clarity > Clarity.VAGUE and (framed or _opens(before))
    name = read_name(folded, lower, position, promised, language)
    if name is None:
        return None
    points = mention.clarity + name.look + 2 * framed
    ends_clause = _CLAUSE_END.match(lower, name.end) is not None
    if mention.clarity is Clarity.VAGUE:
        is_everyday = lower[mention.start : mention.end] in ("of", "x", "handle", "username")
        opens = _opens(before)
        if is_everyday and not (owned or invited or (opens and framed) or (opens and joint == " ")):
            return None
        if is_everyday and "=" in joint:
            return None
        if mention.platform is UNKNOWN and not (owned or is_emoji or name.look is Look.TAGGED):
            return None
        if name.look < Look.MARKED and not ((owned or invited) and ends_clause and name.look):
            return None
        if is_everyday and not (framed or owned or ends_clause or name.look is Look.TAGGED):
            return None
        points += owned or (opens and ("_" in name.value or is_emoji)) or "me" in joint.split()
    elif name.look is Look.RARE_WORD:
        if (
            not ends_clause
            or invited
            or not (framed and (owned or mention.clarity is Clarity.PLAIN))
        ):
            return None
    elif name.look is Look.COINED and not framed:
        opens = _opens(before) or owned
        compound = len(name.value) >= 8 and words.is_compound(name.value.replace("-", ""))
        compound = compound and (mention.clarity is Clarity.PLAIN or "-" not in name.value)
        labelled = opens and ends_clause and (mention.clarity is Clarity.PLAIN or "-" in joint)
        if not (labelled or (compound and (opens or ends_clause))):
            return None
        points += ends_clause or (opens and not is_emoji)
    if points < _ENOUGH_POINTS or not (mention.platform.allows(name.value) or points >= 5):
        return None
    found = handle(name, mention.platform, points)
    return (
        replace(found, value=None)
        if pooled_pattern("scrambled").search(lower, name.end, name.end + 32)
        else found
    )


def _opens(before: str) -> bool:
    """Whether a clause begins after `before`."""
    return not before.rstrip(" ")[-1:].isalnum()


def _behind(mention: Mention, folded: Folded, lower: str, claimed: int) -> Entity | None:
    """A name that comes first, as in "rugs_by_r on ig"."""
    match = _NAME_BEHIND.search(lower, max(claimed, mention.start - 80), mention.start)
    if not match:
        return None
    is_emoji = not lower[mention.start].isascii()
    joint = match["joint"].strip()
    if not joint and not (is_emoji and mention.clarity and not lower[mention.end :][:3].strip()):
        return None
    if joint in ("(", "[") and not lower.startswith((")", "]"), mention.end):
        return None
    name = read_name(folded, lower, match.start())
    if name is None or name.end != match.end("name") or not mention.platform.allows(name.value):
        return None
    own = "my" in joint or bool(_SELF.search(lower, max(0, match.start() - 10), match.start()))
    if name.look < Look.MARKED and not (own and name.look and mention.clarity):
        return None
    points = mention.clarity + name.look + 2 * own
    points += mention.platform.name in OWN_TYPES and "_" in name.value and joint == "on"
    if points < _ENOUGH_POINTS or (mention.platform is UNKNOWN and "my" not in joint):
        return None
    return handle(name, mention.platform, points)


def read_name(
    folded: Folded, lower: str, position: int, framed: bool = False, language: str = "en"
) -> Name | None:
    """The name at `position`, if it could be a handle. `framed`: the words before promise one."""
    match = _NAME_AHEAD.match(lower, position)
    if not match:
        return None
    start, end = match.span("name")
    if is_part_of_address(lower, start, end):
        return None
    if (note := RUN_TOGETHER.search(lower, end, end + 80)) and (
        several := _SEVERAL_WORDS.match(lower, start, note.start())
    ):
        return Name(start, several.end(), respell(several[0]), Look.MARKED)
    value = respell(match["name"])
    if re.fullmatch(r"\w([.-])(?:\w\1){3,}\w", value):
        return Name(start, end, value[::2], Look.MARKED)
    if joined := _JOINED_BY.match(lower, start):
        mark = "." if joined[3] in ("dot", "period") else "_"
        return Name(start, joined.end(2), f"{joined[1]}{mark}{joined[2]}", Look.MARKED)
    look = _look(folded, match, value, language)
    number = _TRAILING_NUMBER.match(lower, end)
    if framed and not number and value.isalpha() and value not in words.SMALL_WORDS:
        second = re.compile(r" ([a-z]{3,})").match(lower, end)
        if second and second[1] not in words.SMALL_WORDS:
            number = _TRAILING_NUMBER.match(lower, second.end())
            look = look or (None if not number else Look.RARE_WORD)
    if number and look is not None and _CLAUSE_END.match(lower, number.end()):
        spelled = not number[0].strip().isdigit()
        if not value[-1].isdigit() and (spelled or look < Look.MARKED or " " in match["name"]):
            return Name(start, number.end(), respell(lower[start : number.end()]), Look.MARKED)
    if look is None or (not value[0].isalnum() and len(value) < 3):
        return None
    return Name(start, end, value, look)


def _look(folded: Folded, match: re.Match[str], value: str, language: str) -> Look | None:
    written = folded.text[match.start("name") : match.end("name")]
    if match["sigil"] in ("@", "$") and not value[0].isdigit():
        return Look.TAGGED if len(value) > 1 else None
    if len(value) < 4 or _NOT_A_NAME.fullmatch(value) or _FILE_OR_SITE.fullmatch(value):
        return None
    if skeleton(value) in NAMES or value in STATES:
        return None
    if " " in written:
        parts = [part for part in re.split("[._-]", value) if len(part) > 1]
        if (
            "_" not in value
            and len(parts) > 1
            and not words.SMALL_WORDS.isdisjoint(parts[::-1][:1])
        ):
            return None
        return Look.MARKED if match["stem"] not in words.SMALL_WORDS or len(parts) > 2 else None
    if re.search(r"[\d_#]", value):
        pieces = read_word(written)
        is_number = pieces and sum(piece.end - piece.start for piece in pieces) == len(value)
        return None if is_number else Look.MARKED
    if "." in value:
        run_on = value.count(".") == 1 and (
            re.search(r"[a-z]\.[A-Z]", written)
            or value.partition(".")[2] in words.SMALL_WORDS
            or value.startswith("vs.")
        )
        return None if run_on and not written[0].isupper() else Look.MARKED
    if "-" in value:
        parts = value.split("-")
        if not words.SMALL_WORDS.isdisjoint(parts):
            return None
        if words.is_word(value.replace("-", "")) or value.endswith(("ed", "ing", "ly")):
            return None
        return Look.COINED if all(map(words.is_word, parts)) else Look.MARKED
    start = folded.origins[match.start("name")]
    before = folded.origins[max(0, match.start("name") - 4)]
    if ord(folded.original[start]) > 0x1CFF and folded.original[before].isascii():
        return None if value in words.SMALL_WORDS else Look.MARKED  # Only the name is styled.
    if words.is_word(value, language) or words.is_word(re.sub(r"(.)\1+", r"\1", value)):
        plain = words.is_common(value) or value.endswith(("ed", "ing", "y", "s", "ble", "ful"))
        return None if plain or language != "en" or not words.is_word(value) else Look.RARE_WORD
    root = re.sub(r"(?:ing?|ed|y|ly|ish|ers?|s|able)$", "", value)
    if root != value and len(value) < 11 and (words.is_word(root) or root in STATES):
        return Look.RARE_WORD if value.endswith(("s", "er")) else None
    if re.search(r"(.)\1\1", value) and words.is_word(re.sub(r"(.)\1+", r"\1\1", value)):
        return None
    return Look.MARKED if re.search("[a-z]{2}[A-Z][a-z]{2}", written) else Look.COINED
