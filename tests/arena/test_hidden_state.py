import random
import warnings

import numpy as np
import pytest

from jollycat_agents import compare, evaluate, train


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
    """Steady at first, and steady again once a match has been played."""

    calls = 0

    def probabilities(self, observations, masks):
        self.calls += 1
        return answer(cards(observations) < (3 if self.calls < 40 else 6), masks)


STATEFUL = [Counting, BelowTheMean, Caching, Tiring]


@pytest.mark.parametrize("kind", STATEFUL)
def test_evaluate_and_compare_warn_of_hidden_state_in_any_seat(kind):
    with pytest.warns(UserWarning, match=f"{kind.__name__} gave two answers"):
        evaluate(kind(), vs="keep", games=400)
    with pytest.warns(UserWarning, match=f"{kind.__name__} gave two answers"):
        compare("keep", "random", vs=kind(), games=400)


def test_training_warns_of_an_opponent_with_hidden_state(tmp_path):
    with pytest.warns(UserWarning, match="BelowTheMean gave two answers"):
        train(tmp_path, vs=[BelowTheMean()], steps=256, tables=8, eval_games=4, exact_gain=False)


def test_a_function_that_rolls_its_own_dice_is_still_scored_rightly():
    dice = random.Random(0)
    with pytest.warns(UserWarning, match="own dice"):
        result = evaluate(lambda view: dice.random() < 0.5, vs="threshold:4", games=4000)
    low, high = result.results[0].ci95
    assert low < 0.031836 < high


def test_a_pure_policy_and_a_true_cache_get_no_warning():
    seen = {}
    with warnings.catch_warnings(action="error"):
        evaluate(lambda view: seen.setdefault(view, view.card / 11), vs=["ppo", "odds"], games=400)


def test_the_command_warns_in_one_line_and_goes_on(jollycat, tmp_path):
    (tmp_path / "mine.py").write_text(
        "seen = {}\ndef policy(view):\n"
        "    return seen.setdefault((view.card, view.tokens), view.is_dealer)\n"
    )
    ran = jollycat("evaluate", tmp_path / "mine.py", "--vs", "keep", "--games", 400, "--json")
    assert ran.json["results"][0]["games"] == 400
    assert ran.err.startswith("jollycat: warning: agent")
