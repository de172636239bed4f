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
from functools import partial

import numpy as np

from jollycat_agents.arena import streams
from jollycat_agents.arena.games import MatchGames
from jollycat_agents.grading import costs, intervals
from jollycat_agents.grading.intervals import Interval
from jollycat_agents.grading.match import Match, batches
from jollycat_agents.grading.pilot import fit_match
from jollycat_agents.luck.baseline import Baseline
from jollycat_agents.luck.meter import Meter
from jollycat_agents.luck.pilot import shortened
from jollycat_agents.luck.rounds import RoundWatcher
from jollycat_agents.policies.agent import Player, refuse_looking_back
from jollycat_agents.progress import Report
from jollycat_agents.solver.sampling.decisions import Decisions, Picker, joined
from jollycat_agents.solver.sampling.leads import Lookahead
from jollycat_agents.solver.sampling.regret import Regrets, regrets
from jollycat_agents.solver.sampling.response_games import play_response
from jollycat_agents.workers.runner import Players, Runner
from jollycat_env.arrays import Array
from jollycat_env.options import Options

PILOT_GAMES = 4000  # for each of the two baselines
FEWEST_GAMES, _GAMES_AT_ONCE = 1000, 250
_PROBE_GAMES, _FINE = 500, 3e-4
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
        margin: Half the width of the interval, or a lower bound's own sampling error.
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
    """A match of one agent, with two baselines that were each fitted to games of their own.

    Attributes:
        responding: Whether decisions come from the response's games, and not the agent's own.
    """

    match: Match
    baselines: tuple[Baseline, ...]
    responding: bool = False

    @property
    def copies(self) -> bool:
        return self.match.lineup.members == self.match.agents

    @property
    def dearness(self) -> float:
        """What one of its games costs, as a multiple of one of the agent's own."""
        return max(self.match.options.players / 3, 1) if self.responding else 1

    def seat(self, players: Players, numbers: range) -> MatchGames:
        return self.match.seat(players, self.match.agents[0], numbers)

    def lookahead(self, players: Players) -> Lookahead:
        others = [players[key] for key in self.match.lineup.members]
        values = [each.value_function for each in self.baselines]
        return Lookahead(self.match.options.rules, others, values)

    def suited_to(self, rough: SampledGain, half_width: float | None = None) -> "Sampler":
        """Responding, if the agent's own games are too unlike a response's for this precision."""
        wanted = half_width or usual_half_width(rough.regret)
        error = rough.regret * _OTHER_DECISIONS * _shift(rough.regret, rough.win_rate)
        return replace(self, responding=error > wanted / 3)


def usual_half_width(gain: float) -> float:
    return max(0.0002, gain / 10)


def pilot_games_for(half_width: float | None) -> int:
    """A narrow interval needs better baselines, whose error widens it."""
    return PILOT_GAMES * (4 if half_width and half_width < _FINE else 1)


def usual_games(options: Options) -> int:
    return min(max(int(round(8 / costs.of_sampled_gain(options, 1), -3)), FEWEST_GAMES), 8000)


def require_no_memory(agents: Iterable[Player]) -> None:
    refuse_looking_back(
        agents, "a sampled gain", "`exploit` with no --method learns a response to it"
    )


def cuts_games_short(match: Match, players: Players) -> bool:
    """Whether the limit on rounds matters, which leaves no fair share to gain on.

    Long games thin out geometrically, so next to none is twice as long as a probe's longest.
    """
    numbers = range(streams.ROUGH_GAIN, streams.ROUGH_GAIN + _PROBE_GAMES)
    probe = match.seat(players, match.agents[0], numbers)
    probe.play()
    return bool(2 * probe.arena.tables["round"].max() - 1 > match.options.max_rounds)


def sample_gain(
    runner: Runner[Players], match: Match, games: int, pilot_games: int = PILOT_GAMES
) -> SampledGain:
    """The gain from so many of the agent's games, or from as many of a response's as cost the same.

    Among copies, the match's line-up holds just the agent's own key.
    """
    sampler = fit_sampler(runner, match, pilot_games)
    sampler = sampler.suited_to(rough_gain(runner, sampler, games))
    return _measure(runner, sampler, range(math.ceil(games / sampler.dearness)))


