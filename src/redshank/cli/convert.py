"""`redshank convert`: print what was read."""

from collections.abc import Callable
from dataclasses import asdict
from itertools import chain
from pathlib import Path
from typing import Any

import click

from redshank.cli.common import output_option, refuse_overwriting, results_stream
from redshank.cli.reading import finish, reading_options, with_progress
from redshank.output import json_line, printable
from redshank.readers import Reading, ReadOptions


def _line_maker() -> Callable[[dict[str, Any]], str]:
    """Gives what `json_line` does for a record with no floats, in a third of the time."""
    import msgspec

    encode, spaced = msgspec.json.Encoder().encode, msgspec.json.format

    def line_of(row: dict[str, Any]) -> str:
        try:
            text = spaced(encode(row), indent=0).decode()
        except UnicodeEncodeError:  # Half an emoji.
            return json_line(row)
        return f"{text if text.isprintable() else printable(text)}\n"

    return line_of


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
    messages, line_of = with_progress(reading), _line_maker()
    # When nothing can be read, an earlier output is not replaced by an empty one.
    if first := next(messages, None):
        with results_stream(output) as stream:
            for message, source in chain([first], messages):
                row = message.to_dict()
                if trace:
                    row["source"] = asdict(source) | {"place": message.source_place}
                stream.write(line_of(row))
    ctx.exit(finish(reading))
