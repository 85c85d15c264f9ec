"""The lemmas that a `cnn` model knows. The list ships with it, so it must identify nobody.

Only common words of a public dictionary get in, and all else is the unknown word. Hashing the
rest would not do: anyone can hash a list of names.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cache
from importlib import import_module
from pkgutil import iter_modules

from faker.providers import person
from simplemma.strategies import DefaultDictionaryFactory

from redshank.chat.methods.papers.cnn_text import CnnLine
from redshank.records import Message
from redshank.text import fold

FEWEST_CHATS = 3
_SURNAME_LISTS = ("en_US", "en_GB", "en_IE", "en_NZ", "en_IN")
"""Given names are taken from every country's list."""
_NICKNAMES = ("ash", "gabby", "iggy", "kat", "kev", "paddy", "peg", "pip", "reg")
# On those lists, but far more often not a name.
_EVERYDAY = frozenset(
    """
    good more little love way long day may guy best hope house read young case power small black
    story clear fall white lucky marry strong doctor early weeks miles deep carry short law date
    ring key rock street green fresh rich smart fair field ball glass cross foot low judge price
    church summer wall north moon cook bright park bird flowers mountain page winter brown bath
    mall bridge snow will my can lot an friend true ever major less us made man said job haven else
    reason sister sad math art worth general chance add line spring brain joke per minor baby beat
    marvel theres till gun mad chip sing star red candy ah odd roll media mile unique kick lady link
    buddy son tab comfort edit junior river peace pink wage fancy sky canyon author cash wing lean
    blessing nail orange tiny server boss mate skip wash valid harm storm handy miracle fed loan
    heaven captain journey bee forest tone hung pleasant tea press lemon male til queen innocent tan
    lawyer gang toy pepper among babe dock yoga lies ninja princess doll raid constant shade mentor
    jail silver era peer cap fate treasure precious cam oral hence charity cliff min mar mars
    """.split()
)
_LETTERS = re.compile(r"[^\W\d_]+")


def vocabulary(chats: Iterable[tuple[Sequence[Message], Sequence[CnnLine]]]) -> dict[str, int]:
    """Every form of each lemma that is common in `chats`, with the lemma's id, counted from 1.

    With the forms listed, a finished model needs no lemmatiser.
    """
    lemmas = _lemmas()
    seen_in: dict[str, set[int]] = defaultdict(set)
    for number, (messages, lines) in enumerate(chats):
        named = {f"{message.author} {message.author_name or ''}" for message in messages}
        participants = set(_LETTERS.findall(fold(" ".join(named)).text.lower()))
        for message, line in zip(messages, lines, strict=True):
            capitalised = {word.lower() for word in _words(message) if word[0].isupper()}
            for token in line.tokens:
                if len(token) > 1 and (token in capitalised or token in participants):
                    continue
                lemma = lemmas.get(token) if _is_word(token) else token
                if lemma and len(seen_in[lemma]) < FEWEST_CHATS:
                    seen_in[lemma].add(number)
    common = sorted(lemma for lemma, seen in seen_in.items() if len(seen) == FEWEST_CHATS)
    ids = {lemma: index for index, lemma in enumerate(common, 1)}
    forms = {form: ids[lemma] for form, lemma in lemmas.items() if lemma in ids}
    return dict(sorted((forms | {key: ids[key] for key in ids if not _is_word(key)}).items()))


def _words(message: Message) -> list[str]:
    return _LETTERS.findall(fold(message.text).text)


def _is_word(token: str) -> bool:
    """Whether it is a word. Anything else is a mark, an emoticon or the stand-in for every
    number."""
    return token[0].isalnum() and token not in ("xd", "o_o", "o.o", "t_t")


@cache
def _lemmas() -> Mapping[str, str]:
    """Each lower-case English word that is no name, and its lemma."""
    names = _names()
    return {
        form: lemma.lower()
        for form, lemma in DefaultDictionaryFactory().get_dictionary("en").items()
        if form.isalpha()
        and form.islower()
        and (lemma.islower() or lemma == "I")
        and form not in names
        and lemma not in names
    }


def _names() -> set[str]:
    names = set(_NICKNAMES)
    for locale in iter_modules(person.__path__):
        people = import_module(f"{person.__name__}.{locale.name}").Provider
        kinds = ("first_", "last_") if locale.name in _SURNAME_LISTS else ("first_",)
        for title, listed in vars(people).items():
            if title.startswith(kinds) and isinstance(listed, Collection):
                names.update(name.lower() for name in listed if isinstance(name, str))
    return names - _EVERYDAY
