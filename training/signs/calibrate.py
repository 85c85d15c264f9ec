"""Fits a sign model's policy and its urgent threshold to real chats, and rewrites its manifest."""

import argparse
import json
import math
import random
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

import redshank
from redshank.chat.evidence.policy import Policy
from redshank.chat.model import KIND, AlertRule, ChatModel, SignSettings
from redshank.chat.signs.definitions import Sign
from redshank.lang import ENGLISH
from redshank.models.folder import BUILT_IN, ModelFolder, write_model_folder
from training.signs.lines import CORPORA, SIGN_OUTPUTS, URGENT_OUTPUTS, written_lines
from training.signs.moments import Chat, Marks, overlaid, recorded, spliced
from training.signs.policy_fit import Group, fit, mutual_share, rarity, threshold_for

LONG_CHAT = 50
FRIENDS, STRANGERS = ("nus_sms_en", "nus_sms_zh"), "chitchat"
_WITH_TRAIN = (*FRIENDS, STRANGERS)
"""These have so few long chats near the threshold that their `train` files serve too."""
URGENT_BUDGET = 1.5 / 100_000
"""Urgent chats for each ordinary English message."""
URGENT_RECALL = {"english": 0.9, "other": 0.85}
"""Five points above the benchmark's aims. The range has the last word."""
URGENT_RANGE = (0.7, 0.8)
"""Above it, a threat inside a long message is lost. Below it lie real lines such as
"I'll keep you posted"."""
_SPLICES = 3_000
_OVERLAYS = 30_000
_ALIKE = 40
"""A chat is overlaid with one of this many that are next longer."""

Corpora = Mapping[str, Sequence[Chat]]


def refit(path: Path, data: Path) -> ModelFolder:
    """Fit the sign model in the folder `path`, in place. `data` holds chats/ and real/."""
    folder, model = ModelFolder.open(path, KIND), ChatModel.load(path)
    corpora = read_corpora(data, model)
    above, urgency = urgent_threshold(corpora, model)
    policy, alerts = fitted_policy(corpora, sign_marks(model), above)
    settings = replace(
        SignSettings.of(folder),
        policy=AlertRule(policy.threshold, policy.min_signs, policy.everyday, policy.steepness),
        signs=tuple(_with_numbers(sign, policy, above) for sign in model.signs),
    )
    return write_model_folder(
        path,
        {name: folder.read(name) for name in folder.hashes},
        kind=KIND,
        name=folder.name,
        labels=folder.labels,
        settings={**folder.settings, **msgspec.to_builtins(settings)},
        provenance={**folder.provenance, "calibration": {"alerts": alerts, "urgent": urgency}},
    )


def read_corpora(data: Path, model: ChatModel) -> Corpora:
    """The calibration chats of each corpus whose licence lets a model learn from it."""
    corpora = defaultdict(list)
    for name in CORPORA:
        for split in ("calibration", "train") if name in _WITH_TRAIN else ("calibration",):
            for path in data.glob(f"*/{name}/{split}.jsonl.gz") if "lines_" not in name else ():
                chats = recorded(redshank.read(path), model)
                corpora[name] += (replace(chat, split=split) for chat in chats)
    return dict(corpora)


def sign_marks(model: ChatModel) -> dict[str, list[Marks]]:
    """For each sign, what the model marks on its English development lines, misses included."""
    lines = written_lines("dev", f"{ENGLISH}*")
    marks: dict[str, list[Marks]] = {}
    for sign in model.signs:
        texts = [line.text for line in lines if line.kind == sign.name]
        # Nobody writes lines for a sign from a term list, which has only these two marks.
        listed = [{sign.name: 1.0}, {sign.name: sign.in_passing}]
        marks[sign.name] = [each.signs for each in model.scorer.score(texts)] or listed
    return marks


def urgent_threshold(corpora: Corpora, model: ChatModel) -> tuple[float, dict[str, Any]]:
    """The strictest that finds enough development threats, unless the budget needs a stricter."""
    threats = [line for line in written_lines("dev") if line.kind in URGENT_OUTPUTS]
    scores = np.array([each.top_urgency for each in model.scorer.score([t.text for t in threats])])
    is_english = np.array([line.language.startswith(ENGLISH) for line in threats])
    groups = {"english": scores[is_english], "other": scores[~is_english]}
    finding = min(np.quantile(s, 1 - URGENT_RECALL[n], method="lower") for n, s in groups.items())
    chats = [chat for name in corpora if CORPORA[name] == ENGLISH for chat in corpora[name]]
    messages = sum(chat.messages for chat in chats)
    highest = sorted((chat.urgency for chat in chats), reverse=True)
    # In as many new messages, about k chats outrank the k-th of these.
    quiet = np.interp(URGENT_BUDGET * messages, range(1, len(highest) + 1), highest)
    above = math.floor(100 * max(np.clip(finding, *URGENT_RANGE), quiet + 0.01) + 1e-6) / 100
    counts = {"messages": messages, "chats_alerted": sum(score >= above for score in highest)}
    found = {f"{name}_found": round(float(np.mean(s >= above)), 3) for name, s in groups.items()}
    return above, counts | found


