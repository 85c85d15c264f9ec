"""Writes a tagger's model card. It holds counts and label names, and no text or ids."""

from collections.abc import Mapping
from typing import Any

from redshank.output import printable
from redshank.tagger.model import TaggerSettings

_LIMITS = """\
- The dev texts chose its epoch and its decoding, so expect less on other texts. Measure it on
  those with `redshank evaluate entities`.
- It learned whatever the labels meant, with their mistakes and biases. What it finds is a lead
  for a trained person to check.
- This folder holds no training text, but weights can reveal things about the data that they were
  fitted to. Guard it as you guard that data. The encoder's licence still applies.
"""


def model_card(settings: TaggerSettings, provenance: Mapping[str, Any]) -> str:
    options, train, dev = provenance["options"], provenance["train"], provenance["dev"]
    rows = "".join(
        f"| {_code(label)} | {count:,} | {dev['entities'].get(label, 0):,} |\n"
        for label, count in train["entities"].items()
    )
    needs = 'needs the "train" extra' if settings.runtime == "torch" else "runs without torch"
    return (
        f"# redshank-entities\n\nAn entity tagger, fine-tuned from {_code(options['encoder'])} "
        f"with the {options['preset']} preset. It {needs} ({settings.runtime}).\n\n"
        f"Strict F1 on dev is {dev['strict_f1']:.3f}, and was {dev['torch_strict_f1']:.3f} in "
        "torch.\n\n## Data\n\nWhoever trained it supplied the data. `manifest.json` has the "
        "options.\n\n| | Train | Dev |\n|---|---|---|\n"
        f"| Texts | {train['texts']:,} | {dev['texts']:,} |\n{rows}\n## Limits\n\n{_LIMITS}"
    )


def _code(text: str) -> str:
    return "`" + printable(text).replace("`", " ").replace("|", "\\|") + "`"
