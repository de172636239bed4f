import numpy as np
import pytest

from jollycat_agents import explain, exploit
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


def near(found, exact):
    return found.ci95[0] - exact / 10 <= exact <= found.ci95[1] + exact / 10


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
    exact, found = exploit(agent, **table), exploit(agent, method="sampled", games=2000, **table)
    assert near(found, exact.gain)
    assert found.ci95[1] - found.ci95[0] < max(exact.gain / 2, 0.004)
    assert found.win_rate == pytest.approx(exact.win_rate, abs=0.01)
    assert (found.method, found.exact, found.policy) == ("sampled", False, None)


def test_a_large_gain_is_said_to_be_too_low(jollycat):
    found = exploit("random", **SHORT)
    assert found.too_low
    assert 0.05 < found.gain < exploit("random", tokens=2).gain
    arguments = ["--rules", "le_her", "--method", "sampled", "--games", 500]
    assert "too low" in jollycat("exploit", "random", *arguments).out


def test_workers_do_not_change_a_sampled_gain():
    assert exploit("odds", **SHORT) == exploit("odds", workers=2, **SHORT)


def test_a_precision_is_exact_only_where_that_is_cheap_and_right():
    assert exploit("careful:4", tokens=1, precision=0.3).method == "exact"
    for table in ({"max_rounds": 3}, {"players": 6}):
        found = exploit("careful:4", tokens=1, precision=0.3, **table)
        assert found.method == "sampled"
        assert 0 < found.ci95[1] - found.ci95[0] <= 0.006


@pytest.mark.parametrize(
    ("asked", "reason"),
    [
        ({"out": "response.safetensors"}, "builds no response"),
        ({"precision": 0.1, "games": 100}, "one of --games and --precision"),
        ({"precision": 1e-6, "rules": "le_her"}, "days"),
        ({"agent": None, "seats": ["keep"] * 3}, "give one"),
        ({"agent": lambda view, memory: True}, "has memory.*--method learned"),
    ],
)
def test_what_cannot_be_sampled_is_refused(asked, reason):
    with pytest.raises(ValueError, match=reason):
        exploit(**{"agent": "keep", "method": "sampled"} | asked)


def test_sampled_mistakes_agree_with_exact_ones():
    exact, found = explain("threshold:4", tokens=2, top=50), explain("threshold:4", **SHORT)
    costs = {mistake.description[:45]: mistake.cost for mistake in exact.mistakes[::-1]}
    worst = found.mistakes[0]
    assert worst.ci95[0] <= costs[worst.description[:45]] * 1.1
    assert near(found, exact.gain)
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

    worst = explain(DealerKeepsAOne(), players=8, games=200).mistakes[0]
    assert worst.description.startswith("Dealing with 8 in, you ")
    assert " a 1 " in worst.description
    assert "and kept it; drawing" in worst.description
    assert 0 < worst.ci95[0] < worst.cost < worst.ci95[1]
