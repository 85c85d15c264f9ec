"""What a chat message does with contacts: asks for one, promises one, or gives the author's own."""

import re
from collections.abc import Iterable
from functools import cache

from redshank.contacts.handles.decoder import Look, Name, read_name
from redshank.contacts.mentions import find_mentions, in_other_scripts
from redshank.contacts.phones.numbering_plans import is_toll_free
from redshank.lang import ENGLISH, Language, any_of, compiled, language, language_of, pooled_words
from redshank.lang.dictionary import SMALL_WORDS, is_compound, is_misspelt
from redshank.lang.scripts import (
    HAN,
    HANGUL_SYLLABLES,
    KANA,
    OTHER_UNSPACED,
    SOUTH_ASIAN,
    THAI,
    TOUCHING,
)
from redshank.platforms.names import NOT_CONTACTS, OWN_TYPES, Clarity, Platform
from redshank.records import INVITE, Entity
from redshank.text import Folded, fold, plain_character

PHONE, EMAIL, SAME = "phone", "email", "same"
"""Kinds of contact, beside the platforms' names. `SAME` is the kind last talked about."""

_KIND_WORDS = (
    # The first test spares the middle of a Latin word all the others.
    rf"(?<![a-z](?=[a-z]))(?:(?P<phone>{any_of('names_phone')}|(?<!\S)#(?!\w))|(?P<email>{any_of('names_email')})"
    rf"|(?P<any>{any_of('names_handle')}|(?<!\S)@(?!\w)))"
)
_REQUESTS = {"asks_to_call": PHONE, "asks_to_add": "", "asks_in_return": SAME}
_ANSWER_WORDS = SMALL_WORDS | pooled_words("answer_words")
_SPACED = rf"(?:[^\W{TOUCHING}{OTHER_UNSPACED}]|['{SOUTH_ASIAN}])"


def _touching(words: Iterable[str]) -> str:
    """A pattern for those of `words` that need no space around them, the longest first."""
    found = sorted((word for word in words if re.match(f"[{TOUCHING}]", word)), key=len)
    return "|".join(map(re.escape, reversed(found))) or "(?!)"


# Where nothing marks the end of an unknown word, a usual word's length stands for one.
_WORD = re.compile(
    rf"{_SPACED}+|{_touching(_ANSWER_WORDS)}|[{KANA}{HAN}]{{1,2}}"
    rf"|[{THAI}{OTHER_UNSPACED}]{{1,4}}|[{HANGUL_SYLLABLES}]+"
)
_TOKEN = re.compile(rf"(?<![^\W{TOUCHING}])(?<![.@$'/-])[@$]?[^\W{TOUCHING}]")
_EVERYDAY = pooled_words("everyday_platforms")
_ANOTHERS, _ORGANISATIONS = "anothers_contact", "organisations_contact"
_MAILING_LIST, _LOG = NOT_CONTACTS["mailing_list"], NOT_CONTACTS["log_line"]
_LONGEST_ANSWER = 120


def kind_of(entity: Entity) -> str:
    """The kind of contact that an entity is: a phone, an email, or its platform's name."""
    if entity.type == INVITE:
        return ""
    return entity.type if entity.type in (PHONE, EMAIL, *OWN_TYPES) else entity.platform or ""


def read_intent(folded: Folded) -> tuple[str | None, str | None]:
    """The kind of contact that the text asks for, and the kind that it says the author has.

    A kind is empty for a handle on no named platform.
    """
    lower = folded.text.lower()
    grammar = _grammar_for(folded.original)
    topics = [
        (match.start(), match.end(), "" if match.lastgroup == "any" else match.lastgroup)
        for match in compiled(_KIND_WORDS).finditer(lower)
    ]
    topics += [
        (mention.start, mention.end, mention.platform.name)
        for mention in find_mentions(folded, lower)
        if mention.clarity > Clarity.VAGUE or lower[mention.start : mention.end] not in _EVERYDAY
    ]
    if not folded.original.isascii() and (spoken := language_of(folded.original)) and spoken.script:
        # Beside an app's Latin name, folding reads short Cyrillic words as Latin ones.
        lower = "".join(map(plain_character, folded.original)).lower()
        topics += [(one.start, one.end, one.platform.name) for one in in_other_scripts(lower)]
    asked = promised = None
    for start, end, kind in sorted(topics):
        before = lower[max(0, start - 48) : start]
        opens = start < 48 and grammar.match("opens_question", before)
        if grammar.search("promises_own", before):
            if kind in (PHONE, EMAIL) or grammar.match("closes_promise", lower, end):
                promised = promised or kind
        elif (
            grammar.search("asks_yours", before)
            or (kind in (PHONE, EMAIL) and grammar.search("asks_anothers", before))
            or (opens and grammar.match("closes_question", lower, end))
        ):
            asked = asked or kind
    if asked is None:
        found = ((grammar.search(role, lower), kind) for role, kind in _REQUESTS.items())
        requests = sorted((match.start(), kind) for match, kind in found if match)
        asked = requests[0][1] if requests else None
    if promised is None and grammar.search("says_mine", lower):
        promised = SAME if asked is None else asked
    if promised is None and grammar.search("invites_call", lower):
        promised = PHONE
    return asked, promised


