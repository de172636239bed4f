"""The step of a batch: the moves, restarts and observations."""

from typing import Any

import numpy as np

from jollycat_env.arrays import Array
from jollycat_env.kernel import game, observation
from jollycat_env.kernel.compiled import compiled, compiled_unaliased
from jollycat_env.kernel.tables import end_round, rewards_of
from jollycat_env.layout import KEEP

_TILE = 256


@compiled
def _clear(numbers: Array) -> None:
    """Zero a contiguous array in one sweep."""
    flat = numbers.flat
    for index in range(numbers.size):
        flat[index] = 0


@compiled_unaliased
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
    for index in range(np.uint64(first), np.uint64(stop)):
        legal = actions[index] == exchanges[index]
        illegal[index] = active[index] & ~legal & (actions[index] != KEEP)
        exchanges[index] *= legal  # for now, the action to play
        terminated[index] = truncated[index] = False
    _clear(rewards[first:stop])
    # In three passes over a few tables at a time, since which of them end a round is unpredictable.
    for low in range(first, stop, _TILE):
        high, ended = min(low + _TILE, stop), low
        for index in range(np.uint64(low), np.uint64(high)):
            table = tables[index]
            if active[index]:
                game.move(rules[0], table, exchanges[index])
            seats[np.uint64(ended)] = index  # for now, a list of the tables that go to a showdown
            ended += table.turn == table.living
        for waiting in seats[low:ended]:
            index = np.uint64(waiting)
            outcome = end_round(rules[0], tables, showdowns, index, max_rounds)
            if outcome >= (game.SHOWDOWN if by_tokens else game.WON):
                rewards_of(tables[index:], outcome, by_tokens, rewards[index])
            if outcome >= game.WON:
                terminated[index], truncated[index] = outcome == game.WON, outcome != game.WON
                tables[index].game += 1
                game.start_game(rules[0], tables[index])
        for index in range(np.uint64(low), np.uint64(high)):
            _clear(rows[index])
            seats[index] = observation.encode_turn(
                rules[0], tables[index], rows[index], masks[index]
            )
            exchanges[index] = game.exchange_action(tables[index])
        if observation.has_history(rules[0], rows.shape[1]):
            for index in range(np.uint64(low), np.uint64(high)):
                observation.encode_history(
                    rules[0], tables[index], showdowns[index], seats[index], rows[index]
                )
