"""Whether a chat is in a language that the model reads. For the signs, that is English."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import TYPE_CHECKING

from redshank.text import fold

if TYPE_CHECKING:
    from py3langid.langid import LanguageIdentifier

ENGLISH = "en"
_NO_LANGUAGE = "zxx"
# Sizes are UTF-8 bytes, which compare alphabets and ideographs more fairly than characters do.
_BLOCK = 160
"""Text is judged in blocks of at least this size: one chat line is too short to tell."""
_ENOUGH = 28
"""Less foreign text than this is a greeting, not a language."""
_SAMPLE = 200
"""Characters taken from one message, so that one long paste cannot outvote a chat."""
_UNLIKELY = 0.02
_IN_AN_ADDRESS = re.compile(r"[/@\d_]|(?<=\w)\.\w")
_ADDRESS = re.compile(rf"(?<!\S)\S*(?:{_IN_AN_ADDRESS.pattern})\S*")
_MARKS = re.compile(r"[!-&(-/:-@\[-`{-~\U0001f000-\U0001faff]")
# Common words that other languages neither share nor borrow, as they do "is", "me" and "so".
_ONLY_ENGLISH = frozenset(
    """the you and that it what have with this they just about your but not are how would think
    know really there their them because when where which who why from been were had did does
    don't didn't can't i'm i've it's that's you're what's there's i'll could should some something
    anything things thing much very going want get got out people she his then than though pretty
    too any other those these make our only good right well work school time like""".split()
)
_FEWEST_ENGLISH, _LEAST_ENGLISH = 3, 0.22
"""How many different ones a text needs, and what share of its words, to be plainly English."""

Respell = Callable[[str], str]


@cache
def _identifier() -> "LanguageIdentifier":
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)


def identify(text: str, respell: Respell) -> str | None:
    """The language's ISO 639 code, or None where the text is in none."""
    if _is_plainly_english(text):
        return ENGLISH
    ranking = _identifier().rank(text)
    if dict(ranking)[ENGLISH] >= _UNLIKELY:
        return ENGLISH
    # Heavy text-speak looks foreign until it is spelled out.
    if _identifier().classify(respell(text))[0] == ENGLISH:
        return ENGLISH
    return (
        None if ranking[0][0] == _NO_LANGUAGE or ranking[0][1] == ranking[-1][1] else ranking[0][0]
    )


def _is_plainly_english(text: str) -> bool:
    """Spares most English text the identifier, which costs more than all the rest of a scan."""
    words = text.split()
    english = [word for word in words if word in _ONLY_ENGLISH]
    # A script without spaces would count as few words, so the letters are weighed as well.
    size = max(len(words), len(text.encode(errors="replace")) / 6)
    return len(set(english)) >= _FEWEST_ENGLISH and len(english) >= _LEAST_ENGLISH * size


def words_of(text: str) -> str:
    """A sample of `text` without the links, numbers and marks that belong to no language."""
    sample = fold(text[:_SAMPLE]).text
    if _IN_AN_ADDRESS.search(sample):
        sample = _ADDRESS.sub(" ", sample)
    return " ".join(_MARKS.sub(" ", sample).lower().split())


@dataclass(slots=True)
class LanguageTally:
    """Bytes seen in each language, and the newest text, still too short to count."""

    sizes: dict[str, int] = field(default_factory=dict)
    pending: str = ""

    def add(self, text: str, respell: Respell) -> None:
        if words := words_of(text):
            self.pending += words + " "
            if len(self.pending.encode()) >= _BLOCK:
                self.sizes, self.pending = self._with_pending(respell), ""

    def foreign(self, respell: Respell, known: Sequence[str] = (ENGLISH,)) -> str | None:
        """The main language, when most of the chat so far is in none of those `known`."""
        readable = sum(self.sizes.get(language, 0) for language in known)
        at_most = sum(self.sizes.values()) - readable + len(self.pending.encode())
        if at_most <= max(readable, _ENOUGH):
            return None
        sizes = self._with_pending(respell)
        readable = sum(sizes.pop(language, 0) for language in known)
        if sum(sizes.values()) <= max(readable, _ENOUGH):
            return None
        return max(sizes, key=sizes.__getitem__)

    def can_read(self, plain_text: str, respell: Respell, known: Sequence[str]) -> bool:
        """Scores mean nothing in another language, but a foreign chat's readable lines count."""
        return self.foreign(respell, known) is None or identify(plain_text[:1000], respell) in known

    def _with_pending(self, respell: Respell) -> dict[str, int]:
        sizes = dict(self.sizes)
        if self.pending and (language := identify(self.pending, respell)):
            sizes[language] = sizes.get(language, 0) + len(self.pending.encode())
        return sizes
