"""What a run records of its opponents, so that it never goes on against others.

A fingerprint has a few weighted sums of an agent's answers to fixed questions. They cover whatever
it is made of: weights, modules beside its file, or a live object. Unlike a checksum of the answers,
they allow for rounding, which differs between machines. For a Python file there is a checksum of
its source too, since code can single out a situation that no question asks about.

Stored runs depend on these questions and weights: to change either needs a new format version.
"""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from jollycat_agents.arena.hidden_state import refuse_hidden_state
from jollycat_agents.arena.questions import typical_turns
from jollycat_agents.policies.agent import Agent, is_actor
from jollycat_agents.policies.loading.user_code import FilePolicy
from jollycat_agents.training.config import RunConfig
from jollycat_env.errors import UsageError
from jollycat_env.options import Options

_QUESTIONS, _SUMS = 4000, 4  # the questions are for each table size
_ROUNDING = 0.005  # one opposite answer moves a sum by about 1


@dataclass(frozen=True)
class Fingerprint:
    play: list[float]
    source: str | None

    def matches(self, other: "Fingerprint") -> bool:
        same_source = self.source == other.source or None in (self.source, other.source)
        return same_source and np.allclose(self.play, other.play, rtol=0, atol=_ROUNDING)


def fingerprints_of(config: RunConfig) -> list[Fingerprint]:
    """Of each opponent in training, and then of the one behind the metrics.

    An agent with hidden state has no fixed answers, and is refused.
    """
    opponents = config.opponent_agents()
    refuse_hidden_state([*opponents, config.eval_opponent], config.eval_setup)
    trained_against = [_fingerprint(agent, config.setups) for agent in opponents]
    return [*trained_against, _fingerprint(config.eval_opponent, config.measured_setups)]


def refuse_replaced(
    config: RunConfig, before: Sequence[Fingerprint], now: Sequence[Fingerprint]
) -> None:
    agents = [*config.opponent_agents(), config.eval_opponent]
    for agent, old, new in zip(agents, before, now, strict=True):
        if not old.matches(new):
            raise UsageError(
                f"agent {agent.name} has changed since the run played against it: put the old one "
                "back (or pass it again, if it was a Python object), or start another run from "
                "this one with --init"
            )


def _fingerprint(agent: Agent, setups: Sequence[Options]) -> Fingerprint:
    asked = [] if is_actor(agent) else setups  # an actor is known by its file alone
    parts = (typical_turns(setup, _QUESTIONS).put_to(agent) for setup in asked)
    answers = np.concatenate([np.empty(0), *parts])
    # NumPy keeps the numbers of this generator the same in all its releases.
    weights = np.random.RandomState(0).standard_normal((_SUMS, len(answers)))
    source = _checksum(agent.policy) if isinstance(agent.policy, FilePolicy) else None
    return Fingerprint((weights @ answers).round(5).tolist(), source)


@lru_cache(maxsize=1024)
def _checksum(policy: FilePolicy) -> str:
    """Read once, since the file may change while the policy that was loaded plays on."""
    return hashlib.sha256(b"\n".join(policy.path.read_bytes().splitlines())).hexdigest()
