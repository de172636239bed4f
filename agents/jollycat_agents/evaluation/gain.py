"""The sampled gain of a memoryless agent, at any table size.

To first order, the gain is the sum of the regrets of the agent's decisions in a game, given that it
goes on playing as it does. Better play in one round also makes later rounds count for more, so that
sum is taken as the slope of a straight line in the log-odds of winning.
"""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from jollycat_agents.arena.games import MatchGames
from jollycat_agents.arena.lineup import Lineup
from jollycat_agents.evaluation.intervals import Z95, Interval
from jollycat_agents.luck.baseline import Baseline, fit_baseline
from jollycat_agents.luck.meter import Meter
from jollycat_agents.luck.pilot import (
    merged,
    pilot_batch,
    play_pilot,
    shortened,
)
from jollycat_agents.luck.rounds import RoundWatcher
from jollycat_agents.policies.agent import Player, refuse_looking_back
from jollycat_agents.solver.sampling.decisions import Decisions, Picker, joined
from jollycat_agents.solver.sampling.leads import Lookahead
from jollycat_agents.solver.sampling.regret import Regrets, regrets
from jollycat_agents.workers.runner import Runner
from jollycat_env.arrays import Array
from jollycat_env.errors import UsageError
from jollycat_env.options import Options

PILOT_GAMES = 4000  # for each of the two baselines
TRUSTED = 0.05  # a larger gain is underestimated
_TRUSTED_SHIFT = 0.5  # and so is one that moves the log-odds of winning further than this
FEWEST_GAMES, _GAMES_AT_ONCE = 1000, 500
# Counted from the first stream, so that no game that is scored has served for anything else.
_PILOT_STREAMS, TRIAL_STREAMS = 2**58, 2**57


@dataclass(frozen=True)
class SampledGain:
    """What a best response would win beyond the agent's own `win_rate`.

    Attributes:
        first_order: The plain sum of the regrets, of which `gain` is a multiple.
        noise: The part of the interval's half-width that more games would shrink.
        too_low: Whether the agent is so weak that the true gain is likely to be higher.
    """

    gain: float
    ci95: Interval
    win_rate: float
    games: int
    too_low: bool
    first_order: float
    noise: float


@dataclass(frozen=True)
class Sampler:
    """An agent beside a line-up. Both are given as keys of a cast."""

    options: Options
    seed: int
    agent: Any
    lineup: Lineup[Any]
    first_stream: int = 0
    baselines: tuple[Baseline, ...] = ()

    @property
    def copies(self) -> bool:
        return self.lineup.members == (self.agent,)

    def games(self, cast: Any, streams: range) -> MatchGames:
        agent, lineup = cast[self.agent], self.lineup.map(cast.__getitem__)
        require_no_memory([agent, *lineup.members])
        own = range(self.first_stream + streams.start, self.first_stream + streams.stop)
        return MatchGames(self.options, self.seed, own, agent, lineup)

    def lookahead(self, cast: Any) -> Lookahead:
        others = [cast[key] for key in self.lineup.members]
        return Lookahead(self.options.rules, others, [each.prospects for each in self.baselines])

    def fitted(self, runner: Runner, games: int = PILOT_GAMES) -> "Sampler":
        """With two baselines, each fitted to so many games of its own."""
        if self.lineup.weights is not None:
            raise UsageError("a sampled gain takes one agent or --seats, not a pool")
        bare, starts = replace(self, baselines=()), (_PILOT_STREAMS, _PILOT_STREAMS + games)
        tasks = (_FitTask(bare, range(start, start + games)) for start in starts)
        return replace(self, baselines=tuple(baseline for _, baseline in runner.map(tasks)))


def seconds_for_a_game(options: Options) -> float:
    """On one core, with agents as fast as the built-in ones."""
    return 3e-5 * options.players**3 * math.sqrt(options.rules.tokens / 5)


def usual_games(options: Options) -> int:
    return min(max(int(round(16 / seconds_for_a_game(options), -3)), FEWEST_GAMES), 8000)


def require_no_memory(agents: Iterable[Player]) -> None:
    refuse_looking_back(agents, "a sampled gain", "use `exploit --method learned`")


def sample_gain(
    runner: Runner,
    options: Options,
    seed: int,
    agent: Any,
    lineup: Lineup[Any],
    games: int,
    first_stream: int = 0,
    pilot_games: int = PILOT_GAMES,
) -> SampledGain:
    """The gain from the decisions of so many games. For copies, `lineup` is `Lineup((agent,))`.

    It plays streams from `first_stream` to less than 2^59 beyond it.
    """
    sampler = Sampler(options, seed, agent, lineup, first_stream).fitted(runner, pilot_games)
    return measure(runner, sampler, range(games))


