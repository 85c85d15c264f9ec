"""Trains a `stream` model: perhaps an encoder, then a tower for lines and one for authors."""

import io
import tempfile
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np
from tqdm import tqdm

from redshank.chat.methods.stream import WEIGHTS, StreamSettings
from redshank.chat.methods.stream_encoder import EncoderSettings, TunedEncoder
from redshank.chat.methods.stream_features import TRAIT_GROUPS
from redshank.chat.model import KIND, ChatModel, open_folder
from redshank.errors import RedshankError
from redshank.models.folder import (
    MANIFEST,
    NETWORK,
    TOKENIZER,
    ModelFolder,
    write_model_folder,
)
from redshank.models.runtime import Encoder
from redshank.train.chat.job import Job, Trained
from redshank.train.chat.labels import ENOUGH_LINES, line_labels
from redshank.train.chat.options import ChatOptions
from redshank.train.chat.stream_batches import Batch
from redshank.train.chat.stream_data import (
    ChatSheet,
    fit_vocabulary,
    read_sheets,
    trait_scaler,
    vector_scaler,
)
from redshank.train.chat.stream_marks import fit_marker
from redshank.train.chat.stream_towers import fit_authors, fit_lines, tower_logits

GROUPS = ("vectors", "wording", *TRAIT_GROUPS, "context", "tuning")
"""What `without` can switch off."""


def check_options(options: ChatOptions) -> None:
    if unknown := sorted(set(options.without) - set(GROUPS)):
        raise RedshankError(f'stream has no features "{unknown[0]}". Use {", ".join(GROUPS)}.')
    if options.encoder and "tuning" in options.without:
        raise RedshankError("--encoder is for tuning. Leave out it or --without tuning.")


def train(job: Job, folder: ModelFolder | None = None) -> Trained:
    """`folder` is the sign model to carry, by default the built-in one."""
    without, folder = job.options.without, folder or open_folder(None)
    files = {f"{KIND}/{name}": folder.read(name) for name in folder.hashes}
    files[f"{KIND}/{MANIFEST}"] = (folder.path / MANIFEST).read_bytes()
    marked = sum(map(bool, line_labels(job.train)))
    start = None
    if job.options.encoder or (marked >= ENOUGH_LINES and "tuning" not in without):
        # Imported only now, because transformers takes seconds to load.
        from redshank.train.chat import stream_encoder

        start = stream_encoder.starting_point(job.options.encoder, folder)
    job.say("Reading the chats with the sign model.")
    signs = ChatModel.load(folder.path)
    parts = job.train, job.dev, job.lessons
    train, dev, lessons = (read_sheets(part, job.levels.lines, signs) for part in parts)
    if start:
        files |= stream_encoder.tuned_files(job, start, train, dev)
        job.say("Reading the chats with the fine-tuned encoder.")
        add_encoder(files, start.settings, [*train, *dev, *lessons])
        # The epochs that suit an encoder are too few for the towers, which take only seconds.
        job = replace(job, options=replace(job.options, epochs=None))
    files[WEIGHTS] = fit_weights(job, train, dev, lessons)
    reading = start.settings if start else None
    settings = StreamSettings(job.levels.exclusive, reading, job.levels.conversations)
    return Trained(
        files,
        _about(job, tuned=start is not None),
        job.levels.lines,
        asdict(settings),
        {"signs": signs.name},
    )


def add_encoder(
    files: dict[str, bytes], settings: EncoderSettings, sheets: Sequence[ChatSheet]
) -> None:
    """The towers learn from the exported encoder, since that is the one that runs."""
    own = {name: files[name] for name in (NETWORK, TOKENIZER)}
    with tempfile.TemporaryDirectory() as scratch:
        draft = write_model_folder(
            Path(scratch, "draft"), own, kind="", name="", labels=(), settings={}, provenance={}
        )
        encoder = TunedEncoder(Encoder(draft), settings)
    for sheet in tqdm(sheets, "reading", unit=" chats", leave=False, disable=None):
        logits, vectors = zip(*encoder.encode(sheet.chat.messages, sheet.scores), strict=True)
        sheet.opinion = np.array(logits)
        sheet.vectors.append(np.array(vectors, dtype=np.float16))


def fit_weights(
    job: Job, train: Sequence[ChatSheet], dev: Sequence[ChatSheet], lessons: Sequence[ChatSheet]
) -> bytes:
    without = job.options.without
    vocabulary = fit_vocabulary(() if "wording" in without else train)
    signs, *tuned = zip(*(sheet.vectors for sheet in train), strict=True)
    scalers = {
        "traits": trait_scaler(train, without),
        "signs": vector_scaler(signs, used="vectors" not in without),
    }
    if tuned:
        scalers["tuned"] = vector_scaler(tuned[0])
    train_chats, dev_chats, lesson_chats = (
        [Batch.of(sheet, list(scalers.values()), vocabulary) for sheet in sheets]
        for sheets in (train, dev, lessons)
    )
    grams = len(vocabulary.buckets)
    parts: dict[str, Any] = {"vocabulary": vocabulary, **scalers}
    if job.levels.lines:
        # The tuned encoder has the training lines by heart. A tower that read a line's own tuned
        # vector would trust it blindly, so the two judge each line apart, and dev weighs them.
        traits, vector = (len(scalers[name].centre) for name in ("traits", "signs"))
        network = fit_lines(job, train_chats, dev_chats, traits, traits + vector, grams)
        opinions = [tower_logits(network, dev_chats, job.device)]
        if encoded := [sheet.opinion for sheet in dev if sheet.opinion is not None]:
            opinions.append(np.concatenate(encoded))
        lines = np.stack(opinions, axis=1)
        labelled = np.concatenate([sheet.labelled for sheet in dev])
        targets = np.concatenate([sheet.targets for sheet in dev])[labelled]
        parts["lines"] = network.export()
        parts["marker"] = fit_marker(lines[labelled], targets, lines, job.levels.exclusive)
    if job.levels.conversations:
        network = fit_authors(job, train_chats + lesson_chats, dev_chats, scalers["traits"], grams)
        parts["authors"] = network.export()
    arrays = {
        f"{name}.{key}": value for name, part in parts.items() for key, value in vars(part).items()
    }
    content = io.BytesIO()
    np.savez(content, **arrays)
    return content.getvalue()


def _about(job: Job, tuned: bool) -> str:
    text = (
        "A small causal model that scores conversations, authors and lines as messages arrive. "
        "It builds on the sign model in `signs/`, whose own card says what that learned from."
    )
    if tuned:
        origin = "the one in `manifest.json`" if job.options.encoder else "the sign model's"
        text += f" It also carries an encoder, fine-tuned from {origin}, whose licence applies."
    if job.options.without:
        text += f" It was trained without: {', '.join(job.options.without)}."
    if job.levels.conversations and not job.levels.authors:
        text += " It had no labelled authors to learn from, so check whom it names."
    return text
