"""`redshank corpus`: turn the research corpora into labelled chats, and compare labels."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from itertools import chain
from pathlib import Path
from typing import Any, TextIO

import click

from redshank.cli import corpus_entities
from redshank.cli.common import notice, output_option, refuse_overwriting, results_stream
from redshank.cli.labelled import json_option, read_chats
from redshank.cli.reading import reading_options
from redshank.corpora.agreement import LabelSet, agreement
from redshank.corpora.files import read_strictly
from redshank.corpora.label_lists import LINE_LABEL, read_line_list, starts_as_line_list
from redshank.corpora.labelled import LabelledChat
from redshank.corpora.papers.chatcoder import read_chatcoder
from redshank.corpora.papers.pan12 import Pan12Files, find_pan12, read_pan12
from redshank.corpora.papers.panc import build_panc
from redshank.corpora.papers.vtpan import vtpan
from redshank.corpora.statistics import statistics
from redshank.errors import InputError, LabelError
from redshank.output import json_line, private_file
from redshank.readers import ReadOptions
from redshank.readers.decoding import preview

_PATH = click.Path(path_type=Path)
_out_option = click.option(
    "--out",
    type=_PATH,
    metavar="DIR",
    help="Write each set there as Message JSON Lines.  [default: only give the statistics]",
)
_encoding_option = click.option(
    "--encoding",
    metavar="NAME",
    callback=lambda _, __, name: ReadOptions(encoding=name).encoding,
    help="The XML's text encoding.  [default: as it declares]",
)


def _pan12_options(command: Any) -> Any:
    for decorate in (
        _encoding_option,
        json_option,
        _out_option,
        click.option("--lines", type=_PATH, metavar="FILE", help="An XML file's labelled lines."),
        click.option(
            "--authors", type=_PATH, metavar="FILE", help="An XML file's positive authors."
        ),
        click.argument("path", type=_PATH),
    ):
        command = decorate(command)
    return command


@click.group()
def corpus() -> None:
    """Read the research corpora and labelled texts that you hold, and compare labels."""


corpus.add_command(corpus_entities.entities)
corpus.add_command(corpus_entities.split)


@corpus.command()
@_pan12_options
def pan12(out: Path | None, as_json: bool, **source: Any) -> None:
    """Join PAN12 with its truth files. PATH is the unpacked corpus, or one XML file.

    Example: redshank corpus pan12 pan12/ --out chats/pan12
    """
    _deliver(_pan12_sets(**source), out, as_json)


@corpus.command("vtpan")
@_pan12_options
def vtpan_command(out: Path | None, as_json: bool, **source: Any) -> None:
    """Build VTPAN from PAN12. PATH is the unpacked corpus, or one XML file.

    Example: redshank corpus vtpan pan12/ --out chats/vtpan
    """
    _deliver({name: vtpan(chats) for name, chats in _pan12_sets(**source).items()}, out, as_json)


@corpus.command()
@click.argument("folder", type=_PATH)
@_out_option
@json_option
@_encoding_option
def chatcoder(folder: Path, out: Path | None, as_json: bool, encoding: str | None) -> None:
    """Join ChatCoder2's logs with its codings.

    Example: redshank corpus chatcoder chatcoder2/ --out chats/chatcoder
    """
    _deliver({"chatcoder": read_chatcoder(folder, _note, encoding)}, out, as_json)


@corpus.command()
@click.option("--pan12", "pan12_folder", required=True, type=_PATH, metavar="DIR")
@click.option("--chatcoder", "chatcoder_folder", required=True, type=_PATH, metavar="DIR")
@click.option("--seed", type=click.IntRange(min=0), default=0, metavar="N", help="For the split.")
@_out_option
@json_option
@_encoding_option
def panc(
    pan12_folder: Path,
    chatcoder_folder: Path,
    seed: int,
    out: Path | None,
    as_json: bool,
    encoding: str | None,
) -> None:
    """Build PANC: segments for training and F1, and whole positive chats for speed.

    Example: redshank corpus panc --pan12 pan12/ --chatcoder chatcoder2/ --out chats/panc
    """
    # Only one split has line labels, and they would mark negative lines as checked by chance.
    files = [Pan12Files(each.corpus, each.authors) for each in find_pan12(pan12_folder).values()]
    if len(files) == 1:
        _note(f"{pan12_folder} holds only one of PAN12's splits. The paper's PANC uses both.")
    whole = list(read_chatcoder(chatcoder_folder, _note, encoding))
    segments = chain.from_iterable(read_pan12(each, _note, encoding) for each in files)
    sets: dict[str, list[LabelledChat]] = {}
    for name, split in build_panc(segments, whole, seed).items():
        sets |= {name: split.segments, f"{name}-full": split.full}
    _deliver(sets, out, as_json)


@corpus.command()
@json_option
@reading_options
def stats(paths: Sequence[str], read_options: ReadOptions, as_json: bool) -> None:
    """Count the conversations, authors and labels in any chats."""
    _deliver({"chats": read_chats(paths, read_options)}, None, as_json)


@corpus.command("agreement")
@click.option(
    "--chats",
    multiple=True,
    metavar="PATH",
    help="The chats that lists of lines refer to. A line that a list leaves out has no label.",
)
@json_option
@output_option
@reading_options
def agreement_command(
    paths: Sequence[str],
    read_options: ReadOptions,
    chats: Sequence[str],
    as_json: bool,
    output: Path | None,
) -> None:
    """Give Cohen's kappa and the disagreements between two label files.

    Each PATH holds labelled chats, or a list of conversation, line number and label.

    Example: redshank corpus agreement first.jsonl second.jsonl
    """
    from redshank.report.terminal.corpus import agreement_text

    if len(paths) != 2:
        raise click.UsageError("Give two label files.")
    refuse_overwriting([*paths, *chats], output)
    every = LabelSet.of(read_chats(chats, read_options)) if chats else None
    result = agreement(*(_label_set(path, read_options, every) for path in paths))
    with results_stream(output) as stream:
        stream.write(json_line(result) if as_json else agreement_text(result))


def _label_set(path: str, options: ReadOptions, every: LabelSet | None) -> LabelSet:
    starts = read_strictly(path, lambda file, _: iter([preview(file, options.encoding)]))
    if not (Path(path).is_file() and starts_as_line_list(next(starts, ""))):
        return LabelSet.of(read_chats([path], options))
    lines = read_line_list(path)
    if every is None:
        if set(lines.values()) == {(LINE_LABEL,)}:
            raise LabelError(f"{path} lists only the marked lines. Give all lines with --chats.")
        if () not in lines.values():
            _note(f"{path} gives every line a label. If it leaves out the others, add --chats.")
        return LabelSet(lines=lines)
    if strays := sorted(line for line in lines.keys() - every.texts.keys() if lines[line]):
        problem = f"lists line {strays[0][1]} of {strays[0][0]}, which is not in the chats"
        raise InputError(path, problem, "Give the chats that were labelled")
    return LabelSet(lines={line: lines.get(line, ()) for line in every.texts})


def _pan12_sets(
    path: Path, authors: Path | None, lines: Path | None, encoding: str | None
) -> dict[str, Iterator[LabelledChat]]:
    if not path.is_dir():
        splits = {path.name.partition(".")[0] or "chats": Pan12Files(path, authors, lines)}
    elif authors or lines:
        raise click.UsageError("--authors and --lines go with one XML file, not with a folder.")
    else:
        splits = find_pan12(path)
    return {name: read_pan12(files, _note, encoding) for name, files in splits.items()}


def _deliver(sets: Mapping[str, Iterable[LabelledChat]], out: Path | None, as_json: bool) -> None:
    """Count the sets and write them to `out`. No file is replaced until all have been read."""
    from tqdm import tqdm

    from redshank.report.terminal.corpus import statistics_text

    found = {}
    with ExitStack() as files:
        for name, chats in sets.items():
            if out:
                out.mkdir(parents=True, exist_ok=True)
                chats = _writing(chats, files.enter_context(private_file(out / f"{name}.jsonl")))
            bar = tqdm(chats, name, unit=" chats", delay=2, leave=False, disable=None)
            found[name] = statistics(bar)
    click.echo(json_line(found) if as_json else statistics_text(found), nl=False)
    if out:
        notice(f"Wrote {', '.join(f'{name}.jsonl' for name in sets)} to {out}.")


def _writing(chats: Iterable[LabelledChat], stream: TextIO) -> Iterator[LabelledChat]:
    for chat in chats:
        stream.writelines(json_line(message.to_dict()) for message in chat.messages)
        yield chat


def _note(text: str) -> None:
    notice(f"note: {text}")
