"""Whether a chat is in a language that the model reads. For the signs, that is English."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache

from py3langid.langid import MODEL_FILE, LanguageIdentifier

from redshank.text import fold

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
_NOT_WORDS = re.compile(r"\S*(?:[/@\d_]|\w\.\w)\S*|[!-&(-/:-@\[-`{-~\U0001f000-\U0001faff]")

Respell = Callable[[str], str]


@cache
def _identifier() -> LanguageIdentifier:
    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)


def identify(text: str, respell: Respell) -> str | None:
    """The language's ISO 639 code, or None where the text is in none."""
    ranking = _identifier().rank(text)
    if dict(ranking)[ENGLISH] >= _UNLIKELY:
        return ENGLISH
    # Heavy text-speak looks foreign until it is spelled out.
    if _identifier().classify(respell(text))[0] == ENGLISH:
        return ENGLISH
    return (
        None if ranking[0][0] == _NO_LANGUAGE or ranking[0][1] == ranking[-1][1] else ranking[0][0]
    )


def words_of(text: str) -> str:
    """A sample of `text` without the links, numbers and marks that belong to no language."""
    return " ".join(_NOT_WORDS.sub(" ", fold(text[:_SAMPLE]).text).lower().split())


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
