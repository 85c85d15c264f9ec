"""`redshank evaluate`: measure a model, or a way of training one, against labels."""

from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import asdict
from pathlib import Path

import click

from redshank.cli.common import (
    model_option,
    notice,
    output_option,
    refuse_overwriting,
    report_option,
    results_stream,
)
from redshank.cli.evaluate_entities import entities
from redshank.cli.evaluate_training import training
from redshank.cli.labelled import caution, ignore_option, json_option, read_chats
from redshank.cli.reading import reading_options
from redshank.output import json_line, private_file
from redshank.readers import ReadOptions


@click.group()
def evaluate() -> None:
    """Measure a model against labelled data."""


@evaluate.command()
@model_option
@json_option
@output_option
@report_option(help="Also write a self-contained page, with plots.")
@ignore_option
@click.option(
    "--train",
    multiple=True,
    metavar="PATH",
    help="The training chats, to name what is also in the test.  [default: the model's record]",
)
@click.option(
    "--speed-on",
    multiple=True,
    metavar="PATH",
    help="Measure speed on these whole chats, where the test chats are segments.",
)
@click.option(
    "--resamples",
    type=click.IntRange(0, 100_000),
    default=1_000,
    show_default=True,
    metavar="N",
    help="For the intervals. 0 leaves them out.",
)
@click.option(
    "--seed", type=click.IntRange(min=0), default=0, metavar="N", help="For the intervals."
)
@reading_options
def chat(
    paths: Sequence[str],
    read_options: ReadOptions,
    model: Path | None,
    as_json: bool,
    output: Path | None,
    report: Path | None,
    ignore_labels: Sequence[str],
    train: Sequence[str],
    speed_on: Sequence[str],
    resamples: int,
    seed: int,
) -> None:
    """Measure a chat model on the labelled chats in PATH: conversations, authors and lines.

    Example: redshank evaluate chat test.jsonl --model my-model --report test.html
    """
    from redshank.chat.model import ChatModel, open_folder
    from redshank.corpora.seen import Overlap, Seen
    from redshank.evaluate.chat import check_labels, evaluate_chat
    from redshank.report.html.evaluation import write_evaluation
    from redshank.report.terminal.evaluation import evaluation_text

    refuse_overwriting(
        [*paths, *train, *speed_on, *([str(model)] if model else [])], output, report
    )
    folder, loaded = open_folder(model), ChatModel.load(model)
    chats = read_chats(paths, read_options)
    check_labels(chats, ignore_labels)
    timed = read_chats(speed_on, read_options) if speed_on else None
    records = Seen.in_folder(folder), Seen.of(read_chats(train, read_options)) if train else None
    overlaps = [seen.overlap([*chats, *(timed or ())]) for seen in records if seen]
    # Both are opened before the long work, so that a mistyped folder is found at once.
    with results_stream(output) as stream:
        with private_file(report) if report else nullcontext() as page:
            evaluation = evaluate_chat(chats, loaded, ignore_labels=ignore_labels, speed_on=timed)
            result = {"method": folder.kind, **evaluation.to_dict(resamples, seed)}
            result["overlap"] = asdict(Overlap.of(overlaps)) if overlaps else None
            if page:
                write_evaluation(page, result)
        stream.write(json_line(result) if as_json else evaluation_text(result))
        stream.flush()
    caution(result["notes"], result["overlap"])
    if report:
        notice(f"Wrote the report to {report}.")


evaluate.add_command(entities)
evaluate.add_command(training)
