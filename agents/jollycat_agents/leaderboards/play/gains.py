"""The entries' gains: exact where that is quick, and sampled elsewhere if that is asked for."""

from dataclasses import dataclass

from jollycat_agents.arena import streams
from jollycat_agents.arena.lineup import Lineup
from jollycat_agents.arena.questions import decisions_in_a_game
from jollycat_agents.grading.costs import ASKED_AGAIN
from jollycat_agents.grading.gain import PILOT_GAMES, cuts_games_short, sample_gain, usual_games
from jollycat_agents.grading.match import Match
from jollycat_agents.leaderboards.play.admission import Admitted
from jollycat_agents.leaderboards.results import CUT_SHORT, Gain
from jollycat_agents.policies.agent import Player
from jollycat_agents.policies.built_in.lookup import Lookup
from jollycat_agents.solver.answers import chain_for
from jollycat_agents.solver.response import best_response
from jollycat_agents.solver.size import size_of
from jollycat_agents.solver.strategy import as_lookup, strategy_of
from jollycat_agents.solver.values import match_flow
from jollycat_agents.workers.loader import AgentLoader
from jollycat_agents.workers.runner import runner_of
from jollycat_env.options import Options


@dataclass(frozen=True)
class GainTask:
    """It asks the entry about every situation. With `tabulate`, it also gives those answers as a
    policy, which can play in the entry's place."""

    entry: Admitted
    setup: Options
    sampled: bool = False
    seed: int = 0
    tabulate: bool = False

    @property
    def digest(self) -> str:
        return self.entry.digest

    @property
    def questions(self) -> float:
        """Roughly how many it asks."""
        setup = self.setup
        if self.sampled:
            games = 2 * PILOT_GAMES + ASKED_AGAIN * usual_games(setup)
            return games * decisions_in_a_game(setup)
        return size_of(setup.rules, setup.players).information_sets

    def __call__(self, loader: AgentLoader) -> tuple[Gain, Lookup | None]:
        with self.entry.fresh(loader, self.setup) as agent:
            if self.sampled:
                return self._sample(agent), None
            chain = chain_for(self.setup, "use --rank-by population", [agent])
            strategy = strategy_of(agent, chain)
        lookup = as_lookup(chain, strategy) if self.tabulate else None
        response = best_response(chain, [strategy])
        game = match_flow(chain, response.strategy, [strategy]).within(self.setup.max_rounds)
        gain = CUT_SHORT if game.limit_matters else Gain(response.gain)
        return gain, lookup

    def _sample(self, agent: Player) -> Gain:
        copies = Match(self.setup, self.seed, (0,), Lineup((0,)), streams.BOARD_GAINS)
        if cuts_games_short(copies, {0: agent}):
            return CUT_SHORT
        found = sample_gain(runner_of(agent), copies, usual_games(self.setup))
        return Gain(found.gain, found.ci95, found.too_low)
