"""The one task that plays a board's games, and how their results are filed.

Plain results are filed by the deal and the players' content, so they hold whoever else enters.
Adjusted ones share a baseline, which depends on who has entered. So they are filed under the whole
field, and are played again when it changes.
"""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from jollycat_agents.arena.games import GAMES_AT_ONCE, NO_WINNER, Games
from jollycat_agents.leaderboards.play import adjusted
from jollycat_agents.leaderboards.play.actors import Answers, PacedPlayers
from jollycat_agents.leaderboards.play.audit import RecordedPlayers
from jollycat_agents.leaderboards.play.schedule import Grid, Schedule, seat_members
from jollycat_agents.leaderboards.store import Store
from jollycat_agents.luck.baseline import Baseline
from jollycat_agents.workers.runner import Key, Players
from jollycat_env.arrays import Array
from jollycat_env.options import Options

ADJUSTED_ROW = np.dtype([("id", "<u8"), ("wins", "u1"), ("luck", "<f4")])  # of a fixture's scorer


def plain_row(players: int) -> np.dtype[Any]:
    """A fixture's result: the wins of each place in its lineup, over its rotations."""
    return np.dtype([("id", "<u8"), ("wins", "u1", (players,))])


class Batch(NamedTuple):
    """Fixtures that are played together. Each array is as in `Grid`, with an item for each."""

    ids: Array
    streams: Array
    lineups: Array
    scorers: Array


@dataclass(frozen=True)
class Fixtures:
    """Some of a grid's fixtures, which one task plays. `key` is where their rows are stored."""

    key: str
    batches: Sequence[Batch]
    drawn_from: range

    @property
    def lineups(self) -> Array:
        return np.concatenate([batch.lineups for batch in self.batches])

    @property
    def games(self) -> int:
        return sum(batch.lineups.size for batch in self.batches)

    def in_parts(self, most: int) -> Iterator["Fixtures"]:
        """With at most so many fixtures in each."""
        for batch in self.batches:
            for first in range(0, len(batch.ids), most):
                yield self._of(batch, slice(first, first + most))

    def first_with(self, member: int, most: int) -> Iterator["Fixtures"]:
        """From each batch in which this member plays, at most so many of its fixtures."""
        for batch in self.batches:
            if len(own := np.flatnonzero((batch.lineups == member).any(1))):
                yield self._of(batch, own[:most])

    def _of(self, batch: Batch, chosen: Array | slice) -> "Fixtures":
        return replace(self, batches=[Batch(*(array[chosen] for array in batch))])


@dataclass(frozen=True)
class FixturesTask:
    """Gives a row for each fixture, a sample of each entry's turns, and the actors' speeds.

    Attributes:
        members: The key of the player that stands for each member of the schedule.
        baseline: What measures the luck. Without one the rows are plain.
        audited: The digests of the entries whose turns are sampled, by their players' keys.
        number: Its place among the schedule's tasks, which seeds that sample.
    """

    fixtures: Fixtures
    setup: Options
    seed: int
    members: Sequence[Key]
    baseline: Baseline | None
    audited: Mapping[Key, str]
    number: int

    def __call__(self, players: Players) -> tuple[Array, dict[str, Array], dict[Key, Answers]]:
        paced = PacedPlayers(players)
        recorded = RecordedPlayers(
            paced, self.audited, self.setup, self.fixtures.games, (self.seed, self.number)
        )
        rows = np.concatenate([self._play(recorded, batch) for batch in self.fixtures.batches])
        return rows, recorded.turns(), paced.answers()

    def _play(self, players: Players, batch: Batch) -> Array:
        """A game for each fixture and rotation. In rotation r, seat s holds place r + s."""
        size = self.setup.players
        rotations = np.arange(size)
        games = Games(self.setup, self.seed, batch.streams.repeat(size))
        seated = batch.lineups[:, (rotations[:, None] + rotations) % size].reshape(-1, size)
        seat_members(games, players, self.members, seated)
        if self.baseline is None:
            rows = np.empty(len(batch.ids), plain_row(size))
            rows["wins"] = _wins_by_place(games.play(), size)
        else:
            luck_of_the_draw, meter = adjusted.attach_meter(
                self.baseline, games, batch.lineups[0], batch.scorers, self.fixtures.drawn_from
            )
            rows = np.empty(len(batch.ids), ADJUSTED_ROW)
            rows["wins"] = _wins_by_place(games.play(), size)[np.arange(len(rows)), batch.scorers]
            rows["luck"] = (luck_of_the_draw + meter.luck()).reshape(-1, size).sum(1)
        rows["id"] = batch.ids
        return rows


