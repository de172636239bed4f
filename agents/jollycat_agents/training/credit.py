"""Credit in self-play: link each decision to the same seat's next one.

Successive steps at a table belong to different seats, so a table is no one agent's trajectory. For
a decision t, let t' be that seat's next decision in the same game, and R all that the seat is paid
from step t until t' or the game's end. Generalised advantage estimation (Schulman et al., 2016)
then runs along each seat's own chain:

    delta(t) = R + gamma V(t') - V(t),    A(t) = delta(t) + gamma lambda A(t').
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from jollycat_env.arrays import Array
from jollycat_env.errors import UsageError
from jollycat_env.kernel.compiled import compiled_allocating

NO_DECISION = -1


@dataclass(frozen=True)
class SeatAdvantages:
    """Arrays of shape (steps, tables).

    Attributes:
        advantages: Each decision's advantage; 0 where it is not `known`.
        returns: The target for its value. Where it is not `known`, the seat's reward since then.
        known: False for each seat's last decision in a game that the arrays do not finish. Leave
            those out of the update, or carry them into the next rollout.
    """

    advantages: NDArray[np.float32]
    returns: NDArray[np.float32]
    known: NDArray[np.bool_]


def seat_advantages(
    seats: ArrayLike,
    rewards: ArrayLike,
    dones: ArrayLike,
    values: ArrayLike,
    *,
    gamma: float = 1.0,
    gae_lambda: float = 0.0,
) -> SeatAdvantages:
    """Advantages and returns for a rollout in which every seat is the learner.

    Args:
        seats: Who acted at each step, shape (steps, tables); -1 where nobody did.
        rewards: Every seat's reward for that step, shape (steps, tables, players).
        dones: Whether that step ended the game, with or without a winner.
        values: The critic's value of the acting seat's observation before that step.
        gamma: The discount from one decision of a seat to its next.
        gae_lambda: The weight of later decisions' errors.
    """
    acting, paid = np.asarray(seats), np.require(rewards, np.float32, ["C", "A", "W"])
    ended, guessed = (
        np.require(dones, np.bool_, ["C", "A", "W"]),
        np.require(values, np.float32, ["C", "A", "W"]),
    )
    if paid.ndim != 3 or {acting.shape, ended.shape, guessed.shape} != {paid.shape[:2]}:
        raise UsageError(
            "rewards must have shape (steps, tables, players), and seats, dones and values "
            f"(steps, tables), not {paid.shape}, {acting.shape}, {ended.shape} and {guessed.shape}"
        )
    if acting.dtype.kind not in "iu" or ((acting < NO_DECISION) | (acting >= paid.shape[2])).any():
        raise UsageError(f"seats must be whole numbers from -1 to {paid.shape[2] - 1}")
    acting = np.require(acting, np.int64, ["C", "A", "W"])
    return SeatAdvantages(*_link(acting, paid, ended, guessed, float(gamma), float(gae_lambda)))


@compiled_allocating
def _link(
    seats: Array, rewards: Array, dones: Array, values: Array, gamma: float, gae_lambda: float
) -> tuple[Array, Array, Array]:
    steps, tables, players = rewards.shape
    advantages = np.zeros((steps, tables), np.float32)
    returns = np.zeros((steps, tables), np.float32)
    known = np.zeros((steps, tables), np.bool_)
    # For each seat: its rewards up to its next decision, and what that decision is worth.
    earned, ahead = np.zeros((tables, players)), np.zeros((tables, players))
    linked = np.zeros((tables, players), np.bool_)
    for step in range(steps - 1, -1, -1):
        for table in range(tables):
            for seat in range(players):
                if dones[step, table]:
                    earned[table, seat], ahead[table, seat], linked[table, seat] = 0, 0, True
                earned[table, seat] += rewards[step, table, seat]
            seat = seats[step, table]
            if seat == NO_DECISION:
                continue
            known[step, table] = linked[table, seat]
            returns[step, table] = earned[table, seat] + gamma * ahead[table, seat]
            if linked[table, seat]:
                advantages[step, table] = returns[step, table] - values[step, table]
            ahead[table, seat] = values[step, table] + gae_lambda * advantages[step, table]
            earned[table, seat], linked[table, seat] = 0, True
    return advantages, returns, known
