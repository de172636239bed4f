"""`adaptive`: a network that reads the observation, and its beliefs about each seat's style."""

from collections.abc import Sequence

import numpy as np

from jollycat_agents.policies.built_in import beliefs
from jollycat_agents.policies.built_in.contexts import HANDED
from jollycat_agents.policies.interface import (
    Chances,
    Masks,
    Observations,
    checked_masks,
    from_exchange,
)
from jollycat_agents.policies.network import Layer, chance_of_exchange, check_layers, run_layers
from jollycat_env import layout
from jollycat_env.arrays import Array
from jollycat_env.checks import MAX_PLAYERS
from jollycat_env.errors import UsageError
from jollycat_env.rules import Rules

FIRST_STYLE_PRIOR = 0.2  # the first style is that of `ppo`. The others share the rest evenly.


def prior(count: int, styles: int) -> Array:
    found = np.full((count, MAX_PLAYERS, styles), (1 - FIRST_STYLE_PRIOR) / (styles - 1), "f4")
    found[..., 0] = FIRST_STYLE_PRIOR
    return found


def as_chances(habits: Array) -> Array:
    """Habits are stored in 255ths."""
    return habits / np.float32(255)


class Adaptive:
    history = True

    def __init__(self, rules: Rules, layers: Sequence[Layer], habits: Array) -> None:
        ranks = len(rules.copies)
        shape = (2, MAX_PLAYERS + 1, MAX_PLAYERS, HANDED + ranks, ranks)
        if habits.dtype != np.uint8 or habits.shape[1:] != shape or len(habits) < 2:
            raise UsageError(f"its habits should be bytes of the shape {shape} for several styles")
        self.rules, self.habits, self._chances = rules, habits, as_chances(habits)
        self.layers = check_layers(layers, layout.size(rules) + beliefs.GROUPS * (len(habits) - 1))

    def initial_state(self, count: int) -> Array:
        return prior(count, len(self.habits))

    def act(
        self, observations: Observations, action_masks: Masks, state: Array
    ) -> tuple[Chances, Array]:
        rows = layout.as_rows(observations, self.rules, history=True)
        masks, shape = checked_masks(action_masks, rows), (len(rows), MAX_PLAYERS, len(self.habits))
        if np.shape(state) != shape:
            raise UsageError(f"the state must have shape {shape}, not {np.shape(state)}")
        state = beliefs.updated(self.rules, self._chances, state, rows)
        logits = run_layers(self.layers, "relu", beliefs.with_beliefs(self.rules, state, rows))
        return from_exchange(chance_of_exchange(logits, masks, "mask", False), masks), state
