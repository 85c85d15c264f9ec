"""Invitations to a group or a server. Strangers pass them on, so they are nobody's contact."""

import re
from collections.abc import Iterator
from functools import cache

from redshank.lang import any_of, compiled
from redshank.platforms.profiles import INVITE_LINKS, PLAIN_DOT, with_plain_dots
from redshank.records import INVITE, Entity

_GROUP_NUMBER = rf"(?i){any_of('group_number')}[ :(]{{0,4}}([1-9]\d{{4,9}})(?!\d)"
_SPELLED_DOT = rf"(?i: \. | ?[\[(](?:\.|{any_of('dot_words')})[\])] ?| {any_of('dot_words')} )"
_NUMBER = re.compile("[0-9]{5}")
_SCORE = 0.99


def find_invites(text: str) -> Iterator[Entity]:
    """The invitations in folded `text`. A value keeps the letter case of its code, which matters.

    >>> [each.value for each in find_invites("https://discord.com/invite/Xy7AbQ")]
    ['discord.gg/Xy7AbQ']
    """
    for link in _links().finditer(with_plain_dots(text, _SPELLED_DOT)) if "/" in text else ():
        layout = INVITE_LINKS[(link.lastindex or 1) - 1]
        value = layout["value"] + link[link.lastindex or 1]
        yield Entity(*link.span(), INVITE, value, _SCORE, layout["platform"])
    for group in compiled(_GROUP_NUMBER).finditer(text) if _NUMBER.search(text) else ():
        yield Entity(*group.span(1), INVITE, group[1], _SCORE, "qq")


@cache
def _links() -> re.Pattern[str]:
    layouts = (
        "(?:{})({})".format(each["before"].replace(r"\.", PLAIN_DOT), each["code"])
        for each in INVITE_LINKS
    )
    return re.compile(rf"(?ai)(?<![\w@-])(?:{'|'.join(layouts)})(?![\w-])")
