"""Varies a training line without changing what it shows."""

import random
import re
import string
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import cache

from redshank.chat.signs.definitions import RETELLING
from redshank.lang import ENGLISH, language
from redshank.text import fold
from training.signs.lines import Line

_OPENERS = (
    "hey, ok so, btw, lol, haha, so, also, anyway, yo, um, oh and, well, wait, listen, look, "
    "hmm, alright, yeah, omg, bro, dude, hi, nice, cool, gg, honestly, oh, and, but, now"
).split(", ")
_CLOSERS = "lol, haha, :), ;), xd, tho, ok, ok?, btw, lmao, :p, please, <3, x, bro, yeah?".split(
    ", "
)
_SINGLISH = "lah leh lor ah la meh hor liao anot".split()
_ANYWHERE = "haha, xd, :), :D, ok, lol, ^^, <3, hmm, ..".split(", ")
_DIGITS = dict(zip("oieast", "013457", strict=True))
_NAMES = "sam alex jo kai mia noor lee ava max zed_9 pixelfox user42 tiger7 ana ben".split()
_OWN_WORDS = ("i said {}", "like i said, {}", "i told you, {}", "i'm asking again, {}", "i mean {}")
_SOMEONE = (
    "he, he, she, they, this guy, some guy, this man, that man, a guy online, someone, "
    "this person, a stranger, some random, the guy from the game, my coach, that account, "
    "a girl i met online, this dude, that creep, somebody on discord, my ex"
).split(", ")
_SAID = (
    "said, said, just said, wrote, texted me, messaged me, keeps saying, was like, goes, "
    "sent me this, literally said, told me, dmed me, kept writing, replied, typed, says"
).split(", ")
_BEFORE_TELLING = ("", "", "", "and then ", "omg ", "mum, ", "help, ", "i'm scared. ", "so ")
_AFTER_TELLING = ("", "", "", " what do i do", " and i blocked them", " is that weird?", " to me")
# Words that can stand for each other without changing what a line shows.
_ALIKE = [
    group.split(", ")
    for group in (
        "snapchat, snap, instagram, insta, kik, telegram, whatsapp, discord, signal, skype, wickr, "
        "messenger, viber, wechat, tiktok, imessage, facebook",
        "picture, pic, photo, photograph, foto, snapshot, image, video, vid, clip",
        "pictures, pics, photos, fotos, videos, vids, images, clips",
        "parents, folks, family, mum and dad, guardians, rents",
        "mum, mom, mother, dad, father, stepdad, grandma, aunt, mama, nan",
        "friends, mates, buddies, classmates, pals, besties, frens",
        "robux, vbucks, v-bucks, minecoins, nitro, gems, gift cards, skins, credits",
        "venmo, paypal, cashapp, zelle, wire",
        "money, cash, dosh, funds",
        "cop, police officer, detective, fed, policeman",
        "cops, police, feds, authorities",
        "messages, texts, chats, dms, msgs",
        "delete, erase, wipe, remove, clear",
        "mall, park, cinema, station, arcade, beach, library, cafe",
        "saturday, sunday, friday, tomorrow, tonight",
        "camera, cam, webcam",
        "laptop, tablet, console, headset, ipad, controller, hoodie",
    )
]
_SWAPS = {word: group for group in _ALIKE for word in group}
_APPS = dict.fromkeys(_ALIKE[0], _ALIKE[0])
_SWAP_CHANCE = 0.3
_LONGEST = 200


@cache
def _shorthand(code: str) -> dict[str, list[str]]:
    """Each word's chat spellings."""
    spellings = defaultdict(list)
    for short, full in language(code.partition("-")[0]).shorthand.items():
        spellings[full].append(short)
    return dict(spellings)


def _swap_words(text: str, swaps: dict[str, list[str]], chance: float, rng: random.Random) -> str:
    def swap(match: re.Match[str]) -> str:
        group = swaps.get(match[0].lower())
        return rng.choice(group) if group and rng.random() < chance else match[0]

    return re.sub(r"[\w']+", swap, text)


def with_digits(text: str, rng: random.Random, chance: float) -> str:
    """Digits for some of the letters that look like them."""
    swapped = {letter: digit for letter, digit in _DIGITS.items() if rng.random() < 0.75}
    return "".join(swapped.get(char, char) if rng.random() < chance else char for char in text)