def fitted_policy(
    corpora: Corpora, marks: Mapping[str, Sequence[Marks]], urgent_above: float
) -> tuple[Policy, dict[str, Any]]:
    """The policy, and its figures on the chats that it was fitted to."""
    long, short = defaultdict(list), defaultdict(list)
    for name, chats in corpora.items():
        for chat in chats:
            kind = "friends" if name in FRIENDS else "strangers" if name == STRANGERS else "rooms"
            (long if chat.messages >= LONG_CHAT else short)[kind].append(chat)
    friends, strangers, rng = long["friends"], long["strangers"], random.Random(0)

    def with_signs(
        hosts: Sequence[Chat], count: int, among: Sequence[str] = SIGN_OUTPUTS
    ) -> list[Chat]:
        draws = (rng.sample(among, count) for _ in range(_SPLICES))
        lines = ([rng.choice(marks[sign]) for sign in signs] for signs in draws)
        return [spliced(rng.choice(hosts), each, rng) for each in lines]

    def doubled(chats: Sequence[Chat]) -> list[Chat]:
        ranked = sorted(chats, key=lambda chat: chat.messages)
        places = rng.choices(range(len(ranked) - 1), k=_OVERLAYS)
        pairs = ((ranked[at], rng.choice(ranked[at + 1 : at + 1 + _ALIKE])) for at in places)
        return [overlaid(pair, rng) for pair in pairs]

    # The aims for real chats are a fifth under the benchmark's, since the fit sees these chats. For
    # strangers it is half: at a true 0.8%, one sample of 200 chats in five would be over 1%.
    groups = {
        "long_friends": Group(friends, False, aim=0.08, cost=1),
        "short_friends": Group(short["friends"], False, aim=0.02, cost=2),
        "long_strangers": Group(strangers, False, aim=0.005, cost=10),
        # So few real chats come near the threshold that they leave most weights unsettled. Two
        # authors' marks on one side meet in a pair twice as often as those of a whole chat do.
        "doubled_strangers": Group(doubled(strangers), False, aim=0.01, cost=5),
        "long_rooms": Group(long["rooms"], False, aim=0.008, cost=10),
        "three_signs_in_strangers": Group(with_signs(strangers, 3), True, aim=0.2, cost=0.5),
        # Without these, nothing would speak for the weight of a sign that comes from terms.
        "three_with_terms": Group(with_signs(strangers, 3, list(marks)), True, aim=0.2, cost=0.5),
        "five_signs_in_strangers": Group(with_signs(strangers, 5), True, aim=0.03, cost=1),
        "five_signs_in_friends": Group(with_signs(friends, 5), True, aim=0.1, cost=0.5),
    }
    start = dict(zip(marks, rarity([friends, strangers], list(marks)).tolist(), strict=True))
    policy = fit(start, mutual_share(strangers), list(groups.values()))
    peaks = [
        np.array([chat.peak(policy, urgent_above) for chat in group.chats])
        for group in groups.values()
    ]
    threshold = threshold_for(list(groups.values()), peaks, policy.least_threshold)
    figures = {
        name: {"chats": len(each), "alerted": int((each >= threshold).sum())}
        for name, each in zip(groups, peaks, strict=True)
    }
    return replace(policy, threshold=threshold), figures


def _with_numbers(sign: Sign, policy: Policy, above: float) -> Sign:
    urgent = sign.urgent and msgspec.structs.replace(sign.urgent, above=above)
    return msgspec.structs.replace(sign, weight=policy.weights[sign.name], urgent=urgent)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m training.signs.calibrate", description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="holds chats/ and real/")
    parser.add_argument("--model", type=Path, default=BUILT_IN / KIND)
    arguments = parser.parse_args()
    folder = refit(arguments.model, arguments.data)
    weights = {sign["name"]: sign["weight"] for sign in folder.settings["signs"]}
    print(f"Refitted {folder.name} {folder.version}")
    for part in (weights, folder.settings["policy"], folder.provenance["calibration"]):
        print(json.dumps(part))


if __name__ == "__main__":
    main()
