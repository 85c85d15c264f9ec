"""All that decides a result beside the input and the options: the code and the models."""

import hashlib
import re
import sys
from functools import cache
from importlib import metadata
from pathlib import Path

from redshank.models.folder import BUILT_IN, MANIFEST

_PACKAGE = Path(__file__).parents[1]
_CODE_AND_RULES = (".py", ".toml", ".json", ".tsv")


def identity(model: str | None) -> dict[str, str]:
    """The version or hash of each thing, by a name for the message that says what differs."""
    return {**_installation(), "the --model folder": manifest_digest(model)}


def manifest_digest(model: str | None) -> str:
    """A manifest holds each file's hash, and a file that does not match it is never loaded."""
    if model is None:
        return ""
    manifest = Path(model) / MANIFEST
    return hashlib.sha256(manifest.read_bytes()).hexdigest() if manifest.is_file() else "missing"


@cache
def _installation() -> dict[str, str]:
    """Kept from the first task, since a worker goes on running the code that it has loaded."""
    needs = [need for need in metadata.requires("redshank") or () if ";" not in need]
    names = [re.split(r"[^\w.-]", need)[0] for need in needs]
    own = [file for file in _PACKAGE.rglob("*") if file.suffix in _CODE_AND_RULES]
    own = [file for file in own if BUILT_IN not in file.parents]
    return {
        "Python": "{}.{}".format(*sys.version_info),
        "Redshank": _digest(sorted(own, key=Path.as_posix)),
        "the built-in models": _digest(sorted(BUILT_IN.rglob(MANIFEST), key=Path.as_posix)),
        **{name: metadata.version(name) for name in names},
    }


def _digest(files: list[Path]) -> str:
    digest = hashlib.sha256()
    for file in files:
        digest.update(hashlib.sha256(file.read_bytes()).digest())
    return digest.hexdigest()
