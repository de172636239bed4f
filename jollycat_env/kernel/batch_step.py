"""The step of a batch: the moves, restarts and observations."""

from typing import Any

import numpy as np

from jollycat_env.arrays import Array
from jollycat_env.kernel import game, observation
from jollycat_env.kernel.compiled import compiled
from jollycat_env.kernel.tables import end_round, rewards_of
from jollycat_env.layout import KEEP

_TILE = 256


@compiled
def _clear(rows: Array, first: int, stop: int) -> None:
    """Zero these rows of a contiguous array in one sweep."""
    flat = rows[first:stop].flat
    for index in range((stop - first) * rows.shape[1]):
        flat[index] = 0


@compiled
def step(
    first: int,
    stop: int,
    rules: Array,
    tables: Array,
    showdowns: Array,
    exchanges: Array,
    actions: Array,
    active: Array,
    max_rounds: int,
    by_tokens: bool,
    rows: Array,
    masks: Array,
    seats: Array,
    rewards: Array,
    terminated: Array,
    truncated: Array,
    illegal: Array,
) -> None:
    """One move at each active table from `first` to `stop`. A finished table starts anew.

    `exchanges` is kept up to date with the action other than keep that is legal at each table.
    """
    index: Any  # unsigned, so that indexing needs no test for counting from the end
    # In three passes over a few tables at a time, since which of them end a round is unpredictable.
    for low in range(first, stop, _TILE):
        high, ended = min(low + _TILE, stop), low
        for index in range(np.uint64(low), np.uint64(high)):
            table, action = tables[index], actions[index]
            legal = action == exchanges[index]
            illegal[index] = active[index] & ~legal & (action != KEEP)
            if active[index]:
                game.move(rules[0], table, action * legal)
            seats[np.uint64(ended)] = index  # for now, a list of the tables that go to a showdown
            ended += table.turn == table.living
        terminated[low:high] = truncated[low:high] = False
        _clear(rewards, low, high)
        for waiting in seats[low:ended]:
            index = np.uint64(waiting)
            outcome = end_round(rules[0], tables, showdowns, index, max_rounds)
            if outcome >= (game.SHOWDOWN if by_tokens else game.WON):
                rewards_of(tables[index:], outcome, by_tokens, rewards[index])
            if outcome >= game.WON:
                terminated[index], truncated[index] = outcome == game.WON, outcome != game.WON
                tables[index].game += 1
                game.start_game(rules[0], tables[index])
        _clear(rows, low, high)
        for index in range(np.uint64(low), np.uint64(high)):
            seats[index] = observation.encode_turn(
                rules[0], tables[index], rows[index], masks[index]
            )
            exchanges[index] = game.exchange_action(tables[index])
        if observation.has_history(rules[0], rows.shape[1]):
            for index in range(np.uint64(low), np.uint64(high)):
                observation.encode_history(
                    rules[0], tables[index], showdowns[index], seats[index], rows[index]
                )
