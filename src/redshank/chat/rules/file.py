"""Reads a rules file, and names the line of anything that is wrong in it."""

import hashlib
import os
import re
import tomllib
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches
from pathlib import Path
from typing import Any, Self

from redshank.chat.rules.addresses import as_domain, as_handle
from redshank.chat.rules.phrases import MOST_WORDS, words_in
from redshank.chat.signs.definitions import MOST_WEIGHT, Sign
from redshank.errors import InputError

FORMAT = 1
_MOST_BYTES = 10_000_000
_LONGEST_NAME, _LONGEST_VERSION = 80, 24
_KEYS = {
    "": ("format", "version", "add", "exempt", "own", "weights"),
    "add": ("name", "sign", "phrases"),
    "exempt": ("name", "sign", "phrases"),
    "own": ("domains", "handles"),
}
_PATTERN = re.compile(r"[*|\\^\[\]{}]")


@dataclass(frozen=True)
class PhraseRule:
    """An exemption with no `sign` holds for all of them."""

    name: str
    sign: str | None
    phrases: tuple[str, ...]


@dataclass(frozen=True)
class Rules:
    """A checked rules file. `version` has the file's own, if any, and a hash of what it says."""

    added: tuple[PhraseRule, ...]
    exempt: tuple[PhraseRule, ...]
    domains: tuple[str, ...]
    handles: tuple[str, ...]
    weights: tuple[tuple[str, float], ...]
    version: str = ""

    @classmethod
    def read(cls, path: str | os.PathLike[str], signs: Sequence[Sign]) -> Self:
        """The rules in a TOML file, for a model with these `signs`. Raises InputError."""
        top = _Table.of(Path(path))
        if top.values.get("format", FORMAT) != FORMAT:
            raise top.error("format", "has a format that is not known", "Upgrade Redshank")
        names = [sign.name for sign in signs]
        added, exempt = (tuple(_phrase_rules(top, kind, names)) for kind in ("add", "exempt"))
        own, weights = top.table("own"), top.table("weights")
        rules = cls(
            added,
            exempt,
            own.addresses("domains", as_domain, "example.com or discord.gg/example"),
            own.addresses("handles", as_handle, "@example_game"),
            tuple((weights.sign(key, key, names), weights.weight(key)) for key in weights.values),
        )
        digest = hashlib.sha256(ascii(rules).encode()).hexdigest()[:8]
        label = top.text("version", _LONGEST_VERSION)
        return replace(rules, version=f"{label}+{digest}" if label else digest)

    def weighed(self, signs: Sequence[Sign]) -> tuple[Sign, ...]:
        weights = dict(self.weights)
        return tuple(sign.weighing(weights.get(sign.name, sign.weight)) for sign in signs)


def _phrase_rules(top: "_Table", kind: str, signs: Sequence[str]) -> Iterator[PhraseRule]:
    for number, table in enumerate(top.tables(kind), 1):
        if (sign := table.text("sign", _LONGEST_NAME)) is not None:
            table.sign("sign", sign, signs)
        elif kind == "add":
            raise table.error("", "has an [[add]] with no sign", 'Add a line such as sign = "gift"')
        if not (phrases := table.texts("phrases")):
            remedy = 'Add a line such as phrases = ["free gems"]'
            raise table.error("", f"has an [[{kind}]] with no phrases", remedy)
        for phrase in phrases:
            if _PATTERN.search(phrase):
                remedy = "Rules take no wildcards or regular expressions, so list each wording"
                raise table.error("phrases", "has a pattern for a phrase", remedy, phrase)
            if not 0 < len(words_in(phrase)) <= MOST_WORDS:
                problem = f"has a phrase with no word, or with over {MOST_WORDS}"
                raise table.error("phrases", problem, "Give a word or a few", phrase)
        yield PhraseRule(table.text("name", _LONGEST_NAME) or f"{kind} {number}", sign, phrases)


