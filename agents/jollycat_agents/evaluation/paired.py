"""The difference between two agents that were given the same deals and seats."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import NormalDist
from typing import Any

import numpy as np
from numpy.typing import NDArray

from jollycat_agents.arena.games import MatchGames
from jollycat_agents.arena.lineup import Lineup
from jollycat_agents.evaluation.intervals import Z95, Interval, wilson
from jollycat_env.options import Options

_Z_POWER = NormalDist().inv_cdf(0.8)


@dataclass(frozen=True)
class Comparison:
    """A against B, each beside the same line-up.

    Attributes:
        difference: A's win rate less B's.
        verdict: A is `better`, `worse` or `indistinguishable`.
        games: The games that each played.
        games_needed: If they are indistinguishable, about how many games would show a difference
            of the measured size four times in five. `None` if they won the very same games.
        saving: How many times more games two separate evaluations would need for this precision.
    """

    agents: tuple[str, str]
    opponent: str
    players: int
    seed: int
    games: int
    win_rates: tuple[float, float]
    win_rates_ci95: tuple[Interval, Interval]
    difference: float
    ci95: Interval
    verdict: str
    games_needed: int | None
    saving: float | None


@dataclass(frozen=True)
class PairTask:
    """Counts the deals that neither won, that only B won, that only A won, and that both won."""

    options: Options
    seed: int
    streams: range
    agents: Sequence[Any]  # keys of the cast, as are the members of the line-up
    lineup: Lineup[Any]

    def __call__(self, cast: Any) -> NDArray[np.int64]:
        pair, lineup = [cast[key] for key in self.agents], self.lineup.map(cast.__getitem__)
        matches = (MatchGames(self.options, self.seed, self.streams, one, lineup) for one in pair)
        a, b = (games.play() == games.seats for games in matches)
        return np.bincount(2 * a + b, minlength=4)


def paired_interval(only_a: int, only_b: int, games: int) -> Interval:
    """Bonett and Price's (2012): Wald's, after adding one win for each alone."""
    a, b = (only_a + 1) / (games + 2), (only_b + 1) / (games + 2)
    half = Z95 * math.sqrt((a + b - (a - b) ** 2) / (games + 2))
    return max(a - b - half, -1.0), min(a - b + half, 1.0)


def summarise_pairs(names: Sequence[str], players: int, seed: int, counts: list[int]) -> Comparison:
    _, only_b, only_a, both = counts
    games = sum(counts)
    a, b = (only_a + both) / games, (only_b + both) / games
    difference = (only_a - only_b) / games
    low, high = paired_interval(only_a, only_b, games)
    variance = (only_a + only_b) / games - difference**2
    verdict = "better" if low > 0 else "worse" if high < 0 else "indistinguishable"
    needed = None
    if verdict == "indistinguishable" and only_a + only_b:
        error = (high - low) / (2 * Z95)
        # A difference far inside its own error says little about its size, so take half the error.
        needed = math.ceil(
            games * ((Z95 + _Z_POWER) * error / max(abs(difference), error / 2)) ** 2
        )
    return Comparison(
        agents=(names[0], names[1]),
        opponent=names[2],
        players=players,
        seed=seed,
        games=games,
        win_rates=(a, b),
        win_rates_ci95=(wilson(a, games), wilson(b, games)),
        difference=difference,
        ci95=(low, high),
        verdict=verdict,
        games_needed=needed,
        saving=(a * (1 - a) + b * (1 - b)) / variance if variance > 0 else None,
    )
