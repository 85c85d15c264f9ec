import math
import re

import numpy as np
import pytest
from scipy.stats import beta, binom

from redshank.chat.evidence.policy import Scale
from redshank.errors import RedshankError
from redshank.evaluate.binomial import allowed_alerts, chats_needed, upper_rate
from redshank.evaluate.calibration import calibrate, calibrate_together, check_destination
from redshank.evaluate.traffic import Traffic
from redshank.records import Message


@pytest.mark.parametrize(("chats", "rate"), [(299, 0.01), (1_217, 0.01), (80, 0.2), (10**6, 0.002)])
def test_the_bounds_agree_with_scipy(chats, rate):
    alerts = allowed_alerts(chats, rate)
    assert binom.cdf(alerts, chats, rate) <= 0.05 < binom.cdf(alerts + 1, chats, rate)
    assert upper_rate(alerts, chats) == pytest.approx(beta.ppf(0.95, alerts + 1, chats - alerts))


def test_the_chats_needed_are_just_enough():
    assert [chats_needed(rate) for rate in (0.05, 0.01, 0.001)] == [59, 299, 2_995]
    assert (allowed_alerts(298, 0.01), allowed_alerts(299, 0.01)) == (-1, 0)
    with pytest.raises(RedshankError, match=r"100 chats: too few.* least 299.* allow 3%"):
        calibrate([0.1] * 100, 0.01, Scale())
    assert calibrate([0.1] * 100, 0.03, Scale()).alerts == 0


POPULATIONS = {
    "smooth": (Scale(most=1), lambda rng, size: rng.beta(0.5, 4, size)),
    "tenths": (Scale(most=1, steps=10), lambda rng, size: rng.binomial(10, 0.155, size) / 10),
    "mostly zero, some urgent": (
        Scale(),
        lambda rng, size: rng.choice(
            [0, 7, 9, 11, math.inf], size, p=[0.9, 0.045, 0.03, 0.02, 0.005]
        ),
    ),
}


@pytest.mark.parametrize("name", POPULATIONS)
def test_the_true_rate_passes_the_budget_no_more_often_than_promised(name):
    scale, draw = POPULATIONS[name]
    rng = np.random.default_rng(0)
    population = np.sort(draw(rng, 200_000))
    trials, rate, confidence = 500, 0.05, 0.9
    thresholds = [
        calibrate(rng.choice(population, 300).tolist(), rate, scale, confidence).threshold
        for _ in range(trials)
    ]
    true_rates = 1 - np.searchsorted(population, thresholds) / len(population)
    failures = (true_rates > rate).sum()
    assert failures <= binom.ppf(0.999, trials, 1 - confidence)
    # A threshold that nothing reaches would keep the promise too.
    reachable = 1 - np.searchsorted(population, np.unique(population)) / len(population)
    assert true_rates.mean() > reachable[reachable <= rate].max() / 2


def test_ties_stay_below_and_urgent_alerts_spend_the_budget():
    assert allowed_alerts(100, 0.1) == 4
    tied = calibrate([0.9] * 2 + [0.3] * 10 + [0] * 88, 0.1, Scale(most=1, steps=10))
    assert (tied.threshold, tied.alerts) == (0.4, 2)
    urgent = calibrate([math.inf] * 3 + list(range(97)), 0.1, Scale())
    assert (urgent.alerts, urgent.urgent, math.floor(urgent.threshold)) == (4, 3, 95)
    assert calibrate([0] * 100, 0.1, Scale(least=5)).threshold == 5
    assert calibrate([0] * 100, 0.1, Scale(most=1)).threshold > 0


@pytest.mark.parametrize(("top", "scale"), [(math.inf, Scale()), (1.0, Scale(most=1))])
def test_a_budget_that_only_silence_would_meet_is_refused(top, scale):
    with pytest.raises(RedshankError, match=r"5 of the 100 chats alert at any threshold.* 11%"):
        calibrate([top] * 5 + [0] * 95, 0.1, scale)
    assert calibrate([top] * 5 + [0] * 95, 0.11, scale).alerts == 5


@pytest.mark.parametrize(
    ("chats", "urgent", "rate"), [(200, 1, 0.01), (1_000, 8, 0.01), (20, 0, 0.1)]
)
def test_each_remedy_for_too_few_chats_works_when_it_is_followed(chats, urgent, rate):
    def peaks(size):
        always = math.ceil(urgent * size / chats)
        return [math.inf] * always + [0] * (size - always)

    with pytest.raises(RedshankError) as refusal:
        calibrate(peaks(chats), rate, Scale())
    needed, share = re.search(r"([\d,]+) chats, or allow ([\d.]+)%", str(refusal.value)).groups()
    assert calibrate(peaks(int(needed.replace(",", ""))), rate, Scale()).threshold > 0
    assert calibrate(peaks(chats), float(share) / 100, Scale()).alerts == urgent


@pytest.mark.parametrize(("urgent", "useless"), [(5, "Give"), (100, "(?i)allow")])
def test_a_remedy_that_cannot_work_is_not_offered(urgent, useless):
    with pytest.raises(RedshankError) as refusal:
        calibrate([math.inf] * urgent + [0] * (100 - urgent), 0.01, Scale())
    assert not re.search(useless, str(refusal.value))


def test_a_folder_that_cannot_be_written_is_found_before_the_scoring(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(RedshankError, match="Cannot write"):
        check_destination(tmp_path / "file" / "models" / "mine")


@pytest.mark.parametrize(
    ("times", "days"),
    [
        (["2024-03-01T12:00", "2024-03-02T09:00", "2024-03-03T14:00+02:00"], 2),
        (["1970-01-01T00:00Z", "2024-03-01T12:00", "2024-03-02T12:00"], 3),
        (["2024-03-01T12:00", "2024-03-01T15:00"], None),
        (["2024-03-01T12:00", "2024-03-05T12:00", None], None),
        (["00:10", "23:50"], None),
        (["1970-01-01T00:00Z", *["2024-03-01T10:00", "2024-03-01T15:00"] * 50], None),
        ([*["2024-03-01", "2024-03-02", "2024-03-03"] * 10, *["2024-03-04"] * 200], 3),
    ],
)
def test_days_of_traffic(chat_model, times, days):
    messages = [Message(str(key), "a", "", time=time) for key, time in enumerate(times)]
    assert Traffic.of(messages, chat_model).days == days


def test_a_few_chats_long_histories_add_no_days(chat_model):
    history = [Message(str(n % 3), "a", "", time=f"2024-02-{10 + n // 3}") for n in range(30)]
    latest = [Message(str(n), "a", "", time=f"2024-03-0{1 + n % 3}") for n in range(150)]
    assert Traffic.of(history + latest, chat_model).days == 2


@pytest.mark.parametrize("seed", range(20))
def test_chats_and_accounts_share_one_budget(seed):
    rng = np.random.default_rng(seed)
    chats = [math.inf] * rng.integers(4) + rng.uniform(0, 10, 200).tolist()
    accounts = rng.uniform(0, 2, rng.integers(30)).round(1).tolist()
    found = calibrate_together(chats, accounts, 0.1, Scale())
    assert found.account_alerts == sum(peak >= found.account_threshold for peak in accounts)
    assert found.alerts + found.account_alerts == allowed_alerts(len(chats), 0.1)
    assert found.account_threshold >= 1
    assert found.alerts - found.urgent >= found.account_alerts - 1
