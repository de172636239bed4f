"""Actors for the tests."""

import random
from functools import partial

from jollycat_agents import Actor, evaluate, load_policy


def exchange(mask):
    return 2 if mask[2] else 1


class Slipping:
    """A built-in agent that tosses a coin for a share of its moves."""

    def __init__(self, spec, coin=0.0, rules="jolly_cat"):
        self.policy, self.coin, self.known = load_policy(spec, rules), coin, {}

    def probabilities(self, observations, masks):
        usual = self.policy.probabilities(observations, masks)
        return usual + self.coin * (masks / 2 - usual)

    def make(self, seed):
        """The same play, with dice of its own."""
        dice = random.Random(seed)

        def act(row, mask):
            if (key := row.tobytes()) not in self.known:
                self.known[key] = 1 - self.probabilities(row[None], mask[None])[0, 0]
            return exchange(mask) * int(dice.random() < self.known[key])

        return act


def playing_as(spec, coin=0.0, rules="jolly_cat", **options):
    return Actor(Slipping(spec, coin, rules).make, **options)


def coverage(spec, coin, seeds, games, rules="jolly_cat"):
    """The share of the seeds on which an actor's interval among `odds` holds its exact rate."""
    agent, match = Slipping(spec, coin, rules), {"vs": "odds", "rules": rules}
    truth = evaluate(agent, **match, exact=True).results[0].win_rate
    actor = Actor(agent.make, concurrency=games)
    found = (evaluate(actor, **match, games=games, seed=seed).results[0].ci95 for seed in seeds)
    return sum(low <= truth <= high for low, high in found) / len(seeds)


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
