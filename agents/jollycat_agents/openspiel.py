"""Our agents as OpenSpiel's policies, and the other way round. Needs the `openspiel` extra."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from jollycat_agents.policies.agent import is_actor
from jollycat_agents.policies.interface import Chances, Masks, Observations, OwnPolicy, Policy
from jollycat_agents.policies.loading.specs import AgentLike, load_agent
from jollycat_env import layout
from jollycat_env.checks import brief
from jollycat_env.errors import UsageError
from jollycat_env.openspiel import JollyCatGame
from jollycat_env.rules import Rules

# isort: split
# Only now, since the import above says what to install if OpenSpiel is missing.
from open_spiel.python import policy as their_policy

__all__ = ["from_openspiel", "to_openspiel"]

_ROUNDING = 1e-6  # of a probability


def to_openspiel(agent: AgentLike, game: JollyCatGame) -> Any:
    """An `open_spiel.python.policy.Policy` that plays any seat of this game as the agent does."""
    return _SeatedAgent(agent, _checked(game))


def from_openspiel(policy: Any, game: JollyCatGame) -> Policy:
    """An agent that plays as a policy of OpenSpiel's does now, in a game of one round.

    Only there does our observation tell all that an information state does.
    """
    chances: dict[bytes, float] = {}
    for state in list(_decisions(_checked(game).new_initial_state())):
        answer = policy.action_probabilities(state)
        keep, exchange = (float(answer.get(action, 0)) for action in state.legal_actions())
        if not (min(keep, exchange) >= 0 and abs(keep + exchange - 1) < _ROUNDING):
            raise UsageError(f"the policy gave {brief(answer)}: no probabilities of legal actions")
        row = layout.as_rows([state.observation_tensor()], game.rules)
        if abs(chances.setdefault(row.tobytes(), exchange) - exchange) > _ROUNDING:
            raise UsageError(
                "the policy gives two answers to one observation. Our agents play alike in every "
                'seat, so if it was trained for each seat apart, load the game with "dealer": 0'
            )
    return _Lookup(chances, game.rules, game.num_players())


def _checked(game: Any) -> JollyCatGame:
    if not isinstance(game, JollyCatGame):
        raise UsageError(f'game must come from pyspiel.load_game("jolly_cat"), not {brief(game)}')
    return game


def _decisions(state: Any) -> Iterator[Any]:
    if state.showdowns and not any(state.returns()):
        raise UsageError(
            "this game can outlast its first round, and an OpenSpiel policy may then recall more "
            "than our agents are told. Grade it in OpenSpiel, beside agents from to_openspiel"
        )
    if state.is_player_node():
        yield state
    for action in state.legal_actions():
        yield from _decisions(state.child(action))


class _Lookup(OwnPolicy):
    def __init__(self, chances: dict[bytes, float], rules: Rules, players: int) -> None:
        self._chances, self.rules, self.only_for_players = chances, rules, players

    def exchange(self, observations: Observations, masks: Masks) -> Chances:
        rows = layout.as_rows(observations, self.rules)
        try:
            return np.array([self._chances[row.tobytes()] for row in rows], np.float64).clip(0, 1)
        except KeyError:
            raise UsageError("no seat has this observation at its turn in this game") from None


class _SeatedAgent(their_policy.Policy):  # type: ignore[misc]
    def __init__(self, agent: AgentLike, game: JollyCatGame) -> None:
        super().__init__(game, list(range(game.num_players())))
        self._agent = load_agent(agent, game.rules, game.num_players())
        if is_actor(self._agent):
            raise UsageError(
                "OpenSpiel asks about any state in any order, and an Actor decides only in "
                "the order of a real game: call its act yourself, at its seat's turns"
            )
        self._features = layout.size(game.rules, self._agent.history)
        if self._features > game.observation_tensor_size():
            raise UsageError(
                f'agent {self._agent.name} reads the last round: load the game with "history": True'
            )

    def action_probabilities(self, state: Any, player_id: int | None = None) -> dict[int, float]:
        if not state.is_player_node() or player_id not in (None, state.current_player()):
            raise UsageError("an agent decides only for the seat whose turn it is")
        if self._agent.has_memory:
            chance = self._recollecting(state)
        else:
            chance = float(self._agent.exchange_chances(*self._question(state))[0])
        return dict(zip(state.legal_actions(), (1 - chance, chance), strict=True))

    def _recollecting(self, state: Any) -> float:
        """OpenSpiel asks about states in any order, so a seat's memory is rebuilt each time."""
        memory, slot, fresh = self._agent.new_memory(), np.zeros(1, np.int64), np.zeros(1, bool)
        earlier = self.game.new_initial_state()
        for action in state.history():
            if earlier.current_player() == state.current_player():
                memory.exchange_chances(*self._question(earlier), slot, fresh)
            earlier.apply_action(action)
        return float(memory.exchange_chances(*self._question(state), slot, fresh)[0])

    def _question(self, state: Any) -> tuple[Observations, Masks]:
        row = state.observation_tensor()[: self._features]
        return np.array([row], np.float32), np.array([state.legal_actions_mask()], np.int8)
