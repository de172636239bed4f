"""A match: who plays whom, on which deals. It holds keys, so it can travel to a worker."""

from collections.abc import Iterator
from dataclasses import dataclass

from jollycat_agents.arena import streams
from jollycat_agents.arena.games import GAMES_AT_ONCE, MatchGames
from jollycat_agents.arena.lineup import Lineup
from jollycat_agents.workers.runner import Key, Players
from jollycat_env import checks
from jollycat_env.options import Options

MAX_GAMES = 10**10
_PARTS, _SMALL_BATCH = 8, 2000  # so many batches to share out, unless they get too small


@dataclass(frozen=True)
class Match:
    """One agent, or two on the same deals, beside a line-up.

    Attributes:
        name: That of the line-up.
        at_once: How many games are in progress together, if that is limited: one for an agent with
            `hidden_state`, and for an actor its concurrency. Such an agent plays no pilot.
        other_draws: How many other draws from a pool tell the luck of each game's own.
    """

    options: Options
    seed: int
    agents: tuple[Key, ...]
    lineup: Lineup[Key]
    first_stream: int = streams.EVALUATION
    name: str = ""
    at_once: int | None = None
    hidden_state: bool = False
    other_draws: int = 32

    def seat(self, players: Players, agent: Key, numbers: range) -> MatchGames:
        """One agent's games of these numbers, ready to be played."""
        own = range(self.first_stream + numbers.start, self.first_stream + numbers.stop)
        lineup = self.lineup.map(players.__getitem__)
        return MatchGames(self.options, self.seed, own, players[agent], lineup)


def check_games(games: int, players: int) -> int:
    """The number of games, rounded up so that every seat is played equally often."""
    return -(-checks.whole_number("games", games, 1, MAX_GAMES) // players) * players


def growing_batches(games: int, match: Match, first: int = 0) -> Iterator[range]:
    """Whole turns of the table, and small at first, so that stopping early loses little."""
    players, start = match.options.players, 0
    most = min(max(games // _PARTS, _SMALL_BATCH), GAMES_AT_ONCE) // players
    turns = 8 if match.at_once is None else -(-8 * match.at_once // players)
    while start < games:
        yield range(first + start, first + min(start + turns * players, games))
        start += turns * players
        turns = turns if match.at_once else min(3 * turns, most)


def batches(games: int, first: int = 0, size: int = GAMES_AT_ONCE) -> Iterator[range]:
    for start in range(first, first + games, size):
        yield range(start, min(start + size, first + games))
