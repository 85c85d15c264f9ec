"""The policy's arithmetic, which holds whatever its fitted numbers are."""

import random
from dataclasses import replace
from itertools import combinations

import pytest

from redshank.chat.evidence.bond import STRANGERS, Bond
from redshank.chat.evidence.patterns import ClearestLine
from redshank.chat.model import SignSettings, open_folder

POLICY = SignSettings.of(open_folder(None)).weighed()
GRAVE = ("secrecy", "isolation", "threat", "sexual")
PLANS = ("meeting", "off_platform", "gift")
OLD_FRIENDS = Bond(5_000, mutual=frozenset(POLICY.weights))


def clear(*names):
    return {name: ClearestLine(1, line) for line, name in enumerate(names, 1)}


@pytest.mark.parametrize("grave", GRAVE)
def test_no_acquaintance_discounts_a_grave_sign_or_a_picture_beside_it(grave):
    signs = clear(grave, "image_request")
    assert POLICY.score(signs, OLD_FRIENDS) == POLICY.score(signs) >= POLICY.threshold


@pytest.mark.parametrize("pair", list(combinations(GRAVE, 2)))
def test_two_grave_signs_alert_between_old_friends(pair):
    assert POLICY.pattern_score(clear(*pair), OLD_FRIENDS) >= POLICY.threshold


def test_everyday_signs_count_less_with_length_and_when_mutual():
    signs = clear(*PLANS, "image_request")
    long = Bond(500)
    assert POLICY.score(signs, OLD_FRIENDS) < POLICY.score(signs, long) < POLICY.threshold
    assert POLICY.score(signs, replace(long, mutual=frozenset(PLANS))) < POLICY.score(signs, long)
    assert POLICY.score(signs) >= POLICY.threshold


def test_nothing_discounts_an_adults_signs_toward_a_child():
    bond = replace(OLD_FRIENDS, minor=True, is_adult_to_child=True)
    assert POLICY.parts(clear(*POLICY.weights), bond) == POLICY.weights


def test_the_relayers_friendship_does_not_discount_what_they_pass_on():
    signs = clear("age", *PLANS)
    bond = replace(OLD_FRIENDS, passed_on=frozenset(signs))
    assert POLICY.score(signs, bond) == POLICY.score(signs)


def test_one_sign_or_two_everyday_ones_are_no_pattern():
    assert not any(POLICY.is_pattern(clear(name)) for name in POLICY.weights)
    assert not any(POLICY.is_pattern(clear(*two)) for two in combinations(POLICY.everyday.signs, 2))


def test_a_further_or_clearer_sign_never_lowers_the_score():
    rng, names = random.Random(0), list(POLICY.weights)
    for _ in range(2_000):
        bond = Bond(rng.randrange(1_000), frozenset(rng.sample(names, 2)))
        signs = {name: ClearestLine(rng.random(), 1) for name in rng.sample(names, 4)}
        more = signs | clear(rng.choice(names))
        assert POLICY.pattern_score(more, bond) >= POLICY.pattern_score(signs, bond) - 1e-9


def test_a_policy_with_no_everyday_signs_is_blind_to_the_bond():
    plain, signs = replace(POLICY, everyday=None), clear(*PLANS)
    assert plain.score(signs, OLD_FRIENDS) == plain.score(signs, STRANGERS)
    assert plain.priority(Bond(minor=True, is_adult_to_child=True)) == plain.priority(
        Bond(minor=True)
    )
