"""Fitting a baseline to a pilot: games that are played for that alone, and are never scored."""

from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from functools import partial
from typing import TypeAlias

from jollycat_agents.arena.games import Games
from jollycat_agents.grading.match import Match, batches
from jollycat_agents.luck.baseline import Baseline, fit_baseline
from jollycat_agents.luck.pilot import Pilot, merged, pilot_batch, play_pilot, shortened
from jollycat_agents.workers.runner import Key, Players, Runner
from jollycat_env.arrays import Array
from jollycat_env.options import Options

SMALL_PILOT, FULL_PILOT = 2000, 12_000
# Seats the games of these numbers under these options, and gives them with each one's scored seat.
Seating: TypeAlias = Callable[[Players, Options, range], tuple[Games, Array]]


def pilot_size(scored_games: int) -> int:
    return min(max(scored_games, SMALL_PILOT), FULL_PILOT)


def fit(
    runner: Runner[Players], options: Options, seating: Seating, numbers: range, kind_count: int
) -> Baseline:
    """For so many kinds of player. Fewer games are played if they are very long."""
    parts = batches(len(numbers), numbers.start, pilot_batch(options))
    tasks = (partial(_play, seating, shortened(options), part) for part in parts)
    with closing(runner.map(tasks)) as pilots:
        pilot = merged(pilots)
    return fit_baseline(options, pilot, kind_count)


def fit_match(runner: Runner[Players], match: Match, agent: Key, numbers: range) -> Baseline:
    count = len(match.lineup.members) + 1
    return fit(runner, match.options, partial(_seat_match, match, agent), numbers, count)


def _play(seating: Seating, options: Options, numbers: range, players: Players) -> Pilot:
    return play_pilot(*seating(players, options, numbers))


def _seat_match(
    match: Match, agent: Key, players: Players, options: Options, numbers: range
) -> tuple[Games, Array]:
    games = replace(match, options=options).seat(players, agent, numbers)
    return games, games.seats
