"""The baseline of an agent that plays no pilot: one of ours plays it in the agent's place.

The user's opponents stay out of it too, and the built-in agent that is most like each plays for it.
So this baseline depends on no code of the user's, nor on the seed, and is fitted once.
"""

from functools import lru_cache

import numpy as np

from jollycat_agents.arena.lineup import Lineup
from jollycat_agents.arena.questions import typical_turns
from jollycat_agents.grading.match import Match
from jollycat_agents.grading.roster import Roster
from jollycat_agents.grading.scores import Adjustment
from jollycat_agents.grading.trial import Trial
from jollycat_agents.luck.baseline import Baseline
from jollycat_agents.policies.agent import Agent, is_actor
from jollycat_agents.policies.built_in.spec import BuiltIn
from jollycat_agents.policies.loading.specs import load_agent, parse_spec
from jollycat_agents.workers.runner import Key, runner_of
from jollycat_env.arrays import Array
from jollycat_env.errors import UsageError
from jollycat_env.options import Options

PILOT_GAMES = 6000
_QUESTIONS = 200


def stand_in_adjustment(roster: Roster, match: Match) -> Adjustment:
    opponents = match.lineup.map(lambda key: _in_place_of(roster, key))
    return Adjustment([_baseline(roster.options, opponents)], by_stand_in=True)


@lru_cache(maxsize=16)
def stand_in(options: Options) -> Agent:
    try:
        return load_agent(BuiltIn("ppo"), options.rules, options.players)
    except UsageError:  # it was trained for the standard rules
        return load_agent(BuiltIn("odds"), options.rules, options.players)


@lru_cache(maxsize=16)
def _baseline(options: Options, opponents: Lineup[BuiltIn]) -> Baseline:
    others = [load_agent(spec, options.rules, options.players) for spec in opponents.members]
    *keys, own = range(len(others) + 1)
    match = Match(options, 0, (own,), Lineup(tuple(keys), opponents.weights))
    return Trial(runner_of(*others, stand_in(options)), match).fit(own, PILOT_GAMES)


def _in_place_of(roster: Roster, key: Key) -> BuiltIn:
    spec, agent = roster.specs[key], roster.agents[key]
    if isinstance(spec, str) and parse_spec(spec).path is None:
        return BuiltIn(spec)
    if is_actor(agent):
        return BuiltIn(stand_in(roster.options).name)
    answers, ours = (
        typical_turns(roster.options, _QUESTIONS).put_to(agent),
        _answers(roster.options),
    )
    return min(ours, key=lambda name: np.square(ours[name] - answers).sum())


@lru_cache(maxsize=16)
def _answers(options: Options) -> dict[BuiltIn, Array]:
    ranks, questions = range(len(options.rules.copies) + 1), typical_turns(options, _QUESTIONS)
    ranked = (f"{word}:{rank}" for rank in ranks for word in ("threshold", "careful"))
    names = map(BuiltIn, (stand_in(options).name, "random", "keep", *ranked))
    return {name: questions.put_to(load_agent(name, options.rules)) for name in names}
