"""What the commands that read labelled text share: options, and reading with notes."""

from collections.abc import Sequence
from pathlib import Path

import click
from click.core import ParameterSource

from redshank.cli.common import notice
from redshank.contacts.tagging.kinds import ADDITIONS
from redshank.corpora.annotations.merging import PAPER, Merge, combined
from redshank.corpora.annotations.offsets import UNITS
from redshank.corpora.entities import LabelledText, read_together
from redshank.output import printable


def _merge(_: click.Context, __: click.Parameter, rules: Sequence[str]) -> Merge:
    preset: Merge = {}
    merge: dict[str, str] = {}
    for rule in rules:
        old, equals, new = map(str.strip, rule.partition("="))
        if rule.lower() == "paper":
            preset = PAPER
        elif old and equals:
            merge[old] = new
        else:
            raise click.BadParameter('write it as OLD=NEW, such as Venmo=Payment, or as "paper"')
    try:
        return combined(preset, merge)
    except ValueError as error:
        raise click.BadParameter(printable(str(error))) from None


offsets_option = click.option(
    "--offsets",
    type=click.Choice(UNITS, case_sensitive=False),
    default=UNITS[0],
    show_default=True,
    help="What the offsets in Doccano's layouts count.",
)
merge_option = click.option(
    "--merge",
    multiple=True,
    metavar="OLD=NEW",
    callback=_merge,
    help='Rename a label. OLD= drops it, and "paper" gives the classes of Rodriguez Perez et al. '
    "Can be repeated.",
)
tagger_option = click.option(
    "--model",
    type=click.Path(path_type=Path),
    metavar="DIR",
    help="A tagger from `redshank train entities`.",
)
add_option = click.option(
    "--add",
    type=click.Choice(ADDITIONS, case_sensitive=False),
    default=ADDITIONS[0],
    show_default=True,
    help="Contacts that --model misses and the decoders find: those of a kind that it has a "
    "label for, all, or none.",
)


def refuse_without(ctx: click.Context, name: str, needed: str, is_given: object) -> None:
    """Refuse option `name` without the one it needs, so that it cannot seem to have worked."""
    if not is_given and ctx.get_parameter_source(name) is not ParameterSource.DEFAULT:
        raise click.UsageError(f"--{name} goes with {needed}.")


def note(text: str) -> None:
    notice(f"note: {text}")


def read_texts(paths: Sequence[str | None], offsets: str, merge: Merge) -> list[list[LabelledText]]:
    """The texts of each file, with notes on stderr. An option that was not given has none."""
    found = iter(read_together([path for path in paths if path is not None], offsets, merge, note))
    return [[] if path is None else next(found) for path in paths]
