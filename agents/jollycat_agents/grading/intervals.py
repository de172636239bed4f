"""95% intervals."""

import math
from statistics import NormalDist

Interval = tuple[float, float]
Z95 = NormalDist().inv_cdf(0.975)


def wilson(rate: float, games: float) -> Interval:
    """Wilson's score interval (1927), which holds near 0 and 1. `games` may be fractional."""
    weight = Z95**2 / games
    middle = (rate + weight / 2) / (1 + weight)
    half = math.sqrt(weight * rate * (1 - rate) + weight**2 / 4) / (1 + weight)
    return max(min(middle - half, rate), 0.0), min(max(middle + half, rate), 1.0)
