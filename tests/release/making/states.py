"""Monitors' saved states, and the updates that the release gives as it goes on from them."""

import json

from redshank import Monitor
from tests.release import talk, visits
from tests.release.programs import STORED


def make(out, _):
    found = {}
    for name in ("built-in", "signs", *visits.TRAINED):
        model = None if name == "built-in" else STORED / "models" / name
        before, after = talk.halves(talk.SOLD if name in visits.TRAINED else talk.WATCHED)
        monitor = Monitor(model, region="GB")
        visits.go_on(monitor, before)
        monitor.save(out / f"{name}.jsonl")
        exported = {key: monitor.export(key) for key in monitor.conversations}
        (out / f"{name}.json").write_text(json.dumps(exported) + "\n")
        # The built-in weights will change, so their evidence goes on under the tiny model.
        model = model or STORED / "models/signs"
        found[name] = visits.go_on(Monitor.load(out / f"{name}.jsonl", model), after)
        if name != "lines-only":
            forgetful = Monitor(model, region="GB")
            for state in exported.values():
                forgetful.restore(state | {"cache": None})
            assert visits.go_on(forgetful, after) != found[name], f"{name} needs no cache"
    return found
