"""The tables of one size in a `SelfPlayVecEnv`: in self-play, or against fixed opponents."""

from collections.abc import Mapping

import numpy as np

from jollycat_agents.arena.learner_tables import LearnerTables
from jollycat_agents.arena.one_seat_game import OWN_SEAT
from jollycat_agents.arena.opposition import Opponents
from jollycat_agents.policies.agent import Player
from jollycat_env.arrays import Array
from jollycat_env.batch import BatchEnv, BatchStep
from jollycat_env.options import Options


class AllSeats:
    """Tables of one size, at which the learner plays every seat."""

    def __init__(self, options: Options, streams: Array) -> None:
        self._streams = streams
        self._batch = BatchEnv(
            len(streams),
            options.players,
            rules=options.rules,
            reward="tokens" if options.by_tokens else "win",
            on_illegal="keep",
            max_rounds=options.max_rounds,
            history=options.history,
        )
        self.step = self._batch.step
        self.snapshot, self.restore = self._batch._snapshot, self._batch._restore

    @property
    def options(self) -> Options:
        return self._batch._options

    def reset(self, seed: int | None) -> BatchStep:
        return self._batch.reset(seed, self._streams)

    def seating(self, opponents: list[Player]) -> tuple[Array, Array]:
        return self._batch._tables, np.zeros((1, self.options.players), np.int64)

    def final_observation(self, table: int, seat: int) -> Array:
        return np.asarray(self._batch.final_observations(table)[seat])


class FirstSeat:
    """Tables of one size, at which fixed opponents play all seats but one."""

    def __init__(self, options: Options, streams: Array, opponents: Opponents) -> None:
        self._tables = LearnerTables(options, len(streams), opponents, streams[0])
        self.set_opponents = self._tables.set_opponents

    @property
    def options(self) -> Options:
        return self._tables.options

    def reset(self, seed: int | None) -> BatchStep:
        self._tables.reset(seed)
        return self.observe()

    def step(self, actions: Array) -> BatchStep:
        tables = self._tables
        exchanges, illegal = tables.exchanges(actions)
        rewards = tables.play(tables.everyone, exchanges).astype(np.float32)
        terminated, truncated = tables.terminated, tables.truncated
        self._final = tables.observe()[0]
        tables.next_game(np.flatnonzero(terminated | truncated))
        seats = np.full(len(rewards), OWN_SEAT)
        return BatchStep(*tables.observe(), seats, rewards[:, None], terminated, truncated, illegal)

    def seating(self, opponents: list[Player]) -> tuple[Array, Array]:
        arena, known = self._tables.arena, set(map(id, opponents))
        opponents += [player for player in arena.players if id(player) not in known]
        numbers = {id(player): number for number, player in enumerate(opponents, 1)}
        by_occupant = [*(numbers[id(player)] for player in arena.players), 0]  # the learner is -1
        return arena.tables, np.array(by_occupant)[arena.occupants]

    def final_observation(self, table: int, seat: int) -> Array:
        return np.asarray(self._final[table])

    def snapshot(self) -> dict[str, Array]:
        return self._tables.snapshot()

    def restore(self, snapshot: Mapping[str, Array]) -> BatchStep:
        self._tables.restore(snapshot)
        return self.observe()

    def observe(self) -> BatchStep:
        count = len(self._tables.everyone)
        flags = np.zeros((3, count), np.bool_)
        nothing = np.zeros((count, 1), np.float32)
        return BatchStep(*self._tables.observe(), np.full(count, OWN_SEAT), nothing, *flags)
