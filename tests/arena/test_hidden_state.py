import os
import random
import subprocess
import sys

import gymnasium
import numpy as np
import pytest

import jollycat_env
from jollycat_agents import Pool, UsageError, compare, evaluate, explain, exploit, train
from jollycat_agents.play.replay_file import read_replay

QUICK = {"vs": "keep", "tokens": 2}


def answer(exchange, masks):
    return np.c_[1 - exchange, exchange * masks[:, 1], exchange * masks[:, 2]].astype(float)


def cards(observations):
    return observations[:, :11].argmax(1)


class Counting:
    calls = 0

    def probabilities(self, observations, masks):
        self.calls += 1
        return answer(cards(observations) < self.calls % 7, masks)


class BelowTheMean:
    def probabilities(self, observations, masks):
        return answer(cards(observations) < cards(observations).mean(), masks)


class Caching:
    def __init__(self):
        self.seen = {}

    def __call__(self, view):
        return self.seen.setdefault((view.card, view.tokens), view.card < 2 + 4 * view.is_dealer)


class Tiring:
    """Steady at first, and steady again once it has made so many decisions."""

    def __init__(self, after=40):
        self.left = after

    def probabilities(self, observations, masks):
        self.left -= len(masks)
        return answer(cards(observations) < (4 if self.left > 0 else 0), masks)


class SharingItsMemory:
    """It takes a state, but keeps its count on `self`."""

    calls = 0

    def initial_state(self, count):
        return np.zeros(count)

    def act(self, observations, masks, state):
        self.calls += 1
        return answer(cards(observations) < self.calls % 7, masks), state


def stung():
    """Remembers in a closure whether it has just paid, as one would in a plain loop."""
    before = 0

    def policy(view):
        nonlocal before
        paid, before = view.tokens[0] < before, view.tokens[0]
        return view.card < (4 if paid else 0)

    return policy


def cached_in_a_closure():
    seen = {}
    return lambda view: seen.setdefault((view.card, view.tokens), view.is_dealer)


STATEFUL = [Counting, BelowTheMean, Caching, Tiring, stung, cached_in_a_closure]


@pytest.mark.parametrize("make", [*STATEFUL, SharingItsMemory])
def test_an_agent_with_hidden_state_is_noticed_and_refused_as_an_opponent(make):
    assert evaluate(make(), **QUICK, games=200, adjust=False).hidden_state
    with pytest.raises(UsageError, match=r"gave two answers.*policy\(view, memory\)"):
        compare("keep", "random", vs=make(), tokens=2, games=400, adjust=False)


@pytest.mark.parametrize("make", [*STATEFUL, lambda: Tiring(20_000)])
def test_hidden_state_gets_no_exact_figure(make):
    with pytest.raises(UsageError, match="gave two answers"):
        evaluate(make(), **QUICK, exact=True)


@pytest.mark.parametrize("grade", [exploit, explain])
@pytest.mark.parametrize("method", ["exact", "sampled"])
def test_hidden_state_gets_no_gain(grade, method):
    with pytest.raises(UsageError, match="gave two answers"):
        grade(Tiring(), method=method, tokens=1)


@pytest.mark.parametrize("opponents", [Counting, [Counting, "keep", "keep"], Pool([Counting])])
def test_an_environment_refuses_an_opponent_with_hidden_state(opponents):
    with pytest.raises(UsageError, match="Counting gave two answers"):
        gymnasium.make_vec("JollyCat-v1", 2, opponents=opponents)


def test_training_refuses_an_opponent_with_hidden_state(tmp_path):
    with pytest.raises(UsageError, match="BelowTheMean gave two answers"):
        train(tmp_path, vs=[BelowTheMean()], steps=256, tables=8, eval_games=4, exact_gain=False)


