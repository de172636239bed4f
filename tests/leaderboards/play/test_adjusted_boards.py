"""Boards with the luck taken out, and boards with sampled gains."""

from itertools import permutations

import numpy as np
import pytest

from jollycat_agents import evaluate, exploit, leaderboard
from jollycat_agents.leaderboards.report.estimates import GainEstimates
from jollycat_agents.leaderboards.results import Gain, mean_gain

FIELD = ["careful:3", "keep", "random", "threshold:3", "threshold:7"]
QUICK = {"tokens": 1, "gain": False, "workers": 1, "seed": 5}


def exact(agent, **lineup):
    return evaluate(agent, exact=True, tokens=1, **lineup).results[0].win_rate


def holds(rate, value):
    """Within three and a half standard errors."""
    return abs(rate.win_rate - value) < 0.9 * (rate.ci95[1] - rate.ci95[0])


def width(interval):
    return interval[1] - interval[0]


@pytest.fixture(scope="module")
def boards(tmp_path_factory):
    out = tmp_path_factory.mktemp("board")
    plain = leaderboard(FIELD, out=out, games=8000, adjust=False, **QUICK)
    with pytest.warns(UserWarning, match="--adjust from off to on"):
        adjusted = leaderboard(FIELD, out=out, adjust=True, workers=1)
    return [{entry.name: entry for entry in board.entries} for board in (plain, adjusted)]


def test_every_adjusted_score_agrees_with_the_exact_one(boards):
    for name in ("careful:3", "random"):
        entry, others = boards[1][name], [other for other in FIELD if other != name]
        mixed = np.mean([exact(name, seats=list(seats)) for seats in permutations(others, 3)])
        assert holds(entry, mixed)
        cells = entry.by_panel | entry.head_to_head
        assert all(holds(rate, exact(name, vs=other)) for other, rate in cells.items())
        assert holds(entry.panel, np.mean([exact(name, vs=other) for other in entry.by_panel]))


def test_the_adjustment_narrows_the_intervals_of_the_same_games(boards):
    for name in FIELD:
        plain, adjusted = (board[name] for board in boards)
        assert (adjusted.plain_win_rate, adjusted.plain_ci95) == (plain.win_rate, plain.ci95)
        assert width(adjusted.ci95) < width(plain.ci95) / 3
        assert width(adjusted.panel.ci95) < width(plain.panel.ci95) / 3
    first, second = list(boards[1].values())[:2]
    assert first.lead.difference == pytest.approx(first.score - second.score)
    assert width(first.lead.ci95) < width(boards[0][first.name].lead.ci95) / 3


def test_three_entries_that_take_turns_to_fill_the_table_are_scored_without_bias(tmp_path):
    board = leaderboard(FIELD[:3], out=tmp_path, games=8000, head_to_head=0, adjust=True, **QUICK)
    best = board.entries[0]
    assert best.name == "careful:3"
    seatings = (["keep", "random", "keep"], ["random", "keep", "random"])
    assert holds(best, np.mean([exact(best.name, seats=seats) for seats in seatings]))


@pytest.mark.parametrize("adjust", [False, True])
def test_a_score_against_a_pool_is_that_of_evaluate_and_can_decide_the_rank(tmp_path, adjust):
    table = {"games": 4000, "head_to_head": 0, "adjust": adjust, "pools": "population"} | QUICK
    board = leaderboard("careful:3", "keep", out=tmp_path, rank_by="population:test", **table)
    best, keep = board.entries
    assert board.pools == tuple(best.by_pool) == ("population", "population:test")
    rates = [entry.by_pool["population:test"].win_rate for entry in (best, keep)]
    assert best.lead.difference == pytest.approx(rates[0] - rates[1])
    for pool, rate in best.by_pool.items():
        (other,) = evaluate(best.name, vs=pool, games=200_000, tokens=1).results
        assert abs(rate.win_rate - other.win_rate) < 0.8 * (width(rate.ci95) + width(other.ci95))


@pytest.mark.filterwarnings("ignore:this run changes")
def test_a_plain_board_can_be_adjusted_and_keeps_its_plain_games(tmp_path, played):
    board = leaderboard("keep", "random", out=tmp_path, games=400, adjust=False, **QUICK)
    stored = [entry.win_rate for entry in board.entries]
    board = leaderboard("keep", "random", out=tmp_path, adjust=True, workers=1)
    assert (board.method, board.games) == ("adjusted", 400)
    assert [entry.plain_win_rate for entry in board.entries] == stored
    played.clear()
    board = leaderboard("keep", "random", out=tmp_path, adjust=False, workers=1)
    assert [entry.win_rate for entry in board.entries] == stored and not played


def test_a_lower_bound_puts_an_entry_surely_behind_and_never_surely_ahead():
    bounds = [Gain(low, (low, 0.75), True) for low in (0.06, 0.4)]
    scores = GainEstimates([Gain(0.01, (0.009, 0.011)), *bounds])
    assert scores.ranks() == [(1, (1, 1)), (2, (2, 3)), (3, (2, 3))]
    first, second, _ = scores.leads()
    assert first.ci95 == pytest.approx((0.049, 0.74), abs=1e-4) and second.ci95[0] < 0


def test_a_mean_of_gains_with_a_lower_bound_among_them_is_a_lower_bound():
    mean = mean_gain([Gain(0.04, (0.02, 0.06)), Gain(0.1, (0.1, 0.8), True)])
    assert mean.too_low and mean.gain == mean.ci95[0] == pytest.approx(0.06)


def test_a_sampled_gain_ranks_entries_where_no_exact_one_is_quick(tmp_path, monkeypatch):
    monkeypatch.setattr("jollycat_agents.leaderboards.plan.has_quick_gain", lambda setup: False)
    monkeypatch.setattr("jollycat_agents.leaderboards.play.gains.usual_games", lambda setup: 2000)
    table = {"out": tmp_path, "games": 8, "sampled_gain": True, "tokens": 1, "workers": 1}
    board = leaderboard("odds", "careful:4", "keep", rank_by="gain", seed=1, **table)
    assert [entry.name for entry in board.entries] == ["odds", "careful:4", "keep"]
    _, careful, keep = board.entries
    assert careful.gain_ci95[0] < careful.gain < careful.gain_ci95[1]
    assert careful.gain == pytest.approx(exploit("careful:4", tokens=1).gain, rel=0.25)
    assert (keep.gain_too_low, keep.rank_ci95) == (True, (3, 3))
    monkeypatch.setattr("jollycat_agents.leaderboards.play.gains.sample_gain", None)
    assert leaderboard("odds", "careful:4", "keep", out=tmp_path, workers=1) == board
