"""An agent: a policy with a name, as the match loop asks it."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Protocol

from jollycat_agents.policies.actor import ActorSeats, actor_in
from jollycat_agents.policies.asking import exchange_chances
from jollycat_agents.policies.interface import (
    AnyPolicy,
    Chances,
    Masks,
    Observations,
    PolicyError,
    has_memory,
    wants_history,
)
from jollycat_agents.policies.memory import PolicyMemory
from jollycat_env.arrays import Array
from jollycat_env.errors import UsageError
from jollycat_env.pickles import upgraded


class Memory(Protocol):
    """What one player remembers in one set of games. A slot is one seat at one table."""

    def exchange_chances(
        self, observations: Observations, masks: Masks, slots: Array, fresh: Array, *seeds: Array
    ) -> Chances:
        """Decide for these distinct slots. Where `fresh`, it is a game's first decision.

        An actor is also given the seed of each slot's game.
        """


class Player(Protocol):
    """Whatever can hold a seat: an `Agent`, or one that runs in a process of its own."""

    @property
    def name(self) -> str: ...

    @property
    def history(self) -> bool:
        """Whether it takes the observation that has the last round."""

    @property
    def has_memory(self) -> bool:
        """If so, it is asked through `new_memory`, and otherwise through `exchange_chances`."""

    @property
    def concurrency(self) -> int:
        """For an actor, how many games may wait on it at once. For any other player, 0."""

    def exchange_chances(self, observations: Observations, masks: Masks) -> Chances: ...

    def new_memory(self) -> Memory: ...


def concurrency_of(policy: object) -> int:
    return actor.concurrency if (actor := actor_in(policy)) else 0


def memory_of(policy: Any, name: str | None = None) -> Memory:
    return ActorSeats(policy, name) if actor_in(policy) else PolicyMemory(policy, name)


def is_actor(player: Player) -> bool:
    return player.concurrency > 0


def looks_back(player: Player) -> bool:
    """Whether its play may depend on earlier rounds."""
    return player.has_memory or player.history


def how_it_looks_back(player: Player) -> str:
    if is_actor(player):
        return "is an Actor"
    return "has memory" if player.has_memory else "reads the history"


def refuse_looking_back(players: Iterable[Player], method: str, instead: str) -> None:
    """For a `method` that asks about a round without the game before it."""
    for player in filter(looks_back, players):
        raise UsageError(
            f"agent {player.name} {how_it_looks_back(player)}, and {method} holds only for agents "
            f"that decide from the present round alone; {instead}"
        )


@dataclass(frozen=True)
class Agent:
    """A policy with the name that messages and results give it."""

    name: str
    policy: AnyPolicy

    @property
    def history(self) -> bool:
        return wants_history(self.policy)

    @property
    def has_memory(self) -> bool:
        return has_memory(self.policy)

    @property
    def concurrency(self) -> int:
        return concurrency_of(self.policy)

    def exchange_chances(self, observations: Observations, masks: Masks) -> Chances:
        try:
            return exchange_chances(self.policy, observations, masks)
        except PolicyError as error:
            raise PolicyError(f"agent {self.name}: {error}") from error.__cause__

    def new_memory(self) -> Memory:
        return memory_of(self.policy, self.name)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.name, self.policy)

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(upgraded("policies:agent", state))
