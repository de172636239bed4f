import pickle
from dataclasses import asdict

import pytest

from jollycat_agents import Pool, evaluate, explain, exploit
from jollycat_env import Rules
from tests.figures import agrees

SMALL = Rules(copies=(4, 2, 3, 0, 3, 2), tokens=2, block_from=4, min_players=2)
SEATS = ["threshold:6", "keep", "careful:2"]


def result(agent, seats, **more):
    return evaluate(agent, seats=seats, rules=SMALL, **({"exact": True} | more)).results[0]


@pytest.mark.parametrize("seats", [SEATS, ["random", *SEATS]], ids=["four", "five"])
def test_exact_and_sampled_rates_agree_where_the_order_of_the_seats_matters(seats):
    games, orders = 40_000, (seats, seats[::-1])
    exact = [result("careful:2", order) for order in orders]
    for order, own, other in zip(orders, exact, exact[::-1], strict=True):
        sampled = result("careful:2", order, exact=False, games=games)
        assert agrees(sampled.win_rate, own.win_rate, games)
        assert not agrees(sampled.win_rate, other.win_rate, games)
        assert sampled.mean_rounds == pytest.approx(own.mean_rounds, rel=0.01)
        for rates in zip(sampled.seat_win_rates, own.seat_win_rates, strict=True):
            assert agrees(*rates, games / own.players)


def test_the_exact_rates_of_everyone_at_one_table_add_up_to_one():
    table = ["random", *SEATS]
    rates = [result(table[k], table[k + 1 :] + table[:k]).win_rate for k in range(4)]
    assert sum(rates) == pytest.approx(1, abs=1e-12)


def test_a_seating_of_like_agents_is_a_match_among_copies():
    alike = ["threshold:0", "keep", "careful:0"]
    copies = evaluate("random", vs="keep", exact=True, rules=SMALL).results[0]
    assert result("random", alike).seat_win_rates == pytest.approx(copies.seat_win_rates, abs=1e-12)
    assert result("random", alike).mean_rounds == pytest.approx(copies.mean_rounds, abs=1e-12)
    best = exploit("keep", rules=SMALL).win_rate
    assert exploit(seats=alike, rules=SMALL).win_rate == pytest.approx(best, abs=1e-12)


def test_the_response_to_a_seating_wins_what_was_computed_and_beats_other_responses():
    best, mirrored = (exploit(seats=seats, rules=SMALL) for seats in (SEATS, SEATS[::-1]))
    assert result(best.policy, SEATS).win_rate == pytest.approx(best.win_rate, abs=1e-12)
    assert result(mirrored.policy, SEATS).win_rate < best.win_rate - 1e-4


def test_beside_a_seating_an_agent_s_gain_is_what_it_falls_short_by():
    found = exploit("careful:2", seats=SEATS, rules=SMALL)
    assert found.gain == pytest.approx(found.win_rate - result("careful:2", SEATS).win_rate)


def test_the_response_stays_out_of_json_asdict_and_equality(jollycat):
    first, second = (exploit(seats=["keep"], rules="le_her") for _ in range(2))
    assert first == second
    assert first.policy is not second.policy
    assert pickle.loads(pickle.dumps(first)).policy.only_for_players == 2
    printed = jollycat("exploit", "--seats", "keep", "--rules", "le_her", "--json").json
    assert printed.keys() == asdict(first).keys()
    assert not [key for key in printed if "policy" in key]


def test_a_response_to_a_seating_can_be_learned():
    table = {"seats": ["ppo", "keep", "random"], "games": 400}
    found = exploit(method="learned", steps=1, **table)
    again = evaluate(found.policy, **table).results[0]
    assert again.ci95[0] < found.win_rate < again.ci95[1]


def remembers(view, memory):
    return view.card < 2


class LooksBack:
    history = True

    def probabilities(self, observations, action_masks):
        return action_masks / 2


@pytest.mark.parametrize("agent", [remembers, LooksBack()])
@pytest.mark.parametrize(
    "analyse",
    [
        lambda agent: evaluate(agent, vs="keep", exact=True),
        lambda agent: evaluate("keep", seats=["keep", agent, "keep"], exact=True),
        lambda agent: exploit(seats=["keep", "keep", agent], method="exact"),
        lambda agent: exploit(agent, method="exact"),
        explain,
    ],
)
def test_exact_analysis_refuses_an_agent_that_looks_back(analyse, agent):
    with pytest.raises(ValueError, match=r"(memory|history), .*; .*(sample|learned)"):
        analyse(agent)


def test_a_request_without_a_fixed_seating_is_refused():
    with pytest.raises(ValueError, match="give --seats"):
        evaluate("keep", vs=Pool(SEATS), exact=True)
    with pytest.raises(ValueError, match="or --seats"):
        exploit()
    with pytest.raises(ValueError, match="seats lists 3 agents"):
        exploit(seats=SEATS, players=5)
