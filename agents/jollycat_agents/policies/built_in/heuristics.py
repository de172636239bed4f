"""The simple agents. A released heuristic never changes its play."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from jollycat_agents.policies.interface import Chances, Masks, Observations, OwnPolicy
from jollycat_env import layout
from jollycat_env.rules import Rules


@dataclass(frozen=True)
class Constant(OwnPolicy):
    """Exchanges with a fixed probability: `random` is one half, and `keep` is zero."""

    chance: float

    def exchange(self, observations: Observations, masks: Masks) -> Chances:
        return np.full(len(observations), self.chance, np.float64)


@dataclass(frozen=True)
class Threshold(OwnPolicy):
    """Exchanges any card below a rank. If careful, keeps a card that beats the one it lost."""

    rules: Rules
    below: int
    careful: bool = False

    def exchange(self, observations: Observations, masks: Masks) -> Chances:
        rows, field = layout.as_rows(observations, self.rules), layout.slices(self.rules)
        ranks = _ranks(len(self.rules.copies))
        if len(rows) == 1:  # Python compares two numbers far faster than NumPy does two arrays
            held = float(rows[0, field["card"]].dot(ranks))
            safe = self.careful and not held <= rows[0, field["dealt"]].dot(ranks)
            return np.array([float(held < self.below and not safe)])
        card = rows[:, field["card"]] @ ranks
        exchange = card < self.below
        if self.careful:
            exchange &= card <= rows[:, field["dealt"]] @ ranks
        return exchange.astype(np.float64)


@cache
def _ranks(count: int) -> Observations:
    return np.arange(count, dtype=np.float32)
