"""95% intervals: every formula for one that grading and leaderboards use."""

import math
from statistics import NormalDist

import numpy as np

from jollycat_env.arrays import Array

Interval = tuple[float, float]
Z95 = NormalDist().inv_cdf(0.975)
_Z_POWER = NormalDist().inv_cdf(0.8)
_ROUNDING = 1e-7  # the luck is summed from 32-bit numbers


def wilson(rate: float, games: float) -> Interval:
    """Wilson's score interval (1927), which holds near 0 and 1. `games` may be fractional."""
    weight = Z95**2 / games
    middle = (rate + weight / 2) / (1 + weight)
    half = math.sqrt(weight * rate * (1 - rate) + weight**2 / 4) / (1 + weight)
    return max(min(middle - half, rate), 0.0), min(max(middle + half, rate), 1.0)


def bonett_price(only_a: int, only_b: int, games: int) -> Interval:
    """Of the difference in two agents' wins on the same deals (Bonett and Price, 2012): Wald's
    interval, after adding one win for each alone."""
    a, b = (only_a + 1) / (games + 2), (only_b + 1) / (games + 2)
    half = Z95 * math.sqrt((a + b - (a - b) ** 2) / (games + 2))
    return max(a - b - half, -1.0), min(a - b + half, 1.0)


def normal(mean: float, variance: float, games: float, lowest: float = 0.0) -> Interval:
    """From one game's variance. It is kept to the values, from `lowest` to 1, that can occur."""
    half = max(Z95 * math.sqrt(variance / games), _ROUNDING)
    return max(mean - half, lowest), min(mean + half, 1.0)


def skewed(powers: Array, games: int, unseen: float) -> tuple[Array, Array]:
    """The low and high ends for means, from the sums of the first three powers of each figure.

    Rare, large values skew a mean, so the high end has the correction of Johnson (1978). It also
    allows for one more value of the size `unseen`.
    """
    means, squares, cubes = powers / games
    variances = np.maximum(squares - means**2, 1e-30)
    errors = Z95 * np.sqrt(variances / max(games - 1, 1))
    skews = np.maximum(cubes - 3 * means * variances - means**3, 0) / variances
    return means - errors, means + errors + (skews * (2 * Z95**2 + 1) / 6 + unseen) / games


def student(mean: float, variance: float, samples: int) -> Interval:
    """Of the mean of a few samples, from their own variance."""
    half = _t95(samples - 1) * math.sqrt(variance / samples)
    return mean - half, mean + half


def student_on_logs(mean: float, variance: float, samples: int) -> Interval:
    """The same for the logarithm of a positive mean, by the delta method.

    Gains differ between seeds by factors. Under such skew the plain interval holds too seldom, and
    can reach below 0.
    """
    if mean <= 0:
        return student(mean, variance, samples)
    factor = math.exp(min(student(0, variance, samples)[1] / mean, 100))
    return mean / factor, mean * factor


def welch(difference: float, *groups: tuple[float, int]) -> Interval:
    """Of a difference of means (Welch, 1947), from each group's variance and number of samples."""
    total = sum(variance / samples for variance, samples in groups)
    if not total:
        return difference, difference
    freedom = 1 / sum((variance / n / total) ** 2 / (n - 1) for variance, n in groups)
    half = _t95(freedom) * math.sqrt(total)
    return difference - half, difference + half


def student_widening(samples: int) -> float:
    """How many times wider Student's interval is than the normal one."""
    return _t95(samples - 1) / Z95


def _t95(freedom: float) -> float:
    from scipy import special  # slow to import

    return float(special.stdtrit(freedom, 0.975))


def bonferroni(comparisons: int) -> float:
    """In place of `Z95`, so that this many comparisons all hold together."""
    return NormalDist().inv_cdf(1 - 0.025 / max(comparisons, 1))


def games_for(variance: float, half_width: float) -> int:
    return math.ceil(variance * (Z95 / half_width) ** 2)


def games_to_show(difference: float, interval: Interval, games: int) -> int:
    """About how many games would show a difference of this size four times in five."""
    error = (interval[1] - interval[0]) / (2 * Z95)
    # A difference far inside its own error says little about its size, so take half the error.
    return math.ceil(games * ((Z95 + _Z_POWER) * error / max(abs(difference), error / 2)) ** 2)
