"""What a chat message does with contacts: asks for one, promises one, or gives the author's own."""

import re

from redshank.contacts.emails import ROLES
from redshank.contacts.handles.decoder import Look, Name, read_name
from redshank.contacts.handles.mentions import find_mentions
from redshank.contacts.patterns import pattern
from redshank.contacts.phones.numbering_plans import is_toll_free
from redshank.lang import dictionary as words
from redshank.platforms.names import OWN_TYPES, Clarity
from redshank.records import Entity
from redshank.text import Folded

PHONE, EMAIL, SAME = "phone", "email", "same"
"""Kinds of contact, beside the platforms' names. `SAME` is the kind last talked about."""

_KIND_WORDS = pattern(
    r"(?P<phone>\b(?:(?:phone|cell|mobile|whatsapp) )?(?:number|num|digits|numero|nummer)\b"
    r"(?! (?:one|1|of|two|2)\b)|(?<!\S)#(?!\w)|\b(?:cell|phone|mobile|whats ?app)\b(?! [a-z]{4}))"
    r"|(?P<email>\b(?:e-?mail|gmail|mail)\b)"
    r"|(?P<any>\b(?:user ?name|user(?=\W*$)|handle|socials|contact (?:info|details))\b"
    r"|(?<!\S)@(?!\w))"
)
_YOU = r"(?:you|u|ya|yall|y'all)"
_ASKING = r"(?:wh?[au]?t'?s?|give|gimme|send|drop|share|tell|get|have|need|want|know|dm|pm|leave)"
_YOURS_BEFORE = pattern(
    rf"\b{_ASKING}\b[^.?!]{{0,24}}\b(?:your|ur|yo|ya|yer|tu|ton|deine?)(?: \w+)? $"
    rf"|(?:\b{_YOU} (?:guys )?(?:have|got|use|on|hav)|\b(?:have|are|r) {_YOU}(?: got| on)"
    rf"|\b(?:anyone|anybody|who)(?: here)? (?:has|have|got|use|on)|^\W*(?:got|have|tienes))"
    r"(?: an?| any)? $"
    rf"|\b(?:can|could|may|lemme|let me|should|i'?ll|wanna)\b.{{0,12}} {_YOU} (?:on|at|via) $"
    r"|\b(?:swap|exchange|trade) $"
)
_QUESTION_BEFORE = pattern(r"^\W*(?:(?:so|and|hey|ok|btw|your|ur|yo|on)\W+){0,3}$")
_QUESTION_AFTER = pattern(r"(?: (?:pls|plz|please|name|user|id))?\s*\?| (?:pls|plz|please)\W*$")
_REQUEST = pattern(
    rf"(?P<phone>\b(?:can|could|may|how (?:do|can)) i (?:text|txt|call|ring) {_YOU}\b)"
    rf"|(?P<any>\b(?:(?:how|where) (?:do|can|could|should)|can) i "
    rf"(?:add|reach|contact|find) {_YOU}\b)"
    rf"|(?P<same>\b{_ASKING}(?: me| is)? (?:yours|urs)\b|\b(?:yours|urs) ?\?"
    r"|^\W*(?:and )?(?:yours|urs)$)"
)
_ABOUT_OTHERS = pattern(
    rf"\b{_ASKING}\b[^.?!]{{0,30}}\b(?:his|her|their|the|(?!what|it|that)\w+'s)(?: \w+){{0,2}} $"
)
_MINE_BEFORE = pattern(
    r"\b(?:my(?: new| real| other)?|(?:add|follow|dm|find|text|message|msg|hit) me(?: up)? on"
    r"(?: my)?|hmu on|only(?: have| got| use)?|just) $"
)
_DANGLING = pattern(
    r"(?: (?:user ?name|name|id|handle|is|at|it'?s|btw|then|pls|instead|tho|lol|ok|starts with"
    r"|if|you|u|want|wanna|sometime|later))*"
    r"(?:'?s)?\W*(?:[\w.-]+\W*)?$"
)
_MINE = pattern(r"\bmine(?:'?s| is|:)")
_CALL_ME = pattern(r"\b(?:text|txt|call|ring|whatsapp) me\b")

