"""`compare`: which of two agents is better, on the same deals."""

from collections.abc import Sequence

import numpy as np

from jollycat_agents.arena.hidden_state import watching_for_hidden_state
from jollycat_agents.evaluation.matches import batches
from jollycat_agents.evaluation.paired import (
    Comparison,
    PairTask,
    summarise_adjusted_pairs,
    summarise_exact_pair,
    summarise_pairs,
)
from jollycat_agents.evaluation.planning import DEFAULT_GAMES, check_request, make_plan
from jollycat_agents.evaluation.roster import Opponent, Roster, check_one_lineup
from jollycat_agents.evaluation.trial import Trial
from jollycat_agents.policies.loading.specs import AgentLike, usual_opponent
from jollycat_agents.policies.loading.training_size import warn_of_default_size
from jollycat_agents.progress import progress_bar
from jollycat_agents.table_flags import table_options
from jollycat_agents.workers.runner import check_workers, match_runner
from jollycat_env.errors import UsageError
from jollycat_env.options import check_seed
from jollycat_env.rules import RulesLike


def compare(
    a: AgentLike,
    b: AgentLike,
    *,
    vs: Opponent | None = None,
    seats: Sequence[AgentLike] | None = None,
    games: int | None = None,
    adjust: bool = False,
    precision: float | None = None,
    players: int | None = None,
    rules: RulesLike = "jolly_cat",
    tokens: int | None = None,
    max_rounds: int | None = None,
    seed: int = 0,
    workers: int = 1,
    scheduler: str | None = None,
    progress: bool = False,
) -> Comparison:
    """Play `a` and `b`, `games` (100,000) each, among copies of `vs`, on the same deals and seats.

    The default opponent is `careful:4`. `vs` may be a `Pool`, whose draws are the same for both.
    `seats` instead lists the other seats, from the agent's right.
    `adjust` takes the luck out of the same games. `precision` asks for a 95% interval of the
    difference of at most so many points either way, and picks the method and the games.
    """
    players = check_one_lineup(vs, seats, players)
    options = table_options(players, rules, tokens, max_rounds)
    request, seed = check_request(games, adjust, precision, options.players), check_seed(seed)
    check_workers(workers, scheduler)
    roster = Roster(options)
    names = [roster.agents[roster.add(spec)].name for spec in (a, b)]
    match, *more = roster.matches(usual_opponent(options.rules) if vs is None else vs, seats)
    if more:
        raise UsageError(f"vs must be one opponent, not {len(more) + 1}: or pass seats, or a Pool")
    warn_of_default_size([a, b], players, options.players)
    names.append(match.name)
    with (
        watching_for_hidden_state(roster.agents, options, request.games or DEFAULT_GAMES),
        match_runner(roster.specs, roster.agents, options, workers, scheduler) as (runner, keys),
    ):
        lineup = match.lineup.map(keys.__getitem__)
        trial = Trial(runner, options, seed, keys[:2], lineup)
        plan = make_plan(trial, request, roster.agents, may_be_exact=True)
        if plan.games is None:
            from jollycat_agents.evaluation.exact import exact_matches  # loads SciPy

            beside = [(match.name, roster.loaded(match))]
            exact = (exact_matches(options, one, beside, progress) for one in roster.agents[:2])
            rates = (results[0].win_rate for results in exact)
            return summarise_exact_pair(names, options.players, seed, *rates)
        with progress_bar("Comparing", plan.games, "deals", show=progress) as report:
            if plan.adjustment:
                scores = trial.score(plan.games, plan.adjustment, report)
                return summarise_adjusted_pairs(names, seed, scores)
            counts = np.zeros(4, np.int64)
            parts = batches(plan.games)
            for task, part in runner.map(
                PairTask(options, seed, p, keys[:2], lineup) for p in parts
            ):
                counts += part
                report(task.streams.stop, "")
    return summarise_pairs(names, options.players, seed, counts.tolist())
