"""`redshank convert`: print what was read."""

from collections.abc import Callable
from dataclasses import asdict
from itertools import chain
from operator import attrgetter
from pathlib import Path
from typing import Any

import click

from redshank.cli.common import output_option, refuse_overwriting, results_stream
from redshank.cli.reading import finish, reading_options, with_progress
from redshank.output import json_line, printable
from redshank.readers import Reading, ReadOptions
from redshank.records import CONTENT, Message


def _line_maker() -> Callable[[Message, dict[str, Any] | None], str]:
    """Gives the `json_line` of a message and any source, in a quarter of the time."""
    import msgspec

    names = [(name, Any, None) for name in (*CONTENT, "source")]
    row = msgspec.defstruct("Row", names, omit_defaults=True)
    content, encode = attrgetter(*CONTENT), msgspec.json.Encoder().encode

    def line_of(message: Message, source: dict[str, Any] | None) -> str:
        try:
            text = msgspec.json.format(encode(row(*content(message), source)), indent=0).decode()
        except UnicodeEncodeError:  # Half an emoji.
            return json_line(message.to_dict() | ({"source": source} if source else {}))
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
                place = asdict(source) | {"place": message.source_place} if trace else None
                stream.write(line_of(message, place))
    ctx.exit(finish(reading))
