"""Line-ups: who holds the seats beside one agent or learner, counted from its right."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, TypeVar

import numpy as np

from jollycat_agents.migrations.pickles.names import old_names
from jollycat_env.arrays import Array
from jollycat_env.kernel import chance
from jollycat_env.kernel.compiled import compiled

Member = TypeVar("Member", covariant=True)
Other = TypeVar("Other")
_OPPONENT_DRAWS = -2  # a counter of a game's key that no round uses


@dataclass(frozen=True)
class Lineup(Generic[Member]):
    """With `weights`, each seat is drawn from the members for each game. Without, the members
    take the seats in turn, so that a single one takes them all."""

    members: tuple[Member, ...]
    weights: tuple[float, ...] | None = None

    def map(self, change: Callable[[Member], Other]) -> "Lineup[Other]":
        return Lineup(tuple(map(change, self.members)), self.weights)

    def draw(self, game_keys: Array, players: int, own: int) -> Array:
        """Each game's members by seat, after `own` for the agent's. They follow from its key."""
        picks = np.full((len(game_keys), players), own)
        if self.weights is None:
            picks[:, 1:] = np.arange(players - 1) % len(self.members)
            return picks
        draws = np.empty((len(game_keys), players - 1))
        _draw(game_keys, draws)
        bounds = np.cumsum(np.divide(self.weights, max(self.weights)))
        picks[:, 1:] = np.searchsorted(bounds[:-1], draws * bounds[-1], side="right")
        return picks


@compiled
def _draw(game_keys: Array, draws: Array) -> None:
    for row in range(len(game_keys)):
        key = chance.child_key(game_keys[row], _OPPONENT_DRAWS)
        for seat in range(draws.shape[1]):
            draws[row, seat] = chance.below(chance.child_key(key, seat), 2**31) / 2**31


__getattr__ = old_names(__name__)
