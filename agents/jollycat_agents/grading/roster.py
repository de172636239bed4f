"""From a command's settings to loaded agents, and the matches between them."""

import numbers
import os
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeVar

from jollycat_agents.arena.lineup import Lineup
from jollycat_agents.arena.pool import Pool
from jollycat_agents.grading.match import Match, check_games
from jollycat_agents.grading.settings import GradingSettings, MatchSettings, Opponents
from jollycat_agents.policies.agent import Agent, is_actor
from jollycat_agents.policies.loading.specs import (
    AgentLike,
    built_in_pool,
    listed,
    load_agent,
    name_of,
    unused_name,
)
from jollycat_agents.policies.loading.training_size import judged_table
from jollycat_agents.workers.runner import Key, check_workers
from jollycat_env.checks import brief
from jollycat_env.errors import UsageError
from jollycat_env.options import Options, check_flag, check_seed

Settings = TypeVar("Settings", bound=GradingSettings)


class Roster:
    """The agents of one job by their keys, each with the spec that a cluster would load it from.

    Args:
        scored: The agents that are graded.
        vs: Their opponents: one, several or a dictionary of named ones, each for a match.
        seats: Or an agent for each other seat.
    """

    def __init__(
        self,
        settings: GradingSettings,
        scored: Sequence[AgentLike],
        vs: Opponents | None = None,
        seats: Sequence[AgentLike] | None = None,
        max_rounds: int | None = None,
    ) -> None:
        self._vs = list(vs) if isinstance(vs, Iterator) else vs
        self._seats = None if seats is None else listed(seats)
        size = check_one_lineup(vs, self._seats, settings.players)
        playing = [*scored, *_members(self._vs)]
        self.options = judged_table(playing, size, settings.rules, settings.tokens, max_rounds)
        self._names = _live_names([*scored, *(self._seats or ()), *_members(self._vs)], self._vs)
        self.specs: dict[Key, AgentLike] = {}
        self.agents: dict[Key, Agent] = {}
        self.loading_seconds = 0.0
        self.scored = tuple(map(self._add, scored))

    def matches(self, seed: int, usual: Opponents | None = None) -> list[Match]:
        """With no opponents named, those in `usual`, or failing that the first agent's copies."""
        if self._seats is not None:
            named = [self._seating(self._seats)]
        elif self._vs is None and usual is None:
            named = [(self.agents[self.scored[0]].name, Lineup(self.scored[:1]))]
        elif isinstance(self._vs, Mapping):
            named = [self._against(one, _check_name(name, one)) for name, one in self._vs.items()]
        else:
            named = []
            for one in listed(usual if self._vs is None else self._vs):
                name, lineup = self._against(one)
                if isinstance(one, Pool):  # each names its own members, so two may sound alike
                    name = unused_name(name, dict(named))
                named.append((name, lineup))
        if not named:
            raise UsageError("vs lists no opponent")
        return [
            Match(self.options, seed, self.scored, lineup, name=name, at_once=self._at_once(lineup))
            for name, lineup in named
        ]

    def _at_once(self, lineup: Lineup[Key]) -> int | None:
        seated = (self.agents[key] for key in (*self.scored, *lineup.members))
        return min((agent.concurrency for agent in seated if is_actor(agent)), default=None)

    def loaded(self, match: Match) -> Lineup[Agent]:
        return match.lineup.map(self.agents.__getitem__)

    def _add(self, spec: AgentLike, name: str | None = None) -> Key:
        start = time.perf_counter()
        agent, key = load_agent(spec, self.options.rules, self.options.players), len(self.agents)
        self.loading_seconds += time.perf_counter() - start
        self.specs[key], self.agents[key] = spec, Agent(name or self._name(spec), agent.policy)
        return key

    def _name(self, spec: AgentLike) -> str:
        return self._names.get(id(spec)) or name_of(spec)

    def _seating(self, seats: list[AgentLike]) -> tuple[str, Lineup[Key]]:
        if len(seats) != self.options.players - 1:
            raise UsageError(
                f"seats lists {len(seats)} agents, but a table of {self.options.players} has "
                f"{self.options.players - 1} other seats: give one for each, or draw from a pool"
            )
        # An agent in several seats is loaded once, and so is asked about them all in one call.
        marks = [spec if isinstance(spec, str) else id(spec) for spec in seats]
        keys = {
            mark: self._add(spec) for mark, spec in dict(zip(marks, seats, strict=True)).items()
        }
        return ", ".join(map(self._name, seats)), Lineup(tuple(keys[mark] for mark in marks))

    def _against(self, opponent: Any, name: str | None = None) -> tuple[str, Lineup[Key]]:
        if built_in_pool(opponent):
            opponent, name = Pool([opponent]), name or str(opponent)
        if not isinstance(opponent, Pool):
            key = self._add(opponent, name)
            return self.agents[key].name, Lineup((key,))
        drawn = opponent._drawn()
        members = tuple(self._add(opponent._specs[member], member) for member in drawn)
        return name or str(opponent), Lineup(members, tuple(drawn.values()))