_OWN = pattern(
    r"\b(?:my(?: \w+)? (?:number|num|digits|cell|phone|e-?mail|contact|handle|username|snap|insta)"
    r"|my(?: \S+){1,2}(?= ?(?:is|'s|it'?s)?\W*$)"
    r"|mine|mines|hmu|amosc|amos|i'?m (?:on|at|@)|i am (?:on|at)|i can be|mi|mon|meine?|llamame"
    r"|(?:add|text|txt|call|ring|dm|pm|message|msg|email|e-mail"
    r"|mail|write|write to|reach|find|follow|contact|hit|snap|kik|whatsapp|ping|send|send it to"
    r"|shoot|drop|give|that'?s|this is|it'?s) me)\b"
)
_SOMEONE_ELSE = pattern(
    r"\b(?:his|her|their|he'?s|she'?s|he|she|they|them|him|someone|somebody|guy|creep|scam\w*|spam"
    r"|(?!it's|that's|here's|what's|let's|mine's|number's|snap's|insta's|email's)\w+'s"
    r"|my (?:\w+ )?(?:mum|mom|dad|friend|brother|sister|boss|cousin|teacher|doctor|landlord)s?)\b"
)
_RETOLD = pattern(
    r"(?<!\bi )(?<!\bi just )\b(?:said|says|told|wrote|asked|asking|sent|gave|was like)\b[^.!?]*$"
)
_ORGANISATION = pattern(
    r"\b(?:(?:help|hot|life|child|crisis|tip) ?line|samaritans|nspcc|ncmec|ceop|police|support"
    r"|customer (?:service|care)|front desk|reception|pizza|restaurant|clinic|bank|company|shop"
    r"|mailing list|maintainer|signed-off-by|copyright|gpg|author)\b"
)
_LOG = pattern(r"\d\d:\d\d:\d\d|\w=\w|\[\w+\]|[a-z]/\w+/|<\S+@\S+>|\b(?:error|failed|smtp|from:)")
_LIST_ADDRESS = pattern(r"@(?:\w+\.)*(?:lists?|groups|googlegroups)\.|-(?:users|devel|list)@")
_WORD = pattern(r"[\w']+")
_TOKEN = pattern(r"(?<![\w.@$'/-])[@$]?\w")
_ANSWER_WORDS = words.SMALL_WORDS | frozenset(
    "it's i'm that's mine's mines search type try use under send request think called spaces "
    "underscore dot lowercase caps".split()
)
_EVERYDAY = frozenset("of x line signal handle username disc dc tw cord ghost epic threads".split())
_LONGEST_ANSWER = 120


def kind_of(entity: Entity) -> str:
    return entity.type if entity.type in (PHONE, EMAIL, *OWN_TYPES) else entity.platform or ""


def read_intent(folded: Folded) -> tuple[str | None, str | None]:
    """The kind of contact that the text asks for, and the kind that it says the author has.

    A kind is empty for a handle on no named platform.
    """
    lower = folded.text.lower()
    topics = [
        (match.start(), match.end(), "" if match.lastgroup == "any" else match.lastgroup)
        for match in _KIND_WORDS.finditer(lower)
    ]
    topics += [
        (mention.start, mention.end, mention.platform.name)
        for mention in find_mentions(folded, lower)
        if mention.clarity > Clarity.VAGUE or lower[mention.start : mention.end] not in _EVERYDAY
    ]
    asked = promised = None
    for start, end, kind in sorted(topics):
        before = lower[max(0, start - 48) : start]
        if _MINE_BEFORE.search(before):
            if kind in (PHONE, EMAIL) or _DANGLING.match(lower, end):
                promised = promised or kind
        elif (
            _YOURS_BEFORE.search(before)
            or (kind in (PHONE, EMAIL) and _ABOUT_OTHERS.search(before))
            or (start < 48 and _QUESTION_BEFORE.match(before) and _QUESTION_AFTER.match(lower, end))
        ):
            asked = asked or kind
    if asked is None and (request := _REQUEST.search(lower)):
        asked = "" if request.lastgroup == "any" else request.lastgroup
    if promised is None and _MINE.search(lower):
        promised = SAME if asked is None else asked
    if promised is None and _CALL_ME.search(lower):
        promised = PHONE
    return asked, promised


