"""Means, intervals and verdicts over seeds."""

import numpy as np
import pytest

from jollycat_agents.benchmarking.results import Checkpoint, Score
from jollycat_agents.benchmarking.seeds import differences, method_of

SPREADS = {  # each has a mean of 1
    "normal": lambda random, shape: random.normal(1, 0.2, shape),
    "log-normal": lambda random, shape: random.lognormal(-0.125, 0.5, shape),
    "gamma": lambda random, shape: random.gamma(4, 0.25, shape),
}


def exact(value):
    return Score(value, (value, value), 4, "exact")


def bound(value):
    return Score(value, (value, 0.75), 4, "sampled", 1000, at_least=True)


def method(name, *gains, rates=None):
    gains = [exact(gain) if isinstance(gain, float) else gain for gain in gains]
    rates = [None] * len(gains) if rates is None else map(exact, rates)
    found = [Checkpoint("run", 1, *scores) for scores in zip(gains, rates, strict=True)]
    return method_of(name, found, len(found))


@pytest.mark.parametrize("seeds", [3, 5])
@pytest.mark.parametrize("spread", SPREADS)
def test_intervals_over_seeds_hold_the_true_mean_about_95_times_in_100(spread, seeds):
    runs = 0.02 * SPREADS[spread](np.random.default_rng(0), (2000, seeds))
    methods = [method("a", *gains) for gains in runs.tolist()]
    assert 0.93 < np.mean([m.gain_ci95[0] <= 0.02 <= m.gain_ci95[1] for m in methods]) < 0.97
    pairs = [differences(pair)[0] for pair in zip(methods[::2], methods[1::2], strict=True)]
    assert 0.02 < np.mean([pair.better is not None for pair in pairs]) < 0.06


def test_the_intervals_are_students_and_welchs():
    a = method("a", 0.01, 0.02, 0.03, rates=(0.30, 0.31, 0.32))
    assert a.win_rate_ci95 == pytest.approx((0.31 - 0.024841, 0.31 + 0.024841), abs=1e-6)
    assert a.gain_ci95 == pytest.approx(0.02 * np.exp([-1.24207, 1.24207]), rel=1e-4)
    (found,) = differences([a, method("b", 0.05, 0.06, 0.07)])
    assert found.ci95 == pytest.approx((-0.04 - 0.02267, -0.04 + 0.02267), abs=1e-5)
    assert (found.better, found.verdict) == ("a", "a is better")


def test_one_seed_gives_no_interval_and_no_verdict():
    alone = method("a", 0.01)
    (found,) = differences([alone, method("b", 0.5, 0.6)])
    assert (alone.gain, alone.gain_ci95, found.ci95, found.better) == (0.01, None, None, None)
    assert "one seed" in found.verdict


def test_seeds_that_agree_by_chance_are_no_surer_than_their_games():
    sampled = Score(0.02, (0.01, 0.03), 10, "sampled", 1000)
    low, high = method("a", sampled, sampled, sampled).gain_ci95
    assert low < 0.015 and high > 0.025


def test_a_lower_bound_can_be_surely_worse_and_never_surely_better():
    weak = method("weak", bound(0.30), bound(0.31), 0.32)
    assert weak.gain_at_least and weak.gain_ci95[1] == 0.75
    good, worse = method("good", 0.01, 0.02, 0.03), method("worse", 0.60, 0.61, 0.62)
    found = differences([weak, good, worse]) + differences([good, weak]) + differences([weak] * 2)
    assert [(each.bound, each.better) for each in found] == [
        ("at least", "good"),
        ("at least", None),
        (None, "good"),
        ("at most", "good"),
        (None, None),
    ]


def test_methods_with_memory_are_compared_by_their_win_rates():
    memory = method("memory", None, None, None, rates=(0.350, 0.351, 0.352))
    (found,) = differences([method("none", 0.1, 0.2, 0.3, rates=(0.340, 0.341, 0.342)), memory])
    assert (memory.gain, found.score, found.better) == (None, "win_rate", "memory")
