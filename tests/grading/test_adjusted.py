import json
import math
from dataclasses import asdict, replace

import numpy as np
import pytest

from jollycat_agents import Pool, compare, evaluate
from jollycat_agents.grading import pilot, trial
from jollycat_env import Rules
from tests.arena.remembering import Hashing
from tests.grading.against_exact import RULES, Wary, adjusted_coverage, errors_off

QUICK = {"games": 2000, "tokens": 2}


@pytest.fixture(autouse=True)
def few_spare_games(monkeypatch):
    monkeypatch.setattr(trial, "SPARE_GAMES", 600)


class Counting(Hashing):
    """It remembers its game, but keeps no log."""

    def act(self, observations, masks, state):
        after = state + observations[:, -70:].sum(1, keepdims=True).round().astype(np.int64)
        exchange = observations[:, :11].argmax(1) < 2 + after[:, 0] % 4
        return np.c_[~exchange, exchange * masks[:, 1], exchange * masks[:, 2]], after


def one(agent, **request):
    return evaluate(agent, **request).results[0]


@pytest.mark.parametrize("changes", RULES, ids=str)
def test_it_agrees_with_the_exact_rate_under_each_rule(changes):
    rules = Rules(**{"tokens": 2} | changes)
    match = {"vs": "random", "rules": rules, "players": rules.min_players}
    adjusted = one(Wary, **match, games=2000, adjust=True)
    assert abs(errors_off(adjusted, one(Wary, **match, exact=True).win_rate)) < 3.5
    assert adjusted.saving > 8


@pytest.mark.parametrize(
    "seats", [["keep", "random", "odds"], ["careful:2", "random", "keep", Wary]]
)
def test_it_agrees_with_the_exact_rate_of_a_seating_in_every_seat(seats):
    match = {"seats": seats, "tokens": 6 - len(seats) - 1}
    adjusted, exact = (
        one("careful:3", **match, games=3000, adjust=True),
        one("careful:3", **match, exact=True),
    )
    assert abs(errors_off(adjusted, exact.win_rate)) < 3.5
    for (low, high), rate in zip(adjusted.seat_ci95, exact.seat_win_rates, strict=True):
        assert abs((low + high) / 2 - rate) < high - low < 0.03


@pytest.mark.parametrize("players", range(4, 11))
def test_copies_get_their_fair_share(players):
    result = one(Wary, vs=Wary, players=players, adjust=True, **QUICK)
    assert abs(errors_off(result, 1 / players)) < 3.5
    assert result.saving > 15


@pytest.mark.parametrize(
    "match",
    [
        {"agent": "careful:3", "vs": Counting()},
        {"agent": "careful:3", "vs": "random", "max_rounds": 6},
        {"agent": "careful:3", "vs": Pool({"keep": 1, "random": 3, "careful:4": 2})},
        {"agent": "keep", "vs": "random", "rules": Rules(copies=(1,) * 64, block_from=30)},
    ],
    ids=["memory", "truncated", "pool", "many ranks"],
)
def test_it_agrees_with_many_plain_games_on_another_seed(match):
    plain, adjusted = (
        one(**match, tokens=2, games=60_000, seed=1, adjust=False),
        one(**match, **QUICK, adjust=True),
    )
    widths = [high - low for low, high in (plain.ci95, adjusted.ci95)]
    assert abs(plain.win_rate - adjusted.win_rate) < 0.85 * math.hypot(*widths)
    assert adjusted.saving > 5


def test_an_absurd_baseline_costs_precision_and_adds_no_bias(monkeypatch):
    def absurd(*given):
        baseline, random = fit(*given), np.random.default_rng(0)
        baseline.value_function.terms[:] = (
            random.normal(size=baseline.value_function.terms.shape) / 3
        )
        habits = {name: 1 - getattr(baseline, name) for name in ("habits", "own", "others")}
        return replace(baseline, **habits)

    fit = pilot.fit_baseline
    monkeypatch.setattr(pilot, "fit_baseline", absurd)
    monkeypatch.setattr(pilot, "FULL_PILOT", 500)
    match = {"vs": "random", "tokens": 1, "players": 5}
    result = one(Wary, **match, games=60_000, adjust=True)
    assert result.saving < 2
    assert abs(errors_off(result, one(Wary, **match, exact=True).win_rate)) < 3.5


