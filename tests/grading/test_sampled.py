import numpy as np
import pytest
from scipy import stats

import jollycat_env
from jollycat_agents import evaluate, load_policy
from jollycat_agents.arena.games import Games
from jollycat_agents.grading.intervals import wilson
from jollycat_agents.policies.loading.specs import load_agent
from jollycat_agents.table_flags import table_options
from tests.figures import SEAT_WIN_RATES, WIN_RATES, agrees


@pytest.mark.parametrize(("agent", "opponent", "expected"), WIN_RATES)
def test_sampled_win_rates_agree_with_the_exact_ones(agent, opponent, expected):
    (result,) = evaluate(agent, vs=opponent, games=60_000, seed=1, adjust=False).results
    assert agrees(result.win_rate, expected, 60_000)


def test_seats_are_counted_from_the_first_dealers_right():
    (result,) = evaluate("threshold:4", vs="threshold:4", games=200_000, adjust=False).results
    assert all(map(agrees, result.seat_win_rates, SEAT_WIN_RATES, [50_000] * 4))


@pytest.mark.parametrize("players", [4, 7, 10])
def test_a_policy_against_itself_wins_its_fair_share(players):
    (result,) = evaluate("random", vs=["random"], players=players, games=5000, adjust=False).results
    assert result.games % players == 0
    assert 5000 <= result.games < 5000 + players
    assert result.fair_share == 1 / players
    assert agrees(result.win_rate, 1 / players, 5000)
    assert np.mean(result.seat_win_rates) == pytest.approx(result.win_rate)


def test_the_default_opponents_are_the_five_heuristics():
    opponents = [row.opponent for row in evaluate("keep", games=4, adjust=False).results]
    assert opponents == ["random", "keep", "threshold:4", "careful:4", "odds"]


def test_a_truncated_game_is_played_and_not_won():
    (result,) = evaluate("keep", vs="keep", games=100, max_rounds=3, adjust=False).results
    assert (result.games, result.truncated, result.win_rate, result.mean_rounds) == (100, 100, 0, 3)


def test_the_mask_applies_to_a_policy_that_ignores_it():
    class Blind:
        on_illegal = "mask"

        def probabilities(self, observations, action_masks):
            return np.full((len(observations), 3), 1 / 3)

    blind, random = (
        evaluate(agent, vs="keep", games=400, adjust=False) for agent in (Blind(), "random")
    )
    assert blind.results == random.results


def test_every_game_is_played_to_the_end_that_the_batch_environment_reaches():
    options, policy = table_options(5, "jolly_cat", None), load_policy("careful:3")
    agent = load_agent(policy, options.rules)
    games = Games(options, 7, np.arange(50))
    games.seat([agent], np.zeros((50, 5), int))
    batch = jollycat_env.BatchEnv(50, 5)
    step = batch.reset(seed=7)
    first, winners = step.seat, np.full(50, -1)
    while (winners < 0).any():
        actions = policy.probabilities(step.observation, step.action_mask).argmax(1)
        step = batch.step(actions, active=winners < 0)
        winners[step.terminated] = step.rewards[step.terminated].argmax(1)
    assert games.play().tolist() == ((winners - first) % 5).tolist()


def test_a_game_does_not_depend_on_those_beside_it():
    options = table_options(4, "jolly_cat", None)
    agents = [load_agent("random", options.rules)]
    many, few = (Games(options, 0, streams) for streams in (np.arange(100), np.arange(99, 0, -7)))
    for games in (many, few):
        games.seat(agents, np.zeros((len(games.keys), 4), int))
    assert many.play()[99:0:-7].tolist() == few.play().tolist()
    assert many.arena.tables["round"][99:0:-7].tolist() == few.arena.tables["round"].tolist()


@pytest.mark.parametrize(("wins", "games"), [(0, 10), (3, 10), (10, 10), (2500, 10_000)])
def test_the_interval_is_wilsons(wins, games):
    expected = stats.binomtest(wins, games).proportion_ci(method="wilson")
    assert wilson(wins / games, games) == pytest.approx(tuple(expected))
