"""The lemmas that a `cnn` model knows. The list ships with it, so it must identify nobody.

Only common words of a public dictionary get in, and all else is the unknown word. Hashing the
rest would not do: anyone can hash a list of names.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from importlib import import_module

from simplemma.strategies import DefaultDictionaryFactory

from redshank.chat.methods.cnn_text import Line
from redshank.records import Message
from redshank.text import fold

FEWEST_CHATS = 3
_NAME_LISTS = ("en_US", "en_GB", "en_IE", "en_NZ", "en_IN")
# On those lists, but far more often not a name.
_EVERYDAY = frozenset(
    """
    good more little love way long day may guy best hope house read young case power small black
    story clear fall white lucky marry strong doctor early weeks miles deep carry short law date
    ring key rock street green fresh rich smart fair field ball glass cross foot low judge price
    church summer wall north moon cook bright park bird flowers mountain page winter brown bath
    mall bridge snow will
    """.split()
)
_LETTERS = re.compile(r"[^\W\d_]+")


def vocabulary(chats: Iterable[tuple[Sequence[Message], Sequence[Line]]]) -> dict[str, int]:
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
    """Anything else is a mark, an emoticon or the stand-in for every number."""
    return token[0].isalnum() and token not in ("xd", "o_o", "o.o", "t_t")


@cache
def _lemmas() -> Mapping[str, str]:
    """Each lower-case English word that is no name, and its lemma."""
    names: set[str] = set()
    for locale in _NAME_LISTS:
        people = import_module(f"faker.providers.person.{locale}").Provider
        names.update(map(str.lower, (*people.first_names, *people.last_names)))
    names -= _EVERYDAY
    return {
        form: lemma.lower()
        for form, lemma in DefaultDictionaryFactory().get_dictionary("en").items()
        if form.isalpha()
        and form.islower()
        and (lemma.islower() or lemma == "I")
        and form not in names
        and lemma not in names
    }
