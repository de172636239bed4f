"""Many tables at which a learner holds seat 0, and fixed agents hold the rest."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from jollycat_agents.arena.match_loop import OUTSIDER, Arena
from jollycat_agents.arena.one_seat_game import OWN_SEAT
from jollycat_agents.arena.opposition import Opponents, Opposition
from jollycat_agents.policies.agent import is_actor, looks_back
from jollycat_agents.policies.interface import Masks, Observations
from jollycat_env import checks, layout
from jollycat_env.actions import sort_actions
from jollycat_env.arrays import Array
from jollycat_env.errors import UsageError, no_game
from jollycat_env.kernel import game, observation
from jollycat_env.kernel.compiled import compiled
from jollycat_env.options import Options, check_seed
from jollycat_env.snapshot import restore_snapshot, take_snapshot


class LearnerTables:
    """Between calls, every table waits for the learner or has finished its game."""

    # Against agents that look back, the learner's exchanges in each game: one bit for each round.
    _exchanged: Array | None = None

    def __init__(
        self, options: Options, count: int, opponents: Opponents, first_stream: int = 0
    ) -> None:
        self.options = options
        self.arena = Arena(options, checks.whole_number("num_envs", count, 1, checks.MAX_TABLES))
        self.everyone, self.streams = self.arena.everyone, first_stream + self.arena.everyone
        self.seed: int | None = None
        self.set_opponents(opponents)

    def set_opponents(self, opponents: Opponents) -> None:
        """Who is seated from each table's next game."""
        self._opposition = Opposition(self.options, opponents)

    def reset(self, seed: int | None) -> None:
        if seed is not None or self.seed is None:
            self.seed = check_seed(seed)
            self.arena.tables["game"] = -1
        self.next_game(self.everyone)

    def next_game(self, chosen: Array) -> None:
        self._start(chosen, self.arena.tables["game"][chosen] + 1)
        self.arena.play_on(chosen)

    def _start(self, chosen: Array, games: Array) -> None:
        assert self.seed is not None
        lineup = self._opposition.lineup()  # first: a pool that cannot play must change no table
        if self._exchanged is not None:
            self._exchanged[chosen] = 0
        elif any(map(looks_back, lineup.members)):
            shape = (len(self.everyone), self.options.max_rounds // 8 + 1)
            self._exchanged = np.zeros(shape, np.uint8)
        keys = self.arena.start(chosen, self.seed, self.streams[chosen], games)
        self.arena.seat(chosen, lineup.members, lineup.draw(keys, self.options.players, OUTSIDER))

    def exchanges(self, actions: Any) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
        """Which actions are the legal exchange, and which are illegal and so count as keep."""
        if self.seed is None:
            raise no_game("step")
        deals = self.arena.tables["dealer"] == OWN_SEAT
        return sort_actions(actions, np.where(deals, layout.DRAW, layout.TRADE))

    def play(self, chosen: Array, exchanges: NDArray[np.bool_]) -> NDArray[np.float64]:
        """Make the learner's moves, play on, and give its reward at every table."""
        tokens = self.arena.tables["tokens"][:, OWN_SEAT]
        before = tokens.astype(np.float64)
        if self._exchanged is not None:
            byte, bit = np.divmod(self.arena.tables["round"][chosen], 8)
            self._exchanged[chosen, byte] |= (exchanges << bit).astype(np.uint8)
        self.arena.play_on(chosen, exchanges.astype(np.float64))
        if self.options.by_tokens:  # several showdowns may have passed
            return np.asarray(tokens - before)
        rewards = np.zeros(len(tokens))
        _win_rewards(self.arena.records, self.arena.outcomes, chosen, rewards)
        return rewards

    @property
    def terminated(self) -> NDArray[np.bool_]:
        return np.equal(self.arena.outcomes, game.WON)

    @property
    def truncated(self) -> NDArray[np.bool_]:
        return np.equal(self.arena.outcomes, game.TRUNCATED)

    def observe(self) -> tuple[Observations, Masks]:
        """The learner's view of every table. Where the game is over, its mask is zeros."""
        rows, masks = self.arena.observe(self.everyone, self.options.history)
        state = (self.arena.rules, self.arena.records, self.arena.outcomes)
        _observe_ends(*state, self.options.history, rows, masks)
        return rows, masks

    def opponents_at(self, table: int) -> tuple[str, ...]:
        return tuple(self.arena.players[player].name for player in self.arena.occupants[table, 1:])

    def snapshot(self) -> dict[str, Array]:
        snapshot = take_snapshot(self.arena.tables, self.options)
        return snapshot if self._exchanged is None else snapshot | {"past": self._exchanged.copy()}

    def restore(self, snapshot: Mapping[str, Array]) -> None:
        tables = self.arena.tables
        restore_snapshot(tables.copy(), self.options, snapshot)  # refuses what is out of range
        self._start(self.everyone, snapshot["game"])
        if self._exchanged is None:
            restore_snapshot(tables, self.options, snapshot)
        else:
            self._play_again(snapshot)
        if (tables["order"][self.everyone, tables["turn"]] != OWN_SEAT).any():
            raise UsageError("one of its games is not waiting for the learner")

    def _play_again(self, snapshot: Mapping[str, Array]) -> None:
        """A memory may hold anything and cannot be stored, but it follows from its game.

        An actor need not repeat itself. Where it does not, the table begins its next game.
        """
        rounds = self.arena.tables["round"]
        self.arena.play_on(self.everyone)
        while True:
            behind = np.flatnonzero((rounds < snapshot["round"]) & (self.arena.outcomes < game.WON))
            if not len(behind):
                break
            byte, bit = np.divmod(rounds[behind], 8)
            self.play(behind, snapshot["past"][behind, byte] >> bit & 1 > 0)
        others = self.arena.occupants[:, 1:]
        has_actor = np.array(list(map(is_actor, self.arena.players)))[others].any(1)
        differs = self.arena.outcomes >= game.WON
        for name, now in self.snapshot().items():
            if now.shape != snapshot[name].shape:
                raise UsageError(f"its games' {name} is not for these tables")
            differs |= (now != snapshot[name]).reshape(len(now), -1).any(1)
        if (differs & ~has_actor).any():
            raise UsageError("its opponents do not play its games again as they did")
        self.next_game(np.flatnonzero(differs))


@compiled
def _observe_ends(
    rules: Array, records: Array, outcomes: Array, history: bool, rows: Array, masks: Array
) -> None:
    for index in range(len(outcomes)):
        if outcomes[index] >= game.WON:
            rows[index], masks[index] = 0, 0
            observation.encode(rules[0], records[index], OWN_SEAT, rows[index])
            if history:
                showdown = records[len(outcomes) + index]
                observation.encode_history(
                    rules[0], records[index], showdown, OWN_SEAT, rows[index]
                )


@compiled
def _win_rewards(records: Array, outcomes: Array, chosen: Array, rewards: Array) -> None:
    for index in chosen:
        rewards[index] = game.reward(records[index], OWN_SEAT, outcomes[index], False)
