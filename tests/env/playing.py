"""One interface to a table of either environment, and a referee that follows it with the model."""

import random
from collections import Counter

import numpy as np
from hypothesis import HealthCheck, settings

import jollycat_env
from jollycat_env import decode
from tests.model import Model


def quick(examples):
    return settings(
        max_examples=examples,
        derandomize=True,
        deadline=None,
        database=None,
        suppress_health_check=list(HealthCheck),
    )


class AecTable:
    def __init__(self, players=4, seed=0, **options):
        self.env = jollycat_env.env(players, **options)
        self.players = players
        self.reset(seed)

    def reset(self, seed=None):
        self.env.reset(seed=seed)

    def turn(self):
        seen = self.env.last()[0]
        seat = self.env.possible_agents.index(self.env.agent_selection)
        return seat, seen["observation"], seen["action_mask"]

    def step(self, action):
        env = self.env
        env.step(action)
        rewards = [env.rewards[agent] for agent in env.possible_agents]
        return rewards, env.terminations["player_0"], env.truncations["player_0"]

    def state(self):
        return self.env.state()

    def last_round(self):
        return self.env.last_round()

    def observations(self):
        return [self.env.observe(agent)["observation"] for agent in self.env.possible_agents]

    final_observations = observations

    def record(self):
        return self.env._game.table


class BatchTable:
    """Stream 0, played as the second table of two."""

    def __init__(self, players=4, seed=0, **options):
        self.env = jollycat_env.BatchEnv(2, players, **options)
        self.players = players
        self.reset(seed)

    def reset(self, seed=None):
        self.now = self.env.reset(seed=seed, streams=[7, 0])

    def turn(self):
        return int(self.now.seat[1]), self.now.observation[1], self.now.action_mask[1]

    def step(self, action):
        self.now = now = self.env.step([0, action])
        return now.rewards[1].tolist(), bool(now.terminated[1]), bool(now.truncated[1])

    def state(self):
        return self.env.state()[1]

    def last_round(self):
        return self.env.last_round(1)

    def final_observations(self):
        return self.env.final_observations(1)

    def record(self):
        return self.env._tables[1]


TABLES = (AecTable, BatchTable)


def pick(rng, mask):
    return rng.choice(np.flatnonzero(mask).tolist())


def play(table, steps=10_000, seed=0):
    """All that happens at a table in so many random moves, or until its game ends."""
    rng, log = random.Random(seed), []
    for _ in range(steps):
        seat, row, mask = table.turn()
        result = table.step(pick(rng, mask))
        log.append((seat, row.tobytes(), mask.tolist(), result))
        if result[1] or result[2]:
            break
    return log


def read_state(state, players, rules):
    """The dealer and the deck of a round, from a state laid out as the manual says."""
    ranks = len(rules.copies)
    blocks = state[: -ranks - 1].reshape(players, 6 + 2 * ranks)
    dealer = int(blocks[:, 1].argmax())
    in_turn = np.roll(blocks, -dealer - 1, axis=0)
    dealt = [int(block[6 + ranks :].argmax()) for block in in_turn if block[0] > 0]
    return dealer, [*dealt, int(state[-ranks - 1 : -1].argmax())]


def referee(table, *, by_tokens=False, max_rounds=1000, seed=0, every_seat=False):
    """Play a game at random, and check each step against the model."""
    rules, players, rng = table.env.rules, table.players, random.Random(seed)
    model = Model(rules, players, read_state(table.state(), players, rules)[0])
    while True:
        dealer, deck = read_state(table.state(), players, rules)
        assert dealer == model.dealer
        assert all(count <= rules.copies[rank] for rank, count in Counter(deck).items())
        model.deal(deck)
        before, over = list(model.tokens), False
        while not over:
            seat, row, mask = table.turn()
            assert (seat, mask.tolist()) == (model.seat, model.mask(seat))
            assert decode(row, rules) == model.view(seat)
            if every_seat:
                views = [decode(row, rules) for row in table.observations()]
                assert views == [model.view(seat) for seat in range(players)]
            action = pick(rng, mask)
            rewards, terminated, truncated = table.step(action)
            over = model.play(action)
            expected = [0] * players
            if by_tokens:
                expected = np.subtract(model.tokens, before)
            elif model.winner is not None:
                expected = [1 if tokens else -1 / (players - 1) for tokens in model.tokens]
            assert np.abs(np.subtract(rewards, expected)).max() < 1e-6
            assert terminated == (model.winner is not None)
            assert truncated == (not terminated and model.rounds == max_rounds)
        assert table.last_round() == model.last_round
        if truncated:
            model.deal([0] * (players + 1))  # the cards of the round that is never played
        if terminated or truncated:
            for seat, row in enumerate(table.final_observations()):
                seen, expected = decode(row, rules), model.view(seat)
                assert (seen.tokens, seen.position) == (expected.tokens, expected.position)
                assert truncated or seen == expected
            return model
