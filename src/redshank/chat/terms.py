"""The `sexual` sign, which comes from a list of terms and not from a trained model.

Swearing and words for identity, health or anatomy lessons are left out on purpose, and so are
terms whose everyday sense is the commoner one.
"""

import re

_TERMS = """
    sex sexy sexier sexiest sext sexts sexted sexting cybersex nude nudes noodz naked topless
    horny aroused arousing erotic erotica kinky fetish fetishes bdsm lingerie panties
    porn porno pornography pornographic pornhub hentai nsfw lewd lewds x-rated
    masturbat(?:e|es|ed|ing|ion) orgasm orgasms foreplay blowjob blowjobs handjob handjobs
    dildo dildos vibrator boner boobs boobies titties virginity undress undressed undressing
    striptease threesome seduce seductive
""".split()
_PHRASES = (
    "(?:blow|hand) job",
    "(?:dick|cock) pictures?",
    "(?:jerk|jack)(?:ing)? off",
    "mak(?:e|ing) love",
    "(?:talk|talking) dirty",
    "dirty (?:talk|pictures?|photos?)",
    "(?:you|still) a virgin",
    "touch(?:ing)? yourself",
)
_INNOCENT = (
    "(?:same|opposite|biological|assigned|single|safe|safer|either|other|fairer)[ -]sex",
    "sex[ -](?:ed|education|chromosomes?|hormones?|assigned|at birth|ratio|differences?|pistols)",
    "sex (?:and the city|offenders?|trafficking|discrimination|of (?:the|my|our|your|a)|is the)",
    r"(?:age|race|gender)(?:,| and| or|/) ?sex",
    "sex(?:,| and| or|/) ?(?:age|race|gender|location)",
    r"(?:baby|puppy|kitten)'s sex",
    "naked (?:eye|truth|mole|gun|juice|domain|flame|cake|and afraid)",
    "nude (?:colou?r|lipstick|heels|shoes|shade|palette|polish|tights)s?",
    "(?:food|earth|data|map|unix) ?porn",
    "horny (?:toad|lizard)s?",
    "aroused (?:suspicion|interest|curiosity)",
    "kinky (?:hair|curls|boots)",
    "blue[ -]footed boobies",
)
# The innocent phrases come first, so that they use up the term inside them.
PATTERN = re.compile(rf"\b(?:{'|'.join(_INNOCENT)}|(?P<term>{'|'.join((*_PHRASES, *_TERMS))}))\b")


def has_sexual_term(plain_text: str) -> bool:
    """Whether text from `Speller.plain` holds a listed term."""
    return any(match["term"] for match in PATTERN.finditer(plain_text))
