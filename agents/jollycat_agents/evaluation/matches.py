"""Matches: one agent among copies of an opponent, in every seat in turn."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from jollycat_agents.evaluation.games import GAMES_AT_ONCE, Results, play_games
from jollycat_agents.seating import Player, Seating
from jollycat_env import checks
from jollycat_env.options import Options

MAX_GAMES = 10**10


def check_games(games: int, players: int) -> int:
    """The number of games, rounded up so that every seat is played equally often."""
    return -(-checks.whole_number("games", games, 1, MAX_GAMES) // players) * players


def batches(games: int, first: int = 0) -> Iterator[range]:
    for start in range(first, first + games, GAMES_AT_ONCE):
        yield range(start, min(start + GAMES_AT_ONCE, first + games))


@dataclass(frozen=True)
class MatchGames:
    seats: NDArray[np.int64]  # the agent's, counted from the first dealer's right
    results: Results

    @property
    def won(self) -> NDArray[np.bool_]:
        return np.equal(self.results.winners, self.seats)


def play_match(
    options: Options,
    seed: int,
    streams: range,
    agent: Player,
    opponent: Player,
    seating: Seating | None = None,
) -> MatchGames:
    """One game of each stream, with the agent in seat (stream mod players).

    A caller who wants to watch the games brings the `seating`, with a table for each.
    """
    seating = seating or Seating(options, len(streams))
    numbers = np.arange(streams.start, streams.stop)
    seats = numbers % options.players
    lineups = (np.arange(options.players) != seats[:, None]).astype(np.int64)
    return MatchGames(seats, play_games(seating, seed, numbers, lineups, [agent, opponent]))
