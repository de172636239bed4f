"""Agents with memory, whose play depends on all that they have seen in a game."""

import numpy as np

SOURCE = """
def policy(view, memory):
    if view.last_round:
        memory["sum"] = memory.get("sum", 0) + sum(view.last_round.cards)
    return view.card < 2 + memory.get("sum", 0) % 4
"""


def counting(view, memory):
    if view.last_round:
        memory["sum"] = memory.get("sum", 0) + sum(view.last_round.cards)
    return view.card < 2 + memory.get("sum", 0) % 4


class Hashing:
    """Its state is a digest of every observation of its game."""

    history = True

    def __init__(self):
        self.log = []

    def initial_state(self, count):
        return np.ones((count, 1), np.int64)

    def act(self, observations, masks, state):
        digits = (observations * 1000).round().astype(np.int64)
        after = (31 * state + (digits @ np.arange(1, digits.shape[1] + 1))[:, None]) % 1_000_003
        self.log += zip(map(bytes, observations), state[:, 0].tolist(), strict=True)
        exchange = observations[:, :11].argmax(1) < 2 + after[:, 0] % 4
        return np.c_[~exchange, exchange * masks[:, 1], exchange * masks[:, 2]], after
