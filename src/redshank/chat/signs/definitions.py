"""A warning sign, as a model's manifest describes it. It belongs to whoever asks or offers."""

import json
from collections.abc import Container, Iterable, Mapping
from importlib.resources import files
from typing import Annotated, Any, Self

from msgspec import Meta, Struct, structs

from redshank.lang import languages

RETELLING = "retelling"
"""The network's output for a refusal, or an account of what someone else did. It is no sign."""
MOST_WEIGHT = 100
EVERYDAY_SIGNS = ("age", "personal_info", "off_platform", "meeting", "gift")
"""The built-in signs that friendship, trade or a day's work can explain."""


class _Entry(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """Refuses a misspelt field, which would otherwise switch off a warning unseen."""


class SignSource(_Entry, frozen=True):
    """What marks a line with a sign. Any one of these is enough.

    Attributes:
        output: One of the network's outputs, by its name in the manifest's `labels`.
        terms: Whole words or phrases.
        language_terms: The role of a pattern in each language's file.
        offered_contact: An unprompted offer of a contact.
        taught: The heads from `redshank train signs`, which may also take a mark away.
    """

    output: str | None = None
    terms: tuple[Annotated[str, Meta(pattern=r"\w")], ...] = ()
    language_terms: str | None = None
    offered_contact: bool = False
    taught: bool = False

    def __post_init__(self) -> None:
        role = self.language_terms
        if not (self.output or self.terms or role or self.offered_contact or self.taught):
            raise ValueError("a sign needs a source")
        if role and not any(role in each.patterns for each in languages()):
            raise ValueError(f'no language has a pattern "{role}"')


class Urgency(_Entry, frozen=True):
    """A sign alerts by itself once its mark, and the network's `output` if any, reach `above`."""

    above: Annotated[float, Meta(gt=0)]
    description: str
    output: str | None = None


class Sign(_Entry, frozen=True):
    """One entry in a model's list of signs.

    Attributes:
        description: Completes "A line is marked when its author ...".
        weight: What a clear mark adds to its author's score.
        asked_back: People return it in kind, even where the first asker hid behind a cue.
        asks_age: A bare number in reply to it is an age.
        in_passing: The strength of a term's mark in a long message, where it is often only a topic.
    """

    name: Annotated[str, Meta(pattern=r"^[a-z][a-z0-9_]*\Z")]
    description: str
    weight: Annotated[float, Meta(ge=0)]
    source: SignSource
    urgent: Urgency | None = None
    asked_back: bool = False
    asks_age: bool = False
    in_passing: Annotated[float, Meta(gt=0, le=1)] = 1.0

    def weighing(self, weight: float) -> Self:
        return structs.replace(self, weight=weight)


def urgent_signs(signs: Iterable[Sign], urgency: Mapping[str, float]) -> list[str]:
    return [s.name for s in signs if s.urgent and urgency.get(s.name, 0) >= s.urgent.above]


def descriptions(signs: Iterable[Sign]) -> dict[str, str]:
    return {sign.name: sign.description for sign in signs}


def why_urgent(signs: Iterable[Sign], evidence: Container[str] | None = None) -> str:
    """What can have made an alert with this `evidence` urgent, or without it, any alert."""
    shown = (sign for sign in signs if evidence is None or sign.name in evidence)
    return " or ".join(sign.urgent.description for sign in shown if sign.urgent) or "an urgent sign"


FORMAT_1_SIGNS = json.loads(files(__package__).joinpath("format_1.json").read_bytes())
"""The signs of every model of format 1, less their numbers. New signs never go here."""
FORMAT_1_URGENT: str = next(sign["name"] for sign in FORMAT_1_SIGNS if "urgent" in sign)


def signs_of_format_1(policy: Mapping[str, Any]) -> list[dict[str, Any]]:
    """The entries for a manifest that lists no signs, and has their numbers in its `policy`."""
    urgent = {"above": policy["urgent_threshold"]}
    return [
        {**sign, "weight": policy["weights"].get(sign["name"], 0)}
        | ({"urgent": sign["urgent"] | urgent} if "urgent" in sign else {})
        for sign in FORMAT_1_SIGNS
    ]
