"""What a user's label, such as "Phone Number" or "IG_HANDLE", means to the decoders."""

import os
import re
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from typing import TYPE_CHECKING, TypeAlias

from redshank.lang import pooled_words
from redshank.platforms.names import NAMES, OWN_TYPES, PLATFORMS, Clarity, skeleton
from redshank.records import INVITE, Entity
from redshank.text import fold

if TYPE_CHECKING:
    from redshank.tagger import Tagger

Model: TypeAlias = "str | os.PathLike[str] | Tagger"
"""A tagger from `redshank train entities`, or its folder."""

ADDITIONS = ("labelled", "all", "none")
"""Which contacts that a tagger missed are added: of kinds that it has a label for, all or none."""

PHONE, EMAIL, USERNAME, NAME, LOCATION = "phone", "email", "username", "name", "location"

_KINDS = {
    word: kind
    for kind in (PHONE, EMAIL, USERNAME, NAME, LOCATION)
    for word in pooled_words(f"{kind}_labels")
}
_NARROW = re.compile(r"fax|whats\W*app|gamer", re.IGNORECASE)
_PHONE_VALUE = re.compile(r"\+\d{7,15}")
_EMAIL_VALUE = re.compile(r"[^@\s]+@[^@\s]+\.[^@\s]+")


@lru_cache(maxsize=1024)
def kind_of(label: str) -> str | None:
    """One of the five kinds above, a platform's name, or None for a label such as "product"."""
    words = re.findall(r"[a-z]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", fold(label).text).lower())
    bare = [word for word in words if word not in pooled_words("label_padding")]
    core = "".join(word for word in bare if word not in pooled_words("account_labels"))
    for spelling in ("".join(words), "".join(bare)):
        if spelling in _KINDS:
            return _KINDS[spelling]
    if not core:
        return _KINDS.get(bare[0]) if bare else None
    is_account = core != "".join(words)
    if core in PLATFORMS and (is_account or core not in pooled_words("everyday_labels")):
        return core
    platform, clarity = NAMES.get(skeleton(core), (None, Clarity.VAGUE))
    if platform and (is_account or clarity > Clarity.VAGUE):
        return platform.name or USERNAME
    return _KINDS.get(core)


def is_contact(label: str) -> bool:
    return kind_of(label) not in (None, NAME, LOCATION)


def label_for(kind: str, labels: Sequence[str]) -> str | None:
    """The label that suits any contact of `kind`. "Fax" is read as a phone, but few phones are."""
    fitting = [label for label in labels if kind_of(label) == kind and not _NARROW.search(label)]
    return max(fitting, key=lambda label: label.casefold().startswith(kind), default=None)


def is_handle(kind: str | None) -> bool:
    return kind == USERNAME or (kind is not None and kind in PLATFORMS)


def platform_of(entity: Entity) -> str | None:
    return entity.platform or (entity.type if entity.type in OWN_TYPES else None)


def as_built_in(entity: Entity) -> Entity:
    """An entity under a user's label as the decoders would name it, so that the two can link."""
    kind, value = kind_of(entity.type), entity.value or ""
    if entity.type == INVITE:
        return entity
    if _PHONE_VALUE.fullmatch(value) and kind not in (NAME, LOCATION):
        return replace(entity, type=PHONE)
    if _EMAIL_VALUE.fullmatch(value) and kind not in (NAME, LOCATION):
        return replace(entity, type=EMAIL)
    platform = entity.platform or (kind if is_handle(kind) and kind != USERNAME else None)
    if platform in OWN_TYPES:
        return replace(entity, type=platform, platform=None)
    if platform:
        return replace(entity, type=USERNAME, platform=platform)
    return replace(entity, type=kind or entity.type)
