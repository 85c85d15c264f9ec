"""`redshank train`: fit a model to your own labelled data."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, TypeVar

import click

from redshank.cli.common import notice
from redshank.cli.entity_data import merge_option, offsets_option, read_texts
from redshank.cli.labelled import read_chats
from redshank.cli.reading import reading_options
from redshank.cli.train_signs import signs
from redshank.corpora.annotations.merging import Merge
from redshank.readers import ReadOptions

Command = TypeVar("Command", bound=Callable[..., None])

_out_option = click.option(
    "--out", required=True, type=click.Path(path_type=Path), metavar="DIR", help="The model folder."
)
_seed_option = click.option(
    "--seed", type=click.IntRange(0, 2**32 - 1), default=0, metavar="N", show_default=True
)
_device_option = click.option(
    "--device", type=click.Choice(["cpu", "cuda"]), help="[default: cuda if there is one]"
)


def tagger_options(command: Command) -> Command:
    """Add the options for reading labelled text, and `EntityOptions` other than the encoder."""
    count, default = click.IntRange(min=1), "[default: the preset's]"
    options = [
        offsets_option,
        merge_option,
        click.option(
            "--preset",
            type=click.Choice(["default", "paper"]),
            default="default",
            show_default=True,
            help="paper has the settings of Rodriguez Perez et al.",
        ),
        click.option("--epochs", type=count, metavar="N", help=f"Train for at most N.  {default}"),
        click.option("--learning-rate", type=float, metavar="RATE", help=default),
        click.option("--batch-size", type=count, metavar="N", help=default),
        click.option("--window", type=count, metavar="N", help=f"Tokens read at once.  {default}"),
        _seed_option,
        _device_option,
    ]
    for option in reversed(options):
        command = option(command)
    return command


@click.group()
def train() -> None:
    """Train a model on your own labelled data."""


train.add_command(signs)


@train.command()
@click.option(
    "--dev",
    multiple=True,
    metavar="PATH",
    help="Labelled chats for early stopping and thresholds. Can be repeated.  "
    "[default: a part of the training chats]",
)
@_out_option
@click.option(
    "--method",
    type=click.Choice(["stream", "window", "cnn"]),
    default="stream",
    show_default=True,
    help="stream is Redshank's own, window is Vogt et al.'s, and cnn is Preuß et al.'s.",
)
@click.option("--encoder", metavar="NAME_OR_FOLDER", help="A Hugging Face encoder to fine-tune.")
@click.option(
    "--without", multiple=True, metavar="GROUP", help="Switch off some features. Can be repeated."
)
@click.option("--epochs", type=click.IntRange(min=1), metavar="N", help="Train for at most N.")
@click.option("--learning-rate", type=float, metavar="RATE", help="[default: the method's]")
@click.option(
    "--batch-size", type=click.IntRange(min=1), metavar="N", help="[default: the method's]"
)
@_seed_option
@_device_option
@click.option(
    "--window",
    type=click.IntRange(min=1),
    metavar="N",
    help="window: messages read.  [default: 50]",
)
@click.option(
    "--skepticism",
    type=click.IntRange(1, 10),
    metavar="N",
    help="window: alert when N of the last 10 windows are positive.  [default: 5]",
)
@click.option(
    "--conversation-feature",
    "conversation_features",
    multiple=True,
    metavar="NAME",
    help="cnn: start-time, duration, questions, messages, sentiment, all or none. "
    "Can be repeated.  [default: sentiment]",
)
@click.option(
    "--author-feature",
    "author_features",
    multiple=True,
    metavar="NAME",
    help="cnn: questions, messages, emoticons, response-time, initiation, words, sentiment, all or "
    "none. Can be repeated.  [default: messages, emoticons, response-time, initiation]",
)
@click.option(
    "--line-method",
    type=click.Choice(["author", "cnn", "cnn-position"]),
    help="cnn: how lines are marked.  [default: cnn-position, if lines are labelled]",
)
@click.option("--no-filter", is_flag=True, help="cnn: also learn from chats that the paper drops.")
@reading_options
def chat(
    paths: Sequence[str], read_options: ReadOptions, dev: Sequence[str], out: Path, **choices: Any
) -> None:
    """Train a chat model on the labelled chats in PATH, for `scan --model DIR`.

    It learns from whichever of conversation_label, author_label and line_labels the messages
    have. If it is interrupted, the same command takes it up again.

    The stream method starts from the built-in model. If the result is worse than that on held-out
    chats, or on chats with innocent signs, it writes nothing and says what data would help.

    Example: redshank train chat train.jsonl --dev dev.jsonl --out my-model
    """
    from redshank.train.chat import ChatOptions, train_chat

    options = ChatOptions(**choices)
    train_chats = read_chats(paths, read_options)
    dev_chats = read_chats(dev, read_options) if dev else []
    folder = train_chat(train_chats, dev_chats, out, options, notice)
    notice(f"Wrote {folder.name} {folder.version} to {out}.")


@train.command()
@click.argument("path", metavar="TRAIN")
@click.option(
    "--dev",
    metavar="FILE",
    help="Labelled texts for early stopping and decoding.  [default: 15% of TRAIN]",
)
@click.option(
    "--encoder",
    metavar="NAME_OR_FOLDER",
    help="A Hugging Face encoder to fine-tune.  [default: FacebookAI/roberta-base]",
)
@_out_option
@tagger_options
def entities(
    path: str,
    dev: str | None,
    encoder: str | None,
    out: Path,
    offsets: str,
    merge: Merge,
    **choices: Any,
) -> None:
    """Train a tagger on the labelled texts in TRAIN, for `extract --model DIR`.

    TRAIN is a Doccano export, CoNLL, or entity JSON Lines. If training is interrupted, the same
    command takes it up again.

    Example: redshank train entities train.jsonl --dev dev.jsonl --out my-tagger
    """
    train_texts, dev_texts = read_texts([path, dev], offsets, merge)
    from redshank.train.entities import EntityOptions, train_entities

    options = EntityOptions(encoder=encoder or EntityOptions.encoder, **choices)
    folder = train_entities(train_texts, dev_texts, out, options, notice)
    notice(f"Wrote {folder.name} {folder.version} to {out}.")
