"""`redshank corpus entities` and `corpus split`: count, convert and divide labelled text."""

from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path

import click

from redshank.cli.common import notice, refuse_overwriting
from redshank.cli.entity_data import merge_option, note, offsets_option, read_texts
from redshank.cli.labelled import json_option
from redshank.corpora.annotations.labelled_text import LabelledText, class_counts
from redshank.corpora.annotations.merging import Merge
from redshank.output import json_line, private_file

_SHARE = click.FloatRange(0, 1, max_open=True)
_paths_argument = click.argument("paths", metavar="FILE...", nargs=-1, required=True)


@click.command()
@_paths_argument
@offsets_option
@merge_option
@json_option
@click.option(
    "--output",
    "-o",
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="Also write all the texts there, as entity JSON Lines.",
)
def entities(
    paths: Sequence[str], offsets: str, merge: Merge, as_json: bool, output: Path | None
) -> None:
    """Check labelled text, and count its labels. FILE is from Doccano, CoNLL or JSON Lines.

    Example: redshank corpus entities all.jsonl --merge paper
    """
    refuse_overwriting(paths, output)
    sets = dict(zip(paths, read_texts(paths, offsets, merge), strict=True))
    if output:
        _write({output: [text for texts in sets.values() for text in texts]})
    _show_counts(sets, as_json)


@click.command()
@_paths_argument
@click.option(
    "--out",
    required=True,
    type=click.Path(path_type=Path),
    metavar="DIR",
    help="Write train.jsonl, dev.jsonl and test.jsonl there.",
)
@click.option("--test", type=_SHARE, default=0.15, show_default=True, metavar="SHARE")
@click.option("--dev", type=_SHARE, default=0.1, show_default=True, metavar="SHARE")
@click.option("--seed", type=click.IntRange(min=0), default=0, metavar="N")
@offsets_option
@merge_option
@json_option
def split(
    paths: Sequence[str],
    out: Path,
    test: float,
    dev: float,
    seed: int,
    offsets: str,
    merge: Merge,
    as_json: bool,
) -> None:
    """Divide labelled text, with rare labels in each part and near duplicates in one.

    Example: redshank corpus split all.jsonl --merge paper --out data
    """
    from redshank.corpora import entity_splits

    if not 0 < test + dev < 1:
        raise click.UsageError("--test and --dev must add up to more than 0 and less than 1.")
    files = {name: out / f"{name}.jsonl" for name in ("train", "dev", "test")}
    refuse_overwriting(paths, *files.values())
    shares = {"test": test, "dev": dev / (1 - test)}
    for name, share in shares.items():
        if not share and files[name].exists():  # Its texts would now be in the other parts too.
            raise click.UsageError(f"{files[name]} is from another split. Choose a new --out.")
    rest = [text for texts in read_texts([*dict.fromkeys(paths)], offsets, merge) for text in texts]
    labels = set(class_counts(rest)["classes"])
    held = {}
    for name, share in shares.items():
        if share:
            rest, held[name] = entity_splits.split(rest, share, seed, note)
    sets = {"train": rest, **dict(sorted(held.items()))}
    out.mkdir(parents=True, exist_ok=True)
    _write({files[name]: texts for name, texts in sets.items()})
    _show_counts(sets, as_json)
    for name, texts in sets.items():
        if absent := sorted(labels - set(class_counts(texts)["classes"])):
            note(f"{name} has no {', '.join(absent)}. Label more such texts, or use --merge.")


def _write(files: Mapping[Path, Sequence[LabelledText]]) -> None:
    with ExitStack() as stack:
        for path, texts in files.items():
            stream = stack.enter_context(private_file(path))
            stream.writelines(json_line(text.to_dict()) for text in texts)
    notice(f"Wrote {', '.join(map(str, files))}.")


def _show_counts(sets: Mapping[str, Sequence[LabelledText]], as_json: bool) -> None:
    from redshank.report.terminal.entities import counts_text

    counts = {name: class_counts(texts) for name, texts in sets.items()}
    click.echo(json_line(counts) if as_json else counts_text(counts), nl=False)
