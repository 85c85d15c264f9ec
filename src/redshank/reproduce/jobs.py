"""What both protocols share: PAN12's splits, and jobs that keep no model."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any

from redshank.corpora.labelled import LabelledChat
from redshank.corpora.papers.pan12 import find_pan12, read_pan12
from redshank.errors import InputError, LabelError
from redshank.train.chat.job import Job, fingerprint
from redshank.train.chat.labels import levels_of
from redshank.train.chat.options import ChatOptions
from redshank.train.checkpoint import Checkpoints
from redshank.train.job import Say, choose_device


def both_splits(pan12: Path, say: Say) -> dict[str, Iterator[LabelledChat]]:
    splits = find_pan12(pan12)
    for name, corpus in (("train", "training"), ("test", "test")):
        if name not in splits:
            problem = f"holds no *{corpus}-corpus*.xml"
            raise InputError(str(pan12), problem, "Unpack both of PAN12's splits there")
    say("Reading PAN12.")
    return {name: read_pan12(files, say) for name, files in splits.items()}


def check_classes(chats: Sequence[LabelledChat], name: str, fewest: int = 1) -> None:
    positives = sum(chat.label == 1 for chat in chats)
    if min(positives, len(chats) - positives) < fewest:
        raise LabelError(
            f"{name} has {positives:,} positive and {len(chats) - positives:,} negative "
            f"conversations, and needs {fewest} of each. Give the whole corpus."
        )


@contextmanager
def training_job(
    train: Sequence[LabelledChat], options: ChatOptions, checkpoints: Path | None, say: Say
) -> Iterator[Job]:
    """Set up a job. Progress is kept only in `checkpoints`, where the same job finds it again."""
    levels, device = levels_of(train), choose_device(options.device)
    with tempfile.TemporaryDirectory() as scratch:
        key = fingerprint(train, [], options, "") if checkpoints else ""
        folder = checkpoints / key[:16] if checkpoints else Path(scratch)
        yield Job(train, [], options, device, Checkpoints(folder, key), say, levels)


def given_settings(options: ChatOptions) -> dict[str, Any]:
    """The choices that a reader of the tables needs to know about."""
    chosen = asdict(options).items()
    return {name: value for name, value in chosen if value and name != "method"} | {
        "seed": options.seed
    }
