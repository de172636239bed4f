"""The sampled gain of a memoryless agent, at any table size.

By the performance difference lemma (Kakade and Langford, 2002), a response that always takes the
better action, as judged by the agent's own chances of winning afterwards, gains

    the expected sum of the agent's regrets, over the decisions that the response meets.

That is one step of policy iteration. So it is a lower bound on the gain, and all but equal to it
unless the agent is weak. A response to a good agent meets nearly the same decisions as the agent,
whose own games are cheaper to sample, since only a few of their decisions need be weighed.
"""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from jollycat_agents.arena.games import MatchGames
from jollycat_agents.arena.lineup import Lineup
from jollycat_agents.grading.intervals import Z95, Interval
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
from jollycat_agents.progress import Report
from jollycat_agents.solver.sampling.decisions import Decisions, Picker, joined
from jollycat_agents.solver.sampling.leads import Lookahead
from jollycat_agents.solver.sampling.regret import Regrets, regrets
from jollycat_agents.solver.sampling.response_games import play_response
from jollycat_agents.workers.runner import Runner
from jollycat_env.arrays import Array
from jollycat_env.errors import UsageError
from jollycat_env.options import Options

PILOT_GAMES = 4000  # for each of the two baselines
FEWEST_GAMES, _GAMES_AT_ONCE = 1000, 250
# Counted from the first stream, so that no game that is scored has served for anything else.
_PILOT_STREAMS, TRIAL_STREAMS = 2**58, 2**57
# A gain is only a lower bound above this, or where it moves the log-odds of winning so far.
_LARGE_GAIN, _LARGE_SHIFT = 0.05, 0.6
MODEL_ERROR = 0.01  # a share of the gain, for the baselines' scale and for later steps
_OTHER_DECISIONS = 2.0  # and in the agent's own games, this share for each unit of shift
_UNSEEN_COST = 0.03  # an upper end allows for one more mistake of this cost


@dataclass(frozen=True)
class SampledGain:
    """What a best response would win beyond the agent's own `win_rate`.

    Attributes:
        too_low: Whether this is only a lower bound. Then `gain` is the lower end of `ci95`, and the
            upper end is all the games that the agent does not win.
        regret: The estimate itself, which is `gain` unless that is a lower bound.
        margin: Half the width of the interval, or how far a lower bound lies below `regret`.
        noise: The part of `margin` that more games would shrink.
    """

    gain: float
    ci95: Interval
    win_rate: float
    games: int
    too_low: bool
    regret: float
    margin: float
    noise: float


@dataclass(frozen=True)
class Sampler:
    """An agent beside a line-up. Both are given as keys of a cast.

    Attributes:
        responding: Whether decisions come from the response's games, and not the agent's own.
    """

    options: Options
    seed: int
    agent: Any
    lineup: Lineup[Any]
    first_stream: int = 0
    baselines: tuple[Baseline, ...] = ()
    responding: bool = False

    @property
    def copies(self) -> bool:
        return self.lineup.members == (self.agent,)

    @property
    def dearness(self) -> float:
        """What one of its games costs, as a multiple of one of the agent's own."""
        return max(self.options.players / 3, 1) if self.responding else 1

    def games(self, cast: Any, streams: range) -> MatchGames:
        agent, lineup = cast[self.agent], self.lineup.map(cast.__getitem__)
        require_no_memory([agent, *lineup.members])
        own = range(self.first_stream + streams.start, self.first_stream + streams.stop)
        return MatchGames(self.options, self.seed, own, agent, lineup)

    def lookahead(self, cast: Any) -> Lookahead:
        others = [cast[key] for key in self.lineup.members]
        return Lookahead(
            self.options.rules, others, [each.value_function for each in self.baselines]
        )

    def fitted(self, runner: Runner, games: int = PILOT_GAMES) -> "Sampler":
        """With two baselines, each fitted to so many games of its own."""
        if self.lineup.weights is not None:
            raise UsageError("a sampled gain takes one agent or --seats, not a pool")
        bare, starts = replace(self, baselines=()), (_PILOT_STREAMS, _PILOT_STREAMS + games)
        tasks = (_FitTask(bare, range(start, start + games)) for start in starts)
        return replace(self, baselines=tuple(baseline for _, baseline in runner.map(tasks)))

    def trial(self, runner: Runner, games: int) -> SampledGain:
        """A rough gain, from games that are never scored."""
        return measure(runner, self, range(TRIAL_STREAMS, TRIAL_STREAMS + games))

    def suited_to(self, trial: SampledGain, half_width: float | None = None) -> "Sampler":
        """Responding, if the agent's own games are too unlike a response's for this precision."""
        wanted = half_width or usual_half_width(trial.regret)
        error = trial.regret * _OTHER_DECISIONS * _shift(trial.regret, trial.win_rate)
        return replace(self, responding=error > wanted / 3)


