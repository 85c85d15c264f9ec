import pytest

from redshank.evaluate.latency import f_latency, penalty, speed


def test_the_papers_fixed_points():
    assert penalty(1) == 0
    assert penalty(90) == pytest.approx(0.5)


def test_speed_takes_the_median_penalty():
    assert speed([1, 90, 5000]) == pytest.approx(0.5)
    assert f_latency(0.8, [90]) == pytest.approx(0.4)
    assert f_latency(0.0, []) == 0
