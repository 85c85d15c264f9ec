"""`redshank convert`: print what was read."""

from dataclasses import asdict
from itertools import chain
from pathlib import Path

import click

from redshank.cli.common import output_option, refuse_overwriting, results_stream
from redshank.cli.reading import finish, reading_options, with_progress
from redshank.output import json_line
from redshank.readers import Reading, ReadOptions


@click.command()
@reading_options
@click.option("--trace", is_flag=True, help="Give each message's file, SHA-256 and place in it.")
@output_option
@click.pass_context
def convert(
    ctx: click.Context,
    paths: tuple[str, ...],
    read_options: ReadOptions,
    trace: bool,
    output: Path | None,
) -> None:
    """Print the chats in files, folders or - (standard input) as Message JSON Lines.

    It shows just what `scan` reads: chat apps' exports, phone extractions, tables, ConvoKit
    corpora, PAN12 XML and Message JSON Lines. Formats are recognised by content.

    Example: redshank convert "WhatsApp Chat with Bea.zip" --output chat.jsonl
    """
    refuse_overwriting(paths, output)
    reading = Reading(paths, read_options)
    messages = with_progress(reading)
    # When nothing can be read, an earlier output is not replaced by an empty one.
    if first := next(messages, None):
        with results_stream(output) as stream:
            for message, source in chain([first], messages):
                row = message.to_dict()
                if trace:
                    row["source"] = asdict(source) | {"place": message.source_place}
                stream.write(json_line(row))
    ctx.exit(finish(reading))