def read_bare_name(folded: Folded) -> Name | None:
    """The handle in a short reply such as "its mossy.gecko88 add me", if there is just one."""
    lower = folded.text.lower()
    if said := _MINE.search(lower):
        name = read_name(folded, lower, said.end() + 1, framed=True)
        return name if name and name.look > Look.RARE_WORD else None
    if len(lower) > _LONGEST_ANSWER:
        return None
    names: list[Name] = []
    for token in _TOKEN.finditer(lower):
        if names and token.start() < names[-1].end:
            continue
        opens = _ANSWER_WORDS.issuperset(_WORD.findall(lower[: token.start()]))
        if name := read_name(folded, lower, token.start(), framed=opens):
            names.append(name)
    marked = [name for name in names if name.look >= Look.MARKED]
    if len(marked or names) != 1:
        return None
    name = (marked or names)[0]
    before, after = _WORD.findall(lower[: name.start]), _WORD.findall(lower[name.end :])
    others = [word for word in before + after if word not in _ANSWER_WORDS]
    addresses = name.look is Look.TAGGED or lower.startswith(":", name.end)
    if addresses and after and not before and after[0] not in ("add", "on", "is"):
        return None  # "@sam no way" speaks to Sam.
    says_so = bool(before) and before[-1] in ("its", "it's", "im", "i'm", "me", "add")
    if not says_so and (lower.endswith("?") or not _ANSWER_WORDS.issuperset(before)):
        return None
    if name.look >= Look.MARKED:
        opens = says_so or (not before and not lower[name.end : name.end + 1].isspace())
        return name if len(others) <= (6 if opens else 1) else None
    is_coined = name.look is Look.COINED and (says_so or _is_invented(name.value))
    return name if is_coined and not others else None


def _is_invented(word: str) -> bool:
    """Whether `word` is neither a typing slip nor small talk run together, like "nevermind"."""
    if len(word) < 7 or any(word[:size] in words.SMALL_WORDS for size in (4, 5)):
        return False
    return words.is_compound(word) or not words.is_misspelt(word)


def is_own(before: str, after: str, entity: Entity) -> bool:
    """Whether the lower-case words around `entity` present it as their author's own contact."""
    value = entity.value or ""
    near = f"{before} {after}"
    if _LIST_ADDRESS.search(value) or (entity.type == PHONE and value and is_toll_free(value)):
        return False
    if _RETOLD.search(before):
        return False
    own = [match.start() for match in _OWN.finditer(before)]
    other = [match.start() for match in _SOMEONE_ELSE.finditer(before)]
    other += [match.start() for match in _ORGANISATION.finditer(before)]
    if _LOG.search(re.sub(r"https?://\S+$|\S+/$", "", before) + " " + after.partition(" ")[2]):
        return False
    if own or other:
        # "My mom's number" starts as "my number" does, so a tie goes to the other person.
        return max(own, default=-1) > max(other, default=-1)
    if _SOMEONE_ELSE.search(after[:24]) or _ORGANISATION.search(after):
        return False
    if re.match(r"\W*(?:is my|(?:on \w+\W+)?(?:that'?s me|hmu|(?:add|text|call|dm) me))", after):
        return True
    if entity.type == EMAIL and value.partition("@")[0] in ROLES:
        return False
    # With no word on whose it is, a contact is the author's only when it is all that they say.
    address = re.search(r"\S*/@?$", before)
    said = _WORD.findall(near.replace(address[0], "", 1) if address else near)
    rest = [word for word in said if word not in _ANSWER_WORDS and len(word) > 1]
    recommends = re.search(
        r"\b(?:check|try|follow|look|see|watch|call|ask|email|e\.g|like)\b", before
    )
    return len(rest) <= (0 if address else 3) and not recommends
