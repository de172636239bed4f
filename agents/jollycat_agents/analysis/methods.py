"""Choosing how to measure a gain, and with how many games. Costs come from sizes, not a clock."""

import math
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from jollycat_agents.arena.games import MatchGames
from jollycat_agents.arena.hidden_state import refuse_hidden_state
from jollycat_agents.arena.lineup import Lineup
from jollycat_agents.evaluation import gain
from jollycat_agents.evaluation.gain import SampledGain, Sampler
from jollycat_agents.evaluation.planning import ends_in_time, refuse_if_too_long
from jollycat_agents.evaluation.roster import Roster
from jollycat_agents.policies.agent import looks_back
from jollycat_agents.progress import progress_bar
from jollycat_agents.solver.size import size_of
from jollycat_agents.workers.runner import Runner, match_runner

EXACT, SAMPLED, LEARNED = "exact", "sampled", "learned"
QUICK = 10.0  # seconds: no sample is cheaper than an exact gain that takes less
_FOR_A_SET = 4e-6  # seconds
_FOR_NOISE = 0.75  # of a half-width; the rest is left for the gap between low and high
_FINE = 3e-4  # a narrower interval needs better baselines, whose error widens that gap


def exact_seconds(roster: Roster, seed: int) -> float:
    """What an exact gain would take: for ever, where it cannot be had or `max_rounds` matters."""
    options, agents = roster.options, roster.agents
    size = size_of(options.rules, options.players)
    if not size.feasible or any(map(looks_back, agents)):
        return math.inf
    streams = range(gain.TRIAL_STREAMS, gain.TRIAL_STREAMS + gain.FEWEST_GAMES)
    probe = MatchGames(options, seed, streams, agents[-1], Lineup(tuple(agents)))
    probe.play()
    if not ends_in_time(probe.arena.tables["round"], options):
        return math.inf
    return size.information_sets * _FOR_A_SET


@contextmanager
def open_sampler(
    roster: Roster, agent: int, lineup: Lineup[int], seed: int, workers: int, scheduler: str | None
) -> Iterator[tuple[Runner, Sampler]]:
    gain.require_no_memory(roster.agents)
    refuse_hidden_state(roster.agents, roster.options)
    running = match_runner(roster.specs, roster.agents, roster.options, workers, scheduler)
    with running as (runner, keys):
        yield runner, Sampler(roster.options, seed, keys[agent], lineup.map(keys.__getitem__))


def plan_for(
    half_width: float, runner: Runner, sampler: Sampler, exact: float
) -> tuple[Sampler, int] | None:
    """A fitted sampler and its games, or `None` if the `exact` seconds are fewer."""
    sampler = sampler.fitted(runner, gain.PILOT_GAMES * (4 if half_width < _FINE else 1))
    tried = max(gain.usual_games(sampler.options) // 2, gain.FEWEST_GAMES // 2)
    each = gain.seconds_for_a_game(sampler.options)
    trial = gain.measure(runner, sampler, range(gain.TRIAL_STREAMS, gain.TRIAL_STREAMS + tried))
    games = max(math.ceil(tried * (trial.noise / _FOR_NOISE / half_width) ** 2), gain.FEWEST_GAMES)
    if exact < games * each:
        return None
    work = f"about {int(float(f'{games:.2g}')):,} games"
    refuse_if_too_long(half_width, work, games * each, runner.width)
    return sampler, games


def gain_to(
    half_width: float, runner: Runner, sampler: Sampler, exact: float, show: bool
) -> SampledGain | None:
    """If the trial missed rare, costly mistakes, the games are doubled, twice at most."""
    if (plan := plan_for(half_width, runner, sampler, exact)) is None:
        return None
    (sampler, games), done, tally = plan, 0, np.zeros((2, 3))
    for stop in (games, 2 * games, 4 * games):
        with progress_bar("Sampling", stop - done, "games", show=show) as report:
            tally += gain.tally_of(runner, sampler, range(done, stop), report)
        found, done = gain.summarise(tally, stop), stop
        if (reached := (found.ci95[1] - found.ci95[0]) / 2) <= half_width:
            return found
    if exact < math.inf:
        return None
    warnings.warn(
        f"the sampled gain reached a precision of only {100 * reached:.2g} points", stacklevel=3
    )
    return found
