"""Random numbers in each family of disguise, so that nothing leans on one exchange."""

import random

import pytest

from redshank.contacts import find_contacts

WORDS = "zero one two three four five six seven eight nine".split()
SPELLINGS = {
    "plain": list("0123456789"),
    "words": WORDS,
    "mixed": [f"{word}/{digit}" for digit, word in enumerate(WORDS)],
    "sounds": "oh/zro won/wun too/tu tree fore/fower fife/fiv sicks sevn ate/ait nein".split(),
    "leet": "zer0 0ne tw0 thr33 f0ur f1ve s1x s3v3n e1ght n1ne".split(),
    "looks": "O/o l/I/1 2/Z 3 4 5/S 6 7 8/B 9".split(),
    "keycaps": [f"{digit}\ufe0f\u20e3" for digit in range(10)],
    "styled": [
        f"{a}/{b}/{c}" for a, b, c in zip("⓪①②③④⑤⑥⑦⑧⑨", "𝟘𝟙𝟚𝟛𝟜𝟝𝟞𝟟𝟠𝟡", "٠١٢٣٤٥٦٧٨٩", strict=True)
    ],
    "hidden": [f"{digit}\u200b" for digit in range(10)],
    "spanish": "cero uno dos tres cuatro cinco seis siete ocho nueve".split(),
    "french": "zéro un deux trois quatre cinq six sept huit neuf".split(),
    "german": "null eins zwei drei vier fünf sechs sieben acht neun".split(),
    "hindi": "शून्य एक दो तीन चार पाँच छह सात आठ नौ".split(),
    "hinglish": "shunya ek do teen char paanch chhe saat aath nau".split(),
    "italian": "zero uno due tre quattro cinque sei sette otto nove".split(),
}
FRAMES = ["{}", "call me {} after 5", "Desk for sale, $40. {} no texts", "gg {} for the next round"]
AREA_CODES = [206, 212, 305, 312, 415, 469, 503, 617, 702, 718, 832, 904, 919]


@pytest.mark.parametrize("family", SPELLINGS)
def test_random_numbers_are_decoded_and_never_misread(family):
    chance = random.Random(family)
    spellings = [options.split("/") for options in SPELLINGS[family]]
    joint = " " if len(spellings[0][0]) > 2 and family != "keycaps" else ""
    missed = []
    for _ in range(200):
        groups = chance.choice(AREA_CODES), chance.randrange(200, 1000), chance.randrange(10_000)
        digits = "{}{}{:04}".format(*groups)
        written = [chance.choice(spellings[int(digit)]) for digit in digits]
        parts = joint.join(written[:3]), joint.join(written[3:6]), joint.join(written[6:])
        text = chance.choice(FRAMES).format(chance.choice([" ", "-", " ~ ", " then "]).join(parts))
        found = [entity.value for entity in find_contacts(text)]
        assert set(found) <= {f"+1{digits}", None}, text
        if found != [f"+1{digits}"]:
            missed.append(text)
    assert len(missed) <= 4, missed


@pytest.mark.parametrize(
    ("text", "region", "values"),
    [
        ("oh 207 555 0121", "US", ["+12075550121"]),
        ("oh, 702 555 0121 is my number", "US", ["+17025550121"]),
        ("call oh 20 7946 0321", "GB", ["+442079460321"]),
        ("call oh two oh seven nine four six oh three two one", "US", ["+442079460321"]),
        ("order oh two oh seven nine four six oh three two one", "US", []),
    ],
)
def test_a_leading_oh_never_gives_another_countrys_number(text, region, values):
    assert [found.value for found in find_contacts(text, region) if found.value] == values


@pytest.mark.parametrize("text", ["मुझे एक {} नंबर से कॉल आया", "ek {} se call aaya"])
def test_the_hindi_for_a_is_no_country_code(text):
    found = find_contacts(text.format("9002355514"), "IN")
    assert [entity.value for entity in found] == ["+919002355514"]
