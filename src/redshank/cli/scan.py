"""`redshank scan`: rank chats by their warning signs."""

import os
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING

import click

from redshank.cli.clustering import Cluster, cluster_options
from redshank.cli.common import (
    model_option,
    notice,
    refuse_overwriting,
    region_option,
    report_option,
    results_stream,
    rules_option,
)
from redshank.cli.endings import keep_past_exit
from redshank.cli.reading import finish, reading_options, with_progress
from redshank.cli.results import names_rows, rows_output_option, write_rows
from redshank.output import check_writable, json_line, private_file
from redshank.readers import ReadOptions
from redshank.readers.zones import zone_named
from redshank.records import Message, ScanResult, Source
from redshank.scanning.tracing import traced
from redshank.text import counted

if TYPE_CHECKING:
    from redshank.report.transcripts import Transcripts
    from redshank.scanning.people.joining import Joining


@click.command()
@click.option(
    "--by",
    type=click.Choice(["conversation", "account"]),
    default="conversation",
    show_default=True,
    help="Rank conversations, or accounts by their signs across conversations.",
)
@click.option(
    "--people",
    type=click.Path(path_type=Path, exists=True, dir_okay=False),
    metavar="FILE",
    help="A table of person,account. Each person's accounts then count as one.",
)
@click.option(
    "--suggest-people",
    type=click.Path(path_type=Path),
    metavar="FILE.csv",
    help="Also list the accounts that may be one person's, to confirm and give to --people.",
)
@click.option(
    "--jsonl", is_flag=True, help="Give one JSON result for each conversation or account."
)
@click.option("--all", "show_all", is_flag=True, help="List every one of them in the table.")
@rows_output_option
@report_option(help="Also write a self-contained page for a reviewer.")
@click.option("--full", is_flag=True, help="Put every chat's text in the report, not just alerts'.")
@click.option("--redact", is_flag=True, help="Replace names and contacts in the report.")
@click.option(
    "--pan12-authors",
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="Also list the authors named in alerts, as the PAN12 task asks.",
)
@click.option(
    "--pan12-lines",
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="Also list their marked lines: as XML if FILE ends in .xml, else as id, tab, line.",
)
@model_option
@rules_option
@region_option
@cluster_options
@reading_options
@click.pass_context
def scan(
    ctx: click.Context,
    paths: tuple[str, ...],
    read_options: ReadOptions,
    by: str,
    people: Path | None,
    suggest_people: Path | None,
    jsonl: bool,
    show_all: bool,
    output: Path | None,
    report: Path | None,
    full: bool,
    redact: bool,
    pan12_authors: Path | None,
    pan12_lines: Path | None,
    model: Path | None,
    rules: Path | None,
    region: str,
    cluster: Cluster | None,
) -> None:
    """Rank the chats in files, folders or - (standard input) by their warning signs.

    It reads chat apps' exports, SMS backups, tables, ConvoKit corpora, PAN12 XML and Message
    JSON Lines. The exit status is 0 when all input was processed, with or without alerts.

    Example: redshank scan exports/ --report report.html
    """
    # NumPy reads this as it loads. Its threads would spin between the few small products here.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if not cluster:
        from redshank.lang.identify import load_identifier

        # Nearly any input needs it, and the second core is idle while the rest loads.
        load_identifier()
    from redshank.accounts.rule import rule_for
    from redshank.report.transcripts import Transcripts
    from redshank.scanning.accounts import AccountRanking
    from redshank.scanning.people.table import ReadingBeside
    from redshank.scanning.ranking import Ranking

    if (full or redact) and report is None:
        raise click.UsageError("--full and --redact change the report. Add --report FILE.html.")
    outputs = output, report, suggest_people, pan12_authors, pan12_lines
    refuse_overwriting([*paths, *map(str, filter(None, (model, rules, people)))], *outputs)
    check_writable(*outputs)
    joining = None
    if people or suggest_people:
        from redshank.scanning.people.joining import Joining

        joining = Joining(people, region, read_options.timezone)
    reading = ReadingBeside(paths, read_options, people)
    messages = with_progress(reading)
    with ExitStack() as stack:
        ranking = stack.enter_context(Ranking())
        by_account = by == "account" or people is not None
        joined = joining if people else None
        accounts = stack.enter_context(AccountRanking(joined)) if by_account else None
        transcripts = stack.enter_context(Transcripts())
        if needs_text := bool(report or pan12_lines):
            reading.on_gap = transcripts.add_gap
            messages = _recording(messages, transcripts, read_options.timezone)
        if joining:
            messages = joining.watch(messages)
        if cluster:
            from redshank.chat.model import (
                open_folder,
                read_account_threshold,
                read_rules,
                read_signs,
            )
            from redshank.cluster.jobs import Scan, shared_path
            from redshank.contacts import check_region

            job = Scan(
                check_region(region), shared_path(model), by_account, read_rules(rules, model)
            )
            folder = open_folder(model)
            name, signs = f"{folder.name} {folder.version}", read_signs(model)
            if job.rules:
                name, signs = f"{name}, rules {job.rules.version}", job.rules.weighed(signs)
            rule = rule_for(signs, read_account_threshold(folder))
            run = stack.enter_context(cluster.running(job, output))
            reading.remote_parser = None if needs_text or joining else run
            entries = run.entries(reading, messages)
        else:
            from redshank.chat.monitor import Monitor
            from redshank.scanning.spilling import scan_entries

            monitor = keep_past_exit(Monitor(model, region=region, rules=rules))
            name, signs = monitor.model.name, monitor.model.signs
            name += f", rules {monitor.model.rules_version}" if rules else ""
            rule = rule_for(signs, monitor.model.account_threshold)
            entries = scan_entries(enumerate(messages), monitor, by_account=by_account)
        if accounts is None:
            ranking.extend(entries)
        else:
            needs_chats = by != "account" or needs_text or pan12_authors or suggest_people
            accounts.gather(entries, rule, ranking if needs_chats else None)
        # When nothing can be read, earlier results are not replaced by empty ones.
        if not reading.account.messages:
            ctx.exit(finish(reading))
        # The files come first, or a pipe closed by `| head` would take them with it.
        if pan12_authors or pan12_lines:
            _write_pan12(list(ranking), transcripts, pan12_authors, pan12_lines)
        closing = []
        if joining:
            reading.account.include(joining.account, len(reading.problems))
            reading.account.notices += joining.account.notices
        if joining and suggest_people:
            closing.append(_write_suggestions(joining, ranking, suggest_people))
        if report:
            from redshank.report.scan import write_report

            problems = [str(problem) for problem in reading.problems]
            with private_file(report) as page:
                write_report(
                    page,
                    ranking,
                    transcripts,
                    model=name,
                    signs=signs,
                    accounts=accounts,
                    joining=joined,
                    timezone=read_options.timezone,
                    problems=problems,
                    full=full,
                    redact=redact,
                )
            closing.append(f"Wrote the report to {report}.")
        if accounts and by != "account":
            alerts = sum(result.alert for result in accounts)
            closing.append(
                f"People and accounts with an alert: {alerts:,}. --by account lists them."
            )
            accounts = None
        if jsonl or names_rows(output):
            rows = (json_line(result.to_dict()) for result in accounts or ranking)
            of_accounts = "scan --people" if people else "scan --by account"
            write_rows(output, rows, of_accounts if accounts else "scan")
        else:
            from redshank.report.terminal.accounts import accounts_table
            from redshank.report.terminal.scan import scan_table

            if accounts:
                table = accounts_table(accounts, show_all=show_all)
            else:
                table = scan_table(lambda: ranking, signs, show_all=show_all)
            with results_stream(output) as stream:
                stream.writelines(table)
                stream.flush()
    status = finish(reading)
    for line in closing:
        notice(line)
    ctx.exit(status)


def _write_suggestions(joining: "Joining", results: Iterable[ScanResult], path: Path) -> str:
    from redshank.scanning.people.suggestions import suggestions, write_suggestions

    rows = suggestions(joining, results)
    with private_file(path) as stream:
        write_suggestions(stream, rows)
    return (
        f"Wrote {counted(sum(not row.confirmed for row in rows), 'suggestion')} to {path}. "
        'Put yes under "confirmed" in each row that is right, and give the file to --people.'
    )


def _write_pan12(
    results: list[ScanResult], transcripts: "Transcripts", authors: Path | None, lines: Path | None
) -> None:
    from redshank.corpora.papers import submission

    if authors:
        with private_file(authors) as stream:
            submission.write_authors(stream, results)
    if lines:
        with private_file(lines) as stream:
            xml = lines.suffix.lower() == ".xml"
            submission.write_lines(stream, results, transcripts.read, xml=xml)


def _recording(
    messages: Iterable[tuple[Message, Source]], transcripts: "Transcripts", timezone: str | None
) -> Iterator[tuple[Message, Source]]:
    zone = zone_named(timezone) if timezone else None
    for message, source in messages:
        transcripts.add(traced(message, source, zone))
        yield message, source
