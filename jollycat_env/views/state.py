"""The whole state of a table, hidden cards included, for centralised critics."""

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from jollycat_env import layout
from jollycat_env.arrays import Array
from jollycat_env.kernel.records import OUT, new_tables
from jollycat_env.options import Options, unit_box


def encode_states(tables: Array, options: Options) -> NDArray[np.float32]:
    """One row for each table: a block for each seat, then the top of the deck and the round."""
    seats, ranks = np.arange(options.players), np.arange(len(options.rules.copies))
    position = tables["position"][:, seats].astype(np.intp)
    turn = tables["turn"][:, None]
    is_in = position != OUT

    def by_seat(field: str) -> Array:
        return np.where(is_in, np.take_along_axis(tables[field], position, 1), -1)

    move = np.where(position < turn, by_seat("moves"), -1)
    playing = tables["living"][:, None] > 1
    blocks = np.dstack(
        [
            tables["tokens"][:, seats] / options.rules.tokens,
            seats == tables["dealer"][:, None],
            (position == turn) & playing,
            move[..., None] == [layout.KEEP, layout.TRADE, layout.BLOCKED],
            by_seat("cards")[..., None] == ranks,
            by_seat("dealt")[..., None] == ranks,
        ]
    )
    top = np.take_along_axis(tables["cards"], tables["living"][:, None].astype(np.intp), 1)
    return np.hstack(
        [
            blocks.reshape(len(tables), -1),
            (top == ranks) & playing,
            tables["round"][:, None] / options.max_rounds,
        ]
    ).astype(np.float32)


def state_space(options: Options) -> spaces.Box:
    return unit_box(encode_states(new_tables(1, options.players), options).shape[1])
