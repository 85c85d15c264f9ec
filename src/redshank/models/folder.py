"""A model is a folder of inert files, and a manifest that holds their hashes."""

import hashlib
import json
import os
import shutil
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self, TypeVar

import msgspec

from redshank.errors import ModelError

FORMAT = 2
"""Format 2 lists its signs. A folder with no such list is still written as format 1."""
MANIFEST = "manifest.json"
NETWORK = "model.onnx"
TOKENIZER = "tokenizer.json"
CARD = "MODEL_CARD.md"
LICENSE = "LICENSE"
BUILT_IN = Path(__file__).parent / "builtin"

Shape = TypeVar("Shape")


@dataclass(frozen=True)
class ModelFolder:
    """An opened manifest. `settings` holds the thresholds, in the shape that `kind` defines."""

    path: Path
    kind: str
    name: str
    version: str
    labels: Sequence[str]
    settings: Mapping[str, Any]
    provenance: Mapping[str, Any]
    hashes: Mapping[str, str]

    @classmethod
    def open(cls, path: str | os.PathLike[str], *kinds: str) -> Self:
        folder = Path(path)
        try:
            manifest = json.loads((folder / MANIFEST).read_bytes())
            number = manifest.pop("format")
            if number not in range(1, FORMAT + 1):
                raise ModelError(
                    f"{folder} has model format {number}, and this Redshank reads up to "
                    f"format {FORMAT}. Upgrade Redshank."
                )
            model = cls(path=folder, **manifest)
        except (OSError, ValueError, LookupError, TypeError, AttributeError):
            raise ModelError(
                f"{folder} has no readable {MANIFEST}. Give a folder that holds a Redshank model."
            ) from None
        if model.kind not in kinds:
            wanted = " or ".join(f'"{kind}"' for kind in kinds)
            raise ModelError(
                f'{folder} holds a model of kind "{model.kind}". Give one of kind {wanted}.'
            )
        return model

    def read(self, name: str) -> bytes:
        """A file's content, if it is what the manifest says."""
        file = self.path / name
        content = file.read_bytes() if file.is_file() else b""
        if hashlib.sha256(content).hexdigest() != self.hashes.get(name):
            raise ModelError(f"{file} is missing or has changed. Copy or install the model again.")
        return content


def working_hashes(hashes: Mapping[str, str]) -> list[tuple[str, str]]:
    """The hashes of the files that decide results, which a card or licence does not."""
    return sorted(item for item in hashes.items() if not item[0].endswith((CARD, LICENSE)))


def check_destination(out: Path, what: str, *kinds: str) -> None:
    """Refuse an `out` that cannot take a model. Found now, not after hours. The folder will be
    replaced, so it may hold only a model."""
    if out.exists() and not out.is_dir():
        raise ModelError(f"{out} is a file. Choose a new or empty folder.")
    if found := {file.relative_to(out).as_posix() for file in out.rglob("*") if file.is_file()}:
        try:
            known = {MANIFEST, *ModelFolder.open(out, *kinds).hashes}
        except ModelError:
            known = set()
        if found - known:
            raise ModelError(
                f"{out} holds other files than a {what}, such as {min(found - known)}. "
                "Choose a new or empty folder."
            )
    out.parent.mkdir(parents=True, exist_ok=True)
    tempfile.TemporaryFile(dir=out.parent).close()


def write_model_folder(
    path: Path,
    files: Mapping[str, bytes],
    *,
    kind: str,
    name: str,
    labels: Sequence[str],
    settings: Mapping[str, Any],
    provenance: Mapping[str, Any],
) -> ModelFolder:
    """Write a model beside `path` and then swap it in, so that a failure damages nothing."""
    if path.exists() and any(path.iterdir()) and not (path / MANIFEST).is_file():
        raise ModelError(f"{path} holds other files than a model. Choose a new or empty folder.")
    hashes = {file: hashlib.sha256(content).hexdigest() for file, content in files.items()}
    behaviour = json.dumps([working_hashes(hashes), labels, settings], sort_keys=True)
    manifest = {
        "format": FORMAT if "signs" in settings else 1,
        "kind": kind,
        "name": name,
        "version": hashlib.sha256(behaviour.encode()).hexdigest()[:12],
        "labels": labels,
        "settings": settings,
        "provenance": provenance,
        "hashes": hashes,
    }
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = Path(tempfile.mkdtemp(dir=path.parent, prefix=f".{path.name}-"))
    new, old = scratch / "new", scratch / "old"
    try:
        new.mkdir()
        for file, content in files.items():
            (new / file).parent.mkdir(exist_ok=True)
            (new / file).write_bytes(content)
        (new / MANIFEST).write_bytes(json.dumps(manifest, indent=2).encode() + b"\n")
        if path.exists():
            path.rename(old)
        new.rename(path)
    finally:
        if old.exists() and not path.exists():
            old.rename(path)
        shutil.rmtree(scratch)
    return ModelFolder.open(path, kind)


def settings_of(folder: ModelFolder, shape: type[Shape]) -> Shape:
    """The settings in the manifest, as a `shape`. Raises ModelError if they do not fit it."""
    try:
        return msgspec.convert(folder.settings, shape)
    except msgspec.ValidationError as error:
        raise ModelError(
            f"{folder.path / MANIFEST} has bad settings: {error}. Mend or copy it again."
        ) from None
