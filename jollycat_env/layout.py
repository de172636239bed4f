"""The observation's layout: one list of named fields, from which all else follows.

Every value lies in [0, 1]. Lists of players start at the observer and go to the right. Lists of
moves start at the latest, so that a seat to act finds its left-hand neighbour's move first.
With `history=True`, the public record of the round before follows, listed by seat.
"""

from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from jollycat_env.checks import MAX_PLAYERS, brief
from jollycat_env.errors import UsageError
from jollycat_env.rules import Rules

VERSION = 0  # of this layout, as policy files record it; not that of the environments
KEEP, TRADE, DRAW = 0, 1, 2
ACTIONS = ("keep", "trade", "draw")
BLOCKED = 3  # a move, but no action: it is what a refused trade becomes
MOVES = (*ACTIONS, "blocked")


class Field(NamedTuple):
    name: str
    size: int | None  # None: one entry for each rank
    meaning: str


FIELDS = (
    Field("card", None, "One-hot: the card in hand. Zeros for a seat that is out."),
    Field("dealt", None, "One-hot: the card that this seat was dealt. Zeros if it is out."),
    Field("living", 1, "The number of players who are in, divided by 10."),
    Field("tokens", MAX_PLAYERS, "The tokens of each player who is in, over `rules.tokens`."),
    Field("dealer", MAX_PLAYERS, "One-hot: the dealer's place in `tokens`. 0 if this seat deals."),
    Field("out", MAX_PLAYERS, "For each seat at the table, 1 if it is out."),
    Field("kept", MAX_PLAYERS - 1, "For each move of this round, 1 if it was a keep."),
    Field("traded", MAX_PLAYERS - 1, "For each move, 1 if two cards changed hands."),
    Field("shown", MAX_PLAYERS - 1, "For each blocked move, (rank shown + 1) / number of ranks."),
)
HISTORY_FIELDS = (
    Field("last_position", MAX_PLAYERS, "(position + 1) / 10. 0 for a seat that did not play."),
    Field("last_card", MAX_PLAYERS, "(its rank at the showdown + 1) / number of ranks."),
    Field("last_kept", MAX_PLAYERS, "1 if it kept its card."),
    Field("last_exchanged", MAX_PLAYERS, "1 if it traded or, as the dealer, chose to draw."),
    Field("last_shown", MAX_PLAYERS, "If it was blocked, (rank shown + 1) / number of ranks."),
    Field("last_paid", MAX_PLAYERS, "1 if it paid a token."),
    Field("last_returned", MAX_PLAYERS, "1 if a Jolly pair brought it back."),
)


@cache
def _slices(ranks: int) -> dict[str, slice]:
    found, start = {}, 0
    for field in FIELDS + HISTORY_FIELDS:
        found[field.name] = slice(start, start + (field.size or ranks))
        start = found[field.name].stop
    return found


def slices(rules: Rules) -> dict[str, slice]:
    """Where each field lies in the flat array. Those of the history lie past the others."""
    return _slices(len(rules.copies))


def size(rules: Rules, history: bool = False) -> int:
    return int(slices(rules)[(HISTORY_FIELDS if history else FIELDS)[-1].name].stop)


def as_rows(observations: Any, rules: Rules, history: bool = False) -> NDArray[np.float32]:
    """A batch of observations in the one form that compiled code takes.

    A history is dropped unless it is asked for, so that any policy can sit at a table that has one.
    """
    try:
        rows = np.asarray(observations, np.float32)
    except (TypeError, ValueError, OverflowError):
        raise UsageError(f"observations must be numbers, not {brief(observations)}") from None
    wanted = size(rules, history)
    if rows.ndim != 2 or rows.shape[1] not in (wanted, size(rules, True)):
        kind = "observations with history" if history else "observations"
        raise UsageError(f"{kind} under these rules have shape (n, {wanted}), not {rows.shape}")
    if rows.shape[1] != wanted:
        rows = rows[:, :wanted]
    return rows if rows.flags.carray else rows.copy()
