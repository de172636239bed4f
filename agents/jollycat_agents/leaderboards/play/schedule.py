"""Who plays whom, on which deals.

Each game has a deal of its own, and the entry that it scores takes the seats in turn. Every pool,
every member of the panel and every table size has other deals. So an entry that plays *alone*,
against fixed opponents, sees one seat of each deal, once. All entries play the same deals, against
the same draws from a pool.

In a *meeting*, its opponents are other entries. At the mixed tables, each deal puts the entries in
a random order, drawn from their names, and an entry sits with the first others in that order. So a
new entry changes only the games in which it sits.
"""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any

import numpy as np

from jollycat_agents.arena.games import GAMES_AT_ONCE
from jollycat_agents.arena.streams import BOARD_STRIDE
from jollycat_agents.leaderboards.plan import ScheduleInputs
from jollycat_agents.policies.built_in.population import POOLS
from jollycat_env.arrays import Array
from jollycat_env.checks import MAX_PLAYERS
from jollycat_env.kernel import chance
from jollycat_env.kernel.compiled import compiled
from jollycat_env.options import Options

MIXED, HEAD_TO_HEAD = "field", "head to head"


@dataclass(frozen=True)
class Block:
    """One entry's games against one kind of opponents, on a run of deals.

    Attributes:
        key: Where its results are stored.
        opponents: A pool, a member of the panel, `MIXED` or `HEAD_TO_HEAD`.
        rivals: For each game of a meeting, the other entries at the table, from its right on.
        ids: For each game, a digest of the deal and of those rivals' play.
    """

    key: str
    entry: int
    opponents: str
    streams: Array
    rivals: Array
    ids: Array

    def __len__(self) -> int:
        return len(self.streams)

    def __getitem__(self, games: Array | slice) -> "Block":
        return replace(
            self, streams=self.streams[games], rivals=self.rivals[games], ids=self.ids[games]
        )


class Schedule:
    """All the games of one table size. An entry is known by its place in `inputs.names`."""

    def __init__(self, options: Options, seed: int, inputs: ScheduleInputs) -> None:
        self.options, self.seed, self.inputs = options, seed, inputs
        self.entries = range(len(inputs.names))
        self._names = np.array(list(map(_number, inputs.names)), np.uint64)
        self._identities = np.array(list(map(_number, inputs.identities)), np.uint64)
        self._latest_front: tuple[int, Array] = -1, np.empty(0)

    def alone(self, entry: int) -> Iterator[Block]:
        fixed = (*self.inputs.pools, *self.inputs.panel)
        return chain.from_iterable(self.against(opponents, entry) for opponents in fixed)

    def against(self, opponents: str, entry: int) -> Iterator[Block]:
        """A pool, or copies of a member of the panel."""
        games = self.inputs.games if opponents in POOLS else self.inputs.panel_games
        for streams in self._runs(opponents, games):
            yield self._block(entry, opponents, streams, np.empty((len(streams), 0), np.int64))

    def mixed(self, entry: int) -> Iterator[Block]:
        """Where the others are too few, they take turns to fill the table."""
        turns = np.arange(self.options.players - 1) % max(len(self.entries) - 1, 1)
        for streams in self._runs(MIXED, self.inputs.games):
            front = self._front(streams)
            is_behind = np.cumsum(front == entry, 1)[:, turns]
            places = (turns + is_behind) % len(self.entries)
            yield self._block(entry, MIXED, streams, np.take_along_axis(front, places, 1))

    def duel(self, rival: int, entry: int) -> Iterator[Block]:
        """Among copies of a rival."""
        for streams in self._runs(HEAD_TO_HEAD, self.inputs.head_to_head):
            rivals = np.full((len(streams), self.options.players - 1), rival)
            block = self._block(entry, HEAD_TO_HEAD, streams, rivals)
            yield replace(block, key=f"{block.key} {self.inputs.identities[rival]}")

    def pilot_key(self, entry: int) -> str:
        """Where the entry's baseline is stored."""
        return f"{self.inputs.identities[entry]} {self.options.players} {self.inputs.pilot_games}"

    def _runs(self, opponents: str, games: int) -> Iterator[Array]:
        """The streams of so many games, rounded up to whole turns of the table."""
        size, use = self.options.players, (MIXED, HEAD_TO_HEAD, *POOLS, *self.inputs.panel)
        first = (use.index(opponents) * (MAX_PLAYERS + 1) + size) * BOARD_STRIDE
        end, step = first + -(-games // size) * size, GAMES_AT_ONCE // size * size
        for start in range(first, end, step):
            yield np.arange(start, min(start + step, end))

    def _front(self, streams: Array) -> Array:
        """The first entries in each deal's order: enough to fill a table."""
        if self._latest_front[0] != streams[0]:
            draws = np.empty((len(streams), len(self.entries)), np.uint64)
            _draw(np.uint64(self.seed), streams, self._names, draws)
            self._latest_front = streams[0], draws.argsort(1)[:, : self.options.players]
        return self._latest_front[1]

    def _block(self, entry: int, opponents: str, streams: Array, rivals: Array) -> Block:
        ids = np.empty(len(streams), np.uint64)
        _identify(streams, np.ascontiguousarray(rivals), self._identities, ids)
        method = f"adjusted {self.inputs.pilot_games}" if self.inputs.pilot_games else "plain"
        key = f"{method} {self.inputs.identities[entry]} {streams[0]}"
        return Block(key, entry, opponents, streams, rivals, ids)


def _number(text: str) -> int:
    return int.from_bytes(hashlib.sha256(text.encode(errors="backslashreplace")).digest()[:8])


@compiled
def _draw(seed: Any, streams: Array, names: Array, draws: Array) -> None:
    for deal in range(len(streams)):
        for entry in range(len(names)):
            draws[deal, entry] = chance.child_key(
                chance.stream_key(seed, streams[deal]), names[entry]
            )


@compiled
def _identify(streams: Array, rivals: Array, identities: Array, ids: Array) -> None:
    for game in range(len(streams)):
        key = chance.child_key(np.uint64(0), streams[game])
        for rival in rivals[game]:
            key = chance.child_key(key, identities[rival])
        ids[game] = key
