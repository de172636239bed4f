"""An agent: a policy with a name, as the match loop asks it."""

from dataclasses import dataclass
from typing import Protocol

from jollycat_agents.policies.interface import (
    Chances,
    Masks,
    Observations,
    Policy,
    PolicyError,
    exchange_chances,
)


class Player(Protocol):
    """Whatever can hold a seat: an `Agent`, or one that runs in a process of its own."""

    @property
    def name(self) -> str: ...

    def exchange_chances(self, observations: Observations, masks: Masks) -> Chances: ...


@dataclass(frozen=True)
class Agent:
    """A policy with the name that messages and results give it."""

    name: str
    policy: Policy

    def exchange_chances(self, observations: Observations, masks: Masks) -> Chances:
        try:
            return exchange_chances(self.policy, observations, masks)
        except PolicyError as error:
            raise PolicyError(f"agent {self.name}: {error}") from error.__cause__
