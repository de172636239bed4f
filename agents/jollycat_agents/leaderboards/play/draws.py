"""The luck of the draw at the mixed tables: how much better an entry's rivals in a game were to
have than other draws from the field.

It depends on the whole field. So it is not stored with a game, and the standings work it out.
"""

from collections.abc import Callable

import numpy as np

from jollycat_agents.arena.games import Games
from jollycat_agents.leaderboards.play.baselines import rivals_in, stored_baseline
from jollycat_agents.leaderboards.play.games import seats_of
from jollycat_agents.leaderboards.play.schedule import Block, Schedule
from jollycat_agents.leaderboards.store import Store
from jollycat_agents.luck.value_function import values_at
from jollycat_env.arrays import Array
from jollycat_env.kernel import chance
from jollycat_env.kernel.compiled import compiled

_OTHER_DRAWS = 16
_REDRAWS = -3  # a counter of a game's key that nothing else uses


def luck_of_the_rivals(store: Store, schedule: Schedule) -> Callable[[Block], Array]:
    """For each game of a block."""
    kinds, setup = np.array([each.kind for each in rivals_in(store, schedule)]), schedule.options

    def luck(block: Block) -> Array:
        if len(kinds) < 3:  # there is only one draw
            return np.zeros(len(block))
        baseline = stored_baseline(store, schedule, block.entry)
        games, seats = Games(setup, schedule.seed, block.streams), seats_of(block, setup)

        def worth(rivals: Array) -> Array:
            lineups = np.insert(kinds[rivals], 0, len(baseline.habits) - 1, 1)
            seated, own = games.by_table_seat(lineups, seats), games.table_seats(seats)
            return values_at(baseline.value_function, games.arena.tables, seated, own)

        found, others = worth(block.rivals), np.delete(schedule.entries, block.entry)
        rivals = np.empty(block.rivals.shape, np.int64)
        for draw in range(_OTHER_DRAWS):
            _redraw(games.keys, draw, others, rivals)
            found -= worth(rivals) / _OTHER_DRAWS
        return found

    return luck


@compiled
def _redraw(game_keys: Array, draw: int, others: Array, rivals: Array) -> None:
    """Seat the other entries in a random order. If they are too few, they take turns."""
    for row in range(len(game_keys)):
        key = chance.child_key(chance.child_key(game_keys[row], _REDRAWS), draw)
        for turn in range(rivals.shape[1]):
            if turn < len(others):
                pick = turn + chance.below(chance.child_key(key, turn), len(others) - turn)
                others[turn], others[pick] = others[pick], others[turn]
            rivals[row, turn] = others[turn % len(others)]
