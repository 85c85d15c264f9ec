"""`redshank evaluate`: measure a model, or a way of training one, against labels."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from redshank.cli.common import notice, output_option, refuse_overwriting, results_stream
from redshank.cli.labelled import json_option, read_chats
from redshank.cli.reading import reading_options
from redshank.corpora.labelled import LabelledChat
from redshank.output import json_line
from redshank.readers import ReadOptions

if TYPE_CHECKING:
    from redshank.corpora.seen import Seen

ignore_option = click.option(
    "--ignore-label",
    "ignore_labels",
    multiple=True,
    metavar="NAME",
    help='A line label that means "none", such as non-strategic. Can be repeated.',
)


@click.group()
def evaluate() -> None:
    """Measure a model against labelled data."""


@evaluate.command()
@click.option(
    "--model",
    type=click.Path(path_type=Path),
    metavar="DIR",
    help="A model folder.  [default: the built-in model]",
)
@json_option
@output_option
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
    ignore_labels: Sequence[str],
    train: Sequence[str],
    speed_on: Sequence[str],
    resamples: int,
    seed: int,
) -> None:
    """Measure a chat model on the labelled chats in PATH: conversations, authors and lines.

    Example: redshank evaluate chat test.jsonl --model my-model --report test.html
    """
    from redshank.chat.model import KIND, METHODS, ChatModel
    from redshank.corpora.seen import Seen
    from redshank.evaluate.chat import check_labels, evaluate_chat
    from redshank.models.folder import ModelFolder
    from redshank.report.evaluation_table import evaluation_text

    refuse_overwriting([*paths, *train, *speed_on], output)
    loaded = ChatModel.load(model)
    chats = read_chats(paths, read_options)
    check_labels(chats, ignore_labels)
    timed = read_chats(speed_on, read_options) if speed_on else None
    records = [
        Seen.of(read_chats(train, read_options)) if train else None,
        Seen.in_folder(ModelFolder.open(model, KIND, *METHODS)) if model else None,
    ]
    overlap = _overlap([seen for seen in records if seen], [*chats, *(timed or ())])
    with results_stream(output) as stream:
        evaluation = evaluate_chat(chats, loaded, ignore_labels=ignore_labels, speed_on=timed)
        result = {**evaluation.to_dict(resamples, seed), "overlap": overlap}
        stream.write(json_line(result) if as_json else evaluation_text(result))
    _caution(result)


def _overlap(records: Sequence["Seen"], chats: Sequence[LabelledChat]) -> dict[str, Any] | None:
    found = [asdict(seen.overlap(chats)) for seen in records]
    if not found:
        return None
    return {kind: sorted({key for each in found for key in each[kind]}) for kind in found[0]}


def _caution(result: dict[str, Any]) -> None:
    from redshank.report.evaluation_table import overlap_warnings

    for note in result["notes"]:
        notice(f"note: {note}")
    for warning in overlap_warnings(result["overlap"]):
        notice(f"warning: {warning}")
