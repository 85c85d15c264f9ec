"""What is put into an address for its reader to take out: "joNOSPAM@example.com"."""

import re
from collections.abc import Iterator

from redshank.contacts.handles.spelling import DOT_WORDS
from redshank.contacts.rewriting import Edit, Rewritten, rewrite
from redshank.lang import any_of, compiled

_PADDING = rf"(?i:{any_of('mail_padding')}{{1,3}}|(?<![a-z])no spam)"
_SHOUTED_WORDS = "REMOVE|DELETE|SPAM|JUNK"
_SHOUTED = rf"(?<![A-Z])(?:{_SHOUTED_WORDS}|(?<=REMOVE@)THIS)(?![A-Z])"
_NAMED = (
    rf"\b(?i:{any_of('names_filler')}) (?:the )?(?:word )?"
    r"(?:[\"'`](?P<quoted>[\w.-]{2,20})[\"'`]|(?P<shouted>[A-Z][A-Z_]{1,19})(?![\w@]))"
)
_JOINT = rf"(?:[._+-]|(?i: {DOT_WORDS} | ?[\[(]{DOT_WORDS}[\])] ?)| )"
_AT_NEXT = r"(?i) ?(?:@|[\[({<_-]* ?at\b)"
_SPELLED_DOT_NEXT = rf"(?i) [\[({{<]?{DOT_WORDS}\b"
_AT_BEFORE = r"(?:@|\bAT|\Wat[\])}]) $"
_INVALID_ENDING = r"(?<=\.com\.|\.net\.|\.org\.|\.edu\.)invalid\b"
_MAY_BE_NAMED = re.compile(r" (?:[\"'`]|[A-Z][A-Z_])")
_ANY_FILLER = f"{any_of('mail_padding')}|{_SHOUTED_WORDS.lower()}|invalid"
_MOST_NAMED = 4


def without_filler(text: str) -> Rewritten | None:
    """Folded `text` without any filler, or None if it has none."""
    return rewrite(text, _fillers(text))


def _fillers(text: str) -> Iterator[Edit]:
    notes = compiled(_NAMED).finditer(text) if _MAY_BE_NAMED.search(text) else ()
    named = {each["quoted"] or each["shouted"] for each in notes}
    if not (named or compiled(_ANY_FILLER).search(text.lower())):
        return
    words = "|".join(
        [_PADDING, _SHOUTED, _INVALID_ENDING, *map(re.escape, sorted(named)[:_MOST_NAMED])]
    )
    position = 0
    for filler in re.finditer(rf"[\[({{<](?:{words})[\])}}>]|{words}", text):
        start, end = filler.span()
        before = compiled(rf"(?<=[A-Za-z0-9]){_JOINT}$").search(
            text, max(position, start - 12), start
        )
        after = compiled(rf"{_JOINT}(?=[A-Za-z0-9])").match(text, end)
        glued_before, glued_after = text[start - 1 : start].isalnum(), text[end : end + 1].isalnum()
        if glued_before or glued_after:
            pass
        elif before and (before[0] != " " or compiled(_SPELLED_DOT_NEXT).match(text, end)):
            start = before.start()
            end += text.startswith((".@", "-@", "_@"), end)
        elif compiled(_AT_NEXT).match(text, end):
            # Alone before the "@", it is the mailbox's name, unless it is set off as a remark.
            if not before or (filler[0].islower() and filler[0][0].isalpha()):
                continue
            start = before.start()
        elif after and (
            after[0] != " " or compiled(_AT_BEFORE).search(text, max(0, start - 6), start)
        ):
            end = after.end()
        else:
            continue
        if start >= position:
            position = end
            yield start, end, ""
