"""The pairs that a report shows. A timeline only points at its conversations' lines."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from redshank.accounts.keys import account_key
from redshank.accounts.results import AccountResult
from redshank.records import ScanResult
from redshank.report.html.cast import Cast
from redshank.report.html.chats import standing
from redshank.report.transcripts import Transcripts
from redshank.scanning.people.joining import Joining
from redshank.scanning.people.pairs import Pair, Pairs, addressed


@dataclass(frozen=True, slots=True)
class Timeline:
    """A pair. It `is_cited` if an alert rests on what one of them wrote to the other."""

    pair: Pair
    is_cited: bool

    def overview(self, cast: Cast) -> dict[str, Any]:
        pair, wording = self.pair, cast.wording
        sides = {key: side for side, key in enumerate(pair.people)}
        counts = Counter(line.conversation for line in pair.lines)
        return {
            "people": [cast.party(key) for key in pair.people],
            "chats": [(wording.conversation(key), counts[key]) for key in pair.conversations],
            "messages": len(pair.lines),
            "cited": self.is_cited,
            "asOne": pair.result and standing(pair.result, sides, wording),
        }

    def lines(self) -> str:
        """Each line's position in `chats`, number and author's side, in one run of numbers."""
        chats = {key: position for position, key in enumerate(self.pair.conversations)}
        return ",".join(
            f"{chats[one.conversation]},{one.line},{one.side}" for one in self.pair.lines
        )


def timelines(
    results: Iterable[ScanResult],
    transcripts: Transcripts,
    accounts: Iterable[AccountResult],
    joining: Joining | None,
) -> list[Timeline]:
    """The people file's pairs, riskiest first. With none, those behind alerts in several chats."""
    cited = {
        frozenset((account.account, one.toward))
        for account in accounts
        if joining or account.conversations > 1
        for one in account.evidence
        if one.toward and (account.alert or one.conversation in account.chat_alerts)
    }
    if joining is None:
        pairs = Pairs()
        for chat in (result.conversation for result in (results if cited else ())):
            for author, toward, line, _ in addressed(chat, transcripts.read, account_key):
                if frozenset((author, toward)) in cited:
                    pairs.add(author, toward, line)
        return [Timeline(pair, True) for pair in pairs.in_order() if len(pair.conversations) > 1]
    found = [
        Timeline(
            pair,
            bool(pair.result and pair.result.alert)
            or frozenset(map(joining.label, pair.people)) in cited,
        )
        for pair in joining.pairs
    ]
    return sorted(
        found, key=lambda t: (not t.is_cited, -t.pair.result.risk if t.pair.result else 0)
    )
