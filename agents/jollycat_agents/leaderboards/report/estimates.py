"""From wins to win rates, intervals and ranks.

The unit is a *turn of the table*: as many games as it has seats, in which an entry takes each seat
once. All entries play the same deals, so two are compared by their differences in each turn.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from jollycat_agents.grading.intervals import Z95, bonferroni, student_widening, wilson
from jollycat_agents.leaderboards.results import Gain, Lead, Rate
from jollycat_env.arrays import Array

# A few turns that happen to agree prove no certainty, so one more surprise is imagined: a whole
# win, or this much of one where the luck is taken out.
_ADJUSTED_SURPRISE = 0.25


@dataclass(frozen=True)
class Estimates:
    """The scores of a list of things, each from `games` games."""

    means: Array
    covariance: Array  # of the means; just its diagonal where they are never compared
    games: int

    @property
    def variances(self) -> Array:
        return self.covariance if self.covariance.ndim == 1 else np.diag(self.covariance)

    def rate(self, index: int) -> Rate:
        """Wilson's interval, for the number of independent games that would be as precise."""
        mean, variance = float(np.clip(self.means[index], 0, 1)), float(self.variances[index])
        worth = mean * (1 - mean) / variance if 0 < mean < 1 else self.games
        return Rate(mean, wilson(mean, worth), self.games)

    def ranks(self) -> list[tuple[int, tuple[int, int]]]:
        """Each one's rank, and its interval: past all who are surely worse, behind the surely
        better. The level is split over an entry's rivals, so that its interval holds as a whole."""
        count, (leads, errors) = len(self.means), self._differences()
        ahead = leads > bonferroni(count - 1) * errors + 1e-12
        columns = (1 + (leads > 1e-12).sum(0), 1 + ahead.sum(0), count - ahead.sum(1))
        return [(rank, (best, worst)) for rank, best, worst in np.transpose(columns).tolist()]

    def leads(self) -> list[Lead | None]:
        """Each one's lead over the next in rank. The last has none."""
        (leads, errors), order = self._differences(), np.argsort(-self.means, kind="stable")
        found: list[Lead | None] = [None] * len(order)
        for pair in pairwise(order):
            lead, below, above = map(float, (leads[pair], errors[pair], errors.T[pair]))
            found[pair[0]] = Lead(lead, (lead - Z95 * below, lead + Z95 * above))
        return found

    def _differences(self) -> tuple[Array, Array]:
        """How far each is ahead of each other, and the standard error on the low side of that."""
        own = self.variances
        errors = np.sqrt(np.maximum(own[:, None] + own - 2 * self.covariance, 0))
        return self.means[:, None] - self.means, errors


class GainEstimates(Estimates):
    """Gains as scores, of which less is better. Sampled ones count as independent.

    Each side of an interval has its own error. So a lower bound can put an entry surely behind
    another, and never surely ahead.
    """

    def __init__(self, gains: Sequence[Gain]) -> None:
        values = np.array([each.gain for each in gains])
        ends = np.array([each.ci95 or (each.gain, each.gain) for each in gains])
        self._below, self._above = ((ends.T - values) / Z95) ** 2
        super().__init__(-values, np.maximum(self._below, self._above), 0)

    def _differences(self) -> tuple[Array, Array]:
        return self.means[:, None] - self.means, np.sqrt(self._above[:, None] + self._below)


def average(parts: Sequence[Estimates]) -> Estimates:
    """The mean of independent estimates."""
    return Estimates(
        np.mean([part.means for part in parts], 0),
        np.sum([part.covariance for part in parts], 0) / len(parts) ** 2,
        sum(part.games for part in parts),
    )


class Tally:
    """Running sums of wins, with or without their luck.

    Things that will be `compared` with each other also need the sums for their covariances.
    """

    def __init__(
        self, things: int, games_per_turn: int, *, adjusted: bool = False, compared: bool = True
    ) -> None:
        self._games_per_turn, self._turns = games_per_turn, 0
        self._sums = np.zeros(things)
        self._products = np.zeros((things, things) if compared else things)
        self._compared, self._imagined = compared, _ADJUSTED_SURPRISE**2 if adjusted else 1.0

    def add(self, wins: Array) -> None:
        """`wins` has a row for each turn of the table."""
        wins = wins.astype(np.float64)
        self._turns += len(wins)
        self._sums += wins.sum(0)
        # BLAS would round differently on another number of threads.
        self._products += np.einsum("di,dj->ij" if self._compared else "di,di->i", wins, wins)

    def estimates(self) -> Estimates:
        turns, games = self._turns, self._turns * self._games_per_turn
        identity = np.eye(len(self._sums)) if self._compared else np.ones(len(self._sums))
        product = np.outer if self._compared else np.multiply
        if turns < 2:
            return Estimates(self._sums / games, identity / 4, games)
        spread = self._products - product(self._sums / turns, self._sums)
        spread += self._imagined * identity
        few_turns = student_widening(turns) ** 2
        covariance = spread * few_turns / (turns - 1) / turns / self._games_per_turn**2
        return Estimates(self._sums / games, covariance, games)
