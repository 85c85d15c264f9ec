"""Real `serve` processes. `benchmarks.service_crash` is the long version."""

import random

from benchmarks import service_crash
from tests.chat.talk import everyday


def test_nothing_is_lost_or_doubled_by_crashes(db, request):
    chats = [everyday(20, conversation=f"c{number}") for number in range(30)]
    messages = service_crash.traffic(chats, random.Random(0))
    faults, processes = [service_crash.kill_one], 1
    if "://" in db:
        faults.append(service_crash.restart_of(request.getfixturevalue("postgres")))
        processes = 2
    outcome = service_crash.run(db, messages, faults, processes)
    assert (outcome.received, outcome.failed) == (len(messages), 0)
    assert (outcome.missing, outcome.extra) == (0, 0)
    assert outcome.events == outcome.alerts > 10