def usual_half_width(gain: float) -> float:
    return max(0.0002, gain / 10)


def seconds_for_a_game(options: Options) -> float:
    """On one core, with agents as fast as the built-in ones."""
    return 3e-5 * options.players**3 * math.sqrt(options.rules.tokens / 5)


def usual_games(options: Options) -> int:
    return min(max(int(round(16 / seconds_for_a_game(options), -3)), FEWEST_GAMES), 8000)


def trial_games(games: int) -> int:
    return min(max(games // 10, 50), _GAMES_AT_ONCE)


def require_no_memory(agents: Iterable[Player]) -> None:
    refuse_looking_back(
        agents, "a sampled gain", "`exploit` with no --method learns a response to it"
    )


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
    """The gain from so many of the agent's games, or from as many of a response's as cost the same.

    For copies, `lineup` is `Lineup((agent,))`. It plays streams from `first_stream` to less than
    2^59 beyond it.
    """
    sampler = Sampler(options, seed, agent, lineup, first_stream).fitted(runner, pilot_games)
    trial = sampler.trial(runner, trial_games(games))
    sampler = sampler.suited_to(trial)
    return measure(runner, sampler, range(math.ceil(games / sampler.dearness)))


def measure(runner: Runner, sampler: Sampler, streams: range) -> SampledGain:
    return summarise(tally_of(runner, sampler, streams), len(streams), sampler.responding)


def tally_of(
    runner: Runner, sampler: Sampler, streams: range, report: Report = lambda done, note: None
) -> Array:
    total = np.zeros((3, 3))
    for task, tally in runner.map(_GainTask(sampler, part) for part in parts(streams)):
        total += tally
        report(task.streams.stop - streams.start, "")
    return total


def parts(streams: range) -> Iterator[range]:
    for start in range(0, len(streams), _GAMES_AT_ONCE):
        yield streams[start : start + _GAMES_AT_ONCE]


def weigh_games(sampler: Sampler, cast: Any, streams: range) -> tuple[Array, Decisions, Regrets]:
    """Play these games, and weigh their decisions.

    The tally has the `powers` of each game's low regret, its high regret and the agent's result.
    """
    games, baseline = sampler.games(cast, streams), sampler.baselines[0]
    picker, lookahead = Picker(baseline, games, sampler.copies), sampler.lookahead(cast)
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
    if sampler.responding:
        again = sampler.games(cast, streams)
        decisions, found = play_response(again, cast[sampler.agent], picker, lookahead)
    else:
        decisions = joined(picked)
        found = regrets(lookahead, decisions)
    costs = found.costs.sum(1).T * decisions.weights
    by_game = np.array([*(np.bincount(decisions.games, x, len(streams)) for x in costs), results])
    return powers(by_game.T), decisions, found


def powers(by_game: Array) -> Array:
    """The sums over games of these figures, of their squares and of their cubes."""
    return np.array([(by_game**power).sum(0) for power in (1, 2, 3)])


def bracket(tally: Array, games: int) -> tuple[float, float, float]:
    """The midpoint of the low and the high estimate, and the ends of an interval around both.

    Rare, costly mistakes skew a mean, so the upper end has the correction of Johnson (1978).
    """
    means, squares, cubes = tally[:, :2] / games
    variances = np.maximum(squares - means**2, 1e-30)
    errors = Z95 * np.sqrt(variances / max(games - 1, 1))
    skews = np.maximum(cubes - 3 * means * variances - means**3, 0) / variances
    tails = (skews * (2 * Z95**2 + 1) / 6 + _UNSEEN_COST) / games
    ends = means.mean(), min(means - errors), max(means + errors + tails)
    middle, low, high = np.maximum(ends, 0).tolist()
    return middle, low, high


def summarise(tally: Array, games: int, responding: bool) -> SampledGain:
    rate = min(max(float(tally[0, 2]) / games, 0.0), 1.0)
    regret, low, high = bracket(tally, games)
    gap = abs(float(tally[0, 1] - tally[0, 0])) / games
    noise = max(high - low - gap, 0) / 2
    share = MODEL_ERROR + (0 if responding else _OTHER_DECISIONS * _shift(regret, rate))
    low, high = min(low * max(1 - share, 0), 1 - rate), min(high * (1 + share), 1 - rate)
    if low > _LARGE_GAIN or _shift(regret, rate) > _LARGE_SHIFT:
        margin = max(regret - low, 0)
        return SampledGain(low, (low, 1 - rate), rate, games, True, regret, margin, noise)
    gain = min(regret, high)
    return SampledGain(gain, (low, high), rate, games, False, regret, (high - low) / 2, noise)


def _shift(gain: float, rate: float) -> float:
    """How far this gain moves the log-odds of winning, to first order."""
    return (gain + 1e-12) / max(rate * (1 - rate), 1e-12)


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
