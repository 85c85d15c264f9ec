"""One training run: check the labels, train by the chosen method, and write the model folder."""

import tempfile
from collections.abc import Sequence
from dataclasses import replace
from importlib import import_module
from pathlib import Path

import torch

from redshank.chat.model import KIND, METHODS, ChatModel
from redshank.corpora.labelled import LabelledChat
from redshank.corpora.seen import SEEN, Seen
from redshank.errors import ModelError
from redshank.models.folder import BUILT_IN, ModelFolder, check_destination
from redshank.train.chat import stream
from redshank.train.chat.comparison import WorseModelError
from redshank.train.chat.drafts import Draft, trained_draft
from redshank.train.chat.improving import Improver, is_about_signs
from redshank.train.chat.job import Job, fingerprint
from redshank.train.chat.labels import cleared_lines, hold_out, label_notes, levels_of, prepared
from redshank.train.chat.options import ChatOptions
from redshank.train.chat.outcomes import Outcome, replay
from redshank.train.chat.thresholds import best_threshold
from redshank.train.checkpoint import Checkpoints
from redshank.train.job import Say, choose_device, quiet_libraries

_COMPARED_SHARE = 0.3
"""Held out where the model is to replace the built-in one: a tenth would show too little."""


def train_chat(
    train: Sequence[LabelledChat],
    dev: Sequence[LabelledChat],
    out: Path,
    options: ChatOptions | None = None,
    say: Say = lambda line: None,
) -> ModelFolder:
    """Train a model, and write it to `out` once it is whole. `say` takes lines of progress.

    If `dev` is empty, a part of `train` is held out. Progress is kept in a folder beside `out`
    until the run ends, and the same call takes it up again.

    Raises:
        WorseModelError: The model builds on the built-in one and is worse. Nothing is written.
    """
    options = options or ChatOptions()
    out, given, has_dev = Path(out).resolve(), [*train, *dev], bool(dev)
    train, dev, levels = prepared(train, dev, options.seed)
    device = choose_device(options.device)
    if options.method == "stream":
        stream.check_options(options)
    _check_destination(out)
    if shared := {chat.key for chat in train} & {chat.key for chat in dev}:
        say(f"note: conversations in both train and dev: {len(shared):,}, such as {min(shared)}.")
    for note in label_notes(given):
        say(f"note: {note}")
    signs = ChatModel.load()
    outcomes: Sequence[Sequence[Outcome]] = ()
    if options.builds_on_signs:
        outcomes = replay(train if levels.conversations else [], signs), replay(dev, signs)
        if not has_dev and is_about_signs(every := [*outcomes[0], *outcomes[1]]):
            train, dev = hold_out([*train, *dev], options.seed, _COMPARED_SHARE)
            levels, by_chat = levels_of(train), {id(each.chat): each for each in every}
            outcomes = [[by_chat[id(chat)] for chat in part] for part in (train, dev)]
    elif options.method == "stream":
        say("note: Without signs, it is not held to the built-in model, and may be worse.")
    say(f"Training on {len(train):,} conversations, with {len(dev):,} for dev, on {device}.")
    say(f"Label levels: {levels}.")
    checkpoints = Checkpoints(
        out.with_name(f"{out.name}.checkpoint"), fingerprint(train, dev, options, signs.name)
    )
    job = Job(train, dev, options, device, checkpoints, say, levels)
    torch.manual_seed(options.seed)
    with quiet_libraries(), tempfile.TemporaryDirectory() as scratch:
        try:
            if outcomes:
                cleared = cleared_lines(given)
                draft = Improver(
                    job, signs, outcomes[0], outcomes[1], cleared, Path(scratch)
                ).draft()
            else:
                draft = _on_its_own(job, signs, Path(scratch))
        except WorseModelError:
            checkpoints.remove()
            raise
    say(draft.alerts)
    for row in draft.comparison:
        say(f"Compared: {row}.")
    _check_destination(out)
    folder = draft.write(out, {SEEN: Seen.of([*train, *dev]).to_bytes()})
    checkpoints.remove()
    return folder


def _check_destination(out: Path) -> None:
    if out.is_relative_to(BUILT_IN.resolve()):
        raise ModelError(f"{out} is part of Redshank itself. Choose a new or empty folder.")
    check_destination(out, "trained chat model", KIND, *METHODS)


def _on_its_own(job: Job, signs: ChatModel, scratch: Path) -> Draft:
    """A model that does not build on the built-in one, and so is not held to it."""
    trained = import_module(f"redshank.train.chat.{METHODS[job.options.method]}").train(job)
    draft = trained_draft(job, trained, signs)
    if trained.threshold is not None or not job.levels.conversations:
        return draft
    labelled = [chat for chat in job.dev if chat.label is not None]
    # On the exported model, since that is the one that runs.
    found = replay(labelled, ChatModel.load(draft.write(scratch / "model").path))
    truth = [chat.label == 1 for chat in labelled]
    threshold, f1 = best_threshold([outcome.peak for outcome in found], truth)
    alerts = (
        f"It alerts at a score of {threshold:.3g}, which gave the best conversation F1 on dev: "
        f"{f1:.3f}. Expect less on other chats."
    )
    return trained_draft(job, replace(trained, threshold=threshold), signs, alerts)
