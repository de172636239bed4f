"""A trial: one agent, or two on the same deals, beside a line-up.

To take the luck out, it has three sets of games. The pilot fits a baseline for each agent. The
spare games show how much spread is left. Only the third set is scored. A plain trial has no
baseline, and plays just that set.

An agent that is to play only the scored games leaves the pilot to a stand-in, and has no spare
games. Any baseline that is fixed beforehand is free of bias, but a stand-in's may fit badly. So the
luck is scaled by its slope against the results, which for each game is fitted on the others.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

import numpy as np

from jollycat_agents.arena.games import NO_WINNER, MatchGames
from jollycat_agents.arena.lineup import Lineup
from jollycat_agents.arena.recorder import Recorder, Replay
from jollycat_agents.grading.matches import batches, check_games
from jollycat_agents.grading.moments import Estimate, Moments, estimate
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
from jollycat_env.errors import UsageError
from jollycat_env.options import Options

PILOT_STREAMS, SPARE_STREAMS = 2**60, 2**60 + 2**59  # past a trial's first stream
SMALL_PILOT, FULL_PILOT, SPARE_GAMES = 2000, 12_000, 4000
_PRIOR = 0.5  # the slope is held to 1 as firmly as by games whose squared luck adds up to this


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
class Adjustment:
    """All that is fixed before the scored games. The default leaves the luck in.

    Attributes:
        own_share: Of two agents, each has its luck measured by a mix of both baselines, with this
            share for its own. Like agents do best with even shares, so that the errors cancel.
        spare: The moments of each figure over the spare games.
        by_stand_in: Whether there is one baseline for all, from a stand-in's pilot.
    """

    baselines: Sequence[Baseline] = ()
    own_share: float = 1.0
    spare: Sequence[Moments] = ()
    by_stand_in: bool = False


@dataclass(frozen=True)
class Played:
    """A batch of deals. The arrays are by agent first, and by deal last."""

    seats: Array
    won: Array
    luck: Array  # by agent, baseline and deal
    rounds: Array
    truncated: Array
    replays: Sequence[Replay] = ()

    def figures(self, adjustment: Adjustment) -> list[tuple[Array, Array]]:
        """The adjusted and the plain results of each agent and then, for two, their difference."""
        pairs = list(zip(self.won - self._correction(adjustment), self.won, strict=True))
        return pairs + [(a[0] - b[0], a[1] - b[1]) for a, b in pairwise(pairs)]

    def _correction(self, adjustment: Adjustment) -> Array:
        if not adjustment.baselines:
            return np.zeros_like(self.won)
        if adjustment.by_stand_in:
            return np.asarray(self.luck[:, 0] * _slopes(self.won, self.luck[:, 0]))
        own, other = np.diagonal(self.luck).T, np.diagonal(self.luck[:, ::-1]).T
        return np.asarray(other + adjustment.own_share * (own - other))


def _slopes(won: Array, luck: Array) -> Array:
    """For each game, the least-squares slope of the other games' results on their luck."""

    def of_the_others(values: Array) -> Array:
        return np.asarray(values.sum(-1, keepdims=True) - values)

    others, total = max(won.shape[-1] - 1, 1), of_the_others(luck)
    together = of_the_others(won * luck) - of_the_others(won) * total / others
    spread = of_the_others(luck**2) - total**2 / others
    return np.asarray((together + _PRIOR) / (spread + _PRIOR))


@dataclass(frozen=True)
class TrialTask:
    options: Options
    seed: int
    streams: range
    agents: Sequence[Any]
    lineup: Lineup[Any]
    baselines: Sequence[Baseline]
    one_at_a_time: bool = False
    recorded: int = 0  # so many of its first games are kept as replays

    def __call__(self, cast: Any) -> Played:
        lineup, parts, replays = self.lineup.map(cast.__getitem__), [], []
        for agent in self.agents:
            games = MatchGames(self.options, self.seed, self.streams, cast[agent], lineup)
            draws = [luck_of_the_draw(baseline, games, lineup) for baseline in self.baselines]
            meters = [Meter(baseline, games, games.seats) for baseline in self.baselines]
            recorder = Recorder(games.arena, self.recorded) if self.recorded else None
            winners = games.play(one_at_a_time=self.one_at_a_time)
            luck = [draw + meter.luck() for draw, meter in zip(draws, meters, strict=True)]
            rounds = games.arena.tables["round"]
            parts.append((1.0 * (winners == games.seats), luck, rounds, winners == NO_WINNER))
            replays += list(map(recorder.replay, range(self.recorded))) if recorder else []
        won, lucks, lengths, truncated = map(np.array, zip(*parts, strict=True))
        return Played(games.seats, won, lucks, lengths, truncated, replays)


