"""`redshank reproduce`: run a paper's whole protocol on your copy of its corpora."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import click

from redshank.cli.common import notice, output_option, refuse_overwriting, results_stream
from redshank.extras import require_extra
from redshank.output import json_line
from redshank.reproduce.tables import Report

_FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)
_COUNT = click.IntRange(min=1)
_SHARED = [
    click.option("--pan12", required=True, type=_FOLDER, metavar="DIR", help="PAN12, unpacked."),
    click.option(
        "--chatcoder", type=_FOLDER, metavar="DIR", help="ChatCoder2, unpacked. Only vogt reads it."
    ),
    click.option("--epochs", type=_COUNT, metavar="N", help="Train for at most N."),
    click.option("--learning-rate", type=float, metavar="RATE", help="[default: the method's]"),
    click.option("--batch-size", type=_COUNT, metavar="N", help="[default: the method's]"),
    click.option(
        "--seed", type=click.IntRange(0, 2**31), default=0, metavar="N", show_default=True
    ),
    click.option(
        "--device", type=click.Choice(["cpu", "cuda"]), help="[default: cuda if there is one]"
    ),
    click.option(
        "--checkpoints",
        type=click.Path(file_okay=False, path_type=Path),
        metavar="DIR",
        help="Keep each network's progress in DIR, so that the same command takes it up again.",
    ),
    click.option("--json", "as_json", is_flag=True, help="Give the tables as JSON."),
    output_option,
]


def _shared_options(command: Callable[..., None]) -> Callable[..., None]:
    for option in reversed(_SHARED):
        command = option(command)
    return command


@click.group()
def reproduce() -> None:
    """Run a paper's whole protocol, and print its tables beside ours."""


@reproduce.command()
@_shared_options
@click.option(
    "--encoder",
    "encoders",
    multiple=True,
    metavar="NAME_OR_FOLDER",
    help="Can be repeated.  [default: BERT-large, BERT-base and MobileBERT]",
)
@click.option(
    "--seeds", type=_COUNT, default=3, metavar="N", show_default=True, help="Runs of each."
)
@click.option("--window", type=_COUNT, metavar="N", help="Messages read.  [default: 50]")
@click.option("--skepticism", type=click.IntRange(1, 10), metavar="N", help="[default: 5]")
def vogt(
    pan12: Path,
    chatcoder: Path | None,
    encoders: Sequence[str],
    seeds: int,
    checkpoints: Path | None,
    as_json: bool,
    output: Path | None,
    **choices: Any,
) -> None:
    """Vogt, Leser and Akbik (2021): early warnings on PANC, and prefixes on VTPAN.

    It fine-tunes 18 transformers, so it needs a GPU. Without --chatcoder, PANC is skipped.

    Example: redshank reproduce vogt --pan12 pan12 --chatcoder chatcoder2
    """
    require_extra("train", "Training")
    from redshank.reproduce.vogt import reproduce_vogt
    from redshank.train.chat import ChatOptions

    options = ChatOptions(method="window", **choices)
    refuse_overwriting([str(path) for path in (pan12, chatcoder) if path], output)
    # Opened first, so that a bad name is found before the hours of work.
    with results_stream(output) as stream:
        report = reproduce_vogt(
            pan12,
            chatcoder,
            options,
            encoders=encoders,
            seeds=seeds,
            checkpoints=checkpoints,
            say=notice,
        )
        stream.write(_shown(report, as_json))


@reproduce.command()
@_shared_options
@click.option(
    "--line-labels",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    metavar="FILE",
    help="Labelled lines of the training split: a conversation id, a tab and a line number.",
)
@click.option("--folds", type=click.IntRange(min=2), default=5, metavar="N", show_default=True)
def preuss(
    pan12: Path,
    chatcoder: Path | None,
    line_labels: Path | None,
    folds: int,
    checkpoints: Path | None,
    as_json: bool,
    output: Path | None,
    **choices: Any,
) -> None:
    """Preuß et al. (2021): conversations, then authors, then lines, on PAN12.

    Without --line-labels, the two supervised line methods are skipped.

    Example: redshank reproduce preuss --pan12 pan12
    """
    require_extra("train", "Training")
    from redshank.reproduce.preuss import reproduce_preuss
    from redshank.train.chat import ChatOptions

    options = ChatOptions(method="cnn", **choices)
    refuse_overwriting([str(path) for path in (pan12, chatcoder, line_labels) if path], output)
    if chatcoder:
        notice("note: this paper does not use ChatCoder2.")
    with results_stream(output) as stream:
        report = reproduce_preuss(
            pan12, line_labels, options, folds=folds, checkpoints=checkpoints, say=notice
        )
        stream.write(_shown(report, as_json))


def _shown(report: Report, as_json: bool) -> str:
    return json_line(report.to_dict()) if as_json else report.text()
