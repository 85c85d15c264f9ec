"""Fits the scorer of disguised emails to the tests' cases: `python -m training.email_scorer`.

Every case is model-written. Add a line to one of the files to teach it a new kind.
"""

import json
from collections.abc import Iterator
from pathlib import Path

from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_predict

from redshank.contacts.emails import find_emails
from redshank.contacts.emails.evidence import WEIGHTS, Candidate, evidence
from redshank.contacts.rewriting import unescaped
from redshank.contacts.scripts import fold_apart

CASES = Path(__file__).parents[1] / "tests" / "contacts" / "cases"
INVERSE_PENALTY = 30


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
    examples = [(text, *each) for text, values in cases() for each in labelled(text, values)]
    names = DictVectorizer(sparse=False)
    rows = names.fit_transform([dict.fromkeys(facts, 1) for _, facts, _ in examples])
    labels = [label for *_, label in examples]
    model = LogisticRegression(C=INVERSE_PENALTY, fit_intercept=False, max_iter=5_000)
    folds = StratifiedKFold(10, shuffle=True, random_state=0)
    held_out = cross_val_predict(model, rows, labels, cv=folds)
    print(f"{len(labels)} candidates, {(held_out != labels).sum()} wrong when held out")
    for (text, _, label), guess in zip(
        examples, model.fit(rows, labels).predict(rows), strict=True
    ):
        if guess != label:
            print(f"Not fitted: {text!r}")
    weights = zip(names.feature_names_, model.coef_[0].round(2).tolist(), strict=True)
    Path(str(WEIGHTS)).write_text(json.dumps(dict(weights), indent=0) + "\n", "utf-8")


if __name__ == "__main__":
    main()
