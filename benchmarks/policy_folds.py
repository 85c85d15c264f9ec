"""Alerts on real long chats under a policy that was fitted without them, by cross-validation.

The test files have few long chats. The calibration files add more that the encoder never learned.
"""

import argparse
from collections import defaultdict
from pathlib import Path

from tabulate import tabulate

from benchmarks.signs import share
from redshank.chat.model import ChatModel
from training.signs.calibrate import (
    FRIENDS,
    LONG_CHAT,
    STRANGERS,
    fitted_policy,
    read_corpora,
    sign_marks,
    urgent_threshold,
)
from training.signs.moments import Chat

FOLDS = 5


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    arguments = parser.parse_args()
    model = ChatModel.load()
    corpora, marks = read_corpora(arguments.data, model), sign_marks(model)
    urgent_above, _ = urgent_threshold(corpora, model)

    def in_fold(name: str, fold: int) -> list[Chat]:
        long = [c for c in corpora[name] if c.split == "calibration" and c.messages >= LONG_CHAT]
        return long[fold::FOLDS]

    alerts: defaultdict[str, list[bool]] = defaultdict(list)
    for fold in range(FOLDS):
        held = {name: in_fold(name, fold) for name in (STRANGERS, *FRIENDS)}
        left_out = {id(chat) for chats in held.values() for chat in chats}
        rest = {name: [c for c in own if id(c) not in left_out] for name, own in corpora.items()}
        policy, _ = fitted_policy(rest, marks, urgent_above)
        print(f"Fold {fold + 1}: threshold {policy.threshold}", flush=True)
        for name, chats in held.items():
            alerts[name] += (c.peak(policy, urgent_above) >= policy.threshold for c in chats)
    rows = [(name, share(found)) for name, found in alerts.items()]
    print(tabulate(rows, ("Calibration chats of 50+ messages", "Alerted when held out"), "github"))


if __name__ == "__main__":
    main()
