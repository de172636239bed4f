"""The difference between two agents that were given the same deals and seats."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import NormalDist

from jollycat_agents.grading.intervals import Z95, Interval, wilson
from jollycat_agents.grading.sampled import MatchResult
from jollycat_agents.grading.trial import Scores

_Z_POWER = NormalDist().inv_cdf(0.8)
_ROUNDING = 1e-12  # exact win rates that differ by less are equal


@dataclass(frozen=True)
class Comparison:
    """A against B, each beside the same line-up.

    Attributes:
        difference: A's win rate less B's.
        verdict: A is `better`, `worse` or `indistinguishable`.
        games: The games that each played; `None` for an exact result.
        games_needed: If they are indistinguishable, about how many games would show a difference
            of the measured size four times in five. `None` if they won the very same games.
        saving: How many times more games two plain evaluations would need for this precision.
        method: `plain`, `exact`, or `adjusted`: the rates and intervals have the luck taken out.
        plain_difference: The difference in games won; `None` for an exact result.
        plain_ci95: The interval of that.
        truncated_share: The share of their games that reached `max_rounds`, and so had no winner.
        hidden_state: Whether one has any, so that they played one game at a time.
    """

    agents: tuple[str, str]
    opponent: str
    players: int
    seed: int
    games: int | None
    win_rates: tuple[float, float]
    win_rates_ci95: tuple[Interval, Interval]
    difference: float
    ci95: Interval
    verdict: str
    games_needed: int | None
    saving: float | None
    method: str = "plain"
    plain_difference: float | None = None
    plain_ci95: Interval | None = None
    truncated_share: float = 0.0
    hidden_state: bool = False


def paired_interval(only_a: int, only_b: int, games: int) -> Interval:
    """Bonett and Price's (2012): Wald's, after adding one win for each alone."""
    a, b = (only_a + 1) / (games + 2), (only_b + 1) / (games + 2)
    half = Z95 * math.sqrt((a + b - (a - b) ** 2) / (games + 2))
    return max(a - b - half, -1.0), min(a - b + half, 1.0)


def _in_games_won(names: Sequence[str], seed: int, scores: Scores) -> Comparison:
    _, only_b, only_a, both = counts = scores.wins.sum(0).tolist()
    games = sum(counts)
    a, b = (only_a + both) / games, (only_b + both) / games
    difference = (only_a - only_b) / games
    interval = paired_interval(only_a, only_b, games)
    variance = (only_a + only_b) / games - difference**2
    return Comparison(
        agents=(names[0], names[1]),
        opponent=names[2],
        players=len(scores.wins),
        seed=seed,
        games=games,
        win_rates=(a, b),
        win_rates_ci95=(wilson(a, games), wilson(b, games)),
        difference=difference,
        ci95=interval,
        verdict=_verdict(interval),
        games_needed=_games_needed(difference, interval, games) if only_a + only_b else None,
        saving=(a * (1 - a) + b * (1 - b)) / variance if variance > 0 else None,
        plain_difference=difference,
        plain_ci95=interval,
        truncated_share=scores.truncated / (2 * games),
    )


def summarise_pair(names: Sequence[str], seed: int, scores: Scores) -> Comparison:
    """`names` are those of A, B and the opponent."""
    plain = _in_games_won(names, seed, scores)
    if not scores.adjustment.baselines:
        return plain
    a, b, difference = scores.overall(0), scores.overall(1), scores.overall(2, lowest=-1.0)
    differ = bool(scores.figures[2].sums[2].any())
    needed = _games_needed(difference.value, difference.ci95, scores.figures[2].games)
    separate = a.value * (1 - a.value) + b.value * (1 - b.value)
    return replace(
        plain,
        method="adjusted",
        win_rates=(a.value, b.value),
        win_rates_ci95=(a.ci95, b.ci95),
        difference=difference.value,
        ci95=difference.ci95,
        verdict=_verdict(difference.ci95),
        games_needed=needed if differ else None,
        saving=separate / difference.variance if differ else None,
    )


def summarise_exact_pair(
    names: Sequence[str], seed: int, first: MatchResult, second: MatchResult
) -> Comparison:
    a, b = first.win_rate, second.win_rate
    difference = a - b if abs(a - b) > _ROUNDING else 0.0
    return Comparison(
        agents=(names[0], names[1]),
        opponent=first.opponent,
        players=first.players,
        seed=seed,
        games=None,
        win_rates=(a, b),
        win_rates_ci95=((a, a), (b, b)),
        difference=difference,
        ci95=(difference, difference),
        verdict=_verdict((difference, difference)),
        games_needed=None,
        saving=None,
        method="exact",
        truncated_share=(first.truncated_share + second.truncated_share) / 2,
    )


def _verdict(interval: Interval) -> str:
    return "better" if interval[0] > 0 else "worse" if interval[1] < 0 else "indistinguishable"


def _games_needed(difference: float, interval: Interval, games: int) -> int | None:
    if _verdict(interval) != "indistinguishable":
        return None
    error = (interval[1] - interval[0]) / (2 * Z95)
    # A difference far inside its own error says little about its size, so take half the error.
    return math.ceil(games * ((Z95 + _Z_POWER) * error / max(abs(difference), error / 2)) ** 2)
