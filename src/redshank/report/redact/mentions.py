"""Where a line mentions someone or something that is already known, in whole or in part."""

import re
from collections import defaultdict
from collections.abc import Collection, Container, Iterable, Iterator
from enum import Enum, auto

from redshank.lang import ENGLISH, language
from redshank.platforms.names import NAMES
from redshank.readers.chats.drafts import OWNER
from redshank.report.html.page import TextSpan
from redshank.report.redact.cues import bare, cues, having, key, plain, rules
from redshank.report.redact.lines import WORD, Line
from redshank.report.redact.pets import Clippings
from redshank.report.redact.points import ENOUGH, FOUND_NEARBY, OWN, points
from redshank.report.redact.survey import LOCAL_NUMBER_DIGITS, Identity, Known, local_numbers
from redshank.report.redact.table import is_listed, is_listed_name
from redshank.report.redact.terms import Terms, spelling, words
from redshank.report.redact.unspaced import RUN, is_familiar, language_of, to_hiragana, to_katakana
from redshank.report.redact.variants import Variants
from redshank.report.redact.vocabulary import Familiarity, familiarity, is_given

# A UUID or a hash, whose runs of letters ("be", "face") are nobody's name.
_GENERATED_KEY = re.compile(r"(?=.*\d)(?=.*[a-f])[\da-f-]{16,}", re.IGNORECASE)
_SHORTEST_NUMBER = 3
_SHORTEST_ELSEWHERE = 3
_LONGEST_JOINED_NAME = 8


class _Claim(Enum):
    """How strongly a term that is also an everyday word claims that word."""

    OWN = auto()
    """A participant's name, or a contact."""
    PART = auto()
    """Part of a nickname, as "old" is of "OldMiner"."""
    FOUND = auto()
    """Taken for a name on another line."""
    ELSEWHERE = auto()
    """From another conversation."""


_OWN_CLAIMS = (_Claim.OWN, _Claim.PART)
_Term = tuple[str, tuple[Identity, _Claim]]


class Mentions:
    """Finds a set of terms, and leaves an everyday word alone where it is used as one.

    `full` has the words of participants' full names, which no mere label such as "Me" is among.
    """

    def __init__(self, terms: Iterable[_Term], full: Container[str] = ()) -> None:
        self._full = full
        terms = [each for each in terms if _is_telling(each[0])]
        self._terms = Terms(terms)
        own = [
            (plain(term), identity, claim)
            for term, (identity, claim) in terms
            if identity.kind in ("Person", "Name") and claim in _OWN_CLAIMS
        ]
        self._variants = Variants(
            (bare(key(term)), identity) for term, identity, _ in own if WORD.fullmatch(term)
        )
        self._clippings = Clippings(
            (term, identity)
            for term, identity, claim in own
            if claim is _Claim.OWN and RUN.fullmatch(term)
        )

    def find(self, line: Line) -> Iterator[TextSpan[Identity]]:
        def is_ordinary(word: str) -> bool:
            return familiarity(key(word), line.codes) >= Familiarity.IN_DICTIONARY

        for start, end, (identity, claim) in self._terms.find(line.folded.original, is_ordinary):
            if _is_meant(line, line.within(start, end), claim, self._full):
                yield TextSpan(start, end, identity)
        yield from self._variants.find(line)
        yield from self._clippings.find(line)


def people_of(known: Known) -> Mentions:
    """A conversation's own people."""
    people = [(key, name) for key, name in known.people if name != OWNER]
    whole = [(part, key) for key, name in people for part in (name, *_parts(name))]
    pieces = [
        (part, key)
        for key, name in people
        for part in (*_pieces(name), *_forms(name), *_initials(name))
    ]
    full = {part for _, name in people if " " in name for part in plain(name).casefold().split()}
    return Mentions([*_attribute(whole, _Claim.OWN), *_attribute(pieces, _Claim.PART)], full)


def found_in(known: Known, conversation: str) -> Mentions:
    """Whatever else was found in a conversation, and its title."""
    parts = [
        (part, identity)
        for written, identity in known.entities.items()
        if identity.kind == "Name"
        for part in written.split()
    ]
    title = conversation, Identity("Conversation", conversation)
    return Mentions(
        (term, (identity, _Claim.FOUND if _is_guess(identity) else _Claim.PART))
        for term, identity in (*known.entities.items(), *parts, title)
        if not _is_everyday_run(term)
    )


def found_anywhere(conversations: Collection[Known]) -> Mentions:
    """Terms to replace in other conversations too.

    There, a first name may mean someone else, so only a full name gets its author's pseudonym.
    Nicknames stay whole: their parts ("Diamond", "Miner") are mostly ordinary words.
    """
    people = [person for known in conversations for person in known.people if person[1] != OWNER]
    full_names = [(name, key) for key, name in people if len(words(name)) > 1]
    parts = (part for _, name in people for part in (*_parts(name), *_forms(name)))
    others = [
        *((part, Identity("Name", spelling(part))) for part in parts),
        # Contacts first: the tagger takes many a bare handle for a name.
        *sorted(
            (entity for known in conversations for entity in known.entities.items()),
            key=lambda entity: _is_guess(entity[1]),
        ),
    ]
    terms = _attribute(full_names, _Claim.ELSEWHERE)
    terms += ((term, (identity, _Claim.ELSEWHERE)) for term, identity in others)
    return Mentions(each for each in terms if _is_long(each[0]) and not _is_everyday_run(each[0]))


