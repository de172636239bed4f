"""A set of games between fixed agents.

Each game has a table of its own and is played to its end, so short games are not favoured.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from jollycat_agents.arena.lineup import Lineup
from jollycat_agents.arena.match_loop import Arena
from jollycat_agents.policies.agent import Player, is_actor
from jollycat_env.arrays import Array
from jollycat_env.kernel.game import WON
from jollycat_env.options import Options

GAMES_AT_ONCE = 8192
NO_WINNER = -1


class Games:
    """The first game of each stream. Seats are counted from the first dealer's right.

    Attributes:
        seated: Who holds each seat as the table counts it, as an index into the players seated.
        asked: The games in which `play_in_order` has last asked for a decision.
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

    def play(self) -> Array:
        """The seat that wins each game; `NO_WINNER` where it is truncated."""
        self.arena.play_on(self.arena.everyone)
        return self.winners()

    def play_in_order(self, at_once: int) -> Iterator[int]:
        """Play so many games at a time, and start the next as one ends. For dear players.

        All the games that wait for an actor are put to it together. After each such step, this
        gives the number of games at the front that have all ended.
        """
        arena, started, playing = self.arena, 0, np.empty(0, np.int64)
        actors = [number for number, player in enumerate(arena.players) if is_actor(player)]
        while len(playing) or started < len(arena.everyone):
            new = arena.everyone[started : started + at_once - len(playing)]
            self.asked, started = new, started + len(new)
            arena.play_on(new, pausing=actors)
            playing = np.concatenate([playing, new])
            for number in actors:
                to_act = arena.occupants[playing, arena.seats_to_act(playing)]
                self.asked = playing[(to_act == number) & (arena.outcomes[playing] < WON)]
                if len(self.asked):
                    arena.play_on(self.asked, arena.ask(number, self.asked), pausing=actors)
            playing = playing[arena.outcomes[playing] < WON]
            yield int(playing[0]) if len(playing) else started

    def winners(self) -> Array:
        last_in = (self.arena.tables["dealer"] - self.first) % self.arena.options.players
        return np.where(self.arena.outcomes == WON, last_in, NO_WINNER)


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
