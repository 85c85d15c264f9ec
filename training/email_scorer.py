"""Fits the scorer of disguised emails to cases and templates: `python -m training.email_scorer`.

Every case is model-written. Add a line to one of the files to teach it a new kind.
"""

import json
import random
from collections.abc import Iterator
from pathlib import Path

from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from redshank.contacts.emails import find_emails
from redshank.contacts.emails.evidence import WEIGHTS, Candidate, evidence
from redshank.contacts.rewriting import unescaped
from redshank.contacts.scripts import fold_apart

CASES = Path(__file__).parents[1] / "tests" / "contacts" / "cases"
INVERSE_PENALTY = 30
CASE_WEIGHT = 15
"""A case was written to pin a hard decision, so it counts for several templated lines."""

OFFERS = (
    "email me {}|Bike for sale, {} for details|send a CV to {}|{}|my email is {} thanks"
    "|questions? {}|Reach me: {}. No pets|hit me up {} anytime|ok its {}|Tutoring\n{}\nweekends"
    "|Selling a desk. {} is best|use {}|reply {} only|Serious buyers: {}!|contact {} for pics|({})"
    "|you can get me on {}, cheers|Dog walking - {} - call later|paypal is {}|shoot a note to {}."
)
NAMES = (
    "marta|bookings|j dot rivers|mossgecko88|tutor.lena|piano_pam|GreenLawns|r o w a n|hello|jo"
    "|mike|sales|MARCUS|guitar dot guy|woodshop|lessons|orders|kim 88|rose|apartments4u"
)
AT_SIGNS = (
    " at | at | at | AT | @ |(at)| [at] |@| at sign |_at_| 4t | (a) | @|@ | att | a t |📧|#|*"
)
HOSTS = (
    "example.com|example.org|mail.example.net|gmail.com|yahoo.com|moss.example|example.co.uk"
    "|example.io"
)
DOTS = " dot | dot |.|.| . |(dot)| DOT | period | d0t |[.]| point |,| |. |•| full stop "
PROSE = (
    "see our photos|we sell them|tickets are|order online|it was cheaper|more listings|find us"
    "|read the reviews|I have an account"
)
RUN_ON = (
    "i play |we had |love you |talk to |",
    "tennis|pizza|dear|grandma|jazz|mike",
    " at | at |! | & |* ",
    "night|noon|school|lunch|wow",
    " . |.. | .. |.",
    "you ?|today was fun|how about you|now what|so tired|love it|it was ok",
)
"""Sentences whose next word happens to be a top-level domain."""


def templated(count: int = 4_000) -> Iterator[tuple[str, list[str]]]:
    """Offers in every mix of disguises, which the cases show only singly, and prose beside them."""
    chance = random.Random(0)
    for _ in range(count):
        parts = (OFFERS, NAMES, AT_SIGNS, HOSTS, DOTS, PROSE)
        offer, name, at, host, dot, prose = (chance.choice(each.split("|")) for each in parts)
        written = host.replace(".", dot)
        # With little disguised but the "@", only mail, named or implied, makes it an address.
        is_faint = at in (" at ", " att ", " a t ", "#", "*") and dot in (".", " ", ". ", ",")
        if not is_faint or "email" in offer or (host == "gmail.com" and not name.isalpha()):
            mailbox = name.lower().replace(" dot ", ".").replace(" ", "")
            yield offer.format(name + at + written), [f"{mailbox}@{host}"]
        if at in (" at ", " @ ") and dot in (".", " dot "):
            yield f"{prose}{at}{written}", []
            yield "".join(chance.choice(each.split("|")) for each in RUN_ON), []


def cases() -> Iterator[tuple[str, list[str]]]:
    """Each text, and the values of its contacts."""
    for path in sorted(CASES.glob("*.txt")):
        for line in path.read_text("utf-8").rstrip("\n").split("\n"):
            text, _, values = line.replace("\\n", "\n").partition(" => ")
            yield text[len("US ") :] if path.stem == "world" else text, values.split()
    for line in (CASES / "listings.jsonl").read_text("utf-8").splitlines():
        listing = json.loads(line)
        yield listing["text"], [str(each.get("value")) for each in listing["entities"]]


def labelled(text: str, values: list[str]) -> list[tuple[list[str], bool]]:
    """The evidence of each candidate that the decoder asks about, and the right answer."""
    asked = []

    def judge(candidate: Candidate) -> bool:
        address = f"{candidate.name}@{candidate.domain.host}"
        is_right = any(value.endswith(address) or value == "None" for value in values)
        asked.append((evidence(candidate), is_right))
        return is_right

    plain = unescaped(text)
    list(find_emails(fold_apart(plain.text if plain else text).text, judge))
    return asked


def main() -> None:
    examples = [
        (text, weight, *each)
        for lines, weight in ((cases(), CASE_WEIGHT), (templated(), 1))
        for text, values in lines
        for each in labelled(text, values)
    ]
    texts, importance, facts, labels = zip(*examples, strict=True)
    names = DictVectorizer(sparse=False)
    rows = names.fit_transform([dict.fromkeys(each, 1) for each in facts])
    model = LogisticRegression(C=INVERSE_PENALTY / CASE_WEIGHT, fit_intercept=False, max_iter=5_000)
    guesses = model.fit(rows, labels, importance).predict(rows)
    print(f"{(guesses != labels).sum()} of {len(labels)} candidates were not fitted.")
    for text, weight, label, guess in zip(texts, importance, labels, guesses, strict=True):
        if guess != label and weight == CASE_WEIGHT:
            print(f"Among them is the case {text!r}")
    weights = zip(names.feature_names_, model.coef_[0].round(2).tolist(), strict=True)
    Path(str(WEIGHTS)).write_text(json.dumps(dict(weights), indent=0) + "\n", "utf-8")


if __name__ == "__main__":
    main()
