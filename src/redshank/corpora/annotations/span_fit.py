"""Placing a file's spans in their texts, and refusing those that were counted another way.

No file records its unit, and a span counted in the wrong one mostly still lies inside its text.
But people mark whole words, so the wrong unit shows: it cuts words where the right one does not.
"""

import re
import unicodedata
from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

from redshank.corpora.annotations.offsets import BYTES, UNITS, UTF16_SHORT_BREAKS, Ruler
from redshank.corpora.files import Say
from redshank.errors import InputError
from redshank.lang.scripts import HANGUL, OTHER_UNSPACED, UNSPACED
from redshank.text import counted, fold

_NAMES = {
    "utf16": "UTF-16 units",
    "codepoints": "code points",
    "graphemes": "graphemes",
    UTF16_SHORT_BREAKS: "UTF-16 units with each CRLF as one",
    BYTES: "UTF-8 bytes",
}
# In these scripts a name has no space before the next word, or before its particle.
_UNSPACED = re.compile(f"[{UNSPACED}{OTHER_UNSPACED}{HANGUL}]")
_JOINERS = re.compile("[\u200d\U0001f3fb-\U0001f3ff]")
_MIXED_SHARE = 0.1
"""By chance, another unit mends far fewer of the texts in which the unit matters."""

_FEWEST_TO_JUDGE = 10
_FEWEST_HINTS = 3


class Marked(NamedTuple):
    """A text and its spans, as written at `place` in a file."""

    place: str
    text: str
    spans: Sequence[tuple[int, int]]


class SpanFit(IntEnum):
    CLEAN = 0
    ODD = 1
    """It ends in a mark, or where letters meet digits. People do write "call4155550123"."""
    LOOSE = 2
    """It takes in a space, or holds no letter or digit."""
    CUT = 3
    IMPOSSIBLE = 4


class _Reading(NamedTuple):
    """One text's spans in one unit."""

    spans: list[tuple[int, int] | None]
    fits: list[SpanFit]


def place_spans(
    file: str, texts: Sequence[Marked], unit: str, say: Say, *, is_fixed: bool = False
) -> list[list[tuple[int, int]]]:
    """Convert each text's spans to code points. `is_fixed`: the format sets the unit, no option."""
    ours = [_read(marked, unit) for marked in texts]
    if not is_fixed or any(max(reading.fits, default=0) >= SpanFit.LOOSE for reading in ours):
        _Doubts(file, texts, ours, unit, is_fixed).settle(say)
    return [[span for span in reading.spans if span] for reading in ours]


def _read(marked: Marked, unit: str) -> _Reading:
    if not marked.spans:
        return _Reading([], [])
    ruler = Ruler(marked.text, unit)
    spans = [ruler.span(*span) for span in marked.spans]
    return _Reading(
        spans, [_fit(marked.text, *span) if span else SpanFit.IMPOSSIBLE for span in spans]
    )


def _fit(text: str, start: int, end: int) -> SpanFit:
    fit = max(_seam(text, start), _seam(text, end))
    plain = fold(text[start:end]).text
    if text[start].isspace() or text[end - 1].isspace() or not any(map(str.isalnum, plain)):
        return max(fit, SpanFit.LOOSE)
    is_bare = (plain[0].isalnum() or plain[0] in "@$#+(") and plain[-1].isalnum()
    return fit if is_bare else max(fit, SpanFit.ODD)


def _seam(text: str, at: int) -> SpanFit:
    if not 0 < at < len(text):
        return SpanFit.CLEAN
    before, after = text[at - 1], text[at]
    if unicodedata.category(after)[0] == "M" or _JOINERS.match(after):
        # Taggers and people both leave a keycap's frame or a last accent outside.
        return SpanFit.LOOSE
    if not (before.isalnum() and after.isalnum()) or _UNSPACED.search(before + after):
        return SpanFit.CLEAN
    is_joint = before.isdigit() != after.isdigit() or (before.islower() and after.isupper())
    return SpanFit.ODD if is_joint else SpanFit.CUT


