"""Scans recorded chats: replays them through a monitor, and keeps what it finds on the way."""

import os
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from redshank.accounts.results import AccountResult
from redshank.accounts.rule import rule_for
from redshank.chat.model import ChatModel
from redshank.chat.monitor import Monitor
from redshank.readers import Reading, ReadOptions
from redshank.records import Message, ScanResult, Source, by_priority
from redshank.scanning.accounts import AccountRanking
from redshank.scanning.findings import Findings, placed_steps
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
    **options: Any,
) -> list[ScanResult]:
    """Scan the chats in files and folders, and rank them by risk.

    Raises InputError if any input cannot be read.

    Args:
        paths: Files, folders and archives.
        model: A model folder or a loaded model, by default the built-in one.
        region: The country in which to read phone numbers that have no country code.
        options: The fields of ReadOptions, such as `date_order="dmy"`.

    >>> [result.alert for result in scan("examples/chats.jsonl")]
    [True, True, False, False, False]
    """
    reading = Reading(paths, ReadOptions(**options))
    return scan_messages(reading.strictly_with_sources(), Monitor(model, region=region))


def rank_accounts(
    sourced: Iterable[tuple[Message, Source]], monitor: Monitor
) -> list[AccountResult]:
    """One result for each account, the highest risk first."""
    rule = rule_for(monitor.model.signs, monitor.model.account_threshold)
    with AccountRanking() as accounts:
        accounts.gather(scan_entries(enumerate(sourced), monitor, by_account=True), rule)
        return list(accounts)


def scan_accounts(
    *paths: str | os.PathLike[str],
    model: ChatModel | str | os.PathLike[str] | None = None,
    region: str = "US",
    **options: Any,
) -> list[AccountResult]:
    """Scan chats as `scan` does, and rank their authors by the evidence across conversations.

    >>> [result.alert for result in scan_accounts("examples/chats.jsonl")][:3]
    [True, True, False]
    """
    reading = Reading(paths, ReadOptions(**options))
    return rank_accounts(reading.strictly_with_sources(), Monitor(model, region=region))
