"""Choosing how to measure a gain, and with how many games. Costs come from sizes, not a clock."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import TypeAlias

import numpy as np

from jollycat_agents.arena.games import MatchGames
from jollycat_agents.arena.hidden_state import Suspect
from jollycat_agents.arena.lineup import Lineup
from jollycat_agents.arena.pool import Pool
from jollycat_agents.grading import gain
from jollycat_agents.grading.gain import SampledGain, Sampler
from jollycat_agents.grading.matches import check_games
from jollycat_agents.grading.planning import check_precision, refuse_if_too_long
from jollycat_agents.grading.roster import Roster
from jollycat_agents.grading.running import checked_runner
from jollycat_agents.policies.agent import Agent
from jollycat_agents.policies.loading.specs import built_in_pool
from jollycat_agents.progress import Report, progress_bar
from jollycat_agents.solver.size import size_of
from jollycat_agents.workers.runner import Runner, check_workers
from jollycat_env.arrays import Array
from jollycat_env.errors import UsageError
from jollycat_env.options import Options, check_seed

EXACT, SAMPLED, LEARNED = "exact", "sampled", "learned"
QUICK = 10.0  # seconds: no sample is cheaper than an exact gain that takes less
_FOR_A_SET = 4e-6  # seconds
_FINE = 3e-4  # a narrower interval needs better baselines, whose error widens it
_FEWEST_RESPONDING, _FEWEST_FOR_A_BOUND = 500, 150  # games: the weaker, the more mistakes in each
_PROBE_GAMES = 500

# Plays these games, and gives their tally. Games from the first one on begin a new sample.
Weigh: TypeAlias = Callable[[Runner, Sampler, range, Report], Array]


@dataclass(frozen=True)
class Sampling:
    """How to sample: so many `games`, to this `half_width`, or with neither to the usual one."""

    games: int | None
    half_width: float | None
    seed: int
    workers: int
    scheduler: str | None
    show: bool


def check_sampling(
    options: Options,
    games: int | None,
    precision: float | None,
    seed: int,
    workers: int,
    scheduler: str | None,
    show: bool,
) -> Sampling:
    half_width = check_precision(precision, games)
    check_workers(workers, scheduler)
    games = None if games is None else check_games(games, options.players)
    return Sampling(games, half_width, check_seed(seed), workers, scheduler, show)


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


def refuse_cut_games(options: Options, seed: int, agent: Agent, others: Lineup[Agent]) -> None:
    """Long games thin out geometrically, so next to none is twice as long as a probe's longest."""
    streams = range(gain.TRIAL_STREAMS, gain.TRIAL_STREAMS + _PROBE_GAMES)
    probe = MatchGames(options, seed, streams, agent, others)
    probe.play()
    longest = int(probe.arena.tables["round"].max())
    if 2 * longest - 1 > options.max_rounds:
        raise cut_short(options)


def exact_seconds(options: Options) -> float:
    """What an exact gain would take: for ever, where the game is too large."""
    size = size_of(options.rules, options.players)
    return size.information_sets * _FOR_A_SET if size.feasible else math.inf


@contextmanager
def open_sampler(
    roster: Roster, suspects: Sequence[Suspect], lineup: Lineup[int], sampling: Sampling
) -> Iterator[tuple[Runner, Sampler]]:
    """For the roster's last agent."""
    options, seed, agent = roster.options, sampling.seed, len(roster.agents) - 1
    gain.require_no_memory(roster.agents)
    refuse_cut_games(options, seed, roster.agents[agent], lineup.map(roster.agents.__getitem__))
    where = sampling.workers, sampling.scheduler
    with checked_runner(roster, suspects, *where) as (runner, keys):
        yield runner, Sampler(options, seed, keys[agent], lineup.map(keys.__getitem__))


def sample(
    runner: Runner, sampler: Sampler, sampling: Sampling, exact: float, weigh: Weigh = gain.tally_of
) -> tuple[Sampler, SampledGain] | None:
    """The gain, and the sampler that was fitted for it. `None` if the `exact` seconds are fewer."""
    sampler = sampler.fitted(runner)
    trial = sampler.trial(runner, gain.trial_games(sampling.games or gain.FEWEST_GAMES))
    wanted = sampling.half_width or gain.usual_half_width(trial.regret)
    if not sampling.games and wanted < _FINE:
        sampler = sampler.fitted(runner, 4 * gain.PILOT_GAMES)
    sampler = sampler.suited_to(trial, sampling.half_width)
    fewest = _FEWEST_RESPONDING if sampler.responding else gain.FEWEST_GAMES
    fewest = _FEWEST_FOR_A_BOUND if trial.too_low else fewest
    done, games, tally = 0, sampling.games or fewest, np.zeros((3, 3))
    while True:
        with progress_bar("Sampling", games - done, "games", show=sampling.show) as report:
            tally += weigh(runner, sampler, range(done, games), report)
        found, done = gain.summarise(tally, games, sampler.responding), games
        wanted = sampling.half_width or gain.usual_half_width(found.gain)
        if sampling.games or found.margin <= wanted:
            return sampler, found
        if not sampler.responding and sampler.suited_to(found, sampling.half_width).responding:
            sampler = replace(sampler, responding=True)  # the trial missed some costly mistakes
            done, games, tally = 0, _FEWEST_RESPONDING, np.zeros((3, 3))
            continue
        needed = _games_for(wanted, found)
        seconds = (needed - done) * gain.seconds_for_a_game(sampler.options) * sampler.dearness
        if exact < seconds or (exact < math.inf and _out_of_reach(wanted, found)):
            return None
        work = f"about {int(float(f'{needed:.2g}')):,} games"
        refuse_if_too_long(wanted, work, seconds, runner.width)
        if _out_of_reach(wanted, found):
            least = max(found.margin - found.noise, gain.MODEL_ERROR * found.regret)
            raise UsageError(
                f"no number of games samples this gain to {100 * wanted:g} points, since the "
                f"method has an error of its own: ask for --precision {300 * least:.1g}"
            )
        games = min(needed, 8 * done)


def _games_for(wanted: float, found: SampledGain) -> int:
    """With some to spare, so that a lucky run of games is seldom what ends the sampling."""
    room = max(wanted - (found.margin - found.noise), wanted / 4)
    return math.ceil(1.25 * found.games * max(found.noise / room, 1) ** 2)


def _out_of_reach(wanted: float, found: SampledGain) -> bool:
    return gain.MODEL_ERROR * found.ci95[0] > 0.75 * wanted or found.noise < wanted / 8