def measure(
    runner: Runner,
    sampler: Sampler,
    streams: range,
    report: Callable[[int, str], None] = lambda done, note: None,
) -> SampledGain:
    return summarise(tally_of(runner, sampler, streams, report), len(streams))


def tally_of(
    runner: Runner, sampler: Sampler, streams: range, report: Callable[[int, str], None]
) -> Array:
    total = np.zeros((2, 3))
    for task, tally in runner.map(_GainTask(sampler, part) for part in parts(streams)):
        total += tally
        report(task.streams.stop - streams.start, "")
    return total


def parts(streams: range) -> Iterator[range]:
    for start in range(0, len(streams), _GAMES_AT_ONCE):
        yield streams[start : start + _GAMES_AT_ONCE]


def weigh_games(sampler: Sampler, cast: Any, streams: range) -> tuple[Array, Decisions, Regrets]:
    """Play these games, and weigh a sample of their decisions.

    The tally has the sum and the sum of squares of each game's low regret, high regret and result.
    """
    games, baseline = sampler.games(cast, streams), sampler.baselines[0]
    picker = Picker(baseline, games, sampler.copies)
    picked: list[Decisions] = []
    watcher = RoundWatcher(games.arena, lambda rounds: picked.append(picker.by_stake(rounds)))
    meter = None if sampler.copies else Meter(baseline, games, games.seats)
    winners = games.play()
    watcher.flush()
    results = (
        (winners == games.seats) - meter.luck()
        if meter
        else (winners >= 0) / sampler.options.players
    )
    decisions = joined(picked)
    found = regrets(sampler.lookahead(cast), decisions)
    costs = found.costs.sum(1).T * decisions.weights
    by_game = np.array([*(np.bincount(decisions.games, x, len(streams)) for x in costs), results])
    return np.array([by_game.sum(1), (by_game**2).sum(1)]), decisions, found


def bracket(tally: Array, games: int) -> tuple[float, float, float]:
    """The midpoint of the low and the high estimate, and the ends of an interval around both."""
    means = tally[0, :2] / games
    errors = Z95 * np.sqrt(np.maximum(tally[1, :2] / games - means**2, 0) / max(games - 1, 1))
    ends = np.maximum([means.mean(), min(means - errors), max(means + errors)], 0).tolist()
    return ends[0], ends[1], ends[2]


def summarise(tally: Array, games: int) -> SampledGain:
    rate = min(max(float(tally[0, 2]) / games, 0.0), 1.0)
    first_order = bracket(tally, games)
    gain, low, high = (_compounded(slope, rate) for slope in first_order)
    gap = abs(float(tally[0, 1] - tally[0, 0])) / games * gain / max(first_order[0], 1e-300)
    too_low = high > TRUSTED or first_order[0] > _TRUSTED_SHIFT * rate * (1 - rate)
    noise = max(high - low - gap, 0) / 2
    return SampledGain(gain, (low, high), rate, games, too_low, first_order[0], noise)


def _compounded(slope: float, rate: float) -> float:
    """Beyond the trusted range the correction stops growing, so that the figure errs low."""
    spread = rate * (1 - rate)
    if spread == 0:
        return min(slope, 1 - rate)
    shift = min(min(slope, TRUSTED) / spread, _TRUSTED_SHIFT)
    curved = rate / (rate + (1 - rate) * math.exp(-shift)) - rate
    return min(max(slope - shift * spread + curved, 0.0), 1 - rate)


@dataclass(frozen=True)
class _FitTask:
    sampler: Sampler
    streams: range

    def __call__(self, cast: Any) -> Baseline:
        options, size = self.sampler.options, pilot_batch(self.sampler.options)
        sampler = replace(self.sampler, options=shortened(options))
        starts = range(0, len(self.streams), size)
        batches = (sampler.games(cast, self.streams[start : start + size]) for start in starts)
        pilots = (play_pilot(games, games.seats) for games in batches)
        return fit_baseline(sampler.options, merged(pilots), len(sampler.lineup.members) + 1)


@dataclass(frozen=True)
class _GainTask:
    sampler: Sampler
    streams: range

    def __call__(self, cast: Any) -> Array:
        return weigh_games(self.sampler, cast, self.streams)[0]
