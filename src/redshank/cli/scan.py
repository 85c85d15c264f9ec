"""`redshank scan`: rank chats by their warning signs."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

import click

from redshank.cli.common import (
    model_option,
    notice,
    output_option,
    refuse_overwriting,
    region_option,
    results_stream,
)
from redshank.cli.reading import finish, reading_options, with_progress
from redshank.output import json_line, private_file
from redshank.readers import Reading, ReadOptions
from redshank.records import Message, Source

if TYPE_CHECKING:
    from redshank.report.transcripts import Transcripts


@click.command()
@click.option("--jsonl", is_flag=True, help="Give one JSON result for each conversation.")
@click.option("--all", "show_all", is_flag=True, help="List every conversation in the table.")
@output_option
@click.option(
    "--report",
    type=click.Path(path_type=Path),
    metavar="FILE.html",
    help="Also write a self-contained page for a reviewer.",
)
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
@region_option
@reading_options
@click.pass_context
def scan(
    ctx: click.Context,
    paths: tuple[str, ...],
    read_options: ReadOptions,
    jsonl: bool,
    show_all: bool,
    output: Path | None,
    report: Path | None,
    full: bool,
    redact: bool,
    pan12_authors: Path | None,
    pan12_lines: Path | None,
    model: Path | None,
    region: str,
) -> None:
    """Rank the chats in files, folders or - (standard input) by their warning signs.

    It reads chat apps' exports, SMS backups, tables, ConvoKit corpora, PAN12 XML and Message
    JSON Lines. The exit status is 0 when all input was processed, with or without alerts.

    Example: redshank scan exports/ --report report.html
    """
    from redshank.chat.monitor import Monitor
    from redshank.chat.scanning import scan_messages
    from redshank.corpora import submission
    from redshank.report.transcripts import Transcripts

    if (full or redact) and report is None:
        raise click.UsageError("--full and --redact change the report. Add --report FILE.html.")
    refuse_overwriting(paths, output, report, pan12_authors, pan12_lines)
    monitor = Monitor(model, region=region)
    reading = Reading(paths, read_options)
    messages = with_progress(reading)
    if report or pan12_lines:
        transcripts = ctx.with_resource(Transcripts())
        reading.on_gap = transcripts.add_gap
        messages = _recording(messages, transcripts)
    # When nothing can be read, earlier results are not replaced by empty ones.
    if (first := next(messages, None)) is None:
        ctx.exit(finish(reading))
    messages = chain([first], messages)
    with ExitStack() as report_files:
        # Opened before the long work, so that a mistyped folder is found at once.
        page, authors, lines = (
            report_files.enter_context(private_file(path)) if path else None
            for path in (report, pan12_authors, pan12_lines)
        )
        with results_stream(output) as stream:
            results = scan_messages(messages, monitor)
            if authors:
                submission.write_authors(authors, results)
            if lines and pan12_lines:
                xml = pan12_lines.suffix.lower() == ".xml"
                submission.write_lines(lines, results, transcripts.read, xml=xml)
            if page:
                from redshank.report.scan import write_report

                problems = [str(problem) for problem in reading.problems]
                name = monitor.model.name
                write_report(
                    page,
                    results,
                    transcripts,
                    model=name,
                    problems=problems,
                    full=full,
                    redact=redact,
                )
            # Finished first, or a pipe closed by `| head` would take the files with it.
            report_files.close()
            if jsonl:
                stream.writelines(json_line(result.to_dict()) for result in results)
            else:
                from redshank.report.table import scan_table

                stream.write(scan_table(results, show_all=show_all))
            stream.flush()
    status = finish(reading)
    if report:
        notice(f"Wrote the report to {report}.")
    ctx.exit(status)


def _recording(
    messages: Iterable[tuple[Message, Source]], transcripts: "Transcripts"
) -> Iterator[tuple[Message, Source]]:
    for message, source in messages:
        transcripts.add(message)
        yield message, source
