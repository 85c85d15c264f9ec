"""What Redshank knows of each language: one `<code>.toml` in this folder, behind a `Language`."""

import re
import tomllib
import unicodedata
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property
from importlib.resources import files
from typing import Any

from redshank.lang.openings import QuickSearch
from redshank.memo import Memo
from redshank.text import fold

ENGLISH = "en"
_FRAGMENT = re.compile(r"\{([a-z_]+)\}")
_NEVER = "(?!)"
_WORD = re.compile(r"[\w']+")
_LETTER = re.compile(r"[^\x00-\x7f]")
_SAMPLE = 300
_LATIN, _KANA, _IDEOGRAPHS = "LATIN", "HIRAGANA", "CJK"


@dataclass(frozen=True, eq=False)
class Language:
    """One language's rules. A role that it lacks matches nothing, and has no words.

    Attributes:
        code: Its ISO 639 code, which names its file.
        telltales: Common words, and letters or marks of its own, that show a message to be in it.
        script: The first word of its letters' Unicode names, if that script shows it. Languages
            that share one are told apart by `telltales`. `HIRAGANA` stands for both kinds of kana.
        mixed_with: The language whose patterns `search` and `match` try next.
        keep_accents: Whether accents are part of its spelling, and not a disguise.
        respell: Whether the encoder's vocabulary can undo its stretched or disguised spelling.
        stops: Its own marks for the end of a sentence.
        shorthand: Chat spellings, with what each stands for.
        patterns: Regular expressions by role, for lower-case text.
        words: Lists of words by role.

    >>> language("es").search("own_age", "tengo 12 años") is not None
    True
    """

    code: str
    name: str = ""
    telltales: frozenset[str] = frozenset()
    script: str | None = None
    mixed_with: str | None = ENGLISH
    keep_accents: bool = True
    respell: bool = False
    stops: str = ""
    shorthand: Mapping[str, str] = field(default_factory=dict, repr=False)
    patterns: Mapping[str, str] = field(default_factory=dict, repr=False)
    words: Mapping[str, tuple[str, ...]] = field(default_factory=dict, repr=False)

    @cached_property
    def pattern(self) -> Callable[[str], re.Pattern[str]]:
        """Gives its own pattern for a role, compiled on first use."""
        return cache(lambda role: re.compile(self.patterns.get(role, _NEVER)))

    @cached_property
    def quick(self) -> Callable[[str], QuickSearch]:
        """As `pattern`, for a role that most lines are searched for: it is slower to compile."""
        return cache(lambda role: QuickSearch(self.pattern(role)))

    @cached_property
    def grammars(self) -> tuple["Language", ...]:
        """Itself, then the language that its writers mix in."""
        return (
            (self,) if self.mixed_with in (None, self.code) else (self, language(self.mixed_with))
        )

    def search(self, role: str, text: str, start: int = 0) -> re.Match[str] | None:
        """The first match of `role` in `text[start:]`, by the first of `grammars` that has one."""
        for each in self.grammars:
            if found := each.pattern(role).search(text, start):
                return found
        return None

    def has(self, role: str, text: str) -> bool:
        """Whether `search` would find anything, by the `quick` patterns."""
        for each in self.grammars:  # noqa: SIM110  (a generator costs as much as the search)
            if each.quick(role).search(text):
                return True
        return False

    def match(self, role: str, text: str, start: int = 0) -> re.Match[str] | None:
        """As `search`, for a match that begins at `start`."""
        for each in self.grammars:
            if found := each.pattern(role).match(text, start):
                return found
        return None


@cache
def languages() -> tuple[Language, ...]:
    """Every language that has a file, English first."""
    paths = (path for path in files(__name__).iterdir() if path.name.endswith(".toml"))
    found = (_read(path.name[:-5], tomllib.loads(path.read_text("utf-8"))) for path in paths)
    return tuple(sorted(found, key=lambda each: (each.code != ENGLISH, each.code)))


@cache
def language(code: str) -> Language:
    """The language with this code. One with no file is left as it is written."""
    return next((each for each in languages() if each.code == code), None) or Language(code)


@cache
def pooled_words(role: str) -> frozenset[str]:
    """All languages' words for a role, for where writers mix them freely, as in a disguise."""
    return frozenset(word for each in languages() for word in each.words.get(role, ()))


@cache
def pooled_pattern(role: str) -> re.Pattern[str]:
    """Matches what any language's pattern for the role does. They must not name their groups."""
    sources = (each.patterns[role] for each in languages() if role in each.patterns)
    return re.compile("|".join(sources) or _NEVER)


