import numpy as np
import pytest
from scipy.stats import chisquare

import jollycat_env
from jollycat_env import BatchEnv, Rules, decode


def deals(players, rules, count=24_000):
    batch = BatchEnv(count, players, rules=rules)
    batch.reset(seed=0)
    return batch


@pytest.mark.parametrize("players", [4, 7, 10])
def test_the_first_dealer_and_each_card_are_uniform(players):
    tables = deals(players, "jolly_cat")._tables
    assert chisquare(np.bincount(tables["dealer"], minlength=players)).pvalue > 1e-4
    for cards in tables["dealt"].T[: players + 1]:
        assert chisquare(np.bincount(cards, minlength=11)).pvalue > 1e-4


def test_every_order_of_a_small_deck_is_equally_likely():
    tables = deals(4, Rules(copies=[1] * 5, block_from=5))._tables
    orders, counts = np.unique(tables["dealt"][:, :5], axis=0, return_counts=True)
    assert len(orders) == 120
    assert (np.sort(orders) == np.arange(5)).all()
    assert chisquare(counts).pvalue > 1e-4


def test_a_round_is_independent_of_the_one_before():
    batch = deals(4, "jolly_cat")
    first = batch._tables["dealt"][:, 0].astype(int)
    for _ in range(4):
        batch.step(np.zeros(batch.num_tables, int))
    assert chisquare(np.bincount(first * 11 + batch._tables["dealt"][:, 0])).pvalue > 1e-4


def test_a_drawn_dealer_is_uniform_among_those_who_are_in():
    env, counts = jollycat_env.env(), np.zeros(4)
    for seed in range(300):
        env.reset(seed=seed, options={"tokens": [2, 0, 1, 3]})
        counts[env._game.table["dealer"]] += 1
    assert counts[1] == 0
    assert chisquare(counts[[0, 2, 3]]).pvalue > 1e-4


def test_later_deals_do_not_depend_on_earlier_actions():
    cards = []
    for actions in [[0, 0, 0, 0], [1, 1, 1, 2]]:
        env = jollycat_env.env()
        env.reset(seed=9)
        for action in actions:
            env.step(action)
        cards.append([decode(env.observe(agent)).card for agent in env.agents])
    assert cards[0] == cards[1]
