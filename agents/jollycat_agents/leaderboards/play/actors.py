"""Actors among a board's entries: how they are asked, and what their time limits come to.

The limits judge each call to an entry's process. A slow actor's call holds only the decisions that
it works on at once. So it has for each answer what another entry has for a call, and its waiting
counts once, however many games share it. A quick actor gets larger calls, which changes no answer.
"""

import time
from dataclasses import dataclass, replace

import numpy as np

from jollycat_agents.policies.agent import Memory, Player, is_actor
from jollycat_agents.policies.interface import Chances, Masks, Observations
from jollycat_agents.workers.limits import AgentFailedError
from jollycat_env.arrays import Array

TOO_SLOW = (
    "it answered too slowly: on average, an actor's answer may take a two-hundredth of "
    "--time-limit in CPU time, and a fortieth by the clock"
)
_SHORT_CALL = 0.01  # seconds


def paced(player: Player) -> Player:
    return PacedActor(player) if is_actor(player) else player


class PacedActor:
    """Plays as `actor` does."""

    has_memory = True

    def __init__(self, actor: Player) -> None:
        self.name, self.history, self.concurrency = actor.name, actor.history, actor.concurrency
        self._actor, self._call_size = actor, actor.concurrency

    def exchange_chances(self, observations: Observations, masks: Masks) -> Chances:
        return self._actor.exchange_chances(observations, masks)

    def new_memory(self) -> Memory:
        return _PacedMemory(self, self._actor.new_memory())

    def ask(self, memory: Memory, *arrays: Array) -> Chances:
        chances, done = np.empty(len(arrays[0])), 0
        while done < len(chances):
            part, start = slice(done, done + self._call_size), time.perf_counter()
            try:
                chances[part] = memory.exchange_chances(*(array[part] for array in arrays))
            except AgentFailedError as error:
                if not error.failure.on_average:
                    raise
                failure = replace(error.failure, reason=TOO_SLOW)
                raise AgentFailedError(error.digest, failure) from None
            self._resize(len(chances[part]), time.perf_counter() - start)
            done = part.stop
        return chances

    def _resize(self, count: int, seconds: float) -> None:
        if seconds > 2 * _SHORT_CALL:
            self._call_size = max(self._call_size // 2, self.concurrency)
        elif seconds < _SHORT_CALL and count == self._call_size:
            self._call_size *= 2


@dataclass
class _PacedMemory:
    actor: PacedActor
    memory: Memory

    def exchange_chances(self, observations: Observations, masks: Masks, *seats: Array) -> Chances:
        return self.actor.ask(self.memory, observations, masks, *seats)
