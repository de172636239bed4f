"""How many games a match has, and the batches in which they are played."""

from collections.abc import Iterator

from jollycat_agents.arena.games import GAMES_AT_ONCE
from jollycat_env import checks

MAX_GAMES = 10**10


def check_games(games: int, players: int) -> int:
    """The number of games, rounded up so that every seat is played equally often."""
    return -(-checks.whole_number("games", games, 1, MAX_GAMES) // players) * players


def batches(games: int, first: int = 0, size: int = GAMES_AT_ONCE) -> Iterator[range]:
    for start in range(first, first + games, size):
        yield range(start, min(start + size, first + games))
