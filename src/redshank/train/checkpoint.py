"""Saved progress, so that the same command takes up an interrupted run."""

import json
import os
import tempfile
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import safetensors
import safetensors.torch
import torch

FORMAT = 1
_SUFFIX = ".redshank.safetensors"

Tensors = dict[str, torch.Tensor]


@dataclass(frozen=True)
class Checkpoints:
    """One private file for each stage of a run. They hold numbers only, and are never pickled."""

    folder: Path
    fingerprint: str

    def save(self, stage: str, tensors: Tensors, progress: Mapping[str, Any]) -> None:
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        metadata = {"fingerprint": self.fingerprint, "progress": json.dumps(progress)}
        descriptor, name = tempfile.mkstemp(dir=self.folder, suffix=_SUFFIX)
        try:
            with os.fdopen(descriptor, "wb") as stream:
                stream.write(safetensors.torch.save(tensors, metadata))
            Path(name).replace(self.folder / f"{stage}{_SUFFIX}")
        finally:
            Path(name).unlink(missing_ok=True)

    def load(self, stage: str) -> tuple[Tensors, dict[str, Any]] | None:
        """A stage's saved progress. None if missing, damaged, or from other data or options."""
        path = self.folder / f"{stage}{_SUFFIX}"
        with suppress(OSError, safetensors.SafetensorError, ValueError, LookupError, TypeError):
            with safetensors.safe_open(path, "pt") as file:
                metadata = file.metadata()
            if metadata["fingerprint"] == self.fingerprint:
                # Read whole: Windows cannot replace a file that is still mapped.
                return safetensors.torch.load(path.read_bytes()), json.loads(metadata["progress"])
        return None

    def remove(self) -> None:
        for path in self.folder.glob(f"*{_SUFFIX}"):
            path.unlink()
        with suppress(OSError):  # Anything else in the folder is not ours to delete.
            self.folder.rmdir()
