"""Choosing the method and the number of games, before any game is scored."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

from jollycat_agents.grading import costs
from jollycat_agents.grading.announcing import Work
from jollycat_agents.grading.intervals import games_for, wilson
from jollycat_agents.grading.match import MAX_GAMES, Match, check_games
from jollycat_agents.grading.pilot import pilot_size
from jollycat_agents.grading.roster import Roster
from jollycat_agents.grading.scores import Adjustment
from jollycat_agents.grading.settings import MatchSettings
from jollycat_agents.grading.stand_in import stand_in_adjustment
from jollycat_agents.grading.trial import SPARE_GAMES, Trial
from jollycat_agents.policies.agent import Player, looks_back
from jollycat_agents.solver.size import size_of
from jollycat_agents.workers.runner import Key

USUAL_HALF_WIDTH = 0.05 / 100
PLAIN_GAMES = 100_000  # with --no-adjust alone
DEAR_GAMES = 200  # for an actor, or an agent with hidden state
FEWEST_GAMES = 2000  # for a precision, and for a pilot of the agent's own
_PROBE_GAMES = 1000
_USUAL_SAVING = 300
_PILOT_SHARE = 3  # for a precision, scored games make up for a smaller pilot at less cost


@dataclass(frozen=True)
class Plan:
    """`games` is `None` for an exact result. `seconds` is what it costs, where that was weighed."""

    games: int | None
    adjustment: Adjustment = field(default_factory=Adjustment)
    seconds: float = 0.0


def make_plan(settings: MatchSettings, roster: Roster, may_be_exact: bool, trial: Trial) -> Plan:
    if settings.exact:
        return Plan(None)
    match, plain = trial.match, settings.adjust is False
    if (games := _fixed_games(match, settings)) is not None:
        if plain:
            return Plan(games)
        few = games < FEWEST_GAMES or match.at_once
        return Plan(games, stand_in_adjustment(roster, match) if few else trial.prepare(games))

    half_width = settings.half_width or USUAL_HALF_WIDTH
    if match.at_once:
        adjustment = Adjustment() if plain else stand_in_adjustment(roster, match)
        plan = _by_own_games(trial, half_width, adjustment)
    else:
        seated = [roster.agents[key] for key in (*match.agents, *match.lineup.members)]
        plan = _cheapest(trial, half_width, settings.adjust, seated if may_be_exact else [])
    if plan.games is None:
        return plan
    costs.refuse_if_too_long(half_width, plan.games, plan.seconds, trial.runner.width)
    return Plan(check_games(plan.games, match.options.players), plan.adjustment, plan.seconds)


def _fixed_games(match: Match, settings: MatchSettings) -> int | None:
    """`None` where a precision is to fix them."""
    if settings.games or settings.precision or not (match.at_once or settings.adjust is False):
        return settings.games
    return check_games(DEAR_GAMES if match.at_once else PLAIN_GAMES, match.options.players)


def expected_work(
    roster: Roster, matches: Sequence[Match], settings: MatchSettings, must_play: bool
) -> Work:
    """A guess at the plans and at making them, from sizes alone."""
    plans, unscored, options = [], [], roster.options
    half_width, share = settings.half_width or USUAL_HALF_WIDTH, 1 / options.players
    plain = games_for(share * (1 - share), half_width)
    for match in matches:
        seated = [roster.agents[key] for key in (*match.agents, *match.lineup.members)]
        games, adjusted = _fixed_games(match, settings), settings.adjust is not False
        quick = size_of(options.rules, options.players).quick and not (must_play or settings.adjust)
        quick &= match.lineup.weights is None and not any(map(looks_back, seated))
        cheaper = costs.of_exact_rates(options, len(seated)) < costs.of_games(options, plain)
        if settings.exact or (games is None and quick and cheaper):
            plans.append(Plan(None))
            continue
        if games is None and match.at_once:
            games = DEAR_GAMES  # the unscored ones, which show how many more are needed
        games = games or (max(plain // _USUAL_SAVING, FEWEST_GAMES) if adjusted else plain)
        plans.append(Plan(games))
        if adjusted and games >= FEWEST_GAMES and not match.at_once:
            pilot = pilot_size(games if settings.games else games // _PILOT_SHARE)
            unscored.append((match, pilot + SPARE_GAMES))
    work = planned_work(matches, plans)
    for match, games in unscored:
        work.play(match, games, costs.of_pilot(options, games * len(match.agents)))
    return work


def planned_work(matches: Sequence[Match], plans: Sequence[Plan]) -> Work:
    work, questioned = Work(), set[Key]()
    for match, plan in zip(matches, plans, strict=True):
        options, agents = match.options, len(match.agents)
        if plan.games:
            seconds = costs.of_games(
                options, plan.games * agents, agents, alone=bool(match.at_once)
            )
            work.play(match, plan.games, seconds)
        elif (size := size_of(options.rules, options.players)).feasible:
            for key in {*match.agents, *match.lineup.members} - questioned:
                work.ask(key, size.information_sets)
                work.seconds += costs.of_exact_rates(options, 1)
                questioned.add(key)
    return work


def _by_own_games(trial: Trial, half_width: float, adjustment: Adjustment) -> Plan:
    """Unscored games of the agent's own show its spread."""
    spread = trial.with_spare(adjustment, DEAR_GAMES).spare[-1]
    variance = max(spread.variance_at_most, spread.variance_of_a_few)
    games, match = max(games_for(variance, half_width), DEAR_GAMES), trial.match
    seconds = costs.of_games(match.options, games * len(match.agents), alone=True)
    return Plan(games, adjustment, seconds)


