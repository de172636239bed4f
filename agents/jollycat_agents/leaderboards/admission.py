"""What is learned about an entry before it plays: that it works, how it plays, and how fast."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from jollycat_agents.arena.consistency import typical_answers
from jollycat_agents.arena.questions import opening_turns, typical_turns
from jollycat_agents.policies.agent import Player
from jollycat_agents.policies.loading.specs import SHIPPED, load_agent
from jollycat_agents.workers.cast import blaming
from jollycat_env.arrays import Array
from jollycat_env.errors import UsageError
from jollycat_env.options import Options

ALIKE = 0.005  # the mean difference in the chance of exchanging, below which two play alike


class Speed(NamedTuple):
    """The seconds that an entry takes for a call, and for each observation in it."""

    call: float
    row: float


@dataclass(frozen=True)
class Profile:
    answers: Array  # in a fixed sample of situations, at each table size
    chart: Array  # (positions, ranks)
    corrected: bool  # whether the first release played it in another way
    looks_back: bool  # with memory or history, it has no gain
    speed: Speed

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
            chart, speed = opening_turns(first).put_to(agent), _speed(agent, self.setups[-1])
        looks_back = agent.has_memory or agent.history
        chart = chart.reshape(first.players, -1)
        return Profile(answers, chart, agent.corrected, looks_back, speed)


def _speed(agent: Player, setup: Options) -> Speed:
    few, many, times = opening_turns(setup), typical_turns(setup), []
    for questions in (few, many):
        start = time.perf_counter()
        questions.put_to(agent)
        times.append(time.perf_counter() - start)
    rows, calls = (len(many.rows), many.depths.max()) if agent.has_memory else (len(many.sample), 1)
    row = max(times[1] - calls * times[0], times[1] / 2) / rows
    return Speed(max(times[0] - row * len(few.rows), 0), row)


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
