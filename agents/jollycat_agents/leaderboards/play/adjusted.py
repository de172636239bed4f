"""A board's games with the luck taken out.

One baseline serves every entry at a table size. Its pilot is played by the whole field, with a
stand-in for each actor.
"""

from collections.abc import Container, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from jollycat_agents.arena.games import Games
from jollycat_agents.arena.streams import BOARD_STRIDE, PILOT
from jollycat_agents.grading import pilot
from jollycat_agents.grading.stand_in import stand_in
from jollycat_agents.leaderboards.play.schedule import Schedule, seat_members
from jollycat_agents.luck.baseline import Baseline
from jollycat_agents.luck.meter import Meter
from jollycat_agents.luck.value_function import values_at
from jollycat_agents.workers.runner import Key, Players, Runner
from jollycat_env.arrays import Array
from jollycat_env.kernel import chance
from jollycat_env.kernel.compiled import compiled
from jollycat_env.options import Options

METHOD = 1  # a change to how luck is measured needs a new number, so that boards play again
_LARGEST_PILOT = 24_000
_OTHER_DRAWS = 12
_REDRAWS = -3  # a counter of a game's key that nothing else uses


class _Opponents(NamedTuple):
    """One kind of line-up in the pilot."""

    drawn_from: range
    copies: bool  # whether one draw fills every other seat
    weight: int


def pilot_games(schedule: Schedule) -> int:
    scored = schedule.entries * schedule.field_deals * schedule.options.players
    return min(max(scored // 2, pilot.SMALL_PILOT), _LARGEST_PILOT)


def fit_to_field(
    runner: Runner[Players], schedule: Schedule, members: Sequence[Key], actors: Container[Key]
) -> Baseline:
    """`members` has the key of the player that stands for each member of the schedule."""
    entries = range(schedule.entries)
    opponents = [_Opponents(entries, False, 5), _Opponents(schedule.panel, True, 3)]
    opponents.append(_Opponents(entries, True, 2))
    opponents += [_Opponents(pool, False, 5) for pool in schedule.pools.values()]
    keys = [None if key in actors else key for key in members]
    seating = partial(
        _seat_pilot, schedule.options, schedule.seed, schedule.entries, opponents, keys
    )
    first = PILOT + schedule.options.players * BOARD_STRIDE
    streams = range(first, first + pilot_games(schedule))
    return pilot.fit(runner, schedule.options, seating, streams, len(members))


def _seat_pilot(
    setup: Options,
    seed: int,
    entries: int,
    opponents: Sequence[_Opponents],
    members: Sequence[Key | None],
    players: Players,
    options: Options,
    numbers: range,
) -> tuple[Games, Array]:
    """In each game, a random entry meets a random kind of opponents. An actor has no key."""
    streams, size = np.arange(numbers.start, numbers.stop), options.players
    random = np.random.default_rng([seed, numbers.start])
    lineups = random.integers(entries, size=(len(streams), size))
    weights = np.array([each.weight for each in opponents])
    picks = random.choice(len(weights), len(streams), p=weights / weights.sum())
    for index, (drawn_from, copies, _) in enumerate(opponents):
        shape = (np.count_nonzero(picks == index), 1 if copies else size - 1)
        lineups[picks == index, 1:] = random.integers(drawn_from.start, drawn_from.stop, shape)
    games = Games(options, seed, streams)
    keys = {number: members[number] for number in np.unique(lineups).tolist()}
    seated = {n: stand_in(setup) if key is None else players[key] for n, key in keys.items()}
    seat_members(games, seated, range(len(members)), lineups, streams % size)
    return games, streams % size


def attach_meter(
    baseline: Baseline, games: Games, lineup: Array, scorers: Array, drawn_from: range
) -> tuple[Array, Meter]:
    """For fixtures that all score one entry, before they are played: the luck that it had in the
    draw of each game's opponents, and the meter that will measure its luck with the cards.

    `lineup` is the first fixture's, and `scorers` has the entry's place in each.
    """
    size, habits = len(lineup), baseline.habits
    seats = ((scorers[:, None] - np.arange(size)) % size).ravel()
    others = habits[drawn_from or lineup[1:2]].mean(0)
    baseline = replace(baseline, own=habits[lineup[scorers[0]]], others=others)
    luck = _luck_of_the_draw(baseline, games, games.table_seats(seats), drawn_from)
    return luck, Meter(baseline, games, seats)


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
