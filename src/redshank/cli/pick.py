"""`redshank pick`: choose the lines that are most worth labelling."""

import csv
from collections.abc import Sequence
from pathlib import Path

import click

from redshank.cli.common import model_option, notice, refuse_overwriting, results_stream
from redshank.cli.reading import finish, reading_options, with_progress
from redshank.errors import RedshankError
from redshank.output import check_writable, json_line
from redshank.readers import Reading, ReadOptions
from redshank.text import counted

_COLUMNS = ("text", "line_labels", "in_doubt", "marked_now", "conversation", "line")
_SEPARATORS = {".csv": ",", ".tsv": "\t"}


@click.command()
@click.option("--count", type=click.IntRange(1, 5_000), default=50, show_default=True, metavar="N")
@click.option(
    "--sign",
    "chosen",
    multiple=True,
    metavar="SIGN",
    help="Pick for this sign. Can be repeated.  [default: the model's taught signs, or else all]",
)
@click.option(
    "--skip", multiple=True, metavar="FILE", help="Lines that you have labelled. Can be repeated."
)
@click.option(
    "--output",
    "-o",
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="A new .csv, .tsv or .jsonl file, readable by you alone.  [default: print JSON Lines]",
)
@model_option
@reading_options
@click.pass_context
def pick(
    ctx: click.Context,
    paths: Sequence[str],
    read_options: ReadOptions,
    count: int,
    chosen: Sequence[str],
    skip: Sequence[str],
    output: Path | None,
    model: Path | None,
) -> None:
    """Pick the varied and doubtful lines from the chats in PATH, for a person to label.

    Fill in `line_labels` with each line's signs, or [] for none, and give the file to
    `redshank train signs`.

    Example: redshank pick last-week.jsonl --model my-signs --output to-label.csv
    """
    from redshank.chat.model import ChatModel
    from redshank.evaluate.picking import pick_lines
    from redshank.links.rows import spreadsheet_cell
    from redshank.readers.labelled_lines import LineReading

    refuse_overwriting([*paths, *skip], output)
    if output and output.is_file():
        raise RedshankError(f"{output} exists, and may hold your labels. Choose a new name.")
    if output and output.suffix.lower() in (".xlsx", ".parquet", ".gz"):
        raise RedshankError(f"Cannot write {output.suffix} here. Name a .csv or .jsonl file.")
    check_writable(output)
    known = [line.text for line in LineReading(skip).strictly()]
    scorer = ChatModel.load(model).scorer
    learned = [s.name for s in scorer.signs if s.source.output or s.source.taught]
    if unknown := [name for name in chosen if name not in learned]:
        raise RedshankError(
            f'The model has learned no sign "{unknown[0]}". Choose from {", ".join(learned)}, '
            "or teach it first with `redshank train signs`."
        )
    signs = chosen or [sign.name for sign in scorer.signs if sign.source.taught] or learned
    reading = Reading(paths, read_options)
    picks = pick_lines((each for each, _ in with_progress(reading)), scorer, count, signs, known)
    if not reading.account.messages:
        ctx.exit(finish(reading))
    rows = [
        (p.message.text, None, p.sign, p.is_marked, p.message.conversation, p.line) for p in picks
    ]
    with results_stream(output) as stream:
        if separator := output and _SEPARATORS.get(output.suffix.lower()):
            stream.write("\ufeff")  # Or Excel would not read it as UTF-8.
            table = [_COLUMNS, *((text.replace("\n", ". "), *rest) for text, *rest in rows)]
            csv.writer(stream, delimiter=separator).writerows(
                map(spreadsheet_cell, row) for row in table
            )
        else:
            stream.writelines(json_line(dict(zip(_COLUMNS, row, strict=True))) for row in rows)
    status = finish(reading)
    fewer = ", as no others are in doubt" if len(picks) < count else ""
    notice(
        f"Picked {counted(len(picks), 'line')}{fewer}. Fill in line_labels, with [] for no sign."
    )
    ctx.exit(status)
