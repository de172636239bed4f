"""Many tables in one call, on the same kernel as the AEC environment."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from jollycat_env import checks, layout
from jollycat_env.actions import refusal, take_actions
from jollycat_env.arrays import Array
from jollycat_env.errors import UsageError, no_game
from jollycat_env.kernel import batch_step as batch
from jollycat_env.kernel import tables
from jollycat_env.kernel.records import new_tables, rules_record, sized
from jollycat_env.options import action_space, check_options, check_seed, observation_space
from jollycat_env.pickles import upgraded
from jollycat_env.rules import DEFAULT_RULES, RulesLike
from jollycat_env.snapshot import restore_snapshot, take_snapshot
from jollycat_env.threads import in_threads
from jollycat_env.view import LastRound
from jollycat_env.views.last_round import read_last_round
from jollycat_env.views.state import encode_states, state_space

_PLAIN = (np.dtype(np.int8), np.dtype(np.int64))
_PARTS_A_THREAD = 4  # so that a slow thread leaves some of its share to the others
_SMALLEST_PART = 4096  # tables; waking a thread takes about as long as stepping these


@dataclass(frozen=True)
class BatchStep:
    """One row for each table.

    Attributes:
        observation: What the seat that acts next sees: (tables, features).
        action_mask: That seat's mask: (tables, 3).
        seat: That seat.
        rewards: Every seat's reward for the step just made: (tables, players).
        terminated: Whether that step ended a game with a winner.
        truncated: Whether it ended a game at `max_rounds`.
        illegal_action: Whether its action was illegal, and counted as keep.
    """

    observation: NDArray[np.float32]
    action_mask: NDArray[np.int8]
    seat: NDArray[np.int64]
    rewards: NDArray[np.float32]
    terminated: NDArray[np.bool_]
    truncated: NDArray[np.bool_]
    illegal_action: NDArray[np.bool_]


class BatchEnv:
    """Many tables, each of which starts its next game in the step that ends its last.

    Takes the options of `env()`, and offers the spaces of one seat at one table. Also:

    Args:
        threads: How many threads share a step. The results do not depend on it.
        reuse_arrays: Let each call overwrite the arrays that the last one returned.
    """

    def __init__(
        self,
        num_tables: int,
        num_players: int = 4,
        *,
        rules: RulesLike = DEFAULT_RULES,
        reward: str = "win",
        on_illegal: str = "raise",
        max_rounds: int = 1000,
        history: bool = False,
        render_mode: None = None,
        threads: int = 1,
        reuse_arrays: bool = False,
    ) -> None:
        if render_mode is not None:
            raise UsageError("a batch draws nothing: use env() to render a game")
        self._options = check_options(num_players, rules, reward, on_illegal, max_rounds, history)
        self.num_tables = checks.whole_number("num_tables", num_tables, 1, checks.MAX_TABLES)
        self.num_players = self._options.players
        self.rules = self._options.rules
        self.observation_space = observation_space(self.rules, history)
        self.action_space = action_space()
        self.state_space = state_space(self._options)
        self._threads = checks.whole_number("threads", threads, 1, checks.MAX_THREADS)
        self._rules = rules_record(self.rules)
        self._features = layout.size(self.rules, history)
        self._tables = new_tables(self.num_tables, self.num_players)
        self._showdowns = new_tables(self.num_tables, self.num_players)
        self._sized = sized(self._tables), sized(self._showdowns)
        self._exchanges = np.zeros(self.num_tables, np.int8)
        self._actions = np.zeros(self.num_tables, np.int8)
        self._everyone = np.ones(self.num_tables, np.bool_)
        self._streams = np.arange(self.num_tables, dtype=np.uint64)
        self._seed: int | None = None
        self._reused = self._new_arrays() if reuse_arrays else None

    def reset(self, seed: int | None = None, streams: ArrayLike | None = None) -> BatchStep:
        """Start each table's first game of `seed`, or without one its next game.

        Table i plays stream i unless `streams` says otherwise; equal streams get equal deals.
        """
        if isinstance(streams, list | tuple | range):
            # NumPy would turn a list of small and very large integers into floats.
            numbers = checks.whole_numbers(
                "streams", streams, 0, checks.MAX_SEED, checks.MAX_TABLES
            )
            streams = np.array(numbers, np.uint64)
        chosen = None if streams is None else self._per_table("streams", streams, "iu")
        if chosen is not None and chosen.min() < 0:
            raise UsageError(f"streams must not be negative, but one is {chosen.min()}")
        if seed is None and self._seed is not None:
            self._tables["game"] += 1
        else:
            self._seed = check_seed(seed)
            self._tables["game"] = 0
            self._streams = np.arange(len(self._tables), dtype=np.uint64)
        if chosen is not None:
            self._streams = chosen.astype(np.uint64)
        self._showdowns["round"] = 0
        tables.start(self._rules, self._tables, np.uint64(self._seed), self._streams)
        return self._observe()

    def step(self, actions: ArrayLike, active: ArrayLike | None = None) -> BatchStep:
        """One move at each active table. If any action is refused, no table changes."""
        self._require_reset("step")
        given = self._per_table("actions", actions, "iub")
        playing = self._everyone
        if active is not None:
            playing = self._per_table("active", active, "b").copy()
        # The check is compiled for two forms of array; any other costs a copy.
        plain = given if given.dtype in _PLAIN and given.flags.carray else given.astype(np.int64)
        lenient = self._options.lenient
        index = take_actions(plain, self._exchanges, playing, lenient, self._actions)
        if index >= 0:
            table = self._tables[index]
            who = f"player_{table['order'][table['turn']]} at table {index}"
            raise refusal(int(given[index]), who, int(self._exchanges[index]))
        return self._advance(playing)

    def state(self) -> NDArray[np.float32]:
        """Every table's whole state, hidden cards included."""
        self._require_reset("state")
        return encode_states(self._tables, self._options)

    def last_round(self, table: int) -> LastRound | None:
        """A table's latest showdown: of this game, or until the first move, of the one before."""
        self._require_reset("last_round")
        table = checks.whole_number("table", table, 0, len(self._tables) - 1)
        if self._tables[table]["round"] or self._just_finished(table):
            return read_last_round(self._showdowns[table])
        return None

    def final_observations(self, table: int) -> NDArray[np.float32]:
        """What each seat saw at the end of the game that this table has just finished."""
        self._require_reset("final_observations")
        table = checks.whole_number("table", table, 0, len(self._tables) - 1)
        if not self._just_finished(table):
            raise UsageError(f"table {table} did not finish a game with its latest move")
        ended = self._showdowns[table : table + 1].copy()
        rows = np.zeros((1, self._options.players, self._features), np.float32)
        tables.finish(self._rules, ended)
        tables.observe_seats(self._rules, ended, rows)
        for seat in range(self.num_players if self._options.history else 0):
            tables.add_history(self._rules, ended, self._showdowns[table:], seat, rows[0, seat])
        return rows.reshape(rows.shape[1:])

    def _snapshot(self) -> dict[str, Array]:
        return take_snapshot(self._tables, self._options)

    def _restore(self, snapshot: Mapping[str, Array]) -> BatchStep:
        restore_snapshot(self._tables, self._options, snapshot)
        return self._observe()

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(upgraded("environments:batch", state))
        self._sized = sized(self._tables), sized(self._showdowns)  # a copy of a view is no view

    def _just_finished(self, table: int) -> bool:
        now = self._tables[table]
        return bool(now["round"] == 0 and now["turn"] == 0 and self._showdowns[table]["round"])

    def _observe(self) -> BatchStep:
        return self._advance(~self._everyone)

    def _advance(self, playing: Array) -> BatchStep:
        arrays = self._reused or self._new_arrays()
        arguments, count = self._kernel_arguments(playing, arrays), self.num_tables
        if self._threads == 1 or count < 2 * _SMALLEST_PART:
            batch.step(0, count, *arguments)
        else:
            parts = min(_PARTS_A_THREAD * self._threads, count // _SMALLEST_PART)
            bounds = pairwise(count * part // parts for part in range(parts + 1))
            in_threads(lambda part: batch.step(*part, *arguments), bounds, self._threads)
        return BatchStep(*arrays)

    def _kernel_arguments(self, playing: Array, arrays: tuple[Array, ...]) -> tuple[Any, ...]:
        games = (self._rules, *self._sized, self._exchanges, self._actions, playing)
        return (*games, self._options.max_rounds, self._options.by_tokens, *arrays)

    def _new_arrays(self) -> tuple[Array, ...]:
        count = len(self._tables)
        return (
            np.empty((count, self._features), np.float32),
            np.empty((count, len(layout.ACTIONS)), np.int8),
            np.empty(count, np.int64),
            np.empty((count, self._options.players), np.float32),
            np.empty(count, np.bool_),
            np.empty(count, np.bool_),
            np.empty(count, np.bool_),
        )

    def _per_table(self, name: str, values: ArrayLike, kinds: str) -> Array:
        try:
            array = np.asarray(values)
        except ValueError:  # a ragged list
            array = np.asarray(values, object)
        if array.shape != self._tables.shape or array.dtype.kind not in kinds:
            what = "booleans" if kinds == "b" else "whole numbers"
            raise UsageError(
                f"{name} must be {len(self._tables)} {what}, one for each table, "
                f"not {array.dtype} of shape {array.shape}"
            )
        return array

    def _require_reset(self, method: str) -> None:
        if self._seed is None:
            raise no_game(method)
