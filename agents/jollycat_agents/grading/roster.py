"""From what a request says about agents and opponents to loaded agents and named line-ups."""

import numbers
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

from jollycat_agents.arena.lineup import Lineup
from jollycat_agents.arena.pool import Pool
from jollycat_agents.policies.agent import Agent
from jollycat_agents.policies.loading.specs import (
    AgentLike,
    built_in_pool,
    listed,
    load_agent,
    name_of,
)
from jollycat_agents.policies.loading.training_size import judged_size
from jollycat_env.checks import brief
from jollycat_env.errors import UsageError
from jollycat_env.options import Options

Opponent: TypeAlias = AgentLike | Pool


@dataclass(frozen=True)
class Match:
    """The opponents in one set of games. The members of `lineup` are numbers in a `Roster`."""

    name: str
    lineup: Lineup[int]


class Roster:
    """The agents of one job, each with the spec that a cluster would load it from."""

    def __init__(self, options: Options) -> None:
        self.options = options
        self.specs: list[AgentLike] = []
        self.agents: list[Agent] = []

    def add(self, spec: AgentLike, name: str | None = None) -> int:
        agent = load_agent(spec, self.options.rules, self.options.players)
        self.specs.append(spec)
        self.agents.append(agent if name is None else Agent(name, agent.policy))
        return len(self.agents) - 1

    def matches(self, vs: Any, seats: Sequence[AgentLike] | None) -> list[Match]:
        """One match for `seats`, or one for each opponent or pool that `vs` lists or names."""
        if seats is not None:
            return [self._seating(listed(seats))]
        if isinstance(vs, Mapping):
            matches = [
                self._against(opponent, _check_name(n, opponent)) for n, opponent in vs.items()
            ]
        else:
            matches = [self._against(opponent) for opponent in listed(vs)]
        if not matches:
            raise UsageError("vs lists no opponent")
        return matches

    def loaded(self, match: Match) -> Lineup[Agent]:
        return match.lineup.map(self.agents.__getitem__)

    def _seating(self, seats: list[AgentLike]) -> Match:
        if len(seats) != self.options.players - 1:
            raise UsageError(
                f"seats lists {len(seats)} agents, but a table of {self.options.players} has "
                f"{self.options.players - 1} other seats: give one for each, or draw from a pool"
            )
        # An agent in several seats is loaded once, and so is asked about them all in one call.
        keys = [spec if isinstance(spec, str) else id(spec) for spec in seats]
        numbers = {key: self.add(spec) for key, spec in dict(zip(keys, seats, strict=True)).items()}
        return Match(", ".join(map(name_of, seats)), Lineup(tuple(numbers[key] for key in keys)))

    def _against(self, opponent: Opponent, name: str | None = None) -> Match:
        if built_in_pool(opponent):
            opponent, name = Pool(listed(opponent)), name or str(opponent)
        if not isinstance(opponent, Pool):
            number = self.add(opponent, name)
            return Match(self.agents[number].name, Lineup((number,)))
        drawn = opponent._drawn()
        members = tuple(self.add(opponent._specs[member], member) for member in drawn)
        return Match(name or str(opponent), Lineup(members, tuple(drawn.values())))


def read_once(agents: Any) -> Any:
    """A generator of agents as a list, which can be read again."""
    return list(agents) if isinstance(agents, Iterator) else agents


def check_one_lineup(vs: object, seats: object, players: int | None) -> int | None:
    """Refuse two answers to who the opponents are. Gives the table size, if one is implied."""
    if seats is None:
        return players
    if vs is not None:
        raise UsageError("choose one of --vs, --seats and --pool")
    return len(listed(seats)) + 1 if players is None else players


def table_size(agents: Sequence[object], vs: Any, seats: object, players: int | None) -> int | None:
    """The size that the request names or implies: by its seats, or by the runs that play in it."""
    opponents: list[object] = [*(vs.values() if isinstance(vs, Mapping) else listed(vs))]
    for pool in [each for each in opponents if isinstance(each, Pool)]:
        opponents += pool._specs.values()
    return judged_size([*agents, *opponents], check_one_lineup(vs, seats, players))


def _check_name(name: object, opponent: object) -> str:
    if isinstance(opponent, numbers.Number):
        raise UsageError("a dictionary in vs maps names to agents; for weights, pass Pool({...})")
    if not isinstance(name, str) or not name.strip():
        raise UsageError(f"an opponent's name must be text, not {brief(name)}")
    return name
