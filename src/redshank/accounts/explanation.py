"""The sentence that says why an account alerted, and what speaks against it. It names nobody."""

from collections import Counter
from collections.abc import Iterable

from redshank.accounts.patterns import CONTACT, MOVED, Found
from redshank.chat.signs.definitions import EVERYDAY_SIGNS
from redshank.text import counted

_MOST_SIGNS = 3
_LONG_CHAT = 100
_DOUBTFUL = 0.6
_WORDS_ALONE = "words alone do not show intent"
_PASSED_ON = "some of the lines were passed on, so their writer is unknown"


def of_pattern(found: Found, people: int, *, relayed: bool, own_alerts: int, urgent: int) -> str:
    """`own_alerts` and `urgent` count the chats that alerted by themselves."""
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
        signs = _listed(sign for sign, _ in shown.most_common(_MOST_SIGNS))
        reason = f"{verb} signs ({'such as ' * (len(shown) > _MOST_SIGNS)}{signs}) to {share}"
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
    return f"This account {reason}, but {_against(found, people, is_urgent=urgent > 0)}."


def of_chats(alerts: int, conversations: int, *, urgent: bool) -> str:
    where = f"{alerts:,} of its {conversations:,} chats" if conversations > 1 else "its only chat"
    against = "no pattern runs across chats" if alerts == 1 else _WORDS_ALONE
    kind = "an urgent" if urgent else "an"
    return f"This account's lines raised {kind} alert in {where}, but {against}."


def of_pair(conversations: int, as_a_chat: str | None) -> str:
    joined = (
        f"Read as one chat in time order, {conversations:,} chats with one person raise an alert"
    )
    return f"{joined}: {as_a_chat[0].lower()}{as_a_chat[1:]}" if as_a_chat else f"{joined}."


def _against(found: Found, people: int, *, is_urgent: bool) -> str:
    """The strongest point in the account's favour."""
    approaches = found.approaches
    strengths = [placed.mark.strength for one in approaches for placed in one.lines]
    if _most(strength < _DOUBTFUL for strength in strengths):
        return "the model is unsure of most of those lines"
    # Friendship, trade and a day's work explain only the everyday signs.
    if any(one.person.is_adult_to_child for one in approaches):
        return "the ages are unverified"
    shown = ({placed.mark.sign for placed in one.lines} for one in approaches)
    if is_urgent or _most(not signs.issubset(EVERYDAY_SIGNS) for signs in shown):
        return _WORDS_ALONE
    if _most(one.person.messages >= _LONG_CHAT for one in approaches):
        return "they wrote at length, as friends do"
    if found.name == MOVED:
        return "no one chat has them all, and the two may know each other"
    if 2 * len(approaches) < people:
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
