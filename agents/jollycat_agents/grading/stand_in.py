"""The baseline of an agent that plays no pilot: one of ours plays it in the agent's place."""

from functools import lru_cache

from jollycat_agents.arena.lineup import Lineup
from jollycat_agents.grading.match import Match
from jollycat_agents.grading.pilot import SMALL_PILOT
from jollycat_agents.grading.roster import Roster
from jollycat_agents.grading.scores import Adjustment
from jollycat_agents.grading.trial import Trial
from jollycat_agents.luck.baseline import Baseline
from jollycat_agents.policies.agent import Agent
from jollycat_agents.policies.built_in.spec import BuiltIn
from jollycat_agents.policies.loading.specs import load_agent, parse_spec
from jollycat_agents.workers.runner import runner_of
from jollycat_env.errors import UsageError
from jollycat_env.options import Options

_PILOT = 6000


def stand_in_adjustment(roster: Roster, match: Match) -> Adjustment:
    """It depends on neither the agent nor the seed, so among our own agents it is fitted once."""
    specs = match.lineup.map(roster.specs.__getitem__)
    if all(isinstance(spec, str) and parse_spec(spec).path is None for spec in specs.members):
        baseline = _among_ours(roster.options, specs.map(BuiltIn))
    else:
        baseline = _fitted(roster.options, roster.loaded(match), SMALL_PILOT)
    return Adjustment([baseline], by_stand_in=True)


@lru_cache(maxsize=16)
def _among_ours(options: Options, specs: Lineup[BuiltIn]) -> Baseline:
    others = specs.map(lambda spec: load_agent(spec, options.rules, options.players))
    return _fitted(options, others, _PILOT)


def _fitted(options: Options, others: Lineup[Agent], games: int) -> Baseline:
    *keys, own = range(len(others.members) + 1)
    match = Match(options, 0, (own,), Lineup(tuple(keys), others.weights))
    return Trial(runner_of(*others.members, _stand_in(options)), match).fit(own, games)


def _stand_in(options: Options) -> Agent:
    try:
        return load_agent("builtin:ppo", options.rules, options.players)
    except UsageError:  # it was trained for the standard rules
        return load_agent("builtin:odds", options.rules, options.players)
