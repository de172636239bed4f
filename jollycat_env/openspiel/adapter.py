"""OpenSpiel's game, state and observer, over the nodes of the tree."""

import random
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np
import pyspiel

from jollycat_env import checks
from jollycat_env.errors import UsageError
from jollycat_env.layout import ACTIONS, KEEP
from jollycat_env.openspiel import knowledge
from jollycat_env.openspiel.parameters import DEFAULTS, parameters_of, tree_of
from jollycat_env.openspiel.tree import CHANCE, TERMINAL, Node, Tree
from jollycat_env.rules import Rules

GAME_TYPE = pyspiel.GameType(
    short_name="jolly_cat",
    long_name="Jolly Cat",
    dynamics=pyspiel.GameType.Dynamics.SEQUENTIAL,
    chance_mode=pyspiel.GameType.ChanceMode.EXPLICIT_STOCHASTIC,
    information=pyspiel.GameType.Information.IMPERFECT_INFORMATION,
    utility=pyspiel.GameType.Utility.ZERO_SUM,
    reward_model=pyspiel.GameType.RewardModel.TERMINAL,
    min_num_players=2,
    max_num_players=checks.MAX_PLAYERS,
    provides_information_state_string=True,
    provides_information_state_tensor=False,
    provides_observation_string=True,
    provides_observation_tensor=True,
    parameter_specification=DEFAULTS,
)


class JollyCatGame(pyspiel.Game):  # type: ignore[misc]
    """What `pyspiel.load_game("jolly_cat", parameters)` gives.

    Called directly, it takes the same parameters, and `rules` may also be a `Rules`.
    """

    def __init__(self, parameters: Mapping[str, Any] | None = None) -> None:
        self._tree = tree_of(parameters or {})
        options = self._tree.options
        info = pyspiel.GameInfo(
            num_distinct_actions=len(ACTIONS),
            max_chance_outcomes=max(len(options.rules.copies), options.players),
            num_players=options.players,
            min_utility=-1 / (options.players - 1),
            max_utility=1.0,
            utility_sum=0.0,
            max_game_length=options.players * options.max_rounds,
        )
        super().__init__(GAME_TYPE, info, parameters_of(self._tree))

    @property
    def rules(self) -> Rules:
        return self._tree.options.rules

    def new_initial_state(self) -> "State":
        return State(self)

    def max_chance_nodes_in_history(self) -> int:
        options = self._tree.options
        return 1 + (options.players + 1) * options.max_rounds

    def make_py_observer(self, kind: Any = None, parameters: Any = None) -> "Observer | None":
        if isinstance(kind, dict):  # without a kind, OpenSpiel's C++ passes the parameters first
            kind, parameters = None, kind
        if parameters:
            raise UsageError(f"the observer takes no parameters, not {checks.brief(parameters)}")
        if kind and not (
            kind.public_info and kind.private_info == pyspiel.PrivateInfoType.SINGLE_PLAYER
        ):
            return None  # OpenSpiel's sign for a kind of observer that a game lacks
        return Observer(self._tree, recalls=bool(kind and kind.perfect_recall))

    def __reduce__(self) -> tuple[Any, ...]:
        return JollyCatGame, (parameters_of(self._tree),)


class State(pyspiel.State):  # type: ignore[misc]
    def __init__(self, game: JollyCatGame) -> None:
        super().__init__(game)
        self._node: Node = game._tree.root

    @property
    def showdowns(self) -> int:
        """The number of rounds that have been played to their end."""
        return len(self._node.showdowns)

    def current_player(self) -> int:
        return self._node.player

    def is_terminal(self) -> bool:
        return self._node.player == TERMINAL

    def _legal_actions(self, player: int) -> list[int]:
        return [KEEP, self._node.exchange]

    def chance_outcomes(self) -> list[tuple[int, float]]:
        if self._node.player != CHANCE:
            raise UsageError("only a chance node has chance outcomes")
        return self._node.chances()

    def _apply_action(self, action: int) -> None:
        self._node = self._node.child(action)

    def _action_to_string(self, player: int, action: int) -> str:
        if player != CHANCE:
            return ACTIONS[action]
        return f"card {action}" if self._node.records else f"dealer {action}"

    def returns(self) -> list[float]:
        return self._node.returns()

    def resample_from_infostate(self, player: int, sampler: Callable[[], float]) -> "State":
        """A state in which all that `player` has not seen is dealt afresh, in every round."""
        rng = random.Random(sampler())
        return _played(self.get_game(), knowledge.resample(self._node, _seat(self, player), rng))

    def __str__(self) -> str:
        return "\n".join(knowledge.recall(self._node, None))

    def __reduce__(self) -> tuple[Any, ...]:
        return _played, (self.get_game(), self.history())

    def __deepcopy__(self, memo: object) -> Any:
        return self.clone()


def _played(game: JollyCatGame, history: Iterable[int]) -> State:
    state = State(game)
    for action in history:
        state.apply_action(action)
    return state


def _seat(state: State, player: int) -> int:
    return checks.whole_number("player", player, 0, state._node.tree.options.players - 1)


class Observer:
    """One seat's sight. With perfect recall it has no tensor, since a game can be very long."""

    def __init__(self, tree: Tree, recalls: bool) -> None:
        self._recalls = recalls
        self.tensor = None if recalls else np.zeros(tree.features, np.float32)
        self.dict = {} if recalls else {"observation": self.tensor}

    def set_from(self, state: State, player: int) -> None:
        if self.tensor is None:  # OpenSpiel would otherwise hand a learner an empty list
            raise UsageError("jolly_cat has no information state tensor: use the observation's")
        self.tensor[:] = state._node.observe(_seat(state, player))

    def string_from(self, state: State, player: int) -> str:
        node, seat = state._node, _seat(state, player)
        lines = knowledge.recall(node, seat) if self._recalls else [knowledge.present(node, seat)]
        return "\n".join([f"player {seat}", *lines])
