"""Values that were worked out elsewhere."""

from pathlib import Path

import numpy as np
import pytest

import jollycat_agents
import jollycat_env
from jollycat_agents import evaluate, exploit, solve
from jollycat_agents.solver.chain import build_chain
from jollycat_agents.solver.round_graph import round_graph
from jollycat_agents.solver.size import size_of
from jollycat_env import Rules
from tests.figures import BEST_RESPONSES, SEAT_WIN_RATES, WIN_RATES


@pytest.mark.parametrize(("agent", "opponent", "expected"), WIN_RATES)
def test_win_rates(agent, opponent, expected):
    (result,) = evaluate(agent, vs=opponent, exact=True).results
    assert result.win_rate == pytest.approx(expected, abs=1e-6)


def test_win_rates_by_seat():
    (result,) = evaluate("threshold:4", vs="threshold:4", exact=True).results
    assert result.seat_win_rates == pytest.approx(SEAT_WIN_RATES, abs=1e-8)


@pytest.mark.parametrize(("opponent", "expected"), BEST_RESPONSES.items())
def test_best_responses(opponent, expected):
    result = exploit(opponent)
    assert result.exact
    assert result.gain == pytest.approx(expected - 0.25, abs=1e-6)


def test_the_size_of_the_game():
    assert [len(round_graph(Rules(), living).keys) for living in (2, 3, 4, 5)] == [
        93,
        367,
        1985,
        13011,
    ]
    chain, size = build_chain(Rules(), 4), size_of(Rules(), 4)
    assert len(chain.tokens) == size.token_states == 1075
    assert sum(block.count * len(block.graph.keys) for block in chain.blocks) == 1_385_225
    assert size.information_sets == 1_385_225


def test_le_her_has_waldegraves_solution():
    solution = solve(rules="le_her")
    assert solution.converged
    assert solution.seat_values[0] == pytest.approx(11327 / 22100, abs=1e-9)

    def exchange(card, *, dealing):
        env = jollycat_env.env(2, rules="le_her")
        env.reset(options={"dealer": 1, "decks": [[11, card, 0] if dealing else [card, 11, 0]]})
        if dealing:
            env.step(0)
        seen = env.last()[0]
        rows = seen["observation"][None], seen["action_mask"][None]
        return 1 - solution.policy.probabilities(*rows)[0, 0]

    first, dealer = ([exchange(card, dealing=d) for card in range(13)] for d in (False, True))
    np.testing.assert_allclose(first, [1] * 6 + [3 / 8] + [0] * 6, atol=1e-6)
    np.testing.assert_allclose(dealer, [1] * 7 + [5 / 8] + [0] * 5, atol=1e-6)


def test_the_shipped_equilibrium_is_one():
    assert exploit("equilibrium").gain <= 1e-6
    path = Path(jollycat_agents.__file__).parent / "policies/built_in/equilibrium.safetensors"
    assert path.stat().st_size < 2_000_000


def test_odds_is_within_a_point_of_perfect_and_beats_careful_play():
    assert exploit("odds").gain <= 0.01
    assert evaluate("odds", vs="careful:4", exact=True).results[0].win_rate >= 0.266
