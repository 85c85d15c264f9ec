"""Sets the policy from ordinary chats, so that it keeps to a budget of false alarms."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from redshank.chat.evidence.patterns import Signs
from redshank.chat.evidence.policy import Policy, certainty
from redshank.chat.model import ChatModel
from redshank.chat.monitor import Monitor
from redshank.chat.signs.scorer import SignScorer
from redshank.chat.state import ConversationState
from redshank.records import Message

BUDGET = 0.01
LONG_CHAT = 50
MIN_SIGNS = 3
_JUST_ABOVE = 0.001


def calibrate(
    scorer: SignScorer, messages: Sequence[Message], languages: tuple[str, ...]
) -> tuple[Policy, dict[str, int]]:
    """The policy, and the counts behind it. The budget is for chats of LONG_CHAT or more lines."""
    never = Policy({sign.name: 1.0 for sign in scorer.signs}, math.inf, MIN_SIGNS)
    model = ChatModel(
        "uncalibrated", scorer, never, math.inf, None, languages, sign_languages=languages
    )
    monitor = Monitor(model)
    # With no threshold, only an urgent sign alerts.
    urgent = {step.message.conversation for step in monitor.steps(messages) if step.new_alert}
    chats = [
        ConversationState.from_dict(monitor.export(key), model.decider, "US").conversation
        for key in monitor.conversations
    ]
    shown = [
        [
            chat.evidence.received(pattern.author, pattern.toward)
            for pattern in chat.evidence.patterns
        ]
        for chat in chats
        if chat.messages >= LONG_CHAT
    ]
    policy = replace(never, weights=_rarity(shown, never.weights))
    peaks = sorted(
        (max(map(policy.pattern_score, chat), default=0) for chat in shown),
        reverse=True,
    )
    urgent_chats = {key for key in urgent if monitor.assessment(key).messages >= LONG_CHAT}
    # A new chat outranks the k-th of n with chance k / (n + 1), and each urgent chat takes a place.
    place = BUDGET * (len(shown) + 1) - len(urgent_chats)
    if place < 1:
        raise ValueError(f"These {len(shown)} long chats cannot meet a budget of {BUDGET:.0%}")
    between = float(np.interp(place, range(1, len(peaks) + 1), peaks))
    threshold = round(max(between + _JUST_ABOVE, policy.least_threshold), 4)
    policy = replace(policy, threshold=threshold)
    alerts = sum(peak >= policy.threshold for peak in peaks) + len(urgent_chats)
    return policy, {"chats": len(chats), "long_chats": len(shown), "long_chats_alerted": alerts}


def _rarity(chats: Sequence[Sequence[Signs]], names: Iterable[str]) -> dict[str, float]:
    """Minus the log of the share of authors who show each sign, with one added to each count."""
    shown: Counter[str] = Counter()
    for chat in chats:
        for signs in chat:
            shown.update({sign: certainty(sighting) for sign, sighting in signs.items()})
    return {sign: round(math.log((2 * len(chats) + 1) / (shown[sign] + 1)), 3) for sign in names}
