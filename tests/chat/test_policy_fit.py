"""The fit behind the built-in policy sees chats exactly as the monitor does."""

import math
import random
from collections import Counter

import numpy as np
import pytest

from redshank import Monitor
from redshank.chat.evidence.bond import STRANGERS, Bond
from redshank.chat.evidence.patterns import ClearestLine
from tests.chat.talk import FIVE, everyday, random_chats, said, spread
from training.signs.moments import Chat, Moment, overlaid, recorded, spliced
from training.signs.policy_fit import Group, Peaks, fit, mutual_share, threshold_for


def showing(**authors):
    moments = [
        Moment(1, author, dict.fromkeys(names, ClearestLine(1, 1)), STRANGERS)
        for author, names in authors.items()
        if names
    ]
    return Chat(Counter(dict.fromkeys(authors, 30)), moments)


def test_a_recorded_chat_peaks_where_the_monitor_does(chat_model):
    messages = said("b", FIVE[:1]) + spread(said("a", FIVE), 20)
    [chat] = recorded(messages, chat_model)
    highest = max(step.score for step in Monitor(chat_model).steps(messages))
    assert chat.peak(chat_model.policy) == highest > 0


def test_the_fits_arithmetic_is_the_policys(chat_model):
    policy, rng = chat_model.policy, random.Random(0)
    chats = [chat for seed in range(5) for chat in recorded(random_chats(seed), chat_model)]
    [host] = recorded(everyday(400), chat_model)
    for _ in range(50):
        lines = [{name: rng.random()} for name in rng.sample(list(policy.weights), 4)]
        chats.append(spliced(host, lines, rng))
    assert Peaks(chats, policy).under(policy) == pytest.approx([c.peak(policy) for c in chats])


def test_an_overlay_gathers_two_sides_in_the_order_of_their_own_messages():
    def side(sign, messages, mutual=()):
        moment = Moment(1, "a", {sign: ClearestLine(1, 1)}, Bond(messages, frozenset(mutual)))
        return Chat(Counter(a=100), [moment])

    both = overlaid([side("gift", 90), side("age", 5, ["age"])], random.Random(0))
    assert [(set(m.signs), m.bond) for m in both.moments] == [
        ({"age"}, Bond(5, frozenset({"age"}))),
        ({"age", "gift"}, Bond(90, frozenset({"age"}))),
    ]


def test_an_overlay_takes_one_side_of_each_chat():
    chats = [showing(a=["age"], b=["gift"]), showing(a=["meeting"], b=["secrecy"])]
    for seed in range(10):
        signs = set(overlaid(chats, random.Random(seed)).moments[-1].signs)
        assert len(signs & {"age", "gift"}) == len(signs & {"meeting", "secrecy"}) == 1


def test_one_sided_chats_say_nothing_of_mutuality():
    pairs = [showing(a=["age"], b=["age"])] * 10 + [showing(a=[], b=[])] * 90
    assert mutual_share(pairs + [showing(a=["age"])] * 50) == mutual_share(pairs) > 0.5


def test_a_sign_that_ordinary_chats_show_comes_out_lighter():
    ordinary, wanted = showing(a=["meeting", "secrecy"]), showing(a=["gift", "secrecy"])
    start = dict.fromkeys(("meeting", "gift", "secrecy"), 3.0)
    policy = fit(start, 0, [Group([ordinary], False, 0.1, 1), Group([wanted], True, 0.1, 1)])
    assert ordinary.peak(policy) < policy.threshold < wanted.peak(policy)


def test_the_threshold_leaves_each_aim_room_and_counts_urgent_chats():
    groups = [Group([], False, 0.1, 1), Group([], True, 0.1, 1)]
    ordinary, wanted = np.full(100, 4.0), np.full(100, 8.0)
    assert threshold_for(groups, [ordinary, wanted], 1) == 6
    ordinary[:5] = math.inf
    assert threshold_for(groups, [ordinary, wanted], 1) > 6
