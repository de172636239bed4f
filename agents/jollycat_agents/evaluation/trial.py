"""A trial: one agent, or two on the same deals, beside a line-up, with the luck taken out.

It has three sets of games. The pilot fits a baseline for each agent. The spare games show how much
spread is left. Only the third set is scored, and it is the one that a plain evaluation plays.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

import numpy as np

from jollycat_agents.arena.games import NO_WINNER, MatchGames
from jollycat_agents.arena.lineup import Lineup
from jollycat_agents.evaluation.matches import batches, check_games
from jollycat_agents.evaluation.moments import Estimate, Moments, estimate
from jollycat_agents.luck.baseline import Baseline, fit_baseline
from jollycat_agents.luck.meter import Meter, luck_of_the_draw
from jollycat_agents.luck.pilot import (
    Pilot,
    merged,
    pilot_batch,
    play_pilot,
    shortened,
)
from jollycat_agents.progress import Report
from jollycat_agents.workers.runner import Runner
from jollycat_env.arrays import Array
from jollycat_env.options import Options

PILOT_STREAMS, SPARE_STREAMS = 2**60, 2**60 + 2**59  # past a trial's first stream
SMALL_PILOT, FULL_PILOT, SPARE_GAMES = 2000, 12_000, 4000


@dataclass(frozen=True)
class PilotTask:
    options: Options
    seed: int
    streams: range
    agent: Any  # a key of the cast, as are the members of the line-up
    lineup: Lineup[Any]

    def __call__(self, cast: Any) -> Pilot:
        players = cast[self.agent], self.lineup.map(cast.__getitem__)
        games = MatchGames(shortened(self.options), self.seed, self.streams, *players)
        return play_pilot(games, games.seats)


@dataclass(frozen=True)
class Played:
    """A batch of deals. The arrays are by agent first, and by deal last."""

    seats: Array
    won: Array
    luck: Array  # by agent, baseline and deal
    rounds: Array
    truncated: Array

    def figures(self, own_share: float) -> list[tuple[Array, Array]]:
        """The adjusted and the plain results of each agent and then, for two, their difference."""
        own, other = np.diagonal(self.luck).T, np.diagonal(self.luck[:, ::-1]).T
        results = self.won - (other + own_share * (own - other))
        pairs = list(zip(results, self.won, strict=True))
        return pairs + [(a[0] - b[0], a[1] - b[1]) for a, b in pairwise(pairs)]


@dataclass(frozen=True)
class TrialTask:
    options: Options
    seed: int
    streams: range
    agents: Sequence[Any]
    lineup: Lineup[Any]
    baselines: Sequence[Baseline]

    def __call__(self, cast: Any) -> Played:
        lineup, parts = self.lineup.map(cast.__getitem__), []
        for agent in self.agents:
            games = MatchGames(self.options, self.seed, self.streams, cast[agent], lineup)
            draws = [luck_of_the_draw(baseline, games, lineup) for baseline in self.baselines]
            meters = [Meter(baseline, games, games.seats) for baseline in self.baselines]
            winners = games.play()
            luck = [draw + meter.luck() for draw, meter in zip(draws, meters, strict=True)]
            rounds = games.arena.tables["round"]
            parts.append((1.0 * (winners == games.seats), luck, rounds, winners == NO_WINNER))
        return Played(games.seats, *map(np.array, zip(*parts, strict=True)))


@dataclass(frozen=True)
class Adjustment:
    """All that is fixed before the scored games.

    Attributes:
        own_share: Of two agents, each has its luck measured by a mix of both baselines, with this
            share for its own. Like agents do best with even shares, so that the errors cancel.
        spare: The moments of each figure over the spare games.
    """

    baselines: Sequence[Baseline]
    own_share: float
    spare: Sequence[Moments]


@dataclass(frozen=True)
class Scores:
    """The scored games of a trial. Its figures are those of `Played.figures`."""

    figures: Sequence[Moments]
    spare: Sequence[Moments]
    wins: Array  # by seat and set of winners: the first agent is the highest bit
    rounds: int
    truncated: int

    def overall(self, figure: int, lowest: float = 0.0) -> Estimate:
        scored, spread = self.figures[figure], self.figures[figure] + self.spare[figure]
        return estimate(scored.means.mean(), spread.variances.mean(), scored.games, lowest)

    def by_seat(self, figure: int) -> list[Estimate]:
        scored, spread = self.figures[figure], self.figures[figure] + self.spare[figure]
        games = scored.games / len(scored.means)
        return [estimate(*pair, games) for pair in zip(scored.means, spread.variances, strict=True)]


@dataclass(frozen=True)
class Trial:
    runner: Runner
    options: Options
    seed: int
    agents: Sequence[Any]  # keys of the runner's cast, as are the members of the line-up
    lineup: Lineup[Any]
    first_stream: int = 0

    def fit(self, agent: Any, games: int) -> Baseline:
        """Play a pilot of so many games, or of fewer if they are very long."""
        parts = batches(games, self.first_stream + PILOT_STREAMS, pilot_batch(self.options))
        tasks = (PilotTask(self.options, self.seed, part, agent, self.lineup) for part in parts)
        pilot = merged(part for _, part in self.runner.map(tasks))
        return fit_baseline(self.options, pilot, len(self.lineup.members) + 1)

    def prepare(self, games: int) -> Adjustment:
        """Fit the baselines for a trial of about so many games."""
        pilot = min(max(games, SMALL_PILOT), FULL_PILOT)
        baselines = [self.fit(agent, pilot) for agent in self.agents]
        spare = list(self.spare(SPARE_GAMES, baselines, SPARE_GAMES // 2))
        even, own = (np.concatenate([p.figures(share)[-1][0] for p in spare]) for share in (0.5, 1))
        spread = np.cov(even, own - even)
        step = np.clip(-spread[0, 1] / spread[1, 1], 0, 1) if spread[1, 1] > 0 else 1.0
        share = 0.5 + float(step) / 2
        return Adjustment(baselines, share, self._moments(spare, share))

    def with_more_spare(self, adjustment: Adjustment, games: int) -> Adjustment:
        played = self.spare(games, adjustment.baselines)
        return replace(adjustment, spare=self._moments(played, adjustment.own_share))

    def spare(self, games: int, baselines: Sequence[Baseline] = (), *size: int) -> Iterator[Played]:
        games = check_games(games, self.options.players)
        return self._play(batches(games, self.first_stream + SPARE_STREAMS, *size), baselines)

    def score(self, games: int, adjustment: Adjustment, report: Report = lambda *_: None) -> Scores:
        """`games` must be a multiple of the table size."""
        wins = np.zeros((self.options.players, 2 ** len(self.agents)), np.int64)
        totals = np.zeros(2, np.int64)

        def counted() -> Iterator[Played]:
            for played in self._play(batches(games, self.first_stream), adjustment.baselines):
                winners = 2 ** np.arange(len(self.agents))[::-1] @ played.won.astype(np.int64)
                np.add.at(wins, (played.seats, winners), 1)
                totals[:] += played.rounds[0].sum(dtype=np.int64), played.truncated[0].sum()
                report(int(wins.sum()), "")
                yield played

        figures = self._moments(counted(), adjustment.own_share)
        return Scores(figures, adjustment.spare, wins, *totals.tolist())

    def _play(self, parts: Iterator[range], baselines: Sequence[Baseline]) -> Iterator[Played]:
        match = self.agents, self.lineup, baselines
        tasks = (TrialTask(self.options, self.seed, part, *match) for part in parts)
        return (played for _, played in self.runner.map(tasks))

    def _moments(self, batches: Iterable[Played], own_share: float) -> list[Moments]:
        totals: list[Moments] = []
        for played in batches:
            at = played.seats, self.options.players
            parts = [Moments.of(*figure, *at) for figure in played.figures(own_share)]
            totals = list(map(Moments.__add__, totals, parts)) if totals else parts
        return totals
