"""`redshank compare`: two chat models on your traffic, or encoders on your labelled data."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import click

from redshank.cli.common import (
    notice,
    output_option,
    refuse_overwriting,
    region_option,
    results_stream,
)
from redshank.cli.entity_data import read_texts
from redshank.cli.reading import finish, reading_options, with_progress
from redshank.cli.train import tagger_options
from redshank.corpora.annotations.merging import Merge
from redshank.output import check_writable, json_line, private_file
from redshank.readers import Reading, ReadOptions
from redshank.report.html.comparison import comparison_text, write_comparison


@click.group()
def compare() -> None:
    """Compare two chat models or rule files, or encoders for entities."""


_path_option = partial(click.option, type=click.Path(path_type=Path))


@compare.command()
@_path_option("--old-model", metavar="DIR", help="The model in use.  [default: the built-in one]")
@_path_option("--old-rules", metavar="FILE.toml", help="The rules in use.  [default: none]")
@_path_option("--new-model", metavar="DIR", help="The model to try.  [default: the built-in one]")
@_path_option("--new-rules", metavar="FILE.toml", help="The rules to try.  [default: none]")
@click.option("--all", "show_all", is_flag=True, help="List every change, with all its lines.")
@click.option("--json", "as_json", is_flag=True, help="Give the figures and changes as JSON.")
@output_option
@region_option
@reading_options
@click.pass_context
def chat(
    ctx: click.Context,
    paths: Sequence[str],
    read_options: ReadOptions,
    old_model: Path | None,
    old_rules: Path | None,
    new_model: Path | None,
    new_rules: Path | None,
    show_all: bool,
    as_json: bool,
    output: Path | None,
    region: str,
) -> None:
    """Run two models or rule files on the chats in PATH, before you switch.

    It shows the alerts gained and lost, with their lines, and the change in reviewers' load.

    Example: redshank compare chat last-week.jsonl --new-model my-signs --new-rules rules.toml
    """
    from redshank.chat.monitor import Monitor
    from redshank.evaluate.switching import compare_monitors
    from redshank.report.terminal.switching import switching_text

    if (old_model, old_rules) == (new_model, new_rules):
        raise click.UsageError("Both sides are the same. Give another --new-model or --new-rules.")
    given = filter(None, (old_model, old_rules, new_model, new_rules))
    refuse_overwriting([*paths, *map(str, given)], output)
    check_writable(output)
    old = Monitor(old_model, region=region, rules=old_rules)
    new = Monitor(new_model, region=region, rules=new_rules)
    reading = Reading(paths, read_options)
    found = compare_monitors((message for message, _ in with_progress(reading)), old, new)
    if reading.account.messages:
        with results_stream(output) as stream:
            stream.write(json_line(found) if as_json else switching_text(found, show_all=show_all))
    ctx.exit(finish(reading))


@compare.command()
@click.argument("path", metavar="DATA")
@click.option(
    "--encoder",
    "encoders",
    multiple=True,
    required=True,
    metavar="NAME_OR_FOLDER",
    help="A Hugging Face encoder. Give it once for each.",
)
@click.option("--test", metavar="FILE", help="Texts for the best encoder.  [default: 15% of DATA]")
@click.option("--folds", type=click.IntRange(min=2), default=10, metavar="K", show_default=True)
@click.option(
    "--curve-points",
    type=click.IntRange(0, 12),
    default=5,
    metavar="N",
    show_default=True,
    help="Sizes of training set in the learning curves. 0 leaves them out.",
)
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    default="redshank-comparison",
    metavar="DIR",
    show_default=True,
    help="Where progress and the best encoder's tagger are kept.",
)
@click.option(
    "--report",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="FILE",
    help="The page of tables and curves.  [default: comparison.html in --out]",
)
@click.option("--json", "as_json", is_flag=True, help="Give the figures as JSON.")
@output_option
@tagger_options
def entities(
    path: str,
    encoders: Sequence[str],
    test: str | None,
    folds: int,
    curve_points: int,
    out: Path,
    report: Path | None,
    as_json: bool,
    output: Path | None,
    offsets: str,
    merge: Merge,
    **choices: Any,
) -> None:
    """Cross-validate taggers on the labelled texts in DATA, then train and test the best.

    If it is interrupted, the same command takes it up again.

    Example: redshank compare entities posts.jsonl --encoder roberta-base --encoder bert-base-cased
    """
    report = report or out / "comparison.html"
    refuse_overwriting([path, *filter(None, [test])], report, output)
    texts, held = read_texts([path, test], offsets, merge)
    from redshank.train.entities.compare import TAGGER, compare_entities
    from redshank.train.entities.options import EntityOptions

    options = EntityOptions(**choices)
    out.mkdir(parents=True, exist_ok=True)
    check_writable(report, output)
    result = compare_entities(
        texts, encoders, out, options, test=held, k=folds, curve_points=curve_points, say=notice
    )
    with results_stream(output) as stream:
        stream.write(json_line(result) if as_json else comparison_text(result))
    with private_file(report) as stream:
        write_comparison(stream, result)
    notice(f"Wrote {report}, and the tagger from {result['best']} to {out / TAGGER}.")
