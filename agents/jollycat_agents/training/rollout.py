"""A rollout of self-play, which carries unfinished decisions over into the next.

A decision can be learned from once its seat has acted again or its game has ended. For a seat that
went out, that may be many rollouts later. Dropping such decisions would hide the cost of going out,
so the first rows of each rollout, one for each seat, hold those that are still waiting.
"""

import numpy as np

from jollycat_agents.training.credit import NO_DECISION, SeatAdvantages, seat_advantages
from jollycat_env.arrays import Array

_CARRIED = ("observations", "deals", "exchanged", "log_probs", "values")


class Rollout:
    def __init__(self, steps: int, tables: int, seats: int, features: int) -> None:
        self.first = seats  # the row of the first new step
        shape = (seats + steps, tables)
        self.observations = np.zeros((*shape, features), np.float32)
        self.deals = np.zeros(shape, np.bool_)
        self.exchanged = np.zeros(shape, np.bool_)
        self.log_probs = np.zeros(shape, np.float32)
        self.values = np.zeros(shape, np.float32)
        self.seats = np.full(shape, NO_DECISION, np.int64)
        self.rewards = np.zeros((*shape, seats), np.float32)
        self.dones = np.zeros(shape, np.bool_)

    def credit(self, gamma: float, gae_lambda: float) -> SeatAdvantages:
        return seat_advantages(
            self.seats, self.rewards, self.dones, self.values, gamma=gamma, gae_lambda=gae_lambda
        )

    def carry_over(self, credit: SeatAdvantages) -> None:
        steps, tables = np.nonzero(~credit.known & (self.seats != NO_DECISION))
        seats = self.seats[steps, tables]
        for name in _CARRIED:
            array = getattr(self, name)
            array[seats, tables] = array[steps, tables]
        self.seats[: self.first] = NO_DECISION
        self.seats[seats, tables] = seats
        self.rewards[: self.first] = 0
        self.rewards[seats, tables, seats] = credit.returns[steps, tables]

    def carried(self) -> dict[str, Array]:
        """Live views of all that the next rollout takes from this one."""
        return {name: getattr(self, name)[: self.first] for name in (*_CARRIED, "seats", "rewards")}
