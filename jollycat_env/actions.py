"""The check of the actions that a user gives."""

from typing import Any

import numpy as np

from jollycat_env import checks, layout
from jollycat_env.arrays import Array
from jollycat_env.errors import UsageError


def check_actions(actions: Any, count: int) -> Array:
    """One action for each table, of which any may be illegal there."""
    given = np.asarray(actions)
    if given.shape != (count,) or given.dtype.kind not in "iub":
        raise UsageError(
            f"each of the {count} tables takes one whole number as its action, "
            f"not {checks.brief(actions)}"
        )
    if (wrong := (given < layout.KEEP) | (given > layout.DRAW)).any():
        raise UsageError(f"{given[wrong][0]} is no action: 0 is keep, 1 trade and 2 draw")
    return given
