"""Actors among a board's entries: how they are asked, and what their time limits come to.

The limits judge each call to an entry's process. A slow actor's call holds only the decisions that
it works on at once. So it has for each answer what another entry has for a call, and its waiting
counts once, however many games share it. A quick actor gets larger calls, which changes no answer.
"""

import time
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from jollycat_agents.policies.agent import Memory, Player, is_actor
from jollycat_agents.policies.interface import Chances, Masks, Observations
from jollycat_agents.workers.limits import AgentFailedError, Failure
from jollycat_agents.workers.runner import Key, Players
from jollycat_env.arrays import Array

NOT_AUDITED = "actor, not audited"
TOO_SLOW = Failure(
    "timeout",
    "it answered too slowly: on average, an actor's answer may take a two-hundredth of "
    "--time-limit in CPU time, and a fortieth by the clock",
)
_SHORT_CALL = 0.01  # seconds


@dataclass
class Answers:
    """How many an actor has given, and in what time, apart from its first call."""

    count: int = 0
    seconds: float = 0.0


class PacedActor:
    """Plays as `actor` does. `watch` hears of its answers after every call."""

    has_memory = True

    def __init__(self, actor: Player, watch: Callable[[Answers], None] | None = None) -> None:
        self.name, self.history, self.concurrency = actor.name, actor.history, actor.concurrency
        self.answers, self._actor, self._watch = Answers(), actor, watch
        self._call_size, self._has_answered = actor.concurrency, False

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
                if error.failure.status == "timeout" and "on average" in error.failure.reason:
                    raise AgentFailedError(error.digest, TOO_SLOW) from None
                raise
            self._note(len(chances[part]), time.perf_counter() - start)
            done = part.stop
        return chances

    def _note(self, count: int, seconds: float) -> None:
        if seconds > 2 * _SHORT_CALL:
            self._call_size = max(self._call_size // 2, self.concurrency)
        elif seconds < _SHORT_CALL and count == self._call_size:
            self._call_size *= 2
        if self._has_answered:
            self.answers.count += count
            self.answers.seconds += seconds
        self._has_answered = True
        if self._watch:
            self._watch(self.answers)


@dataclass
class _PacedMemory:
    actor: PacedActor
    memory: Memory

    def exchange_chances(self, observations: Observations, masks: Masks, *seats: Array) -> Chances:
        return self.actor.ask(self.memory, observations, masks, *seats)


class PacedPlayers:
    """The same players, with a `PacedActor` in the place of each actor."""

    def __init__(self, players: Players) -> None:
        self._players, self._actors = players, dict[Key, PacedActor]()

    def __getitem__(self, key: Key) -> Player:
        if key not in self._actors:
            if not is_actor(player := self._players[key]):
                return player
            self._actors[key] = PacedActor(player)
        return self._actors[key]

    def answers(self) -> dict[Key, Answers]:
        return {key: actor.answers for key, actor in self._actors.items()}
