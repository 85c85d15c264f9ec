"""What is particular to one country's numbers, from `countries.toml`."""

import re
import tomllib
from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple

from redshank.lang import compiled


class Country(NamedTuple):
    """A country's customs, for lower-case text without accents.

    Attributes:
        labels: Its tax numbers, identity numbers and banks, parted by spaces. "_" is a space.
        wallets: Its services that pay to a phone number, likewise.
        not_phones: A pattern for the layouts of its other numbers.
        renumbered: A pattern for each old or roundabout way to dial, and the number that it means.
        keeps_trunk: Whether a number with no trunk prefix is as likely to be a foreign one.
    """

    labels: str = ""
    wallets: str = ""
    not_phones: str = "(?!)"
    renumbered: Sequence[Sequence[str]] = ()
    keeps_trunk: bool = False

    def renumber(self, digits: str) -> str | None:
        """The national number that `digits` mean today, if they are dialled in an old way."""
        for old, new in self.renumbered:
            if match := re.fullmatch(old, digits):
                return match.expand(new)
        return None

    def has_other_number(self, lower: str, start: int, end: int) -> bool:
        """Whether `lower[start:end]` is one of its other numbers, or lies in one."""
        layouts = compiled(rf"(?x)(?<![\w+])(?:{self.not_phones}|{_data()['anywhere']})(?!\d)")
        near = layouts.finditer(lower, max(0, start - 40), end + 40)
        return any(other.start() <= start and end <= other.end() for other in near)


@cache
def _data() -> dict[str, Any]:
    return tomllib.loads((files(__package__) / "countries.toml").read_text("utf-8"))


@cache
def country(region: str) -> Country:
    """The customs of a region. One that is not listed has only its numbering plan."""
    return Country(**_data().get(region, {}))
