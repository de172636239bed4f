"""Sampling a gain until it is as precise as was asked, unless the exact gain proves cheaper."""

import math
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import islice
from typing import TypeAlias

import numpy as np

from jollycat_agents.analysis.cost import SampleProgress, sample_progress
from jollycat_agents.arena.hidden_state import Suspect
from jollycat_agents.arena.pool import Pool
from jollycat_agents.grading import costs, gain
from jollycat_agents.grading.gain import SampledGain, Sampler
from jollycat_agents.grading.match import Match
from jollycat_agents.grading.roster import Roster
from jollycat_agents.grading.running import open_checked_runner
from jollycat_agents.grading.settings import GradingSettings
from jollycat_agents.policies.loading.specs import built_in_pool
from jollycat_agents.progress import Report
from jollycat_agents.workers.runner import Players, Runner
from jollycat_env.arrays import Array
from jollycat_env.errors import UsageError
from jollycat_env.options import Options

QUICK = 10.0  # seconds: no sample is cheaper than an exact gain that takes less
_FEWEST_RESPONDING, _FEWEST_FOR_A_BOUND = 500, 150  # games: the weaker, the more mistakes in each

# Plays these games, and gives their tally. Games from the first one on begin a new sample.
Weigh: TypeAlias = Callable[[Runner[Players], Sampler, range, Report], Array]


def refuse_a_pool(agent: object) -> None:
    if isinstance(agent, Pool) or built_in_pool(agent):
        raise UsageError(
            "a gain is measured against copies of one agent, not a pool: name one member, such as "
            "population:timid"
        )


def cut_short(options: Options) -> UsageError:
    """A game that is cut short has no winner, so the fair share would not be 1 / players."""
    return UsageError(
        f"a gain needs games that are played to their end, and a limit of {options.max_rounds:,} "
        "rounds cuts some short: use `exploit` with a higher --max-rounds"
    )


@contextmanager
def open_sampling(
    roster: Roster, match: Match, suspects: Sequence[Suspect], settings: GradingSettings
) -> Iterator[Runner[Players]]:
    gain.require_no_memory(roster.agents.values())
    if gain.cuts_games_short(match, roster.agents):
        raise cut_short(match.options)
    with open_checked_runner(roster, suspects, settings) as runner:
        yield runner


def sample(
    runner: Runner[Players],
    match: Match,
    settings: GradingSettings,
    exact: float,
    weigh: Weigh = gain.tally_of,
) -> tuple[Sampler, SampledGain] | None:
    """The gain, and the sampler that was fitted for it. `None` if the `exact` seconds are fewer."""
    with sample_progress(settings.shown) as progress:
        prepared = _prepare(runner, match, settings, exact, progress)
        if prepared is None:
            return None
        sampler, games = prepared
        done, tally = 0, np.zeros((3, 3))
        while True:
            with progress.timing(games - done):
                tally += weigh(runner, sampler, range(done, games), progress.reporter(done))
            found, done = gain.summarise(tally, games, sampler.responding), games
            wanted = settings.half_width or gain.usual_half_width(found.gain)
            if settings.games or found.margin <= wanted:
                return sampler, found
            if not sampler.responding and sampler.suited_to(found, settings.half_width).responding:
                sampler = replace(sampler, responding=True)  # the rough gain missed costly mistakes
                done, games, tally = 0, _FEWEST_RESPONDING, np.zeros((3, 3))
                progress.expect(games)
                continue
            needed = _games_for(wanted, found)
            seconds = costs.of_sampled_gain(match.options, (needed - done) * sampler.dearness)
            if exact < seconds or (exact < math.inf and _out_of_reach(wanted, found)):
                return None
            costs.refuse_if_too_long(wanted, needed, seconds, runner.width)
            if _out_of_reach(wanted, found):
                raise _too_precise(wanted, found)
            progress.expect(needed, done)
            games = min(needed, 8 * done)


def _prepare(
    runner: Runner[Players],
    match: Match,
    settings: GradingSettings,
    exact: float,
    progress: SampleProgress,
) -> tuple[Sampler, int] | None:
    """The sampler, and the games to begin with. `None` if only the exact gain will do."""
    start, pilot = time.perf_counter(), gain.pilot_games_for(settings.half_width)
    sampler = gain.fit_sampler(runner, match, pilot)
    fitting = time.perf_counter() - start
    rough, seconds_each = _rough_gain(runner, sampler, settings.games or gain.FEWEST_GAMES)
    wanted = settings.half_width or gain.usual_half_width(rough.regret)
    sampler = sampler.suited_to(rough, settings.half_width)
    fewest = _FEWEST_RESPONDING if sampler.responding else gain.FEWEST_GAMES
    games = settings.games or (_FEWEST_FOR_A_BOUND if rough.too_low else fewest)
    refit = not settings.games and gain.pilot_games_for(wanted) > pilot
    seconds_each *= sampler.dearness
    if settings.half_width and sampler.responding:  # the agent's own games say little of that
        rough, seconds_each = _rough_gain(runner, sampler, 0)
        if _own_error_exceeds(wanted, rough):
            if exact < math.inf:
                return None
            raise _too_precise(wanted, rough)
    expected = max(_games_for(wanted, rough), games) if settings.half_width else games
    if exact == math.inf:
        seconds = costs.of_sampled_gain(match.options, expected * sampler.dearness)
        costs.refuse_if_too_long(wanted, expected, seconds, runner.width)
    at_once = list(islice(gain.parts(range(expected)), runner.width))
    progress.seconds_each = seconds_each / len(at_once)
    progress.expect(expected, other_seconds=4 * fitting * refit)
    if refit:
        finer = gain.fit_sampler(runner, match, gain.pilot_games_for(wanted))
        sampler = replace(finer, responding=sampler.responding)
    return sampler, games


def _rough_gain(
    runner: Runner[Players], sampler: Sampler, planned: int
) -> tuple[SampledGain, float]:
    """With the seconds that each of its games took."""
    start = time.perf_counter()
    rough = gain.rough_gain(runner, sampler, planned)
    return rough, (time.perf_counter() - start) / rough.games


def _too_precise(wanted: float, found: SampledGain) -> UsageError:
    least = max(found.margin - found.noise, gain.MODEL_ERROR * found.regret)
    return UsageError(
        f"no number of games samples this gain to {100 * wanted:g} points, since the "
        f"method has an error of its own: ask for --precision {300 * least:.1g}"
    )


def _own_error_exceeds(wanted: float, found: SampledGain) -> bool:
    """A lower bound has allowed for that error already."""
    return not found.too_low and gain.MODEL_ERROR * found.ci95[0] > 0.75 * wanted


def _games_for(wanted: float, found: SampledGain) -> int:
    """With some to spare, so that a lucky run of games is seldom what ends the sampling."""
    room = max(wanted - (found.margin - found.noise), wanted / 4)
    return math.ceil(1.25 * found.games * max(found.noise / room, 1) ** 2)


def _out_of_reach(wanted: float, found: SampledGain) -> bool:
    return _own_error_exceeds(wanted, found) or found.noise < wanted / 8
