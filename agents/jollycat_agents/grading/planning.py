"""Choosing the method and the number of games that reach a precision, before any game is scored.

Costs are worked out from sizes, at the speed of the built-in agents, and never from a clock. So the
same request gives the same figures on any machine.
"""

import math
import numbers
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from jollycat_agents.grading.intervals import Z95, wilson
from jollycat_agents.grading.matches import MAX_GAMES, check_games
from jollycat_agents.grading.trial import FULL_PILOT, SPARE_GAMES, Adjustment, Trial
from jollycat_agents.policies.agent import Player, looks_back
from jollycat_agents.solver.size import size_of
from jollycat_env.arrays import Array
from jollycat_env.checks import brief
from jollycat_env.errors import UsageError
from jollycat_env.options import Options, check_flag

USUAL_HALF_WIDTH = 0.05 / 100
PLAIN_GAMES = 100_000  # with --no-adjust alone
DEAR_GAMES = 200  # for an agent that plays one game at a time
_PROBE_GAMES, FEWEST_GAMES = 1000, 2000
# Seconds of one core: to play a decision, to measure its luck, to fit it, and for each information
# set and agent of an exact result.
_PLAY, _MEASURE, _FIT, _EXACT = 0.5e-6, 0.7e-6, 2e-6, 0.5e-6
_ALONE = 40  # a decision of a game that is played by itself takes so many times as long
_USUAL_SAVING = 300
_LONGEST_WAIT = 24 * 3600
_FAR_OFF = 10  # a limit on the rounds does not matter at so many times the longest game seen


@dataclass(frozen=True)
class Request:
    """How precise a result must be. What is `None` was left to us."""

    games: int | None
    half_width: float | None
    adjust: bool | None
    exact: bool


@dataclass(frozen=True)
class Plan:
    """`games` is `None` for an exact result."""

    games: int | None
    adjustment: Adjustment = field(default_factory=Adjustment)


def check_request(
    games: int | None, adjust: bool | None, precision: object, exact: bool, players: int
) -> Request:
    adjust = None if adjust is None else check_flag("adjust", adjust)
    if check_flag("exact", exact) and (adjust or precision is not None):
        raise UsageError("--exact has no luck and no error, so it takes no --adjust or --precision")
    half_width = check_precision(precision, games)
    return Request(
        None if games is None else check_games(games, players), half_width, adjust, exact
    )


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
    """Whether games of these lengths show that `max_rounds` is moot."""
    return _FAR_OFF * int(rounds.max()) <= options.max_rounds


def make_plan(
    trial: Trial,
    request: Request,
    players: Sequence[Player],
    by_stand_in: Callable[[], Adjustment],
    *,
    may_be_exact: bool,
) -> Plan:
    """`players` are all who may sit at the table. A precision gets the cheapest plan."""
    if request.exact:
        return Plan(None)
    games, plain = request.games, request.adjust is False
    if games is None and request.half_width is None and (trial.one_at_a_time or plain):
        games = check_games(
            DEAR_GAMES if trial.one_at_a_time else PLAIN_GAMES, trial.options.players
        )
    if games is not None:
        if plain:
            return Plan(games)
        few = games < FEWEST_GAMES or trial.one_at_a_time
        return Plan(games, by_stand_in() if few else trial.prepare(games))
    half_width = request.half_width or USUAL_HALF_WIDTH
    if trial.one_at_a_time:
        best, seconds = _one_at_a_time(trial, half_width, Adjustment() if plain else by_stand_in())
    else:
        exact = may_be_exact and not request.adjust and trial.lineup.weights is None
        exact = exact and not any(map(looks_back, players))
        best, seconds = _cheapest(trial, half_width, request.adjust, len(players) if exact else 0)
    if best.games is None:
        return best
    work = f"about {int(float(f'{best.games:.2g}')):,} games"
    refuse_if_too_long(half_width, work, seconds, trial.runner.width)
    return Plan(check_games(best.games, trial.options.players), best.adjustment)


def _games_for(variance: float, half_width: float, fewest: int = FEWEST_GAMES) -> int:
    return max(math.ceil(variance * (Z95 / half_width) ** 2), fewest)


def _decisions(trial: Trial, mean_rounds: float) -> float:
    return len(trial.agents) * mean_rounds * (trial.options.players + 2) / 1.6


def _one_at_a_time(trial: Trial, half_width: float, adjustment: Adjustment) -> tuple[Plan, float]:
    """Unscored games of the agent's own show its spread. Gives the plan's seconds too."""
    spread = trial.with_more_spare(adjustment, DEAR_GAMES).spare[-1]
    games = _games_for(
        max(spread.variance_at_most, spread.variance_of_a_few), half_width, DEAR_GAMES
    )
    rounds = trial.options.players * trial.options.rules.tokens
    return Plan(games, adjustment), games * _decisions(trial, rounds) * _PLAY * _ALONE


def _cheapest(
    trial: Trial, half_width: float, adjust: bool | None, exact_agents: int
) -> tuple[Plan, float]:
    """`exact_agents` is how many an exact result must question: 0 if it cannot be had."""
    options, agents = trial.options, len(trial.agents)
    (probe,) = trial.spare(_PROBE_GAMES)
    decisions = _decisions(trial, float(probe.rounds.mean()))
    play, measure = decisions * _PLAY, decisions * (_PLAY + agents * _MEASURE)

    # A win rate has the most spread at one half, and a difference has as much as it has upsets.
    events = probe.won[0] if agents == 1 else probe.won[0] != probe.won[1]
    low, high = wilson(float(events.mean()), len(events) / 2)
    nearest = min(max(0.5, low), high)
    plain = _games_for(nearest * (1 - nearest) if agents == 1 else high, half_width)
    best, seconds = Plan(plain), math.inf if adjust else plain * play

    size = size_of(options.rules, options.players)
    exact = size.information_sets * exact_agents * _EXACT
    if exact_agents and size.feasible and exact < seconds and _must_end(options):
        if size.quick:  # no slower than a pilot, and without error
            return Plan(None), exact
        best, seconds = Plan(None), exact

    guess = max(plain // _USUAL_SAVING, FEWEST_GAMES)
    fitting = min(guess, FULL_PILOT) * decisions * (_PLAY + _FIT) + SPARE_GAMES * measure
    if adjust is not False and fitting + guess * measure < seconds:
        adjustment = trial.prepare(guess)
        games = _games_for(adjustment.spare[-1].variance_at_most, half_width)
        if 5 * SPARE_GAMES < games <= MAX_GAMES and games * measure < min(seconds, _LONGEST_WAIT):
            # Rare games make most of the spread, and a long trial can afford to look for them.
            adjustment = trial.with_more_spare(adjustment, min(games // 5, 50 * SPARE_GAMES))
            games = _games_for(adjustment.spare[-1].variance_at_most, half_width)
        if games * measure < seconds:
            return Plan(games, adjustment), games * measure
    return best, seconds


def _must_end(options: Options) -> bool:
    from jollycat_agents.solver.chain import EndlessGameError, build_chain

    try:
        return bool(build_chain(options.rules, options.players))
    except EndlessGameError:
        return False
