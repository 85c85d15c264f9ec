"""One training run: fine-tune, export, check the export on dev, and write the model folder."""

import hashlib
import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from redshank.corpora.entities import LabelledText
from redshank.corpora.entity_splits import split
from redshank.models.folder import (
    CARD,
    NETWORK,
    TOKENIZER,
    ModelFolder,
    check_destination,
    write_model_folder,
)
from redshank.output import printable
from redshank.tagger.model import KIND, Runtime, TaggerSettings, on_threads, onnx_network
from redshank.tagger.torch_network import torch_files
from redshank.train.checkpoint import FORMAT, Checkpoints
from redshank.train.entities.card import model_card
from redshank.train.entities.learning import Learner, strict_f1
from redshank.train.entities.options import EntityOptions
from redshank.train.entities.pretrained import TaggingEncoder
from redshank.train.entities.saving import export, quantise
from redshank.train.job import Say, TrainingRun, choose_device, public_name, quiet_libraries

DEV_SHARE = 0.15
_MOST_F1_CHANGE = 0.005
_LEAST_AGREEMENT = 0.99
"""F1 of the exported model's entities against torch's. Gains and losses cannot cancel in it."""


def train_entities(
    train: Sequence[LabelledText],
    dev: Sequence[LabelledText],
    out: Path,
    options: EntityOptions | None = None,
    say: Say = lambda line: None,
) -> ModelFolder:
    """Train a tagger. Progress is kept beside `out`, so the same call resumes a broken run.

    Args:
        train: The labelled texts to learn from.
        dev: Those that choose the epoch and the decoding. If empty, a part of `train` is held out.
        out: The model folder, which is written once the tagger is whole.
        options: The encoder and settings, or None for the defaults.
        say: Receives lines of progress.
    """
    options = options or EntityOptions()
    out = Path(out).resolve()
    device = choose_device(options.device)
    check_destination(out, "trained tagger", KIND)
    if not dev:
        train, dev = split(train, DEV_SHARE, options.seed, say)
    _note_faults(train, dev, say)
    checkpoints = Checkpoints(
        out.with_name(f"{out.name}.checkpoint"), fingerprint([train, dev], options)
    )
    with quiet_libraries():
        learner = Learner(
            TrainingRun(train, dev, options, device, checkpoints, say),
            TaggingEncoder.open(options.encoder),
        )
        exportable = export(learner.network, learner.splitter) is not None
        if not exportable:
            say(
                f"note: {options.encoder} cannot be exported to ONNX. "
                'The tagger will run only where the "train" extra is installed.'
            )
        say(f"Training on {len(train):,} texts, with {len(dev):,} for dev, on {device}.")
        learner.learn()
        runtime, files, measured = _finish(learner, exportable)
    say(
        f"Strict F1 on dev: {measured['strict_f1']:.3f} as saved ({runtime}), "
        f"and {measured['torch_strict_f1']:.3f} in torch."
    )
    provenance = {
        "options": asdict(options) | {"encoder": public_name(options.encoder)},
        "chosen": learner.chosen,
        "train": _counts(train),
        "dev": _counts(dev) | measured,
    }
    settings = TaggerSettings(runtime, learner.splitter.layout, learner.decoding)
    files[CARD] = model_card(settings, provenance).encode()
    if learner.splitter.definition:
        files[TOKENIZER] = learner.splitter.definition.encode()
    check_destination(out, "trained tagger", KIND)
    folder = write_model_folder(
        out,
        files,
        kind=KIND,
        name="redshank-entities",
        labels=learner.labels,
        settings=asdict(settings),
        provenance=provenance,
    )
    checkpoints.remove()
    return folder


def fingerprint(parts: Sequence[Sequence[LabelledText]], options: EntityOptions) -> str:
    """A digest of the data, the options, and the files of an encoder that is a folder."""
    files = sorted(file for file in Path(options.encoder).glob("*") if file.is_file())
    stamps = [(file.name, file.stat().st_size, file.stat().st_mtime_ns) for file in files]
    choices = asdict(replace(options, device=None))
    digest = hashlib.sha256(json.dumps([FORMAT, choices, stamps, list(map(len, parts))]).encode())
    for text in (text for part in parts for text in part):
        spans = [(entity.start, entity.end, entity.type) for entity in text.entities]
        digest.update(json.dumps([text.text, spans]).encode())
    return digest.hexdigest()


def _finish(learner: Learner, exportable: bool) -> tuple[Runtime, dict[str, bytes], dict[str, Any]]:
    """The smallest form of the network that gives torch's results on dev, and the figures."""
    dev = learner.job.dev
    readings = learner.read(dev)
    learner.tune(readings)
    original = learner.find(readings)
    as_gold = [replace(t, entities=tuple(found)) for t, found in zip(dev, original, strict=True)]
    f1 = strict_f1(dev, original)
    plain = export(learner.network, learner.splitter) if exportable else None
    forms: dict[Runtime, bytes | None] = {
        "onnx-int8": plain and quantise(plain),
        "onnx-fp32": plain,
    }
    for runtime, content in forms.items():
        if not content:
            continue
        found = learner.find(learner.read(dev, on_threads(onnx_network(content))))
        own = strict_f1(dev, found)
        agreement = strict_f1(as_gold, found) if any(original) or any(found) else 1.0
        if abs(own - f1) <= _MOST_F1_CHANGE and agreement >= _LEAST_AGREEMENT:
            measured = {"strict_f1": own, "torch_strict_f1": f1, "agreement": agreement}
            return runtime, {NETWORK: content}, measured
        learner.job.say(f"Not using {runtime}: F1 {own:.3f}, agreement with torch {agreement:.3f}.")
    if exportable:
        learner.job.say('note: the export failed its check. The tagger needs the "train" extra.')
    return "torch", torch_files(learner.network), {"strict_f1": f1, "torch_strict_f1": f1}


def note_shared(
    train: Sequence[LabelledText], held: Sequence[LabelledText], name: str, say: Say
) -> None:
    seen = {text.text for text in train}
    if shared := [text.id for text in held if text.text in seen]:
        say(f"note: {name} texts that are also in train: {len(shared):,}, such as {shared[0]}.")


def _note_faults(train: Sequence[LabelledText], dev: Sequence[LabelledText], say: Say) -> None:
    if dev is not train:  # As the paper's last model has it, by design.
        note_shared(train, dev, "dev", say)
    if unseen := _counts(dev)["entities"].keys() - _counts(train)["entities"].keys():
        say(f"note: labels in dev that are not in train: {printable(', '.join(sorted(unseen)))}.")


def _counts(texts: Sequence[LabelledText]) -> dict[str, Any]:
    classes = Counter(entity.type for text in texts for entity in text.entities)
    return {"texts": len(texts), "entities": dict(sorted(classes.items()))}
