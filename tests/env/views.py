"""Rules of every kind, and the views that games under them give."""

import itertools
import random

import jollycat_env
from jollycat_env import Rules, decode
from tests.env.playing import pick

DECKS = [((4,) * 11, 6), ((5, 0, 3, 1, 3), 3), ((4, 4, 4), 3), ((6, 5), 0), ((11,), 1)]
EVERY_KIND = [
    Rules(
        copies=copies,
        block_from=block_from,
        tokens=1 + number % 3,
        draw_blocked=draw_blocked,
        ties=ties,
        jolly_pair=jolly_pair,
        min_players=2,
    )
    for number, (jolly_pair, (copies, block_from), draw_blocked, ties) in enumerate(
        itertools.product(
            ["nobody_pays", "next_lowest_pays", "off"],
            DECKS,
            [False, True],
            ["all_pay", "dealer_wins"],
        )
    )
]


def moments(rules, players, steps, history=True):
    """One environment before each of so many random moves, over as many games as that takes."""
    env, rng = jollycat_env.env(players, rules=rules, history=history), random.Random(players)
    env.reset(seed=players)
    for _ in range(steps):
        yield env
        env.step(pick(rng, env.last()[0]["action_mask"]))
        if env.terminations["player_0"]:
            env.reset()


def view_of(env, agent="player_0"):
    return decode(env.observe(agent), env.rules)
