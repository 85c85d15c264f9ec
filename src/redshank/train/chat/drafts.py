"""A model that is ready to be written, with its card and the record of its training."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from redshank.chat.model import KIND, ChatModel
from redshank.models.folder import CARD, ModelFolder, write_model_folder
from redshank.train.chat.card import languages_seen, model_card, signs_card
from redshank.train.chat.comparison import Row
from redshank.train.chat.job import Job, Trained
from redshank.train.chat.labels import counts
from redshank.train.job import public_name


@dataclass(frozen=True)
class Draft:
    """`alerts` says in a sentence when it alerts, and `comparison` how it did on held-out chats."""

    kind: str
    name: str
    files: Mapping[str, bytes]
    labels: Sequence[str]
    settings: Mapping[str, Any]
    provenance: Mapping[str, Any]
    alerts: str
    comparison: Sequence[Row]

    def write(self, path: Path, extra: Mapping[str, bytes] | None = None) -> ModelFolder:
        rows = [{**asdict(row), "group": row.group.error} for row in self.comparison]
        return write_model_folder(
            path,
            {**self.files, **(extra or {})},
            kind=self.kind,
            name=self.name,
            labels=list(self.labels),
            settings=self.settings,
            provenance={**self.provenance, **({"comparison": rows} if rows else {})},
        )


def trained_draft(
    job: Job,
    trained: Trained,
    signs: ChatModel,
    alerts: str | None = None,
    comparison: Sequence[Row] = (),
) -> Draft:
    """The model that a method has trained."""
    method, threshold = job.options.method, trained.threshold or 0.5
    languages = trained.settings.get("languages") or languages_seen(job.train, signs)
    settings = {**trained.settings, "languages": languages, "threshold": threshold}
    if not job.levels.conversations:
        settings |= {"decides": False, "threshold": signs.threshold}
        alerts = "It only marks lines: alerts still come from the signs."
    alerts = alerts or f"It alerts at a score of {threshold:.3g}."
    card = model_card(job, trained, languages, alerts, comparison)
    files, provenance = (
        {**trained.files, CARD: card.encode()},
        {**_record(job), **trained.provenance},
    )
    name = f"redshank-{method}"
    return Draft(method, name, files, trained.labels, settings, provenance, alerts, comparison)


def signs_draft(
    job: Job,
    signs: ModelFolder,
    changed: Mapping[str, bytes],
    alerts: str,
    comparison: Sequence[Row],
) -> Draft:
    """A sign model with some of its files `changed`."""
    files = {name: signs.read(name) for name in signs.hashes} | dict(changed)
    files[CARD] = signs_card(job, alerts, comparison).encode() + files[CARD]
    provenance = {**_record(job), "signs": f"{signs.name} {signs.version}"}
    name = "redshank-adjusted"
    return Draft(KIND, name, files, signs.labels, signs.settings, provenance, alerts, comparison)


def _record(job: Job) -> dict[str, Any]:
    options = asdict(job.options)
    if job.options.encoder:
        options["encoder"] = public_name(job.options.encoder)
    return {"options": options, "train": counts(job.train), "dev": counts(job.dev)}
