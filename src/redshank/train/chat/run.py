"""One training run: check the labels, train by the chosen method, and write the model folder."""

import tempfile
from collections.abc import Sequence
from dataclasses import asdict
from functools import partial
from importlib import import_module
from pathlib import Path

import torch

from redshank.chat.model import METHODS, ChatModel
from redshank.corpora.labelled import LabelledChat
from redshank.corpora.seen import SEEN, Seen
from redshank.models.folder import CARD, ModelFolder, check_destination, write_model_folder
from redshank.train.chat.card import languages_seen, model_card
from redshank.train.chat.job import Job, Trained, fingerprint
from redshank.train.chat.labels import counts, prepared
from redshank.train.chat.options import ChatOptions
from redshank.train.chat.thresholds import best_threshold, peak_scores
from redshank.train.checkpoint import Checkpoints
from redshank.train.job import Say, choose_device, public_name, quiet_libraries


def train_chat(
    train: Sequence[LabelledChat],
    dev: Sequence[LabelledChat],
    out: Path,
    options: ChatOptions | None = None,
    say: Say = lambda line: None,
) -> ModelFolder:
    """Train a model, and write it to `out` once it is whole. `say` takes lines of progress.

    If `dev` is empty, a part of `train` is held out. Progress is kept in a folder beside `out`
    until the run succeeds, and the same call takes it up again.
    """
    options = options or ChatOptions()
    out = Path(out).resolve()
    train, dev, levels = prepared(train, dev, options.seed)
    device = choose_device(options.device)
    check_destination(out, "trained chat model", *METHODS)
    if shared := {chat.key for chat in train} & {chat.key for chat in dev}:
        say(f"note: conversations in both train and dev: {len(shared):,}, such as {min(shared)}.")
    say(f"Training on {len(train):,} conversations, with {len(dev):,} for dev, on {device}.")
    say(f"Label levels: {levels}.")
    signs = ChatModel.load()
    checkpoints = Checkpoints(
        out.with_name(f"{out.name}.checkpoint"), fingerprint(train, dev, options, signs.name)
    )
    job = Job(train, dev, options, device, checkpoints, say, levels)
    torch.manual_seed(options.seed)
    with quiet_libraries():
        trained = import_module(f"redshank.train.chat.{METHODS[options.method]}").train(job)
    folder = _write(job, trained, signs, out)
    checkpoints.remove()
    return folder


def _write(job: Job, trained: Trained, signs: ChatModel, out: Path) -> ModelFolder:
    method = job.options.method
    languages = trained.settings.get("languages") or languages_seen(job.train, signs)
    settings = {**trained.settings, "languages": languages, "threshold": trained.threshold or 0.5}
    options = asdict(job.options)
    if job.options.encoder:
        options["encoder"] = public_name(job.options.encoder)
    provenance = {"options": options, "train": counts(job.train), "dev": counts(job.dev)}
    provenance |= trained.provenance
    write = partial(
        write_model_folder,
        kind=method,
        name=f"redshank-{method}",
        labels=list(trained.labels),
        provenance=provenance,
    )
    if not job.levels.conversations:
        settings |= {"decides": False, "threshold": signs.threshold}
        alerts = "With no conversation or author labels, alerts still come from the built-in signs."
    elif trained.threshold is None:
        labelled = [chat for chat in job.dev if chat.label is not None]
        # On the exported model, since that is the one that runs.
        with tempfile.TemporaryDirectory() as scratch:
            draft = write(Path(scratch, method), trained.files, settings=settings)
            peaks = peak_scores(ChatModel.load(draft.path), labelled)
        threshold, f1 = best_threshold(peaks, [chat.label == 1 for chat in labelled])
        settings["threshold"] = threshold
        alerts = (
            f"It alerts at a score of {threshold:.3g}, which gave the best conversation F1 on dev: "
            f"{f1:.3f}. Expect less on other chats."
        )
    else:
        alerts = f"It alerts at a score of {trained.threshold:.3g}."
    job.say(alerts)
    card = model_card(job, trained, languages, alerts)
    check_destination(out, "trained chat model", *METHODS)
    seen = Seen.of([*job.train, *job.dev]).to_bytes()
    return write(out, {**trained.files, CARD: card.encode(), SEEN: seen}, settings=settings)
