"""Scans recorded chats: replays them through a monitor, and keeps what it finds on the way."""

import os
import warnings
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from redshank.accounts.results import AccountResult
from redshank.accounts.rule import rule_for
from redshank.chat.model import ChatModel, GivenRules
from redshank.chat.monitor import Monitor
from redshank.readers import Reading, ReadOptions
from redshank.records import Message, ScanResult, Source, by_priority
from redshank.scanning.accounts import AccountRanking
from redshank.scanning.findings import Findings, placed_steps
from redshank.scanning.people.joining import Joining
from redshank.scanning.people.suggestions import Suggestion, suggestions
from redshank.scanning.people.table import People, ReadingBeside
from redshank.scanning.ranking import Ranking
from redshank.scanning.spilling import scan_entries


def scan_messages(
    sourced: Iterable[tuple[Message, Source | None]], monitor: Monitor
) -> list[ScanResult]:
    """One result for each conversation, the highest risk first, all in memory."""
    findings: defaultdict[str, Findings] = defaultdict(Findings)
    for _, step, source in placed_steps(enumerate(sourced), monitor):
        findings[step.message.conversation].add(step, source)
    results = [found.result(monitor.assessment(key)) for key, found in findings.items()]
    return sorted(results, key=by_priority)


def scan(
    *paths: str | os.PathLike[str],
    model: ChatModel | str | os.PathLike[str] | None = None,
    region: str = "US",
    rules: GivenRules = None,
    **options: Any,
) -> list[ScanResult]:
    """Scan the chats in files and folders, and rank them by risk.

    Raises InputError if any input cannot be read.

    Args:
        paths: Files, folders and archives.
        model: A model folder or a loaded model, by default the built-in one.
        region: The country in which to read phone numbers that have no country code.
        rules: A file of the team's own rules.
        options: The fields of ReadOptions, such as `date_order="dmy"`.

    >>> [result.alert for result in scan("examples/chats.jsonl")]
    [True, True, False, False, False]
    """
    reading = Reading(paths, ReadOptions(**options))
    monitor = Monitor(model, region=region, rules=rules)
    return scan_messages(reading.strictly_with_sources(), monitor)


def rank_accounts(
    sourced: Iterable[tuple[Message, Source]],
    monitor: Monitor,
    joining: Joining | None = None,
    chats: Ranking | None = None,
) -> list[AccountResult]:
    """One result for each account, the highest risk first. The chats' results go to `chats`."""
    rule = rule_for(monitor.model.signs, monitor.model.account_threshold)
    placed = enumerate(joining.watch(sourced) if joining else sourced)
    with AccountRanking(joining) as accounts:
        accounts.gather(scan_entries(placed, monitor, by_account=True), rule, chats)
        if joining and joining.account.problems:
            raise joining.account.problems[0]
        for notice in joining.account.notices if joining else ():
            warnings.warn(notice, stacklevel=3)
        return list(accounts)


def scan_accounts(
    *paths: str | os.PathLike[str],
    model: ChatModel | str | os.PathLike[str] | None = None,
    region: str = "US",
    people: People | None = None,
    rules: GivenRules = None,
    **options: Any,
) -> list[AccountResult]:
    """Scan chats as `scan` does, and rank their authors by the evidence across conversations.

    `people` is a people file, or a mapping of each person to their accounts. Each person then has
    one result. An account that is given to two people raises InputError, and one that is found in
    no file gives a warning.

    >>> [result.alert for result in scan_accounts("examples/chats.jsonl")][:3]
    [True, True, False]
    """
    reading = ReadingBeside(paths, ReadOptions(**options), people)
    joining = None if people is None else Joining(people, region, reading.options.timezone)
    return rank_accounts(
        reading.strictly_with_sources(), Monitor(model, region=region, rules=rules), joining
    )


def suggest_people(
    *paths: str | os.PathLike[str],
    model: ChatModel | str | os.PathLike[str] | None = None,
    region: str = "US",
    people: People | None = None,
    rules: GivenRules = None,
    **options: Any,
) -> list[Suggestion]:
    """Scan chats as `scan_accounts` does, and give the accounts that may be one person's."""
    reading = ReadingBeside(paths, ReadOptions(**options), people)
    joining = Joining(people, region, reading.options.timezone)
    with Ranking() as chats:
        rank_accounts(
            reading.strictly_with_sources(),
            Monitor(model, region=region, rules=rules),
            joining,
            chats,
        )
        return suggestions(joining, chats)
