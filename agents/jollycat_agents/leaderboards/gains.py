"""The entries' gains: exact where that is quick, and sampled elsewhere if that is asked for."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from jollycat_agents.arena import streams
from jollycat_agents.arena.lineup import Lineup
from jollycat_agents.arena.questions import decisions_in_a_game
from jollycat_agents.grading.gain import PILOT_GAMES, cuts_games_short, sample_gain, usual_games
from jollycat_agents.grading.intervals import Z95, Interval
from jollycat_agents.grading.match import Match
from jollycat_agents.leaderboards.audit import Witness
from jollycat_agents.leaderboards.scores import Scores
from jollycat_agents.policies.agent import Player
from jollycat_agents.policies.built_in.lookup import Lookup
from jollycat_agents.solver.answers import chain_for
from jollycat_agents.solver.response import best_response
from jollycat_agents.solver.size import size_of
from jollycat_agents.solver.strategy import as_lookup, strategy_of
from jollycat_agents.solver.values import match_flow
from jollycat_agents.workers.loader import blaming
from jollycat_agents.workers.runner import runner_of
from jollycat_env.arrays import Array
from jollycat_env.options import Options

_ASKED_AGAIN = 20  # the questions of a sampled gain, as a multiple of its games' decisions


@dataclass(frozen=True)
class Gain:
    """An exact one has no interval. One that is `too_low` is only a lower bound."""

    gain: float
    ci95: Interval | None = None
    too_low: bool = False

    @property
    def cut_short(self) -> bool:
        return math.isnan(self.gain)


# A game that reaches the limit on rounds has no winner, so there is no fair share to gain on.
CUT_SHORT = Gain(math.nan)


def mean_gain(gains: Sequence[Gain]) -> Gain:
    """Over table sizes. A sampled interval also spans a bias, so the ends are simply averaged."""
    value = round(sum(each.gain for each in gains) / len(gains), 10)
    if all(each.ci95 is None for each in gains):
        return Gain(value)
    low, high = np.mean([each.ci95 or (each.gain, each.gain) for each in gains], 0).tolist()
    too_low = any(each.too_low for each in gains)
    return Gain(low if too_low else value, (low, high), too_low)


class GainScores(Scores):
    """Gains as scores, of which less is better. Sampled ones count as independent.

    Each side of an interval has its own error. So a lower bound can put an entry surely behind
    another, and never surely ahead.
    """

    def __init__(self, gains: Sequence[Gain]) -> None:
        values = np.array([each.gain for each in gains])
        ends = np.array([each.ci95 or (each.gain, each.gain) for each in gains])
        self._below, self._above = ((ends.T - values) / Z95) ** 2
        super().__init__(-values, np.maximum(self._below, self._above), 0)

    def _differences(self) -> tuple[Array, Array]:
        return self.means[:, None] - self.means, np.sqrt(self._above[:, None] + self._below)


class Findings(NamedTuple):
    gain: Gain
    lookup: Lookup | None
    turns: Array  # a sample of the entry's answers, for the audit


@dataclass(frozen=True)
class GainTask:
    """It asks the entry about every situation. With `tabulate`, it also gives those answers as a
    policy, which can play in the entry's place."""

    digest: str
    setup: Options
    sampled: bool = False
    seed: int = 0
    tabulate: bool = False

    @property
    def questions(self) -> float:
        """Roughly how many it asks."""
        setup = self.setup
        if self.sampled:
            games = 2 * PILOT_GAMES + _ASKED_AGAIN * usual_games(setup)
            return games * decisions_in_a_game(setup)
        return size_of(setup.rules, setup.players).information_sets

    def __call__(self, cast: Any) -> Findings:
        with blaming(self.digest), cast.fresh(self.digest) as entry:
            agent = Witness(entry, self.setup.rules, self.questions, [self.seed])
            if self.sampled:
                return Findings(self._sample(agent), None, agent.turns())
            chain = chain_for(self.setup, "use --rank-by field or panel", [agent])
            strategy = strategy_of(agent, chain)
        lookup = as_lookup(chain, strategy) if self.tabulate else None
        response = best_response(chain, [strategy])
        game = match_flow(chain, response.strategy, [strategy]).within(self.setup.max_rounds)
        gain = CUT_SHORT if game.limit_matters else Gain(response.gain)
        return Findings(gain, lookup, agent.turns())

    def _sample(self, agent: Player) -> Gain:
        copies = Match(self.setup, self.seed, (0,), Lineup((0,)), streams.BOARD_GAINS)
        if cuts_games_short(copies, {0: agent}):
            return CUT_SHORT
        found = sample_gain(runner_of(agent), copies, usual_games(self.setup))
        return Gain(found.gain, found.ci95, found.too_low)
