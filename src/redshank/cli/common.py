"""What the subcommands share: notices, and where results go."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TextIO

import click

from redshank.errors import RedshankError
from redshank.output import printable, private_file

output_option = click.option(
    "--output",
    "-o",
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="Write the results to FILE as UTF-8, readable by you alone.",
)
model_option = click.option(
    "--model",
    type=click.Path(path_type=Path),
    metavar="DIR",
    help="A model folder.  [default: the built-in model]",
)
rules_option = click.option(
    "--rules",
    type=click.Path(path_type=Path),
    metavar="FILE.toml",
    help="Your own phrases, exemptions, addresses and weights.",
)
report_option = partial(
    click.option, "--report", type=click.Path(path_type=Path), metavar="FILE.html"
)
region_option = click.option(
    "--region",
    default="US",
    show_default=True,
    metavar="CC",
    help="The country of phone numbers that have no country code.",
)


def notice(text: str) -> None:
    """Print one line for people, on stderr."""
    click.echo(printable(text), err=True)


@contextmanager
def results_stream(output: Path | None) -> Iterator[TextIO]:
    if output is None:
        yield sys.stdout
    else:
        with private_file(output) as stream:
            yield stream


def refuse_overwriting(inputs: Sequence[str], *outputs: Path | None) -> None:
    """Refuse an output that would replace an input, which may be the only copy of evidence."""
    taken = {Path(path).resolve() for path in inputs if path != "-"}
    for output in filter(None, outputs):
        target = output.resolve()
        if target in taken:
            raise RedshankError(f"{output} is also an input or another output. Choose a new name.")
        if target.is_file() and taken.intersection(target.parents):
            raise RedshankError(f"{output} is in a folder being read. Choose a new name.")
        taken.add(target)