@cache
def pooled_quick(role: str) -> QuickSearch:
    """As `pooled_pattern`, for a role that most lines are searched for."""
    return QuickSearch(pooled_pattern(role))


def any_of(*roles: str) -> str:
    """The source of a group that matches any language's pattern, or word, for these roles."""
    sources = [each.patterns[r] for r in roles for each in languages() if r in each.patterns]
    if words := [word for role in roles for word in pooled_words(role)]:
        sources.append(_either(words))
    return f"(?:{'|'.join(sources) or _NEVER})"


@cache
def compiled(source: str) -> re.Pattern[str]:
    """Compile a pattern on first use. Most runs need few of the decoders' long patterns."""
    return re.compile(source)


def _either(words: list[str]) -> str:
    longest_first = sorted(set(words), key=lambda word: (-len(word), word))
    return f"(?:{'|'.join(re.escape(word).replace('_', ' ') for word in longest_first)})"


def language_of(text: str) -> Language | None:
    """The language that one message's own words or script show, or None if they show none.

    >>> language_of("cual es tu snap?").code
    'es'
    >>> [language_of(text).code for text in ("今天很好", "今日は晴天", "ты где", "ти де")]
    ['zh', 'ja', 'ru', 'uk']
    """
    written = text[:_SAMPLE].lower()
    is_ascii = written.isascii()
    folded = written if is_ascii else fold(written).text
    words = _WORD.findall(folded)
    english = language(ENGLISH)
    in_english = len(english.telltales.intersection(words))
    # Foreign words around an English sentence must not keep it from being read.
    if in_english > 1:
        return english
    # Among Latin words, folding reads some Cyrillic ones as Latin, so both readings count.
    pieces = words if is_ascii else {*words, *_WORD.findall(written), *_LETTER.findall(written)}
    if not folded.isascii() and (found := _written_in(_main_script(folded))):
        return max(found, key=lambda each: len(each.telltales.intersection(pieces)))
    if telling := _telltales().keys() & pieces:
        votes = Counter(code for telltale in telling for code in _telltales()[telltale])
        code = max(sorted(votes), key=votes.__getitem__)
        # One short word, such as "es" or "ta", is as likely to be a name or slang.
        is_enough = votes[code] > 1 or len(max(telling, key=len)) > (2 if len(words) <= 3 else 3)
        if is_enough and votes[code] > in_english:
            return language(code)
    return english if in_english else None


@cache
def _telltales() -> dict[str, list[str]]:
    codes: dict[str, list[str]] = {}
    for each in languages()[1:]:
        for word in {word if len(word) == 1 else fold(word).text for word in each.telltales}:
            # Among Latin letters, one of another script is more often a disguise.
            if len(word) > 1 or not each.script:
                codes.setdefault(word, []).append(each.code)
    return codes


def _main_script(text: str) -> str:
    scripts = Counter(_SCRIPTS.of(filter(str.isalpha, text)))
    if _KANA in scripts:
        scripts[_KANA] += scripts.pop(_IDEOGRAPHS, 0)
    # Writers of every script name apps and games in Latin letters, so those count for half.
    return max(scripts, key=lambda name: scripts[name] * (1 if name == _LATIN else 2), default="")


@cache
def _written_in(script: str) -> tuple[Language, ...]:
    return tuple(each for each in languages() if each.script == script)


def _script_of(letter: str) -> str:
    script = unicodedata.name(letter, "").partition(" ")[0]
    return _KANA if script == "KATAKANA" else script


_SCRIPTS = Memo(_script_of)


def _read(code: str, data: dict[str, Any]) -> Language:
    # A pattern may use one of its file's word lists as it would a fragment.
    fragments = {role: _either(words.split()) for role, words in data.get("words", {}).items()}
    fragments |= data.pop("fragments", {})

    def expanded(source: str) -> str:
        joined = "".join(line.strip(" ") for line in source.split("\n"))
        return _FRAGMENT.sub(lambda name: expanded(fragments[name[1]]), joined)

    data.pop("examples", None)
    normalising = data.pop("normalising", {})
    # Folded as a message is, which changes Korean's lone consonants and one Thai vowel.
    shorthand = fold(normalising.pop("shorthand", ""), keep_accents=True).text
    pairs = (pair.strip().split("=") for pair in shorthand.split(","))
    return Language(
        code,
        telltales=frozenset(data.pop("telltales", "").split()),
        shorthand={pair[0]: pair[-1] for pair in pairs if pair[0]},
        patterns={role: expanded(source) for role, source in data.pop("patterns", {}).items()},
        words={role: tuple(words.split()) for role, words in data.pop("words", {}).items()},
        **normalising,
        **data,
    )
