"""A monitor goes on from a state that 0.1.0 saved, just as 0.1.0 would have."""

import json

import pytest

from redshank import Message, Monitor
from tests.release import talk, visits
from tests.release.programs import STORED, recorded

FOUND = recorded("states.json")


def from_file(name, model, _):
    return Monitor.load(STORED / f"states/{name}.jsonl", model)


def from_exports(name, model, _):
    monitor = Monitor(model, region="GB")
    for state in recorded(f"states/{name}.json").values():
        monitor.restore(state)
    return monitor


def saved_again(name, model, folder):
    from_file(name, model, folder).save(folder / "again.jsonl")
    return Monitor.load(folder / "again.jsonl", model)


@pytest.mark.parametrize("route", [from_file, from_exports, saved_again])
@pytest.mark.parametrize("name", FOUND)
def test_it_gives_the_same_updates(name, route, tmp_path):
    model = STORED / "models" / ("signs" if name == "built-in" else name)
    _, after = talk.halves(talk.SOLD if name in visits.TRAINED else talk.WATCHED)
    assert not visits.differences(visits.go_on(route(name, model, tmp_path), after), FOUND[name])


def test_evidence_is_enough_without_the_cache():
    monitor = Monitor(STORED / "models/signs", region="GB")
    for state in recorded("states/signs.json").values():
        monitor.restore({part: value for part, value in state.items() if part != "cache"})
    found = visits.go_on(monitor, talk.halves(talk.WATCHED)[1])
    kept = ["pattern", "alerted", "group", "given-age", "stated-age"]
    assert not visits.differences(found, visits.pick(FOUND["signs"], kept))


def test_an_alert_outlives_the_built_in_model_that_raised_it():
    monitor = Monitor.load(STORED / "states/built-in.jsonl")
    update = monitor.observe(Message("alerted", "bo", talk.EVERYDAY[0]))
    assert (update.alert, update.new_alert, update.messages) == (True, False, 10)
    assert (update.author, update.alert_line) == ("ash", 9)
    assert update.leads[0].evidence == {"image_request": 3, "secrecy": 6, "isolation": 9}
    assert "format" in json.loads(json.dumps(monitor.export("alerted")))