def _typo(word: str, rng: random.Random) -> str:
    if len(word) < 4:
        return word
    at = rng.randrange(1, len(word) - 1)
    swapped = word[:at] + word[at + 1] + word[at] + word[at + 2 :]
    no_vowels = word[0] + "".join(letter for letter in word[1:] if letter not in "aeiou")
    return rng.choice((swapped, swapped, word[:at] + word[at + 1 :], no_vowels))


def _restyle(text: str, is_english: bool, rng: random.Random) -> str:
    """Punctuation and slips must not tell written lines from real ones."""
    roll = rng.random()
    if roll < 0.3:
        text = "".join(char for char in text if char not in ".,?!¿¡。，、？！؟،।")
    elif roll < 0.45 and text[-1:].isalnum():
        text += rng.choice(".!?")
    words = text.split()
    if words and rng.random() < 0.2:
        at = rng.randrange(len(words))
        words[at] = _typo(words[at], rng)
    if len(words) > 7 and rng.random() < 0.08:
        del words[rng.randrange(len(words))]
    if rng.random() < (0.15 if is_english else 0.04):
        words.insert(0, rng.choice(_OPENERS if is_english else _ANYWHERE))
    if rng.random() < (0.12 if is_english else 0.05):
        words.append(rng.choice([*_CLOSERS, *_SINGLISH] if is_english else _ANYWHERE))
    if rng.random() < 0.03:
        words.insert(0, rng.choice(("@{}", "{}:", "{},")).format(rng.choice(_NAMES)))
    return " ".join(words)


def retold(line: Line, rng: random.Random) -> Line:
    """An English line as someone else's words, which show nothing about the one who quotes them."""
    quote = rng.choice((' "{}"', ' "{}"', ': "{}"', ": {}", " '{}'", " {}")).format(line.text)
    frame = f"{rng.choice(_BEFORE_TELLING)}{rng.choice(_SOMEONE)} {rng.choice(_SAID)}"
    return Line(frame + quote + rng.choice(_AFTER_TELLING), frozenset({RETELLING}), "disclosures")


def _disguised(text: str, is_english: bool, rng: random.Random) -> str:
    roll = rng.random() / (1 if is_english else 0.6)
    if roll < (0.16 if is_english else 0.08):
        return text.replace(" ", "")
    if roll < (0.2 if is_english else 0.12):
        return with_digits(text.lower(), rng, rng.choice((0.5, 1, 1)))
    return fold(text).text if rng.random() < 0.15 else text


def varied(line: Line, filler: Sequence[str], rng: random.Random) -> Line:
    """The line retyped, and sometimes buried among ordinary sentences from `filler`."""
    text, is_english = line.text, line.language == ENGLISH
    if is_english and line.signs and rng.random() < 0.03:
        text = rng.choice(_OWN_WORDS).format(text)
    text = _swap_words(text, _SWAPS if is_english else _APPS, _SWAP_CHANCE, rng)
    if rng.random() < 0.25:
        text = _swap_words(text, _shorthand(line.language), 0.7, rng)
    text = _disguised(_restyle(text, is_english, rng), is_english, rng)
    if len(text) < 80 and rng.random() < (0.16 if is_english else 0.08):
        parts = rng.sample(filler, rng.choice((1, 1, 1, 2)))
        parts.insert(rng.randint(0, len(parts)), text)
        stop = rng.choice((".", ""))
        text = " ".join(part + stop if part[-1:].isalnum() else part for part in parts)
    return replace(line, text=text)


def begun(line: Line, rng: random.Random) -> Line:
    """The first words of a line, as someone who types in bursts sends them. Of a line with a
    sign, they are too few to show it."""
    words = line.text.split()
    most = len(words) // 3 if line.labels else len(words) - 1
    text = " ".join(words[: rng.randint(1, max(most, 1))])
    return replace(line, text=text, labels=frozenset())


def fragment(line: Line, rng: random.Random) -> Line:
    """The scorer also reads a long line in pieces."""
    words = line.text.split()
    if len(words) < 12 or (len(line.text) < _LONGEST and rng.random() < 0.6):
        return line
    start = rng.randrange(len(words) - 8)
    return replace(line, text=" ".join(words[start : start + rng.choice((6, 9, 12, 24, 40))]))


def posted(text: str, rng: random.Random) -> str:
    """Now and then with a mention or a link."""
    if rng.random() > 0.05:
        return text
    noise = "".join(rng.choices(string.ascii_lowercase + "_079", k=rng.randint(5, 10)))
    form = rng.choice(("@user {0}", "@{1} {0}", "@{1} {0}", "{0} https://t.co/{1}", "{0} #{1}"))
    return form.format(text, noise)
