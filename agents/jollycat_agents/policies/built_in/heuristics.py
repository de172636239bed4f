"""The simple agents. A released heuristic never changes its play."""

from dataclasses import dataclass

import numpy as np

from jollycat_agents.policies.interface import Chances, Masks, Observations, from_exchange
from jollycat_env import layout
from jollycat_env.rules import Rules


@dataclass(frozen=True)
class Constant:
    """Exchanges with a fixed probability: `random` is one half, and `keep` is zero."""

    chance: float

    def probabilities(self, observations: Observations, action_masks: Masks) -> Chances:
        return from_exchange(np.full(len(observations), self.chance), action_masks)


@dataclass(frozen=True)
class Threshold:
    """Exchanges any card below a rank. If careful, keeps a card that beats the one it lost."""

    rules: Rules
    below: int
    careful: bool = False

    def probabilities(self, observations: Observations, action_masks: Masks) -> Chances:
        rows, field = layout.as_rows(observations, self.rules), layout.slices(self.rules)
        ranks = np.arange(len(self.rules.copies), dtype=np.float32)
        card = rows[:, field["card"]] @ ranks
        exchange = card < self.below
        if self.careful:
            exchange &= card <= rows[:, field["dealt"]] @ ranks
        return from_exchange(exchange, action_masks)
