"""`redshank train signs`: teach a new sign, or correct a built-in one, from a few lines."""

import math
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from redshank.cli.common import notice
from redshank.cli.reading import finish, reading_options
from redshank.output import json_line, printable
from redshank.readers import ReadOptions

if TYPE_CHECKING:
    from redshank.train.signs.validation import Outcome

_SHOWN = 20
_LEAST_FOUND, _MOST_MARKED = 0.7, 0.3


def _by_sign(_: click.Context, __: click.Parameter, pairs: Sequence[str]) -> dict[str, str]:
    parts = (pair.partition("=") for pair in pairs)
    return {(key if equals else ""): value if equals else key for key, equals, value in parts}


def _weights(ctx: click.Context, option: click.Parameter, pairs: Sequence[str]) -> dict[str, float]:
    from redshank.chat.signs.definitions import MOST_WEIGHT

    number = click.FloatRange(0, MOST_WEIGHT)
    weights = {
        key: number(value, option, ctx) for key, value in _by_sign(ctx, option, pairs).items()
    }
    if any(map(math.isnan, weights.values())):
        raise click.BadParameter("give a number")
    return weights


@click.command()
@click.option(
    "--out", required=True, type=click.Path(path_type=Path), metavar="DIR", help="The model folder."
)
@click.option(
    "--weight",
    "weights",
    multiple=True,
    callback=_weights,
    metavar="[SIGN=]N",
    help="What a clear mark adds toward an alert, which takes two signs and about 6.  [default: 4]",
)
@click.option(
    "--description",
    "descriptions",
    multiple=True,
    callback=_by_sign,
    metavar="[SIGN=]TEXT",
    help='What the author does, for reviewers, such as "asks for a password".',
)
@click.option(
    "--sign",
    "chosen",
    multiple=True,
    metavar="SIGN",
    help="Teach only this sign. Can be repeated.  [default: all that the labels name]",
)
@click.option("--json", "as_json", is_flag=True, help="Give the figures and errors as JSON.")
@reading_options
@click.pass_context
def signs(
    ctx: click.Context,
    paths: Sequence[str],
    read_options: ReadOptions,
    out: Path,
    weights: dict[str, float],
    descriptions: dict[str, str],
    chosen: Sequence[str],
    as_json: bool,
) -> None:
    """Teach the built-in model a new sign, or correct one, for `--model DIR`.

    PATH is JSON Lines or a table, with `text` and `line_labels` in each row. Give about 20
    examples of a sign, and 10 near misses, whose labels are [].

    Example: redshank train signs password.csv --out my-signs
    """
    from redshank.readers.labelled_lines import LineReading
    from redshank.train.signs.run import teach_signs

    reading = LineReading(paths, read_options)
    lines = [line for line, _ in reading]
    if status := finish(reading):
        ctx.exit(status)
    folder, outcomes = teach_signs(
        lines, out, signs=chosen, weights=weights, descriptions=descriptions, say=notice
    )
    if as_json:
        click.echo(json_line({"signs": list(map(_record, outcomes))}), nl=False)
    else:
        click.echo("\n".join(printable(line) for each in outcomes for line in _summary(each)))
    for each in outcomes:
        is_blind = len(each.missed) > (1 - _LEAST_FOUND) * len(each.examples)
        if is_blind or len(each.marked) > _MOST_MARKED * len(each.others):
            notice(f'warning: "{each.sign}" is weak. Add lines like those that it got wrong.')
    notice(f"Wrote {folder.name} {folder.version} to {out}. Use it with --model.")


def _record(outcome: "Outcome") -> dict[str, Any]:
    errors = [
        {"error": error, "file": each.line.file, "place": each.line.place, "text": each.line.text}
        for error, examples in (("missed", outcome.missed), ("marked", outcome.marked))
        for each in examples
    ]
    return {"sign": outcome.sign, "new": outcome.is_new, **outcome.figures(), "errors": errors}


def _summary(outcome: "Outcome") -> Iterator[str]:
    counts = outcome.figures()
    yield f"{outcome.sign} ({'new' if outcome.is_new else 'corrected'}), cross-validated:"
    for name, part, whole in (
        ("Examples found", "found", "examples"),
        ("Near misses marked", "near_misses_marked", "near_misses"),
        ("Other signs' lines marked", "other_signs_marked", "other_signs"),
    ):
        if total := counts[whole]:
            yield f"  {name}: {counts[part]} of {total} ({counts[part] / total:.0%})"
    if not outcome.is_new:
        found, marked = counts["found_before"], counts["marked_before"]
        yield f"  The built-in model finds {found}, and wrongly marks {marked}."
    for error, examples in (("Missed", outcome.missed), ("Wrongly marked", outcome.marked)):
        yield from (f"  {error}: {each.line}: {each.line.text}" for each in examples[:_SHOWN])
        if len(examples) > _SHOWN:
            yield f"  {error}: {len(examples) - _SHOWN:,} more, which --json lists."
