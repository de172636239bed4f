"""A player that counts another's decisions."""

import time

import numpy as np

from jollycat_agents.policies.agent import Memory, Player, is_actor
from jollycat_agents.policies.interface import Chances, Masks, Observations
from jollycat_env.arrays import Array


class Counted:
    """Plays as `player` does, in one set of games.

    Attributes:
        illegal_actions: Those of an actor's that counted as keep.
        seconds: The time that its decisions took.
    """

    def __init__(self, player: Player) -> None:
        self.name, self.history, self.has_memory = player.name, player.history, player.has_memory
        self.concurrency, self._player = player.concurrency, player
        self._memory: Memory | None = None
        self.decisions = self.illegal_actions = 0
        self.seconds = 0.0

    def new_memory(self) -> "Counted":
        self._memory = self._player.new_memory()
        return self

    def exchange_chances(self, observations: Observations, masks: Masks, *seats: Array) -> Chances:
        start = time.perf_counter()
        if self._memory:
            chances = self._memory.exchange_chances(observations, masks, *seats)
        else:
            chances = self._player.exchange_chances(observations, masks)
        self.seconds += time.perf_counter() - start
        self.decisions += len(chances)
        if is_actor(self):
            self.illegal_actions += int(np.signbit(chances).sum())
        return chances
