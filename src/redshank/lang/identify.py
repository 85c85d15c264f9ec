"""The identifier, and how a model that reads only English asks it for a text's language."""

import io
import lzma
import re
from collections.abc import Callable, Collection
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache
from itertools import filterfalse
from typing import TYPE_CHECKING

from redshank.lang import ENGLISH, language
from redshank.text import fold

if TYPE_CHECKING:
    from py3langid.langid import LanguageIdentifier

_NO_LANGUAGE = "zxx"
_SAMPLE = 200
"""Characters taken from one message, so that one long paste cannot outvote a chat."""
_UNLIKELY = 0.02
_IN_AN_ADDRESS = re.compile(r"[/@\d_]|(?<=\w)\.\w")
_MARKS = re.compile(r"[!-&(-/:-@\[-`{-~\U0001f000-\U0001faff]")
_FEWEST_ENGLISH, _LEAST_ENGLISH = 3, 0.22
"""How many different telltales a text needs, and what share of its words, to be plainly English."""

Respell = Callable[[str], str]


@cache
def load_identifier() -> "Future[LanguageIdentifier]":
    """Start to unpack the identifier, which takes half a second, on a thread of its own."""
    # Imported by this thread, so that two never import NumPy at once.
    import py3langid  # noqa: F401

    pool = ThreadPoolExecutor(1)
    loading = pool.submit(_unpacked)
    pool.shutdown(wait=False)
    return loading


def _unpacked() -> "LanguageIdentifier":
    """The identifier, unpacked in one call. Its own loader takes a thousand small steps, and
    beside a busy thread each of them waits for the interpreter."""
    import numpy as np
    from py3langid.langid import MODEL_DIR, MODEL_FILE, LanguageIdentifier

    try:
        with np.load(io.BytesIO(lzma.decompress((MODEL_DIR / MODEL_FILE).read_bytes()))) as arrays:
            return LanguageIdentifier(
                nb_ptc=arrays["ptc"],
                nb_pc=arrays["pc"],
                nb_classes=arrays["classes"].tolist(),
                tk_nextmove=arrays["nextmove"].data,
                tk_output=arrays["out_feat"].tolist(),
                tk_row=arrays["nextmove_row"].tolist(),
                norm_probs=True,
            )
    except (KeyError, TypeError, ValueError, lzma.LZMAError):  # A later release's layout.
        return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)


def likeliest(text: str) -> tuple[str, float]:
    """The identifier's own best guess and its chance, with no benefit of the doubt for English."""
    code, chance = load_identifier().result().classify(text)
    return code, float(chance)


def chance_of(codes: Collection[str], text: str) -> float:
    """The identifier's chance that `text` is in one of these languages."""
    return sum(chance for code, chance in load_identifier().result().rank(text) if code in codes)


def identify(text: str, respell: Respell) -> str | None:
    """The language's ISO 639 code, or None where the text is in none."""
    if _is_plainly_english(text):
        return ENGLISH
    ranking = load_identifier().result().rank(text)
    if dict(ranking)[ENGLISH] >= _UNLIKELY:
        return ENGLISH
    # Heavy text-speak looks foreign until it is spelled out.
    if likeliest(respell(text))[0] == ENGLISH:
        return ENGLISH
    return (
        None if ranking[0][0] == _NO_LANGUAGE or ranking[0][1] == ranking[-1][1] else ranking[0][0]
    )


def _is_plainly_english(text: str) -> bool:
    """Spares most English text the identifier, which costs more than all the rest of a scan."""
    words = text.split()
    english = [word for word in words if word in language(ENGLISH).telltales]
    # A script without spaces would count as few words, so the letters are weighed as well.
    size = max(len(words), len(text.encode(errors="replace")) / 6)
    return len(set(english)) >= _FEWEST_ENGLISH and len(english) >= _LEAST_ENGLISH * size


def words_of(text: str) -> str:
    """A sample of `text` without the links, numbers and marks that belong to no language."""
    words = fold(text[:_SAMPLE]).text.split()
    sample = " ".join(filterfalse(_IN_AN_ADDRESS.search, words))
    return " ".join(_MARKS.sub(" ", sample).lower().split())
