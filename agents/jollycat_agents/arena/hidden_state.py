"""The test for hidden state: answers that depend on more than the observation and the memory.

One call to a policy mixes many games and seats, which is sound only if it answers as it would in a
plain loop over one game. So a copy of it plays some real games in batches, and is then asked the
same questions one at a time, in the order of such a loop. After the work, the policy itself must
still give those answers.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from typing import Any

from jollycat_agents.arena.consistency import (
    HiddenStateError,
    by_likeness,
    one_by_one,
    second_opinion,
)
from jollycat_agents.arena.games import MatchGames
from jollycat_agents.arena.lineup import Lineup
from jollycat_agents.arena.questions import Listener, Questions
from jollycat_agents.arena.streams import HIDDEN_STATE_TEST
from jollycat_agents.policies import built_in
from jollycat_agents.policies.agent import Agent, Player, is_actor
from jollycat_agents.policies.interface import Chances, PolicyError
from jollycat_agents.policies.loading.live import ObjectSnapshot
from jollycat_agents.policies.lstm import Lstm
from jollycat_agents.policies.network import Network
from jollycat_env.options import Options

QUESTIONS, FEW_QUESTIONS = 2000, 200
_FIRST_QUESTIONS = 40  # most hidden state shows at once, and its owner's calls may be dear


@dataclass(frozen=True)
class FirstAnswers:
    """What an agent said before the work."""

    questions: Questions
    answers: Chances

    def change_in(self, player: Player) -> str | None:
        return second_opinion(player, self.questions, self.answers, by_likeness)


class Suspect:
    """An agent that runs a user's code, with a snapshot from before anything was asked of it."""

    def __init__(self, agent: Agent) -> None:
        self.agent, self.first_answers = agent, list[FirstAnswers]()
        self._snapshot = None
        with suppress(Exception):  # a live object may hold anything, an open file for one
            self._snapshot = ObjectSnapshot(agent)

    def as_it_was(self) -> Any:
        """A copy of the agent as it came, or failing that the agent itself."""
        with suppress(Exception):
            return self._snapshot.copy() if self._snapshot else self.agent
        return self.agent

    def reset_shared_state(self) -> None:
        if self._snapshot:
            self._snapshot.reset_shared()

    def question(self, options: Options, others: Lineup[Player] | None, count: int) -> None:
        """Raise `HiddenStateError` if it shows any, among `others` or else among its own copies."""
        copy = self.as_it_was()
        try:
            self._question(copy, options, others, count)
        except PolicyError as error:
            if copy is self.agent or isinstance(error, HiddenStateError):
                raise
            self._question(self.agent, options, others, count)  # the fault may be the copy's

    def _question(
        self, player: Player, options: Options, others: Lineup[Player] | None, count: int
    ) -> None:
        options, start = (
            replace(options, max_rounds=min(options.max_rounds, 250)),
            HIDDEN_STATE_TEST,
        )
        heard = []
        for wanted in (_FIRST_QUESTIONS, count):
            listener = Listener(player)
            seats = 1 if others else options.players
            games = max(wanted // (seats * options.players * options.rules.tokens), 2)
            streams, start = range(start, start + games), start + games
            MatchGames(options, 0, streams, listener, others or Lineup((listener,))).play()
            first = FirstAnswers(*listener.game_by_game(options.rules, wanted))
            if change := second_opinion(player, first.questions, first.answers, one_by_one):
                raise HiddenStateError(self.agent, change)
            heard.append(first)
        if change := heard[0].change_in(player):
            raise HiddenStateError(self.agent, change)
        self.first_answers += heard

    def require_no_change(self) -> None:
        for first in self.first_answers:
            if change := first.change_in(self.agent):
                raise HiddenStateError(self.agent, change)


def suspects_among(agents: Sequence[Agent]) -> list[Suspect]:
    distinct = {id(agent.policy): agent for agent in agents}
    return [
        Suspect(agent) for agent in distinct.values() if not (is_ours(agent) or is_actor(agent))
    ]


def is_ours(player: Player) -> bool:
    """Whether it runs only our code, which has no hidden state."""
    kind = type(player.policy if isinstance(player, Agent) else player)
    return kind in (Network, Lstm) or kind.__module__.startswith(built_in.__name__)


@contextmanager
def without_hidden_state(
    agents: Sequence[Agent], options: Options, count: int = QUESTIONS
) -> Iterator[list[Suspect]]:
    """Refuse any of these agents that shows hidden state, before the block or after it."""
    suspects = suspects_among(agents)
    for suspect in suspects:
        suspect.question(options, None, count)
    yield suspects
    for suspect in suspects:
        suspect.require_no_change()


def refuse_hidden_state(agents: Sequence[Agent], options: Options, count: int = QUESTIONS) -> None:
    with without_hidden_state(agents, options, count):
        pass
