"""The mean and the spread of adjusted results, in memory that does not grow with the games.

Adjusted results have heavy tails: a few rare games make most of their spread, and a small sample
may hold none. Two things guard against an interval that is then too narrow. The spread is also
measured on spare games, and two games of the rarer plain result are imagined beside those played.
An agent that plays only a few games has no spare ones, so one large surprise is imagined as well.
"""

import math
from dataclasses import dataclass

import numpy as np

from jollycat_env.arrays import Array

_POWERS = 5
_IMAGINED = 2
_SURPRISE = 0.4  # about what one blunder costs


@dataclass(frozen=True)
class Moments:
    """`sums[power, plain result is not 0, seat]` sums that power of the adjusted results."""

    sums: Array

    @staticmethod
    def of(adjusted: Array, plain: Array, seats: Array, players: int) -> "Moments":
        cells = (plain != 0) * players + seats
        sums = [np.bincount(cells, adjusted**power, 2 * players) for power in range(_POWERS)]
        return Moments(np.reshape(sums, (_POWERS, 2, players)))

    def __add__(self, other: "Moments") -> "Moments":
        return Moments(self.sums + other.sums)

    @property
    def games(self) -> int:
        return int(self.sums[0].sum())

    @property
    def means(self) -> Array:
        """By seat."""
        return np.asarray(self.sums[1].sum(0) / self.sums[0].sum(0))

    @property
    def variances(self) -> Array:
        """Of one game, by seat."""
        squares, counts = np.maximum(self._central(2), 0), self.sums[0]
        rarer = counts.sum(1).argmin()
        imagined = squares[rarer].sum() / counts[rarer].sum() if counts[rarer].any() else 1.0
        total = squares.sum(0) + _IMAGINED * imagined / counts.shape[1]
        return np.asarray(total / (counts.sum(0) - 1))

    @property
    def variance_of_a_few(self) -> float:
        """Of one game in any seat, where these are all the games that there are to judge by."""
        together = Moments(self.sums.sum(2, keepdims=True))
        return float(together.variances[0]) + _SURPRISE**2 / (self.games - 1)

    @property
    def variance_at_most(self) -> float:
        """A game's variance, raised by twice its own standard error."""
        variance = float(self.variances.mean())
        fourth = max(float(self._central(4).sum()) / self.games, 3 * variance**2)
        return variance + 2 * math.sqrt((fourth - variance**2) / self.games)

    def _central(self, power: int) -> Array:
        terms = (
            math.comb(power, k) * self.sums[k] * (-self.means) ** (power - k)
            for k in range(power + 1)
        )
        return np.asarray(sum(terms))
