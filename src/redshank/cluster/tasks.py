"""What runs on a worker. Every task first proves that it would do what the client would."""

import hashlib
import os
import threading
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

from redshank.cluster.blocks import Accounts, items_in, sort_block
from redshank.cluster.frames import frame, frames, whole_file
from redshank.cluster.identity import identity, manifest_digest
from redshank.cluster.jobs import ClusterJob
from redshank.errors import RedshankError
from redshank.records import Source

SOURCES = "sources"

_LOADING = threading.Lock()


@dataclass(frozen=True)
class Setup:
    """What every task is given: the job, the client's `identity` and the run's own folder."""

    job: ClusterJob
    identity: dict[str, str]
    scratch: Path


def prepare(setup: Setup) -> None:
    _model(setup)


def sort(setup: Setup, block: int) -> Accounts:
    _check(setup)
    return sort_block(setup.scratch, block)


def work(setup: Setup, blocks: int, start: int, stop: int) -> str:
    """Run the job on a range of buckets. Gives the digest of the part that it wrote."""
    model = _model(setup)
    with (setup.scratch / SOURCES).open("rb") as stream:
        sources = [Source(*values) for values in next(frames(stream))]
    items = items_in(setup.scratch, blocks, range(start, stop))
    sourced = ((place, packed, sources[number]) for place, number, packed in items)
    name, digest = f"{start}-{stop}", hashlib.sha256()
    with whole_file(setup.scratch / name) as stream:
        for entry in setup.job.entries(model, sourced):
            stream.write(content := frame(entry))
            digest.update(content)
        stream.flush()
        os.fsync(stream.fileno())
    return digest.hexdigest()


def _check(setup: Setup) -> None:
    if not os.access(setup.scratch, os.W_OK):
        raise RedshankError(
            f"A worker cannot write to {setup.scratch.parent}. Run the workers as this user, and "
            "give --work-dir a folder that they all have at the same path."
        )
    own = identity(setup.job.model)
    if different := [name for name, value in setup.identity.items() if own.get(name) != value]:
        raise RedshankError(
            f"A worker differs from this machine in {', '.join(different)}. Give the workers the "
            "same installation, with any model at the same path, and restart them."
        )


def _model(setup: Setup) -> Any:
    _check(setup)
    with _LOADING:
        model = _loaded(setup.job.load, setup.job.model, manifest_digest(setup.job.model))
    _check(setup)  # The folder may have been trained anew meanwhile.
    return model


@lru_cache(maxsize=2)
def _loaded(load: Callable[[str | None], Any], path: str | None, _digest: str) -> Any:
    return load(path)
