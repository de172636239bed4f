"""A board's games with the luck taken out.

One baseline serves every entry at a table size. Its pilot depends on who has entered, so the
adjusted results are stored under the whole field, and are played again when it changes.
"""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from jollycat_agents.arena.games import GAMES_AT_ONCE, Games
from jollycat_agents.arena.streams import PILOT
from jollycat_agents.grading.match import batches
from jollycat_agents.grading.pilot import SMALL_PILOT
from jollycat_agents.leaderboards.schedule import Schedule, Sheet, seat_fixtures, seat_members
from jollycat_agents.luck.baseline import Baseline, fit_baseline
from jollycat_agents.luck.meter import Meter
from jollycat_agents.luck.pilot import Pilot, merged, pilot_batch, play_pilot, shortened
from jollycat_agents.luck.value_function import values_at
from jollycat_agents.workers.runner import Runner
from jollycat_env.arrays import Array
from jollycat_env.kernel import chance
from jollycat_env.kernel.compiled import compiled
from jollycat_env.options import Options

ROW = np.dtype([("id", "<u8"), ("wins", "u1"), ("luck", "<f4")])  # of a fixture's scorer
_METHOD = 1  # a change to how luck is measured needs a new number, so that boards play again
_LARGEST_PILOT = 24_000
_OTHER_DRAWS = 12
_REDRAWS = -3  # a counter of a game's key that nothing else uses