@dataclass(frozen=True)
class _Table:
    """A table of the file, whose header is at index `start` of `lines`.

    tomllib gives no positions, so a key's line is looked for in the text.
    """

    file: str
    lines: list[str]
    name: str
    start: int
    values: dict[str, Any]

    def __post_init__(self) -> None:
        known = _KEYS.get(self.name, self.values)
        for key in self.values:
            if key not in known:
                remedy = _choice(key, known)
                if self.name and key in _KEYS[""][:2]:
                    remedy = "Move it to the top of the file"
                raise self.error(key, f'has the unknown key "{key}"', remedy)

    @classmethod
    def of(cls, path: Path) -> Self:
        try:
            with path.open("rb") as stream:
                content = stream.read(_MOST_BYTES + 1)
            if len(content) > _MOST_BYTES:
                raise InputError(str(path), "is larger than 10 MB", "Give a rules file")
            text = content.decode("utf-8-sig")
            return cls(str(path), text.split("\n"), "", 0, tomllib.loads(text))
        except OSError as error:
            problem, remedy = f"cannot be read ({error.strerror})", "Check the path"
        except UnicodeError:
            problem, remedy = "is not UTF-8", "Save it again as UTF-8"
        except (ValueError, RecursionError) as error:
            problem = f"is not valid TOML: {error}"
            remedy = 'Put text in straight "quotes", and [[add]] or [[exempt]] above each rule'
        raise InputError(str(path), problem, remedy)

    def error(self, key: str, problem: str, remedy: str, value: str = "") -> InputError:
        at = self._find(rf"(?:^|[\[{{,.])\s*[\"']?{re.escape(key)}[\"']?\s*[=\].]", self.start)
        at = self._find(f"[\"']{re.escape(value)}[\"']", at) if value else at
        return InputError(self.file, problem, remedy, f"line {(at if key else self.start) + 1}")

    def table(self, key: str) -> "_Table":
        if not isinstance(values := self.values.get(key, {}), dict):
            raise self.error(key, f'has "{key}" in the wrong form', f"Write it as [{key}]")
        return _Table(self.file, self.lines, key, self._find(rf"^[\s\[]*{key}\b", 0), values)

    def tables(self, key: str) -> Iterator["_Table"]:
        entries = self.values.get(key, [])
        if not (isinstance(entries, list) and all(isinstance(each, dict) for each in entries)):
            remedy = f"Write [[{key}]], in double brackets, above each rule"
            raise self.error(key, f'has "{key}" in the wrong form', remedy)
        header = re.compile(rf"[\s\[]*{key}\b")
        starts = (at for at, line in enumerate(self.lines) if header.match(line))
        start = 0
        for values in entries:
            yield _Table(self.file, self.lines, key, start := next(starts, start), values)

    def text(self, key: str, longest: int) -> str | None:
        value = self.values.get(key)
        if value is None or isinstance(value, list | dict):
            if value is not None:
                raise self.error(key, f'has several values for "{key}"', "Give one, in quotes")
            return None
        if len(text := str(value)) > longest or not text.isprintable():
            raise self.error(key, f'has too long a "{key}"', f"Give up to {longest} characters")
        return text

    def texts(self, key: str) -> tuple[str, ...]:
        value = self.values.get(key, [])
        listed = [value] if isinstance(value, str) else value
        if not (isinstance(listed, list) and all(isinstance(each, str) for each in listed)):
            raise self.error(key, f'has "{key}" that are not text', 'Write ["one", "another"]')
        return tuple(listed)

    def addresses(self, key: str, read: Any, example: str) -> tuple[str, ...]:
        for text in self.texts(key):
            if not read(text):
                problem = f'has "{text}" among its {key}'
                raise self.error(key, problem, f"Write one such as {example}", text)
        return tuple(map(read, self.texts(key)))

    def sign(self, key: str, name: str, signs: Sequence[str]) -> str:
        if name not in signs:
            remedy = f"{_choice(name, signs)}, or teach a new one with `redshank train signs`"
            raise self.error(key, f'has the unknown sign "{name}"', remedy)
        return name

    def weight(self, key: str) -> float:
        if type(value := self.values[key]) not in (int, float) or not 0 <= value <= MOST_WEIGHT:
            remedy = f"Give a number from 0 to {MOST_WEIGHT}, with no quotes"
            raise self.error(key, f'has a bad weight for "{key}"', remedy)
        return float(value)

    def _find(self, pattern: str, start: int) -> int:
        search, lines = re.compile(pattern).search, enumerate(self.lines[start:], start)
        return next((at for at, line in lines if line[:1] != "#" and search(line)), start)


def _choice(word: str, known: Collection[str]) -> str:
    close = get_close_matches(word.lower(), known, 1)
    return f'Write "{close[0]}"' if close else f"Choose from {', '.join(known)}"
