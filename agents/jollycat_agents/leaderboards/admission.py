"""What is learned about an entry before it plays: that it works, how it plays, and its gain."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from jollycat_agents.arena.consistency import typical_answers
from jollycat_agents.arena.questions import opening_turns
from jollycat_agents.policies.loading.specs import SHIPPED, load_agent
from jollycat_agents.workers.cast import blaming
from jollycat_env.arrays import Array
from jollycat_env.errors import UsageError
from jollycat_env.options import Options

ALIKE = 0.005  # the mean difference in the chance of exchanging, below which two play alike


@dataclass(frozen=True)
class Profile:
    answers: Array  # in a fixed sample of situations, at each table size
    chart: Array  # (positions, ranks)
    corrected: bool  # whether the first release played it in another way
    looks_back: bool  # with memory or history, it has no gain

    def is_like(self, answers: Array) -> bool:
        return bool(abs(self.answers - answers).mean() < ALIKE)


@dataclass(frozen=True)
class ProfileTask:
    digest: str
    setups: Sequence[Options]

    def __call__(self, cast: Any) -> Profile:
        agent, first = cast[self.digest], self.setups[0]
        with blaming(self.digest):
            answers = np.concatenate([typical_answers(agent, setup) for setup in self.setups])
            chart = opening_turns(first).put_to(agent)
        looks_back = agent.has_memory or agent.history
        return Profile(answers, chart.reshape(first.players, -1), agent.corrected, looks_back)


@dataclass(frozen=True)
class GainTask:
    digest: str
    setup: Options

    def __call__(self, cast: Any) -> float:
        from jollycat_agents.solver.answers import exact_gain

        with blaming(self.digest):
            return exact_gain(cast[self.digest], self.setup)


def shipped_answers(setups: Sequence[Options]) -> Mapping[str, Array]:
    """The answers of each built-in agent that can play at all these table sizes."""
    ranks = range(1, len(setups[0].rules.copies) + 1)
    ranked = [f"{word}:{rank}" for word in ("threshold", "careful") for rank in ranks]
    answers = {}
    for spec in ("random", "keep", "odds", *SHIPPED, *ranked):
        try:
            agents = [load_agent(spec, setup.rules, setup.players) for setup in setups]
        except UsageError:
            continue
        answers[spec] = np.concatenate(list(map(typical_answers, agents, setups)))
    return answers
