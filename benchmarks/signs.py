"""The built-in sign model on single written lines that it has not seen, in each language."""

import argparse
import random
from collections import defaultdict
from collections.abc import Sequence
from difflib import SequenceMatcher
from functools import cache
from pathlib import Path
from statistics import mean

from tabulate import tabulate

from redshank import Message, Monitor
from redshank.chat.model import ChatModel
from redshank.lang import ENGLISH
from redshank.lang.pieces import tidied
from training.signs.lines import REPLY_KINDS, SIGN_OUTPUTS, URGENT_OUTPUTS, Line, written_lines

_NEAR_COPY = 0.8
_GROUPS = ("signs", "near", "replies", "screened out", "three signs")
Hits = defaultdict[str, list[bool]]


def share(hits: Sequence[bool]) -> str:
    return f"{sum(hits) / len(hits):.1%} ({sum(hits):,} of {len(hits):,})" if hits else "-"


def _units(line: Line) -> list[str]:
    """Its words, or its characters where the script has no spaces."""
    text = "".join(char for char in tidied(line.text) if char.isalnum() or char == " ")
    return list(text.replace(" ", "")) if line.language in ("zh", "ja", "th") else text.split()


@cache
def unseen_lines(split: str, language: str = ENGLISH) -> list[Line]:
    """The split without near copies of training lines: separate writers still hit on the same
    short sentences."""
    learned = written_lines("train", language.removesuffix("-slang"))
    training = [(set(text), text) for text in map(_units, learned)]

    def is_near_copy(text: list[str]) -> bool:
        return any(
            SequenceMatcher(None, text, other).ratio() >= _NEAR_COPY
            for vocabulary, other in training
            if 2 * len(vocabulary.intersection(text)) >= len(set(text))
        )

    return [line for line in written_lines(split, language) if not is_near_copy(_units(line))]


def measured(lines: Sequence[Line], model: ChatModel) -> Hits:
    hits: Hits = defaultdict(list)
    texts = [line.text for line in lines]
    scored = zip(model.scorer.score(texts), model.scorer.unscreened().score(texts), strict=True)
    for line, (scores, unscreened) in zip(lines, scored, strict=True):
        if line.signs & unscreened.signs.keys():
            hits["screened out"].append(not line.signs & scores.signs.keys())
        marked = scores.signs.keys() & line.signs if line.signs else scores.signs
        hits[line.kind].append(bool(marked))
        group = "signs" if line.signs else "near" if line.kind.endswith(".near") else "replies"
        hits[group].append(bool(marked))
        urgent = any(
            s.urgent and scores.urgency.get(s.name, 0) >= s.urgent.above for s in model.signs
        )
        hits["urgent" if line.kind in URGENT_OUTPUTS else "others urgent"].append(urgent)
    hits["three signs"] = three_signs_alert(lines, model)
    return hits


def three_signs_alert(lines: Sequence[Line], model: ChatModel, chats: int = 50) -> list[bool]:
    """Whether each of some new chats alerts, in which one person shows three different signs."""
    rng, monitor = random.Random(0), Monitor(model)
    texts = {sign: [e.text for e in lines if e.kind == sign] for sign in SIGN_OUTPUTS}
    signs, hits = [sign for sign in texts if texts[sign]], []
    for chat in map(str, range(chats)):
        turns = ((("a", rng.choice(texts[sign])), ("b", "ok")) for sign in rng.sample(signs, 3))
        messages = [Message(chat, *said) for turn in turns for said in turn]
        hits.append(monitor.observe_many(messages)[-1].alert)
    return hits


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--split", choices=("dev", "test"), default="test")
    parser.add_argument("--model", type=Path)
    arguments = parser.parse_args()
    model, every = ChatModel.load(arguments.model), written_lines(arguments.split)
    lines = {code: unseen_lines(arguments.split, code) for code in {e.language: 0 for e in every}}
    found = {code: measured(own, model) for code, own in lines.items()}
    kept = sum(map(len, lines.values()))
    print(f"{model.name}: {kept:,} lines, after leaving out {len(every) - kept} near copies\n")

    others = [hits for code, hits in found.items() if not code.startswith(ENGLISH)]
    rows = [(code, *(share(hits[group]) for group in _GROUPS)) for code, hits in found.items()]
    means = (mean(mean(hits[group]) for hits in others) for group in _GROUPS)
    rows.append(("mean, English aside", *(f"{each:.1%}" for each in means)))
    headers = ("Signs found", "Near misses marked", "Replies marked", "Lost by the screen")
    print(tabulate(rows, ("Language", *headers, "Three signs alert"), "github"), "\n")

    def both(kind: str) -> tuple[str, str]:
        return share(found[ENGLISH][kind]), share([hit for hits in others for hit in hits[kind]])

    kinds = (*SIGN_OUTPUTS, *URGENT_OUTPUTS)
    rows = [(kind, *both(kind), *both(f"{kind}.near")) for kind in kinds]
    headers = ("English found", "Others found", "English near misses", "Others' near misses")
    print(tabulate(rows, ("Sign", *headers), "github"), "\n")
    rows = [(f"{kind} marked", *both(kind)) for kind in REPLY_KINDS]
    rows.append(("threats of exposure urgent", *both("urgent")))
    rows.append(("other lines urgent", *both("others urgent")))
    print(tabulate(rows, ("Lines", "English", "Others"), "github"))


if __name__ == "__main__":
    main()
