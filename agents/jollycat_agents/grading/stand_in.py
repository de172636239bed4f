"""The baselines of an agent that plays no pilot: two of ours play it in the agent's place.

One plays nearly perfectly and one by a simple rule, and most agents are like a blend of these.
The user's opponents stay out of it too, and the built-in agent that is most like each plays for it.
So these baselines depend on no code of the user's, nor on the seed, and are fitted once.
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

_STRONG_PILOT, _SIMPLE_PILOT = 4000, 2000
_QUESTIONS = 200


def stand_in_adjustment(roster: Roster, match: Match) -> Adjustment:
    opponents = match.lineup.map(lambda key: _in_place_of(roster, key))
    return Adjustment(_baselines(roster.options, opponents), by_stand_in=True)


@lru_cache(maxsize=16)
def stand_in(options: Options) -> Agent:
    try:
        return load_agent(BuiltIn("ppo"), options.rules, options.players)
    except UsageError:  # it was trained for the standard rules
        return load_agent(BuiltIn("odds"), options.rules, options.players)


@lru_cache(maxsize=16)
def _baselines(options: Options, opponents: Lineup[BuiltIn]) -> tuple[Baseline, Baseline]:
    others = [load_agent(spec, options.rules, options.players) for spec in opponents.members]
    simple = load_agent(BuiltIn(f"careful:{round(len(options.rules.copies) / 4)}"), options.rules)
    *keys, first, second = range(len(others) + 2)
    match = Match(options, 0, (first, second), Lineup(tuple(keys), opponents.weights))
    trial = Trial(runner_of(*others, stand_in(options), simple), match)
    return trial.fit(first, _STRONG_PILOT), trial.fit(second, _SIMPLE_PILOT)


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
