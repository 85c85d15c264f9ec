"""Invented listings and chat lines, and the corpora's texts with other names and letter case."""

import random
import re
import string
from collections import Counter
from itertools import accumulate
from pathlib import Path

from faker import Faker

from redshank.text import fold
from training.names.corpus import Text

_LOCALES = {
    **{"en_US": 10, "en_GB": 3, "en_IN": 1.5, "en_IE": 1, "es_MX": 2, "en_NG": 0.7},
    **dict.fromkeys(["fr_FR", "de_DE", "it_IT", "pt_BR", "pl_PL", "tr_TR", "sw", "en_PK"], 0.4),
}
_CALLING_CODES = {"1": 10, "44": 4, "61": 1, "353": 0.5, "64": 0.3, "34": 0.3, "49": 0.3, "39": 0.3}
_LISTS = {
    "trade": "plumbing,dog walking,guitar lessons,Spanish tutor,math tutoring,house cleaning,"
    "removals,lawn care,nails and lashes,braids,catering,tax prep,yoga,Thai cooking class,roofing,"
    "pet sitting,bike repair,German classes,photography,alterations,handyman,tattoos,bakery,"
    "Chinese lessons,Italian catering,window washing,personal training,junk hauling,drywall",
    "thing": "sofa,Honda Civic,Ford van,iPhone,Xbox,crib,futon,kayak,IKEA desk,Trek bike,room,"
    "studio flat,firewood,Nintendo Switch,Yamaha keyboard,oak dresser,puppy crate,Dyson,sublet,"
    "Toyota,Lego set,Persian rug,treadmill,Samsung TV,concert ticket,Weber grill,Dell laptop",
    "app": "snap,snapchat,sc,snp,insta,instagram,ig,the gram,whatsapp,whats app,wa,kik,telegram,tg,"
    "tele,signal,discord,disc,twitter,twt,x,tiktok,onlyfans,OF,fb,messenger,line,wechat,skype,"
    "steam,psn,venmo,cash app,zoom,facetime,yubo,threema,session,snappy,insty",
    "site": "example,gmail,yahoo,outlook,proton,icloud,aol",
}
_DIGIT_WORDS = [
    "zero one two three four five six seven eight nine",
    "oh one two three four five six seven eight nine double triple",
    "zero won too tree fore fiv sicks sevn ait niner",
    "zero wun too tree fower fife six seven ate niner",
    "cero uno dos tres cuatro cinco seis siete ocho nueve",
    "zéro un deux trois quatre cinq six sept huit neuf",
    "null eins zwei drei vier fünf sechs sieben acht neun",
    "zero uno due tre quattro cinque sei sette otto nove",
    "zero um dois três quatro cinco seis sete oito nove",
]
_JOINS = [" ", " ", " ", ", ", ", ", ". ", ". ", " - ", "! ", " | ", "\n", " ✨ "]
_CHOICE = re.compile(r"\(([^()]*)\)")
_TAGGED = {"first": "name", "full": "name", "place": "location", "region": "location"}


class Inventor:
    def __init__(self, rng: random.Random) -> None:
        self._rng = rng
        self._fakers = [Faker(locale) for locale in _LOCALES]
        for faker in self._fakers:
            faker.seed_instance(rng.getrandbits(32))
        lines = Path(__file__).with_name("phrases.txt").read_text("utf-8").splitlines()
        self._phrases = [line for line in lines if not line.startswith("#")]
        self._towns = [_towns(code) for code in _CALLING_CODES]

    def text(self) -> Text:
        """A few phrases with their slots filled."""
        rng = self._rng
        text, spans = "", []
        for phrase in rng.sample(self._phrases, rng.choice([1, 1, 2, 2, 3, 3, 4])):
            phrase = _CHOICE.sub(lambda choice: rng.choice(choice[1].split("|")), phrase)
            if rng.random() < 0.4:
                phrase = phrase[0].upper() + phrase[1:]
            text += rng.choice(_JOINS) if text else ""
            for index, part in enumerate(re.split(r"\{(\w+)\}", phrase)):
                filled = self._fill(part) if index % 2 else part
                if index % 2 and part in _TAGGED:
                    spans.append((len(text), len(text) + len(filled), _TAGGED[part]))
                text += filled
        return Text(text, spans)

    def renamed(self, original: Text) -> Text:
        """The same words about other people and places, which teaches context and rare names."""
        text, spans, position = "", [], 0
        for start, end, kind in original.spans:
            old = new = original.text[start:end]
            if kind != "other" and not old.startswith("#"):
                person = "full" if " " in old else self._rng.choice(["first", "first", "last"])
                new = self._fill(person if kind == "name" else "place")
                new = new.lower() if old.islower() else new.upper() if old.isupper() else new
            text += original.text[position:start]
            spans.append((len(text), len(text) + len(new), kind))
            text, position = text + new, end
        return Text(text + original.text[position:], spans)

    def recased(self, original: Text) -> Text:
        """Sometimes in lower case, capitals or title case, so that case stays only a hint."""
        text = original.text
        (changed,) = self._rng.choices(
            [text, text.lower(), text.upper(), text.title()], [72, 20, 5, 3]
        )
        return Text(changed, original.spans) if len(changed) == len(text) else original

    def _fill(self, slot: str) -> str:
        rng = self._rng
        (faker,) = rng.choices(self._fakers, list(_LOCALES.values()))
        english = self._fakers[0]
        match slot:
            case "first":
                return faker.first_name()
            case "last":
                return faker.last_name()
            case "full":
                return f"{faker.first_name()} {faker.last_name()}"
            case "place" if rng.random() < 0.12:
                return rng.choice([english.country, english.state])().partition(" (")[0]
            case "place":
                ((towns, weights),) = rng.choices(self._towns, list(_CALLING_CODES.values()))
                return rng.choices(towns, cum_weights=weights)[0]
            case "region":
                return rng.choice([english.state, english.state_abbr])()
            case "small":
                return str(rng.randrange(18, 90))
            case "number" if rng.random() < 0.55:
                return english.numerify("### ####")
            case "number":
                words = [*rng.choice(_DIGIT_WORDS).split(), "5"]
                return " ".join(rng.choices(words, k=rng.randint(3, 7)))
            case "handle":
                return rng.choice(["", "", "_", ".", "7", " underscore "]).join(english.words(2))
            case "noise":
                sizes = rng.choices(range(3, 11), k=rng.randint(1, 2))
                letters = rng.choice([string.ascii_lowercase, string.ascii_letters, "asdfghjkl"])
                return " ".join("".join(rng.choices(letters, k=size)) for size in sizes)
            case "at":
                return "(at)"
        return rng.choice(_LISTS[slot].split(","))


def _towns(calling_code: str) -> tuple[list[str], list[float]]:
    """Towns and running weights. A town with more telephone prefixes is drawn more often."""
    from phonenumbers.geodata import GEOCODE_DATA  # Only the bench extra has these.

    prefixes = Counter(
        fold(re.split("[,/(]", names["en"])[0].strip()).text
        for prefix, names in GEOCODE_DATA.items()
        if prefix.startswith(calling_code) and "en" in names
    )
    return list(prefixes), list(accumulate(min(count, 60) for count in prefixes.values()))
