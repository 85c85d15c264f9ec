"""`redshank evaluate training`: train and measure again and again."""

import tempfile
from collections.abc import Sequence
from dataclasses import asdict, replace
from functools import partial
from importlib import import_module
from itertools import chain, count
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from redshank.cli import train
from redshank.cli.common import notice, output_option, refuse_overwriting, results_stream
from redshank.cli.labelled import caution, ignore_option, json_option, read_chats
from redshank.cli.reading import reading_options
from redshank.corpora.labelled import LabelledChat
from redshank.errors import RedshankError
from redshank.output import json_line
from redshank.readers import ReadOptions

if TYPE_CHECKING:
    from redshank.evaluate.protocols import Split
    from redshank.train.chat import ChatOptions


@click.command()
@click.option("--test", multiple=True, metavar="PATH", help="Measure on these chats.")
@click.option(
    "--folds", type=click.IntRange(min=2), metavar="K", help="Or by stratified cross-validation."
)
@click.option("--file-folds", is_flag=True, help="Or with each PATH as one fold.")
@click.option(
    "--seeds",
    type=click.IntRange(1, 100),
    default=1,
    metavar="N",
    help="Repeat with N seeds, counting from --seed, for a mean and deviation.",
)
@click.option(
    "--ablate",
    multiple=True,
    metavar="GROUP",
    help='Also train without this group of features, or without "each". Can be repeated.',
)
@ignore_option
@json_option
@output_option
@reading_options
def training(
    paths: Sequence[str],
    read_options: ReadOptions,
    test: Sequence[str],
    folds: int | None,
    file_folds: bool,
    seeds: int,
    ablate: Sequence[str],
    ignore_labels: Sequence[str],
    as_json: bool,
    output: Path | None,
    dev: Sequence[str],
    **choices: Any,
) -> None:
    """Measure a way of training on the chats in PATH: over folds, seeds and features.

    It takes the options of `redshank train chat`, and keeps no model.

    Example: redshank evaluate training chats.jsonl --folds 5 --seeds 3 --ablate each
    """
    if [bool(test), bool(folds), file_folds].count(True) != 1:
        raise click.UsageError("Give one of --test PATH, --folds K and --file-folds.")
    if file_folds and len(paths) < 2:
        raise click.UsageError("--file-folds needs a PATH for each fold, and at least two.")
    from redshank.chat.model import ChatModel
    from redshank.corpora.seen import Overlap, Seen
    from redshank.evaluate.chat import check_labels
    from redshank.evaluate.protocols import run_protocol
    from redshank.report.terminal.evaluation import protocol_text
    from redshank.train.chat import ChatOptions, WorseModelError, train_chat
    from redshank.train.chat.labels import prepared

    refuse_overwriting([*paths, *test, *dev], output)
    options = ChatOptions(**choices)
    groups = _groups(options, ablate)
    dev_chats = read_chats(dev, read_options) if dev else []
    splits = _splits(paths, read_options, test, folds, options.seed)
    check_labels([chat for split in splits for chat in split.test], ignore_labels)
    for split in splits:
        check_labels(split.test)
        prepared(split.train, dev_chats, options.seed)  # Not after the other folds' training.
    overlap = Overlap.of([Seen.of([*each.train, *dev_chats]).overlap(each.test) for each in splits])
    started, total = count(1), len(splits) * seeds * (1 + len(groups))

    def fit(without: Sequence[str], chats: Sequence[LabelledChat], seed: int) -> ChatModel:
        chosen = replace(options, seed=seed, without=(*options.without, *without))
        notice(
            f"Model {next(started)} of {total}: {', without '.join([f'seed {seed}', *without])}."
        )
        with tempfile.TemporaryDirectory(prefix="redshank-") as scratch:
            try:
                folder = train_chat(chats, dev_chats, Path(scratch, "model"), chosen, notice)
            except WorseModelError as error:
                notice(f"warning: {error} The built-in model is measured in its place.")
                return ChatModel.load()
            return ChatModel.load(folder.path)

    def measured(*without: str) -> dict[str, Any]:
        every_seed = range(options.seed, options.seed + seeds)
        return run_protocol(splits, partial(fit, without), every_seed, ignore_labels)

    with results_stream(output) as stream:
        result = {"method": options.method, **measured(), "overlap": asdict(overlap)}
        result["ablation"] = {group: measured(group) for group in groups}
        stream.write(json_line(result) if as_json else protocol_text(result))
    caution(result["runs"][0]["notes"], result["overlap"])


# Borrowed, so that a new option for training is an option here too.
_OWN = {"out", *(param.name for param in training.params)}
training.params += [param for param in train.chat.params if param.name not in _OWN]


def _groups(options: "ChatOptions", asked: Sequence[str]) -> list[str]:
    method = options.method
    from redshank.chat.model import METHODS

    module = import_module(f"redshank.train.chat.{METHODS[method]}")
    known = list(getattr(module, "GROUPS", ()))
    if asked and not known:
        raise RedshankError(f"The {method} method has no features to ablate. Leave out --ablate.")
    if unknown := [group for group in asked if group not in ("each", *known)]:
        raise RedshankError(f'{method} has no features "{unknown[0]}". Use {", ".join(known)}.')
    chosen = set(chain(*module.chosen_features(options))) if method == "cnn" else set(known)
    used = [group for group in known if group in chosen and group not in options.without]
    if unused := [group for group in asked if group not in ("each", *used)]:
        raise RedshankError(
            f'These options do not use "{unused[0]}", so leaving it out would change nothing. '
            f"They use: {', '.join(used) or 'none'}."
        )
    if "each" in asked:
        # An encoder is given in order to be tuned, and training refuses to do without that.
        return [group for group in used if not (options.encoder and group == "tuning")]
    return list(dict.fromkeys(asked))


def _splits(
    paths: Sequence[str], options: ReadOptions, test: Sequence[str], folds: int | None, seed: int
) -> list["Split"]:
    from redshank.evaluate.protocols import Split, cross_validation, stratified_folds

    if test:
        return [Split(read_chats(paths, options), read_chats(test, options))]
    if folds:
        return cross_validation(stratified_folds(read_chats(paths, options), folds, seed))
    return cross_validation([read_chats([path], options) for path in paths])
