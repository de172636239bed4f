"""Play a set of games between fixed policies.

Each game has a table of its own and is played to its end, so short games are not favoured.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from jollycat_agents.seating import Player, Seating
from jollycat_env.kernel.game import WON

GAMES_AT_ONCE = 8192
NO_WINNER = -1


@dataclass(frozen=True)
class Results:
    winners: NDArray[np.int8]  # counted from the first dealer's right; NO_WINNER if truncated
    rounds: NDArray[np.int32]


def play_games(
    seating: Seating,
    seed: int,
    streams: NDArray[Any],
    lineups: NDArray[Any],
    players: Sequence[Player],
) -> Results:
    """The first game of each stream. `lineups[game]` starts at the first dealer's right."""
    size, games = lineups.shape[1], np.arange(len(lineups))
    seating.start(games, seed, streams)
    first = seating.seats.copy()
    seating.occupants[:] = np.take_along_axis(lineups, (np.arange(size) - first[:, None]) % size, 1)
    seating.play_on(games, players)
    last_in = (seating.tables["dealer"] - first) % size
    winners = np.where(seating.outcomes == WON, last_in, NO_WINNER)
    return Results(winners.astype(np.int8), seating.tables["round"].copy())