def _is_meant(line: Line, indices: range, claim: _Claim, full: Container[str]) -> bool:
    """Whether these words, which read as a term, stand for it here."""
    found = [line.words[index] for index in indices]
    if not found or any(word.familiarity < Familiarity.EVERYDAY for word in found):
        return True
    if len(found) > 1:
        is_spelled = all(len(word.key) == 1 for word in found)
        is_rare = any(word.familiarity < Familiarity.COMMON for word in found)
        return claim is _Claim.OWN or is_spelled or is_rare or is_given(found[0].key, line.codes)
    word = found[0]
    is_name = is_listed_name(word.key, line.codes)
    if word.written.casefold() in full:
        is_name |= is_listed(word.key, having(line.codes, "word_names"), "grammar")
    if claim is _Claim.ELSEWHERE:
        return points(line, indices[0]) >= ENOUGH
    if claim is _Claim.FOUND:
        return points(line, indices[0]) + FOUND_NEARBY >= ENOUGH
    # Someone who is saved as "Me" or "Mum" does not take that word out of the evidence.
    if word.familiarity == Familiarity.GRAMMAR and not is_name:
        return word.is_capital or line.has(indices[0] + 1, "honorific")
    extra = OWN * (claim is _Claim.OWN or is_name)
    return points(line, indices[0], is_known=True) + extra >= ENOUGH


def _attribute(terms: list[tuple[str, str]], claim: _Claim) -> list[_Term]:
    """Give each name to its author, unless several share it, as a family shares a surname."""
    owners = defaultdict(set)
    for name, owner in terms:
        owners[spelling(name)].add(owner)
    return [
        (name, (Identity("Person", owner), claim))
        if len(owners[spelling(name)]) == 1
        else (name, (Identity("Name", spelling(name)), claim))
        for name, owner in terms
    ]


def _parts(name: str) -> list[str]:
    """The parts of a name that its bearer may be called by."""
    if _GENERATED_KEY.fullmatch(name):
        return [name]
    parts = [*name.split(), *plain(name).replace("-", " ").split(), *local_numbers(name)]
    parts = [part for part in parts if not RUN.fullmatch(part)]
    for run in RUN.findall(plain(name)):
        parts += _unspaced_parts(run)
    return parts


def _unspaced_parts(run: str) -> list[str]:
    """Chinese, Japanese and Korean names join a short family name to a short given name."""
    code = language_of(run)
    parts = [run, to_katakana(run), to_hiragana(run)]
    if code == "th" or len(run) > _LONGEST_JOINED_NAME:
        return parts
    cuts = range(2, len(run)) if len(run) > 3 else [2] * (len(run) == 3 and code != "ko")
    parts += (part for cut in cuts for part in (run[:cut], run[-cut:]))
    parts += [run[1:]] * (len(run) == 3)
    return [part for part in parts if len(part) > 1 or code != "ko"]


def _forms(name: str) -> Iterator[str]:
    """One character of a name in the ways that it is used alone, such as "小王"."""
    for run in RUN.findall(plain(name)):
        code = language_of(run)
        if code == "th" or len(run) > _LONGEST_JOINED_NAME:
            continue
        letters = run if code == "zh" and len(run) == 3 else (run[0], run[-1])
        for each in ("zh", "ja") if code == "zh" else (code,):  # Han alone may be either.
            for form in rules()[each]["forms"].split():
                yield from (form.replace("{}", letter) for letter in letters)


def _pieces(name: str) -> list[str]:
    """What a nickname or a key is made of. A key may start with its app's name."""
    if _GENERATED_KEY.fullmatch(name):
        return []
    spaced = RUN.sub(" ", name)
    found = (*words(spaced), *re.findall(r"[^\W\d_]+", spaced) * spaced.isascii())
    return [piece for piece in found if piece.lower() not in NAMES]


def _initials(name: str) -> list[str]:
    """Those of a full name, unless they spell a word, an app or a piece of chat shorthand."""
    initials = "".join(part[0] for part in plain(name).casefold().split())
    is_word = is_listed(initials, (ENGLISH,), "common") or initials in NAMES
    is_word |= initials in {*language(ENGLISH).shorthand, *cues((ENGLISH,), "no_initials")}
    return [initials] * (initials.isascii() and initials.isalpha() and not is_word)


def _is_guess(identity: Identity) -> bool:
    return identity.kind in ("Name", "Place", "School", "Conversation")


def _is_everyday_run(term: str) -> bool:
    return bool(RUN.fullmatch(term)) and is_familiar(plain(term))


def _is_long(term: str) -> bool:
    letters = spelling(term)
    shortest = LOCAL_NUMBER_DIGITS if letters.isdecimal() else _SHORTEST_ELSEWHERE
    return len(letters) >= shortest or bool(RUN.match(letters))


def _is_telling(term: str) -> bool:
    letters = spelling(term)
    if letters.isdecimal():
        return len(letters) >= _SHORTEST_NUMBER
    return len(letters) > 1 or bool(RUN.match(letters))
