"""Who plays whom, on which deals.

A *fixture* is a lineup and a deal. It is played once with each rotation of the lineup, so everyone
in it has every seat. A *grid* is the fixtures of a run of deals: a row for each deal, and a column
for each entry or each opponent.

At the mixed tables, each deal puts the entries in a random order, drawn from their names. An entry
then sits with the first players - 1 others in that order, and only its own result counts. So every
entry plays every deal against a uniform draw of the others, and mostly against the same ones as its
rivals. A new entry changes only the deals on which it is drawn near the front.
"""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import accumulate, chain, pairwise
from typing import Any

import numpy as np

from jollycat_agents.arena.games import Games
from jollycat_agents.arena.streams import BOARD_STRIDE
from jollycat_agents.leaderboards.plan import ScheduleInputs
from jollycat_agents.policies.built_in.population import POOLS
from jollycat_agents.workers.runner import Key, Players
from jollycat_env.arrays import Array
from jollycat_env.kernel import chance
from jollycat_env.kernel.compiled import compiled
from jollycat_env.options import Options

DEALS_PER_GRID = 1024


@dataclass(frozen=True)
class Grid:
    """Fixtures of shape (deals, columns). `key` is where their results are stored."""

    key: str
    title: str  # no other grid of its schedule has the same
    drawn_from: range  # the members from which its opponents are drawn, if they are
    streams: Array  # (deals,)
    lineups: Array  # (deals, columns, players): indices into the schedule's digests
    scorers: Array  # (deals, columns): the place in the lineup whose wins count
    ids: Array  # (deals, columns): a digest of the deal and the lineup's content


def seat_members(
    games: Games, players: Players, keys: Sequence[Key], picks: Array, starts: Array | int = 0
) -> None:
    """As `Games.seat`, with indices into `keys`. Only the members that play are loaded."""
    present, places = np.unique(picks, return_inverse=True)
    games.seat([players[keys[index]] for index in present], places.reshape(picks.shape), starts)
    games.seated = present[games.seated]


class Schedule:
    """All the fixtures of one table size."""

    def __init__(self, options: Options, seed: int, inputs: ScheduleInputs) -> None:
        names, digests, sizes = inputs.names, inputs.digests, inputs.pools
        self.options, self.seed, self.digests = options, seed, tuple(digests)
        self.entries = len(names)
        ends = list(accumulate(sizes.values(), initial=len(digests) - sum(sizes.values())))
        self.panel = range(self.entries, ends[0])
        self.pools = {name: range(*pair) for name, pair in zip(sizes, pairwise(ends), strict=True)}
        self.field_deals, self._panel_deals, self._duel_deals = (
            -(-count // options.players)
            for count in (inputs.games, inputs.panel_games, inputs.head_to_head)
        )
        self._names = np.array([_number(name) for name in names], np.uint64)
        self._contents = np.array([_number(digest) for digest in digests], np.uint64)
        self.identity = (self._names.tolist(), self._contents.tolist())

    def field_grids(self) -> Iterator[Grid]:
        """A column for each entry."""
        for run, streams in self._runs(self.field_deals, 0):
            draws = np.empty((len(streams), self.entries), np.uint64)
            _draw(np.uint64(self.seed), streams, self._names, draws)
            key, fixtures = f"field {run}", self._mix(draws.argsort(1, kind="stable"))
            yield self._grid(key, key, range(self.entries), streams, *fixtures)

    def pool_grids(self, name: str) -> Iterator[Grid]:
        """A column for each entry. On a deal, all meet the same draw from the pool."""
        members, size = self.pools[name], self.options.players
        for run, streams in self._runs(self.field_deals, 32 * (1 + list(POOLS).index(name))):
            draws = np.empty((len(streams), size - 1), np.uint64)
            seats = np.array([_number(f"seat {seat}") for seat in range(1, size)], np.uint64)
            _draw(np.uint64(self.seed), streams, seats, draws)
            lineups = np.empty((len(streams), self.entries, size), np.int64)
            lineups[..., 0] = np.arange(self.entries)
            lineups[..., 1:] = np.array(members)[draws % len(members)][:, None]
            key = f"{name} {run}"
            yield self._grid(key, key, members, streams, lineups, 0 * lineups[..., 0])

    def panel_grids(self) -> Iterator[Iterator[Grid]]:
        """For each run of deals, a grid for each entry, with a column for each opponent."""
        return self._cell_grids("panel", self._panel_deals, self.panel)

    def head_to_head_grids(self) -> Iterator[Iterator[Grid]]:
        return self._cell_grids("entries", self._duel_deals, range(self.entries))

    def grids(self) -> Iterator[Grid]:
        yield from chain(self.field_grids(), *map(self.pool_grids, self.pools))
        for run in chain(self.panel_grids(), self.head_to_head_grids()):
            yield from run

    def _runs(self, deals: int, use: int) -> Iterator[tuple[str, Array]]:
        """Each table size and each use has deals of its own, so their errors are independent."""
        offset = (2 * self.options.players + use) * BOARD_STRIDE
        for first in range(0, deals, DEALS_PER_GRID):
            streams = offset + np.arange(first, min(first + DEALS_PER_GRID, deals))
            yield f"{self.options.players} {first}", streams

    def _mix(self, order: Array) -> tuple[Array, Array]:
        size, entries = self.options.players, np.arange(self.entries)
        place = order.argsort(1)
        if self.entries >= size:
            lineups = np.repeat(order[:, None, :size], self.entries, 1)
            lineups[..., -1] = np.where(place < size, lineups[..., -1], entries)
            return lineups, np.minimum(place, size - 1)
        # Too few entries: the others, in that order, take turns to fill the table.
        turns = np.arange(size - 1) % max(self.entries - 1, 1)
        others = (turns + (turns >= place[..., None])) % self.entries
        lineups = np.empty((*order.shape, size), np.int64)
        lineups[..., 0], lineups[..., 1:] = entries, np.take_along_axis(order[:, None], others, 2)
        return lineups, np.zeros_like(order)

    def _cell_grids(self, against: str, deals: int, opponents: range) -> Iterator[Iterator[Grid]]:
        def grid(run: str, streams: Array, entry: int) -> Grid:
            lineups = np.empty((len(streams), len(opponents), self.options.players), np.int64)
            lineups[:] = np.array(opponents)[:, None]
            lineups[..., 0] = entry
            names = f"{self.digests[entry]} {run}", f"{entry} against {against} {run}"
            return self._grid(*names, range(0), streams, lineups, 0 * lineups[..., 0])

        for run, streams in self._runs(deals, 1):
            yield map(partial(grid, run, streams), range(self.entries))

    def _grid(
        self, key: str, title: str, drawn: range, streams: Array, lineups: Array, scorers: Array
    ) -> Grid:
        ids = np.empty(scorers.shape, np.uint64)
        _identify(streams, lineups, self._contents, ids)
        return Grid(key, title, drawn, streams, lineups, scorers, ids)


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
def _identify(streams: Array, lineups: Array, contents: Array, ids: Array) -> None:
    for deal in range(len(streams)):
        for column in range(lineups.shape[1]):
            key = chance.child_key(np.uint64(0), streams[deal])
            for member in lineups[deal, column]:
                key = chance.child_key(key, contents[member])
            ids[deal, column] = key
