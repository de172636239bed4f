"""Fractions as people read them: percentages, and points of win rate."""

import math
from collections.abc import Sequence


def span(interval: Sequence[float], places: int = 2) -> str:
    return f"{interval[0]:.{places}%} to {interval[1]:.{places}%}"


def places_for(interval: Sequence[float]) -> int:
    """Decimal places of a percentage, enough to show this interval."""
    width = interval[1] - interval[0]
    return min(max(2, math.ceil(-math.log10(width) - 1)), 6) if width > 0 else 4


def cut_short(share: float) -> str:
    return f"{share:.2%}" if share >= 5e-5 or not share else "under 0.01%"


def points(fraction: float) -> str:
    return f"{100 * fraction:.3f} points"
