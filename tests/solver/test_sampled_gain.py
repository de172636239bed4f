import numpy as np
import pytest

from jollycat_agents import explain, exploit
from jollycat_agents.grading import gain
from jollycat_agents.policies.loading.specs import load_agent
from jollycat_env import Rules, layout

SHORT = {"tokens": 2, "games": 1000, "method": "sampled"}
ODD = Rules(
    copies=(3, 1, 5, 2, 4),
    tokens=2,
    block_from=3,
    draw_blocked=True,
    ties="dealer_wins",
    jolly_pair="next_lowest_pays",
)


def holds(found, exact):
    return found.ci95[0] <= exact <= found.ci95[1]


def usual_precision(found):
    return (found.ci95[1] - found.ci95[0]) / 2 <= max(0.0002, found.gain / 10)


@pytest.mark.parametrize(
    ("agent", "table"),
    [
        ("careful:4", {"tokens": 2}),
        ("odds", {"rules": ODD}),
        ("threshold:6", {"rules": "le_her"}),
        ("careful:3", {"tokens": 2, "seats": ["odds", "random", "threshold:4"]}),
    ],
)
def test_a_sampled_gain_agrees_with_the_exact_one(agent, table):
    exact, found = exploit(agent, **table), exploit(agent, method="sampled", games=1000, **table)
    assert holds(found, exact.gain)
    assert found.gain == pytest.approx(exact.gain, rel=0.3)
    assert found.win_rate == pytest.approx(exact.win_rate, abs=0.01)
    assert (found.method, found.exact, found.policy) == ("sampled", False, None)


def test_intervals_hold_the_exact_gain_over_seeds():
    """This agent errs by its tokens, so its own games show too little of its gain."""
    agent, table = "population:reckless_behind", {"tokens": 2}
    exact = exploit(agent, **table).gain
    found = [exploit(agent, method="sampled", games=250, seed=seed, **table) for seed in range(8)]
    assert sum(holds(each, exact) for each in found) >= 7
    assert not any(each.too_low for each in found)
    assert np.mean([each.gain for each in found]) == pytest.approx(exact, rel=0.12)


@pytest.mark.parametrize("seats", [None, ["odds"] * 3], ids=["copies", "seats"])
def test_a_large_gain_is_a_lower_bound_with_a_trivial_upper_end(seats):
    exact = exploit("random", seats=seats, tokens=2)
    found = exploit("random", seats=seats, tokens=2, method="sampled")
    assert found.too_low
    assert 0.8 * exact.gain < found.gain == found.ci95[0] <= exact.gain
    assert found.ci95[1] == pytest.approx(1 - (exact.win_rate - exact.gain), abs=0.02)


def test_a_lower_bound_is_printed_as_one(jollycat):
    arguments = ["--rules", "le_her", "--method", "sampled"]
    assert "at least" in jollycat("exploit", "random", *arguments).out


def test_a_few_games_never_show_a_gain_of_nothing():
    exact = exploit("population:sound", tokens=2).gain
    assert holds(exploit("population:sound", tokens=2, method="sampled", games=4), exact)


def test_workers_do_not_change_a_sampled_gain():
    assert exploit("odds", **SHORT) == exploit("odds", workers=2, **SHORT)


def test_a_gain_is_exact_where_that_is_cheap_and_otherwise_sampled():
    assert exploit("careful:4", tokens=1, precision=0.3).method == "exact"
    assert exploit("careful:4", tokens=1, games=200).method == "exact"
    large = {"tokens": 1, "players": 6}
    usual, counted = (exploit("threshold:4", **large, **asked) for asked in ({}, {"games": 60}))
    assert (usual.method, counted.method, counted.games) == ("sampled", "sampled", 60)
    assert usual_precision(usual)
    low, high = exploit("careful:4", precision=0.2, **large).ci95
    assert 0 < high - low <= 0.004


@pytest.mark.parametrize(
    ("asked", "reason"),
    [
        ({"out": "response.safetensors"}, "builds no response"),
        ({"precision": 0.1, "games": 100}, "one of --games and --precision"),
        ({"agent": "odds", "precision": 1e-6, "rules": "le_her"}, "days"),
        (
            {"agent": "threshold:3", "precision": 0.02, "tokens": 2},
            "no number of games.*--precision",
        ),
        ({"agent": None, "seats": ["keep"] * 3}, "give one"),
        ({"agent": lambda view, memory: True}, "has memory.*learns a response"),
    ],
)
def test_what_cannot_be_sampled_is_refused(asked, reason):
    with pytest.raises(ValueError, match=reason):
        exploit(**{"agent": "keep", "method": "sampled"} | asked)


def test_more_games_bring_a_lower_bound_to_any_precision():
    by_game = np.random.default_rng(0).normal([0.2, 0.2, 0.1], 0.3, (4000, 3))
    few, many = (
        gain.summarise(times * gain.powers(by_game), times * 4000, True) for times in (1, 400)
    )
    assert few.too_low and many.too_low
    assert many.margin == pytest.approx(few.margin / 20, rel=0.2)
    assert many.margin < gain.MODEL_ERROR * many.gain


def test_sampled_mistakes_agree_with_exact_ones():
    exact, found = explain("threshold:4", tokens=2, top=50), explain("threshold:4", **SHORT)
    costs = {mistake.description.split(";")[0]: mistake.cost for mistake in exact.mistakes}
    worst = found.mistakes[0]
    assert holds(worst, costs[worst.description.split(";")[0]])
    assert holds(found, exact.gain)
    assert sum(mistake.cost for mistake in found.mistakes) + found.other_cost == pytest.approx(
        found.gain
    )
    assert found.chart.untouched[0] == pytest.approx(exact.chart.untouched[0])
    best = [np.array(each.response_chart.untouched, float) for each in (found, exact)]
    assert np.nanmean(abs(best[0] - best[1])) < 0.05


def test_a_mistake_planted_in_ppo_is_ranked_first_at_eight_players():
    ppo, at = load_agent("ppo", Rules(), 8).policy, layout.slices(Rules())

    class DealerKeepsAOne:
        def probabilities(self, observations, action_masks):
            answers = ppo.probabilities(observations, action_masks)
            everyone = np.isclose(observations[:, at["living"].start], 0.8)
            holds_one = observations[:, at["card"].start + 1] == 1
            answers[everyone & holds_one & (action_masks[:, layout.DRAW] == 1)] = [1, 0, 0]
            return answers

    mistakes = explain(DealerKeepsAOne(), players=8, tokens=2, games=400, top=2).mistakes
    for each in mistakes:
        assert each.description.startswith("Dealing with 8 in, you ")
        assert " a 1 " in each.description.split(";")[0]
        assert "and kept it; drawing" in each.description
    assert any(0 < each.ci95[0] < each.cost < each.ci95[1] for each in mistakes)