class _Doubts:
    """Decides whether spans that fit badly were marked so by a person, or counted another way."""

    def __init__(
        self, file: str, texts: Sequence[Marked], ours: list[_Reading], unit: str, is_fixed: bool
    ) -> None:
        self._file, self._texts, self._ours = file, texts, ours
        self._unit, self._is_fixed = unit, is_fixed
        self._others = {
            other: [_read(marked, other) for marked in texts] for other in _NAMES if other != unit
        }

    def settle(self, say: Say) -> None:
        # Of units that do equally well, the first is one that has an option.
        best = max(self._others, key=self._lead)
        if self._lead(best) > 0:
            self._refuse_as(best, say)
        if impossible := self._with(SpanFit.IMPOSSIBLE):
            remedy = "Correct the span, or export the text and its labels again"
            raise self._error(*impossible[0], "", remedy)
        cut, total = self._with(SpanFit.CUT), sum(len(reading.fits) for reading in self._ours)
        if not self._is_fixed:
            for other in self._others:
                self._check_mixture(other, say)
            self._note_a_tie(say)
        if not self._is_fixed and len(cut) >= _FEWEST_TO_JUDGE and len(cut) > total / 2:
            cause = f", as do {len(cut):,} of the {total:,} spans, and no other unit mends them"
            remedy = "Count from 0, end after the last character, and leave labelled text unchanged"
            raise self._error(*cut[0], cause, remedy)
        if rough := sorted(cut + self._with(SpanFit.LOOSE)):
            say(
                f"{self._file}: kept {counted(len(rough), 'span')} with a space at an end, a cut "
                f"word or no word, as marked. The first is on {self._texts[rough[0][0]].place}."
            )

    def _with(self, fit: SpanFit) -> list[tuple[int, int]]:
        """The number of the text and of the span, for each span with this fit."""
        return [
            (text, span)
            for text, reading in enumerate(self._ours)
            for span, found in enumerate(reading.fits)
            if found is fit
        ]

    def _mended(self, other: str) -> list[tuple[int, int]]:
        """The spans that fit badly, and better in `other`. The clearest come first."""
        theirs = self._others[other]
        return sorted(_mended(self._ours, theirs), key=lambda at: theirs[at[0]].fits[at[1]])

    def _lead(self, other: str) -> int:
        """How many more spans `other` mends than it spoils."""
        return len(self._mended(other)) - len(_mended(self._others[other], self._ours))

    def _refuse_as(self, other: str, say: Say) -> None:
        mended, lead, theirs = self._mended(other), self._lead(other), self._others[other]
        text, span = mended[0]
        if theirs[text].fits[span] >= SpanFit.LOOSE and lead < _FEWEST_HINTS:
            return
        if not self._with(SpanFit.IMPOSSIBLE):
            has_flaw = any(SpanFit.IMPOSSIBLE in reading.fits for reading in theirs)
            if has_flaw and lead < _FEWEST_TO_JUDGE:
                return
            # No option could overrule this refusal, so it takes more than one span.
            if self._is_fixed and lead < max(2, len(mended) / 2):
                place = self._texts[text].place
                say(f"{self._file}: check {place}, whose span fits better in {_NAMES[other]}.")
                return
        if self._is_fixed:
            remedy = 'Count code points, as "start" and "end" always do'
        elif other in UNITS:
            remedy = f"Give --offsets {other}"
        elif other == BYTES:
            remedy = "Convert them to code points, and give --offsets codepoints"
        else:
            remedy = r"Change \r\n back to \n in the texts"
        cause = f". Counted in {_NAMES[other]} it fits better"
        if len(mended) > 1:
            cause += f", and so {'does' if len(mended) == 2 else 'do'} {len(mended) - 1:,} more"
        raise self._error(*mended[0], cause, remedy)

    def _check_mixture(self, other: str, say: Say) -> None:
        """Warn or refuse if some texts fit `other`, as a script's spans beside a browser's do."""
        differing, suspects, is_plain = 0, [], False
        for number, (ours, theirs) in enumerate(zip(self._ours, self._others[other], strict=True)):
            moved = [at for at, span in enumerate(ours.spans) if span != theirs.spans[at]]
            differing += bool(moved)
            cut = [at for at in moved if ours.fits[at] is SpanFit.CUT]
            if cut and all(theirs.fits[at] is SpanFit.CLEAN for at in moved):
                suspects.append((number, cut[0]))
                is_plain |= len(cut) > 2
        if not suspects or other not in UNITS:
            return
        places = ", ".join(self._texts[number].place for number, _ in suspects[:5])
        places += f" and {len(suspects) - 5:,} more" if len(suspects) > 5 else ""
        if is_plain or len(suspects) >= _MIXED_SHARE * differing:
            cause = f". The file seems to mix units: {_NAMES[other]} fit better on {places}"
            remedy = "Correct those spans, or convert each part with its own --offsets"
            raise self._error(*suspects[0], cause, remedy)
        say(f"{self._file}: check the spans on {places}, which fit better as {_NAMES[other]}.")

    def _note_a_tie(self, say: Say) -> None:
        """Say so if another unit fits as well, as it can where words have no spaces between."""
        for other in UNITS:
            pairs = list(zip(self._ours, self._others.get(other, self._ours), strict=True))
            moved = [n for n, (ours, theirs) in enumerate(pairs) if ours.spans != theirs.spans]
            if moved and sum(sum(theirs.fits) - sum(ours.fits) for ours, theirs in pairs) <= 0:
                say(
                    f"{self._file}: was read as {_NAMES[self._unit]}, and fits as well with "
                    f"--offsets {other}, which moves spans. Check {self._texts[moved[0]].place}."
                )
                return

    def _error(self, text: int, span: int, cause: str, remedy: str) -> InputError:
        marked, fit = self._texts[text], self._ours[text].fits[span]
        (start, end), length = marked.spans[span], Ruler(marked.text, self._unit).length
        if end > length:
            fault = f"runs past the end of its text, at {length}"
        elif fit is SpanFit.IMPOSSIBLE:
            fault = "splits an emoji or another character in two"
        else:
            fault = "cuts a word" if fit is SpanFit.CUT else "does not start and end with a word"
        problem = f"counted in {_NAMES[self._unit]}, the span {start}-{end} {fault}{cause}"
        return InputError(self._file, problem, remedy, marked.place)


def _mended(before: Sequence[_Reading], after: Sequence[_Reading]) -> list[tuple[int, int]]:
    return [
        (text, span)
        for text, (old, new) in enumerate(zip(before, after, strict=True))
        for span, fit in enumerate(old.fits)
        if fit >= SpanFit.LOOSE and new.fits[span] < fit
    ]
