"""Actors for the tests."""

import random
from functools import partial

from jollycat_agents import Actor, load_policy


def exchange(mask):
    return 2 if mask[2] else 1


def playing_as(spec, coin=0.0, blunders=0.0, **options):
    """It tosses a coin for a share of its moves, and takes the other action for another share."""
    policy = load_policy(spec, options.pop("rules", "jolly_cat"))

    def make(seed):
        dice = random.Random(seed)

        def act(observation, mask):
            chance = 1 - policy.probabilities(observation[None], mask[None])[0, 0]
            chance = 0.5 if dice.random() < coin else chance
            return exchange(mask) * ((dice.random() < chance) != (dice.random() < blunders))

        return act

    return Actor(make, **options)


class Moody:
    """Its play follows from its seed and from all that it has seen."""

    def __init__(self, seed, log=None):
        self.seed, self.mood, self.log = seed, seed % 5, log

    def act(self, observation, mask):
        card = int(observation[:11].argmax())
        self.mood = (3 * self.mood + card + round(observation.sum())) % 5
        if self.log is not None:
            self.log.append(self.seed)
        return exchange(mask) * (card < 1 + self.mood)


def moody(log=None, **options):
    return Actor(partial(Moody, log=log), **options)