def test_the_games_are_those_of_a_plain_evaluation():
    plain, adjusted = (one("random", vs="odds", **QUICK, adjust=flag) for flag in (False, True))
    assert (plain.method, plain.saving, adjusted.method) == ("plain", 1, "adjusted")
    assert (adjusted.plain_win_rate, adjusted.plain_ci95) == (plain.win_rate, plain.ci95)
    assert (adjusted.games, adjusted.mean_rounds) == (plain.games, plain.mean_rounds)
    assert json.loads(json.dumps(asdict(adjusted)))["saving"] > 50


@pytest.mark.parametrize(
    ("games", "table"),
    [
        (400, {}),
        (2000, {"players": 2, "rules": Rules(min_players=2, copies=(4,) * 6, block_from=5)}),
    ],
    ids=["a stand-in's pilot", "their own pilots"],
)
def test_the_intervals_cover_the_exact_value_about_95_times_in_100(games, table):
    shares = adjusted_coverage(range(200), games, tokens=1, **table)
    assert shares == pytest.approx(dict.fromkeys(shares, 0.95), abs=0.04)


def test_an_agent_that_never_won_is_not_given_an_interval_of_no_width():
    result = one("threshold:11", vs="odds", tokens=15, games=8, adjust=True)
    assert result.plain_win_rate == 0
    assert result.ci95[0] == 0 < 0.001 < result.ci95[1]


def test_identical_agents_differ_by_exactly_zero():
    pool = Pool(["keep", "careful:3"])
    result = compare("random", lambda view: 0.5, vs=pool, tokens=1, games=400, adjust=True)
    assert (result.difference, result.verdict, result.saving) == (0, "indistinguishable", None)
    assert result.ci95[0] < 0 < result.ci95[1]


def test_a_comparison_agrees_with_the_exact_difference_and_is_its_own_mirror():
    pair, match = ("odds", "careful:3"), {"vs": "random", "tokens": 2}
    result, mirror = (compare(*p, **match, games=2000, adjust=True) for p in (pair, pair[::-1]))
    plain, exact = compare(*pair, **match, games=2000, adjust=False), compare(*pair, **match)
    assert (exact.method, exact.games) == ("exact", None)
    assert abs(result.difference - exact.difference) < 0.9 * (result.ci95[1] - result.ci95[0])
    assert result.difference == pytest.approx(result.win_rates[0] - result.win_rates[1])
    assert mirror.difference == pytest.approx(-result.difference)
    assert (result.plain_difference, result.plain_ci95) == (plain.difference, plain.ci95)
    assert result.saving > 10 * plain.saving


def test_an_agent_that_looks_back_meets_only_games_that_can_happen():
    def strict(view, memory):
        assert view.last_round or set(view.tokens) == {2}
        return view.card < 4

    assert one(strict, vs="keep", tokens=2, games=40, adjust=True).method == "adjusted"


def test_two_workers_give_the_figures_of_one():
    match = {"vs": Pool(["keep", "odds"]), "tokens": 1, "games": 10_000, "adjust": True}
    assert evaluate(Wary, **match, workers=2) == evaluate(Wary, **match)


def test_the_details_show_the_plain_figure_and_the_saving(jollycat):
    won = one("odds", vs="keep", tokens=1, games=400, adjust=False).win_rate
    flags = ["--vs", "keep", "--tokens", 1, "--games", 400, "--details"]
    shown = jollycat("evaluate", "odds", *flags).out
    assert "Saving" in shown
    assert f"{won:.2%} (" in shown
