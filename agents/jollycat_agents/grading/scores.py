"""From played games to adjusted results and their totals.

A game's adjusted result is its win or loss, less its luck. Any baseline that is fixed beforehand
leaves that free of bias, but a stand-in's may fit badly. So there are two, and their lucks are
weighted by a regression on the results, which for each game is fitted on the other games.

A trial has a *figure* for each agent and then, if there are two, one for their difference.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

import numpy as np

from jollycat_agents.arena.recorder import Replay
from jollycat_agents.grading import intervals
from jollycat_agents.grading.batch import Played
from jollycat_agents.grading.match import Match
from jollycat_agents.grading.moments import Moments
from jollycat_agents.luck.baseline import Baseline
from jollycat_env.arrays import Array

# Of the first stand-in's luck, and of the second's less that: the slope that is expected, and the
# sum of squares that it counts as.
_USUAL_SLOPES, _FIRMNESS = np.array([1.0, 0.0]), np.array([0.5, 0.05])


@dataclass(frozen=True)
class Adjustment:
    """All that is fixed before the scored games. The default leaves the luck in.

    Attributes:
        own_share: Of two agents, each has its luck measured by a mix of both baselines, with this
            share for its own. Like agents do best with even shares, so that the errors cancel.
        spare: The moments of each figure over the spare games.
        by_stand_in: Whether the two baselines are those of stand-ins, and serve every agent.
    """

    baselines: Sequence[Baseline] = ()
    own_share: float = 1.0
    spare: Sequence[Moments] = ()
    by_stand_in: bool = False

    def figures(self, played: Played) -> list[tuple[Array, Array]]:
        """The adjusted and the plain results behind each figure."""
        pairs = list(zip(played.won - self._luck(played), played.won, strict=True))
        return pairs + [(a[0] - b[0], a[1] - b[1]) for a, b in pairwise(pairs)]

    def with_best_share(self, spare: Sequence[Played]) -> "Adjustment":
        even, own = (
            np.concatenate([replace(self, own_share=share).figures(one)[-1][0] for one in spare])
            for share in (0.5, 1)
        )
        spread = np.cov(even, own - even)
        step = np.clip(-spread[0, 1] / spread[1, 1], 0, 1) if spread[1, 1] > 0 else 1.0
        return replace(self, own_share=0.5 + float(step) / 2)

    def with_spare(self, match: Match, spare: Iterable[Played]) -> "Adjustment":
        scores = Scores(match, self)
        for played in spare:
            scores.add(played)
        return replace(self, spare=scores.figures)

    def _luck(self, played: Played) -> Array:
        if not self.baselines:
            return np.zeros_like(played.won)
        if self.by_stand_in:
            return np.array(list(map(_weighted_luck, played.won, played.luck)))
        own, other = np.diagonal(played.luck).T, np.diagonal(played.luck[:, ::-1]).T
        return np.asarray(other + self.own_share * (own - other))


def _weighted_luck(won: Array, luck: Array) -> Array:
    """One agent's luck in each game, by the ridge regression of all its other games."""
    terms = np.stack([luck[0], luck[1] - luck[0], won], 1)
    sums, products = terms.sum(0) - terms, terms[:, :, None] * terms[:, None]
    centred = products.sum(0) - products - sums[:, :, None] * sums[:, None] / max(len(won) - 1, 1)
    spread = centred[:, :2, :2] + np.diag(_FIRMNESS)
    together = centred[:, :2, 2] + _FIRMNESS * _USUAL_SLOPES
    return np.asarray((np.linalg.solve(spread, together[..., None])[..., 0] * terms[:, :2]).sum(1))


@dataclass(frozen=True)
class Estimate:
    value: float
    ci95: intervals.Interval
    variance: float  # of one game


class Scores:
    """The running totals of a trial's games.

    Attributes:
        wins: The deals by seat and set of winners, in which the first agent is the highest bit.
        counts: Each agent's decisions, and its illegal actions.
        rounds: Those of the first agent's games.
        truncated: Of either agent's games.
    """

    def __init__(self, match: Match, adjustment: Adjustment) -> None:
        self.match, self.adjustment = match, adjustment
        self._folded: list[Moments] = []
        self._kept: list[Played] = []  # with a stand-in, whose slopes need all the games
        self.counts = np.zeros((len(match.agents), 2), np.int64)
        self.wins = np.zeros((match.options.players, 2 ** len(match.agents)), np.int64)
        self.games = self.rounds = self.truncated = 0
        self.replays: list[Replay] = []

    def add(self, played: Played) -> None:
        winners = 2 ** np.arange(len(played.won))[::-1] @ played.won.astype(np.int64)
        np.add.at(self.wins, (played.seats, winners), 1)
        self.games += len(played.seats)
        self.rounds += int(played.rounds[0].sum(dtype=np.int64))
        self.truncated += int(played.truncated.sum())
        self.replays += played.replays
        self.counts += played.counts
        if self.adjustment.by_stand_in:
            self._kept.append(played)
        else:
            new = self._moments(played)
            self._folded = list(map(Moments.__add__, self._folded, new)) if self._folded else new

    @property
    def figures(self) -> list[Moments]:
        if not self._kept:
            return self._folded
        parts = {name: [vars(one)[name] for one in self._kept] for name in ("seats", "won", "luck")}
        joined: dict[str, Any] = {
            name: np.concatenate(arrays, -1) for name, arrays in parts.items()
        }
        return self._moments(replace(self._kept[0], **joined))

    def _moments(self, played: Played) -> list[Moments]:
        results = self.adjustment.figures(played)
        return [Moments.of(*each, played.seats, len(self.wins)) for each in results]

    def overall(self, figure: int, lowest: float = 0.0) -> Estimate:
        mean, variance = self.figures[figure].means.mean(), self._variances(figure).mean()
        return _estimate(mean, variance, self.games, lowest)

    def by_seat(self, figure: int) -> list[Estimate]:
        pairs = zip(self.figures[figure].means, self._variances(figure), strict=True)
        return [_estimate(mean, variance, self.games / len(self.wins)) for mean, variance in pairs]

    def _variances(self, figure: int) -> Array:
        scored, spare = self.figures[figure], self.adjustment.spare
        if spare:
            return (scored + spare[figure]).variances
        return np.full(len(self.wins), scored.variance_of_a_few)


def _estimate(mean: float, variance: float, games: float, lowest: float = 0.0) -> Estimate:
    value = min(max(float(mean), lowest), 1.0)
    return Estimate(value, intervals.normal(value, variance, games, lowest), float(variance))
