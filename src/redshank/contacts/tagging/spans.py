"""The value of a span that a tagger marked and the decoders passed over.

The tagger vouches for what the span is, so the words around it need not. It does not vouch for
where the span ends: half of a number or a handle may be a stranger's whole one.
"""

import re
from functools import cache

from tokenizers import Tokenizer

from redshank.contacts.emails import find_emails
from redshank.contacts.handles.decoder import STATES, find_handles, read_name
from redshank.contacts.handles.spelling import NUMBER_WORDS, SPELLED_MARK
from redshank.contacts.masks import without_cut_value, without_masked_value
from redshank.contacts.phones.decoder import find_phones
from redshank.contacts.phones.numbering_plans import Fit, judge
from redshank.contacts.phones.numerals import read_word
from redshank.contacts.tagging.decoding import name_value
from redshank.contacts.tagging.kinds import EMAIL, LOCATION, NAME, PHONE, USERNAME, platform_of
from redshank.contacts.tagging.words import EnglishWords
from redshank.lang import dictionary, pooled_pattern
from redshank.models.folder import BUILT_IN, TOKENIZER, ModelFolder
from redshank.platforms.names import NAMES, PLATFORMS, UNKNOWN, skeleton
from redshank.platforms.profiles import Addresses
from redshank.records import Entity
from redshank.text import fold

_REACH = 80
_LONGEST = 300
_CORE = re.compile(r"(?:\+ ?\(?)?\w(?:.*\w)?", re.DOTALL)
_PLAIN_NUMBER = re.compile(r"\+?[\d\W_]+")
_WORD_BEFORE = re.compile(r"([^\W_]+)[^\w\n]{0,3}\Z|\+ ?\(?\Z")
_WORD_AFTER = re.compile(r"[^\w\n]{0,3}([^\W_]+)")
_GOES_BACK = re.compile(rf"(?:\w[.+-]?|[*•]{{2}}|\w[*•]|\w{SPELLED_MARK}|\b\w \w )\Z")
_GOES_ON = re.compile(rf"[.-]?\w|@\w|{SPELLED_MARK}\w| \w \w\b")
_NUMBER_AFTER = re.compile(rf" \d{{1,4}}(?![\w%]|[:/.,-]\d)|{NUMBER_WORDS}")
_LOOSE_END = re.compile(r"^underscore | underscore$")


class Span:
    """A marked stretch of text, folded and without the marks at its ends, and its neighbours."""

    def __init__(self, text: str, start: int, end: int) -> None:
        marked = fold(text[start : min(end, start + _LONGEST + 1)]).text
        core = _CORE.search(marked) if end - start <= _LONGEST else None
        first, last = core.span() if core else (0, 0)
        self.text = marked[first:last]
        self._is_cut = without_cut_value(Entity(start, end, USERNAME, "", 1), text).value is None
        self._before = (fold(text[max(0, start - _REACH) : start]).text + marked[:first]).lower()
        self._after = (marked[last:] + fold(text[end : end + _REACH]).text).lower()

    def read(self, kind: str, region: str) -> tuple[str | None, str | None]:
        """The value, or None where it is in doubt, and a handle's platform."""
        platform = kind if kind in PLATFORMS else None
        if not self.text or self._is_cut:
            return None, platform
        if kind in (NAME, LOCATION):
            return self._name(kind), None
        if pooled_pattern("scrambled").search(f"{self._before[-64:]} {self._after[:32]}"):
            return None, platform
        if kind == PHONE:
            return self._phone(region), None
        if _GOES_BACK.search(self._before) or _GOES_ON.match(self._after):
            return None, platform
        value, platform = (self._email(), None) if kind == EMAIL else self._handle(platform)
        start = len(self._before)
        whole = Entity(start, start + len(self.text), kind if kind == EMAIL else USERNAME, value, 1)
        return without_masked_value(whole, self._before + self.text + self._after).value, platform

    def _name(self, kind: str) -> str | None:
        found = _word_reader().words(self.text)
        if all(word.proper or word.reading in ".-'&" for word in found):
            return name_value(found, kind)
        # The built-in reading has stand-ins for numbers and for other scripts.
        return " ".join(self.text.split()) if re.search(r"[^\W\d_]", self.text) else None

    def _phone(self, region: str) -> str | None:
        if self._number_goes_on():
            return None
        if _PLAIN_NUMBER.fullmatch(self.text) and not re.search(r"[*•#?]{2}", self.text):
            digits = re.sub(r"\D", "", self.text)
            number = judge(digits, self.text.startswith("+"), region) if digits else None
            if number is None or number.fit < Fit.WELL_FORMED:
                return None
            if number.international or digits[0] != "0":
                return number.value
        cue = "call me on "
        folded = fold(cue + self.text)
        found = list(find_phones(folded, region, expected=True))
        if len(found) != 1:
            return None
        rest = f"{folded.text[len(cue) : found[0].start]} {folded.text[found[0].end :]}"
        return None if any(map(_is_number, re.findall(r"\w+", rest))) else found[0].value

    def _number_goes_on(self) -> bool:
        seams = self._before[-1:] + self.text[0], self.text[-1] + self._after[:1]
        if any(len(seam) == 2 and seam.isalpha() for seam in seams):
            return True
        # Beside a number in words, even "oh" or "to" may be a digit.
        is_digit = _is_number if _PLAIN_NUMBER.fullmatch(self.text) else _may_be_number
        neighbours = _WORD_BEFORE.search(self._before), _WORD_AFTER.match(self._after)
        return any(near and (not near[1] or is_digit(near[1])) for near in neighbours)

    def _email(self) -> str | None:
        cue = "email: "
        whole = len(cue), len(cue + self.text)
        found = (each for each in find_emails(cue + self.text) if (each.start, each.end) == whole)
        return next((each.value for each in found), None)

    def _handle(self, name: str | None) -> tuple[str | None, str | None]:
        folded = fold(self.text)
        lower = folded.text.lower()
        for found in find_handles(folded):  # The span may take in "snap:" or a profile's address.
            if found.end == len(lower):
                return found.value, platform_of(found) or name
        if Addresses(self._before + lower + self._after).cover(len(self._before)):
            return None, name  # The decoders have read whatever account the address names.
        read = read_name(folded, lower, 0, framed=True)
        value = read.value if read and read.end == len(lower) else lower
        is_everyday = dictionary.is_common(value) or value in STATES or skeleton(value) in NAMES
        may_go_on = (lower[-1].isalpha() and _NUMBER_AFTER.match(self._after)) or _LOOSE_END.search(
            lower
        )
        if may_go_on or (is_everyday and not self._before.endswith("@")):
            return None, name
        return value if PLATFORMS.get(name or "", UNKNOWN).allows(value) else None, name


def _may_be_number(word: str) -> bool:
    return _is_number(word) or bool(read_word(word))


def _is_number(word: str) -> bool:
    return any(map(str.isdigit, word)) or any(not piece.weak for piece in read_word(word))


@cache
def _word_reader() -> EnglishWords:
    folder = ModelFolder.open(BUILT_IN / "names", "entities")
    return EnglishWords(Tokenizer.from_str(folder.read(TOKENIZER).decode()))
