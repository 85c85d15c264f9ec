"""The HTML report of a scan."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from importlib.metadata import version
from typing import Any, TextIO

from redshank.accounts.results import AccountResult
from redshank.chat.evidence.policy import ALERT_RISK
from redshank.chat.model import read_signs
from redshank.chat.signs.definitions import Sign, descriptions, why_urgent
from redshank.records import ScanResult, by_priority
from redshank.report.html.cast import Cast, with_listed_names
from redshank.report.html.chats import Chat
from redshank.report.html.origins import Tracing
from redshank.report.html.page import write_page
from redshank.report.html.timelines import timelines
from redshank.report.html.wording import Verbatim
from redshank.report.redact.pseudonyms import Pseudonyms
from redshank.report.transcripts import Transcripts
from redshank.scanning.people.joining import Joining
from redshank.scanning.ranking import Ranking

_SCRIPTS = ("chart", "origins", "messages", "detail", "list")
_ACCOUNT_SCRIPTS = ("accounts", "timeline", "pairs")


def write_report(
    stream: TextIO,
    results: Sequence[ScanResult] | Ranking,
    transcripts: Transcripts,
    *,
    model: str,
    signs: Sequence[Sign] | None = None,
    accounts: Iterable[AccountResult] | None = None,
    joining: Joining | None = None,
    timezone: str | None = None,
    problems: Sequence[str] = (),
    full: bool = False,
    redact: bool = False,
) -> None:
    """Write a scan's report as one self-contained page.

    Args:
        stream: Where the HTML goes.
        results: Each conversation's result, in any order.
        transcripts: Open, and given every scanned message.
        model: The model's name, to show.
        signs: The model's `signs`, to describe. The default is the built-in ones.
        accounts: The accounts in order, in a list or a ranking, if the page should lead with them.
        joining: What joined those accounts into people, if anything did.
        timezone: The zone in which to show times. The default, and a redacted page's, is UTC.
        problems: The messages about unreadable input.
        full: Hold the text and contact values of all conversations, not only the alerted ones.
        redact: Put pseudonyms in place of names, places, contacts, ids and file names.
    """
    signs = read_signs() if signs is None else signs
    ranked = results if isinstance(results, Ranking) else sorted(results, key=by_priority)
    wording = Verbatim()
    cited = {line.conversation for one in accounts or () if one.alert for line in one.evidence}
    pairs = timelines(ranked, transcripts, () if accounts is None else accounts, joining)
    cited.update(chat for each in pairs if each.is_cited for chat in each.pair.conversations)

    def has_text(result: ScanResult) -> bool:
        return full or result.alert or result.conversation in cited

    if redact:  # A name found in any conversation is replaced in all, so all are held.
        ranked = list(ranked)
        with_text = {result.conversation for result in ranked if has_text(result)}
        wording = Pseudonyms(with_listed_names(ranked, joining), transcripts, with_text)
    cast = Cast(wording, joining, redact=redact)
    tracing = Tracing(wording, timezone, redact=redact)
    totals = dict.fromkeys(("Conversations", "Messages", "Alerts", "Urgent", "Not assessed"), 0)
    for result in ranked:
        counts = (1, result.messages, result.alert, result.urgent, not result.assessed)
        for name, count in zip(totals, counts, strict=True):
            totals[name] += count

    if accounts is not None:
        names = {"Alerts": "Chat alerts", "Urgent": "Urgent chats"}
        of_chats = {names.get(name, name): n for name, n in totals.items() if name != "Messages"}
        totals = _account_totals(accounts) | of_chats

    class Chats:
        def __iter__(self) -> Iterator[Chat]:
            return (Chat(each, transcripts, cast, tracing, has_text(each)) for each in ranked)

    notes = joining.account.notices if joining else []

    write_page(
        stream,
        "scan.html",
        styles=["scan.css", "scan-report.css"],
        scripts=[
            f"scan-{name}.js" for name in _SCRIPTS + _ACCOUNT_SCRIPTS * (accounts is not None)
        ],
        accounts=None if accounts is None else (_account(one, cast) for one in accounts),
        pairs=pairs,
        cast=cast,
        chats=Chats(),
        settings={"signs": descriptions(signs), "urgent": why_urgent(signs), "alert": ALERT_RISK},
        totals=totals,
        model=model,
        version=version("redshank"),
        note_count=len(notes),
        notes=() if redact else notes,
        problem_count=len(problems),
        # They name files and places that were never read, so no pseudonym could be found for them.
        problems=() if redact else problems,
        full=full,
        redact=redact,
    )


def _account_totals(accounts: Iterable[AccountResult]) -> dict[str, int]:
    alerts = Counter(one.alert for one in accounts)
    return {"Accounts": alerts.total(), "Account alerts": alerts[True]}


def _account(result: AccountResult, cast: Cast) -> dict[str, Any]:
    """One account as the page's scripts read it. Its evidence names conversations by their `id`."""
    wording, values = cast.wording, result.to_dict()
    name, key = wording.person(result.account, result.name)
    return values | {
        "accounts": [None if cast.is_redacted else one for one in values.get("accounts", ())],
        "pair_alerts": [wording.person(one, None)[0] for one in values.get("pair_alerts", ())],
        "account": key,
        "name": name,
        "evidence": [
            [wording.conversation(one.conversation), one.line, one.sign, one.relayed]
            for one in result.evidence
        ],
        "chat_alerts": list(map(wording.conversation, result.chat_alerts)),
    }