@dataclass(frozen=True)
class Scores:
    """The scored games of a trial. Its figures are those of `Played.figures`."""

    adjustment: Adjustment
    figures: Sequence[Moments]
    wins: Array  # by seat and set of winners: the first agent is the highest bit
    rounds: int
    truncated: int  # of either agent's games
    replays: Sequence[Replay]

    def overall(self, figure: int, lowest: float = 0.0) -> Estimate:
        scored = self.figures[figure]
        return estimate(scored.means.mean(), self._variances(figure).mean(), scored.games, lowest)

    def by_seat(self, figure: int) -> list[Estimate]:
        scored, variances = self.figures[figure], self._variances(figure)
        games = scored.games / len(scored.means)
        return [estimate(*pair, games) for pair in zip(scored.means, variances, strict=True)]

    def _variances(self, figure: int) -> Array:
        scored, spare = self.figures[figure], self.adjustment.spare
        if spare:
            return (scored + spare[figure]).variances
        return np.full(len(self.wins), scored.variance_of_a_few)


@dataclass(frozen=True)
class Trial:
    """Attributes:
    agents: Keys of the runner's cast, as are the members of the line-up.
    one_at_a_time: Whether each game ends before the next begins, for agents with hidden state.
    whole_games: Whether to refuse a game that reaches the limit on the rounds.
    """

    runner: Runner
    options: Options
    seed: int
    agents: Sequence[Any]
    lineup: Lineup[Any]
    first_stream: int = 0
    one_at_a_time: bool = False
    whole_games: bool = False

    def fit(self, agent: Any, games: int) -> Baseline:
        """Play a pilot of so many games, or of fewer if they are very long."""
        parts = batches(games, self.first_stream + PILOT_STREAMS, pilot_batch(self.options))
        tasks = (PilotTask(self.options, self.seed, part, agent, self.lineup) for part in parts)
        pilot = merged(part for _, part in self.runner.map(tasks))
        return fit_baseline(self.options, pilot, len(self.lineup.members) + 1)

    def prepare(self, games: int) -> Adjustment:
        """Fit the agents' own baselines, for a trial of about so many games."""
        pilot = min(max(games, SMALL_PILOT), FULL_PILOT)
        fitted = Adjustment([self.fit(agent, pilot) for agent in self.agents])
        spare = list(self.spare(SPARE_GAMES, fitted.baselines, SPARE_GAMES // 2))
        even, own = (
            np.concatenate(
                [part.figures(replace(fitted, own_share=share))[-1][0] for part in spare]
            )
            for share in (0.5, 1)
        )
        spread = np.cov(even, own - even)
        step = np.clip(-spread[0, 1] / spread[1, 1], 0, 1) if spread[1, 1] > 0 else 1.0
        fitted = replace(fitted, own_share=0.5 + float(step) / 2)
        return replace(fitted, spare=self._moments(spare, fitted))

    def with_more_spare(self, adjustment: Adjustment, games: int) -> Adjustment:
        played = self.spare(games, adjustment.baselines)
        return replace(adjustment, spare=self._moments(played, adjustment))

    def spare(self, games: int, baselines: Sequence[Baseline] = (), *size: int) -> Iterator[Played]:
        games = check_games(games, self.options.players)
        return self._play(batches(games, self.first_stream + SPARE_STREAMS, *size), baselines)

    def score(
        self,
        games: int,
        adjustment: Adjustment,
        report: Report = lambda *_: None,
        recorded: int = 0,
    ) -> Scores:
        """`games` must be a multiple of the table size. The first `recorded` become replays."""
        wins = np.zeros((self.options.players, 2 ** len(self.agents)), np.int64)
        totals, replays = np.zeros(2, np.int64), list[Replay]()

        def counted() -> Iterator[Played]:
            parts = batches(games, self.first_stream)
            for played in self._play(parts, adjustment.baselines, self.first_stream + recorded):
                winners = 2 ** np.arange(len(self.agents))[::-1] @ played.won.astype(np.int64)
                np.add.at(wins, (played.seats, winners), 1)
                totals[:] += played.rounds[0].sum(dtype=np.int64), played.truncated.sum()
                replays.extend(played.replays)
                report(int(wins.sum()), "")
                yield played

        figures = self._moments(counted(), adjustment)
        return Scores(adjustment, figures, wins, int(totals[0]), int(totals[1]), replays)

    def _play(
        self, parts: Iterator[range], baselines: Sequence[Baseline], recorded_below: int = 0
    ) -> Iterator[Played]:
        match = self.agents, self.lineup, baselines, self.one_at_a_time
        tasks = (
            TrialTask(self.options, self.seed, part, *match, _count_below(part, recorded_below))
            for part in parts
        )
        for _, played in self.runner.map(tasks):
            if self.whole_games and played.truncated.any():
                raise too_long(self.options)
            yield played

    def _moments(self, batches: Iterable[Played], adjustment: Adjustment) -> list[Moments]:
        totals: list[Moments] = []
        for played in batches:
            at = played.seats, self.options.players
            parts = [Moments.of(*figure, *at) for figure in played.figures(adjustment)]
            totals = list(map(Moments.__add__, totals, parts)) if totals else parts
        return totals


def _count_below(streams: range, stop: int) -> int:
    return len(range(streams.start, min(streams.stop, stop)))


def too_long(options: Options) -> UsageError:
    return UsageError(
        f"under these rules some games outlast {options.max_rounds:,} rounds, and a game that is "
        "cut short has no winner: say where to stop with --max-rounds"
    )
