"""Saying what long work will cost, before it starts. A clock feeds these lines and the
number of workers, but no plan."""

import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field

import numpy as np

from jollycat_agents.arena.hidden_state import is_ours, suspects_among
from jollycat_agents.arena.questions import typical_turns
from jollycat_agents.grading import costs
from jollycat_agents.grading.match import Match
from jollycat_agents.policies.agent import Agent, is_actor
from jollycat_agents.policies.interface import PolicyError
from jollycat_agents.progress import in_words, is_long, remark, rounded
from jollycat_agents.threads import thread_count
from jollycat_agents.workers.runner import Key
from jollycat_env import layout
from jollycat_env.options import Options

_LONG_ENOUGH = 0.01  # seconds: a call of this length shows an agent's speed


@dataclass
class Work:
    """Games to play and decisions to ask for. `seconds` is our own part of the time."""

    games: float = 0
    seconds: float = 0
    decisions: dict[Key, float] = field(default_factory=dict)

    def ask(self, key: Key, decisions: float) -> None:
        self.decisions[key] = self.decisions.get(key, 0) + decisions

    def play(self, match: Match, games: float, seconds: float) -> None:
        """So many games for each of the match's agents."""
        each = games * costs.decisions(match.options) / match.options.players
        others = each * len(match.agents) * (match.options.players - 1) / len(match.lineup.members)
        for key in match.agents:
            self.ask(key, each)
        for key in match.lineup.members:
            self.ask(key, others)
        self.games, self.seconds = self.games + games * len(match.agents), self.seconds + seconds


class Announcer:
    """Says the cost of a job's work, at the speed of its agents' first answers."""

    def __init__(self, agents: Mapping[Key, Agent], options: Options, show: bool) -> None:
        self._agents, self._options, self._show = agents, options, show
        self.width = thread_count() if all(map(is_ours, agents.values())) else 1  # tasks at once
        self._speeds: dict[Key, float] = {}
        self._untimed: Work | None = None
        self._said = ""

    def announce(self, work: Work) -> None:
        """An actor is never probed, so its time is said once it has answered in a real game."""
        if not self._show or not work.decisions:
            return
        if any(is_actor(self._agents[key]) for key in work.decisions):
            self._untimed = work
            return self._say(f"To do: {self._in_words(work)}.")
        if is_long(seconds := self.seconds(work) / self.width):
            self._say(f"To do: {self._in_words(work)}. That takes {in_words(seconds)}.")

    def seconds(self, work: Work) -> float:
        """On one core, for agents that are no actors."""
        for key in work.decisions.keys() - self._speeds.keys():
            self._speeds[key] = 0.0
            with suppress(PolicyError):  # the work itself will report it, from the agent's own line
                self._speeds[key] = _seconds_for_a_decision(self._agents[key], self._options)
        return work.seconds + sum(n * self._speeds[key] for key, n in work.decisions.items())

    def watch(self, decisions: int, seconds: float) -> None:
        """Hear how long the actors have taken over their decisions so far."""
        if self._untimed and decisions and (seconds > 0.5 or decisions > 500):
            asked = self._untimed.decisions
            total = sum(count for key, count in asked.items() if is_actor(self._agents[key]))
            whole = (self._untimed.seconds + total * seconds / decisions) / self.width
            if is_long(whole):
                self._say(f"At the speed of its first answers, that takes {in_words(whole)}.")
            self._untimed = None

    def _in_words(self, work: Work) -> str:
        actors = [key for key in work.decisions if is_actor(self._agents[key])]
        key = max(actors or work.decisions, key=self._burden(work, bool(actors)).__getitem__)
        asked = f"about {rounded(work.decisions[key]):,} decisions by {self._agents[key].name}"
        return f"{rounded(work.games):,} games, with {asked}" if work.games else asked

    def _burden(self, work: Work, untimed: bool) -> dict[Key, float]:
        return {k: n * (1 if untimed else self._speeds[k]) for k, n in work.decisions.items()}

    def _say(self, line: str) -> None:
        if line != self._said:
            remark(line)
        self._said = line


def _seconds_for_a_decision(agent: Agent, options: Options) -> float:
    """From ever larger calls, until one is long enough. A copy answers, in case it keeps state."""
    player = next((suspect.as_it_was() for suspect in suspects_among([agent])), agent)
    questions = typical_turns(options)
    rows = questions.rows[questions.depths == 0] if player.has_memory else questions.rows
    masks = questions.masks[questions.depths == 0] if player.has_memory else questions.masks
    rows, each = rows[:, : layout.size(options.rules, player.history)], 0.0
    for call, count in enumerate((1, 1, 8, 64, 1024)):  # the first call may compile or load
        asked, start = (rows[:count].copy(), masks[:count].copy()), time.perf_counter()
        if player.has_memory:
            slots = np.arange(len(asked[0]))
            player.new_memory().exchange_chances(*asked, slots, slots >= 0)
        else:
            player.exchange_chances(*asked)
        seconds = time.perf_counter() - start
        each = seconds / len(asked[0])
        if call and seconds > _LONG_ENOUGH:
            break
    return each
