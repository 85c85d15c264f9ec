"""The sentence that says why an account alerted, and what speaks against it. It names nobody."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from redshank.accounts.patterns import CONTACT, MOVED, Found
from redshank.chat.signs.definitions import EVERYDAY_SIGNS
from redshank.text import counted

_MOST_SIGNS = 3
_LONG_CHAT = 100
_DOUBTFUL = 0.6
_WORDS_ALONE = "words alone do not show intent"
_PASSED_ON = "some of the lines were passed on, so their writer is unknown"


class Standing(NamedTuple):
    """An account apart from its pattern: how many `people` it wrote to, how many of its chats
    alerted on its own words or are `urgent`, and whether it gives a child's age."""

    people: int
    own_alerts: int
    urgent: int
    is_child: bool


def of_pattern(found: Found, standing: Standing, *, relayed: bool) -> str:
    people, own_alerts, urgent, _ = standing
    approaches, verb = found.approaches, "sent" if relayed else "showed"
    share = f"{len(approaches):,} of the {people:,} people it wrote to"
    if found.name == MOVED:
        [approach] = approaches
        chats = len({conversation for conversation, _ in approach.person.marks})
        signs = _listed(placed.mark.sign for placed in approach.lines)
        reason = f"{verb} one person {len(approach.lines)} signs ({signs}) over {chats} chats"
    elif found.name == CONTACT:
        reason = f"offered the same contact, unasked, to {share}"
    else:
        shown = Counter(placed.mark.sign for one in approaches for placed in one.lines)
        common = [sign for sign, count in shown.most_common() if 2 * count >= len(approaches)]
        named = common[:_MOST_SIGNS] or [sign for sign, _ in shown.most_common(_MOST_SIGNS)]
        signs = "such as " * (len(named) < len(shown)) + _listed(named)
        reason = f"{verb} signs ({signs}) to {share}"
    if relayed and own_alerts:
        # The cue must not pass off what it wrote itself as a call for help.
        return (
            f"This account {reason}, and its own words raised an alert in "
            f"{counted(own_alerts, 'chat')}, but {_PASSED_ON}."
        )
    if relayed:
        return f"This account {reason}, but {_PASSED_ON} and its owner may need help."
    if children := sum(one.person.is_adult_to_child for one in approaches):
        reason += f", as a stated adult to {children:,} stated child{'ren' * (children > 1)}"
    if urgent:
        reason += f", and raised an urgent alert in {counted(urgent, 'chat')}"
    return f"This account {reason}, but {_against(found, standing)}."


def of_chats(alerts: int, urgent: int, conversations: int) -> str:
    where = f"{alerts:,} of its {conversations:,} chats" if conversations > 1 else "its only chat"
    if 0 < urgent < alerts:
        where += f", {urgent:,} of them urgent"
    against = "no pattern runs across chats" if alerts == 1 else _WORDS_ALONE
    kind = "an urgent" if urgent == alerts else "an"
    return f"This account's lines raised {kind} alert in {where}, but {against}."


def of_pair(conversations: int, as_a_chat: str | None) -> str:
    joined = (
        f"Read as one chat in time order, {conversations:,} chats with one person raise an alert"
    )
    return f"{joined}: {as_a_chat[0].lower()}{as_a_chat[1:]}" if as_a_chat else f"{joined}."


def _against(found: Found, standing: Standing) -> str:
    """The strongest point in the account's favour."""
    approaches = found.approaches
    strengths = [placed.mark.strength for one in approaches for placed in one.lines]
    if _most(strength < _DOUBTFUL for strength in strengths):
        return "the model is unsure of most of those lines"
    # Friendship, trade and a day's work explain only the everyday signs.
    if any(one.person.is_adult_to_child for one in approaches):
        return "it also gives a child's age" if standing.is_child else "the ages are unverified"
    if standing.is_child:
        return "it gives a child's age (unverified)"
    shown = ({placed.mark.sign for placed in one.lines} for one in approaches)
    if standing.urgent or _most(not signs.issubset(EVERYDAY_SIGNS) for signs in shown):
        return _WORDS_ALONE
    if _most(one.person.is_mutual for one in approaches):
        return "it is shown some of the same signs in return, as between friends"
    if _most(one.person.messages >= _LONG_CHAT for one in approaches):
        return "they wrote at length, as friends do"
    if found.name == MOVED:
        return "no one chat has them all, and the two may know each other"
    if 2 * len(approaches) < standing.people:
        return "most of its chats show nothing of the kind"
    if found.name == CONTACT:
        return "sellers, streamers and staff do that too"
    if _most(len(one.lines) == 1 for one in approaches):
        return "most of them got only one sign"
    return "staff, or someone who is looking for friends, may ask everyone the same things"


def _most(flags: Iterable[bool]) -> bool:
    counts = Counter(flags)
    return counts[True] > counts[False]


def _listed(signs: Iterable[str]) -> str:
    return ", ".join(sign.replace("_", " ") for sign in signs)