def _cheapest(
    trial: Trial, half_width: float, adjust: bool | None, seated: Sequence[Player]
) -> Plan:
    """An exact result would question those who are `seated`. Without any, none is considered."""
    options, agents = trial.match.options, len(trial.match.agents)
    plain = _plain_games(trial, half_width)
    best = Plan(plain, seconds=math.inf if adjust else costs.of_games(options, plain * agents))

    exact = Plan(None, seconds=costs.of_exact_rates(options, len(seated)))
    if seated and not adjust and exact.seconds < best.seconds and _can_be_exact(trial, seated):
        if size_of(options.rules, options.players).quick:  # no slower than a pilot
            return exact
        best = exact

    guess, each = max(plain // _USUAL_SAVING, FEWEST_GAMES), costs.of_games(options, agents, agents)
    pilots = costs.of_pilot(options, agents * pilot_size(guess // _PILOT_SHARE))
    if adjust is False or pilots + (SPARE_GAMES + guess) * each >= best.seconds:
        return best
    adjustment = trial.prepare(guess // _PILOT_SHARE)
    games = max(games_for(adjustment.spare[-1].variance_at_most, half_width), FEWEST_GAMES)
    if 5 * SPARE_GAMES < games <= MAX_GAMES and games * each < min(
        best.seconds, costs.LONGEST_WAIT
    ):
        # Rare games make most of the spread, and a long trial can afford to look for them.
        adjustment = trial.with_spare(adjustment, min(games // 5, 50 * SPARE_GAMES))
        games = max(games_for(adjustment.spare[-1].variance_at_most, half_width), FEWEST_GAMES)
    return Plan(games, adjustment, games * each) if games * each < best.seconds else best


def _plain_games(trial: Trial, half_width: float) -> int:
    """A win rate has the most spread at one half, and a difference as much as it has upsets."""
    (probe,) = trial.spare(_PROBE_GAMES)
    alone = len(probe.won) == 1
    events = probe.won[0] if alone else probe.won[0] != probe.won[1]
    low, high = wilson(float(events.mean()), len(events) / 2)
    nearest = min(max(0.5, low), high)
    return max(games_for(nearest * (1 - nearest) if alone else high, half_width), FEWEST_GAMES)


def _can_be_exact(trial: Trial, seated: Sequence[Player]) -> bool:
    from jollycat_agents.solver.chain import EndlessGameError, build_chain

    options = trial.match.options
    if trial.match.lineup.weights is not None or any(map(looks_back, seated)):
        return False
    try:
        return bool(build_chain(options.rules, options.players))
    except EndlessGameError:
        return False
