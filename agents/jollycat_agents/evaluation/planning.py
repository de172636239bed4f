"""Choosing the method and the number of games that reach a precision, before any game is scored.

Costs are worked out from sizes, at the speed of the built-in agents, and never from a clock. So the
same request gives the same figures on any machine.
"""

import math
import numbers
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from jollycat_agents.evaluation.intervals import Z95, wilson
from jollycat_agents.evaluation.matches import MAX_GAMES, check_games
from jollycat_agents.evaluation.trial import FULL_PILOT, SPARE_GAMES, Adjustment, Trial
from jollycat_agents.policies.agent import Player, looks_back
from jollycat_agents.solver.size import size_of
from jollycat_env.arrays import Array
from jollycat_env.checks import brief
from jollycat_env.errors import UsageError
from jollycat_env.options import Options

DEFAULT_GAMES = 100_000
_PROBE_GAMES, FEWEST_GAMES = 1000, 2000
# Seconds of one core: to play a decision, to measure its luck, to fit it, and for each information
# set and agent of an exact result.
_PLAY, _MEASURE, _FIT, _EXACT = 0.5e-6, 0.7e-6, 2e-6, 1e-6
_USUAL_SAVING = 300
_LONGEST_WAIT = 24 * 3600
_FAR_OFF = 10  # a limit on the rounds does not matter at so many times the longest game seen


@dataclass(frozen=True)
class Request:
    """One of `games` and `half_width` is `None`."""

    games: int | None
    half_width: float | None
    adjust: bool


@dataclass(frozen=True)
class Plan:
    """`games` is `None` for an exact result, and `adjustment` is `None` for a plain one too."""

    games: int | None
    adjustment: Adjustment | None = None


def check_request(games: int | None, adjust: bool, precision: object, players: int) -> Request:
    if not isinstance(adjust, bool | np.bool_):
        raise UsageError(f"adjust must be True or False, not {brief(adjust)}")
    half_width = check_precision(precision, games)
    if half_width is None:
        games = check_games(DEFAULT_GAMES if games is None else games, players)
    return Request(games, half_width, bool(adjust))


def check_precision(precision: object, games: object) -> float | None:
    """The half-width that a `precision` in points asks for, as a fraction."""
    if precision is None:
        return None
    if games is not None:
        raise UsageError("choose one of --games and --precision, which picks the games itself")
    is_number = isinstance(precision, numbers.Real) and not isinstance(precision, bool)
    if not is_number or not 1e-9 <= float(precision) <= 50:  # type: ignore[arg-type]
        raise UsageError(
            "precision is in points of win rate, from 1e-9 to 50, such as 0.02 for an interval of "
            f"plus or minus 0.02%; not {brief(precision)}"
        )
    return float(precision) / 100  # type: ignore[arg-type]


def refuse_if_too_long(half_width: float, work: str, core_seconds: float, workers: int) -> None:
    """`work` says what the request would take, such as "about 1,000 games"."""
    if core_seconds / workers > _LONGEST_WAIT:
        days = float(f"{core_seconds / workers / 86_400:.2g}")
        raise UsageError(
            f"a precision of {100 * half_width:g} points needs {work}, which is about "
            f"{days:,.{int(days < 10)}f} days on {workers} worker{'s' * (workers > 1)} even for "
            "built-in agents; twice that --precision needs a quarter of the time"
        )


def ends_in_time(rounds: Array, options: Options) -> bool:
    """Whether games of these lengths show that `max_rounds`, which exact values ignore, is moot."""
    return _FAR_OFF * int(rounds.max()) <= options.max_rounds


def make_plan(
    trial: Trial, request: Request, players: Sequence[Player], *, may_be_exact: bool
) -> Plan:
    """`players` are all who may sit at the table. A precision gets the cheapest plan."""
    half_width, adjust = request.half_width, request.adjust
    if half_width is None:
        assert request.games is not None
        return Plan(request.games, trial.prepare(request.games) if adjust else None)
    options, agents = trial.options, len(trial.agents)
    (probe,) = trial.spare(_PROBE_GAMES)
    decisions = agents * float(probe.rounds.mean()) * (options.players + 2) / 1.6
    play, measure = decisions * _PLAY, decisions * (_PLAY + agents * _MEASURE)

    def games_for(variance: float) -> int:
        return max(math.ceil(variance * (Z95 / half_width) ** 2), FEWEST_GAMES)

    # A win rate has the most spread at one half, and a difference has as much as it has upsets.
    events = probe.won[0] if agents == 1 else probe.won[0] != probe.won[1]
    low, high = wilson(float(events.mean()), len(events) / 2)
    nearest = min(max(0.5, low), high)
    plain = games_for(nearest * (1 - nearest) if agents == 1 else high)
    costs = {} if adjust else {Plan(plain): plain * play}
    size = size_of(options.rules, options.players)
    if (
        may_be_exact
        and not adjust
        and size.feasible
        and trial.lineup.weights is None
        and not any(map(looks_back, players))
        and ends_in_time(probe.rounds, options)
    ):
        costs[Plan(None)] = size.information_sets * len(players) * _EXACT

    guess = max(plain // _USUAL_SAVING, FEWEST_GAMES)
    fitting = min(guess, FULL_PILOT) * decisions * (_PLAY + _FIT) + SPARE_GAMES * measure
    best = min(costs, key=costs.__getitem__, default=None)
    seconds = math.inf if best is None else costs[best]
    if fitting + guess * measure < seconds:
        adjustment = trial.prepare(guess)
        games = games_for(adjustment.spare[-1].variance_at_most)
        if 5 * SPARE_GAMES < games <= MAX_GAMES and games * measure < min(seconds, _LONGEST_WAIT):
            # Rare games make most of the spread, and a long trial can afford to look for them.
            adjustment = trial.with_more_spare(adjustment, min(games // 5, 50 * SPARE_GAMES))
            games = games_for(adjustment.spare[-1].variance_at_most)
        if games * measure < seconds:
            best, seconds = Plan(games, adjustment), games * measure
    assert best is not None
    if best.games is None:
        return best
    work = f"about {int(float(f'{best.games:.2g}')):,} games"
    refuse_if_too_long(half_width, work, seconds, trial.runner.width)
    return Plan(check_games(best.games, options.players), best.adjustment)
