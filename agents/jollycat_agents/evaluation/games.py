"""Play a set of games between fixed policies to their ends, on the batch kernel.

Each game has a table of its own and none is restarted, so short games are not favoured. Both the
cards and the choices of mixed policies follow from (seed, stream): a game's result does not depend
on which games are played beside it.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from jollycat_agents.policies.interface import Chances, Masks, Observations
from jollycat_env import layout
from jollycat_env.kernel import tables as kernel
from jollycat_env.kernel.compiled import compiled
from jollycat_env.kernel.game import WON
from jollycat_env.kernel.records import Array, new_tables, pack
from jollycat_env.options import Options

GAMES_AT_ONCE = 8192
NO_WINNER = -1


class Player(Protocol):
    def exchange_chances(self, observations: Observations, masks: Masks) -> Chances: ...


@dataclass(frozen=True)
class Results:
    winners: NDArray[np.int8]  # counted from the first dealer's right; NO_WINNER if truncated
    rounds: NDArray[np.int32]


def play_games(
    options: Options,
    seed: int,
    streams: NDArray[Any],
    lineups: NDArray[Any],
    players: Sequence[Player],
) -> Results:
    """The first game of each stream. `lineups[game, k]` indexes the player k seats after the first
    dealer's right-hand neighbour."""
    count, size = lineups.shape
    rules, tables, shown = pack(options.rules), new_tables(count, size), new_tables(count, size)
    kernel.start(rules, tables, np.uint64(seed), streams.astype(np.uint64))
    seats = tables["order"][:, 0].astype(np.int64)
    first = seats.copy()
    by_seat = np.take_along_axis(lineups, (np.arange(size) - first[:, None]) % size, 1)
    by_seat = np.ascontiguousarray(by_seat, np.int64)
    outcomes, running = np.zeros(count, np.int8), np.arange(count)
    features = layout.size(options.rules)
    while True:
        grouped, ends = np.empty_like(running), np.zeros(len(players) + 1, np.int64)
        _group_by_player(running, outcomes, seats, by_seat, grouped, ends)
        running = grouped[: ends[-1]]
        if not len(running):
            break
        rows = np.empty((len(running), features), np.float32)
        masks = np.empty((len(running), 3), np.int8)
        kernel.observe_turns(rules, tables, running, rows, masks)
        chances = np.empty(len(running))
        for player, start, stop in zip(players, [0, *ends[:-2]], ends[:-1], strict=True):
            if start < stop:
                chances[start:stop] = player.exchange_chances(rows[start:stop], masks[start:stop])
        kernel.play_chances(
            rules, tables, shown, running, chances, options.max_rounds, outcomes, seats
        )
    winners = np.where(outcomes == WON, (tables["dealer"] - first) % size, NO_WINNER)
    return Results(winners.astype(np.int8), tables["round"].copy())


@compiled
def _group_by_player(
    running: Array, outcomes: Array, seats: Array, by_seat: Array, grouped: Array, ends: Array
) -> None:
    """A counting sort of the unfinished games by who is to act. `ends[-1]` is their number."""
    for game in running:
        ends[by_seat[game, seats[game]] + 1] += outcomes[game] < WON
    for player in range(1, len(ends)):
        ends[player] += ends[player - 1]
    for game in running:
        if outcomes[game] < WON:
            player = by_seat[game, seats[game]]
            grouped[ends[player]] = game
            ends[player] += 1