def _wins_by_place(winning_seats: Array, size: int) -> Array:
    """From the seat that won each rotation to the wins of each place in each lineup."""
    seats, places = winning_seats.reshape(-1, size), np.arange(size)
    winners = np.where(seats == NO_WINNER, NO_WINNER, (places + seats) % size)
    return np.asarray((winners[..., None] == places).sum(1))


def missing_fixtures(store: Store, schedule: Schedule, *, adjust: bool) -> Iterator[Fixtures]:
    """Those of the schedule that are not stored, in parts that are each worth a task."""
    for grid in schedule.grids():
        key, row, ids = _filing(schedule, grid, adjust)
        known = store.rows(key, row)["id"]
        split = _by_column if adjust else _each_once
        for batches in split(grid, ids, known):
            yield Fixtures(key, batches, grid.drawn_from)


def stored_wins(
    store: Store, schedule: Schedule, grid: Grid, *, adjust: bool
) -> tuple[Array, Array]:
    """The scorer's wins in each of a grid's fixtures: as they are scored, and as they fell."""
    rows = store.find(*_filing(schedule, grid, adjust))
    if adjust:
        return rows["wins"] - rows["luck"].astype(np.float64), rows["wins"]
    wins = np.take_along_axis(rows["wins"], grid.scorers[..., None], 2)[..., 0]
    return wins, wins


def _filing(schedule: Schedule, grid: Grid, adjust: bool) -> tuple[str, np.dtype[Any], Array]:
    """The key under which a grid's rows are stored, their type, and the id of each fixture."""
    if not adjust:
        return grid.key, plain_row(schedule.options.players), grid.ids
    field = repr((adjusted.METHOD, adjusted.pilot_games(schedule), schedule.identity)).encode()
    key = f"adjusted {hashlib.sha256(field).hexdigest()[:32]} {grid.title}"
    columns = np.arange(grid.ids.shape[1], dtype=np.uint64)
    return key, ADJUSTED_ROW, grid.streams.astype(np.uint64)[:, None] << np.uint64(16) | columns


def _each_once(grid: Grid, ids: Array, known: Array) -> Iterator[list[Batch]]:
    """A plain row serves everyone in its lineup, so columns that share a fixture play it once."""
    deals, _, size = grid.lineups.shape
    by_column = ids.T.ravel()
    distinct = np.sort(np.unique(by_column, return_index=True)[1])
    # Cut first and filter then, so that a resumed run plays the batches of an unbroken one.
    for part in np.array_split(distinct, -(-len(distinct) * size // GAMES_AT_ONCE)):
        if len(wanted := part[~np.isin(by_column[part], known)]):
            column, deal = np.divmod(wanted, deals)
            yield [_batch(grid, ids, deal, column)]


def _by_column(grid: Grid, ids: Array, known: Array) -> Iterator[list[Batch]]:
    """Luck is measured for one entry at a time, so each column is a batch of its own."""
    deals, _, size = grid.lineups.shape
    wanted = ~np.isin(ids, known)
    batches = [_batch(grid, ids, rows, k) for k, rows in enumerate(wanted.T) if rows.any()]
    together = max(GAMES_AT_ONCE // (deals * size), 1)
    for first in range(0, len(batches), together):
        yield batches[first : first + together]


def _batch(grid: Grid, ids: Array, deals: Array, columns: Array | int) -> Batch:
    at = deals, columns
    return Batch(ids[at], grid.streams[deals], grid.lineups[at], grid.scorers[at])
