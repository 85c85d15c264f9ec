"""Writes the folder that a device client needs, and refuses the models that cannot go in one."""

import io
import json
import os
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from redshank.chat.deciders.trained import JudgingDecider
from redshank.chat.model import KIND, ChatModel, SignSettings, open_folder, sign_folder
from redshank.chat.signs.context_head import CONTEXT_HEAD
from redshank.chat.signs.scorer import SCREEN
from redshank.device.characters import character_tables
from redshank.device.rules import sign_rules
from redshank.device.stream import pack_stream
from redshank.device.vectors import make_vectors
from redshank.device.vocabulary import vocabularies
from redshank.errors import ModelError
from redshank.models.folder import (
    CARD,
    LICENSE,
    NETWORK,
    ModelFolder,
    check_destination,
    write_model_folder,
)
from redshank.models.runtime import Encoder

DEVICE = "device"
PAGE = "CLIENT.md"
CLIENT_FORMAT = 3
"""Goes up whenever a client written from an earlier page would be wrong."""
MOST_BYTES = 25_000_000

_MANIFEST_BYTES = 5_000
_INSTEAD = "Export a `stream` model trained with --without tuning, or the built-in model."
_REFUSED = {
    "window": (
        "a `window` model, which needs the sign model beside its own encoder to catch an urgent "
        "threat, and the two do not fit in 25 MB."
    ),
    "cnn": (
        "a `cnn` model, whose features come from Python language libraries that a client cannot "
        "reproduce."
    ),
    "entities": "an entity tagger, which raises no alerts.",
    DEVICE: "an export already.",
}


def export_model(model: str | os.PathLike[str] | None, out: str | os.PathLike[str]) -> ModelFolder:
    """Export the model in the folder `model`, or the built-in one. `out` appears once it is whole,
    and replaces nothing but an earlier export."""
    source, out = _open(model), Path(out).resolve()
    stream = pack_stream(source) if source.kind == "stream" else None
    _check_destination(out)
    loaded = ChatModel.load(source.path, threads=1)
    signs = sign_folder(source)
    screen = signs.read(SCREEN) if SCREEN in signs.hashes and not stream else None
    encoder = Encoder(signs, threads=1)
    files, arrays = vocabularies(signs)
    first, last = encoder.tokenizer.encode("").ids
    rules = sign_rules(loaded.signs)
    rules["ids"] = {"first": first, "last": last, "stops": sorted(loaded.scorer.stops)}
    [urgent] = (sign.urgent for sign in loaded.signs if sign.urgent)
    settings = {
        "client_format": CLIENT_FORMAT,
        "method": source.kind,
        "languages": loaded.languages,
        "sign_languages": loaded.sign_languages,
        "mark_threshold": SignSettings.of(signs).mark_threshold,
        "policy": asdict(loaded.policy) | {"urgent_threshold": urgent.above},
    }
    files |= {name: signs.read(name) for name in (NETWORK, CARD, LICENSE) if name in signs.hashes}
    if screen:
        files[SCREEN] = screen
    if CONTEXT_HEAD in signs.hashes:
        head = np.load(io.BytesIO(signs.read(CONTEXT_HEAD)), allow_pickle=False)
        arrays |= {f"context_{name}": head[name] for name in head}
    if stream:
        loaded = replace(loaded, judge=stream.judge)
        rules["stream"] = stream.rules
        arrays |= stream.arrays
        settings["stream_threshold"] = loaded.threshold
        assert isinstance(loaded.decider, JudgingDecider)
        settings["signs_threshold"] = loaded.decider.by_signs.threshold
    rules["arrays"], files["arrays.bin"] = _joined(arrays)
    files |= {
        PAGE: Path(__file__).with_name(PAGE).read_bytes(),
        "rules.json": _json(rules, indent=1),
        "characters.json": _json(character_tables()),
        "vectors.json": _json(make_vectors(loaded, encoder, screen)),
    }
    if (size := sum(map(len, files.values())) + _MANIFEST_BYTES) > MOST_BYTES:
        raise ModelError(
            f"An export of {source.path} would take {size:,} bytes, and the limit is "
            f"{MOST_BYTES:,}. Give a smaller model."
        )
    _check_destination(out)
    return write_model_folder(
        out,
        files,
        kind=DEVICE,
        name=source.name,
        labels=signs.labels,
        settings=settings,
        provenance={"from": source.version},
    )


def _open(model: str | os.PathLike[str] | None) -> ModelFolder:
    if model is None:
        return open_folder(None)
    folder = ModelFolder.open(model, KIND, "stream", *_REFUSED)
    if folder.kind in _REFUSED:
        raise ModelError(f"{folder.path} holds {_REFUSED[folder.kind]} {_INSTEAD}")
    return folder


def _check_destination(out: Path) -> None:
    check_destination(out, "device export", DEVICE)
    # An export is flat, and that check sees no empty folder or dangling link.
    entries = list(out.iterdir()) if out.exists() else []
    if others := [path.name for path in entries if path.is_symlink() or not path.is_file()]:
        raise ModelError(
            f"{out} holds other files than a device export, such as {min(others)}. "
            "Choose a new or empty folder."
        )


def _joined(arrays: dict[str, NDArray[Any]]) -> tuple[dict[str, Any], bytes]:
    """Each array's place, and all of them end to end: the widest types first, to stay aligned."""
    places, content = {}, b""
    for name, array in sorted(arrays.items(), key=lambda item: -item[1].itemsize):
        places[name] = {"type": array.dtype.name, "shape": array.shape, "offset": len(content)}
        content += array.astype(array.dtype.newbyteorder("<")).tobytes()
    return places, content


def _json(content: Any, indent: int | None = None) -> bytes:
    separators = (",", ": " if indent else ":")
    written = json.dumps(content, ensure_ascii=False, indent=indent, separators=separators)
    return f"{written}\n".encode()
