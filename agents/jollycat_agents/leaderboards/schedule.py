"""Who plays whom, on which deals.

A *fixture* is a lineup and a deal. It is played once with each rotation of the lineup, so everyone
in it has every seat. A *sheet* is the fixtures of a run of deals.

At the mixed tables, each deal puts the entries in a random order, drawn from their names. An entry
then sits with the first players - 1 others in that order, and only its own result counts. So every
entry plays every deal against a uniform draw of the others, and mostly against the same ones as its
rivals. A new entry changes only the deals on which it is drawn near the front.
"""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from jollycat_agents.arena.games import GAMES_AT_ONCE, Games
from jollycat_env.arrays import Array
from jollycat_env.kernel import chance
from jollycat_env.kernel.compiled import compiled
from jollycat_env.options import Options

DEALS_PER_SHEET = 1024
CELL_SHARE = 20  # a cell gets a twentieth of the games


@dataclass(frozen=True)
class Sheet:
    """Fixtures of shape (deals, columns). `key` is where their results are stored."""

    key: str
    streams: Array  # (deals,)
    lineups: Array  # (deals, columns, players): indices into the schedule's digests
    scorers: Array  # (deals, columns): the place in the lineup whose wins count
    ids: Array  # (deals, columns): a digest of the deal and the lineup's content


@dataclass(frozen=True)
class FixturesTask:
    """Gives the wins of each place in each lineup, over its rotations."""

    key: str
    ids: Array
    options: Options
    seed: int
    streams: Array
    lineups: Array
    digests: Sequence[str]

    def __call__(self, cast: Any) -> Array:
        count, size = self.lineups.shape
        present, lineups = np.unique(self.lineups, return_inverse=True)
        places = (np.arange(size)[:, None] + np.arange(size)) % size  # by rotation and seat
        rotated = lineups.reshape(count, size)[:, places].reshape(-1, size)
        games = Games(self.options, self.seed, self.streams.repeat(size))
        games.seat([cast[self.digests[index]] for index in present], rotated)
        seats = games.play().reshape(count, size)
        winners = np.where(seats < 0, -1, places[np.arange(size), seats])
        return np.asarray((winners[..., None] == np.arange(size)).sum(1), np.uint8)


class Schedule:
    """All the fixtures of one table size. `digests` lists the entries, and then the panel.

    `contents` is what each one's games are stored under, if not its digest.
    """

    def __init__(
        self,
        options: Options,
        seed: int,
        games: int,
        names: Sequence[str],
        digests: Sequence[str],
        contents: Sequence[str] = (),
    ) -> None:
        self.options, self.seed, self.digests = options, seed, tuple(digests)
        self.entries = len(names)
        self.field_deals = -(-games // options.players)
        self.cell_deals = -(-games // (CELL_SHARE * options.players))
        self._names = np.array([_number(name) for name in names], np.uint64)
        self._contents = np.array([_number(content) for content in contents or digests], np.uint64)

    def field_sheets(self) -> Iterator[Sheet]:
        """A column for each entry."""
        for key, streams in self._runs(self.field_deals, 0):
            draws = np.empty((len(streams), self.entries), np.uint64)
            _draw(np.uint64(self.seed), streams, self._names, draws)
            yield self._sheet(f"field {key}", streams, *self._mix(draws.argsort(1, kind="stable")))

    def cell_sheets(self) -> Iterator[Iterator[Sheet]]:
        """For each run of deals, a sheet for each entry, with a column for each opponent."""
        for key, streams in self._runs(self.cell_deals, 1):
            yield (self._cells(key, streams, entry) for entry in range(self.entries))

    def sheets(self) -> Iterator[Sheet]:
        yield from self.field_sheets()
        for run in self.cell_sheets():
            yield from run

    def tasks(self, sheet: Sheet, known: Array) -> Iterator[FixturesTask]:
        """The fixtures of a sheet that are not known. The same one is played only once."""
        ids, columns = sheet.ids.T.ravel(), sheet.ids.shape[0]
        distinct = np.sort(np.unique(ids, return_index=True)[1])
        parts = -(-len(distinct) * self.options.players // GAMES_AT_ONCE)
        # Cut first and filter then, so that a resumed run plays the batches of an unbroken one.
        for part in np.array_split(distinct, parts):
            if len(wanted := part[~np.isin(ids[part], known)]):
                column, deal = np.divmod(wanted, columns)
                fixtures = (sheet.streams[deal], sheet.lineups[deal, column], self.digests)
                yield FixturesTask(sheet.key, ids[wanted], self.options, self.seed, *fixtures)

    def _runs(self, deals: int, use: int) -> Iterator[tuple[str, Array]]:
        """Each table size and each use has deals of its own, so their errors are independent."""
        offset = (2 * self.options.players + use) << 40
        for first in range(0, deals, DEALS_PER_SHEET):
            streams = offset + np.arange(first, min(first + DEALS_PER_SHEET, deals))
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

    def _cells(self, key: str, streams: Array, entry: int) -> Sheet:
        lineups = np.empty((len(streams), len(self.digests), self.options.players), np.int64)
        lineups[:] = np.arange(len(self.digests))[:, None]
        lineups[..., 0] = entry
        scorers = np.zeros(lineups.shape[:2], np.int64)
        return self._sheet(f"{self.digests[entry]} {key}", streams, lineups, scorers)

    def _sheet(self, key: str, streams: Array, lineups: Array, scorers: Array) -> Sheet:
        ids = np.empty(scorers.shape, np.uint64)
        _identify(streams, lineups, self._contents, ids)
        return Sheet(key, streams, lineups, scorers, ids)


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