def fit_sampler(runner: Runner[Players], match: Match, games: int = PILOT_GAMES) -> Sampler:
    pilots = batches(2 * games, streams.GAIN_PILOT, games)
    return Sampler(match, tuple(runner.map(partial(_fit, match, numbers) for numbers in pilots)))


def _fit(match: Match, numbers: range, players: Players) -> Baseline:
    require_no_memory(players[key] for key in (*match.agents, *match.lineup.members))
    short = replace(match, options=shortened(match.options))
    return fit_match(Runner(players), short, match.agents[0], numbers)


def rough_gain(runner: Runner[Players], sampler: Sampler, planned: int) -> SampledGain:
    """From about a tenth as many games as are planned, which are never scored."""
    games = min(max(planned // 10, 50), _GAMES_AT_ONCE)
    return _measure(runner, sampler, range(streams.ROUGH_GAIN, streams.ROUGH_GAIN + games))


def _measure(runner: Runner[Players], sampler: Sampler, numbers: range) -> SampledGain:
    return summarise(tally_of(runner, sampler, numbers), len(numbers), sampler.responding)


def tally_of(
    runner: Runner[Players], sampler: Sampler, numbers: range, report: Report = lambda *_: None
) -> Array:
    total, tallies = (
        np.zeros((3, 3)),
        runner.map(partial(_tally, sampler, x) for x in parts(numbers)),
    )
    for part, tally in zip(parts(numbers), tallies, strict=True):
        total += tally
        report(part.stop - numbers.start, "")
    return total


def parts(numbers: range) -> Iterator[range]:
    return batches(len(numbers), numbers.start, _GAMES_AT_ONCE)


def _tally(sampler: Sampler, numbers: range, players: Players) -> Array:
    return weigh_games(sampler, players, numbers)[0]


def weigh_games(
    sampler: Sampler, players: Players, numbers: range
) -> tuple[Array, Decisions, Regrets]:
    """Play these games, and weigh their decisions.

    The tally has the `powers` of each game's low regret, its high regret and the agent's result.
    """
    games, baseline = sampler.seat(players, numbers), sampler.baselines[0]
    picker, lookahead = Picker(baseline, games, sampler.copies), sampler.lookahead(players)
    picked: list[Decisions] = []
    watcher = RoundWatcher(games.arena, lambda rounds: picked.append(picker.by_stake(rounds)))
    meter = None if sampler.copies else Meter(baseline, games, games.seats)
    winners = games.play()
    watcher.flush()
    results = (
        (winners == games.seats) - meter.luck()
        if meter
        else (winners >= 0) / sampler.match.options.players
    )
    if sampler.responding:
        again = sampler.seat(players, numbers)
        decisions, found = play_response(again, players[sampler.match.agents[0]], picker, lookahead)
    else:
        decisions = joined(picked)
        found = regrets(lookahead, decisions)
    lost = found.costs.sum(1).T * decisions.weights
    by_game = np.array([*(np.bincount(decisions.games, x, len(numbers)) for x in lost), results])
    return powers(by_game.T), decisions, found


def powers(by_game: Array) -> Array:
    """The sums over games of these figures, of their squares and of their cubes."""
    return np.array([(by_game**power).sum(0) for power in (1, 2, 3)])


def bracket(tally: Array, games: int) -> tuple[float, float, float]:
    """The midpoint of the low and the high estimate, and the ends of an interval around both."""
    lows, highs = intervals.skewed(tally[:, :2], games, _UNSEEN_COST)
    ends = (tally[0, :2] / games).mean(), min(lows), max(highs)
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
        return SampledGain(low, (low, 1 - rate), rate, games, True, regret, noise, noise)
    gain = min(regret, high)
    return SampledGain(gain, (low, high), rate, games, False, regret, (high - low) / 2, noise)


def _shift(gain: float, rate: float) -> float:
    """How far this gain moves the log-odds of winning, to first order."""
    return (gain + 1e-12) / max(rate * (1 - rate), 1e-12)