def pilot_games(schedule: Schedule) -> int:
    scored = schedule.entries * schedule.field_deals * schedule.options.players
    return min(max(scored // 2, SMALL_PILOT), _LARGEST_PILOT)


def stored_key(schedule: Schedule, sheet: Sheet) -> str:
    field = repr((_METHOD, pilot_games(schedule), schedule.identity)).encode()
    return f"adjusted {hashlib.sha256(field).hexdigest()[:32]} {sheet.title}"


def fixture_ids(sheet: Sheet) -> Array:
    columns = np.arange(sheet.scorers.shape[1], dtype=np.uint64)
    return np.asarray(sheet.streams.astype(np.uint64)[:, None] << np.uint64(16) | columns)


def fit(runner: Runner[Any], schedule: Schedule, keys: Sequence[str]) -> Baseline:
    """`keys` has each of the schedule's members as the runner's cast knows it."""
    options = schedule.options
    first = PILOT + (options.players << 40)
    entries = range(schedule.entries)
    kinds = [(entries, False, 5), (schedule.panel, True, 3), (entries, True, 2)]
    kinds += [(members, False, 5) for members in schedule.pools.values()]
    tasks = (
        _PilotTask(options, schedule.seed, part, kinds, keys)
        for part in batches(pilot_games(schedule), first, pilot_batch(options))
    )
    return fit_baseline(options, merged(runner.map(tasks)), len(keys))


@dataclass(frozen=True)
class _PilotTask:
    options: Options
    seed: int
    streams: range
    # Of each kind of line-up: who the opponents are, whether they are copies, and its weight.
    kinds: Sequence[tuple[range, bool, int]]
    keys: Sequence[str]

    def __call__(self, cast: Any) -> Pilot:
        streams, size = np.arange(self.streams.start, self.streams.stop), self.options.players
        random = np.random.default_rng([self.seed, self.streams.start])
        lineups = random.integers(self.kinds[0][0].stop, size=(len(streams), size))
        weights = np.array([weight for *_, weight in self.kinds])
        picks = random.choice(len(weights), len(streams), p=weights / weights.sum())
        for kind, (members, copies, _) in enumerate(self.kinds):
            shape = (np.count_nonzero(picks == kind), 1 if copies else size - 1)
            lineups[picks == kind, 1:] = random.integers(members.start, members.stop, shape)
        games = Games(shortened(self.options), self.seed, streams)
        seat_members(games, cast, self.keys, lineups, streams % size)
        return play_pilot(games, streams % size)


@dataclass(frozen=True)
class Column:
    """The fixtures of one column of a sheet, which all score the same entry."""

    ids: Array
    streams: Array
    lineups: Array
    scorers: Array


@dataclass(frozen=True)
class AdjustedTask:
    """Gives a `ROW` for each fixture."""

    key: str
    options: Options
    seed: int
    columns: Sequence[Column]
    drawn_from: range
    keys: Sequence[str]
    baseline: Baseline | None = None  # it is fitted only once some task needs it

    @property
    def lineups(self) -> Array:
        return np.concatenate([column.lineups for column in self.columns])

    def __call__(self, cast: Any) -> Array:
        return np.concatenate([self._play(cast, column) for column in self.columns])

    def _play(self, cast: Any, column: Column) -> Array:
        assert self.baseline is not None
        size, habits = self.options.players, self.baseline.habits
        games = seat_fixtures(
            self.options, self.seed, column.streams, column.lineups, cast, self.keys
        )
        seats = ((column.scorers[:, None] - np.arange(size)) % size).ravel()
        own = column.lineups[0, column.scorers[0]]
        others = habits[self.drawn_from or column.lineups[0, 1:2]].mean(0)
        baseline = replace(self.baseline, own=habits[own], others=others)
        luck = _luck_of_the_draw(baseline, games, games.table_seats(seats), self.drawn_from)
        meter = Meter(baseline, games, seats)
        won = games.play() == seats
        rows = np.empty(len(column.ids), ROW)
        rows["id"], rows["wins"] = column.ids, won.reshape(-1, size).sum(1)
        rows["luck"] = (luck + meter.luck()).reshape(-1, size).sum(1)
        return rows


def tasks(
    schedule: Schedule, sheet: Sheet, known: Array, keys: Sequence[str]
) -> Iterator[AdjustedTask]:
    """The fixtures of a sheet that are not known, a few columns at a time."""
    ids, key, options = fixture_ids(sheet), stored_key(schedule, sheet), schedule.options
    wanted = ~np.isin(ids, known)
    columns = [
        Column(ids[rows, k], sheet.streams[rows], sheet.lineups[rows, k], sheet.scorers[rows, k])
        for k, rows in enumerate(wanted.T)
        if rows.any()
    ]
    together = max(GAMES_AT_ONCE // (len(ids) * options.players), 1)
    for first in range(0, len(columns), together):
        part = columns[first : first + together]
        yield AdjustedTask(key, options, schedule.seed, part, sheet.drawn_from, keys)


def _luck_of_the_draw(baseline: Baseline, games: Games, seats: Array, members: range) -> Array:
    """How much better each game's opponents are to have than other draws from these members."""
    luck, tables = np.zeros(len(seats)), games.arena.tables
    if len(members) > 2:
        kinds, scratch = games.seated.copy(), np.empty(len(members) - 1, np.int64)
        for draw in range(_OTHER_DRAWS):
            _redraw(games.keys, draw, seats, members.start, scratch, kinds)
            luck -= values_at(baseline.value_function, tables, kinds, seats) / _OTHER_DRAWS
        luck += values_at(baseline.value_function, tables, games.seated, seats)
    return luck


@compiled
def _redraw(
    game_keys: Array, draw: int, seats: Array, first: int, others: Array, kinds: Array
) -> None:
    """Draw each other seat from a pool. Or, if the `first` member is an entry, seat the other
    entries in a random order; if they are too few, they take turns."""
    size = kinds.shape[1]
    for row, seat in enumerate(seats):
        key = chance.child_key(chance.child_key(game_keys[row], _REDRAWS), draw * size + seat)
        for other in range(len(others)):
            others[other] = other + (other >= kinds[row, seat])
        for turn in range(size - 1):
            lot, beside = chance.child_key(key, turn), (seat + 1 + turn) % size
            if first:
                kinds[row, beside] = first + chance.below(lot, len(others) + 1)
                continue
            if turn < len(others):
                pick = turn + chance.below(lot, len(others) - turn)
                others[turn], others[pick] = others[pick], others[turn]
            kinds[row, beside] = others[turn % len(others)]
