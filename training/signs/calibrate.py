"""Sets the policy from ordinary chats, so that it keeps to a budget of false alarms."""

import math
from collections.abc import Sequence
from dataclasses import replace

from redshank.chat.calibration import least_threshold
from redshank.chat.evidence import Signs
from redshank.chat.model import ChatModel
from redshank.chat.monitor import Monitor
from redshank.chat.policy import Policy
from redshank.chat.scorer import SignScorer
from redshank.chat.signs import SIGNS
from redshank.chat.state import Watch
from redshank.records import Message

BUDGET = 0.01
LONG_CHAT = 50
MIN_SIGNS = 3
_LEAST_URGENT = 0.6
_JUST_ABOVE = 0.001


def calibrate(scorer: SignScorer, messages: Sequence[Message]) -> tuple[Policy, dict[str, int]]:
    """The policy, and the counts behind it. The budget is for chats of LONG_CHAT or more lines."""
    never = Policy(dict.fromkeys(SIGNS, 1.0), math.inf, math.inf, MIN_SIGNS)
    model = ChatModel("uncalibrated", scorer, never, math.inf)
    monitor = Monitor(model)
    threats = [step.message.text for step in monitor.steps(messages) if "threat" in step.signs]
    chats = [
        Watch.from_dict(monitor.export(key), model, "US").conversation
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
    policy = replace(never, weights=_rarity(shown))
    peaks = sorted(
        (max(map(policy.pattern_score, chat), default=0) for chat in shown),
        reverse=True,
    )
    # A new chat outranks the k-th of n with chance k / (n + 1). The urgent threshold sits above
    # every chat here, which spends one of those places.
    places = math.floor(BUDGET * (len(shown) + 1)) - 1
    if places < 1:
        raise ValueError(f"{len(shown)} long chats are too few for a budget of {BUDGET:.0%}")
    exposure = max((line.exposure for line in scorer.score(threats)), default=0)
    floor = least_threshold(policy)
    policy = replace(
        policy,
        threshold=round(max(peaks[places - 1] + _JUST_ABOVE, floor), 4),
        urgent_threshold=round(max(exposure + _JUST_ABOVE, _LEAST_URGENT), 4),
    )
    alerts = sum(peak >= policy.threshold for peak in peaks)
    return policy, {"chats": len(chats), "long_chats": len(shown), "long_chats_alerted": alerts}


def _rarity(chats: Sequence[Sequence[Signs]]) -> dict[str, float]:
    """Minus the log of the share of authors who show each sign, with one added to each count."""
    authors = [signs for chat in chats for signs in chat]
    return {
        sign: round(math.log((2 * len(chats) + 1) / (sum(sign in a for a in authors) + 1)), 3)
        for sign in SIGNS
    }
