"""The file of CSS selectors that says where a site keeps a listing's parts."""

import os
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any, Self

from selectolax.lexbor import LexborHTMLParser, SelectolaxError

from redshank.errors import InputError


@dataclass(frozen=True, slots=True)
class Selectors:
    """The CSS selectors of a listing's parts. `record` picks out each of several on a page."""

    title: str | None = None
    date: str | None = None
    location: str | None = None
    body: str | None = None
    ignore: str | None = None
    record: str | None = None


@dataclass(frozen=True, slots=True)
class SiteSelectors:
    everywhere: Selectors = field(default_factory=Selectors)
    by_host: Mapping[str, Selectors] = field(default_factory=dict)

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        """Read TOML: `body = "#ad"` at the top for every page, or under `["example.com"]`."""
        try:
            table = tomllib.loads(Path(path).read_text(encoding="utf-8-sig"))
        except ValueError as error:
            remedy = 'Save it as UTF-8, with lines such as body = "#listing"'
            raise InputError(str(path), f"is not valid TOML ({error})", remedy) from None
        hosts = {host: table.pop(host) for host in list(table) if isinstance(table[host], dict)}
        everywhere = replace(Selectors(), **_checked(str(path), table))
        by_host = {
            host.lower().removeprefix("www."): replace(everywhere, **_checked(str(path), entries))
            for host, entries in hosts.items()
        }
        return cls(everywhere, by_host)

    def of(self, host: str) -> Selectors:
        while host and host not in self.by_host:
            host = host.partition(".")[2]
        return self.by_host.get(host, self.everywhere)


def _checked(path: str, table: dict[str, Any]) -> dict[str, str]:
    names = [each.name for each in fields(Selectors)]
    checked = {}
    for name, value in table.items():
        if isinstance(value, dict):
            raise InputError(path, "has a nested table", 'Put a host in quotes: ["example.com"]')
        if name not in names:
            raise InputError(path, f'has an unknown key "{name}"', f"Use {', '.join(names)}")
        try:
            checked[name] = ", ".join(value if isinstance(value, list) else [value])
            LexborHTMLParser("").css(checked[name])
        except (SelectolaxError, TypeError):
            problem = f'has a "{name}" that is not a CSS selector'
            raise InputError(path, problem, 'Write it as in "div.listing p"') from None
    return checked
