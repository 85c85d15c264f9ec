"""What the commands that measure and train share: options, reading and cautions."""

from collections.abc import Mapping, Sequence

import click

from redshank.cli.common import notice
from redshank.cli.reading import finish, with_progress
from redshank.corpora.labelled import LabelledChat, labelled_chats
from redshank.errors import RedshankError
from redshank.readers import Reading, ReadOptions

json_option = click.option("--json", "as_json", is_flag=True, help="Give the figures as JSON.")
ignore_option = click.option(
    "--ignore-label",
    "ignore_labels",
    multiple=True,
    metavar="NAME",
    help='A line label that means "none", such as non-strategic. Can be repeated.',
)


def read_chats(paths: Sequence[str], options: ReadOptions) -> list[LabelledChat]:
    """Read all of the chats or fail: a result from only a part would be quietly wrong."""
    reading = Reading(paths, options)
    messages = [message for message, _ in with_progress(reading)]
    if finish(reading) or not messages:
        raise RedshankError("Nothing was done. Give chats that can all be read.")
    return labelled_chats(messages)


def caution(notes: Sequence[str], overlap: Mapping[str, Sequence[str]] | None) -> None:
    from redshank.report.terminal.evaluation import overlap_warnings

    for note in notes:
        notice(f"note: {note}")
    for warning in overlap_warnings(overlap):
        notice(f"warning: {warning}")