def invites(text: str) -> bool:
    """Whether the text tells its reader to get in touch, as "add me" does."""
    lower = fold(text).text.lower()
    return bool(_grammar_for(text).search("invitation_to_handle", lower))


def read_bare_name(folded: Folded) -> Name | None:
    """The handle in a short reply such as "its mossy.gecko88 add me", if there is just one."""
    lower = folded.text.lower()
    if said := _grammar_for(lower).search("says_mine", lower):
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
    if addresses and after and not before and after[0] not in pooled_words("closes_answer"):
        return None  # "@sam no way" speaks to Sam.
    says_so = bool(before) and before[-1] in pooled_words("opens_answer")
    if not says_so and (lower.endswith("?") or not _ANSWER_WORDS.issuperset(before)):
        return None
    if name.look >= Look.MARKED:
        opens = says_so or (not before and not lower[name.end : name.end + 1].isspace())
        return name if len(others) <= (6 if opens else 1) else None
    is_coined = name.look is Look.COINED and (says_so or _is_invented(name.value))
    return name if is_coined and not others else None


def read_bare_number(text: str, platform: Platform) -> Entity | None:
    """The account's number in a short reply, on a platform such as QQ where people give one."""
    number = compiled(rf"[^\da-zA-Z]{{0,8}}{platform.numbers}[^\da-zA-Z]{{0,8}}").fullmatch(text)
    return number and Entity(*number.span(1), "username", number[1], 0.8, platform.name)


def _is_invented(word: str) -> bool:
    """Whether `word` is neither a typing slip nor small talk run together, like "nevermind"."""
    if len(word) < 7 or any(word[:size] in SMALL_WORDS for size in (4, 5)):
        return False
    return is_compound(word) or not is_misspelt(word)


def is_own(before: str, after: str, entity: Entity) -> bool:
    """Whether the lower-case words around `entity` present it as their author's own contact."""
    value = entity.value or ""
    near = f"{before} {after}"
    if entity.type == PHONE and value and is_toll_free(value):
        return False
    around = re.sub(r"https?://\S+$|\S+/$", "", before) + " " + after.partition(" ")[2]
    if re.search(_MAILING_LIST, value) or re.search(_LOG, around):
        return False
    grammar = _grammar_for(near)
    if grammar.search("retold_contact", before):
        return False
    if entity.type == INVITE:
        # To pass on an invitation is to invite, whoever's group it is.
        return True
    own = _last(grammar, "owns_contact", before)
    other = max(_last(grammar, role, before) for role in (_ANOTHERS, _ORGANISATIONS))
    if max(own, other) >= 0:
        # "My mom's number" starts as "my number" does, so a tie goes to the other person.
        return own > other
    if grammar.search(_ANOTHERS, after[:24]) or grammar.search(_ORGANISATIONS, after):
        return False
    if grammar.match("owns_contact_after", after):
        return True
    if entity.type == EMAIL and value.partition("@")[0] in pooled_words("role_mailboxes"):
        return False
    # With no word on whose it is, a contact is the author's only when it is all that they say.
    address = re.search(r"\S*/@?$", before)
    said = _WORD.findall(near.replace(address[0], "", 1) if address else near)
    rest = [word for word in said if word not in _ANSWER_WORDS and len(word) > 1]
    return len(rest) <= (0 if address else 3) and not grammar.search("recommends_contact", before)


def _grammar_for(text: str) -> Language:
    """The message's own language, or all of them if it is too short to show one: "tu snap?".

    So too for another script, where a short line may not show which of its languages it is in.
    """
    spoken = language_of(text)
    if spoken is None or (spoken.code != ENGLISH and text.count(" ") < 2):
        return _every_language()
    return spoken if text.isascii() or not spoken.script else _every_language()


@cache
def _every_language() -> Language:
    patterns = {role: any_of(role) for role in language(ENGLISH).patterns}
    return Language("mul", mixed_with=None, patterns=patterns)


def _last(grammar: Language, role: str, text: str) -> int:
    """Where the last match of `role` starts, or -1."""
    matches = (match for each in grammar.grammars for match in each.pattern(role).finditer(text))
    return max((match.start() for match in matches), default=-1)
