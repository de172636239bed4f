"""OpenSpiel's solvers agree with ours, and agents cross between the two as they really play."""

import pyspiel
import pytest
from open_spiel.python import policy as their_policy
from open_spiel.python.algorithms import best_response, gambit

from jollycat_agents import evaluate, exploit
from jollycat_agents.openspiel import from_openspiel, to_openspiel
from jollycat_env import UsageError
from tests.env.test_openspiel import LE_HER, after, load

FIVE_RANKS = {"copies": "2 2 2 2 2", "block_from": 4}


def test_openspiels_solver_finds_waldegraves_value():
    """It runs a hundred times faster on its own copy of our tree. The benchmark uses the game."""
    game = pyspiel.load_efg_game(gambit.export_gambit(load(**LE_HER, dealer=1)))
    solver = pyspiel.CFRPlusSolver(game)
    for _ in range(150):
        solver.evaluate_and_update_policy()
    policy = solver.average_policy()
    utility = pyspiel.expected_returns(game.new_initial_state(), policy, -1, True)[0]
    assert (1 + utility) / 2 == pytest.approx(11327 / 22100, abs=1e-5)
    assert pyspiel.nash_conv(game, policy) / 2 < 1e-4  # so the game's value is this close too


def wavering(view):
    return (view.card % 3 + view.dealt % 2 + view.is_dealer) / 4


@pytest.mark.parametrize("agent", ["threshold:7", "odds", wavering])
def test_openspiels_best_response_gains_what_exploit_says(agent):
    game = load(**LE_HER)
    response = best_response.BestResponsePolicy(game, 0, to_openspiel(agent, game))
    gain = response.value(game.new_initial_state()) / 2
    assert gain == pytest.approx(exploit(agent, **LE_HER).gain, abs=1e-9)
    assert gain > 1e-4


def test_a_policy_of_openspiels_has_the_same_gain_as_our_agent():
    game = load(**LE_HER, dealer=0, changes=FIVE_RANKS, history=True)
    solver = pyspiel.CFRPlusSolver(game)
    for _ in range(3):
        solver.evaluate_and_update_policy()
    agent = from_openspiel(solver.average_policy(), game)
    theirs = pyspiel.exploitability(game, solver.average_policy()) / 2
    assert exploit(agent, players=2, rules=game.rules).gain == pytest.approx(theirs, abs=1e-9)
    assert theirs > 1e-3
    with pytest.raises(UsageError, match="made for other rules"):
        evaluate(agent, vs="random", **LE_HER)


@pytest.mark.parametrize("parameters", [{}, {"max_rounds": 1}, {"players": 2, "rules": "cuckoo"}])
def test_a_policy_that_may_recall_earlier_rounds_is_refused(parameters):
    game = load(**parameters)
    with pytest.raises(UsageError, match="outlast its first round"):
        from_openspiel(their_policy.UniformRandomPolicy(game), game)


def test_a_policy_that_plays_each_seat_in_its_own_way_is_refused():
    game = load(**LE_HER, changes=FIVE_RANKS)
    policy = their_policy.TabularPolicy(game)
    assert from_openspiel(policy, game).rules == game.rules
    policy.policy_for_key(after(game, 1, 2, 3).information_state_string())[:] = 1, 0, 0
    with pytest.raises(UsageError, match='"dealer": 0'):
        from_openspiel(policy, game)
    policy.action_probability_array[:] = 1 / 3
    with pytest.raises(UsageError, match="no probabilities of legal actions"):
        from_openspiel(policy, game)


def adding_up(view, memory):
    memory["sum"] = memory.get("sum", 0) + view.card
    return (memory["sum"] + (50 * len(view.last_round.paid) if view.last_round else 0)) / 100


def test_an_agent_remembers_its_own_seats_game_in_whatever_order_it_is_asked():
    game = load(dealer=3, history=True)
    policy, first = to_openspiel(adding_up, game), [1, 4, 5, 3, 0, 0, 0, 0]
    late, early = after(game, *first, 7, 2, 2, 2), after(game, *first[:5])
    for state, chance in ((late, 0.61), (early, 0.04), (late, 0.61)):
        assert policy.action_probabilities(state) == pytest.approx({0: 1 - chance, 1: chance})


def test_an_agent_that_does_not_fit_the_game_is_refused():
    with pytest.raises(UsageError, match='"history": True'):
        to_openspiel(adding_up, load())
    with pytest.raises(UsageError, match="4 players"):
        to_openspiel("equilibrium", load(players=5))
    with pytest.raises(UsageError, match="game must come from"):
        to_openspiel("keep", pyspiel.load_game("kuhn_poker"))
