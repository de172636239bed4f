"""What is learned about an entry before it plays: that it works, how it plays, and how fast.

Its answers to a fixed set of questions are its *profile*. Stored games and exact gains hold only
for an entry that always plays the same way, so it must give those answers in other batches, and
again at the end of each process in which it plays alone.
"""

import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

import numpy as np

from jollycat_agents.arena.consistency import (
    ADVICE,
    ROUNDING,
    backwards,
    by_likeness,
    change_of_mind,
)
from jollycat_agents.arena.questions import Questions, in_one_batch, opening_turns, typical_turns
from jollycat_agents.leaderboards.play.actors import paced
from jollycat_agents.policies.agent import Player, is_actor, looks_back
from jollycat_agents.policies.interface import Chances, PolicyError
from jollycat_agents.policies.loading.specs import SHIPPED, load_agent
from jollycat_agents.workers.isolated import IsolatedAgent
from jollycat_agents.workers.loader import AgentLoader, blaming
from jollycat_agents.workers.runner import Key
from jollycat_env.arrays import Array
from jollycat_env.errors import UsageError
from jollycat_env.options import Options

ALIKE = 0.005  # the mean difference in the chance of exchanging, below which two play alike
Answers = Mapping[Options, Chances]  # to the fixed questions of each table size


class Speed(NamedTuple):
    """The CPU time that an entry takes for a call, and for each observation in it."""

    call: float
    row: float


@dataclass(frozen=True)
class Profile:
    """An actor is asked nothing: it has no answers or chart, and its games tell its speed."""

    answers: Answers
    chart: Array | None  # (positions, ranks)
    looks_back: bool  # with memory or history, it has no gain
    speed: Speed
    load_seconds: float  # of its own process, if it has one, as is `peak_bytes`
    peak_bytes: int
    concurrency: int = 0  # of an actor

    @property
    def is_actor(self) -> bool:
        return self.concurrency > 0

    def is_like(self, answers: Answers) -> bool:
        if not (self.answers and answers):
            return False
        differences = [own - answers[setup] for setup, own in self.answers.items()]
        return bool(abs(np.concatenate(differences)).mean() < ALIKE)


@dataclass(frozen=True)
class ProfileTask:
    digest: str
    setups: Sequence[Options]

    def __call__(self, loader: AgentLoader) -> Profile:
        with blaming(self.digest), loader.fresh(self.digest) as agent:
            if isinstance(agent, IsolatedAgent) and is_actor(agent):
                costs = Speed(0, 0), agent.usage.seconds, agent.usage.peak_bytes
                return Profile({}, None, True, *costs, agent.concurrency)
            return self._profile(agent)

    def _profile(self, agent: Player) -> Profile:
        few = opening_turns(self.setups[0])
        chart = few.put_to(agent).reshape(self.setups[0].players, -1)
        usage = agent.usage if isinstance(agent, IsolatedAgent) else None
        load_seconds = usage.seconds if usage else 0  # with the first answer, which may take long

        def timed(questions: Questions) -> tuple[Array, float]:
            start = time.thread_time() + (usage.seconds if usage else 0)
            answers = questions.put_to(agent)
            return answers, time.thread_time() + (usage.seconds if usage else 0) - start

        answers = {}
        for setup in self.setups:
            many = typical_turns(setup)
            # This also warms it up: a first pass takes twice as long as later ones.
            before = many.put_to(agent, by_likeness if usage else in_one_batch)
            answers[setup], seconds = timed(many)
            _require_the_same(many, answers[setup], before)
        speed = _speed(agent, few, timed(few)[1], many, seconds)
        if usage:
            usage.update(at_once=True)
        costs = speed, load_seconds, usage.peak_bytes if usage else 0
        return Profile(answers, chart, looks_back(agent), *costs)


@dataclass(frozen=True)
class Admitted:
    """An entry, as a task names it. The player of `key` plays for it: it may be a lookup."""

    digest: str
    key: Key
    answers: Answers = field(default_factory=dict)

    @contextmanager
    def fresh(self, loader: AgentLoader, setup: Options) -> Iterator[Player]:
        """In a process that has seen nothing before the block, and that ends with it."""
        with blaming(self.digest), loader.fresh(self.key) as player:
            yield paced(player)
            if isinstance(player, IsolatedAgent) and self.answers:
                questions = typical_turns(setup)
                again = questions.put_to(player, partial(backwards, batches=6))
                _require_the_same(questions, self.answers[setup], again)


def contradiction(questions: Questions, answers: Chances, again: Chances) -> str | None:
    """How two sets of answers differ, if they do in more than one seat's game.

    A network that takes its likeliest action can tip either way at a tie, by rounding alone.
    """
    changed = np.unique(questions.slots[questions.sample][abs(again - answers) > ROUNDING])
    if len(changed) <= 1:
        return None
    return change_of_mind(questions.rules, questions.rows[questions.sample], answers, again)


def _require_the_same(questions: Questions, answers: Chances, again: Chances) -> None:
    if change := contradiction(questions, answers, again):
        raise PolicyError(f"it {change}. {ADVICE}")


def _speed(agent: Player, few: Questions, short: float, many: Questions, long: float) -> Speed:
    rows, calls = (len(many.rows), many.depths.max()) if agent.has_memory else (len(many.sample), 1)
    row = max(long - calls * short, long / 2) / rows
    return Speed(max(short - row * len(few.rows), 0), row)


def shipped_answers(setups: Sequence[Options]) -> Mapping[str, Answers]:
    """The answers of each built-in agent that can play at all these table sizes."""
    ranks = range(1, len(setups[0].rules.copies) + 1)
    ranked = [f"{word}:{rank}" for word in ("threshold", "careful") for rank in ranks]
    answers = {}
    for spec in ("random", "keep", "odds", *SHIPPED, *ranked):
        try:
            agents = {s: load_agent(f"builtin:{spec}", s.rules, s.players) for s in setups}
        except UsageError:
            continue
        answers[spec] = {s: typical_turns(s).put_to(agent) for s, agent in agents.items()}
    return answers
