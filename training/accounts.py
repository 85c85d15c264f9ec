"""Fits the rule for account alerts to the built-in model's marks on ordinary chats.

Run `python -m training.accounts --data DIR` after any change to the sign model.
"""

import argparse
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from importlib.resources import files
from pathlib import Path

import msgspec

import redshank
from redshank.accounts.patterns import CONTACT, MOVED, SPREAD, patterns_in
from redshank.accounts.people import addressed_in
from redshank.accounts.presence import Ledger, Presence
from redshank.accounts.rule import FILE, Rule, fitted
from redshank.accounts.sightings import Sighting, sighting_of
from redshank.chat.model import ChatModel

SETTINGS = {
    "friends": [f"real/nus_sms_{c}/{s}" for c in ("en", "zh") for s in ("train", "calibration")],
    "strangers": [
        "chats/chitchat/calibration",
        "chats/diplomacy/dev",
        "real/gitter_en/calibration",
        "real/gitter_pairs_en/calibration",
    ],
}
LEAST_CHATS = 3
_FLAGGED = 0.01
"""The share of the ordinary accounts with `LEAST_CHATS` that all patterns together may flag."""
_LEAST_BAR = 3
"""In units of `everyday`. So few real accounts come near a pattern that they set too low a bar."""

Seen = list[tuple[str, Sighting]]


def sightings_in(path: Path, model: ChatModel) -> Seen:
    monitor = redshank.Monitor(model)
    steps = monitor.steps(redshank.read(path))
    return [(step.message.conversation, sighting_of(step, monitor)) for step in steps]


def replayed(seen: Seen, rule: Rule | None) -> Iterable[tuple[list[Presence], Counter[str]]]:
    """Each account with enough chats, and the highest weight that each pattern ever reached."""
    ledgers: dict[str, Ledger] = {}
    accounts: dict[str, tuple[dict[str, Presence], Counter[str]]] = {}
    for chat, sighting in seen:
        ledgers.setdefault(chat, Ledger(chat)).add(sighting)
        own, peaks = accounts.setdefault(sighting.author, ({}, Counter()))
        own[chat] = ledgers[chat].presences[sighting.author]
        if rule and sighting.marks:
            found = patterns_in(addressed_in(own.values()), rule, relayed=True)
            peaks |= Counter({one.name: one.score for one in found})
    return [
        (list(own.values()), peaks) for own, peaks in accounts.values() if len(own) >= LEAST_CHATS
    ]


def rates_in(corpora: Sequence[Seen], signs: Iterable[str], rule: Rule) -> dict[str, float]:
    people = [p for seen in corpora for own, _ in replayed(seen, None) for p in addressed_in(own)]
    exposure = sum(rule.exposure(person.messages) for person in people)
    shown: Counter[str] = Counter()
    for person in people:
        shown.update({s: at.mark.strength for s, at in person.clearest(relayed=False).items()})
    # One more than was seen, so that no sign is impossible.
    return {sign: float(f"{(shown[sign] + 1) / exposure:.3g}") for sign in signs}


def fit(settings: dict[str, list[Seen]], signs: Sequence[str]) -> Rule:
    """New `rates` and `bars`. The rule's other numbers stay as they are."""
    rule, names = fitted(), (SPREAD, MOVED, CONTACT)
    rates = {name: rates_in(corpora, signs, rule) for name, corpora in settings.items()}
    rule = replace(rule, rates=rates, bars=dict.fromkeys(names, 1.0))
    peaks = [
        p for corpora in settings.values() for seen in corpora for _, p in replayed(seen, rule)
    ]
    allowed, bars = int(len(peaks) * _FLAGGED / len(names)), {}
    for name in names:
        highest = sorted((peak[name] for peak in peaks), reverse=True)
        bars[name] = round(max(highest[allowed] + 0.01, _LEAST_BAR * rule.everyday), 2)
        print(
            f"{name}: bar {bars[name]}; of {len(peaks)} accounts",
            [round(w, 1) for w in highest[:5]],
        )
    return replace(rule, bars=bars)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    data, model = parser.parse_args().data, ChatModel.load()
    settings = {
        setting: [sightings_in(data / f"{name}.jsonl.gz", model) for name in names]
        for setting, names in SETTINGS.items()
    }
    write(fit(settings, [sign.name for sign in model.signs]))


def write(rule: Rule) -> None:
    content = msgspec.json.format(msgspec.json.encode(rule), indent=1)
    Path(str(files("redshank.accounts") / FILE)).write_bytes(content + b"\n")


if __name__ == "__main__":
    main()
