"""`compare`: which of two agents is better, on the same deals."""

from collections.abc import Sequence
from dataclasses import replace

from jollycat_agents.grading.paired import Comparison, summarise_exact_pair, summarise_pair
from jollycat_agents.grading.planning import check_request
from jollycat_agents.grading.roster import Opponent, Roster, read_once, table_size
from jollycat_agents.grading.scoring import Scoring
from jollycat_agents.grading.trial import Scores
from jollycat_agents.policies.loading.specs import AgentLike, usual_opponent
from jollycat_agents.table_flags import table_options
from jollycat_agents.workers.runner import check_workers
from jollycat_env.errors import UsageError
from jollycat_env.options import check_seed
from jollycat_env.rules import DEFAULT_RULES, RulesLike


def compare(
    a: AgentLike,
    b: AgentLike,
    *,
    vs: Opponent | None = None,
    seats: Sequence[AgentLike] | None = None,
    games: int | None = None,
    exact: bool = False,
    adjust: bool | None = None,
    precision: float | None = None,
    players: int | None = None,
    rules: RulesLike = DEFAULT_RULES,
    tokens: int | None = None,
    max_rounds: int | None = None,
    seed: int = 0,
    workers: int = 1,
    scheduler: str | None = None,
    progress: bool = False,
) -> Comparison:
    """Play `a` and `b` among copies of `vs`, by default `careful:4`, on the same deals and seats.

    The difference has a 95% interval of at most `precision` (0.05) points either way, and comes
    from the cheapest method. `exact` insists on an exact result. `games` has each play so many
    instead, with the luck taken out unless `adjust` is false.

    `vs` may be a `Pool`, whose draws are the same for both. `seats` instead lists the other seats,
    from the agent's right.
    """
    vs, seats = read_once(vs), read_once(seats)
    options = table_options(table_size([a, b], vs, seats, players), rules, tokens, max_rounds)
    request = check_request(games, adjust, precision, exact, options.players)
    seed = check_seed(seed)
    check_workers(workers, scheduler, exact=exact)
    roster = Roster(options)
    names = [roster.agents[roster.add(spec)].name for spec in (a, b)]
    match, *more = roster.matches(usual_opponent(options.rules) if vs is None else vs, seats)
    if more:
        raise UsageError(f"vs must be one opponent, not {len(more) + 1}: or pass seats, or a Pool")
    running = seed, workers, scheduler, progress, max_rounds is None
    (figures,), hidden_state = Scoring(roster, 2, [match], request, *running).run()
    if isinstance(figures, Scores):
        result = summarise_pair([*names, match.name], seed, figures)
    else:
        result = summarise_exact_pair(names, seed, *figures)
    return replace(result, hidden_state=hidden_state)