def checked(settings: Settings, options: Options) -> Settings:
    """The settings with their games rounded up and their seed drawn, unless they are refused."""
    precision, games = settings.precision, settings.games
    if precision is not None:
        if games is not None:
            raise UsageError("choose one of --games and --precision, which picks the games itself")
        is_number = isinstance(precision, numbers.Real) and not isinstance(precision, bool)
        if not is_number or not 1e-9 <= precision <= 50:
            raise UsageError(
                "precision is in points of win rate, from 1e-9 to 50, such as 0.02 for an interval "
                f"of plus or minus 0.02%; not {brief(precision)}"
            )
    changes: dict[str, Any] = {"seed": check_seed(settings.seed)}
    if games is not None:
        changes["games"] = check_games(games, options.players)
    if isinstance(settings, MatchSettings):
        if settings.adjust is not None:
            changes["adjust"] = check_flag("adjust", settings.adjust)
        if check_flag("exact", settings.exact) and (settings.adjust or precision is not None):
            raise UsageError(
                "--exact has no luck and no error, so it takes no --adjust or --precision"
            )
        if settings.exact and settings.scheduler is not None:
            raise UsageError("--exact computes on this machine's cores, so it takes no --scheduler")
    check_workers(settings.workers, settings.scheduler)
    return replace(settings, **changes)


def check_one_lineup(vs: object, seats: object, players: int | None) -> int | None:
    """Refuse two answers to who the opponents are. Gives the table size, if one is implied."""
    if seats is None:
        return players
    if vs is not None:
        raise UsageError("choose one of --vs, --seats and --pool")
    return len(listed(seats)) + 1 if players is None else players


def _members(vs: Any) -> Iterator[object]:
    for opponent in vs.values() if isinstance(vs, Mapping) else listed(vs):
        yield from opponent._specs.values() if isinstance(opponent, Pool) else [opponent]


def _live_names(agents: Sequence[Any], vs: Any) -> dict[int, str]:
    """A name of its own for each live object, by its id, since a class gives all its objects one.

    Specs, a pool's members and the opponents in a dictionary keep the names that they have.
    """
    given = list(vs.items()) if isinstance(vs, Mapping) else []
    for pool in vs.values() if isinstance(vs, Mapping) else listed(vs):
        given += pool._specs.items() if isinstance(pool, Pool) else []
    live = [agent for agent in agents if not isinstance(agent, str | os.PathLike)]
    taken = {name for name, _ in given}
    taken |= {name_of(agent) for agent in agents if isinstance(agent, str | os.PathLike)}
    names: dict[int, str] = {}
    for agent in live:
        if id(agent) not in names:
            own = {name for name, one in given if one is agent}
            names[id(agent)] = unused_name(name_of(agent), taken - own)
            taken.add(names[id(agent)])
    return names


def _check_name(name: object, opponent: object) -> str:
    if isinstance(opponent, numbers.Number):
        raise UsageError("a dictionary in vs maps names to agents; for weights, pass Pool({...})")
    if not isinstance(name, str) or not name.strip():
        raise UsageError(f"an opponent's name must be text, not {brief(name)}")
    return name
