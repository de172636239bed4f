"""What is learned about an entry before it plays: that it works, how it plays, and how fast."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from jollycat_agents.arena.consistency import ADVICE, by_likeness
from jollycat_agents.arena.questions import Questions, in_one_batch, opening_turns, typical_turns
from jollycat_agents.leaderboards.play.audit import REVERSED, contradiction
from jollycat_agents.policies.agent import Player, is_actor, looks_back
from jollycat_agents.policies.interface import PolicyError
from jollycat_agents.policies.loading.specs import SHIPPED, load_agent
from jollycat_agents.workers.isolated import IsolatedAgent
from jollycat_agents.workers.loader import AgentLoader, blaming
from jollycat_env.arrays import Array
from jollycat_env.errors import UsageError
from jollycat_env.options import Options

ALIKE = 0.005  # the mean difference in the chance of exchanging, below which two play alike


class Speed(NamedTuple):
    """The CPU time that an entry takes for a call, and for each observation in it."""

    call: float
    row: float


@dataclass(frozen=True)
class Profile:
    """An actor is asked nothing: it has no answers or chart, and its games tell its speed."""

    answers: Array | None  # in a fixed sample of situations, at each table size
    chart: Array | None  # (positions, ranks)
    looks_back: bool  # with memory or history, it has no gain
    speed: Speed
    load_seconds: float  # of its own process, if it has one, as is `peak_bytes`
    peak_bytes: int
    concurrency: int = 0  # of an actor

    @property
    def is_actor(self) -> bool:
        return self.concurrency > 0

    def is_like(self, answers: Array | None) -> bool:
        if self.answers is None or answers is None:
            return False
        return bool(abs(self.answers - answers).mean() < ALIKE)


@dataclass(frozen=True)
class ProfileTask:
    """Code is asked the same questions in other batches, and then in another process. Neither
    the questions nor the processes depend on the board, and so the verdict does not."""

    digest: str
    setups: Sequence[Options]

    def __call__(self, loader: AgentLoader) -> Profile:
        samples = list(map(typical_turns, self.setups))
        with blaming(self.digest):
            with loader.fresh(self.digest) as agent:
                if isinstance(agent, IsolatedAgent) and is_actor(agent):
                    costs = Speed(0, 0), agent.usage.seconds, agent.usage.peak_bytes
                    return Profile(None, None, True, *costs, agent.concurrency)
                profile = self._profile(agent, samples)
            if isinstance(agent, IsolatedAgent) and profile.answers is not None:
                with loader.fresh(self.digest) as agent:
                    again = [questions.put_to(agent, REVERSED) for questions in samples]
                _require_the_same(samples, profile.answers, again)
        return profile

    def _profile(self, agent: Player, samples: Sequence[Questions]) -> Profile:
        few = opening_turns(self.setups[0])
        chart = few.put_to(agent).reshape(self.setups[0].players, -1)
        usage = agent.usage if isinstance(agent, IsolatedAgent) else None
        load_seconds = usage.seconds if usage else 0  # with the first answer, which may take long

        def timed(questions: Questions) -> tuple[Array, float]:
            start = time.thread_time() + (usage.seconds if usage else 0)
            answers = questions.put_to(agent)
            return answers, time.thread_time() + (usage.seconds if usage else 0) - start

        # This also warms it up: a first pass takes twice as long as later ones.
        before = [each.put_to(agent, by_likeness if usage else in_one_batch) for each in samples]
        parts, times = zip(*map(timed, samples), strict=True)
        _require_the_same(samples, answers := np.concatenate(parts), before)
        speed = _speed(agent, few, timed(few)[1], samples[-1], times[-1])
        if usage:
            usage.update(at_once=True)
        costs = speed, load_seconds, usage.peak_bytes if usage else 0
        return Profile(answers, chart, looks_back(agent), *costs)


def _require_the_same(samples: Sequence[Questions], answers: Array, again: Sequence[Array]) -> None:
    ends = np.cumsum([len(questions.sample) for questions in samples])
    for questions, *both in zip(samples, np.split(answers, ends[:-1]), again, strict=True):
        if change := contradiction(questions, *both):
            raise PolicyError(f"it {change}. {ADVICE}")


def _speed(agent: Player, few: Questions, short: float, many: Questions, long: float) -> Speed:
    rows, calls = (len(many.rows), many.depths.max()) if agent.has_memory else (len(many.sample), 1)
    row = max(long - calls * short, long / 2) / rows
    return Speed(max(short - row * len(few.rows), 0), row)


def shipped_answers(setups: Sequence[Options]) -> Mapping[str, Array]:
    """The answers of each built-in agent that can play at all these table sizes."""
    ranks = range(1, len(setups[0].rules.copies) + 1)
    ranked = [f"{word}:{rank}" for word in ("threshold", "careful") for rank in ranks]
    answers, samples = {}, list(map(typical_turns, setups))
    for spec in ("random", "keep", "odds", *SHIPPED, *ranked):
        try:
            agents = [load_agent(f"builtin:{spec}", s.rules, s.players) for s in setups]
        except UsageError:
            continue
        answers[spec] = np.concatenate(list(map(Questions.put_to, samples, agents)))
    return answers
