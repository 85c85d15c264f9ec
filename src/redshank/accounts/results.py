"""What is known of an account. The field names are the JSON keys."""

from dataclasses import asdict, dataclass
from typing import Any


@dataclass(frozen=True, slots=True)
class AccountEvidence:
    """A sign at a line. `toward` is None for a whole group, or for someone unknown."""

    conversation: str
    line: int
    sign: str
    toward: str | None = None
    relayed: bool = False


def identity_of(evidence: AccountEvidence) -> tuple[str, int, str]:
    """What makes two rows the same mark, whomever each takes it to be toward."""
    return evidence.conversation, evidence.line, evidence.sign


@dataclass(frozen=True, slots=True)
class AccountResult:
    """An account's standing across its conversations. No alert never means that it is safe.

    Args:
        account, name: The author's key, and their display name if they have one.
        risk: For ranking, not a probability: alerts start at 0.5 and urgent ones at 0.9.
        relayed: The alert rests on lines that the account passed on. It names no suspect.
        approached, people: How many people it showed a sign to, and how many it wrote to at all.
        minors: How many of those approached have a stated, unverified age under 18.
        assessed: False if any of its conversations was not assessed.
        patterns: What raised the alert: "spread", "moved", "contact" or "chat".
        explanation: One sentence on why the alert was raised, and what speaks against it.
        evidence: The clearest line of each sign toward each person, the weightiest person first.
        chat_alerts: The conversations that alerted on it by themselves.
    """

    account: str
    name: str | None
    alert: bool
    risk: float
    urgent: bool
    relayed: bool
    approached: int
    people: int
    minors: int
    conversations: int
    messages: int
    assessed: bool
    patterns: tuple[str, ...]
    explanation: str | None
    evidence: tuple[AccountEvidence, ...]
    chat_alerts: tuple[str, ...]

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


@dataclass(frozen=True, slots=True)
class PersonResult(AccountResult):
    """A result under a people file. For someone who is in it, `account` is the person.

    Args:
        accounts: The keys that were joined, or none for an account that is not in the file.
        pair_alerts: The people whose chats with this one alerted on them, read as one chat.
    """

    accounts: tuple[str, ...] = ()
    pair_alerts: tuple[str, ...] = ()
