"""Games in progress as plain numbers that can be stored, and the checked way back.

A snapshot holds no card and nothing of the kernel's layout. The cards follow from the seed, so a
table is restored by dealing its round again and repeating its moves.
"""

from collections.abc import Mapping

import numpy as np

from jollycat_env import layout
from jollycat_env.arrays import Array
from jollycat_env.errors import UsageError
from jollycat_env.kernel import tables as kernel
from jollycat_env.kernel.records import rules_record
from jollycat_env.options import Options


def take_snapshot(tables: Array, options: Options) -> dict[str, Array]:
    snapshot = {name: tables[name].astype(np.int64) for name in ("game", "round", "dealer", "turn")}
    seats = np.arange(options.players)
    exchanged = (tables["moves"][:, seats] != layout.KEEP) & (seats < tables["turn"][:, None])
    return snapshot | {"tokens": tables["tokens"][:, seats], "exchanged": exchanged}


def restore_snapshot(tables: Array, options: Options, snapshot: Mapping[str, Array]) -> None:
    """Put tables that were started with the same seed and streams back into those games."""
    for name, blank in take_snapshot(tables, options).items():
        if (snapshot[name].shape, snapshot[name].dtype) != (blank.shape, blank.dtype):
            raise UsageError(f"its games' {name} is not for these tables")
    tokens, living = snapshot["tokens"], (snapshot["tokens"] > 0).sum(1)
    limits = {
        "game": 2**62,
        "round": options.max_rounds,
        "dealer": options.players,
        "turn": living,
        "tokens": options.rules.tokens + 1,
    }
    for name, limit in limits.items():
        if not ((snapshot[name] >= 0) & (snapshot[name] < limit)).all():
            raise UsageError(f"its games' {name} is out of range")
    if (living < 2).any() or not tokens[np.arange(len(tokens)), snapshot["dealer"]].all():
        raise UsageError("one of its games is in an impossible state")
    for name in ("game", "round", "dealer", "turn"):
        tables[name] = snapshot[name]
    tables["tokens"][:, : options.players] = tokens
    kernel.repeat_rounds(rules_record(options.rules), tables, snapshot["exchanged"].copy(order="C"))
