"""What the commands that measure and train share: reading whole sets of labelled chats."""

from collections.abc import Sequence

import click

from redshank.cli.reading import finish, with_progress
from redshank.corpora.labelled import LabelledChat, labelled_chats
from redshank.errors import RedshankError
from redshank.readers import Reading, ReadOptions

json_option = click.option("--json", "as_json", is_flag=True, help="Give the figures as JSON.")


def read_chats(paths: Sequence[str], options: ReadOptions) -> list[LabelledChat]:
    """All of the chats or none: a result from only the readable part would be quietly wrong."""
    reading = Reading(paths, options)
    messages = [message for message, _ in with_progress(reading)]
    if finish(reading) or not messages:
        raise RedshankError("Nothing was done. Give chats that can all be read.")
    return labelled_chats(messages)