def test_it_scores_as_in_a_plain_loop():
    policy, env, wins, games = stung(), jollycat_env.env(), 0, 1500
    for seed in range(games):
        env.reset(seed=seed)
        for agent in env.agent_iter():
            observation, reward, terminated, truncated, _ = env.last()
            if terminated or truncated:
                wins += agent == "player_0" and reward == 1
                env.step(None)
            else:
                moves = agent == "player_0" and policy(jollycat_env.decode(observation))
                env.step(int(observation["action_mask"][1:].argmax() + 1) * moves)
    (result,) = evaluate(stung(), vs="keep", games=800).results
    assert result.win_rate == pytest.approx(wins / games, abs=0.035)


def test_by_default_it_plays_200_games_in_this_process_and_no_pilot():
    class Noting(Counting):
        def __init__(self):
            self.heard = []

        def probabilities(self, observations, masks):
            self.heard.append((len(masks), os.getpid()))
            return super().probabilities(observations, masks)

    agent = Noting()
    (result,) = evaluate(agent, **QUICK, workers=2).results
    assert (result.games, result.method) == (200, "adjusted")
    assert set(agent.heard) == {(1, os.getpid())}
    assert 200 < len(agent.heard) <= 200 * result.mean_rounds


@pytest.mark.parametrize("workers", [1, 2])
def test_state_that_shows_late_is_played_from_where_it_began(workers):
    match = {"vs": "keep", "players": 6, "tokens": 1}
    result = evaluate(Tiring(8000), **match, precision=1.5, adjust=True, workers=workers)
    (rested,) = evaluate("threshold:4", **match, games=result.results[0].games).results
    assert result.hidden_state
    assert result.results[0].plain_win_rate == rested.plain_win_rate


def test_a_function_that_rolls_its_own_dice_is_scored_to_the_precision_asked():
    dice = random.Random(0)
    result = evaluate(lambda view: dice.random() < 0.5, vs="threshold:4", precision=1.2)
    low, high = result.results[0].ci95
    assert result.hidden_state
    assert low < 0.031836 < high < low + 0.026


def test_its_replays_are_the_games_that_were_scored(tmp_path):
    dice = random.Random(0)
    request = {"games": 40, "replays": tmp_path, "replay_games": 40}
    (result,) = evaluate(lambda view: dice.random() < 0.5, **QUICK, **request).results
    replays = list(map(read_replay, tmp_path.iterdir()))
    assert sum(r.names[r.result.winner] != "keep" for r in replays) / 40 == result.plain_win_rate
    assert sum(len(r.rounds) for r in replays) / 40 == result.mean_rounds


def test_a_pure_policy_and_a_true_cache_have_no_hidden_state():
    seen = {}
    cached = lambda view: seen.setdefault(view, view.card / 11)  # noqa: E731
    assert not evaluate(cached, vs=["ppo", cached], games=400, adjust=False).hidden_state


def test_a_tie_that_rounding_tips_is_no_hidden_state():
    class Tipping:
        def probabilities(self, observations, masks):
            first = (observations[:, 23:27] == 1).all(1) & (observations[:, 36] == 1)
            tie = first & (cards(observations) == 4)
            return answer(np.where(tie, len(masks) == 1, cards(observations) < 4), masks)

    assert not evaluate(Tipping(), vs="keep", games=2000, adjust=False).hidden_state


def test_the_command_says_how_it_played(jollycat, tmp_path):
    (tmp_path / "mine.py").write_text(
        "seen = {}\ndef policy(view):\n"
        "    return seen.setdefault((view.card, view.tokens), view.is_dealer)\n"
    )
    ran = jollycat("evaluate", tmp_path / "mine.py", "--vs", "keep", "--games", 200, "--no-adjust")
    assert "one game at a time" in ran.out


def test_evaluating_leaves_the_callers_class_tied_to_its_globals():
    script = """
import numpy as np
from jollycat_agents import evaluate

class Mine:
    def probabilities(self, rows, masks):
        return np.where(rows[:, :LIMIT].any(1)[:, None], masks * [0, 1, 1], [1, 0, 0])

for LIMIT in (0, 4):
    mine, ours = (
        evaluate(agent, vs="keep", games=400, adjust=False).results
        for agent in (Mine(), f"threshold:{LIMIT}")
    )
    assert mine == ours
"""
    subprocess.run([sys.executable, "-c", script], check=True)
