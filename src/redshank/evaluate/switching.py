"""What would change if one model or set of rules took over from another, on the same traffic."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from dataclasses import asdict, dataclass, field
from typing import Any

from redshank.accounts.results import AccountResult
from redshank.accounts.rule import rule_for
from redshank.chat.monitor import Monitor
from redshank.evaluate.traffic import Period
from redshank.records import MarkedLine, Message, ScanResult, Source
from redshank.scanning.accounts import AccountRanking
from redshank.scanning.ranking import Ranking
from redshank.scanning.spilling import scan_entries
from redshank.scratch import Shelf, packed_message, text_key

Record = dict[str, Any]
_NO_SOURCE = Source("")
_CHANGES = ("lost", "no longer urgent", "now urgent", "gained", "other author")


@dataclass
class Load:
    """What one side gives reviewers to do. `messages` are those of the chats that alert."""

    model: str
    rules: str | None
    alerts: int = 0
    urgent: int = 0
    account_alerts: int = 0
    messages: int = 0
    marked_lines: int = 0
    not_assessed: int = 0
    marks: Counter[str] = field(default_factory=Counter)

    def add(self, result: ScanResult) -> None:
        self.alerts += result.alert
        self.urgent += result.urgent
        self.messages += result.messages * result.alert
        self.marked_lines += len(result.lines)
        self.not_assessed += not result.assessed
        self.marks.update(sign for line in result.lines for sign in line.signs)


class _Side:
    """One monitor's results, on disk. An account's alert is kept if no chat's says the same."""

    def __init__(self, monitor: Monitor, messages: Iterable[Message], stack: ExitStack) -> None:
        model = monitor.model
        self.load = Load(model.name, model.rules_version)
        self.chats, accounts = stack.enter_context(Ranking()), stack.enter_context(AccountRanking())
        placed = enumerate((message, _NO_SOURCE) for message in messages)
        rule = rule_for(model.signs, model.account_threshold)
        accounts.gather(scan_entries(placed, monitor, by_account=True), rule, self.chats)
        self.alerts: dict[str, tuple[bool, str | None]] = {}
        for result in self.chats:
            self.load.add(result)
            if result.alert:
                self.alerts[result.conversation] = result.urgent, result.author
        self.accounts = {each.account: each for each in accounts if each.alert}
        self.load.account_alerts = sum(map(_is_own_case, self.accounts.values()))


def compare_monitors(messages: Iterable[Message], old: Monitor, new: Monitor) -> Record:
    """Each side's load, and each chat and account whose alert differs, the losses first."""
    with ExitStack() as stack:
        in_order, texts = (stack.enter_context(Shelf[Any]()) for _ in range(2))
        period, count = Period(), 0
        for count, message in enumerate(messages, 1):
            in_order.add((count,), packed_message(message))
            texts.add((text_key(message.conversation),), message.text)
            period.add(message)
        before, after = (_Side(m, (Message(*row) for row in in_order), stack) for m in (old, new))
        changed = {key for key, _ in before.alerts.items() ^ after.alerts.items()}
        was = {
            result.conversation: result for result in before.chats if result.conversation in changed
        }
        changes, chats = [], 0
        for result in after.chats:
            chats += 1
            if (key := result.conversation) in changed:
                changes.append(_change(was[key], result, texts.under((text_key(key),))))
        return {
            "conversations": chats,
            "messages": count,
            "days": period.days(chats),
            "old": vars(before.load),
            "new": vars(after.load),
            "changes": sorted(changes, key=lambda each: _CHANGES.index(each["change"])),
            "account_changes": [
                *_only_in(before, after, "lost"),
                *_only_in(after, before, "gained"),
            ],
        }


def _is_own_case(account: AccountResult) -> bool:
    return account.patterns != ("chat",)


def _only_in(side: _Side, other: _Side, change: str) -> Iterator[Record]:
    for key, account in side.accounts.items():
        if _is_own_case(account) and key not in other.accounts:
            evidence = list(map(asdict, account.evidence))
            yield {"change": change, "account": key, "evidence": evidence}


def _change(old: ScanResult, new: ScanResult, texts: Iterable[str]) -> Record:
    if old.alert != new.alert:
        change = "gained" if new.alert else "lost"
    elif old.urgent != new.urgent:
        change = "now urgent" if new.urgent else "no longer urgent"
    else:
        change = "other author"
    before, after = ({each.line: each for each in result.lines} for result in (old, new))
    evidence = {
        line
        for result in (old, new)
        for alerts in (result.leads, result.relays)
        for alert in alerts
        for line in alert.evidence.values()
    }
    lines = [
        {
            "line": number,
            "author": marked.author,
            "text": text,
            "old_signs": _signs(before.get(number)),
            "new_signs": _signs(after.get(number)),
            "rules": marked.rules,
            "evidence": number in evidence,
        }
        for number, text in enumerate(texts, 1)
        if (marked := after.get(number) or before.get(number))
    ]
    return {
        "change": change,
        "conversation": new.conversation,
        **{
            name: {key: getattr(result, key) for key in ("alert", "urgent", "author", "risk")}
            for name, result in (("old", old), ("new", new))
        },
        "lines": lines,
    }


def _signs(marked: MarkedLine | None) -> tuple[str, ...]:
    return marked.signs if marked else ()
