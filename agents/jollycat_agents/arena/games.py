"""A set of games between fixed agents.

Each game has a table of its own and is played to its end, so short games are not favoured.
"""

from collections.abc import Sequence

import numpy as np

from jollycat_agents.arena.lineup import Lineup
from jollycat_agents.arena.match_loop import Arena
from jollycat_agents.policies.agent import Player
from jollycat_env.arrays import Array
from jollycat_env.kernel.game import WON
from jollycat_env.options import Options

GAMES_AT_ONCE = 8192
NO_WINNER = -1


class Games:
    """The first game of each stream. Seats are counted from the first dealer's right.

    Attributes:
        seated: Who holds each seat as the table counts it, as an index into the players seated.
    """

    def __init__(self, options: Options, seed: int, streams: Array) -> None:
        self.arena = Arena(options, len(streams))
        self.keys = self.arena.start(self.arena.everyone, seed, streams)
        self.first = self.arena.tables["order"][:, 0].astype(np.int64)  # as the table counts it

    def seat(self, players: Sequence[Player], picks: Array, starts: Array | int = 0) -> None:
        """Each row of `picks` lists indices into `players`, from the seat in `starts` on."""
        self.seated = self.by_table_seat(picks, starts)
        self.arena.seat(self.arena.everyone, players, self.seated)

    def by_table_seat(self, picks: Array, starts: Array | int) -> Array:
        size = self.arena.options.players
        turned = (np.arange(size) - (self.first + starts)[:, None]) % size
        return np.take_along_axis(picks, turned, 1)

    def table_seats(self, seats: Array) -> Array:
        """One seat of each game, as its table counts it."""
        return np.asarray((self.first + seats) % self.arena.options.players)

    def play(self, *, one_at_a_time: bool = False) -> Array:
        """The seat that wins each game; `NO_WINNER` where it is truncated."""
        arena = self.arena
        for tables in arena.everyone[:, None] if one_at_a_time else [arena.everyone]:
            arena.play_on(tables)
        last_in = (arena.tables["dealer"] - self.first) % arena.options.players
        return np.where(arena.outcomes == WON, last_in, NO_WINNER)

    @property
    def rounds(self) -> int:
        return int(self.arena.tables["round"].sum(dtype=np.int64))


class MatchGames(Games):
    """Games of one agent, which has seat (stream mod players), beside a line-up.

    Attributes:
        picks: Each game's members from the agent on, which counts as the one after the last.
    """

    def __init__(
        self, options: Options, seed: int, streams: range, agent: Player, lineup: Lineup[Player]
    ) -> None:
        numbers = np.arange(streams.start, streams.stop)
        super().__init__(options, seed, numbers)
        self.seats = numbers % options.players
        self.picks = lineup.draw(self.keys, options.players, own=len(lineup.members))
        self.seat([*lineup.members, agent], self.picks, self.seats)
