"""Telling everyday words from made-up names."""

from functools import cache, lru_cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from spellchecker import SpellChecker

SMALL_WORDS = frozenset(
    """a an the and or but so if as at by for from in into of off on onto out over to up with
    i me my mine myself we us our you your yours u ur ya yo he him his she her hers it its they them
    their this that these those there here is am are was were be been being do does did have has had
    can could will would should may might must not no yes yeah yea yep yup yh ye nah nope ok okay k
    kk sure fine cool just only also too very really all any some more most now then than when where
    who what why how which while because cuz bc im ive id ill dont cant wont isnt doesnt didnt thats
    whats youre lol lmao lmfao rofl haha hehe omg idk idc ikr btw tbh ngl imo smh brb gtg ttyl rn
    lmk hmu pls plz please thx ty thanks tho though tmrw bro bruh dude man guys um uh hmm oh ah well
    hey hi hello bye add dm dms pm msg message text txt call follow find check hit get got go see
    asap fyi etc instead anyway again today tonight tomorrow later soon first back down still even
    like same new old one other another each both about after before never always already maybe
    gonna wanna gotta kinda dunno lemme gimme alright aight ofc obv nvm wbu hbu wyd sry sec wait
    name username user handle account acc acct tag page profile link bio info details pics pix
    al el la en de del por para con y es mi le les et est sur mon und ist auf mein il""".split()
)
_LANGUAGE_OF = {"es": "es", "mi": "es", "est": "fr", "mon": "fr", "ist": "de", "mein": "de"}
_LANGUAGE_OF |= {"mio": "it", "meu": "pt", "mijn": "nl"}
_COMMON = 1e-5
_LONGEST_WORD = 30


@cache
def _dictionary(language: str) -> "SpellChecker":
    # Imported and read on first use, because most texts never raise the question.
    from spellchecker import SpellChecker

    return SpellChecker(language=language)


def language_of(words: list[str]) -> str:
    """The language that these small words suggest."""
    return next((_LANGUAGE_OF[word] for word in words if word in _LANGUAGE_OF), "en")


def is_word(word: str, language: str = "en") -> bool:
    return word in SMALL_WORDS or word in _dictionary("en") or word in _dictionary(language)


def is_common(word: str) -> bool:
    return word in SMALL_WORDS or _dictionary("en").word_usage_frequency(word) >= _COMMON


def is_misspelt(word: str) -> bool:
    dictionary = _dictionary("en")
    return bool(dictionary.known(dictionary.edit_distance_1(word[:_LONGEST_WORD])))


@lru_cache(maxsize=4096)
def is_compound(word: str) -> bool:
    """Whether `word` is two or more words run together, as "warblerwick" is."""
    if len(word) > _LONGEST_WORD:
        return False
    return any(
        is_word(word[:cut]) and (is_word(word[cut:]) or is_compound(word[cut:]))
        for cut in range(3, len(word) - 2)
    )
