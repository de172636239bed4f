"""The check of the actions that a user gives."""

import operator
from typing import Any

import numpy as np

from jollycat_env import checks
from jollycat_env.arrays import Array
from jollycat_env.errors import UsageError
from jollycat_env.kernel.compiled import compiled
from jollycat_env.layout import ACTIONS, DRAW, KEEP


def _is_accepted(action: Any, exchange: Any, lenient: bool) -> Any:
    """Keep and the open exchange are legal. A lenient table also takes the third action, as a keep.

    This one rule serves single numbers, arrays and compiled code.
    """
    return (action == KEEP) | (action == exchange) | (lenient & (action >= KEEP) & (action <= DRAW))


_is_accepted_compiled = compiled(_is_accepted)


def refusal(action: object, who: str, exchange: int) -> UsageError:
    return UsageError(
        f"action {checks.brief(action)} is not legal for {who}: "
        f"the legal actions are 0 (keep) and {exchange} ({ACTIONS[exchange]})"
    )


def check_action(action: Any, seat: int, exchange: int, lenient: bool) -> tuple[int, bool]:
    """The action to play for the one given, and whether that one was illegal."""
    try:
        number = int(operator.index(action))
    except TypeError:
        number = -1
    if number in (KEEP, exchange):
        return number, False
    if _is_accepted(number, exchange, lenient):
        return KEEP, True
    raise refusal(action, f"player_{seat}", exchange)


def check_actions(actions: Any, count: int) -> Array:
    """One action for each table, of which any may be illegal there."""
    given = np.asarray(actions)
    if given.shape != (count,) or given.dtype.kind not in "iub":
        raise UsageError(
            f"each of the {count} tables takes one whole number as its action, "
            f"not {checks.brief(actions)}"
        )
    if (wrong := ~_is_accepted(given, KEEP, True)).any():
        raise UsageError(f"{given[wrong][0]} is no action: 0 is keep, 1 trade and 2 draw")
    return given


def sort_actions(actions: Any, exchanges: Array) -> tuple[Array, Array]:
    """Which actions are their table's open exchange, and which are illegal and count as keep."""
    given = check_actions(actions, len(exchanges))
    return given == exchanges, ~_is_accepted(given, exchanges, False)


@compiled
def take_actions(
    given: Array, exchanges: Array, active: Array, lenient: bool, actions: Array
) -> int:
    """Copy the given actions into bytes. Gives the first active table that refuses one, or -1."""
    refused = False
    for index in range(len(given)):  # with no early exit, this loop runs in vectors
        actions[index] = action = given[index]
        refused |= active[index] & ~_is_accepted_compiled(action, exchanges[index], lenient)
    for index in range(len(given) if refused else 0):
        if active[index] and not _is_accepted_compiled(given[index], exchanges[index], lenient):
            return index
    return -1
