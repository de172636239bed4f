"""`Pool`: weighted opponents that can change while training runs."""

import math
import numbers
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from jollycat_agents.policies.agent import Agent
from jollycat_agents.policies.loading.sb3_live import portable
from jollycat_agents.policies.loading.specs import (
    AgentLike,
    built_in_pool,
    listed,
    load_agent,
    name_of,
    unused_name,
)
from jollycat_env.checks import brief, suggestion
from jollycat_env.errors import UsageError
from jollycat_env.options import Options


class Pool:
    """Opponents from which each seat is drawn, by weight, for each game.

    A change takes effect from each table's next game.

    Args:
        opponents: Specs or policies, as any iterable (equal weights) or a dictionary of weights.
    """

    def __init__(self, opponents: Iterable[AgentLike] | Mapping[Any, float] = ()) -> None:
        self._specs: dict[str, AgentLike] = {}
        self._weights: dict[str, float] = {}
        self._loaded: dict[str, dict[Options, Agent]] = {}
        if isinstance(opponents, Mapping):
            for spec, weight in opponents.items():
                self.add(spec, weight=weight)
        else:
            for spec in listed(opponents):
                self.add(spec)

    @property
    def weights(self) -> dict[str, float]:
        """A copy of each member's weight, by name."""
        return dict(self._weights)

    def add(self, opponent: AgentLike, weight: float = 1.0, *, name: str | None = None) -> str:
        """Add a member and give its name. A `name` that is taken replaces that member.

        A built-in pool adds each of its members, and they share the weight.
        """
        weight = _check_weight(weight)
        if members := built_in_pool(opponent):
            if name is not None:
                raise UsageError(f"{opponent} adds several members, so it takes no name")
            return ", ".join(self.add(member, weight / len(members)) for member in members)
        if name is None:
            name = unused_name(name_of(opponent), self._specs)
        self._specs[name], self._weights[name], self._loaded[name] = opponent, weight, {}
        return name

    def set_weight(self, name: str, weight: float) -> None:
        self._weights[self._member(name)] = _check_weight(weight)

    def remove(self, name: str) -> None:
        del self._specs[self._member(name)], self._weights[name], self._loaded[name]

    def __len__(self) -> int:
        return len(self._specs)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_specs": {name: portable(spec) for name, spec in self._specs.items()}}

    def __deepcopy__(self, memo: dict[int, Any]) -> "Pool":
        # Gymnasium copies an environment's arguments, and changes must still reach it.
        return self

    def _member(self, name: str) -> str:
        if name not in self._specs:
            raise UsageError(f"the pool has no {brief(name)}{suggestion(name, self._specs)}")
        return name

    def __str__(self) -> str:
        drawn = {name: weight for name, weight in self._weights.items() if weight > 0}
        if len(set(drawn.values())) > 1:
            return "pool of " + ", ".join(f"{name} ({weight:g})" for name, weight in drawn.items())
        return "pool of " + ", ".join(drawn)

    def _drawn(self) -> dict[str, float]:
        drawn = {name: weight for name, weight in self._weights.items() if weight > 0}
        if not drawn:
            raise UsageError("the pool has no opponent with a weight above 0")
        return drawn

    def _agents(
        self, options: Options, admit: Callable[[Agent], None] = lambda _: None
    ) -> list[tuple[Agent, float]]:
        """`admit` sees each member as it is first loaded, and may refuse it."""
        drawn = self._drawn()
        for name in drawn:
            if options not in self._loaded[name]:
                policy = load_agent(self._specs[name], options.rules, options.players).policy
                admit(agent := Agent(name, policy))
                self._loaded[name][options] = agent
        return [(self._loaded[name][options], weight) for name, weight in drawn.items()]


def _check_weight(weight: Any) -> float:
    if not isinstance(weight, numbers.Real) or not 0 <= float(weight) < math.inf:
        raise UsageError(f"a weight must be a finite number, 0 or more, not {brief(weight)}")
    return float(weight)
