"""How unusual an account's signs are. `python -m training.accounts` fits the numbers."""

import math
from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from importlib.resources import files

import msgspec

from redshank.chat.evidence.policy import COUNTS_AS_A_SIGN
from redshank.chat.signs.definitions import Sign

FILE = "rule.json"
_SHARES = tuple(0.5**halvings for halvings in range(9))
"""The shares of its people that an account may be approaching."""
_HEAVIEST = 20
_GRAVE_BESIDE_ANOTHER = "image_request"
_USUAL_MESSAGES = 25
"""The length of chat to which a sign's `weight` in a model is taken to refer."""


@dataclass(frozen=True)
class Rule:
    """The numbers behind account alerts. A weight is in nats: minus the log of a chance.

    Attributes:
        rates: How often each sign comes, for each unit of `exposure`, in each ordinary setting.
        growth: The power of the number of messages by which that rate grows.
        least_messages: Fewer count as this many, or an opening question would be a great rarity.
        grave: The signs that weigh as in the shortest chat, however many messages there are.
        lone: The share of its weight that a sign keeps if it comes alone, and is not grave.
        everyday: The weight that one person's signs must pass to speak for an approach.
        most: The most that one person can add, so that it takes several.
        contact: What each person adds who was offered the same contact.
        bars: The weight at which each pattern has a score of 1.
        threshold: The score at which an account alerts.
    """

    format: int
    rates: dict[str, dict[str, float]]
    growth: float
    least_messages: int
    grave: tuple[str, ...]
    lone: float
    everyday: float
    most: float
    contact: float
    bars: dict[str, float]
    threshold: float = 1.0

    def weight(
        self, strengths: Mapping[str, float], messages: int, is_adult_to_child: bool
    ) -> float:
        """How unusual these signs are in so many messages, in the setting that explains them best.

        Friends make plans and strangers ask ages, but few do both.
        """
        is_lone = len(strengths) == 1 and strengths.keys().isdisjoint(self.grave)
        lasting = strengths if is_adult_to_child else self._grave_among(strengths)
        return (self.lone if is_lone else 1) * min(
            sum(
                strength * self._surprise(rates, sign, 0 if sign in lasting else messages)
                for sign, strength in strengths.items()
            )
            for rates in self.rates.values()
        )

    def breadth(self, weights: Sequence[float], people: int) -> float:
        """How much likelier the `weights` toward some of all its `people` are if an account
        approaches a share of them, than if it approaches none. Each quiet person counts against."""
        odds = [math.exp(min(weight - self.everyday, self.most)) for weight in weights]
        quiet = math.exp(-self.everyday)

        def likelihood(share: float) -> float:
            shown = sum(math.log1p(share * (each - 1)) for each in odds)
            return shown + (people - len(odds)) * math.log1p(share * (quiet - 1))

        return max(0.0, *map(likelihood, _SHARES))

    def exposure(self, messages: int) -> float:
        """What a rate is multiplied by for so many messages."""
        return math.pow(max(messages, self.least_messages), self.growth)

    def _grave_among(self, strengths: Mapping[str, float]) -> Container[str]:
        has_grave = any(strengths.get(sign, 0) >= COUNTS_AS_A_SIGN for sign in self.grave)
        return (*self.grave, _GRAVE_BESIDE_ANOTHER) if has_grave else self.grave

    def _surprise(self, rates: Mapping[str, float], sign: str, messages: int) -> float:
        return -math.log(-math.expm1(-rates.get(sign, math.inf) * self.exposure(messages)))


def rule_for(signs: Iterable[Sign], threshold: float | None = None) -> Rule:
    """The rule under a model with these `signs`, and its own `account_threshold` if it has one.

    A sign that the user added is as rare as its weight says, and one with no weight never counts.
    """
    rule = fitted()
    usual = rule.exposure(_USUAL_MESSAGES)
    by_weight = {s.name: math.exp(-min(s.weight, _HEAVIEST)) / usual for s in signs if s.weight}
    rates = {
        setting: {name: known.get(name, rate) for name, rate in by_weight.items()}
        for setting, known in rule.rates.items()
    }
    return replace(rule, rates=rates, threshold=threshold or rule.threshold)


@cache
def fitted() -> Rule:
    return msgspec.json.decode(files(__package__).joinpath(FILE).read_bytes(), type=Rule)
