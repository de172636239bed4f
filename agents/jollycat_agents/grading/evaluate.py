"""`evaluate`: an agent's win rate against each line-up."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from jollycat_agents.grading.planning import check_request
from jollycat_agents.grading.replays import ReplayFolder
from jollycat_agents.grading.roster import Opponent, Roster, read_once, table_size
from jollycat_agents.grading.sampled import MatchResult, summarise_adjusted
from jollycat_agents.grading.scoring import Scoring
from jollycat_agents.grading.trial import Scores
from jollycat_agents.policies.loading.specs import AgentLike, heuristics
from jollycat_agents.storage import PathLike
from jollycat_agents.table_flags import table_options
from jollycat_agents.workers.runner import check_workers
from jollycat_env.errors import UsageError
from jollycat_env.options import check_seed
from jollycat_env.rules import DEFAULT_RULES, RulesLike


@dataclass(frozen=True)
class Evaluation:
    """With `hidden_state`, the agent played one game at a time, and no seed repeats its games."""

    agent: str
    seed: int
    results: tuple[MatchResult, ...]
    hidden_state: bool = False


def evaluate(
    agent: AgentLike,
    *,
    vs: Opponent | Sequence[Opponent] | Mapping[str, Opponent] | None = None,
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
    replays: PathLike | None = None,
    replay_games: int = 10,
    overwrite: bool = False,
    progress: bool = False,
) -> Evaluation:
    """Play `agent` among copies of each opponent in `vs`, by default the five heuristics.

    Each win rate has a 95% interval of at most `precision` (0.05) points either way, and comes from
    the cheapest method. `exact` insists on an exact result. `games` plays so many against each
    opponent instead, with the luck taken out unless `adjust` is false.

    An opponent may be a `Pool`, and `vs` a dictionary that names them. `seats` plays one match
    instead, with these agents in the other seats from the agent's right.
    The folder `replays` gets the first `replay_games` games against each opponent.
    """
    vs, seats = read_once(vs), read_once(seats)
    options = table_options(table_size([agent], vs, seats, players), rules, tokens, max_rounds)
    request = check_request(games, adjust, precision, exact, options.players)
    seed = check_seed(seed)
    check_workers(workers, scheduler, exact=exact)
    if exact and replays is not None:
        raise UsageError("--exact plays no games, so it has no --replays")
    roster = Roster(options)
    name = roster.agents[roster.add(agent)].name
    matches = roster.matches(heuristics(options.rules) if vs is None else vs, seats)
    names, folder = [match.name for match in matches], None
    if replays is not None:
        folder = ReplayFolder(replays, options, names, replay_games, request.games, overwrite)
    running = seed, workers, scheduler, progress, max_rounds is None, folder.count if folder else 0
    figures, hidden_state = Scoring(roster, 1, matches, request, *running).run()
    if folder:
        folder.write([each.replays for each in figures if isinstance(each, Scores)])
    results = (
        summarise_adjusted(opponent, each) if isinstance(each, Scores) else each[0]
        for opponent, each in zip(names, figures, strict=True)
    )
    return Evaluation(name, seed, tuple(results), hidden_state)
